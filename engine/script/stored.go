package script

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/spelling"
)

// A storedScope is what a condition sees of stored trees, which belong to no world.
type storedScope struct {
	// runtime has an empty world, and lends its compiler and its limits.
	runtime *Runtime
	// absent is why a look-up has last given None, in the present test.
	absent error
}

// StoredCondition compiles a condition that sees a stored entity as one in a model sees a
// live one. Its error wraps [ErrMissingField] if it has failed on a None, or on a field, a
// component or a child that this tree lacks. It never calls the host's Read or Entity.
func StoredCondition(code Code, host Host) (func(*document.Tree) (bool, error), error) {
	empty, err := engine.New(engine.Options{})
	if err != nil {
		return nil, err
	}
	s := &storedScope{runtime: New(empty, host)}
	test, err := s.runtime.compileCondition(code, s)
	if err != nil {
		return nil, err
	}
	return func(root *document.Tree) (bool, error) {
		s.runtime.BeginCommand()
		s.absent = nil
		holds, err := test(s.wrap(root))
		if err != nil && strings.Contains(err.Error(), starlark.None.Type()) { // Starlark's errors have no kinds
			err = missingField{cmp.Or(s.absent, withoutPlace(err))}
		}
		return holds, err
	}, nil
}

func withoutPlace(err error) error {
	if inScript, found := errors.AsType[*Error](err); found {
		return errors.New(inScript.Message)
	}
	return err
}

func (s *storedScope) mayBeField(string) bool       { return true }
func (s *storedScope) currentEvent() starlark.Value { return starlark.None }

func (s *storedScope) variable(name string) starlark.Value {
	switch name {
	case "math":
		return s.runtime.variable(name)
	case "date":
		return starlark.NewBuiltin(name, dateBuiltin)
	}
	return nil
}

// wrap returns None for nil.
func (s *storedScope) wrap(tree *document.Tree) starlark.Value {
	if tree == nil {
		return starlark.None
	}
	return &storedEntity{s, tree}
}

func (s *storedScope) wrapAll(trees []*document.Tree, err error) (starlark.Value, error) {
	all := make([]starlark.Value, len(trees))
	for i, tree := range trees {
		all[i] = s.wrap(tree)
	}
	s.runtime.charge(len(all))
	return starlark.NewList(all), err
}

// A storedEntity is an entity of a document as Starlark sees it.
type storedEntity struct {
	scope *storedScope
	tree  *document.Tree
}

func (e *storedEntity) String() string       { return e.tree.String() }
func (e *storedEntity) Type() string         { return "entity" }
func (e *storedEntity) Freeze()              {}
func (e *storedEntity) Truth() starlark.Bool { return true }
func (e *storedEntity) Hash() (uint32, error) {
	return 0, errors.New("use a stored entity's id as the key")
}

func (e *storedEntity) AttrNames() []string {
	return append(e.tree.FieldNames(), "id", "type", "parent", "children", "components", "get_component", "get_child")
}

func (e *storedEntity) Attr(name string) (starlark.Value, error) {
	// A stored field comes first, since nothing has kept its name from being that of an attribute.
	if held, found, err := e.tree.Field(name); found {
		return e.scope.runtime.starlarkValue(held), err
	}
	switch name {
	case "id", "Id", "_id":
		return starlark.MakeInt64(e.tree.ID()), nil
	case "type", "_t":
		return starlark.String(e.tree.Type()), nil
	case "parent":
		return e.scope.wrap(e.tree.Parent), nil
	case "children":
		return e.scope.wrapAll(e.tree.Children())
	case "components":
		return e.scope.wrapAll(e.tree.Components())
	case "get_component":
		return starlark.NewBuiltin(name, e.getComponent), nil
	case "get_child":
		return starlark.NewBuiltin(name, e.getChild), nil
	}
	return nil, missingField{&spelling.UnknownError{What: "field", Name: name, Of: e.tree.Type(), Known: e.AttrNames()}}
}

func (e *storedEntity) getComponent(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var typeName string
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "type", &typeName); err != nil {
		return nil, err
	}
	components, err := e.tree.Components()
	unknown := &spelling.UnknownError{What: "component", Name: typeName, Of: e.tree.Type()}
	for _, component := range components {
		if component.Type() == typeName {
			return e.scope.wrap(component), err
		}
		unknown.Known = append(unknown.Known, component.Type())
	}
	e.scope.absent = unknown
	return starlark.None, err
}

func (e *storedEntity) getChild(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var id int64
	if err := starlark.UnpackArgs(b.Name(), args, kwargs, "id", &id); err != nil {
		return nil, err
	}
	children, err := e.tree.Children()
	e.scope.runtime.charge(len(children))
	if i := slices.IndexFunc(children, func(child *document.Tree) bool { return child.ID() == id }); i >= 0 {
		return e.scope.wrap(children[i]), err
	}
	e.scope.absent = fmt.Errorf("%v has no child with the Id %d", e.tree, id)
	return starlark.None, err
}
