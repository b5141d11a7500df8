package hazard

import (
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine/trace"
)

var runaway = &Kind{
	Name: "runaway",
	When: "A pass keeps feeding itself with newcomers. The pass is cut, the rest of its queue waits, and the tick finishes.",
	InET: "the frame never ends: the process hangs until its memory runs out.",
	Fix:  "give the cycle an end, or create the next entity in a callback with after(1, ...). Under --queue safe every tick ends.",
}

// findRunaway also takes a pass for one if its newcomers fill the world, or make the tree too deep.
func (f *Finder) findRunaway(failure *trace.Event) {
	limit := failure.Failure
	feedsItself := limit.Limit == "generations" || limit.Limit == "newcomers" || limitsSize(limit.Limit) && limit.Generation > 0
	if !feedsItself {
		return
	}
	visit := f.history.OpenCalls(1)[0]
	visited := visit.Concerned()
	f.raise(failure, place{kind: runaway, system: visit.System}, visited, func(h *Hazard) {
		h.Message = fmt.Sprintf("The %v pass keeps feeding itself, and was cut at %v. It reached %s.", visit.System.Phase, visited, limit.LimitText)
		h.Cycle, h.FromLimit = f.birthCycle(visited), true
	})
}

// birthCycle follows who created whom, back from an entity, until a step repeats.
func (f *Finder) birthCycle(who trace.Who) (steps []string) {
	for life := range f.history.Ancestry(who) {
		birth := life.Birth
		if birth == nil || birth.System == nil || len(steps) == longestCycle {
			break
		}
		step := describeStep(birth.System, birth.At) + " creates " + life.Entity.Type
		if root := birth.Root(); root != birth && root.System != nil {
			step = describeStep(root.System, root.At) + " leads to " + step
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
