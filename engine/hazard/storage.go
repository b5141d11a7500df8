package hazard

import (
	"fmt"
	"iter"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/value"
)

func (f *Finder) lostOnSave(n *engine.Notice) {
	e, t := n.Entity, n.Entity.Type()
	hidden := markedBelow(e)
	if hidden.IsZero() && t.Tools().Has(engine.Transfer|engine.Unsaved) {
		return
	}
	f.raise(place{kind: lostOnSave, system: f.running()}, e, func(h *Hazard) {
		h.Message = fmt.Sprintf("%v was left out of %v by %v: %s is not marked serialize.", e, n.Other, f.recorder.Cause(), t.Name())
		if !hidden.IsZero() {
			h.Message += fmt.Sprintf(" It hides %v, which is.", hidden)
		}
	})
}

// markedBelow finds an entity under e whose type is marked serialize.
func markedBelow(e engine.Entity) engine.Entity {
	for _, list := range [...]iter.Seq[engine.Entity]{e.Components(), e.Children()} {
		for below := range list {
			if below.Type().Tools().Has(engine.Serialize) {
				return below
			}
			if marked := markedBelow(below); !marked.IsZero() {
				return marked
			}
		}
	}
	return engine.Entity{}
}

func (f *Finder) emptyAfterRestore(e engine.Entity) {
	t := e.Type()
	if len(t.Tools().Systems(engine.Deserialize)) > 0 {
		return
	}
	for _, field := range t.Tools().Fields() {
		if !field.Transient || !hasChildren(e) {
			continue
		}
		v, _ := e.Tools().Get(field.Name)
		if container := v.Kind() == value.KindList || v.Kind() == value.KindDict; container && len(v.Items())+len(v.Pairs()) == 0 {
			f.raise(place{kind: emptyAfterRestore, detail: field.Name}, e, func(h *Hazard) {
				h.Message = fmt.Sprintf("%v, restored by %v, has children, but its transient %s is empty and %s has no deserialize system.",
					e, f.recorder.Cause(), field.Name, t.Name())
			})
		}
	}
}

func hasChildren(e engine.Entity) bool {
	for range e.Children() {
		return true
	}
	return false
}

func (f *Finder) doubleTransfer(e engine.Entity) {
	f.raise(place{kind: doubleTransfer}, e, func(h *Hazard) {
		h.Message = fmt.Sprintf("%v, a component of %v, is marked both serialize and transfer. It was transferred by %v.",
			e, e.Parent(), f.recorder.Cause())
	})
}
