package engine

import (
	"cmp"
	"iter"
	"slices"
)

// A node is an entity's place in the tree. Siblings form a circular list, so
// that the last is the first one's prev.
type node struct {
	id                   int64
	parent, next, prev   handle
	children, components handle
	depth                uint16
	state                state
	flags                flags
}

// A tag tells one occupant of a node from every other. From the low end it has
// the offset in the page, three flags, and the instance number.
type tag uint64

const (
	pooledTag tag = 1 << (pageBits + iota)
	// draftTag marks a tag that holds a serial number, since the entity had no
	// instance number yet. See [drafts].
	draftTag
	restoredTag
	instanceShift = pageBits + iota

	vacant = ^tag(0)
)

type state uint8

const (
	free    state = iota
	drafted       // built from a document, and not registered yet
	alive
	disposing
	disposed
	inPool // disposed, and its object is back in the pool
)

type flags uint8

const (
	isComponent flags = 1 << iota
	linked            // in its parent's list
	indexed           // World.indexes has its children
	unsorted          // its children may not be in ascending Id order
	hasKept           // World.kept has an entry for it
	exposed           // a reference to it was handed out while it was a draft
	idPending         // a draft that still needs an Id
)

func (w *World) node(h handle) *node { return &w.nodes[h>>pageBits][uint8(h)] }

// ref makes a reference to the present occupant of h.
func (w *World) ref(h handle) Entity {
	p := w.pageOf(h)
	return Entity{p, p.tags[uint8(h)]}
}

// expose is ref for a reference that is handed to code outside the package. It gives the
// zero Entity for handle 0. A draft is marked as exposed, so that attaching it keeps the
// reference good.
func (w *World) expose(h handle) Entity {
	if h == 0 {
		return Entity{}
	}
	if n := w.node(h); n.state == drafted {
		n.flags |= exposed
	}
	return w.ref(h)
}

// usable yields every entity whose fields can be used, in no useful order.
func (w *World) usable() iter.Seq[Entity] {
	return func(yield func(Entity) bool) { occupants(w.pages[1:], yield) }
}

// occupants yields the entity in each node of the pages that is not free.
func occupants(pages []*page, yield func(Entity) bool) {
	for _, p := range pages {
		if p.isUnused() { // as most are after a peak
			continue
		}
		for i := range p.nodes {
			if p.nodes[i].state != free && !yield(Entity{p, p.tags[i]}) {
				return
			}
		}
	}
}

// link appends e, whose node is n, to the children or components of parent, whose node is p.
func (w *World) link(parent Entity, p *node, e Entity, n *node) {
	h, head := e.handle(), &p.children
	n.parent = parent.handle()
	n.flags |= linked
	n.depth = p.depth + 1
	e.placeUnder(parent)
	if n.flags&isComponent != 0 {
		head = &p.components
		e.page.typ.data.setOwned(n.parent, e)
	} else if p.flags&indexed != 0 {
		w.indexes[n.parent][n.id] = h
	}
	if *head == 0 {
		*head, n.next, n.prev = h, h, h
		return
	}
	first := w.node(*head)
	last := w.node(first.prev)
	if last.id > n.id {
		p.flags |= unsorted
	}
	n.next, n.prev = *head, first.prev
	last.next, first.prev = h, h
}

// placeUnder gives e its parent, and its scene.
func (e Entity) placeUnder(parent Entity) {
	e.page.parents[uint8(e.tag)] = parent.handle()
	scene := parent.page.scenes[uint8(parent.tag)]
	if e.page.typ.isScene {
		scene = e.handle()
	}
	e.page.scenes[uint8(e.tag)] = scene
}

// unlink takes h out of its parent's list, and leaves n.parent set.
func (w *World) unlink(h handle, n *node) {
	if n.flags&linked == 0 {
		return
	}
	n.flags &^= linked
	if len(w.loops) > 0 {
		w.leaveLoops(h, n)
	}
	p := w.node(n.parent)
	head := &p.children
	if n.flags&isComponent != 0 {
		head = &p.components
		w.pageOf(h).typ.data.clearOwned(n.parent)
	} else if p.flags&indexed != 0 {
		delete(w.indexes[n.parent], n.id)
	}
	next, prev := n.next, n.prev
	if next == h {
		*head = 0
		return
	}
	if *head == h {
		*head = next
	}
	w.node(prev).next = next
	w.node(next).prev = prev
}

// siblings yields the list that starts at first. The list must not change meanwhile.
func (w *World) siblings(first handle) iter.Seq[handle] {
	return func(yield func(handle) bool) {
		for h := first; h != 0 && yield(h); {
			h = w.node(h).next
			if h == first {
				return
			}
		}
	}
}

// firstChild returns the head of n's children in the profile's order. Sorting
// on demand keeps adding children in any order from being quadratic.
func (w *World) firstChild(n *node) handle {
	if w.profile.childrenByID && n.flags&unsorted != 0 {
		w.sortChildren(n)
	}
	return n.children
}

func (w *World) sortChildren(n *node) {
	type child struct {
		id int64
		h  handle
	}
	if n.children != 0 {
		w.fixLoopOrder(w.node(n.children).parent)
	}
	var all []child
	for h := range w.siblings(n.children) {
		all = append(all, child{w.node(h).id, h})
	}
	slices.SortFunc(all, func(a, b child) int { return cmp.Compare(a.id, b.id) })
	for i, c := range all {
		next := all[(i+1)%len(all)].h
		w.node(c.h).next, w.node(next).prev = next, c.h
		n.children = all[0].h
	}
	n.flags &^= unsorted
}

// childByID finds a child of parent, whose node is p, or returns 0. It scans a short
// list, and builds an index for a long one on first need.
func (w *World) childByID(parent handle, p *node, id int64) handle {
	const shortList = 8
	if p.flags&indexed == 0 {
		seen := 0
		for h := range w.siblings(p.children) {
			if w.node(h).id == id {
				return h
			}
			seen++
			if seen > shortList {
				break
			}
		}
		if seen <= shortList {
			return 0
		}
		index := map[int64]handle{}
		for h := range w.siblings(p.children) {
			index[w.node(h).id] = h
		}
		w.indexes[parent] = index
		p.flags |= indexed
	}
	return w.indexes[parent][id]
}

func (w *World) dropIndex(h handle, n *node) {
	if n.flags&indexed != 0 {
		delete(w.indexes, h)
		n.flags &^= indexed
	}
}

// walk visits h and everything below it, parents first.
func (w *World) walk(h handle, visit func(handle, *node)) {
	n := w.node(h)
	visit(h, n)
	for c := range w.siblings(n.components) {
		w.walk(c, visit)
	}
	for c := range w.siblings(n.children) {
		w.walk(c, visit)
	}
}

// measure counts the entities of the subtree at h, and its levels, h's own included.
func (w *World) measure(h handle) (size, height int) {
	n := w.node(h)
	for _, first := range [...]handle{n.components, n.children} {
		for below := range w.siblings(first) {
			more, levels := w.measure(below)
			size += more
			height = max(height, levels)
		}
	}
	return size + 1, height + 1
}
