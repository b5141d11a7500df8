package trace

import (
	"fmt"

	"github.com/etctl/etctl/engine/value"
)

// A Game completes the events of a real game, as they come from its probe or
// from a file, with what follows from the earlier ones. The zero Game is ready for the first.
type Game struct {
	calls Unfolder[*OpenCall]
	// open holds each lane's running calls, outermost first, and ticks its last tick.
	open  map[Lane][]OpenCall
	ticks map[Lane]int64
}

// Complete sets the depth and the system of e to those of the calls that are known
// to be open, and says of a fold how many calls it has and which is the last.
func (g *Game) Complete(e *Event) error {
	if g.open == nil {
		g.open, g.ticks = map[Lane][]OpenCall{}, map[Lane]int64{}
	}
	if e.Lane == (Lane{}) {
		e.Tick = 0
	}
	if last := g.ticks[e.Lane]; e.Tick < last {
		return fmt.Errorf("%v cannot go back from tick %d to %d", e.Lane, last, e.Tick)
	}
	g.ticks[e.Lane] = e.Tick
	e.InTick = e.Tick > 0
	if e.IsFold() {
		return g.completeFold(e)
	}
	open := g.open[e.Lane]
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
	g.open[e.Lane] = open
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
		clear(g.open)
	case e.Kind == Error:
		e.State = InsideCalls
	case e.Kind == Dispose:
		e.State = EndsAtOnce
	case (e.Kind == Create || e.Kind == Restore) && e.Birth.SceneKind != "" && e.Birth.SceneKind != "None" && e.Values == nil:
		e.Values = []value.Named{{Name: "Kind", Value: value.String(e.Birth.SceneKind)}}
	}
}

func (g *Game) completeFold(e *Event) error {
	if e.Lane == (Lane{}) {
		return fmt.Errorf(`a %v needs a "fiber" or a "thread"`, e.Kind)
	}
	if err := g.calls.check(e); err != nil {
		return err
	}
	calls := g.calls.AddFold(e)
	e.Depth, e.Fold.Calls = 0, len(calls)
	g.ticks[e.Lane] = e.Tick + e.FoldedTicks() - 1
	g.open[e.Lane] = g.open[e.Lane][:0]
	if e.Kind == Same {
		last := *calls[len(calls)-1]
		e.System, e.Entity = last.System, last.Entity
		g.open[e.Lane] = append(g.open[e.Lane], last)
	}
	return nil
}
