package hazard

import (
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine"
)

func (f *Finder) updateBeforeStart(c *engine.Call) {
	if !c.Entity.Tools().Queued(engine.Start) || len(c.System.Type.Tools().Systems(engine.Start)) == 0 {
		return
	}
	f.raise(place{kind: updateBeforeStart, detail: c.System.Phase.String()}, c.Entity, func(h *Hazard) {
		life, _ := f.recorder.Life(c.Entity.Instance())
		h.Message = fmt.Sprintf("%v got %v (%s, %v) before its start. It was created by %v.",
			c.Entity, c.System.Phase, c.System.Name, c.System.Source, life.Birth)
	})
}

func (f *Finder) notQueued(n *engine.Notice) {
	missed := slices.DeleteFunc(n.Type.Entities(), func(e engine.Entity) bool { return e.Tools().Queued(n.Phase) })
	if len(missed) == 0 {
		return
	}
	f.raise(place{kind: notQueued, system: n.System}, missed[0], func(h *Hazard) {
		others := ""
		if len(missed) > 1 {
			others = fmt.Sprintf(" and %d more", len(missed)-1)
		}
		h.Message = fmt.Sprintf("%s (%v) will never run on %v%s, registered when the type had no %v system.",
			n.System.Name, n.System.Source, missed[0], others, n.Phase)
	})
}
