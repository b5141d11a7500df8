package hazard

import (
	"fmt"
	"math"
	"slices"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
)

// A reuse is a pooled object between leaving the pool and the end of its awake.
type reuse struct {
	entity    engine.Entity
	leftovers []*leftover // that differ from the default, and are not yet set again
}

// A leftover is a field that holds a value from the object's last life.
type leftover struct {
	value.Named
	// edited follows the changes in place, with renewed for all that they put in.
	edited *trace.Replica
}

var renewed = value.Opaque("set again")

func (f *Finder) noteReuse(n *engine.Notice) {
	if !n.Reused {
		return
	}
	r := reuse{entity: n.Entity}
	if fields := n.Entity.Type().Tools().Fields(); seesWrites(n) {
		for i, v := range n.Entity.Tools().Values() {
			if !v.Value.Equal(fields[i].Default) {
				r.leftovers = append(r.leftovers, &leftover{Named: v})
			}
		}
	}
	f.reused = append(f.reused, r)
}

// seesWrites reports whether setting a field again can be told from leaving it.
// Go code may write the very value that was there, unseen.
func seesWrites(n *engine.Notice) bool {
	awake := n.Entity.Type().Tools().Systems(engine.Awake)
	return !n.SetInGo && !slices.ContainsFunc(awake, func(s *engine.System) bool { return !s.ReportsWrites })
}

func (f *Finder) wrote(w *engine.Write) {
	for i := range f.reused {
		r := &f.reused[i]
		at := slices.IndexFunc(r.leftovers, func(old *leftover) bool { return old.Name == w.Field })
		switch {
		case r.entity != w.Entity || at < 0:
		case len(w.Edits) == 0:
			r.leftovers = slices.Delete(r.leftovers, at, at+1)
		default:
			r.leftovers[at].follow(w.Edits)
		}
	}
}

func (old *leftover) follow(edits []value.Edit) {
	if old.edited == nil {
		old.edited = trace.NewReplica(old.Value)
	}
	for _, edit := range edits {
		switch edit.Op {
		case value.EditPut:
			edit.Value = renewed
		case value.EditInsert:
			edit.Value = value.List(slices.Repeat([]value.Value{renewed}, len(edit.Value.Items())))
		default:
		}
		old.edited.Apply(edit)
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
		t := e.Type()
		fresh := t.Tools().Fields()[t.Tools().FieldIndex(old.Name)].Default
		if old.edited == nil || remains(old.edited.Value(math.MaxInt), fresh) {
			f.raise(place{kind: dirtyPool, detail: old.Name}, e, func(h *Hazard) {
				h.Message = fmt.Sprintf("%v came from the pool with %s = %s from its last life; the default is %s. It was created by %v.",
					e, old.Name, old.Value.Brief(60), fresh.Brief(60), f.recorder.Cause())
			})
		}
	}
}

// remains reports whether an edited value has a part that was not set again, and
// that a fresh entity would not have.
func remains(edited, fresh value.Value) bool {
	switch {
	case edited.Equal(renewed):
		return false
	case !edited.IsContainer() || edited.Kind() != fresh.Kind():
		return !edited.Equal(fresh)
	}
	for i, item := range edited.Items() {
		if !item.Equal(renewed) && (i >= len(fresh.Items()) || remains(item, fresh.Items()[i])) {
			return true
		}
	}
	return slices.ContainsFunc(edited.Pairs(), func(p value.Pair) bool {
		at := slices.IndexFunc(fresh.Pairs(), func(other value.Pair) bool { return other.Key.Equal(p.Key) })
		return !p.Value.Equal(renewed) && (at < 0 || remains(p.Value, fresh.Pairs()[at].Value))
	})
}
