package hazard

import (
	"fmt"

	"github.com/etctl/etctl/engine/trace"
)

var notQueued = &Kind{
	Name:        "not-queued",
	When:        "A type gains its first system for a queued phase while entities of it are alive.",
	InET:        "the same, silently: an entity joins the queues only when it is registered.",
	Fix:         "define the system before creating the entities (an empty one will do), or create or restore them again.",
	FixInCSharp: "ship the system, if only an empty one, before the entities exist; a hot reload cannot add it to them.",
	SeenInGames: true,
}

// queues holds the types and phases that have a system in a real game's tables, and in those before the last reload.
type queues struct{ present, previous map[queue]bool }

type queue struct {
	typeName string
	phase    trace.Phase
}

// followTables finds the systems that a real game has gained. A model's engine reports those itself.
func (f *Finder) followTables(e *trace.Event) {
	if e.Kind == trace.TablesReplaced {
		f.queues = queues{present: map[queue]bool{}, previous: f.queues.present}
		return
	}
	s := e.Installed
	joined := queue{s.Subject, s.Phase}
	if !s.Phase.Queued() || f.queues.present == nil || f.queues.present[joined] {
		return
	}
	f.queues.present[joined] = true
	if f.inGame && !f.queues.previous[joined] && f.tree.Counts(s.Subject).Live() > 0 {
		f.findNotQueued(e)
	}
}

func (f *Finder) findNotQueued(e *trace.Event) {
	s := e.Installed
	var first trace.Who
	missed := 0
	for entity := range f.tree.Nodes(s.Subject) {
		if entity.Queued(s.Phase) {
			continue
		}
		if missed == 0 {
			first = entity.Who()
		}
		missed++
	}
	if missed == 0 {
		return
	}
	f.raise(e, place{kind: notQueued, system: s}, first, func(h *Hazard) {
		others := ""
		if missed > 1 {
			others = fmt.Sprintf(" and %d more", missed-1)
		}
		h.Message = fmt.Sprintf("%s (%v) will never run on %v%s, registered when the type had no %v system.",
			s.Name, s.Source, first, others, s.Phase)
	})
}
