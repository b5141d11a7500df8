package script

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
)

// A recordedEntity is an entity of a trace as Starlark sees it. It has the
// attributes of a live one, and refuses those that would change anything.
type recordedEntity struct {
	viewer *Viewer
	who    trace.Who
}

func (e *recordedEntity) String() string         { return e.who.String() }
func (e *recordedEntity) Type() string           { return "entity" }
func (e *recordedEntity) Freeze()                {}
func (e *recordedEntity) Truth() starlark.Bool   { return true }
func (e *recordedEntity) Hash() (uint32, error)  { return uint32(e.who.Number), nil }
func (e *recordedEntity) reference() value.Value { return value.Ref(e.who) }

func (e *recordedEntity) CompareSameType(op syntax.Token, other starlark.Value, _ int) (bool, error) {
	return equality(op, e, e.who == other.(*recordedEntity).who)
}

func (e *recordedEntity) node() trace.Node { return e.viewer.moment.Mirror().Find(e.who.Number) }

func (e *recordedEntity) fieldNames() []string {
	if n := e.node(); n != nil {
		return trace.FieldNames(e.viewer.moment.Mirror(), n)
	}
	return nil
}

func (e *recordedEntity) AttrNames() []string { return append(Attributes(), e.fieldNames()...) }

func (e *recordedEntity) Attr(name string) (starlark.Value, error) {
	n := e.node()
	disposed := n == nil || n.Disposed()
	switch {
	case name == "type":
		return starlark.String(e.who.Type), nil
	case name == "disposed":
		return starlark.Bool(disposed), nil
	case name == "instance" && disposed:
		return starlark.MakeInt(0), nil
	case name == "instance":
		return starlark.MakeInt64(e.who.Number), nil
	case n == nil || !n.Usable():
		return nil, fmt.Errorf("%v is disposed", e.who)
	case slices.Contains(entityAttrs, name):
		return e.viewer.treeAttr(n, name)
	}
	held, found := n.Get(name)
	if tree := e.viewer.moment.Mirror(); !found && tree.Type(e.who.Type).FullName != "" && !tree.Rules().HasValues {
		return nil, missingField{fmt.Errorf("%s is not known, since fields were not recorded; etctl record --values does that", name)}
	}
	if !found {
		unknown := &spelling.UnknownError{What: "field", Name: name, Of: e.who.Type, Known: e.AttrNames()}
		if unknown.Hint() == "" {
			unknown.Known = e.fieldNames()
		}
		return nil, missingField{unknown}
	}
	copied := e.viewer.frozen(held)
	e.viewer.runtime.charge(max(starlark.Len(copied), 0))
	return copied, nil
}

// treeAttr gives one of the attributes that every usable entity has.
func (v *Viewer) treeAttr(n trace.Node, name string) (starlark.Value, error) {
	switch name {
	case "id":
		return starlark.MakeInt64(n.ID()), nil
	case "parent":
		return v.wrap(n.Parent()), nil
	case "scene":
		return v.wrap(n.Scene()), nil
	case "children":
		return v.wrapAll(n.Children(trace.AnyType)), nil
	case "components":
		return v.wrapAll(n.Components()), nil
	case "get_component":
		return starlark.NewBuiltin(name, func(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			typeName, err := v.typeArgument(b, args, kwargs)
			return v.wrap(n.Component(typeName)), err
		}), nil
	case "get_child":
		return starlark.NewBuiltin(name, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			var id int64
			err := starlark.UnpackArgs(name, args, kwargs, "id", &id)
			return v.wrap(n.Child(id)), err
		}), nil
	}
	return nil, fmt.Errorf("%s is not allowed %s", name, inTrace)
}
