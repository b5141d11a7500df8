package trace

import (
	"cmp"
	"iter"
	"slices"

	"github.com/etctl/etctl/engine/value"
)

// A mirrorNode is the [Node] of a [Mirror].
type mirrorNode struct {
	mirror            *Mirror
	who               Who
	id, instanceID    int64
	state             nodeState
	component, pooled bool
	queued            [4]bool // as in QueuedPhases
	names             []string

	// parent stays when the node is unlinked, as its scene is found through it.
	parent               *mirrorNode
	linked               bool
	previous, next       *mirrorNode
	children, components siblings

	// values is shared with an event or a type until ownsValues is set.
	values     []value.Named
	ownsValues bool
	// edited holds, by their index, the fields that have changed in place since values had them.
	edited map[int]*Replica
	// lastValues are those that a real game's entity had as its disposal began.
	lastValues []value.Named
}

type nodeState uint8

const (
	alive nodeState = iota
	disposing
	destroyed
	released
)

// siblings is a list of children or of components, in the order in which they were added.
type siblings struct {
	first, last *mirrorNode
	count       int
	byID        map[int64]*mirrorNode // built on first need
}

func (s *siblings) all() iter.Seq[*mirrorNode] {
	return func(yield func(*mirrorNode) bool) {
		for n := s.first; n != nil; n = n.next {
			if !yield(n) {
				return
			}
		}
	}
}

func (n *mirrorNode) siblings() *siblings {
	if n.component {
		return &n.parent.components
	}
	return &n.parent.children
}

func (n *mirrorNode) linkUnder(parent *mirrorNode) {
	n.parent, n.linked = parent, true
	list := n.siblings()
	n.previous, n.next = list.last, nil
	if list.last == nil {
		list.first = n
	} else {
		list.last.next = n
	}
	list.last = n
	list.count++
	if list.byID != nil {
		list.byID[n.id] = n
	}
}

func (n *mirrorNode) unlink() {
	if !n.linked {
		return
	}
	n.linked = false
	list := n.siblings()
	if n.previous == nil {
		list.first = n.next
	} else {
		n.previous.next = n.next
	}
	if n.next == nil {
		list.last = n.previous
	} else {
		n.next.previous = n.previous
	}
	if len(list.byID) == list.count {
		delete(list.byID, n.id)
	} else { // some share an Id, and another may have to take the place of n
		list.byID = nil
	}
	list.count--
}

func (n *mirrorNode) isWithin(top *mirrorNode) bool {
	for n != nil && n != top {
		n = n.parent
	}
	return n == top
}

func (n *mirrorNode) isOfType(name string) bool { return name == AnyType || name == n.who.Type }

func (n *mirrorNode) fieldIndex(name string) int {
	return slices.IndexFunc(n.values, func(field value.Named) bool { return field.Name == name })
}

func (n *mirrorNode) write(field string, change *Change) {
	if !n.ownsValues {
		n.values, n.ownsValues = slices.Clone(n.values), true
	}
	i := n.fieldIndex(field)
	if i < 0 {
		i = len(n.values)
		n.values = append(n.values, value.Named{Name: field})
	}
	if len(change.Edits) == 0 {
		n.values[i].Value = change.Value
		delete(n.edited, i)
		return
	}
	for _, edit := range change.Edits {
		n.replica(i).Apply(edit)
	}
}

// replica stands for the field at that index from now on, until it is assigned.
func (n *mirrorNode) replica(i int) *Replica {
	if n.edited == nil {
		n.edited = map[int]*Replica{}
	}
	if n.edited[i] == nil {
		n.edited[i] = NewReplica(n.values[i].Value)
	}
	return n.edited[i]
}

// FieldEntry gives what some keys lead to, through the dict in a field and those within it. A field
// that the entity lacks is null. In a [Mirror], it copies no more than that entry.
func FieldEntry(n Node, field string, keys []value.Value) (_ value.Value, found bool) {
	if mirrored, isMirrored := n.(*mirrorNode); isMirrored && len(keys) > 0 {
		if i := mirrored.fieldIndex(field); i >= 0 {
			return mirrored.replica(i).entry(keys)
		}
	}
	whole, _ := n.Get(field)
	return NewReplica(whole).entry(keys)
}

// replaceValues leaves a real game's scene its kind, which is no field of its class.
func (n *mirrorNode) replaceValues(values []value.Named) {
	if kind := n.fieldIndex(sceneKindField); kind >= 0 && n.mirror.rules.HasValues && n.Role() == RoleScene {
		values = slices.Concat(n.values[kind:kind+1], values)
	}
	n.values, n.ownsValues, n.edited = values, false, nil
}

// orNil keeps a nil pointer from becoming a Node that is not nil.
func (n *mirrorNode) orNil() Node {
	if n == nil {
		return nil
	}
	return n
}

func (n *mirrorNode) Who() Who          { return n.who }
func (n *mirrorNode) Disposed() bool    { return n.state != alive }
func (n *mirrorNode) Usable() bool      { return n.state != released }
func (n *mirrorNode) ID() int64         { return n.id }
func (n *mirrorNode) InstanceID() int64 { return n.instanceID }
func (n *mirrorNode) Pooled() bool      { return n.pooled }
func (n *mirrorNode) ChildCount() int   { return n.children.count }

func (n *mirrorNode) Name() string {
	for _, name := range n.names {
		if n.mirror.named(name) == n {
			return name
		}
	}
	return ""
}

func (n *mirrorNode) Role() Role {
	switch {
	case n.who.Type == SceneType:
		return RoleScene
	case n.component:
		return RoleComponent
	}
	return RoleChild
}

func (n *mirrorNode) Queued(phase Phase) bool {
	i := slices.Index(QueuedPhases(), phase)
	return i >= 0 && n.queued[i]
}

// Parent is also nil under a parent whose object has gone back to the pool.
func (n *mirrorNode) Parent() Node {
	if n.parent == nil || n.state >= destroyed || n.parent.pooled && n.parent.state >= destroyed {
		return nil
	}
	return n.parent
}

func (n *mirrorNode) Scene() Node {
	if n.state >= destroyed {
		return nil
	}
	for n.Role() != RoleScene {
		n = n.parent
	}
	return n
}

func (n *mirrorNode) Components() iter.Seq[Node] { return ofType(n.components.all(), AnyType) }

func (n *mirrorNode) Component(typeName string) Node {
	for component := range n.components.all() {
		if component.who.Type == typeName {
			return component
		}
	}
	return nil
}

func (n *mirrorNode) Children(typeName string) iter.Seq[Node] {
	children := n.children.all()
	if n.mirror.rules.ChildrenByID && n.children.count > 1 {
		children = slices.Values(slices.SortedFunc(children, func(a, b *mirrorNode) int { return cmp.Compare(a.id, b.id) }))
	}
	return ofType(children, typeName)
}

func ofType(nodes iter.Seq[*mirrorNode], typeName string) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for n := range nodes {
			if n.isOfType(typeName) && !yield(n) {
				return
			}
		}
	}
}

func (n *mirrorNode) Child(id int64) Node {
	if n.children.byID == nil {
		n.children.byID = make(map[int64]*mirrorNode, n.children.count)
		for child := range n.children.all() {
			n.children.byID[child.id] = child
		}
	}
	return n.children.byID[id].orNil()
}

func (n *mirrorNode) Values(most int) []value.Named {
	values := slices.Clone(n.values)
	for i, replica := range n.edited {
		values[i].Value = replica.Value(most)
	}
	return values
}

func (n *mirrorNode) Get(field string) (value.Value, bool) {
	i := n.fieldIndex(field)
	switch {
	case i < 0:
		return value.Value{}, false
	case n.edited[i] != nil:
		return n.edited[i].Value(AllValues), true
	}
	return n.values[i].Value, true
}
