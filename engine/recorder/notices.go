package recorder

import (
	"slices"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
)

// notice is for what every history needs.
func (r *Recorder) notice(n *engine.Notice) {
	switch n.Kind {
	case engine.Created:
		r.created(n)
	case engine.Restored:
		r.restored(n)
	case engine.Moved:
		r.report(trace.Move, n.Entity, n.Entity.Parent())
	case engine.Disposed:
		r.disposed(n.Entity)
	case engine.Published:
		e := r.located(trace.Publish, engine.Entity{}, n.Entity)
		e.Name = n.Event.Name()
		r.send(e)
	case engine.Posted:
		e := r.located(trace.Post, engine.Entity{}, engine.Entity{})
		e.Ticket = n.Ticket
		r.send(e)
	case engine.CallbackDue:
		r.due = trace.Detail{Ticket: n.Ticket}
	case engine.Failed:
		r.failed(n)
	case engine.TickBegan:
		r.Describe() // which belongs before the tick
		r.tick, r.inTick = r.Tree.Now(), true
		r.reportTick(trace.TickBegan)
	case engine.TickEnded:
		r.reportTick(trace.TickEnded)
		r.inTick = false
	case engine.Redefined:
		r.redefined(n)
	case engine.Defined, engine.Installed, engine.Configured:
		r.noteDefinition(n)
	case engine.PassBegan, engine.PassEnded, engine.Unlinked, engine.Destroyed, engine.Released, engine.Dequeued:
		if r.complete {
			r.noticeForFile(n)
		}
	default:
		r.noticeForHazards(n)
	}
}

// noticeForFile is for what only a trace file needs.
func (r *Recorder) noticeForFile(n *engine.Notice) {
	switch n.Kind {
	case engine.PassBegan:
		r.reportNamed(trace.PassBegan, engine.Entity{}, n.Phase.String())
	case engine.PassEnded:
		r.reportNamed(trace.PassEnded, engine.Entity{}, n.Phase.String())
	case engine.Unlinked:
		r.reportNamed(trace.Unlink, n.Entity, "")
	case engine.Destroyed:
		e := r.begin(trace.Destroyed, n.Entity)
		e.Other = WhoIs(n.Other)
		r.send(e)
	case engine.Released:
		r.reportNamed(trace.Release, engine.Entity{}, "")
	case engine.Dequeued:
		r.reportNamed(trace.Dequeue, n.Entity, n.Phase.String())
	default:
	}
}

// noticeForHazards is for the facts that only the detectors read.
func (r *Recorder) noticeForHazards(n *engine.Notice) {
	switch n.Kind {
	case engine.Reawakened:
		r.report(trace.Reawakened, n.Entity, engine.Entity{})
	case engine.Deserialized:
		r.report(trace.Deserialized, n.Entity, engine.Entity{})
	case engine.UsedStale:
		r.report(trace.UsedStale, n.Entity, n.Entity.Tools().Successor())
	case engine.TrustedStale:
		r.report(trace.TrustedStale, n.Entity, n.Other)
	case engine.AskedDisposed:
		r.noteQuestion(n.Entity)
	case engine.LeftBehind, engine.LostInTransfer:
		r.report(trace.LeftBehind, n.Entity, n.Other)
	case engine.DoubleMarked:
		r.report(trace.DoubleMarked, n.Entity, n.Entity.Parent())
	case engine.Refused:
		e := r.located(trace.Refused, n.Entity, engine.Entity{})
		e.Name = n.Type.Name()
		r.send(e)
	case engine.GainedSystem:
		if n.Type.Tools().Counts().Live > 0 {
			e := r.begin(trace.GainedSystem, engine.Entity{})
			e.Installed = r.Tree.System(n.System)
			r.send(e)
		}
	default:
	}
}

// located begins an event that has the line which has caused it.
func (r *Recorder) located(kind trace.Kind, entity, other engine.Entity) *trace.Event {
	e := r.begin(kind, entity)
	e.Other, e.At = WhoIs(other), r.line()
	return e
}

func (r *Recorder) report(kind trace.Kind, entity, other engine.Entity) {
	r.send(r.located(kind, entity, other))
}

func (r *Recorder) reportNamed(kind trace.Kind, entity engine.Entity, name string) {
	e := r.begin(kind, entity)
	e.Name = name
	r.send(e)
}

func (r *Recorder) reportTick(kind trace.Kind) {
	if r.complete {
		r.send(r.begin(kind, engine.Entity{}))
	}
}

// born begins the event of a creation or a restoring.
func (r *Recorder) born(kind trace.Kind, entity engine.Entity) *trace.Event {
	e := r.located(kind, entity, entity.Parent())
	r.birth = trace.Birth{ID: entity.ID(), Component: entity.IsComponent(), Pooled: entity.Tools().Pooled()}
	e.Birth = &r.birth
	return e
}

func (r *Recorder) created(n *engine.Notice) {
	e := r.born(trace.Create, n.Entity)
	if n.Reused {
		awake := n.Entity.Type().Tools().Systems(engine.Awake)
		e.Birth.Reused, e.Birth.PreviousLife = true, r.lastUsers[n.Entity.Tools().Index()]
		e.Birth.WritesUnseen = n.SetInGo || slices.ContainsFunc(awake, func(s *engine.System) bool { return !s.ReportsWrites })
		if r.complete || !e.Birth.WritesUnseen {
			e.Values = n.Entity.Tools().Values()
		}
	}
	r.send(e)
	if n.SetInGo && r.complete {
		r.describeFieldsOf(n.Entity)
	}
}

func (r *Recorder) restored(n *engine.Notice) {
	e := r.born(trace.Restore, n.Entity)
	e.Birth.Original = WhoIs(n.Other)
	if r.complete {
		e.Values = n.Entity.Tools().Values()
	}
	r.send(e)
}

func (r *Recorder) disposed(entity engine.Entity) {
	*r.Tree.disposed.Next() = entity
	e := r.located(trace.Dispose, entity, engine.Entity{})
	if r.complete {
		if parent := entity.Parent(); parent.Disposed() {
			e.Other = WhoIs(parent)
		}
		if entity.Tools().Pooled() {
			r.lastUsers[entity.Tools().Index()] = e.Entity
		}
	}
	r.send(e)
}

func (r *Recorder) nameGiven(name string, entity engine.Entity) {
	r.reportNamed(trace.Named, entity, name)
}

func (r *Recorder) assigned(name string, v value.Value) {
	e := r.begin(trace.Variable, engine.Entity{})
	e.Name, e.Change = name, &trace.Change{Value: v}
	r.send(e)
}

func (r *Recorder) claimed(kind *hazard.Kind, count int64) {
	e := r.blank(trace.Claimed)
	e.Name, e.Count = kind.Name, count
	r.send(e)
}

// Finish sends what is still to be said when the run ends.
func (r *Recorder) Finish() {
	r.Describe()
	if r.paused {
		r.send(r.blank(trace.LeftPaused))
	}
}
