package target

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/report"
)

// surveyLanes describes each lane of a run, in order of first appearance. A model has one, the zero Lane.
func surveyLanes(events []trace.Event) (lanes []*report.Lane) {
	found := map[trace.Lane]*report.Lane{}
	sceneKinds := map[int64]string{}
	var lane *report.Lane
	for i := range events {
		e := &events[i]
		if lane == nil || lane.Lane != e.Lane {
			if found[e.Lane] == nil {
				found[e.Lane] = &report.Lane{Lane: e.Lane}
				lanes = append(lanes, found[e.Lane])
			}
			lane = found[e.Lane]
		}
		lane.Ticks = max(lane.Ticks, e.Tick)
		switch e.Kind {
		case trace.Call:
			lane.Calls++
			lane.Unfolded++
		case trace.Same, trace.Repeat:
			lane.Calls += e.FoldedCalls()
			lane.Ticks = e.LastTick()
		case trace.Create, trace.Restore:
			if e.Birth.SceneKind != "" {
				sceneKinds[e.Entity.Number] = e.Birth.SceneKind
			}
			if kind := sceneKinds[e.Other.Number]; kind != "" && lane.Scene == "" {
				lane.Scene = fmt.Sprintf("%s @%d", kind, e.Other.Number)
			}
		case trace.Stall, trace.Overflow:
			lane.Troubled = true
		default:
		}
	}
	if len(lanes) > 1 { // the tables of a real game are in no lane
		return slices.DeleteFunc(lanes, func(l *report.Lane) bool { return l.Lane == trace.Lane{} })
	}
	if len(lanes) == 0 {
		return []*report.Lane{{}}
	}
	return lanes
}

// likeliestLane is the one that has hung or overflowed, or else the one in which most has happened.
func likeliestLane(lanes []*report.Lane) *report.Lane {
	if i := slices.IndexFunc(lanes, func(l *report.Lane) bool { return l.Troubled }); i >= 0 {
		return lanes[i]
	}
	return slices.MaxFunc(lanes, func(a, b *report.Lane) int { return int(a.Unfolded - b.Unfolded) })
}

// Lanes implements [LaneChooser].
func (r *Recording) Lanes() (all []*report.Lane, chosen trace.Lane) {
	if r.lane.Lane == (trace.Lane{}) {
		return nil, r.lane.Lane
	}
	return r.lanes, r.lane.Lane
}

// ChooseLane implements [LaneChooser].
func (r *Recording) ChooseLane(name string) error {
	unknown := &spelling.UnknownError{What: "lane", Name: name}
	var chosen *report.Lane
	var withScene []string
	all, _ := r.Lanes()
	for _, lane := range all {
		unknown.Known = append(unknown.Known, lane.String())
		// A bare number is a fiber's, if there is a thread with it too.
		if strings.EqualFold(name, lane.String()) || name == strconv.Itoa(int(lane.ID)) && (chosen == nil || lane.Fiber) {
			chosen = lane
		}
		if kind, _, _ := strings.Cut(lane.Scene, " "); strings.EqualFold(name, kind) {
			withScene = append(withScene, lane.String())
			chosen = lane
		}
	}
	if len(withScene) > 1 {
		return fmt.Errorf("several lanes have a scene %s; choose %s", name, strings.Join(withScene, " or "))
	}
	if chosen == nil {
		return unknown
	}
	r.lane = chosen
	r.settle()
	return nil
}

// followStop chooses the lane that a pause is in.
func (r *Recording) followStop() {
	stopped := r.at.present().Lane
	if i := slices.IndexFunc(r.lanes, func(l *report.Lane) bool { return l.Lane == stopped }); i >= 0 {
		r.lane = r.lanes[i]
	}
}

// now is the tick that the chosen lane has come to.
func (r *Recording) now() int64 { return r.at.lane(r.lane.Lane).tick }

// settle makes the views count in the chosen lane, whichever had the last event.
func (r *Recording) settle() { r.at.mirror.SetNow(r.now()) }

func errHasOneLane(command string) error {
	return fmt.Errorf("%s is for the recording of a real game; a model or a Go program has one order of calls", command)
}
