package hazard

import (
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine"
)

// A reuse is a pooled object between leaving the pool and the end of its awake.
type reuse struct {
	entity    engine.Entity
	leftovers []engine.NamedValue // that differ from the default, and are not yet set again
}

func (f *Finder) noteReuse(n *engine.Notice) {
	if !n.Reused {
		return
	}
	r := reuse{entity: n.Entity}
	if fields := n.Entity.Type().Fields(); seesWrites(n) {
		for i, v := range n.Entity.Values() {
			if !v.Value.Equal(fields[i].Default) {
				r.leftovers = append(r.leftovers, v)
			}
		}
	}
	f.reused = append(f.reused, r)
}

// seesWrites reports whether setting a field again can be told from leaving it.
// Go code may write the very value that was there, unseen.
func seesWrites(n *engine.Notice) bool {
	awake := n.Entity.Type().Systems(engine.Awake)
	return !n.SetInGo && !slices.ContainsFunc(awake, func(s *engine.System) bool { return !s.Scripted })
}

func (f *Finder) wrote(w *engine.Write) {
	for i := range f.reused {
		if r := &f.reused[i]; r.entity == w.Entity && !w.Adds {
			r.leftovers = slices.DeleteFunc(r.leftovers, func(v engine.NamedValue) bool { return v.Name == w.Field })
		}
	}
}

func (f *Finder) dirtyPool(e engine.Entity) {
	at := slices.IndexFunc(f.reused, func(r reuse) bool { return r.entity == e })
	if at < 0 {
		return
	}
	leftovers := f.reused[at].leftovers
	f.reused = f.reused[:at]
	if e.Disposed() {
		return
	}
	for _, old := range leftovers {
		if now, _ := e.Get(old.Name); retains(now, old.Value) {
			f.raise(place{kind: dirtyPool, detail: old.Name}, e, func(h *Hazard) {
				t := e.Type()
				h.Message = fmt.Sprintf("%v came from the pool with %s = %s from its last life; the default is %s. It was created by %v.",
					e, old.Name, old.Value.Brief(60), t.Fields()[t.FieldIndex(old.Name)].Default.Brief(60), f.recorder.Cause())
			})
		}
	}
}

// retains reports whether now is old, or a list that has only been added to.
func retains(now, old engine.Value) bool {
	if n := len(old.Items()); 0 < n && n < len(now.Items()) {
		now = engine.List(now.Items()[:n])
	}
	return now.Equal(old)
}
