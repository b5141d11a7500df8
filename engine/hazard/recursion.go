package hazard

import (
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine/trace"
)

var recursion = &Kind{
	Name: "recursion",
	When: "Systems or events nest past the limit. The calls are unwound, and the pass is cut.",
	InET: "a stack overflow, which kills the process and cannot be caught.",
	Fix:  "give the cycle an end, or break it with after(1, ...).",
}

// findRecursion reports whether a failure comes of one. Nesting that fills the
// world, or makes the tree too deep, before it passes its own limit is one too.
func (f *Finder) findRecursion(failure *trace.Event) bool {
	limit := failure.Failure.Limit
	if limit != "nesting" && !limitsSize(limit) {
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
			steps = append(steps, fmt.Sprintf("%s triggers %s", describeStep(s, s.Source), trigger(calls[i+1].System)))
		}
		return steps
	}
	return nil
}
