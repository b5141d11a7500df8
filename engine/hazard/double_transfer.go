package hazard

import (
	"fmt"

	"github.com/etctl/etctl/engine/trace"
)

var doubleTransfer = &Kind{
	Name:        "double-transfer",
	When:        "A transferred component has both marks, serialize and transfer. It travels once.",
	InET:        "it is sent twice, and adding the second copy throws.",
	Fix:         "keep one mark: serialize alone already travels with its owner.",
	FixInCSharp: "keep one interface: ISerializeToEntity alone already travels with its owner.",
}

func (f *Finder) findDoubleTransfer(e *trace.Event) {
	f.raise(e, place{kind: doubleTransfer}, e.Entity, func(h *Hazard) {
		h.Message = fmt.Sprintf("%v, a component of %v, is marked both serialize and transfer. It was transferred by %v.",
			e.Entity, e.Other, f.history.CauseOf(e))
	})
}
