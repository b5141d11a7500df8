package hazard

import (
	"fmt"

	"github.com/etctl/etctl/engine/trace"
)

var lockNotReleased = &Kind{
	Name: "lock-not-released",
	When: "A coroutine has ended holding a lock that nothing else can release.",
	InET: "the same, without a using: in 6 the next waiter gets the lock only at its timeout, and in 7 and 8 every later waiter times out.",
	Fix:  "call release on every path before the function returns, or keep the lock in a transient field for whoever is to release it.",
}

func (f *Finder) findLockNotReleased(e *trace.Event) {
	hold := f.history.Waiter(e.Ticket)
	if hold == nil {
		return
	}
	f.raise(e, place{kind: lockNotReleased, line: hold.Cause.At}, ownerOf(hold.Cause), func(h *Hazard) {
		h.Message = fmt.Sprintf("%s has ended with the lock %s, and nothing can release that. It took the lock in %s, at %v.",
			hold.Label(), hold.Subject, hold.Cause.When(), hold.Cause.At)
	})
}
