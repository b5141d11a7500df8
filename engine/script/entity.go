package script

import (
	"fmt"
	"iter"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/value"
)

// An entity is a reference as Starlark sees it.
type entity struct {
	ref   engine.Entity
	class *class
	data  *entityData // nil for a Go type; good only while ref is usable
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
	var data *entityData
	if c.storage != nil {
		data = c.storage.Get(e)
	}
	if data == nil {
		return &entity{e, c, nil}
	}
	if data.self == nil || data.self.ref != e {
		data.self = &entity{e, c, data}
		data.indexed = nil
	}
	return data.self
}

func (r *Runtime) wrapAll(entities iter.Seq[engine.Entity]) starlark.Value {
	var list []starlark.Value
	for e := range entities {
		list = append(list, r.wrap(e))
	}
	r.charge(entitySteps * len(list))
	return starlark.NewList(list)
}

func (e *entity) String() string        { return e.ref.String() }
func (e *entity) Type() string          { return "entity" }
func (e *entity) Freeze()               {}
func (e *entity) Truth() starlark.Bool  { return true }
func (e *entity) Hash() (uint32, error) { return uint32(e.ref.Tools().Index()), nil }

func (e *entity) CompareSameType(op syntax.Token, other starlark.Value, _ int) (bool, error) {
	return equality(op, e, e.ref == other.(*entity).ref)
}

func (e *entity) AttrNames() []string {
	names := Attributes()
	for _, f := range e.class.typ.Tools().Fields() {
		names = append(names, f.Name)
	}
	for _, x := range e.ref.Tools().Extras() {
		names = append(names, x.Name)
	}
	return names
}

// check is [engine.Entity.Check], except that a stale use by read-only code, such as a
// condition, is not reported to observers.
func (e *entity) check() error {
	if !e.ref.Tools().Usable() && e.class.runtime.exec.readOnly {
		return &engine.StaleError{Entity: e.ref}
	}
	return e.ref.Check()
}

func (e *entity) Attr(name string) (starlark.Value, error) {
	if i := e.class.index(name); i >= 0 && e.ref.Tools().Usable() {
		v := e.data.values[i]
		if mayHoldMutable(v) && (e.data.indexed == nil || !e.data.indexed[i]) {
			e.index(i)
		}
		return v, nil
	}
	r := e.class.runtime
	switch name {
	case "type":
		return starlark.String(e.class.typ.Name()), nil
	case "disposed":
		if next := e.ref.Tools().Successor(); !next.IsZero() && !r.exec.readOnly {
			r.world.Tools().Notify(engine.Notice{Kind: engine.TrustedStale, Entity: e.ref, Other: next})
		} else if e.ref.Disposed() && !r.exec.readOnly {
			r.world.Tools().Notify(engine.Notice{Kind: engine.AskedDisposed, Entity: e.ref})
		}
		return starlark.Bool(e.ref.Disposed()), nil
	case "instance":
		if e.ref.Disposed() {
			return starlark.MakeInt(0), nil
		}
		return starlark.MakeInt64(e.ref.Instance()), nil
	case "dispose":
		return e.method(name), nil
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
	if method := e.method(name); method != nil {
		return method, nil
	}
	return e.foreignField(name)
}

// index enters the containers of a declared field in the [ownerIndex].
func (e *entity) index(field int) {
	if e.data.indexed == nil {
		e.data.indexed = make([]bool, len(e.data.values))
	}
	e.data.indexed[field] = true
	e.class.runtime.containers.enterField(e, e.class.fields[field].Name, e.data.values[field])
}

// held returns the Starlark value that a field has, or nil if it has none.
func (e *entity) held(name string) starlark.Value {
	if i := e.class.index(name); i >= 0 && e.ref.Tools().Usable() {
		return e.data.values[i]
	}
	if x := e.ref.Tools().Extra(name); x != nil {
		own, _ := x.Live.(liveExtra)
		return own.value
	}
	return nil
}

// A missingField is the error for a field that an entity does not have.
type missingField struct{ error }

// foreignField reads a field that no script has declared: a stored one that the type
// lacks, or one of a Go struct.
func (e *entity) foreignField(name string) (starlark.Value, error) {
	r := e.class.runtime
	if x := e.ref.Tools().Extra(name); x != nil && e.class.typ.Tools().FieldIndex(name) < 0 {
		if _, isLive := x.Live.(liveExtra); !isLive {
			e.holdExtra(x, r.starlarkValue(x.Value()))
		}
		return x.Live.(liveExtra).value, nil
	}
	v, err := e.ref.Tools().Get(name)
	if err != nil {
		return nil, missingField{e.unknownField(name)}
	}
	copied := r.starlarkValue(v)
	r.charge(entitySteps * max(starlark.Len(copied), 0))
	copied.Freeze() // a change to the copy would be lost
	return copied, nil
}

func (e *entity) unknownField(name string) error {
	unknown := &spelling.UnknownError{What: "field", Name: name, Of: e.class.typ.Name(), Known: e.AttrNames()}
	for _, f := range e.class.typ.Tools().StoredFields() {
		if f.Name == name {
			return fmt.Errorf("%v has no %s, although others of its type were stored with one; it can be set", e, name)
		}
		if !slices.Contains(unknown.Known, f.Name) {
			unknown.Known = append(unknown.Known, f.Name)
		}
	}
	if unknown.Hint() == "" {
		unknown.Known = unknown.Known[len(entityAttrs):] // nothing is near, so list the fields
	}
	return unknown
}

// A liveExtra is the [engine.Extra.Live] of an undeclared field that a script has used.
// It holds the Starlark value, which the script may change in place.
type liveExtra struct{ value starlark.Value }

func (l liveExtra) Snapshot() value.Value { return snapshot(l.value, fullBudget) }

func (e *entity) holdExtra(x *engine.Extra, v starlark.Value) {
	x.Live = liveExtra{v}
	if mayHoldMutable(v) {
		e.class.runtime.containers.enterField(e, x.Name, v)
	}
}

func (e *entity) SetField(name string, v starlark.Value) error {
	assigned := Literal{value: v}
	if x := e.class.runtime.exec; len(x.longs) > 0 {
		assigned.longs = x.takeLongs("")
	}
	return e.set(name, assigned)
}

func (e *entity) set(name string, assigned Literal) (err error) {
	r, i, v := e.class.runtime, e.class.index(name), assigned.value
	if i < 0 || !e.ref.Tools().Usable() || r.exec.readOnly {
		return e.setForeignField(name, assigned)
	}
	if v, err = conform(e.class.fields[i].Form, v); err != nil {
		return fmt.Errorf("%s.%s: %w", e.class.name, name, err)
	}
	if assigned.longs != nil {
		e.ref.Tools().MarkLongs(name, assigned.longs)
	}
	if !mayHoldMutable(v) {
		e.data.values[i] = v
		e.notifyAssigned(name, v)
		return nil
	}
	if isMutable(v) && v == e.data.values[i] { // as after self.items += [1], which was a change of its own
		return nil
	}
	e.data.values[i] = r.rounded(v, e.class.roundedShape(i))
	e.index(i)
	e.notifyAssigned(name, e.data.values[i])
	return nil
}

func (e *entity) notifyAssigned(name string, v starlark.Value) {
	r := e.class.runtime
	r.assignments++
	if r.world.Tools().Observed() {
		write := &r.exec.write
		write.Entity = e.ref
		write.Field = name
		write.Value = r.copyOf(v)
		write.Shared = r.isConstant(v)
		r.world.Tools().NotifyWrite(write)
	}
}

func (e *entity) setForeignField(name string, assigned Literal) error {
	r, v := e.class.runtime, assigned.value
	if r.exec.readOnly {
		return r.mayChange("setting " + name)
	}
	if err := e.check(); err != nil {
		return err
	}
	if err := e.checkValue(name, v); err != nil {
		return err
	}
	if like := e.borrowedField(name); like != nil {
		e.ref.Tools().AddExtra(like)
		v, _ = fitLike(like, v) // it has just been checked
	}
	if assigned.longs != nil {
		e.ref.Tools().MarkLongs(name, assigned.longs)
	}
	if e.class.typ.Tools().FieldIndex(name) >= 0 {
		return e.ref.Tools().Set(name, snapshot(v, fullBudget))
	}
	if !isMutable(v) || v != e.held(name) {
		e.holdExtra(e.ref.Tools().Extra(name), v)
		e.notifyAssigned(name, v)
	}
	return nil
}

// checkValue returns the error that SetField would.
func (e *entity) checkValue(name string, v starlark.Value) error {
	switch {
	case e.class.typ.Tools().FieldIndex(name) >= 0:
		return e.class.checkValue(name, v)
	case slices.Contains(entityAttrs, name):
		return fmt.Errorf("%s of an entity cannot be set", name)
	case e.borrowedField(name) != nil:
		_, err := fitLike(e.borrowedField(name), v)
		return err
	case e.ref.Tools().Extra(name) == nil:
		return e.unknownField(name)
	}
	_, err := conform(engine.FormPlain, v)
	return err
}

// checkValue returns the error that setting a declared field to v would, without needing
// an entity.
func (c *class) checkValue(name string, v starlark.Value) error {
	i := c.index(name)
	if c.typ.Tools().Has(engine.Placeholder) {
		return c.checkStoredValue(name, v)
	}
	if i < 0 {
		return c.typ.Tools().CheckValue(name, snapshot(v, fullBudget))
	}
	if _, err := conform(c.fields[i].Form, v); err != nil {
		return fmt.Errorf("%s.%s: %w", c.name, name, err)
	}
	return nil
}
