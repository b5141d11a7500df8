package script

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/value"
)

// Without a model, a new entity or a new item of a list takes after its stored siblings:
// it may have the fields that they have, with their types.

// borrowedField is the stored field of other entities that a field of e takes after. It
// is nil for a field that e was stored with, and for one that none was.
func (e *entity) borrowedField(name string) *engine.StoredField {
	if x := e.ref.Tools().Extra(name); x != nil {
		return x.Added()
	}
	return e.class.typ.Tools().StoredField(name)
}

// fitLike gives a value the type of a stored field. It is strict with code too, since no
// save can check a value that replaces none.
func fitLike(field *engine.StoredField, v starlark.Value) (starlark.Value, error) {
	if _, err := conform(engine.FormPlain, v); err != nil {
		return nil, fmt.Errorf("%s: %w", field.Name, err)
	}
	fitted, _, err := fitting{strict: true, wary: true}.fit(v, field.Shape, field.Name)
	return fitted, err
}

// checkStoredValue is [class.checkValue] for a placeholder.
func (c *class) checkStoredValue(name string, v starlark.Value) error {
	if slices.Contains(entityAttrs, name) {
		return fmt.Errorf("%s of an entity cannot be set", name)
	}
	_, err := fitAmong(c.typ.Tools().StoredFields(), c.typ.Name(), Assignment{name, Literal{value: v}})
	return err
}

// fitAmong is [fitLike] for the field that an assignment names. Owner is what has those fields.
func fitAmong(fields []engine.StoredField, owner string, a Assignment) (starlark.Value, error) {
	unknown := &spelling.UnknownError{What: "field", Name: a.Name, Of: owner}
	for i, f := range fields {
		if f.Name == a.Name {
			return fitLike(&fields[i], a.Value.value)
		}
		unknown.Known = append(unknown.Known, f.Name)
	}
	if len(fields) == 0 {
		return nil, fmt.Errorf("%w: no module declares the type, and none of its restored entities shows a field", unknown)
	}
	return nil, unknown
}

// FitItem gives the members of a new item of a list the types of its siblings' fields.
func FitItem(list string, like []engine.StoredField, members []Assignment) (fitted []Assignment, _ error) {
	for _, member := range members {
		v, err := fitAmong(like, "the items of "+list, member)
		if err != nil {
			return nil, err
		}
		fitted = append(fitted, Assignment{member.Name, Literal{v, member.Value.longs}})
	}
	return fitted, nil
}

// Append adds a document with those members to the list in a field.
func (r *Runtime) Append(e engine.Entity, field string, members []Assignment) error {
	item := starlark.NewDict(len(members))
	for _, member := range members {
		_ = item.SetKey(starlark.String(member.Name), clone(member.Value.value)) // a string can be hashed
	}
	owner := r.classOf(e.Type()).wrap(e)
	held, err := owner.Attr(field)
	if err != nil {
		return err
	}
	list, isList := held.(*starlark.List)
	if !isList {
		return fmt.Errorf("%s of %v is a %s, not a list", field, e, held.Type())
	}
	items := append(slices.Collect(list.Elements()), item)
	return owner.set(field, Literal{starlark.NewList(items), longsOfLast(len(items), members)})
}

// longsOfLast says which integers of a list of that length were written as longs in its last item.
func longsOfLast(length int, members []Assignment) *value.Shape {
	var item *value.Shape
	for _, member := range members {
		item = item.Absorb(longsUnder(pathStep{key: value.String(member.Name)}, member.Value.longs))
	}
	return longsUnder(pathStep{length: length}, item)
}
