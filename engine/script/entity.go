package script

import (
	"fmt"
	"iter"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/etctl/etctl/engine"
)

// An entity is a reference as Starlark sees it.
type entity struct {
	ref   engine.Entity
	class *class
	data  *record // nil for a Go type; good only while ref is usable
}

// entityAttrs are the names that every entity has.
var entityAttrs = []string{
	"id", "instance", "type", "parent", "scene", "children", "components", "disposed",
	"add_child", "add_component", "get_component", "get_child", "remove_component", "move", "transfer", "dispose", "change",
}

// Attributes lists the names that every entity has beside its fields.
func Attributes() []string { return slices.Clone(entityAttrs) }

// wrap returns None for the zero Entity.
func (r *Runtime) wrap(e engine.Entity) starlark.Value {
	if e.IsZero() {
		return starlark.None
	}
	return r.classOf(e.Type()).wrap(e)
}

func (c *class) wrap(e engine.Entity) *entity {
	var data *record
	if c.records != nil {
		data = c.records.Get(e)
	}
	if data == nil {
		return &entity{e, c, nil}
	}
	if data.self == nil || data.self.ref != e {
		data.self = &entity{e, c, data}
	}
	return data.self
}

func (r *Runtime) wrapAll(entities iter.Seq[engine.Entity]) starlark.Value {
	var list []starlark.Value
	for e := range entities {
		list = append(list, r.wrap(e))
	}
	return starlark.NewList(list)
}

func (e *entity) String() string        { return e.ref.String() }
func (e *entity) Type() string          { return "entity" }
func (e *entity) Freeze()               {}
func (e *entity) Truth() starlark.Bool  { return true }
func (e *entity) Hash() (uint32, error) { return uint32(e.ref.Index()), nil }

func (e *entity) CompareSameType(op syntax.Token, other starlark.Value, _ int) (bool, error) {
	return equality(op, e, e.ref == other.(*entity).ref)
}

func (e *entity) AttrNames() []string {
	names := Attributes()
	for _, f := range e.class.typ.Fields() {
		names = append(names, f.Name)
	}
	for _, x := range e.ref.Extras() {
		names = append(names, x.Name)
	}
	return names
}

// check is Entity.Check, except that merely looking raises no hazard.
func (e *entity) check() error {
	if !e.ref.Usable() && e.class.runtime.exec.readOnly {
		return &engine.StaleError{Entity: e.ref}
	}
	return e.ref.Check()
}

func (e *entity) Attr(name string) (starlark.Value, error) {
	if i := e.class.index(name); i >= 0 && e.ref.Usable() {
		return e.data.values[i], nil
	}
	r := e.class.runtime
	switch name {
	case "type":
		return starlark.String(e.class.typ.Name()), nil
	case "disposed":
		if next := e.ref.Successor(); !next.IsZero() && !r.exec.readOnly {
			r.world.Notify(engine.Notice{Kind: engine.TrustedStale, Entity: e.ref, Other: next})
		}
		return starlark.Bool(e.ref.Disposed()), nil
	case "instance":
		if e.ref.Disposed() {
			return starlark.MakeInt(0), nil
		}
		return starlark.MakeInt64(e.ref.Instance()), nil
	case "dispose":
		return r.methods[name].BindReceiver(e), nil
	}
	if err := e.check(); err != nil {
		return nil, err
	}
	switch name {
	case "id":
		return starlark.MakeInt64(e.ref.ID()), nil
	case "parent":
		return r.wrap(e.ref.Parent()), nil
	case "scene":
		return r.wrap(e.ref.Scene()), nil
	case "children":
		return r.wrapAll(e.ref.Children()), nil
	case "components":
		return r.wrapAll(e.ref.Components()), nil
	}
	if method := r.methods[name]; method != nil {
		return method.BindReceiver(e), nil
	}
	if field, how := cutEditMark(name); how != 0 {
		return e.lend(field, how)
	}
	return e.foreignField(name)
}

// A missingField is the error for a field that an entity does not have.
type missingField struct{ error }

// foreignField reads a field that is not in a record: a stored one that the type
// does not declare, or one of a Go struct.
func (e *entity) foreignField(name string) (starlark.Value, error) {
	r := e.class.runtime
	if x := e.ref.Extra(name); x != nil && e.class.typ.FieldIndex(name) < 0 {
		if _, lent := x.Live.(live); !lent {
			x.Live = live{r.starlarkValue(x.Value())}
		}
		return x.Live.(live).value, nil
	}
	v, err := e.ref.Get(name)
	if err != nil {
		return nil, missingField{e.unknownField(name)}
	}
	copied := r.starlarkValue(v)
	copied.Freeze() // a change to the copy would be lost
	return copied, nil
}

func (e *entity) unknownField(name string) error {
	unknown := &engine.UnknownError{What: "field", Name: name, Of: e.class.typ.Name(), Known: e.AttrNames()}
	if unknown.Hint() == "" {
		unknown.Known = unknown.Known[len(entityAttrs):] // nothing is near, so list the fields
	}
	return unknown
}

// live keeps a stored field that a script may change in place.
type live struct{ value starlark.Value }

func (l live) Snapshot() engine.Value { return snapshot(l.value, fullBudget) }

func (e *entity) SetField(name string, v starlark.Value) error {
	r, i := e.class.runtime, e.class.index(name)
	if i < 0 || !e.ref.Usable() || r.exec.readOnly {
		return e.setForeignField(name, v)
	}
	write := &r.exec.write
	write.Value = snapshot(v, traceBudget)
	if form := e.class.fields[i].Form; form != engine.FormPlain || write.Value.Kind() == engine.KindOpaque {
		var err error
		if v, err = conform(form, v); err != nil {
			return fmt.Errorf("%s.%s: %w", e.class.name, name, err)
		}
		write.Value = snapshot(v, traceBudget)
	}
	e.data.values[i] = v
	write.Entity, write.Field = e.ref, name
	r.world.NotifyWrite(write)
	return nil
}

func (e *entity) setForeignField(name string, v starlark.Value) error {
	if r := e.class.runtime; r.exec.readOnly {
		return r.mayChange("setting " + name)
	}
	if err := e.check(); err != nil {
		return err
	}
	if err := e.checkValue(name, v); err != nil {
		return err
	}
	return e.ref.Set(name, snapshot(v, fullBudget))
}

// checkValue returns the error that SetField would.
func (e *entity) checkValue(name string, v starlark.Value) error {
	switch {
	case e.class.typ.FieldIndex(name) >= 0:
		return e.class.checkValue(name, v)
	case slices.Contains(entityAttrs, name):
		return fmt.Errorf("%s of an entity cannot be set", name)
	case e.ref.Extra(name) == nil:
		return e.unknownField(name)
	}
	_, err := conform(engine.FormPlain, v)
	return err
}

// checkValue is for a declared field, of an entity that need not exist yet.
func (c *class) checkValue(name string, v starlark.Value) error {
	i := c.index(name)
	if i < 0 {
		return c.typ.CheckValue(name, snapshot(v, fullBudget))
	}
	if _, err := conform(c.fields[i].Form, v); err != nil {
		return fmt.Errorf("%s.%s: %w", c.name, name, err)
	}
	return nil
}
