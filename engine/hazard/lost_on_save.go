package hazard

import (
	"fmt"

	"github.com/etctl/etctl/engine/trace"
)

var lostOnSave = &Kind{
	Name: "lost-on-save",
	When: "save or transfer leaves an entity behind. Types marked transfer, or declared serialize = False, are exempt unless they hide a marked one. " +
		"In a real game it must hold data, and not be added again on arrival.",
	InET:        "the same, silently: only ISerializeToEntity is saved, and only ITransfer components travel.",
	Fix:         "mark the type serialize (or transfer, for a component that only travels), or declare serialize = False if that is intended.",
	FixInCSharp: "give the class ISerializeToEntity, or ITransfer for a component that only travels, or add it again on arrival.",
	SeenInGames: true,
}

func (f *Finder) findLostOnSave(e *trace.Event) {
	if f.inGame {
		f.noteLoss(e)
		return
	}
	left := f.tree.Find(e.Entity.Number)
	if left == nil {
		return
	}
	t, hidden := f.tree.Type(left.Who().Type), f.markedBelow(left)
	if hidden == nil && (t.Has(trace.Transfer) || t.Has(trace.Unsaved)) {
		return
	}
	f.raise(e, place{kind: lostOnSave, system: e.System}, e.Entity, func(h *Hazard) {
		h.Message = fmt.Sprintf("%v was left out of %v by %v: %s is not marked serialize.", e.Entity, e.Other, f.history.CauseOf(e), t.Name)
		if hidden != nil {
			h.Message += fmt.Sprintf(" It hides %v, which is.", hidden.Who())
		}
	})
}

// markedBelow finds an entity under top whose type is marked serialize.
func (f *Finder) markedBelow(top trace.Node) trace.Node {
	for below := range trace.Below(top) {
		if f.tree.Type(below.Who().Type).Has(trace.Serialize) {
			return below
		}
		if marked := f.markedBelow(below); marked != nil {
			return marked
		}
	}
	return nil
}
