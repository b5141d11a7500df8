package engine

import (
	"fmt"
)

// An Entity is a small, comparable, checked reference. Once its entity is gone
// it never reaches another: methods that change things return a [StaleError],
// and the others return zero values. The zero Entity refers to nothing.
type Entity struct {
	page *page
	tag  tag
}

func (e Entity) isUsable() bool { return e.page != nil && e.page.tags[uint8(e.tag)] == e.tag }

// node returns nil unless the entity's fields are usable.
func (e Entity) node() *node {
	if e.isUsable() {
		return e.slot()
	}
	return nil
}

// slot is the node that the entity has, or had.
func (e Entity) slot() *node { return &e.page.nodes[uint8(e.tag)] }

// occupy gives a new entity the node that its tag names, which it returns blank.
func (e Entity) occupy() *node {
	e.page.tags[uint8(e.tag)] = e.tag
	n := e.slot()
	*n = node{}
	return n
}

func (e Entity) handle() handle { return handle(e.page.number<<pageBits | uint32(uint8(e.tag))) }

// Check returns nil while the entity's fields are usable: from its creation
// until, after its disposal, control is back at the outermost level or the
// pool hands its object out again. Observers see a failed check as a stale use.
func (e Entity) Check() error {
	if e.isUsable() {
		return nil
	}
	return e.missing()
}

// missing returns the error for an entity that is not usable, and tells the observers.
func (e Entity) missing() error {
	if e.page == nil {
		return ErrNoEntity
	}
	e.page.world.notify(Notice{Kind: UsedStale, Entity: e})
	return &StaleError{e}
}

// Usable reports whether [Entity.Check] would succeed. Observers do not see it as a
// stale use.
func (tools EntityTools) Usable() bool { return tools.entity.isUsable() }

// IsZero reports whether e refers to nothing.
func (e Entity) IsZero() bool { return e.page == nil }

// Disposed reports whether the entity's disposal has begun. Like ET's IsDisposed, it is
// also true of an entity in a restored tree whose turn to be registered has not come.
func (e Entity) Disposed() bool {
	n := e.node()
	return n == nil || n.state != alive
}

// World is the world that the entity is or was in.
func (e Entity) World() *World {
	if e.page == nil {
		return nil
	}
	return e.page.world
}

// Type is the entity's type, also after its disposal.
func (e Entity) Type() *Type {
	if e.page == nil {
		return nil
	}
	return e.page.typ
}

// Instance is the number given at registration (ET's InstanceId), also after
// disposal. It is 0 for the root, and for an entity that is still being restored.
func (e Entity) Instance() int64 {
	if e.tag&draftTag != 0 {
		return e.page.world.drafts.instances[e.tag]
	}
	return int64(e.tag >> instanceShift)
}

// Index is a small number that no other usable entity of the world has. It lets
// an observer keep notes in a slice. It is reused once the entity is gone.
func (tools EntityTools) Index() int {
	e := tools.entity
	if e.page == nil {
		return 0
	}
	return int(e.handle())
}

// ID is the lasting identity, which is saved. A component has its owner's.
func (e Entity) ID() int64 {
	if n := e.node(); n != nil {
		return n.id
	}
	return 0
}

// String gives the type and the instance number, as in "Unit @7".
func (e Entity) String() string {
	if e.page == nil {
		return "no entity"
	}
	return fmt.Sprintf("%s @%d", e.page.typ.name, e.Instance())
}

// IsComponent reports whether the entity hangs under its parent as a component.
func (e Entity) IsComponent() bool {
	n := e.node()
	return n != nil && n.flags&isComponent != 0
}

// Parent is zero for the root, and once the entity's destroy systems have run.
func (e Entity) Parent() Entity {
	// This is written out, like [Class.Get] and [Class.Of], to stay small enough to be inlined.
	// The parent needs no [World.expose]: a draft is reached only through a registered parent.
	if p := e.page; p != nil && p.tags[uint8(e.tag)] == e.tag {
		if h := p.parents[uint8(e.tag)]; h != 0 {
			p = p.world.pages[h>>pageBits]
			return Entity{p, p.tags[uint8(h)]}
		}
	}
	return Entity{}
}

// registeredNode is node, but returns nil for a draft too. As in ET, the children and
// components of a draft can be seen only once it is registered.
func (e Entity) registeredNode() *node {
	if n := e.node(); n != nil && n.state != drafted {
		return n
	}
	return nil
}

// IsLeaf reports whether the entity has neither children nor components.
func (tools EntityTools) IsLeaf() bool {
	n := tools.entity.registeredNode()
	return n == nil || n.children|n.components == 0
}

// Child finds a child by its Id. It is zero if there is none. While e is being disposed,
// it may find one that is disposed: see [Entity.Dispose].
func (e Entity) Child(id int64) Entity {
	if n := e.registeredNode(); n != nil {
		w := e.page.world
		return w.expose(w.childByID(e.handle(), n, id))
	}
	return Entity{}
}

// Component finds the component of a type. It is zero if there is none.
// Like [Entity.Child], it may find a disposed one. [Class.Of] goes straight to its data.
func (e Entity) Component(t *Type) Entity {
	if e.registeredNode() == nil || t == nil || t.world != e.page.world {
		return Entity{}
	}
	return t.world.expose(t.owned(e.handle()))
}

// Change runs the entity's change systems.
func (e Entity) Change() error {
	if err := e.Check(); err != nil {
		return err
	}
	w := e.page.world
	w.operations++
	w.runSystems(e, Change)
	return w.endOperation()
}
