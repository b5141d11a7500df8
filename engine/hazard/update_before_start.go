package hazard

import (
	"fmt"

	"github.com/etctl/etctl/engine/trace"
)

var updateBeforeStart = &Kind{
	Name:        "update-before-start",
	When:        "update or late_update runs on an entity that is still waiting for start.",
	InET:        "the same, silently: the start pass is over by then, so start waits for the next frame.",
	Fix:         "do the setup in awake, create the entity in a callback with after(1, ...), or use --queue safe.",
	FixInCSharp: "do the setup in Awake, or create the entity after await TimerComponent.WaitFrameAsync().",
}

func (f *Finder) findUpdateBeforeStart(call *trace.Event) {
	s, who := call.System, call.Entity
	updates := s.Phase == trace.Update || s.Phase == trace.LateUpdate
	if call.State != trace.AwaitingStart || !updates || len(f.tree.Systems(who.Type, trace.Start)) == 0 {
		return
	}
	f.raise(call, place{kind: updateBeforeStart, detail: string(s.Phase)}, who, func(h *Hazard) {
		h.Message = fmt.Sprintf("%v got %v (%s, %v) before its start. It was created by %v.",
			who, s.Phase, s.Name, s.Source, f.history.Life(who).Birth)
	})
}
