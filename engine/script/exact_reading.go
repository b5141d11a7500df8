package script

import (
	"fmt"
	"math"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine/value"
)

// This file has the wrappers that declare which stored values ET reads into a member.

// int32Builtin is int32(default, min = the least int32, max = the greatest).
func int32Builtin(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var initial, least, greatest int32 = 0, math.MinInt32, math.MaxInt32
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "default", &initial, "min?", &least, "max?", &greatest); err != nil {
		return nil, err
	}
	if initial < least || initial > greatest {
		return nil, fmt.Errorf("%s: %d is not from %d to %d", b.Name(), initial, least, greatest)
	}
	shape := &value.Shape{Kind: value.KindInt32}
	shape.Range = &value.Range{Min: int64(least), Max: int64(greatest)}
	return &declared{value: starlark.MakeInt(int(initial)), shape: shape}, nil
}

// enumOfBuiltin is enum_of(default, names).
func enumOfBuiltin(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var initial starlark.Value
	var names *starlark.List
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "default", &initial, "names", &names); err != nil {
		return nil, err
	}
	d := asDeclared(initial)
	d.shape, _ = shapeOf(initial)
	if d.shape == nil || !d.shape.IsInt() && d.shape.Kind != value.KindString {
		return nil, fmt.Errorf("%s: an enum is stored as an integer or a string, not as %s", b.Name(), brief(initial))
	}
	d.shape.Names = make([]string, 0, names.Len())
	for item := range names.Elements() {
		name, isString := starlark.AsString(item)
		if !isString {
			return nil, fmt.Errorf("%s: the name %s is not a string", b.Name(), brief(item))
		}
		d.shape.Names = append(d.shape.Names, name)
	}
	return d, nil
}

// readAsBuiltin is read_as(default, example).
func readAsBuiltin(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var initial, example starlark.Value
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "default", &initial, "example", &example); err != nil {
		return nil, err
	}
	d := asDeclared(initial)
	d.shape, _ = shapeOf(initial)
	if d.shape == nil {
		return nil, fmt.Errorf("%s: the default must show how it is stored, which %s does not", b.Name(), brief(initial))
	}
	d.shape.ReadAs, _ = shapeOf(example)
	if d.shape.ReadAs == nil {
		d.shape.ReadAs = &value.Shape{Kind: value.KindNull}
	}
	return d, nil
}

// ifMissingBuiltin is if_missing(default, then).
func ifMissingBuiltin(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var initial, then starlark.Value
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "default", &initial, "then", &then); err != nil {
		return nil, err
	}
	d := asDeclared(initial)
	d.ifMissing = new(snapshot(then, fullBudget))
	if fault := findOpaque(*d.ifMissing); fault != "" {
		return nil, fmt.Errorf("%s: a default cannot hold %s", b.Name(), fault)
	}
	return d, nil
}
