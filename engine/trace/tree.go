package trace

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/value"
)

// A Tree shows the entities and the tables as they stand now. A live world offers
// one, and a [Mirror] builds one from events. Nothing can be changed through it.
type Tree interface {
	// Now is the tick under way, or else the last one.
	Now() int64
	Rules() Rules

	Root() Node
	// Len counts the live entities, the root included.
	Len() int
	// Registered is the number that the next entity will get.
	Registered() int64
	// Find returns nil for an entity that is yet to come, or that was disposed too long ago.
	Find(number int64) Node
	// Nodes yields the live entities of a type by number, or all of them for [AnyType].
	Nodes(typeName string) iter.Seq[Node]
	// Named finds the entity of a name, which may be disposed. It returns nil if there is none.
	Named(name string) Node
	// Names lists the names of entities, sorted.
	Names() []string

	// Types lists the types in the order of their first definition.
	Types() []*Type
	// Type returns nil if there is none of that name, or full name.
	Type(name string) *Type
	Counts(typeName string) Counts
	// Phases lists those of the types' systems: ET's, and then a game's own.
	Phases() []Phase
	// Systems lists a type's systems for a phase, in run order.
	Systems(typeName string, phase Phase) []*System
	Topics() []Topic
}

// AnyType stands for the name of a type where every type is wanted.
const AnyType = ""

// Counts are the totals of a type since its run began.
type Counts struct{ Created, Disposed int64 }

// Live counts the entities that are not disposed.
func (c Counts) Live() int64 { return c.Created - c.Disposed }

// A Node is an entity of a [Tree]. Two nodes of one entity are equal. A method
// that finds another node returns nil if there is none.
type Node interface {
	Who() Who
	// Name is the first name that it was given and still has, if any.
	Name() string
	// Disposed reports whether its disposal has begun.
	Disposed() bool
	// Usable reports whether its fields can be read, as they can for a moment after
	// its disposal. Once it is not, the methods below return zero values.
	Usable() bool

	ID() int64
	// InstanceID is a real game's InstanceId, and otherwise 0.
	InstanceID() int64
	Role() Role
	Pooled() bool
	Queued(Phase) bool
	Parent() Node
	// Scene is the entity itself if it is a scene, or else its parent's.
	Scene() Node
	Components() iter.Seq[Node]
	Component(typeName string) Node
	// Children yields those of a type in the profile's order, or all of them for [AnyType].
	Children(typeName string) iter.Seq[Node]
	ChildCount() int
	Child(id int64) Node
	// Values lists the declared fields, and then the stored ones that the type does
	// not declare. A container may be cut after that many values.
	Values(most int) []value.Named
	// Get returns the whole of one field, if the entity has it.
	Get(field string) (value.Value, bool)
}

// How many values of a container to ask a [Node] for.
const (
	AllValues = math.MaxInt
	// BriefValues are more than any drawn view has room for.
	BriefValues = 512
)

// A Role says how an entity hangs in the tree.
type Role string

// The roles.
const (
	RoleScene     Role = "scene"
	RoleComponent Role = "component"
	RoleChild     Role = "child"
)

// Below yields the components of n, and then its children.
func Below(n Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for _, list := range [...]iter.Seq[Node]{n.Components(), n.Children(AnyType)} {
			for below := range list {
				if !yield(below) {
					return
				}
			}
		}
	}
}

// WhoIs is nobody for nil.
func WhoIs(n Node) Who {
	if n == nil {
		return Who{}
	}
	return n.Who()
}

// TypeNames lists the names of the tree's types.
func TypeNames(tree Tree) (names []string) {
	for _, t := range tree.Types() {
		names = append(names, t.Name)
	}
	return names
}

// LookupType is [Tree.Type] with an error in place of nil.
func LookupType(tree Tree, name string) (*Type, error) {
	if t := tree.Type(name); t != nil {
		return t, nil
	}
	if sharers := slices.DeleteFunc(TypeNames(tree), func(full string) bool { return withoutNamespaces(full) != name }); len(sharers) > 0 {
		return nil, fmt.Errorf("%s is the name of several types; write %s", name, strings.Join(sharers, " or "))
	}
	return nil, &spelling.UnknownError{What: "type", Name: name, Known: TypeNames(tree)}
}

// FindTopic looks for an event that can be published.
func FindTopic(tree Tree, name string) (Topic, bool) {
	for _, topic := range tree.Topics() {
		if topic.Name == name {
			return topic, true
		}
	}
	return Topic{}, false
}

// HandledTopics names the events that have a handler.
func HandledTopics(tree Tree) (names []string) {
	for _, topic := range tree.Topics() {
		if len(topic.Handlers) > 0 {
			names = append(names, topic.Name)
		}
	}
	return names
}

// FieldNames lists the fields of a usable entity, or else those that its type declares.
func FieldNames(tree Tree, n Node) (names []string) {
	if !n.Usable() {
		return DeclaredNames(tree.Type(n.Who().Type))
	}
	for _, field := range n.Values(BriefValues) {
		names = append(names, field.Name)
	}
	return names
}

// DeclaredNames lists the fields that a type declares.
func DeclaredNames(t *Type) (names []string) {
	for _, field := range t.Fields {
		names = append(names, field.Name)
	}
	return names
}

// LookupNumber is [Tree.Find] with an error in place of nil.
func LookupNumber(tree Tree, number int64) (Node, error) {
	if n := tree.Find(number); n != nil {
		return n, nil
	}
	if last := tree.Registered() - 1; number > last {
		return nil, fmt.Errorf("unknown entity @%d; the last one is @%d", number, last)
	}
	return nil, &ForgottenError{number}
}

// A ForgottenError is an entity that was disposed too long ago for a [Tree] to know it.
type ForgottenError struct{ Number int64 }

func (e *ForgottenError) Error() string { return fmt.Sprintf("@%d is disposed", e.Number) }
