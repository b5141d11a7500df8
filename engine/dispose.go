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
	w.holds++
	w.dispose(e, n, w.sceneOf(n.parent))
	if w.holds == 1 && len(w.calls) == 0 {
		w.vacate(e, n)                        // nothing is left that could use its fields
		if w.hooks.any && !w.anyToRelease() { // or else settle is about to say so for all of them
			w.notify(Notice{Kind: Released})
		}
	} else {
		w.linger(e)
	}
	return w.release()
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

// dispose is given the scene above e, which e keeps in place of its parent.
// The caller must then vacate e, or let it linger.
func (w *World) dispose(e Entity, n *node, scene handle) {
	h, t, registered := e.handle(), e.page.typ, n.state == alive
	n.state = disposing
	if registered {
		w.unregister(e)
	} else {
		w.drafts.claimOrigin(h)
	}
	w.teardown = append(w.teardown, h)
	if n.children|n.components != 0 {
		w.disposeBelow(e, n, scene)
	}
	if registered {
		w.runSystems(e, Destroy)
	}
	w.teardown = w.teardown[:len(w.teardown)-1]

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

// linger keeps the fields of a disposed entity usable until [World.settle].
func (w *World) linger(e Entity) {
	w.lingering = append(w.lingering, e)
	w.unsettled = true
	w.pass.attention = true
}

func (w *World) unregister(e Entity) {
	w.live--
	e.page.typ.disposed++
	if e.page.typ.lined || w.hooks.any {
		w.unlist(e)
	}
}

func (w *World) unlist(e Entity) {
	for phase := Start; phase.Queued(); phase++ {
		if e.page.typ.lanes[phase].live > 0 {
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

// disposeList always takes the head, since destroy systems may dispose or move
// the others.
func (w *World) disposeList(head *handle, scene handle) {
	for *head != 0 {
		if h, n := *head, w.node(*head); n.state == disposing {
			w.unlinkEarly(h, n) // its own destroy system is disposing its parent
		} else {
			e := w.ref(h)
			w.dispose(e, n, scene)
			w.linger(e)
		}
	}
}

// orphanChildrenInTeardown keeps a disposal under way from taking the next
// user of a pooled object for its parent.
func (w *World) orphanChildrenInTeardown(parent, scene handle) {
	for _, h := range w.teardown {
		if n := w.node(h); n.parent == parent {
			n.parent = scene
			n.flags |= orphaned
		}
	}
}

// settle ends the grace of disposed entities: references to them go stale.
func (w *World) settle() {
	tellObservers := w.hooks.any && w.anyToRelease()
	for _, e := range w.lingering {
		if n := e.node(); n != nil {
			w.vacate(e, n)
		}
	}
	w.lingering = w.lingering[:0]
	if tellObservers {
		w.notify(Notice{Kind: Released})
	}
}

// anyToRelease reports whether a destroyed entity still has usable fields. A
// discarded draft has no instance number, and does not count.
func (w *World) anyToRelease() bool {
	return slices.ContainsFunc(w.lingering, func(e Entity) bool { return e.node() != nil && e.Instance() != 0 })
}

func (w *World) vacate(e Entity, n *node) {
	if n.flags&keeps != 0 {
		delete(w.kept, e.handle())
	}
	if e.tag&draftTag != 0 {
		w.drafts.forget(e.tag)
	}
	n.tag = vacant
	n.state = free
	if t := e.page.typ; !e.pooled() {
		t.data.clear(e)
		t.free = append(t.free, e.handle())
	}
}
