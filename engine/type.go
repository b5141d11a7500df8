package engine

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/value"
)

// A Mark says how entities of a type are saved and transferred.
type Mark uint8

const (
	// Serialize is ET's ISerializeToEntity: the entity is saved with its parent.
	Serialize Mark = 1 << iota
	// Transfer is ET's ITransfer: the component follows its owner to another scene.
	Transfer
	// Unsaved declares that being left out of a save is intended.
	Unsaved
	// Placeholder marks a type that is known only from a stored document.
	Placeholder
)

// A Type is an entity type, whatever its data. [Class] adds typed access.
type Type struct {
	world  *World
	name   string
	number int
	marks  Mark
	// isGoStruct is set for a type made by [Define]. Its zeroed data already has the
	// defaults, and its fields have fixed types.
	isGoStruct bool
	isScene    bool
	// joinedQueues has a bit for each queue that an entity of the type has ever joined. A disposal looks only in those.
	joinedQueues uint8
	data         storage

	counterpart Counterpart
	survey      *fieldSurvey

	fields     []Field
	shapes     []*value.Shape // of the fields, as declared
	fieldIndex map[string]int
	systems    [phaseCount][]*System
	// callers has, for each of the systems, what calls it on an entity.
	callers [phaseCount][]func(*World, Entity)
	// queuedPhases lists the queued phases for which the type has a system now. A new
	// entity joins those queues.
	queuedPhases []Phase

	pages    []*page
	spare    slab[node]
	capacity int // counts the nodes of the pages
	occupied int // counts those that are in use
	round    round
	pool     pool
	// owners gives, by the handle of an entity, its component of this type.
	owners byHandle[handle]

	created, disposed int64
	// restoredDisposed counts the disposed entities that came from documents.
	restoredDisposed int64
}

// storage is what a [Class] does for its type, without its type parameter.
type storage interface {
	grow(p *page)
	setDefaults(e Entity)
	clear(e Entity)
	setOwned(owner handle, component Entity)
	clearOwned(owner handle)
	get(e Entity, field int) value.Value
	set(e Entity, field int, v value.Value) error
	// try returns what a field would hold after it was set to v.
	try(field int, v value.Value) (value.Value, error)

	bind()
	// visitorOf returns what a pass calls for an entity of that page.
	visitorOf(p *page, phase Phase) func(*World, handle)
	// visitStretch visits the next entries for as long as they are of that page.
	visitStretch(p *page)
}

func (w *World) addType(t *Type) error {
	if t.name == "" {
		return errors.New("a type needs a name")
	}
	if w.Tools().Type(t.name) != nil {
		return fmt.Errorf("type %s is already defined", t.name)
	}
	w.types[t.name] = t
	w.typeList = append(w.typeList, t)
	t.number = len(w.typeList)
	return nil
}

// known is false for nil, and for a placeholder that has never had an entity because the
// restore that asked for it failed.
func (t *Type) known() bool { return t != nil && (t.marks&Placeholder == 0 || t.created > 0) }

// Type finds a type by name. It returns nil if there is none.
func (tools Tools) Type(name string) *Type {
	if t := tools.world.types[name]; t.known() {
		return t
	}
	return nil
}

// LookupType is [Tools.Type] with a [spelling.UnknownError] in place of nil.
func (tools Tools) LookupType(name string) (*Type, error) {
	if t := tools.Type(name); t != nil {
		return t, nil
	}
	unknown := &spelling.UnknownError{What: "type", Name: name}
	for _, t := range tools.Types() {
		unknown.Known = append(unknown.Known, t.name)
	}
	return nil, unknown
}

// Types lists the types in the order of their first definition.
func (tools Tools) Types() []*Type {
	return slices.DeleteFunc(slices.Clone(tools.world.typeList), func(t *Type) bool { return !t.known() })
}

// Name is the type's name, as documents store it.
func (t *Type) Name() string { return t.name }

// Number is a small positive number that no other type of its world has.
func (tools TypeTools) Number() int { return tools.typ.number }

// Has reports whether the type has the mark.
func (tools TypeTools) Has(mark Mark) bool { return tools.typ.marks&mark != 0 }

// Systems lists the type's systems for a phase, in the order in which they are called.
// Do not change the slice.
func (tools TypeTools) Systems(phase Phase) []*System {
	if int(phase) >= phaseCount {
		return nil
	}
	return tools.typ.systems[phase]
}

// Counts are the totals of a type since its world began.
type Counts struct{ Created, Disposed, Live, InPool int64 }

// Counts returns the type's totals.
func (tools TypeTools) Counts() Counts {
	t := tools.typ
	return Counts{t.created, t.disposed, t.created - t.disposed, int64(t.pool.len())}
}

// Capacity is how many entities the type has room for. It never shrinks.
func (tools TypeTools) Capacity() int { return tools.typ.capacity }

// Entities lists the live entities of the type by instance number.
func (t *Type) Entities() []Entity {
	all := make([]Entity, 0, t.created-t.disposed)
	occupants(t.pages, func(e Entity) bool {
		if e.node().state == alive {
			all = append(all, e)
		}
		return true
	})
	slices.SortFunc(all, func(a, b Entity) int { return cmp.Compare(a.Instance(), b.Instance()) })
	return all
}

// owned finds owner's component of this type, or returns 0.
func (t *Type) owned(owner handle) handle { return t.owners.get(uint32(owner>>pageBits), uint8(owner)) }
