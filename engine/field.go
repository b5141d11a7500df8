package engine

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/value"
)

// A Schema shows the data of a [Class] as ordered, named fields.
type Schema[T any] interface {
	Fields() []Field
	// Init gives zeroed data its defaults.
	Init(data *T)
	Get(data *T, field int) value.Value
	// Set leaves the data unchanged if it returns an error.
	Set(data *T, field int, v value.Value) error
}

// A Field is a declared field of a type.
type Field struct {
	Name    string
	Default value.Value
	// Transient fields are not saved.
	Transient bool
	Form      Form
	// Shape, if set, is the field's type. Otherwise its form and default show that.
	Shape *value.Shape
	// OmittedWhen, if set, is a value that a save leaves out, as BsonIgnoreIfDefault does.
	OmittedWhen *value.Value
	// IfMissing, if set, is read for a key that a document lacks, as under BsonDefaultValue.
	IfMissing *value.Value
}

// A Form is the way in which a field is declared to be stored.
type Form uint8

// The forms of a field.
const (
	FormPlain   Form = iota // as its value, or else as it was read
	FormLong                // an int64, however small
	FormFloat32             // a double that a C# float can hold
	FormPairs               // a dict as [[key, value], ...], ET's ArrayOfArrays
)

// declaredShape is the type that a field's form and default declare.
func declaredShape(f *Field) *value.Shape {
	s := value.DeclaredShape(f.Default)
	switch {
	case f.Shape != nil:
		return f.Shape
	case f.Form == FormLong:
		return &value.Shape{Kind: value.KindInt64}
	case f.Form == FormFloat32:
		return &value.Shape{Kind: value.KindFloat, Precision: value.Single}
	case f.Form == FormPairs && s == nil:
		return &value.Shape{Kind: value.KindDict, Pairs: true, Uniform: true}
	case f.Form == FormPairs:
		s.Pairs, s.Uniform = true, true
	}
	return s
}

// CheckFields returns the error with which a type with such fields is refused.
func CheckFields(fields []Field) error {
	seen := make(map[string]bool, len(fields))
	for _, f := range fields {
		switch {
		case f.Name == "":
			return errors.New("a field needs a name")
		case seen[f.Name]:
			return fmt.Errorf("two fields are named %s", f.Name)
		case slices.Contains([]string{"_t", "_id", "C", "Children"}, f.Name):
			return fmt.Errorf("a field cannot be named %s: documents use that key for the tree", f.Name)
		}
		seen[f.Name] = true
	}
	return nil
}

// Fields lists the declared fields in order. Do not change the slice.
func (tools TypeTools) Fields() []Field { return tools.typ.fields }

// FieldIndex finds a declared field. It returns -1 if there is none.
func (tools TypeTools) FieldIndex(name string) int {
	if i, ok := tools.typ.fieldIndex[name]; ok {
		return i
	}
	return -1
}

// Shape is the declared type of a field. It is nil if there is no such field,
// or if its default allows anything.
func (tools TypeTools) Shape(name string) *value.Shape {
	if i := tools.FieldIndex(name); i >= 0 {
		return tools.typ.shapes[i]
	}
	return nil
}

// CheckValue returns the error that setting the field of an entity of this type would.
func (tools TypeTools) CheckValue(name string, v value.Value) error {
	t := tools.typ
	i := tools.FieldIndex(name)
	if i < 0 {
		return t.unknownField(name, nil)
	}
	_, err := t.data.try(i, v)
	return t.fieldError(name, err)
}

func (t *Type) fieldError(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s.%s: %w", t.name, name, err)
}

func (t *Type) unknownField(name string, extras []Extra) error {
	err := &spelling.UnknownError{What: "field", Name: name, Of: t.name}
	for _, f := range t.fields {
		err.Known = append(err.Known, f.Name)
	}
	for _, x := range extras {
		err.Known = append(err.Known, x.Name)
	}
	return err
}

func (t *Type) values(e Entity) []value.Named {
	values := make([]value.Named, len(t.fields))
	for i, f := range t.fields {
		values[i] = value.Named{Name: f.Name, Value: t.data.get(e, i)}
	}
	return values
}

// Values lists the declared fields, and then the stored ones that the type does not declare.
// Each has its live value, which a save may give other types: see [EntityTools.Stored]
// and [Extra.Stored].
func (tools EntityTools) Values() []value.Named {
	e := tools.entity
	if e.node() == nil {
		return nil
	}
	t := e.page.typ
	values := t.values(e)
	for _, x := range tools.Extras() {
		if t.Tools().FieldIndex(x.Name) < 0 {
			values = append(values, value.Named{Name: x.Name, Value: x.Value()})
		}
	}
	return values
}

// Get reads the live value of a field by name.
func (tools EntityTools) Get(name string) (value.Value, error) {
	e := tools.entity
	if err := e.Check(); err != nil {
		return value.Value{}, err
	}
	t := e.page.typ
	if i := t.Tools().FieldIndex(name); i >= 0 {
		return t.data.get(e, i), nil
	}
	if x := tools.Extra(name); x != nil {
		return x.Value(), nil
	}
	return value.Value{}, t.unknownField(name, tools.Extras())
}

// Set writes a field by name. No change system runs.
func (tools EntityTools) Set(name string, v value.Value) error {
	e := tools.entity
	if err := e.Check(); err != nil {
		return err
	}
	t := e.page.typ
	if i := t.Tools().FieldIndex(name); i >= 0 {
		if t.fields[i].Form == FormFloat32 && v.Kind() == value.KindFloat && math.Abs(v.Float()) <= math.MaxFloat32 {
			v = value.Float32(float32(v.Float()))
		}
		if err := t.data.set(e, i, v); err != nil {
			return t.fieldError(name, err)
		}
		v = t.data.get(e, i)
	} else if x := tools.Extra(name); x != nil {
		x.Live = assigned{v}
	} else {
		return t.unknownField(name, tools.Extras())
	}
	t.world.Tools().NotifyWrite(&Write{Entity: e, Field: name, Value: v})
	return nil
}
