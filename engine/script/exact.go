package script

import (
	"fmt"
	"time"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/value"
)

// This file has the wrappers that declare what a default cannot show, such as the type
// of the items of an empty list.

// asDeclared returns a copy of v's declaration, or else an empty one around v.
func asDeclared(v starlark.Value) *declared {
	if inner, wrapped := v.(*declared); wrapped {
		return new(*inner)
	}
	return &declared{value: v}
}

// shapeOf is the type that a default declares. It is exact if it says more than the
// default's value would. The caller may change the shape itself, but not its parts.
func shapeOf(v starlark.Value) (shape *value.Shape, exact bool) {
	switch v := v.(type) {
	case *declared:
		if v.shape != nil {
			shape = new(*v.shape)
		} else if shape, exact = shapeOf(v.value); !exact {
			return value.DeclaredShape(v.snapshot()), false
		}
		if v.form == engine.FormPairs && shape != nil {
			shape.Pairs, shape.Uniform = true, true
		}
		return shape, true
	case *starlark.Dict:
		return shapeOfDict(v)
	case *starlark.List:
		return shapeOfList(v)
	}
	return value.DeclaredShape(snapshot(v, fullBudget)), false
}

// shapeOfList takes a short list that has an exact part for a tuple.
func shapeOfList(list *starlark.List) (shape *value.Shape, exact bool) {
	copied := snapshot(list, fullBudget)
	shape = value.DeclaredShape(copied)
	if shape == nil || findOpaque(copied) != "" {
		return shape, false
	}
	for i := range shape.Positions {
		if item, isExact := shapeOf(list.Index(i)); isExact {
			shape.Positions[i] = item
			exact = true
		}
	}
	switch {
	case exact && list.Len() == 1:
		shape.Item = shape.Positions[0]
	case exact:
		shape.Item = nil
	}
	return shape, exact
}

// shapeOfDict takes a dict that has an exact part for a class.
func shapeOfDict(dict *starlark.Dict) (shape *value.Shape, exact bool) {
	copied := snapshot(dict, fullBudget)
	shape = value.DeclaredShape(copied)
	if shape == nil || findOpaque(copied) != "" { // as one that contains itself has
		return shape, false
	}
	for key, item := range dict.Entries() {
		if member, isExact := shapeOf(item); isExact {
			shape.Members[snapshot(key, fullBudget).String()] = member
			shape.Item = nil
			shape.Class = true
			exact = true
		}
	}
	return shape, exact
}

// listOfBuiltin is list_of(item).
func listOfBuiltin(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var item starlark.Value
	if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &item); err != nil {
		return nil, err
	}
	shape := &value.Shape{Kind: value.KindList}
	shape.Item, _ = shapeOf(item)
	return &declared{value: starlark.NewList(nil), shape: shape}, nil
}

// dictOfBuiltin is dict_of(key, value).
func dictOfBuiltin(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var key, item starlark.Value
	if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 2, &key, &item); err != nil {
		return nil, err
	}
	shape := &value.Shape{Kind: value.KindDict, Uniform: true}
	shape.Key, _ = shapeOf(key)
	shape.Item, _ = shapeOf(item)
	return &declared{value: new(starlark.Dict), shape: shape}, nil
}

// nullableBuiltin is nullable(example, default = None).
func nullableBuiltin(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var example starlark.Value
	var initial starlark.Value = starlark.None
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "example", &example, "default?", &initial); err != nil {
		return nil, err
	}
	d := asDeclared(example)
	if d.form != engine.FormPairs {
		d.form = engine.FormPlain // the other forms refuse None
	}
	if d.shape, _ = shapeOf(example); d.shape != nil {
		d.shape.Nullable = true
	}
	if fault := findOpaque(snapshot(initial, fullBudget)); fault != "" {
		return nil, fmt.Errorf("%s: a default cannot hold %s", b.Name(), fault)
	}
	fitted, _, err := fitting{strict: true}.fit(clone(initial), d.shape, "the field")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.Name(), err)
	}
	d.value = fitted
	return d, nil
}

// omittedBuiltin is omitted(default, when).
func omittedBuiltin(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var initial, when starlark.Value
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "default", &initial, "when", &when); err != nil {
		return nil, err
	}
	d := asDeclared(initial)
	d.omittedWhen = new(snapshot(when, fullBudget))
	return d, nil
}

// anyNameBuiltin is any_name(default).
func anyNameBuiltin(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var initial starlark.Value
	if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &initial); err != nil {
		return nil, err
	}
	d := asDeclared(initial)
	d.anyName = true
	return d, nil
}

// dateBuiltin is date(text).
func dateBuiltin(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var text string
	if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &text); err != nil {
		return nil, err
	}
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return nil, fmt.Errorf("%s: %q is not a date such as 2027-01-02T13:14:52Z", b.Name(), text)
	}
	return &stored{value.Time(t)}, nil
}

// exactBuiltins are known only in modules, so that they take no names from entities at the prompt.
func (r *Runtime) exactBuiltins() starlark.StringDict {
	builtins := starlark.StringDict{}
	for name, fn := range map[string]builtin{
		"list_of":    r.declaring(listOfBuiltin),
		"dict_of":    r.declaring(dictOfBuiltin),
		"nullable":   r.declaring(nullableBuiltin),
		"omitted":    r.declaring(omittedBuiltin),
		"class_of":   r.declaring(classOfBuiltin),
		"struct_of":  r.declaring(structOfBuiltin),
		"int32":      r.declaring(int32Builtin),
		"enum_of":    r.declaring(enumOfBuiltin),
		"read_as":    r.declaring(readAsBuiltin),
		"if_missing": r.declaring(ifMissingBuiltin),
		"any_name":   r.declaring(anyNameBuiltin),
		"date":       dateBuiltin,
	} {
		builtins[name] = starlark.NewBuiltin(name, fn)
	}
	return builtins
}
