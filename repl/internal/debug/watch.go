package debug

import (
	"slices"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
)

// A sight is what a watch sees: its field, or the entry under its keys.
type sight struct {
	value value.Value
	// absent is set if the field has no such entry.
	absent bool
}

func sightOf(v value.Value, found bool) sight { return sight{v, !found} }

// isLarge reports whether comparing it at each change inside it would take too long.
func (s sight) isLarge() bool {
	const large = 32
	return len(s.value.Items())+len(s.value.Pairs()) > large
}

// A watched is the field of a watch in a live world. Reading it takes as long as it is, so
// it is read only when it may have changed in a way that the watch stops for.
type watched struct {
	entity trace.Node // nil if it is long gone
	// last is the field as it was last read, with the edits that have been let pass since.
	last *trace.Replica
	// isOutOfDate is set if last lacks a write. InGo is set if it always may, as Go code reports none.
	isOutOfDate, inGo bool
}

func (w *watched) read(watch *Breakpoint) {
	whole, _ := w.entity.Get(watch.Name)
	w.last = trace.NewReplica(whole)
	w.isOutOfDate = false
}

func (w *watched) lastSight(watch *Breakpoint) sight {
	return sightOf(watch.Keys.Find(w.last.Value(trace.AllValues)))
}

// changesNothing reports whether an edit only puts a value where it already is.
func (w *watched) changesNothing(edit value.Edit) bool {
	if edit.Op != value.EditPut {
		return false
	}
	old, found := w.last.At(edit.Path)
	return found && old.Equal(edit.Value)
}

// noteWrite is for each write in a live world. One that may not stop a watch is only taken in.
func (c *Checker) noteWrite(write *engine.Write, mayStop bool) {
	for _, b := range c.points.list {
		w := c.watched[b]
		if w == nil || b.Name != write.Field || w.entity == nil || w.entity.Who().Number != write.Entity.Instance() {
			continue
		}
		w.isOutOfDate = w.isOutOfDate || len(write.Edits) == 0
		for _, edit := range write.Edits {
			if w.isOutOfDate || mayStop && b.Keys.mayChangeBy(edit) && !w.changesNothing(edit) {
				w.isOutOfDate = true
				break
			}
			w.last.Apply(edit)
		}
	}
}

// NoteUnreportedWrites is for when fields may have changed without a write, as when their type is redefined.
func (c *Checker) NoteUnreportedWrites() {
	for _, w := range c.watched {
		w.isOutOfDate = true
	}
}

// RefreshWatches takes in what has changed, without stopping for it.
func (c *Checker) RefreshWatches() { c.Changes(nil) }

// Changes compares the watched fields with their last values. Comparing, unlike
// listening for writes, also catches Go code. Writer tells who has changed them.
func (c *Checker) Changes(writer func() *trace.Cause) (hits []Hit) {
	for _, b := range c.points.list {
		if b.Kind != OnField {
			continue
		}
		w := c.watched[b]
		switch {
		case w == nil:
			c.beginWatching(b)
		case !w.needsReading():
			continue
		case writer == nil:
			w.read(b)
		default:
			old := w.lastSight(b)
			w.read(b)
			if change := describeDifference(old, w.lastSight(b)); change != "" {
				hits = append(hits, Hit{b, describeWrite(w.entity.Who(), b, change, writer())})
			}
		}
	}
	return hits
}

// beginWatching finds the newest copy of the entity. After going back, it may be yet to come.
func (c *Checker) beginWatching(b *Breakpoint) {
	for _, number := range slices.Backward(b.Entities) {
		if number >= c.tree.Registered() {
			continue
		}
		w := &watched{entity: c.tree.Find(number), last: trace.NewReplica(value.Value{})}
		if w.entity != nil {
			w.inGo = c.tree.Type(w.entity.Who().Type).InGo
			w.read(b)
		}
		c.watched[b] = w
		return
	}
}

// Watches reports whether a field of that name is watched in any entity.
func (c *Checker) Watches(field string) bool {
	return slices.ContainsFunc(c.points.list, func(b *Breakpoint) bool { return b.Kind == OnField && b.Name == field })
}

// AtWrite is for a recorded run, in which every change is an event. Apply makes the write happen.
// A large container is not compared, as that would take as long as it is, at each change in it.
func (c *Checker) AtWrite(write *trace.Event, apply func(), writer func() *trace.Cause) (hits []Hit) {
	edits := write.Change.Edits
	for _, b := range c.points.list {
		if !b.mayStopFor(write) {
			continue
		}
		if !showsEdit(b, c.recorded[b], edits) {
			c.recorded[b] = c.seeRecorded(write, b)
		}
		hits = append(hits, Hit{Breakpoint: b})
	}
	apply()
	for i, hit := range hits {
		old := c.recorded[hit.Breakpoint]
		var change string
		if showsEdit(hit.Breakpoint, old, edits) {
			change = describeEdit(edits[len(edits)-1])
		} else {
			change = describeDifference(old, c.seeRecorded(write, hit.Breakpoint))
		}
		if change != "" {
			hits[i].Detail = describeWrite(write.Entity, hit.Breakpoint, change, writer())
		}
	}
	return slices.DeleteFunc(hits, func(hit Hit) bool { return hit.Detail == "" })
}

// mayStopFor is false if the write is to another field, or only under other keys. One without edits is an assignment.
func (b *Breakpoint) mayStopFor(write *trace.Event) bool {
	edits := write.Change.Edits
	isOfField := b.Kind == OnField && b.Name == write.Name && slices.Contains(b.Entities, write.Entity.Number)
	return isOfField && (len(edits) == 0 || slices.ContainsFunc(edits, b.Keys.mayChangeBy))
}

// showsEdit reports whether a stop shows the edit in place of the values. An entry is always
// compared, as a watch on one must not stop for a write of the value that it has.
func showsEdit(watch *Breakpoint, last sight, edits []value.Edit) bool {
	return len(edits) > 0 && len(watch.Keys) == 0 && last.isLarge()
}

func (c *Checker) seeRecorded(write *trace.Event, watch *Breakpoint) sight {
	n := c.tree.Find(write.Entity.Number)
	if n == nil {
		return sight{}
	}
	return sightOf(trace.FieldEntry(n, watch.Name, watch.Keys))
}

// needsReading reports whether the field can be read, and may have changed since it last was.
func (w *watched) needsReading() bool {
	mayHaveChanged := w.isOutOfDate || w.inGo
	return mayHaveChanged && w.entity != nil && w.entity.Usable()
}
