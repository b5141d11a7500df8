package script

import (
	"fmt"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine/value"
)

// This file has the wrappers that declare a dict as a C# class or struct.

// classShape is the type of the class that has those members.
func classShape(members *starlark.Dict) (*value.Shape, error) {
	if fault := findOpaque(snapshot(members, fullBudget)); fault != "" {
		return nil, fmt.Errorf("a default cannot hold %s", fault)
	}
	shape := &value.Shape{Kind: value.KindDict, Members: map[string]*value.Shape{}, Exact: value.Exact{Class: true}}
	for key, member := range members.Entries() {
		name, isString := starlark.AsString(key)
		if !isString {
			return nil, fmt.Errorf("the member name %v is not a string", key)
		}
		shape.Members[value.String(name).String()], _ = shapeOf(member)
	}
	return shape, nil
}

// classOfBuiltin is class_of(members, subclasses = {}).
func classOfBuiltin(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var members *starlark.Dict
	subclasses := new(starlark.Dict)
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "members", &members, "subclasses?", &subclasses); err != nil {
		return nil, err
	}
	shape, err := classShape(members)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.Name(), err)
	}
	if subclasses.Len() > 0 {
		shape.Subclasses = map[string]*value.Shape{}
	}
	for key, item := range subclasses.Entries() {
		name, isString := starlark.AsString(key)
		added, isDict := item.(*starlark.Dict)
		if !isString || name == "" || !isDict {
			return nil, fmt.Errorf(`%s: subclasses takes a dict of members for each _t, as in {"KillCond": {"Monster": 0}}`, b.Name())
		}
		if shape.Subclasses[name], err = classShape(added); err != nil {
			return nil, fmt.Errorf("%s: subclass %s: %w", b.Name(), name, err)
		}
	}
	return &declared{value: members, shape: shape}, nil
}

// structOfBuiltin is struct_of(members).
func structOfBuiltin(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var members *starlark.Dict
	if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &members); err != nil {
		return nil, err
	}
	shape, err := classShape(members)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.Name(), err)
	}
	shape.Struct = true
	return &declared{value: members, shape: shape}, nil
}
