package recorder

import (
	"iter"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
)

// A Tree is a live world as a [trace.Tree].
type Tree struct {
	world   *engine.World
	scripts *script.Runtime
	// disposed holds the last disposed entities, which the world cannot find by number.
	disposed trace.Ring[engine.Entity]
	systems  []*system // by number
	types    map[*engine.Type]*trace.Type
}

func newTree(w *engine.World, scripts *script.Runtime) *Tree {
	t := &Tree{world: w, scripts: scripts, types: map[*engine.Type]*trace.Type{}}
	t.disposed.Resize(trace.DefaultCapacity)
	return t
}

// WhoIs names an entity. The zero Entity is nobody.
func WhoIs(e engine.Entity) trace.Who {
	if e.IsZero() {
		return trace.Who{}
	}
	return trace.Who{Type: e.Type().Name(), Number: e.Instance()}
}

// Node returns nil for the zero Entity.
func (t *Tree) Node(e engine.Entity) trace.Node {
	if e.IsZero() {
		return nil
	}
	return node{t, e}
}

// EntityOf takes a node of a live [Tree]. It returns the zero Entity for nil.
func EntityOf(n trace.Node) engine.Entity {
	live, _ := n.(node)
	return live.entity
}

// Now implements [trace.Tree].
func (t *Tree) Now() int64 { return t.world.Now() }

// Root implements [trace.Tree].
func (t *Tree) Root() trace.Node { return t.Node(t.world.Root()) }

// Len implements [trace.Tree].
func (t *Tree) Len() int { return t.world.Len() }

// Registered implements [trace.Tree].
func (t *Tree) Registered() int64 { return t.world.Tools().Registered() }

// Find implements [trace.Tree].
func (t *Tree) Find(number int64) trace.Node {
	if e := t.world.Tools().Entity(number); !e.IsZero() || number >= t.Registered() {
		return t.Node(e)
	}
	for e := range t.disposed.Backward() {
		if e.Instance() == number {
			return t.Node(*e)
		}
	}
	return nil
}

// Nodes implements [trace.Tree].
func (t *Tree) Nodes(typeName string) iter.Seq[trace.Node] {
	if typeName != trace.AnyType && t.Counts(typeName).Live() == 0 {
		return func(func(trace.Node) bool) {}
	}
	return t.nodes(t.world.Tools().Entities(), typeName)
}

// nodes leaves out the entities of other types, and those that are still being restored.
func (t *Tree) nodes(entities iter.Seq[engine.Entity], typeName string) iter.Seq[trace.Node] {
	wanted := t.world.Tools().Type(typeName)
	return func(yield func(trace.Node) bool) {
		for e := range entities {
			if (typeName == trace.AnyType || e.Type() == wanted) && t.isRegistered(e) && !yield(node{t, e}) {
				return
			}
		}
	}
}

func (t *Tree) isRegistered(e engine.Entity) bool { return e.Instance() != 0 || e == t.world.Root() }

// Named implements [trace.Tree].
func (t *Tree) Named(name string) trace.Node {
	e, _ := t.scripts.Named(name)
	return t.Node(e)
}

// Names implements [trace.Tree].
func (t *Tree) Names() []string { return t.scripts.Names(true) }

// A node is the [trace.Node] of a live entity.
type node struct {
	tree   *Tree
	entity engine.Entity
}

func (n node) Who() trace.Who     { return WhoIs(n.entity) }
func (n node) Name() string       { return n.tree.scripts.NameOf(n.entity) }
func (n node) Disposed() bool     { return n.entity.Disposed() }
func (n node) Usable() bool       { return n.entity.Tools().Usable() }
func (n node) ID() int64          { return n.entity.ID() }
func (n node) InstanceID() int64  { return 0 }
func (n node) Pooled() bool       { return n.entity.Tools().Pooled() }
func (n node) Parent() trace.Node { return n.tree.Node(n.entity.Parent()) }
func (n node) Scene() trace.Node  { return n.tree.Node(n.entity.Scene()) }

func (n node) Role() trace.Role {
	switch {
	case n.entity.IsScene():
		return trace.RoleScene
	case n.entity.IsComponent():
		return trace.RoleComponent
	}
	return trace.RoleChild
}

func (n node) Queued(phase trace.Phase) bool {
	known, found := enginePhases[phase]
	return found && n.entity.Tools().Queued(known)
}

func (n node) Components() iter.Seq[trace.Node] {
	return n.tree.nodes(n.entity.Components(), trace.AnyType)
}

func (n node) Children(typeName string) iter.Seq[trace.Node] {
	return n.tree.nodes(n.entity.Children(), typeName)
}

func (n node) ChildCount() (count int) {
	for child := range n.entity.Children() {
		if n.tree.isRegistered(child) {
			count++
		}
	}
	return count
}

func (n node) Component(typeName string) trace.Node {
	return n.below(n.entity.Component(n.tree.world.Tools().Type(typeName)))
}

func (n node) Child(id int64) trace.Node { return n.below(n.entity.Child(id)) }

func (n node) below(e engine.Entity) trace.Node {
	if !n.tree.isRegistered(e) {
		return nil
	}
	return n.tree.Node(e)
}

func (n node) Values(most int) []value.Named {
	defer n.tree.scripts.Abridge(most)()
	return n.entity.Tools().Values()
}

// Get asks only a usable entity, as asking any other would be a use of a stale reference.
func (n node) Get(field string) (value.Value, bool) {
	if !n.Usable() {
		return value.Value{}, false
	}
	v, err := n.entity.Tools().Get(field)
	return v, err == nil
}
