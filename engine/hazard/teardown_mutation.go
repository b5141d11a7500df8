package hazard

import (
	"fmt"

	"github.com/etctl/etctl/engine/trace"
)

var teardownMutation = &Kind{
	Name:        "teardown-mutation",
	When:        "Something is added or moved under an entity that is being disposed. In a model it is refused.",
	InET:        "the newcomer leaks and keeps updating, or the teardown throws half way.",
	Fix:         "check disposed on the parent first, or add it to an entity that lives on, such as the scene.",
	FixInCSharp: "check IsDisposed on the parent first, or add it to an entity that lives on, such as the scene.",
	SeenInGames: true,
}

func (f *Finder) findTeardownMutation(e *trace.Event) {
	f.raise(e, place{kind: teardownMutation, system: e.System, detail: e.Name}, e.Entity, func(h *Hazard) {
		h.Message = fmt.Sprintf("%v tried to put %s under %v, whose disposal had begun. %s",
			f.history.CauseOf(e), e.Name, e.Entity, f.disposal(e.Entity))
	})
}

// findAddedInTeardown is for a real game, where nothing refuses it.
func (f *Finder) findAddedInTeardown(e *trace.Event) {
	if e.Other.IsNobody() || f.history.Life(e.Other).Death == nil {
		return
	}
	f.raise(e, placeOfLine(teardownMutation, e, e.Entity.Type), e.Other, func(h *Hazard) {
		h.Message = fmt.Sprintf("%v put %v under %v, whose disposal had begun. %s", f.history.CauseOf(e), e.Entity, e.Other, f.disposal(e.Other))
	})
}
