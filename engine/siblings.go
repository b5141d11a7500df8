package engine

import (
	"iter"
	"slices"
)

// Children yields the children in the profile's order. The loop's body may change
// the tree in any way: the loop visits those that were children when it began
// and still are when their turn comes.
func (e Entity) Children() iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		if n := e.registeredNode(); n != nil && n.children != 0 {
			e.page.world.visitSiblings(e.page.world.firstChild(n), yield)
		}
	}
}

// Components yields the components as they were added. See [Entity.Children].
func (e Entity) Components() iter.Seq[Entity] {
	return func(yield func(Entity) bool) {
		if n := e.registeredNode(); n != nil && n.components != 0 {
			e.page.world.visitSiblings(n.components, yield)
		}
	}
}

// A siblingLoop is a loop over children or components that is under way. The
// world keeps its place right when the list changes.
type siblingLoop struct {
	parent handle
	// next and last are the first and the last of the siblings that are still to be
	// visited. Next is 0 if there are none.
	next, last handle
	// rest holds those siblings instead, once the list has been sorted during the loop.
	rest []Entity
}

func (w *World) visitSiblings(first handle, yield func(Entity) bool) {
	loop := w.beginLoop(first)
	defer w.endLoop(loop)
	for loop.next != 0 {
		h := loop.next
		loop.skip(w.node(h))
		if !yield(w.expose(h)) {
			return
		}
	}
	for _, e := range loop.rest {
		n := e.node()
		if n != nil && n.parent == loop.parent && n.flags&linked != 0 && !yield(e) {
			return
		}
	}
}

// skip moves past the next sibling, whose node is n.
func (l *siblingLoop) skip(n *node) {
	if l.next == l.last {
		l.next = 0
	} else {
		l.next = n.next
	}
}

// beginLoop starts a loop at the sibling first. It reuses the memory of an ended loop,
// so that a loop allocates nothing.
func (w *World) beginLoop(first handle) *siblingLoop {
	top := len(w.loops)
	w.loops = slices.Grow(w.loops, 1)[:top+1]
	if w.loops[top] == nil {
		w.loops[top] = &siblingLoop{}
	}
	n := w.node(first)
	*w.loops[top] = siblingLoop{parent: n.parent, next: first, last: n.prev}
	return w.loops[top]
}

// endLoop ends a loop, which need not be the innermost: loops under [iter.Pull] end in
// any order.
func (w *World) endLoop(loop *siblingLoop) {
	top := len(w.loops) - 1
	if w.loops[top] != loop {
		w.loops[slices.Index(w.loops, loop)] = w.loops[top]
		w.loops[top] = loop
	}
	w.loops = w.loops[:top]
}

// leaveLoops takes a sibling that is about to be unlinked out of every loop.
func (w *World) leaveLoops(h handle, n *node) {
	for _, loop := range w.loops {
		switch {
		case loop.next == h:
			loop.skip(n)
		case loop.next != 0 && loop.last == h:
			loop.last = n.prev
		}
	}
}

// fixLoopOrder lets the loops over a list that is about to be sorted keep their order.
func (w *World) fixLoopOrder(parent handle) {
	for _, loop := range w.loops {
		for loop.parent == parent && loop.next != 0 {
			loop.rest = append(loop.rest, w.expose(loop.next))
			loop.skip(w.node(loop.next))
		}
	}
}
