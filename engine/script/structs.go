package script

import (
	"fmt"

	"go.starlark.net/lib/math"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/etctl/etctl/engine/value"
)

// positionBuiltins are for positions and the like. A module or a user may give their names to something else.
func positionBuiltins() starlark.StringDict {
	return starlark.StringDict{"math": math.Module, "struct": starlark.NewBuiltin("struct", newStruct)}
}

// newStruct is struct(**members). A struct never changes, so it cannot hold anything that does.
func newStruct(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	for _, member := range kwargs {
		if !suitsStruct(member[1]) {
			return nil, fmt.Errorf("struct: %s cannot be this %s; a struct holds numbers, text, entities, and structs of only those, and a dict holds anything",
				string(member[0].(starlark.String)), member[1].Type())
		}
	}
	return starlarkstruct.Make(thread, b, args, kwargs)
}

func suitsStruct(v starlark.Value) bool {
	switch v := v.(type) {
	case starlark.Int, starlark.Float, starlark.String, starlark.Bool, starlark.NoneType, *entity:
		return true
	case *starlarkstruct.Struct:
		return isFlat(v)
	}
	return false
}

// isFlat lets structs nest only once, which keeps each small enough to copy.
func isFlat(s *starlarkstruct.Struct) bool {
	for _, member := range s.Entries() {
		if _, isStruct := member.(*starlarkstruct.Struct); isStruct {
			return false
		}
	}
	return true
}

// snapshotStruct gives a dict, as which a struct is shown and stored.
func snapshotStruct(s *starlarkstruct.Struct) value.Value {
	var pairs []value.Pair
	for name, member := range s.Entries() {
		pairs = append(pairs, value.Pair{Key: value.String(name), Value: snapshot(member, 0)})
	}
	return value.ScriptStruct(pairs)
}

// structOf is the reverse of snapshotStruct.
func (r *Runtime) structOf(v value.Value) starlark.Value {
	members := starlark.StringDict{}
	for _, p := range v.Pairs() {
		members[p.Key.Text()] = r.starlarkValue(p.Value)
	}
	return starlarkstruct.FromStringDict(starlarkstruct.Default, members)
}

// likeDefault makes a struct of a dict that is read into a field whose default is one, if the dict suits that.
func likeDefault(held, fieldDefault starlark.Value) starlark.Value {
	example, wantsStruct := fieldDefault.(*starlarkstruct.Struct)
	dict, isDict := held.(*starlark.Dict)
	if !wantsStruct || !isDict {
		return held
	}
	members := starlark.StringDict{}
	for key, member := range dict.Entries() {
		name, isName := key.(starlark.String)
		exampleMember, _ := example.Attr(string(name)) // nil if it has none
		if member = likeDefault(member, exampleMember); !isName || !suitsStruct(member) {
			return held
		}
		members[string(name)] = member
	}
	return starlarkstruct.FromStringDict(starlarkstruct.Default, members)
}
