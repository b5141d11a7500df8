package engine

import (
	"errors"
	"slices"
)

// Dispose tears the entity down with all that is below it, running destroy
// systems from the bottom up. It does nothing if [Entity.Disposed] is true already.
//
// Its children stay in their list until the last of them is destroyed, and so do its
// components. Until then, destroy systems find their siblings, disposed or not.
func (e Entity) Dispose() error {
	n := e.node()
	switch {
	case e.page == nil:
		return ErrNoEntity
	case n == nil || n.state != alive:
		return nil
	case n.parent == 0:
		return errors.New("the root cannot be disposed")
	}
	w := e.page.world
	w.operations++
	w.dispose(e, n)
	if w.operations == 1 && w.depth == 0 {
		w.release(e, n)                       // no running code is left that could use its fields
		if w.hooks.any && !w.anyToRelease() { // otherwise releaseDisposed is about to send this notice
			w.notify(Notice{Kind: Released})
		}
	} else {
		w.releaseLater(e)
	}
	return w.endOperation()
}

// RemoveComponent unlinks the component of a type and then disposes it.
// Removing an absent one, or one whose owner is being disposed, does nothing.
func (e Entity) RemoveComponent(t *Type) error {
	if err := e.Check(); err != nil {
		return err
	}
	component := e.Component(t)
	if component.IsZero() || e.Disposed() {
		return nil
	}
	return component.remove()
}

// RemoveChild unlinks the child with that Id and then disposes it. Removing an absent one
// does nothing. Under a parent that is being disposed, the child stays linked like its siblings.
func (e Entity) RemoveChild(id int64) error {
	if err := e.Check(); err != nil {
		return err
	}
	switch child := e.Child(id); {
	case child.IsZero():
		return nil
	case e.Disposed():
		return child.Dispose()
	default:
		return child.remove()
	}
}

// remove unlinks e from its live parent, and then disposes it. A draft is dropped without
// ever being registered.
func (e Entity) remove() error {
	n := e.node()
	e.page.world.detach(e.handle(), n)
	if n.state == drafted {
		Draft{e}.Discard()
		return nil
	}
	return e.Dispose()
}

// detach takes an entity out of its parent's list at another moment than the end of its
// disposal. Observers do not hear of one that was never registered.
func (w *World) detach(h handle, n *node) {
	w.unlink(h, n)
	if w.hooks.any && w.ref(h).Instance() != 0 {
		w.notify(Notice{Kind: Unlinked, Entity: w.ref(h)})
	}
}

// dispose tears down e and all that is below it. The caller must then pass e to
// release or to releaseLater.
func (w *World) dispose(e Entity, n *node) {
	h, registered := e.handle(), n.state == alive
	n.state = disposing
	if registered {
		w.unregister(e)
	} else {
		e.claimOrigin()
	}
	w.disposals = append(w.disposals, h)
	if n.children|n.components != 0 {
		w.disposeBelow(n)
	}
	if registered {
		w.runSystems(e, Destroy)
	}
	w.disposals = w.disposals[:len(w.disposals)-1]

	// A parent that is being disposed empties its list itself. The first test spares
	// the outermost disposal a look at its parent.
	if len(w.disposals) == 0 || n.flags&linked == 0 || w.node(n.parent).state != disposing {
		w.unlink(h, n)
	}
	w.dropIndex(h, n)
	n.state = disposed
	e.page.parents[uint8(h)] = 0
	if e.pooled() {
		w.orphanChildrenInTeardown(h)
		if e.page.typ.pool.put(h, w.profile.pool) {
			n.state = inPool
		}
	}
	if w.hooks.any && registered {
		w.notifyDestroyed(e, n)
	}
}

func (w *World) notifyDestroyed(e Entity, n *node) {
	notice := Notice{Kind: Destroyed, Entity: e}
	if n.flags&linked != 0 {
		notice.Other = w.ref(n.parent)
	}
	w.notify(notice)
}

// releaseLater keeps the fields of a disposed entity usable until the next
// [World.releaseDisposed], since running code may still refer to it.
func (w *World) releaseLater(e Entity) {
	w.unreleased = append(w.unreleased, e)
	w.needsCleanup = true
	w.pass.recheck()
}

func (w *World) unregister(e Entity) {
	w.live--
	e.page.typ.disposed++
	if e.restored() {
		e.page.typ.restoredDisposed++
	}
	if e.page.typ.joinedQueues != 0 || w.hooks.any {
		w.leaveQueues(e)
	}
}

// leaveQueues takes e out of every queue, and tells the observers that its disposal has
// begun.
func (w *World) leaveQueues(e Entity) {
	for phase := Start; phase.Queued(); phase++ {
		if e.page.typ.joinedQueues&(1<<phase) != 0 {
			w.dequeue(phase, e)
		}
	}
	w.notify(Notice{Kind: Disposed, Entity: e})
}

func (w *World) disposeBelow(n *node) {
	if w.profile.componentsFirst {
		w.disposeList(&n.components)
	}
	w.firstChild(n)
	w.disposeList(&n.children)
	w.disposeList(&n.components)
}

// disposeList disposes a list of siblings, and then empties it. It passes over those that
// a destroy system has disposed, and the one whose own system is disposing its parent.
func (w *World) disposeList(head *handle) {
	if *head == 0 {
		return
	}
	loop := w.beginLoop(*head)
	for loop.next != 0 {
		e := w.ref(loop.next)
		n := e.slot()
		loop.skip(n)
		if n.state < disposing {
			w.dispose(e, n)
			w.releaseLater(e)
		}
	}
	w.endLoop(loop)
	for *head != 0 {
		w.detach(*head, w.node(*head))
	}
}

// orphanChildrenInTeardown detaches the children of a pooled parent whose own disposals
// are still under way. Otherwise they would take the next entity that gets the pooled
// object for their parent.
func (w *World) orphanChildrenInTeardown(parent handle) {
	for _, h := range w.disposals {
		if w.node(h).parent == parent {
			w.pageOf(h).parents[uint8(h)] = 0
		}
	}
}

// releaseDisposed releases every entity that was passed to releaseLater.
func (w *World) releaseDisposed() {
	tellObservers := w.hooks.any && w.anyToRelease()
	for _, e := range w.unreleased {
		if n := e.node(); n != nil {
			w.release(e, n)
		}
	}
	w.unreleased = w.unreleased[:0]
	if tellObservers {
		w.notify(Notice{Kind: Released})
	}
}

// anyToRelease reports whether a destroyed entity still has usable fields. A
// discarded draft has no instance number, and does not count.
func (w *World) anyToRelease() bool {
	return slices.ContainsFunc(w.unreleased, func(e Entity) bool { return e.node() != nil && e.Instance() != 0 })
}

// release frees the node of a disposed entity, which makes all references to it stale.
// Its data is zeroed unless it is in the pool, since ET's pool keeps the fields.
func (w *World) release(e Entity, n *node) {
	if n.flags&hasKept != 0 {
		delete(w.kept, e.handle())
	}
	if e.tag&draftTag != 0 {
		w.drafts.forget(e.tag)
	}
	isInPool := n.state == inPool
	e.page.tags[uint8(e.tag)] = vacant
	n.state = free
	if !isInPool {
		t := e.page.typ
		t.data.clear(e)
		t.occupied--
		e.page.markUnused(uint8(e.tag))
	}
}
