package script

import (
	"fmt"
	"math"
	"slices"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/value"
)

// An entityData holds the fields of an entity whose type was declared in Starlark.
type entityData struct {
	values []starlark.Value
	// self is the entity as Starlark sees it. It is kept so that a call allocates nothing
	// for its argument.
	self *entity
	// indexed says which fields have been entered in the [ownerIndex]. It is nil if none
	// has.
	indexed []bool
}

// A class is a type as scripts see it. For a type defined in Go, storage and the
// declaration are nil.
type class struct {
	runtime *Runtime
	typ     *engine.Type
	storage *engine.Class[entityData]
	*declaration
	// rounding holds, by field, the declared shape if it has a float32 in it, and
	// otherwise nil.
	rounding []*value.Shape
}

// A declaration is what entity() or the type command says. With its runtime it
// is the schema of a class.
type declaration struct {
	name     string
	source   engine.Source
	marks    engine.Mark
	fields   []engine.Field
	defaults []starlark.Value
	runtime  *Runtime
	// fieldNames gives the index of each field.
	fieldNames value.Names

	counterpart engine.Counterpart
}

func (d *declaration) Fields() []engine.Field { return d.fields }

func (d *declaration) Init(data *entityData) {
	data.values = make([]starlark.Value, len(d.defaults))
	data.indexed = nil
	for i, v := range d.defaults {
		data.values[i] = clone(v)
	}
}

func (d *declaration) Get(data *entityData, field int) value.Value {
	return snapshot(data.values[field], d.runtime.budget)
}

// Set never fails. A value that does not suit the field is held as it is, since reading
// a document must drop nothing.
func (d *declaration) Set(data *entityData, field int, v value.Value) error {
	var held starlark.Value
	switch whole, isWhole := v.Whole(); {
	case isWhole && d.fields[field].Form == engine.FormLong:
		held = starlark.MakeInt64(whole)
	case v.Kind() != value.KindList:
		held = likeDefault(d.runtime.starlarkValue(v), d.defaults[field])
	default:
		kind := v.ListKind()
		if kind == value.PlainList { // a document has only this kind, so the default decides
			kind = d.fields[field].Default.ListKind()
		}
		held = listOf(kind, d.runtime.starlarkValues(v.Items()))
	}
	if v.IsInt() && d.fields[field].Form == engine.FormFloat32 {
		held = starlark.Float(v.Float())
	}
	data.values[field] = held
	if data.indexed != nil {
		data.indexed[field] = false
	}
	return nil
}

// conformed returns v as the field holds it, or unchanged if it does not suit.
func (d *declaration) conformed(field int, v starlark.Value) starlark.Value {
	if suited, err := conform(d.fields[field].Form, v); err == nil {
		return suited
	}
	return v
}

// conform checks a value that is assigned to a field of that form, and rounds it.
func conform(form engine.Form, v starlark.Value) (starlark.Value, error) {
	i, isInt := v.(starlark.Int)
	if isInt {
		if _, fits := i.Int64(); !fits {
			return nil, fmt.Errorf("%.40v is beyond int64", i.String())
		}
	}
	switch form {
	case engine.FormPlain:
	case engine.FormLong:
		if !isInt {
			return nil, fmt.Errorf("a long takes an int, not a %s", v.Type())
		}
	case engine.FormFloat32:
		f, isNumber := starlark.AsFloat(v)
		if !isNumber {
			return nil, fmt.Errorf("a float32 takes a number, not a %s", v.Type())
		}
		if math.Abs(f) == math.MaxFloat64 { // as ET stores the largest float
			f = math.Copysign(math.MaxFloat32, f)
		}
		if math.IsInf(float64(float32(f)), 0) && !math.IsInf(f, 0) {
			return nil, fmt.Errorf("%v is beyond float32", v)
		}
		return starlark.Float(float32(f)), nil
	case engine.FormPairs:
		if _, isDict := v.(*starlark.Dict); !isDict && v != starlark.None {
			return nil, fmt.Errorf("pairs take a dict, not a %s", v.Type())
		}
	}
	return v, nil
}

// index finds a field that a script has declared, or returns -1.
func (c *class) index(name string) int {
	if c.declaration == nil {
		return -1
	}
	return c.fieldNames.Find(name)
}

func (r *Runtime) classOf(t *engine.Type) *class {
	if number := t.Tools().Number(); number < len(r.classes) && r.classes[number] != nil {
		return r.classes[number]
	}
	return r.addClass(&class{runtime: r, typ: t})
}

func (r *Runtime) addClass(c *class) *class {
	number := c.typ.Tools().Number()
	for len(r.classes) <= number {
		r.classes = append(r.classes, nil)
	}
	r.classes[number] = c
	return c
}

// roundedShape is the shape of a declared field if it has a float32 in it, and otherwise
// nil.
func (c *class) roundedShape(field int) *value.Shape {
	if field < 0 {
		return nil
	}
	return c.rounding[field]
}

func (c *class) noteRounding() {
	c.rounding = make([]*value.Shape, len(c.fields))
	for i, f := range c.fields {
		if shape := c.typ.Tools().Shape(f.Name); rounds(shape) {
			c.rounding[i] = shape
		}
	}
}

// checkDeclarable refuses the name of a type that Go code owns.
func (r *Runtime) checkDeclarable(name string) error {
	if t := r.world.Tools().Type(name); t != nil && r.classOf(t).storage == nil {
		return fmt.Errorf("type %s is defined in Go, so its fields cannot be declared here; systems can be added to it", name)
	}
	return nil
}

// define adds a type, or gives one new fields and marks. Live entities keep
// their values by field name.
func (r *Runtime) define(d *declaration) (*engine.Type, error) {
	d.runtime = r
	for _, f := range d.fields {
		d.fieldNames.Add(f.Name)
	}
	if t := r.world.Tools().Type(d.name); t != nil {
		return t, r.classOf(t).redefine(d)
	}
	r.defining = d
	storage, err := engine.DefineSchema[entityData](r.world, d.name, d, d.marks)
	r.defining = nil
	if err != nil {
		return nil, err
	}
	c := &class{runtime: r, typ: storage.Type, storage: storage, declaration: d}
	c.noteRounding()
	c.typ.Tools().SetCounterpart(d.counterpart)
	r.addClass(c)
	return storage.Type, nil
}

func (c *class) redefine(d *declaration) error {
	if c.declaration == d {
		return nil
	}
	sameForm := func(a, b engine.Field) bool { return a.Name == b.Name && a.Form == b.Form }
	migrate := func(*entityData) {}
	if !slices.EqualFunc(c.fields, d.fields, sameForm) {
		oldFields, from := c.fields, make([]int, len(d.fields))
		for i, f := range d.fields {
			from[i] = c.index(f.Name)
		}
		migrate = func(data *entityData) {
			old := data.values
			d.Init(data)
			for i, j := range from {
				if j >= 0 && oldFields[j].Form == d.fields[i].Form {
					data.values[i] = old[j]
				} else if j >= 0 {
					data.values[i] = d.conformed(i, old[j])
				}
			}
		}
	}
	c.declaration = d
	err := c.storage.Redefine(d, migrate, d.marks)
	c.noteRounding()
	c.typ.Tools().SetCounterpart(d.counterpart)
	return err
}

// Declared returns where a type was declared, if a script did so. An observer may
// ask as soon as it hears that the type is [engine.Defined].
func (r *Runtime) Declared(t *engine.Type) (engine.Source, bool) {
	if d := r.defining; d != nil && d.name == t.Name() {
		return d.source, true
	}
	if c := r.classOf(t); c.storage != nil {
		return c.source, true
	}
	return engine.Source{}, false
}
