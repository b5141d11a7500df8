package hazard

import (
	"fmt"

	"github.com/etctl/etctl/engine"
)

// disposal says who disposed e, and when.
func (f *Finder) disposal(e engine.Entity) string {
	life, known := f.recorder.Life(e.Instance())
	if !known || life.Death == nil {
		return "It was disposed before the oldest record that is kept."
	}
	return fmt.Sprintf("It was disposed in tick %d by %v.", life.Death.Tick, life.Death)
}

func (f *Finder) ranAfterDispose(c *engine.Call) {
	f.raise(place{kind: ranAfterDispose, system: c.System}, c.Entity, func(h *Hazard) {
		h.Message = fmt.Sprintf("%s (%v, %v) ran on the disposed %v. %s",
			c.System.Name, c.System.Phase, c.System.Source, c.Entity, f.disposal(c.Entity))
	})
}

func (f *Finder) staleReference(n *engine.Notice) {
	use := "was used"
	if n.Kind == engine.TrustedStale {
		use = "was asked if it is disposed"
	}
	f.raise(place{kind: staleReference, system: f.running(), detail: use}, n.Entity, func(h *Hazard) {
		h.Message = fmt.Sprintf("The disposed %v %s by %v. %s", n.Entity, use, f.recorder.Cause(), f.disposal(n.Entity))
		if next := n.Entity.Tools().Successor(); !next.IsZero() {
			h.Message += fmt.Sprintf(" The pool has given its object to %v.", next)
		}
	})
}

func (f *Finder) teardownMutation(n *engine.Notice) {
	f.raise(place{kind: teardownMutation, system: f.running(), detail: n.Type.Name()}, n.Entity, func(h *Hazard) {
		h.Message = fmt.Sprintf("%v tried to put %s under %v, whose disposal had begun. %s",
			f.recorder.Cause(), n.Type.Name(), n.Entity, f.disposal(n.Entity))
	})
}
