package hazard

import (
	"fmt"

	"github.com/etctl/etctl/engine/trace"
)

var deadlock = &Kind{
	Name: "deadlock",
	When: "Coroutines wait in a cycle, each for a lock that the next holds or for the next one's end. A lock is not reentrant, so one alone can do that.",
	InET: "they hang until a timeout, 60 s by default: in 6 two then hold the lock at once, and in 7 and 8 a waiter throws.",
	Fix:  "take locks in the same order everywhere, and do not wait for something that needs a lock which you hold.",
}

func (f *Finder) findDeadlock(e *trace.Event) {
	var cycle []*trace.Waiter
	for _, ticket := range e.Pending.Tickets {
		if waiter := f.history.Waiter(ticket); waiter != nil {
			cycle = append(cycle, waiter)
		}
	}
	if len(cycle) == 0 {
		return
	}
	f.raise(e, place{kind: deadlock, line: cycle[0].Cause.At}, ownerOf(cycle[0].Cause), func(h *Hazard) {
		h.Message = fmt.Sprintf("%d coroutines wait for each other.", len(cycle))
		if len(cycle) == 1 {
			h.Message = cycle[0].Label() + " waits for itself."
		}
		for i, waiter := range cycle[:min(len(cycle), longestCycle)] {
			step := fmt.Sprintf("%s (%v) waits for %s", waiter.Label(), waiter.Cause.At, waiter.Awaited())
			if waiter.IsForLock() {
				step += ", which " + cycle[(i+1)%len(cycle)].Label() + " holds"
			}
			h.Cycle = append(h.Cycle, step)
		}
	})
}
