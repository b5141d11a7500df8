package hazard

import (
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine/trace"
)

var emptyAfterRestore = &Kind{
	Name:        "empty-after-restore",
	When:        "A restored or transferred entity has children, an empty transient container and no deserialize system.",
	InET:        "the same, silently: Awake does not run on a restored entity, so nothing fills the container.",
	Fix:         "rebuild the container from self.children in a deserialize system (an empty one declares that none is needed).",
	FixInCSharp: "give the class IDeserialize, and rebuild the container from Children in its Deserialize system.",
}

// findEmptyAfterRestore takes a copy of the event, as it may raise several times.
func (f *Finder) findEmptyAfterRestore(e trace.Event) {
	who := e.Entity
	t := f.tree.Type(who.Type)
	if t == nil || !slices.ContainsFunc(t.Fields, isTransient) || len(f.tree.Systems(who.Type, trace.Deserialize)) > 0 {
		return
	}
	entity := f.tree.Find(who.Number)
	if entity == nil || entity.ChildCount() == 0 {
		return
	}
	cause := f.history.CauseOf(&e)
	for _, field := range t.Fields {
		if !isTransient(field) || !holdsEmptyContainer(entity, field.Name) {
			continue
		}
		f.raise(&e, place{kind: emptyAfterRestore, detail: field.Name}, who, func(h *Hazard) {
			h.Message = fmt.Sprintf("%v, restored by %v, has children, but its transient %s is empty and %s has no deserialize system.",
				who, cause, field.Name, who.Type)
		})
	}
}

func isTransient(field trace.Field) bool { return field.Form == trace.Transient }

func holdsEmptyContainer(entity trace.Node, field string) bool {
	v, _ := entity.Get(field)
	return v.IsContainer() && len(v.Items())+len(v.Pairs()) == 0
}
