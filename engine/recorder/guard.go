package recorder

import (
	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
)

// A guard follows the last call on a disposed entity, for as long as that has done nothing.
type guard struct {
	workAtStart int64
	// depth counts the open calls, and is 0 unless the call is a destroy that has asked, at that line, if its entity is disposed.
	depth int32
	at    source.Place
}

// work grows with everything that a script does, but for printing.
func (r *Recorder) work() int64 { return r.facts + r.scripts.ContainerChanges() }

func (r *Recorder) noteQuestion(asked engine.Entity) {
	if r.depth == 0 || r.paused || r.guard.depth != 0 || r.guard.workAtStart != r.work() {
		return
	}
	if call := r.world.Calls()[r.depth-1]; call.System.Phase == engine.Destroy && call.Entity == asked {
		r.guard.depth, r.guard.at = r.depth, r.line()
	}
}

// reportGuard takes the call that has asked, as it ends.
func (r *Recorder) reportGuard(call *engine.Call) {
	asked := r.guard
	r.guard = guard{}
	if asked.workAtStart == r.work() {
		e := r.begin(trace.Guarded, call.Entity)
		e.At = asked.at
		r.send(e)
	}
}
