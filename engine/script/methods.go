package script

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
)

type builtin = func(*starlark.Thread, *starlark.Builtin, starlark.Tuple, []starlark.Tuple) (starlark.Value, error)

// These are the Starlark steps that etctl's own work is charged as, so that the step
// limit ends a loop of such work in about the same time as any other loop.
const (
	methodSteps   = 8  // for a method of an entity
	entitySteps   = 4  // for each entity that is listed
	transferSteps = 64 // for each entity that is transferred
)

// builtinArgs holds the arguments of an entity's method, and the entity as self.
// Builtins use it too, without an entity.
type builtinArgs struct {
	*Runtime
	self   engine.Entity
	name   string
	args   starlark.Tuple
	kwargs []starlark.Tuple
}

func entityMethods() map[string]*starlark.Builtin {
	methods := map[string]*starlark.Builtin{}
	add := func(name string, changes bool, body func(builtinArgs) (starlark.Value, error)) {
		methods[name] = starlark.NewBuiltin(name, func(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			e := b.Receiver().(*entity)
			r := e.class.runtime
			if changes && r.exec.forbidden != "" {
				return nil, r.mayChange(name)
			}
			if name != "dispose" && !e.ref.Tools().Usable() { // code may have kept the method since before the disposal
				return nil, e.check()
			}
			r.charge(methodSteps)
			return r.outcome(body(builtinArgs{r, e.ref, name, args, kwargs}))
		})
	}
	add("add_child", true, func(a builtinArgs) (starlark.Value, error) { return a.add(engine.Spec{}) })
	add("add_component", true, func(a builtinArgs) (starlark.Value, error) { return a.add(engine.Spec{Component: true}) })
	add("get_component", false, builtinArgs.getComponent)
	add("get_child", false, builtinArgs.getChild)
	add("remove_component", true, builtinArgs.removeComponent)
	add("remove_child", true, builtinArgs.removeChild)
	add("move", true, builtinArgs.move)
	add("transfer", true, builtinArgs.transfer)
	add("dispose", true, func(a builtinArgs) (starlark.Value, error) { return a.withoutArguments(a.self.Dispose) })
	add("change", true, func(a builtinArgs) (starlark.Value, error) { return a.withoutArguments(a.self.Change) })
	return methods
}

func (a builtinArgs) withoutArguments(do func() error) (starlark.Value, error) {
	if err := starlark.UnpackPositionalArgs(a.name, a.args, a.kwargs, 0); err != nil {
		return nil, err
	}
	return starlark.None, do()
}

func (a builtinArgs) typeArgument() (*engine.Type, error) {
	var name string
	if err := starlark.UnpackArgs(a.name, a.args, a.kwargs, "type", &name); err != nil {
		return nil, err
	}
	return a.world.Tools().LookupType(name)
}

func (a builtinArgs) parentArgument() (engine.Entity, error) {
	var v starlark.Value
	if err := starlark.UnpackArgs(a.name, a.args, a.kwargs, "parent", &v); err != nil {
		return engine.Entity{}, err
	}
	if parent, ok := v.(*entity); ok {
		return parent.ref, nil
	}
	return engine.Entity{}, fmt.Errorf("%s: the parent must be an entity, not a %s", a.name, v.Type())
}

// add is add_child(type, pooled = False, id = None, **fields).
func (a builtinArgs) add(spec engine.Spec) (starlark.Value, error) {
	var name string
	if err := starlark.UnpackPositionalArgs(a.name, a.args, nil, 1, &name, &spec.Pooled); err != nil {
		return nil, a.withFieldsHint(err)
	}
	t, err := a.world.Tools().LookupType(name)
	if err != nil {
		return nil, err
	}
	var fields []Assignment
	for _, kw := range a.kwargs {
		switch key := string(kw[0].(starlark.String)); {
		case key == "pooled":
			spec.Pooled = bool(kw[1].Truth())
		case key == "id" && !spec.Component:
			spec.HasID = true
			if err := starlark.AsInt(kw[1], &spec.ID); err != nil {
				return nil, fmt.Errorf("%s: id: %w", a.name, err)
			}
		default:
			fields = append(fields, Assignment{key, Literal{kw[1], a.exec.takeLongs(key)}})
		}
	}
	e, err := a.create(a.self, t, spec, fields)
	return a.wrap(e), err
}

// create adds an entity with those fields. It checks them first, so that a bad one
// changes nothing.
func (r *Runtime) create(parent engine.Entity, t *engine.Type, spec engine.Spec, fields []Assignment) (engine.Entity, error) {
	if len(fields) == 0 {
		return t.Tools().Create(parent, spec, nil)
	}
	c := r.classOf(t)
	for _, f := range fields {
		if err := c.checkValue(f.Name, f.Value.value); err != nil {
			return engine.Entity{}, err
		}
	}
	var setErr error
	e, err := t.Tools().Create(parent, spec, func(e engine.Entity) { setErr = c.wrap(e).assign(fields) })
	if setErr != nil {
		err = errors.Join(setErr, err)
	}
	return e, err
}

func (e *entity) assign(fields []Assignment) error {
	for _, f := range fields {
		if err := e.set(f.Name, f.Value); err != nil {
			return err
		}
	}
	return nil
}

func (a builtinArgs) getComponent() (starlark.Value, error) {
	t, err := a.typeArgument()
	return a.wrap(a.self.Component(t)), err
}

func (a builtinArgs) getChild() (starlark.Value, error) {
	var id int64
	if err := starlark.UnpackArgs(a.name, a.args, a.kwargs, "id", &id); err != nil {
		return nil, err
	}
	return a.wrap(a.self.Child(id)), nil
}

func (a builtinArgs) removeComponent() (starlark.Value, error) {
	t, err := a.typeArgument()
	if err != nil {
		return nil, err
	}
	return starlark.None, a.self.RemoveComponent(t)
}

func (a builtinArgs) removeChild() (starlark.Value, error) {
	var id int64
	if err := starlark.UnpackArgs(a.name, a.args, a.kwargs, "id", &id); err != nil {
		return nil, err
	}
	return starlark.None, a.self.RemoveChild(id)
}

func (a builtinArgs) move() (starlark.Value, error) {
	parent, err := a.parentArgument()
	if err != nil {
		return nil, err
	}
	return starlark.None, a.self.Move(parent)
}

func (a builtinArgs) transfer() (starlark.Value, error) {
	parent, err := a.parentArgument()
	if err != nil {
		return nil, err
	}
	result, err := document.Transfer(a.self, parent)
	a.charge(transferSteps * result.Entities)
	return a.wrap(result.Copy), err
}
