package engine

import (
	"cmp"
	"iter"
	"slices"
)

// A directory lists entities by instance number. It is built on first need, so
// a world that nobody inspects does not pay for it.
type directory struct {
	// built is set once the directory has been needed. From then on, every new entity is
	// added to it.
	built bool
	// entries is in ascending order, and may still hold entities that are disposed.
	entries []directoryEntry
	// readers counts the loops over entries that are under way. While there is one, no
	// entry may be removed.
	readers int
}

type directoryEntry struct {
	instance int64
	h        handle
}

func (entry directoryEntry) entity(w *World) (Entity, bool) {
	e := w.ref(entry.h)
	return e, w.node(entry.h).state == alive && e.Instance() == entry.instance
}

func (d *directory) add(w *World, e Entity) {
	if len(d.entries) > 2*w.live+pageSize && d.readers == 0 {
		d.entries = slices.DeleteFunc(d.entries, func(entry directoryEntry) bool {
			_, live := entry.entity(w)
			return !live
		})
	}
	d.entries = append(d.entries, directoryEntry{e.Instance(), e.handle()})
}

func (d *directory) build(w *World) {
	if d.built {
		return
	}
	d.built = true
	for e := range w.usable() {
		if e.node().state == alive {
			d.entries = append(d.entries, directoryEntry{e.Instance(), e.handle()})
		}
	}
	slices.SortFunc(d.entries, func(a, b directoryEntry) int { return cmp.Compare(a.instance, b.instance) })
}

// Entity finds a live entity by instance number. It is zero if there is none.
func (tools Tools) Entity(instance int64) Entity {
	w := tools.world
	d := &w.directory
	d.build(w)
	i, found := slices.BinarySearchFunc(d.entries, instance, func(entry directoryEntry, want int64) int {
		return cmp.Compare(entry.instance, want)
	})
	if found {
		if e, live := d.entries[i].entity(w); live {
			return e
		}
	}
	return Entity{}
}

// Registered counts the instance numbers given so far.
func (tools Tools) Registered() int64 { return tools.world.instances }

// Entities yields the live entities by instance number, leaving out those that
// are created meanwhile.
func (tools Tools) Entities() iter.Seq[Entity] {
	w := tools.world
	return func(yield func(Entity) bool) {
		d := &w.directory
		d.build(w)
		d.readers++
		defer func() { d.readers-- }()
		for _, entry := range d.entries {
			if e, live := entry.entity(w); live && !yield(e) {
				return
			}
		}
	}
}
