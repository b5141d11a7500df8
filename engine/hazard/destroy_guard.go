package hazard

import (
	"fmt"

	"github.com/etctl/etctl/engine/trace"
)

var destroyGuard = &Kind{
	Name:        "destroy-guard",
	When:        "A destroy system asks whether its own entity is disposed, and returns having done nothing.",
	InET:        "the same, silently: IsDisposed is already true when Destroy runs, so the cleanup behind the test never happens.",
	Fix:         "remove the test of self.disposed; destroy runs only once for each entity.",
	FixInCSharp: "remove the test of IsDisposed; Destroy runs only once for each entity.",
	SeenInGames: true,
}

func (f *Finder) findDestroyGuard(e *trace.Event) {
	f.raise(e, place{kind: destroyGuard, system: e.System, method: e.By}, e.Entity, func(h *Hazard) {
		h.Message = fmt.Sprintf("%v asked whether %v is disposed, which it always is there, and then did nothing.", f.history.CauseOf(e), e.Entity)
	})
}
