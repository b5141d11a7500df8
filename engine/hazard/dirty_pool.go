package hazard

import (
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
)

var dirtyPool = &Kind{
	Name: "dirty-pool",
	When: "After awake, a pooled entity holds a value from its last life that differs from the default and was not set again. " +
		"In a real game it must be read before it is written.",
	InET:        "the same, silently: the pool does not reset fields.",
	Fix:         "reset the field in destroy, or set it in awake.",
	FixInCSharp: "reset the field in the Destroy system, or set it in Awake.",
	SeenInGames: true,
}

// A reuse is a pooled object between leaving the pool and the end of its awake.
type reuse struct {
	entity trace.Who
	// leftovers are the fields that differ from their defaults, and are not yet set again.
	leftovers []*leftover
}

// A leftover is a field that holds a value from the object's last life.
type leftover struct {
	value.Named
	fresh value.Value
	// edited follows the changes in place, with renewed for all that they put in.
	edited *trace.Replica
}

var renewed = value.Opaque("set again")

// noteReuse leaves out an entity that Go code sets up. That may write the very
// value that was there, which cannot be told from leaving it.
func (f *Finder) noteReuse(e *trace.Event) {
	if !e.Birth.Reused || e.Birth.WritesUnseen || f.inGame {
		return
	}
	t, r := f.tree.Type(e.Entity.Type), reuse{entity: e.Entity}
	if t == nil {
		return
	}
	for _, held := range e.Values {
		if field := t.Field(held.Name); field != nil && !held.Value.Equal(field.Default) {
			r.leftovers = append(r.leftovers, &leftover{Named: held, fresh: field.Default})
		}
	}
	if len(r.leftovers) > 0 {
		f.reuses = append(f.reuses, r)
	}
}

func (f *Finder) reuseOf(who trace.Who) int {
	return slices.IndexFunc(f.reuses, func(r reuse) bool { return r.entity == who })
}

func (f *Finder) noteRenewal(write *trace.Event) {
	i := f.reuseOf(write.Entity)
	if i < 0 {
		return
	}
	r := &f.reuses[i]
	field := slices.IndexFunc(r.leftovers, func(old *leftover) bool { return old.Name == write.Name })
	switch {
	case field < 0:
	case len(write.Change.Edits) == 0:
		r.leftovers = slices.Delete(r.leftovers, field, field+1)
	default:
		r.leftovers[field].follow(write.Change.Edits)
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

// findDirtyPool takes a copy of the event, as it may raise several times.
func (f *Finder) findDirtyPool(e trace.Event) {
	i := f.reuseOf(e.Entity)
	if i < 0 {
		return
	}
	leftovers := f.reuses[i].leftovers
	f.reuses = f.reuses[:i]
	if f.history.Life(e.Entity).Death != nil {
		return
	}
	cause := f.history.CauseOf(&e)
	for _, old := range leftovers {
		if old.edited != nil && !remains(old.edited.Value(trace.AllValues), old.fresh) {
			continue
		}
		f.raise(&e, place{kind: dirtyPool, detail: old.Name}, e.Entity, func(h *Hazard) {
			h.Message = fmt.Sprintf("%v came from the pool with %s = %s from its last life; the default is %s. It was created by %v.",
				e.Entity, old.Name, old.Value.Brief(60), old.fresh.Brief(60), cause)
		})
	}
}

// findLeftoverRead is for a real game. It has the value only if fields are recorded.
func (f *Finder) findLeftoverRead(e *trace.Event) {
	f.raise(e, placeOfLine(dirtyPool, e, e.Name), e.Entity, func(h *Hazard) {
		field := e.Name
		if len(e.Values) > 0 {
			field += " = " + e.Values[0].Value.Brief(60)
		}
		h.Message = fmt.Sprintf("%v came from the pool with %s from its last life, and %v read that before anything had set it. Its last life was as %v. %s",
			e.Entity, field, f.history.CauseOf(e), e.Other, f.disposal(e.Other))
	})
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
