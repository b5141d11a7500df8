package engine

import (
	"errors"

	"github.com/etctl/etctl/engine/value"
)

// A Class is a [Type] whose entities each hold a T.
type Class[T any] struct {
	*Type
	// world is Type.world again, one pointer nearer for [Class.Of].
	world  *World
	schema Schema[T]
	pages  [][]T
	spare  slab[T]
	// byOwner holds the data of each component where Type.owners has its handle. It spares
	// [Class.Of] the look-up of the component's page.
	byOwner byHandle[*T]
	// visitors are what the pass of each queue calls for an entity.
	visitors [queueCount]func(*World, *T)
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
	c := &Class[T]{Type: &Type{world: w, name: name}, world: w}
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
	return &c.pages[c.world.pageOf(h).local][uint8(h)]
}

// Get returns the data of e, or nil if e is gone or of another type. Keep the
// pointer for one call at most: its memory goes to a later entity.
func (c *Class[T]) Get(e Entity) *T {
	if p := e.page; p != nil && p.typ == c.Type && p.tags[uint8(e.tag)] == e.tag {
		return &c.pages[p.local][uint8(e.tag)]
	}
	return nil
}

// Of returns the data of owner's component of this type, or nil if it has none.
// The pointer lasts as long as one from [Class.Get].
func (c *Class[T]) Of(owner Entity) *T {
	if p := owner.page; p != nil && p.world == c.world && p.tags[uint8(owner.tag)] == owner.tag {
		if i := uint(p.number - c.byOwner.firstPage); i < uint(len(c.byOwner.pages)) && c.byOwner.pages[i] != nil {
			return c.byOwner.pages[i][uint8(owner.tag)]
		}
	}
	return nil
}

func (c *Class[T]) setOwned(owner handle, component Entity) {
	c.owners.set(owner, component.handle())
	c.byOwner.set(owner, c.at(component))
}

func (c *Class[T]) clearOwned(owner handle) {
	c.owners.set(owner, 0)
	c.byOwner.set(owner, nil)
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

func (c *Class[T]) grow(p *page)         { c.pages = append(c.pages, c.spare.take(len(p.nodes), c.capacity)) }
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
