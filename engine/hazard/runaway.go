package hazard

import (
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine/limits"
	"github.com/etctl/etctl/engine/trace"
)

var runaway = &Kind{
	Name:        "runaway",
	When:        "A pass keeps feeding itself with newcomers, or the posted step or the lock step with more to run. In a model the pass is cut, the rest of its queue waits, and the tick finishes.",
	InET:        "the frame never ends: the process hangs until its memory runs out.",
	Fix:         "give the cycle an end, or create the next entity in a callback with after(1, ...); in a coroutine, sleep. Under --queue safe every pass ends.",
	FixInCSharp: "give the cycle an end, or create the next entity after await TimerComponent.WaitFrameAsync(), so that it joins the next frame.",
	SeenInGames: true,
}

// findRunaway is for a model, whose pass is cut at a limit. If newcomers fill the
// world or make the tree too deep, that limit may be reached before their own.
func (f *Finder) findRunaway(failure *trace.Event) {
	limit := failure.Failure
	feedsItself := limit.Limit == limits.Generations || limit.Limit == limits.Newcomers || limitsSize(limit.Limit) && limit.Generation > 0
	if !feedsItself {
		return
	}
	visit := f.history.OpenCalls(1)[0]
	if !visit.System.IsOfType() && !limitsSize(limit.Limit) {
		f.findEndlessStep(failure, visit.System)
		return
	}
	visited := visit.Concerned()
	f.raise(failure, place{kind: runaway, system: visit.System}, visited, func(h *Hazard) {
		h.Message = fmt.Sprintf("The %v pass keeps feeding itself, and was cut at %v. It reached %s.", visit.System.Phase, visited, limit.LimitText)
		h.Cycle, h.FromLimit = f.birthCycle(visited), true
	})
}

// findEndlessStep is for the posted step and the lock step, which run until nothing is left.
func (f *Finder) findEndlessStep(failure *trace.Event, outermost *trace.System) {
	f.raise(failure, place{kind: runaway, system: outermost}, trace.Who{}, func(h *Hazard) {
		h.Message = fmt.Sprintf("A step of the tick keeps feeding itself, and was cut in %v. It reached %s.", f.history.CauseOf(failure), failure.Failure.LimitText)
		h.FromLimit = true
	})
}

// findEndlessPass is for a real game, in which nothing cuts a pass. It reports whether a stall is a runaway:
// the pass still starts calls, and their entities have made each other within this tick.
func (f *Finder) findEndlessPass(e *trace.Event) bool {
	const fewestGenerations = 3
	if !e.Hang.Busy {
		return false
	}
	visit, generations := f.history.LastVisit(e.Lane), 0
	for life := range f.history.Ancestry(visit.Entity) {
		if life.Birth == nil || life.Birth.Lane != e.Lane || life.Birth.Tick != e.Tick || generations == fewestGenerations {
			break
		}
		generations++
	}
	if generations < fewestGenerations {
		return false
	}
	f.raise(e, place{kind: runaway, system: visit.System}, visit.Entity, func(h *Hazard) {
		h.Message = fmt.Sprintf("%s It keeps feeding itself, and had come to %v.", unended(e), visit.Entity)
		h.Cycle = f.birthCycle(visit.Entity)
	})
	return true
}

// birthCycle follows who created whom, back from an entity, until a step repeats.
func (f *Finder) birthCycle(who trace.Who) (steps []string) {
	for life := range f.history.Ancestry(who) {
		birth := life.Birth
		if birth == nil || birth.System == nil || len(steps) == longestCycle {
			break
		}
		step := describeCause(birth) + " creates " + life.Entity.Type
		if root := birth.Root(); root != birth && root.System != nil {
			step = describeCause(root) + " leads to " + step
		}
		if first := slices.Index(steps, step); first >= 0 {
			steps = steps[first:]
			break
		}
		steps = append(steps, step)
	}
	slices.Reverse(steps)
	return steps
}
