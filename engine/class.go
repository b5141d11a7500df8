package engine

import (
	"errors"
	"slices"

	"github.com/etctl/etctl/engine/value"
)

// A Class is a [Type] whose entities each hold a T.
type Class[T any] struct {
	*Type
	schema Schema[T]
	pages  []*[pageSize]T
	spare  slab[[pageSize]T]
	// byOwner is indexed like Type.owners, and holds the data of each component where that
	// has its handle. BenchmarkGetComponent needs it, as it spares [Class.Of] the look-up
	// of the component's page.
	byOwner []*[pageSize]*T
	// queueData has, for each of Type.queues, the data of the same entities in the same
	// order.
	queueData [queueCount]queuedData[T]
}

// A queuedData is the typed half of a [typeQueue].
type queuedData[T any] struct {
	// items holds the data of the queued entities, with nil for a tombstone.
	items []*T
	// visit is what a pass calls for each item: the type's only system, or else a
	// [visitor].
	visit func(*World, *T)
}

// Define adds a type whose data is the struct T. Its exported fields are what
// documents and inspectors see. A field's tag may rename it and add options:
//
//	Gold  int64          `et:"Money"`
//	ByID  map[int64]Item `et:",transient"` // shown, never saved
//	Stats map[int]int64  `et:",pairs"`     // saved as [[key, value], ...]
//	Conn  net.Conn       `et:"-"`          // neither shown nor saved
//
// A struct inside a field may have a [Value] tagged `et:",rest"`, which carries
// the stored keys that it has no member for. Without one, those keys are kept
// beside the entity, and a save fails if it cannot tell which item of a changed
// slice they belong to.
func Define[T any](w *World, name string, marks ...Mark) (*Class[T], error) {
	schema, err := newStructSchema[T]()
	if err != nil {
		return nil, err
	}
	return DefineSchema(w, name, schema, marks...)
}

// DefineSchema is [Define] for data that describes its own fields, as the objects of a
// scripting language do.
func DefineSchema[T any](w *World, name string, schema Schema[T], marks ...Mark) (*Class[T], error) {
	if w == nil {
		return nil, errNilWorld
	}
	if err := checkSchema(schema); err != nil {
		return nil, err
	}
	c := &Class[T]{Type: &Type{world: w, name: name}}
	c.data = c
	c.describe(schema, marks)
	if err := w.addType(c.Type); err != nil {
		return nil, err
	}
	c.bind()
	w.notify(Notice{Kind: Defined, Type: c.Type})
	return c, nil
}

func checkSchema[T any](schema Schema[T]) error {
	if schema == nil {
		return errors.New("the schema is nil")
	}
	return CheckFields(schema.Fields())
}

func (c *Class[T]) describe(schema Schema[T], marks []Mark) {
	c.schema = schema
	c.fields = schema.Fields()
	c.marks = 0
	_, c.isGoStruct = schema.(*structSchema[T])
	for _, mark := range marks {
		c.marks |= mark
	}
	c.fieldIndex = make(map[string]int, len(c.fields))
	c.shapes = make([]*value.Shape, len(c.fields))
	for i, f := range c.fields {
		c.fieldIndex[f.Name] = i
		c.shapes[i] = declaredShape(&f)
	}
}

// Redefine gives the class a new schema and new marks, between ticks. It calls
// migrate on the data of every entity and pooled object. A restored entity loses
// nothing: its stored fields move into the new fields of their names, or else
// become extras.
func (c *Class[T]) Redefine(schema Schema[T], migrate func(*T), marks ...Mark) error {
	if c.world.busy() {
		return ErrBusy
	}
	if migrate == nil {
		return errNilFunction
	}
	if err := checkSchema(schema); err != nil {
		return err
	}
	leaving, arriving := storedChanges(c.fields, schema.Fields())
	occupants(c.Type.pages, func(e Entity) bool {
		if e.restored() {
			e.setAsideFields(leaving)
		}
		return true
	})
	c.describe(schema, marks)
	for h := range c.pool.all() {
		migrate(c.atHandle(h))
	}
	occupants(c.Type.pages, func(e Entity) bool {
		if e.node().state != inPool {
			migrate(c.at(e))
		}
		if e.restored() {
			e.fillFields(arriving)
		}
		return true
	})
	c.world.notify(Notice{Kind: Redefined, Type: c.Type})
	return nil
}

func (c *Class[T]) at(e Entity) *T { return &c.pages[e.page.local][uint8(e.tag)] }

func (c *Class[T]) atHandle(h handle) *T {
	return &c.pages[c.world.pages[h>>pageBits].local][uint8(h)]
}

// Get returns the data of e, or nil if e is gone or of another type. Keep the
// pointer for one call at most: its memory goes to a later entity.
func (c *Class[T]) Get(e Entity) *T {
	if e.node() == nil || e.page.typ != c.Type {
		return nil
	}
	return c.at(e)
}

// Of returns the data of owner's component of this type, or nil if it has none.
// The pointer lasts as long as one from [Class.Get].
func (c *Class[T]) Of(owner Entity) *T {
	if p := owner.page; p != nil && p.world == c.world && p.nodes[uint8(owner.tag)].tag == owner.tag && int(p.number) < len(c.byOwner) {
		if owned := c.byOwner[p.number]; owned != nil {
			return owned[uint8(owner.tag)]
		}
	}
	return nil
}

func (c *Class[T]) setOwned(owner, component handle) {
	*entryOf(&c.owners, owner) = component
	*entryOf(&c.byOwner, owner) = c.atHandle(component)
}

// clearOwned undoes setOwned, which has made the entries.
func (c *Class[T]) clearOwned(owner handle) {
	c.owners[owner>>pageBits][uint8(owner)] = 0
	c.byOwner[owner>>pageBits][uint8(owner)] = nil
}

// AddChild creates a child of parent. Init, which may be nil, sets its fields
// before its awake systems run.
func (c *Class[T]) AddChild(parent Entity, init func(*T)) (Entity, error) {
	return c.Add(parent, Spec{}, init)
}

// AddComponent is [Class.AddChild] for a component.
func (c *Class[T]) AddComponent(owner Entity, init func(*T)) (Entity, error) {
	return c.Add(owner, Spec{Component: true}, init)
}

// Add is [Class.AddChild] with every choice open.
func (c *Class[T]) Add(parent Entity, spec Spec, init func(*T)) (Entity, error) {
	if init == nil {
		return c.create(parent, spec, nil, false)
	}
	return c.create(parent, spec, func(e Entity) { init(c.at(e)) }, true)
}

// On adds a system for this class to a module. It fails by panicking, or by
// calling [World.Fail]; [World.Self] gives it its own entity. Misuse, such as a
// nil module, is the error of the next [World.Load].
func (c *Class[T]) On(m *Module, phase Phase, fn func(w *World, self *T)) *System {
	return c.world.addSystem(m, &System{Phase: phase, Type: c.Type, fn: fn})
}

func (c *Class[T]) grow()                { c.pages = append(c.pages, c.spare.take(len(c.pages))) }
func (c *Class[T]) setDefaults(e Entity) { c.schema.Init(c.at(e)) }
func (c *Class[T]) clear(e Entity)       { *c.at(e) = *new(T) }

func (c *Class[T]) get(e Entity, field int) value.Value { return c.schema.Get(c.at(e), field) }

func (c *Class[T]) set(e Entity, field int, v value.Value) error {
	return c.schema.Set(c.at(e), field, v)
}

func (c *Class[T]) try(field int, v value.Value) (value.Value, error) {
	scratch := new(T)
	c.schema.Init(scratch)
	err := c.schema.Set(scratch, field, v)
	return c.schema.Get(scratch, field), err
}

// bind prepares the functions that call the type's systems. It must be called whenever
// those systems, or the answer of [World.callsDirectly], have changed.
func (c *Class[T]) bind() {
	w := c.world
	for phase, systems := range c.systems {
		c.bound[phase] = nil
		for _, s := range systems {
			var fn func(Entity)
			if typed, ok := s.fn.(func(*World, *T)); ok {
				fn = func(e Entity) { typed(w, c.at(e)) }
			} else {
				fn = s.fn.(func(Entity))
			}
			c.bound[phase] = append(c.bound[phase], bound[func(Entity)]{s, fn})
		}
	}
	for phase := Start; phase.Queued(); phase++ {
		q := &c.queueData[phase]
		q.visit = nil
		if len(c.systems[phase]) == 1 && w.callsDirectly(phase) {
			q.visit, _ = c.systems[phase][0].fn.(func(*World, *T))
		}
		if q.visit == nil {
			q.visit = visitor[T](w, &c.queues[phase], phase)
		}
	}
}

func (c *Class[T]) enqueue(phase Phase, e Entity) {
	c.queueData[phase].items = append(c.queueData[phase].items, c.at(e))
}

func (c *Class[T]) dequeue(phase Phase, place int) { c.queueData[phase].items[place] = nil }

// reorderQueue rebuilds the queued data after the type's queue has been compacted.
func (c *Class[T]) reorderQueue(phase Phase) {
	handles := c.queues[phase].handles
	items := slices.Grow(c.queueData[phase].items[:0], len(handles))
	for _, h := range handles {
		items = append(items, c.atHandle(h))
	}
	c.queueData[phase].items = items
}

func (c *Class[T]) sweeper(phase Phase) sweeper { return &c.queueData[phase] }

// sweep is the engine's innermost loop. It fetches each pointer one call early, which is
// about a fifth faster. A call that changes the queue sets pass.mustRecheck, which ends
// the loop, so a fetched pointer is never out of date.
func (q *queuedData[T]) sweep(w *World, from, to int32) {
	items, visit, at := q.items[:to], q.visit, int(from)
	if at >= len(items) {
		return
	}
	for next := items[at]; at < len(items); {
		data := next
		w.pass.at = at
		at++
		if at < len(items) {
			next = items[at]
		}
		if data != nil {
			visit(w, data)
			if w.pass.mustRecheck {
				return
			}
		}
	}
}
