package hazard

import (
	"fmt"
	"slices"
	"time"

	"github.com/etctl/etctl/engine/trace"
)

var stall = &Kind{
	Name:        "stall",
	When:        "A tick of a recorded game has not ended after a few seconds, and no pass is feeding itself. A model reaches its steps limit instead.",
	InET:        "nothing else on that thread runs meanwhile: no timer, no message and no other entity.",
	Fix:         "give the loop an end.",
	FixInCSharp: "look in the innermost call for a loop with no end, a lock, or a blocking Wait, Result or Sleep; await instead, or spread the work over frames.",
	SeenInGames: true,
}

func (f *Finder) findStall(e *trace.Event) {
	open := e.Hang.Open
	var innermost trace.OpenCall
	if len(open) > 0 {
		innermost = open[len(open)-1]
	}
	f.raise(e, place{kind: stall, system: innermost.System}, innermost.Entity, func(h *Hazard) {
		h.Message = unended(e)
		if len(open) == 0 {
			h.Message += " No system or handler is running, so it is in a continuation after an await, or in ET's own code."
		}
		for i, call := range slices.Backward(open) {
			relation := " That is inside "
			if i == len(open)-1 {
				relation = " It is in "
			}
			h.Message += relation + (&trace.Cause{System: call.System, Entity: call.Entity, At: call.System.Source}).String() + "."
		}
	})
}

// unended is the sentence that says which pass has stalled, and for how long.
func unended(e *trace.Event) string {
	what := "The tick"
	if e.Pass != "" {
		what = fmt.Sprintf("The %v pass", e.Pass)
	}
	if e.Elapsed == 0 {
		return what + " has not ended."
	}
	if e.Elapsed < time.Second {
		return fmt.Sprintf("%s has not ended after %d ms.", what, e.Elapsed.Milliseconds())
	}
	return fmt.Sprintf("%s has not ended after %.1f s.", what, e.Elapsed.Seconds())
}
