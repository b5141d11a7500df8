package hazard

import (
	"fmt"

	"github.com/etctl/etctl/engine/trace"
)

var ranAfterDispose = &Kind{
	Name:        "ran-after-dispose",
	When:        "A system other than destroy runs on an entity that an earlier one disposed.",
	InET:        "the same: it checks IsDisposed once per entity, not once per system.",
	Fix:         "dispose in the last system of the phase, merge the systems, or defer it with after(1, self.dispose).",
	FixInCSharp: "check self.IsDisposed at the start of the later system, or dispose in the last one.",
	SeenInGames: true,
}

func (f *Finder) findRanAfterDispose(call *trace.Event) {
	s, who := call.System, call.Entity
	if call.State != trace.AlreadyDisposed || s.Phase == trace.Destroy {
		return
	}
	f.raise(call, place{kind: ranAfterDispose, system: s}, who, func(h *Hazard) {
		h.Message = fmt.Sprintf("%s (%v, %v) ran on the disposed %v. %s", s.Name, s.Phase, s.Source, who, f.disposal(who))
	})
}
