package engine

import (
	"errors"
	"fmt"
)

// A Spec says how an entity is created. The zero Spec makes a plain child.
type Spec struct {
	Component bool
	// Pooled takes the object from the type's pool, if it has one, and returns
	// it there on disposal if there is room. As in ET, the pool does not reset fields.
	Pooled bool
	// ID is a child's Id if HasID is set. Otherwise it gets a fresh one.
	ID    int64
	HasID bool
}

// Create adds an entity under parent, calls init (if not nil) to set its fields, and
// runs its awake systems. A refusal changes nothing and returns the zero Entity. If it
// returns both an entity and an error, the entity was created and one of its systems
// then halted the world.
func (tools TypeTools) Create(parent Entity, spec Spec, init func(Entity)) (Entity, error) {
	return tools.typ.create(parent, spec, init, false)
}

func (t *Type) create(parent Entity, spec Spec, init func(Entity), setInGo bool) (Entity, error) {
	w := t.world
	if w.halt != nil {
		return Entity{}, w.halt
	}
	if err := w.admit(parent, t, &spec, 1, 1); err != nil {
		return Entity{}, err
	}
	var e Entity
	var reused bool
	if spec.Pooled {
		e, reused = t.takePooled()
	} else {
		e = t.take()
	}
	e.tag |= tag(w.instances) << instanceShift
	p, n := parent.slot(), e.occupy()
	switch {
	case spec.Component:
		n.id = p.id
		n.flags = isComponent
	case spec.HasID:
		n.id = spec.ID
		w.ids.reserve(n.id)
	default:
		n.id = w.ids.next()
	}
	if !reused && !t.isGoStruct {
		t.data.setDefaults(e)
	}
	w.link(parent, p, e, n)
	w.register(e, n)

	w.operations++
	if w.hooks.any {
		w.notify(Notice{Kind: Created, Entity: e, Reused: reused, SetInGo: setInGo})
	}
	if init != nil {
		w.initialize(e, init)
	}
	w.runSystems(e, Awake)
	if reused {
		w.notify(Notice{Kind: Reawakened, Entity: e})
	}
	return e, w.endOperation()
}

// initialize calls init. If that panics, it ends the operation that create has begun, so
// that the world stays usable.
func (w *World) initialize(e Entity, init func(Entity)) {
	done := false
	defer func() {
		if !done {
			_ = w.endOperation() // the panic matters more than a halt
		}
	}()
	init(e)
	done = true
}

// admit checks that a subtree of that height, whose top has type t, may be put under
// parent, and that the world can take so many new entities.
func (w *World) admit(parent Entity, t *Type, spec *Spec, height, newcomers int) error {
	p, limits := parent.node(), &w.options.Limits
	switch {
	case p == nil || p.state != alive || parent.page.world != w:
		return w.refuseParent(parent, t)
	case spec.Component || spec.Pooled || spec.HasID:
		if err := w.admitSpec(parent, t, spec); err != nil {
			return err
		}
	}
	switch {
	case int(p.depth)+height > limits.Depth:
		return w.exceed(LimitDepth, limits.Depth)
	case newcomers == 0:
	case w.live-1+newcomers > limits.Entities:
		return w.exceed(LimitEntities, limits.Entities)
	case w.pass.generation > 0 && len(t.systems[w.pass.phase]) > 0:
		return w.admitToPass()
	}
	return nil
}

func (w *World) refuseParent(parent Entity, t *Type) error {
	switch err := parent.Check(); {
	case err != nil:
		return err
	case parent.page.world != w:
		return fmt.Errorf("cannot put %s under %v: %w", t.name, parent, errOtherWorld)
	case parent.node().state == drafted:
		return fmt.Errorf("cannot put %s under a %s that is still being restored", t.name, parent.page.typ.name)
	}
	err := &TeardownError{parent, t}
	w.notify(Notice{Kind: Refused, Entity: parent, Type: t, Err: err})
	return err
}

func (w *World) admitSpec(parent Entity, t *Type, spec *Spec) error {
	switch {
	case t.isScene && (spec.Component || spec.Pooled):
		return errors.New("a scene cannot be a component, or pooled")
	case spec.Component && spec.HasID:
		return errors.New("a component takes its owner's Id")
	case spec.Component && t.owned(parent.handle()) != 0:
		return fmt.Errorf("%v already has a %s component", parent, t.name)
	case spec.HasID && w.childByID(parent.handle(), parent.node(), spec.ID) != 0:
		return fmt.Errorf("%v already has a child with Id %d: %v", parent, spec.ID, parent.Child(spec.ID))
	}
	return nil
}

// register gives the entity the next instance number and its places in the queues.
func (w *World) register(e Entity, n *node) {
	t := e.page.typ
	n.state = alive
	w.instances++
	w.live++
	t.created++
	if w.directory.built || len(t.queuedPhases) > 0 {
		w.joinDirectoryAndQueues(e)
	}
}

func (w *World) joinDirectoryAndQueues(e Entity) {
	if w.directory.built {
		w.directory.add(w, e)
	}
	for _, phase := range e.page.typ.queuedPhases {
		w.enqueue(phase, e)
	}
}
