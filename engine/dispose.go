package engine

import (
	"errors"
	"slices"
)

// Dispose tears the entity down with all that is below it, running destroy
// systems from the bottom up. Disposing twice does nothing.
func (e Entity) Dispose() error {
	n := e.node()
	switch {
	case e.page == nil:
		return ErrNoEntity
	case n == nil || n.state > alive:
		return nil
	case n.parent == 0:
		return errors.New("the root cannot be disposed")
	}
	w := e.page.world
	w.operations++
	w.dispose(e, n, w.sceneOf(n.parent))
	if w.operations == 1 && len(w.calls) == 0 {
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
	t.world.unlinkEarly(component.handle(), component.node())
	return component.Dispose()
}

// unlinkEarly takes an entity out of its parent's list before its disposal has
// ended. Observers do not hear of a draft, which they have never met. An entity
// that is being disposed here is never a draft, since disposing one runs no system.
func (w *World) unlinkEarly(h handle, n *node) {
	w.unlink(h, n)
	if w.hooks.any && n.state != drafted {
		w.notify(Notice{Kind: Unlinked, Entity: w.ref(h)})
	}
}

// dispose tears down e and all that is below it. Scene is the scene above e, which the
// node keeps in place of its parent so that [Entity.Scene] still works. The caller must
// then pass e to release or to releaseLater.
func (w *World) dispose(e Entity, n *node, scene handle) {
	h, t, registered := e.handle(), e.page.typ, n.state == alive
	n.state = disposing
	if registered {
		w.unregister(e)
	} else {
		w.drafts.claimOrigin(h)
	}
	w.disposals = append(w.disposals, h)
	if n.children|n.components != 0 {
		w.disposeBelow(e, n, scene)
	}
	if registered {
		w.runSystems(e, Destroy)
	}
	w.disposals = w.disposals[:len(w.disposals)-1]

	w.unlink(h, n)
	w.dropIndex(h, n)
	n.state = disposed
	n.parent = scene
	n.flags |= orphaned
	if e.pooled() {
		w.orphanChildrenInTeardown(h, scene)
		t.pool = append(t.pool, h)
	}
	if w.hooks.any && registered {
		w.notify(Notice{Kind: Destroyed, Entity: e})
	}
}

// releaseLater keeps the fields of a disposed entity usable until the next
// [World.releaseDisposed], since running code may still refer to it.
func (w *World) releaseLater(e Entity) {
	w.unreleased = append(w.unreleased, e)
	w.needsCleanup = true
	w.pass.mustRecheck = true
}

func (w *World) unregister(e Entity) {
	w.live--
	e.page.typ.disposed++
	if e.page.typ.everQueued || w.hooks.any {
		w.leaveQueues(e)
	}
}

// leaveQueues takes e out of every queue, and tells the observers that its disposal has
// begun.
func (w *World) leaveQueues(e Entity) {
	for phase := Start; phase.Queued(); phase++ {
		if e.page.typ.queues[phase].live > 0 {
			w.dequeue(phase, e)
		}
	}
	w.notify(Notice{Kind: Disposed, Entity: e})
}

func (w *World) disposeBelow(e Entity, n *node, scene handle) {
	if e.IsScene() {
		scene = e.handle()
	}
	if w.profile.componentsFirst {
		w.disposeList(&n.components, scene)
	}
	w.firstChild(n)
	w.disposeList(&n.children, scene)
	w.disposeList(&n.components, scene)
}

// disposeList disposes a list of siblings. It starts from the head each time, since
// destroy systems may dispose or move the others.
func (w *World) disposeList(head *handle, scene handle) {
	for *head != 0 {
		if h, n := *head, w.node(*head); n.state == disposing {
			w.unlinkEarly(h, n) // its own destroy system is disposing its parent
		} else {
			e := w.ref(h)
			w.dispose(e, n, scene)
			w.releaseLater(e)
		}
	}
}

// orphanChildrenInTeardown detaches the children of a pooled parent whose own disposals
// are still under way. Otherwise they would take the next entity that gets the pooled
// object for their parent.
func (w *World) orphanChildrenInTeardown(parent, scene handle) {
	for _, h := range w.disposals {
		if n := w.node(h); n.parent == parent {
			n.parent = scene
			n.flags |= orphaned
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
// Its data is zeroed unless it is pooled, since ET's pool keeps the fields.
func (w *World) release(e Entity, n *node) {
	if n.flags&hasKept != 0 {
		delete(w.kept, e.handle())
	}
	if e.tag&draftTag != 0 {
		w.drafts.forget(e.tag)
	}
	n.tag = vacant
	n.state = free
	if !e.pooled() {
		t := e.page.typ
		t.data.clear(e)
		t.free = append(t.free, e.handle())
	}
}
