package hazard

import (
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine/limits"
	"github.com/etctl/etctl/engine/trace"
)

var recursion = &Kind{
	Name:        "recursion",
	When:        "Systems or events nest past the limit. In a model the calls are unwound, and the pass is cut. A real game overflows its stack.",
	InET:        "a stack overflow, which kills the process and cannot be caught.",
	Fix:         "give the cycle an end, or break it with after(1, ...).",
	FixInCSharp: "give the cycle an end, or break it with await TimerComponent.WaitFrameAsync().",
	SeenInGames: true,
}

// findRecursion reports whether a model's failure is due to calls that nest without end.
// They may fill the world, or make the tree too deep, before they reach the limit on nesting.
func (f *Finder) findRecursion(failure *trace.Event) bool {
	limit := failure.Failure.Limit
	if limit != limits.Nesting && !limitsSize(limit) {
		return false
	}
	cycle := nestedCycle(f.history.OpenCalls(failure.OpenCalls()))
	if cycle == nil && limitsSize(limit) {
		return false
	}
	f.raise(failure, place{kind: recursion, system: failure.System}, failure.Concerned(), func(h *Hazard) {
		h.Message = fmt.Sprintf("Calls nest without end, and were unwound at %v. They reached %s.", f.history.CauseOf(failure), failure.Failure.LimitText)
		h.Cycle, h.FromLimit = cycle, true
	})
	return true
}

// findOverflow is for a real game, which has died of it.
func (f *Finder) findOverflow(e *trace.Event) {
	const fewestNested = 50 // with fewer calls open, it is the methods within one that recurse
	calls := f.history.OpenCalls(e.OpenCalls())
	f.raise(e, place{kind: recursion, system: e.System}, trace.Self(calls), func(h *Hazard) {
		h.inGame = true
		if len(calls) >= fewestNested {
			h.Message = fmt.Sprintf("Calls nested without end, and the stack overflowed at a depth of %d.", len(calls))
			h.Cycle = nestedCycle(calls)
			return
		}
		h.Message = "Methods called each other without end, and the stack overflowed."
		if e.By != "" {
			h.Message += fmt.Sprintf(" It was inside %v.", &trace.Cause{By: e.By, At: e.At})
		}
		h.Cycle = e.Failure.Backtrace[:min(len(e.Failure.Backtrace), longestCycle)]
	})
}

// nestedCycle finds the innermost stretch of calls that repeats.
func nestedCycle(calls []trace.Event) (steps []string) {
	seenAt := map[*trace.System]int{}
	for first, call := range slices.Backward(calls) {
		again, repeats := seenAt[call.System]
		if !repeats {
			seenAt[call.System] = first
			continue
		}
		for i := first; i < min(again, first+longestCycle); i++ {
			s := calls[i].System
			steps = append(steps, fmt.Sprintf("%s triggers %s", describeCause(&trace.Cause{System: s, At: s.Source}), trigger(calls[i+1].System)))
		}
		return steps
	}
	return nil
}
