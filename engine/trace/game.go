package trace

import (
	"fmt"

	"github.com/etctl/etctl/engine/value"
)

// A Game completes the events of a real game, as they come from its probe or
// from a file, with what follows from the earlier ones. The zero Game is ready for the first.
type Game struct {
	calls Unfolder[*OpenCall]
	lanes map[Lane]*laneState
}

type laneState struct {
	// open holds the running calls, outermost first.
	open []OpenCall
	tick int64
}

func (g *Game) stateOf(lane Lane) *laneState {
	state := g.lanes[lane]
	if state == nil {
		if g.lanes == nil {
			g.lanes = map[Lane]*laneState{}
		}
		state = &laneState{}
		g.lanes[lane] = state
	}
	return state
}

// Complete sets the depth and the system of e to those of the calls that are known
// to be open, and says of a fold how many calls it has and which is the last.
func (g *Game) Complete(e *Event) error {
	lane := g.stateOf(e.Lane)
	if e.Lane == (Lane{}) {
		e.Tick = 0
	}
	if e.Tick < lane.tick {
		return fmt.Errorf("%v cannot go back from tick %d to %d", e.Lane, lane.tick, e.Tick)
	}
	lane.tick = e.Tick
	e.InTick = e.Tick > 0
	if e.IsFold() {
		return g.completeFold(e, lane)
	}
	open := lane.open
	if !isSeenFromOutside(e.Kind) {
		open = open[:min(int(e.Depth), len(open))]
	}
	e.Depth = int32(len(open))
	switch {
	case e.Kind == Call:
		open = append(open, OpenCall{e.System, e.Entity})
	case e.Kind == Time:
	case len(open) > 0:
		e.System = open[len(open)-1].System
	default:
		e.System = nil
	}
	lane.open = open
	g.completeOwn(e)
	return nil
}

// isSeenFromOutside reports whether a kind tells nothing of how deep its lane is.
func isSeenFromOutside(kind Kind) bool {
	return kind == Stall || kind == Overflow || kind == Cut || kind == Time || kind == Hazard
}

// completeOwn does what depends on the kind.
func (g *Game) completeOwn(e *Event) {
	switch {
	case e.IsFoldable():
		g.calls.AddCall(e, &OpenCall{e.System, e.Entity})
	case e.Kind == Full: // the hazards that follow lie in calls that are missing
		for _, lane := range g.lanes {
			lane.open = nil
		}
	case e.Kind == Error:
		e.State = InsideCalls
	case e.Kind == Dispose:
		e.State = EndsAtOnce
	case (e.Kind == Create || e.Kind == Restore) && e.Birth.SceneKind != "" && e.Birth.SceneKind != "None" && e.Values == nil:
		e.Values = []value.Named{{Name: sceneKindField, Value: value.String(e.Birth.SceneKind)}}
	}
}

func (g *Game) completeFold(e *Event, lane *laneState) error {
	if e.Lane == (Lane{}) {
		return fmt.Errorf(`a %v needs a "fiber" or a "thread"`, e.Kind)
	}
	if err := g.calls.check(e); err != nil {
		return err
	}
	calls := g.calls.AddFold(e)
	e.Depth, e.Fold.Calls = 0, len(calls)
	lane.tick = e.LastTick()
	lane.open = lane.open[:0]
	if e.Kind == Same {
		last := *calls[len(calls)-1]
		e.System, e.Entity = last.System, last.Entity
		lane.open = append(lane.open, last)
	}
	return nil
}
