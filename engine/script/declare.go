package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/fullwidth"
	"github.com/etctl/etctl/engine/value"
)

// A declared is a default that a wrapper, such as long or transient, has been given.
type declared struct {
	value     starlark.Value
	form      engine.Form
	transient bool
	// shape is the type, if the value does not show it.
	shape       *value.Shape
	omittedWhen *value.Value
	ifMissing   *value.Value
	// anyName lets the field have a name that is otherwise refused.
	anyName bool
}

func (d *declared) String() string        { return d.value.String() }
func (d *declared) Type() string          { return "field declaration" }
func (d *declared) Freeze()               {}
func (d *declared) Truth() starlark.Bool  { return d.value.Truth() }
func (d *declared) Hash() (uint32, error) { return d.value.Hash() }

// snapshot copies the default as a value that carries its form, such as a long.
func (d *declared) snapshot() value.Value {
	v := snapshot(d.value, fullBudget)
	switch {
	case d.form == engine.FormLong:
		return value.Long(v.Int())
	case d.form == engine.FormFloat32:
		return value.Float32(float32(v.Float()))
	case d.form == engine.FormPairs && v.Kind() == value.KindDict:
		return value.PairsDict(v.Pairs())
	}
	return v
}

// declarer makes the builtin long, float32 or pairs for that form, or transient for
// FormPlain. While a type is being declared, the builtin wraps its argument as a
// [declared]. At any other time it returns the plain value, checked and rounded.
func (r *Runtime) declarer(form engine.Form) builtin {
	return func(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		var v starlark.Value
		if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &v); err != nil {
			return nil, err
		}
		d := asDeclared(v)
		if form == engine.FormPlain {
			d.transient = true
		} else {
			d.form = form
		}
		var err error
		d.value, err = conform(d.form, d.value)
		if err != nil || r.loading == nil {
			return d.value, err
		}
		return d, nil
	}
}

// IsName reports whether s can name a type, a field, an event or an entity:
// letters of any script, digits and underscores, with no digit first.
func IsName(s string) bool {
	for i, r := range s {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || r < '0' || r > '9') {
			return false
		}
	}
	return s != ""
}

// checkTypeName also allows the dots of C# namespaces.
func checkTypeName(what, name string) error {
	if !IsName(strings.ReplaceAll(name, ".", "_")) {
		return fmt.Errorf("%q cannot name %s: use letters, digits and _%s", name, what, fullwidth.Hint(name))
	}
	return nil
}

func (r *Runtime) newDeclaration(name string, fields []Assignment, marks engine.Mark, at engine.Source) (*declaration, error) {
	if err := errors.Join(checkTypeName("a type", name), r.checkDeclarable(name)); err != nil {
		return nil, err
	}
	d := &declaration{name: name, source: at, marks: marks}
	for _, f := range fields {
		if err := d.addField(f.Name, f.Value.value); err != nil {
			return nil, fmt.Errorf("field %s of %s: %w", f.Name, name, err)
		}
	}
	return d, engine.CheckFields(d.fields)
}

// CheckFieldName refuses a name that a field can have only under any_name.
func CheckFieldName(name string) error {
	if !IsName(name) {
		return errors.New("a field's name takes letters, digits and _" + fullwidth.Hint(name))
	}
	if slices.Contains(entityAttrs, name) || name == "pooled" {
		return fmt.Errorf("every entity already has %q; field names are case-sensitive, so a capital will do", name)
	}
	return nil
}

func (d *declaration) addField(name string, v starlark.Value) error {
	wrapped := asDeclared(v)
	if err := CheckFieldName(name); err != nil && (!wrapped.anyName || strings.ContainsRune(name, 0)) {
		return err
	}
	field := engine.Field{
		Name: name, Default: snapshot(v, fullBudget),
		Form: wrapped.form, Transient: wrapped.transient, OmittedWhen: wrapped.omittedWhen, IfMissing: wrapped.ifMissing,
	}
	if fault := findOpaque(field.Default); fault != "" {
		return fmt.Errorf("a default cannot hold %s", fault)
	}
	if shape, exact := shapeOf(v); exact {
		field.Shape = shape
		field.Default = shape.Widen(field.Default) // a save takes a value of the default's kind as it is
	}
	d.fields = append(d.fields, field)
	d.defaults = append(d.defaults, clone(v))
	return nil
}

// findOpaque describes the first part of v that could not be copied.
func findOpaque(v value.Value) string {
	if v.Kind() == value.KindOpaque {
		return v.Text()
	}
	parts := slices.Clone(v.Items())
	for _, p := range v.Pairs() {
		parts = append(parts, p.Key, p.Value)
	}
	for _, part := range parts {
		if fault := findOpaque(part); fault != "" {
			return fault
		}
	}
	return ""
}

// entityBuiltin is entity(name, fields = {}, serialize = None, transfer = False,
// class_name = "", discriminator = "", keeps_unknown = False).
func (r *Runtime) entityBuiltin(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var (
		name        string
		fields      = new(starlark.Dict)
		serialize   starlark.Value
		transfer    bool
		counterpart engine.Counterpart
	)
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "name", &name, "fields?", &fields, "serialize?", &serialize, "transfer?", &transfer,
		"class_name?", &counterpart.Class, "discriminator?", &counterpart.Discriminator, "keeps_unknown?", &counterpart.KeepsUnknown); err != nil {
		return nil, err
	}
	var marks engine.Mark
	switch serialize {
	case starlark.True:
		marks = engine.Serialize
	case starlark.False:
		marks = engine.Unsaved
	case nil, starlark.None:
	default:
		return nil, fmt.Errorf("entity: serialize is True or False, not a %s", serialize.Type())
	}
	if transfer {
		marks |= engine.Transfer
	}
	var defaults []Assignment
	for key, v := range fields.Entries() {
		field, isString := starlark.AsString(key)
		if !isString {
			return nil, fmt.Errorf("entity: the field name %v is not a string", key)
		}
		defaults = append(defaults, Assignment{field, Literal{value: v}})
	}
	d, err := r.newDeclaration(name, defaults, marks, r.Locate())
	if err != nil {
		return nil, err
	}
	d.counterpart = counterpart
	m := r.loading.module
	if first := m.types[name]; first != nil {
		return nil, fmt.Errorf("type %s is already declared at %v", name, first.source)
	}
	m.types[name] = d
	m.order = append(m.order, name)
	return starlark.None, nil
}

// systemBuiltin is system(type, phase, fn).
func (r *Runtime) systemBuiltin(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var s binding
	var phase string
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "type", &s.subject, "phase", &phase, "fn", &s.fn); err != nil {
		return nil, err
	}
	var err error
	if s.phase, err = engine.ParsePhase(phase); err != nil {
		return nil, err
	}
	return starlark.None, r.bind(s, "self")
}

// subscribeBuiltin is subscribe(event, fn, scene = None).
func (r *Runtime) subscribeBuiltin(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	s := binding{phase: engine.Handler}
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "event", &s.subject, "fn", &s.fn, "scene??", &s.sceneKind); err != nil {
		return nil, err
	}
	if err := checkTypeName("an event", s.subject); err != nil {
		return nil, err
	}
	return starlark.None, r.bind(s, "event")
}

// bind adds a system or handler to the module that is loading. It refuses a function
// with the wrong parameters now, as that would otherwise fail at every call.
func (r *Runtime) bind(s binding, parameter string) error {
	if fn, ok := s.fn.(*starlark.Function); ok && !fn.HasVarargs() && !fn.HasKwargs() {
		takesMore := fn.NumParams() > 1 && fn.ParamDefault(1) == nil
		if takesMore && s.phase != engine.Handler {
			return fmt.Errorf("%s must take one parameter, %s; %s", fn.Name(), parameter, fieldsHint)
		}
		if takesMore || fn.NumParams() == 0 {
			return fmt.Errorf("%s must take one parameter, %s", fn.Name(), parameter)
		}
	}
	s.boundAt = r.Locate()
	r.loading.module.bindings = append(r.loading.module.bindings, s)
	return nil
}
