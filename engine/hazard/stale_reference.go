package hazard

import (
	"fmt"

	"github.com/etctl/etctl/engine/trace"
)

var staleReference = &Kind{
	Name:        "stale-reference",
	When:        "A disposed entity is used after its fields stopped being usable, or disposed is read after the pool reused it.",
	InET:        "the reference silently reads a dead object or, after the pool reused it, another entity, whose IsDisposed is false.",
	Fix:         "keep the Id and look the entity up; or check disposed first, and for a pooled entity compare instance with the one you kept.",
	FixInCSharp: "keep InstanceId before each await and compare it afterwards, or hold the entity in an EntityRef and test that for null.",
}

func (f *Finder) findStaleReference(e *trace.Event) {
	use := "was used"
	if e.Kind == trace.TrustedStale {
		use = "was asked if it is disposed"
	}
	f.raise(e, place{kind: staleReference, system: e.System, detail: use}, e.Entity, func(h *Hazard) {
		h.Message = fmt.Sprintf("The disposed %v %s by %v. %s", e.Entity, use, f.history.CauseOf(e), f.disposal(e.Entity))
		if !e.Other.IsNobody() {
			h.Message += fmt.Sprintf(" The pool has given its object to %v.", e.Other)
		}
	})
}
