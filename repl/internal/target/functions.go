package target

import (
	"slices"

	"github.com/etctl/etctl/engine/trace"
)

// Functions is what the calls of a run can be of.
type Functions struct {
	// Called holds those that are known to run as calls. One name may be in it several times.
	Called []*trace.System
	// Defined names the functions of scripts, which are calls only if they are given to the engine.
	Defined []string
}

// Functions implements [Looker].
func (l *live) Functions() Functions {
	const mostCallbacks = 10_000
	tree := l.recorder.Tree
	found := Functions{Defined: l.scripts.FunctionNames()}
	for _, t := range tree.Types() {
		for _, phase := range tree.Phases() {
			found.Called = append(found.Called, tree.Systems(t.Name, phase)...)
		}
	}
	for _, topic := range tree.Topics() {
		found.Called = append(found.Called, topic.Handlers...)
	}
	pending, _ := l.world.Tools().Callbacks(mostCallbacks)
	for _, p := range pending {
		found.Called = append(found.Called, &trace.System{Name: p.System.Name, Phase: trace.Callback})
	}
	return found
}

// Functions implements [Looker]. They are those of the whole run.
func (r *Recording) Functions() Functions {
	if r.systems == nil {
		r.systems = systemsOf(r.events)
	}
	return Functions{Called: r.systems}
}

// systemsOf lists those that the events install or call.
func systemsOf(events []trace.Event) (systems []*trace.System) {
	seen := map[*trace.System]bool{}
	for i := range events {
		s := events[i].System
		if events[i].Kind == trace.SystemInstalled {
			s = events[i].Installed
		}
		if s != nil && !seen[s] {
			seen[s] = true
			systems = append(systems, s)
		}
	}
	return slices.Clip(systems)
}
