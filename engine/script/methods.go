package script

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
)

func (r *Runtime) addEntityMethods() {
	add := func(name string, u use, body func(builtinArgs) (starlark.Value, error)) {
		r.methodNames.Add(name)
		r.methods = append(r.methods, r.newBuiltin(name, u, body))
	}
	add("add_child", changes, func(a builtinArgs) (starlark.Value, error) { return a.add(engine.Spec{}) })
	add("add_component", changes, func(a builtinArgs) (starlark.Value, error) { return a.add(engine.Spec{Component: true}) })
	add("get_component", looks, builtinArgs.getComponent)
	add("get_child", looks, builtinArgs.getChild)
	add("remove_component", changes, builtinArgs.removeComponent)
	add("remove_child", changes, builtinArgs.removeChild)
	add("move", changes, builtinArgs.move)
	add("transfer", changes, builtinArgs.transfer)
	add("dispose", disposes, func(a builtinArgs) (starlark.Value, error) { return a.withoutArguments(a.self.Dispose) })
	add("change", changes, func(a builtinArgs) (starlark.Value, error) { return a.withoutArguments(a.self.Change) })
}

// method returns nil if entities have none of that name.
func (e *entity) method(name string) starlark.Value {
	r := e.class.runtime
	if i := r.methodNames.Find(name); i >= 0 {
		return r.methods[i].BindReceiver(e)
	}
	return nil
}

func (a builtinArgs) withoutArguments(do func() error) (starlark.Value, error) {
	if err := a.noArguments(); err != nil {
		return nil, err
	}
	return starlark.None, do()
}

func (a builtinArgs) typeArgument() (*engine.Type, error) {
	if name, isText := a.loneArgument().(starlark.String); isText {
		return a.world.Tools().LookupType(string(name))
	}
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
