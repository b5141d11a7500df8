// Package hazard finds the orders of calls that ET allows and its users do not
// expect, as they happen.
package hazard

import (
	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/trace"
)

// A Hazard is the first occurrence of a kind at one place, and a count of all.
type Hazard struct {
	Kind   *Kind
	Tick   int64
	Entity trace.Who
	// Message names the entity, and the system and line that caused it.
	Message string
	// Cycle holds the steps that repeat, for runaway and recursion.
	Cycle []string
	// FromLimit says that it explains the failure of a call that passed a limit.
	FromLimit bool
	Count     int64
}

// A Finder runs every detector on one world.
type Finder struct {
	// Raised, if set, is called at each occurrence, with the entity concerned.
	Raised func(*Hazard, trace.Who)

	world    *engine.World
	recorder *trace.Recorder
	stop     func()
	found    []*Hazard
	byPlace  map[place]*Hazard
	reused   []reuse
}

// A place is what the repeats of a hazard have in common.
type place struct {
	kind   *Kind
	of     *engine.Type
	system *engine.System
	detail string
}

// Watch starts looking for hazards in w, which r must already be recording.
func Watch(w *engine.World, r *trace.Recorder) *Finder {
	f := &Finder{world: w, recorder: r, byPlace: map[place]*Hazard{}}
	f.stop = w.Tools().Observe(engine.Observer{Enter: f.enter, Wrote: f.wrote, Notice: f.notice})
	return f
}

// Stop ends the search.
func (f *Finder) Stop() { f.stop() }

// Found lists the hazards in order of first occurrence. Do not change the slice.
func (f *Finder) Found() []*Hazard { return f.found }

// raise reports an occurrence. Explain is called only for the first at its place.
func (f *Finder) raise(at place, e engine.Entity, explain func(*Hazard)) {
	who := trace.WhoIs(e)
	at.of = who.Type
	h := f.byPlace[at]
	if h == nil {
		h = &Hazard{Kind: at.kind, Tick: f.world.Now(), Entity: who}
		explain(h)
		f.byPlace[at], f.found = h, append(f.found, h)
		f.recorder.AddHazard(who, at.kind.Name, h.Message)
	} else {
		f.recorder.AddHazard(who, at.kind.Name, "again, with "+who.String())
	}
	h.Count++
	if f.Raised != nil {
		f.Raised(h, who)
	}
}

// running is the innermost system, if any.
func (f *Finder) running() *engine.System {
	if calls := f.world.Tools().Calls(); len(calls) > 0 {
		return calls[len(calls)-1].System
	}
	return nil
}

// enter is on the path of every call, so it only decides whether to look closer.
func (f *Finder) enter(c *engine.Call) {
	switch phase := c.System.Phase; {
	case phase == engine.Destroy || c.System.Type == nil:
	case c.Entity.Disposed():
		f.ranAfterDispose(c)
	case (phase == engine.Update || phase == engine.LateUpdate) && f.world.Tools().QueueLen(engine.Start) > 0:
		f.updateBeforeStart(c)
	}
}

func (f *Finder) notice(n *engine.Notice) {
	switch n.Kind {
	case engine.Failed:
		f.endlessCycle(n)
	case engine.GainedSystem:
		f.notQueued(n)
	case engine.UsedStale, engine.TrustedStale:
		f.staleReference(n)
	case engine.Created:
		f.noteReuse(n)
	case engine.Reawakened:
		f.dirtyPool(n.Entity)
	case engine.Refused:
		f.teardownMutation(n)
	case engine.LeftBehind, engine.LostInTransfer:
		f.lostOnSave(n)
	case engine.Deserialized:
		f.emptyAfterRestore(n.Entity)
	case engine.DoubleMarked:
		f.doubleTransfer(n.Entity)
	default:
	}
}
