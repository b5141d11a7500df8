package script

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
)

type builtin = func(*starlark.Thread, *starlark.Builtin, starlark.Tuple, []starlark.Tuple) (starlark.Value, error)

// What etctl's own work counts as, so that the step limit ends a loop of it in
// about the time that it ends any other.
const (
	methodSteps   = 8  // for a method of an entity
	entitySteps   = 4  // for each entity that is listed
	transferSteps = 64 // for each entity that is transferred
)

// A call is a method's receiver and arguments.
type call struct {
	*Runtime
	self   engine.Entity
	name   string
	args   starlark.Tuple
	kwargs []starlark.Tuple
}

func entityMethods() map[string]*starlark.Builtin {
	methods := map[string]*starlark.Builtin{}
	add := func(name string, changes bool, body func(call) (starlark.Value, error)) {
		methods[name] = starlark.NewBuiltin(name, func(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			e := b.Receiver().(*entity)
			r := e.class.runtime
			if changes && r.exec.forbidden != "" {
				return nil, r.mayChange(name)
			}
			if name != "dispose" && !e.ref.Tools().Usable() { // a method can be kept for later
				return nil, e.check()
			}
			r.charge(methodSteps)
			return r.outcome(body(call{r, e.ref, name, args, kwargs}))
		})
	}
	add("add_child", true, func(c call) (starlark.Value, error) { return c.add(engine.Spec{}) })
	add("add_component", true, func(c call) (starlark.Value, error) { return c.add(engine.Spec{Component: true}) })
	add("get_component", false, call.getComponent)
	add("get_child", false, call.getChild)
	add("remove_component", true, call.removeComponent)
	add("move", true, call.move)
	add("transfer", true, call.transfer)
	add("dispose", true, func(c call) (starlark.Value, error) { return c.plain(c.self.Dispose) })
	add("change", true, func(c call) (starlark.Value, error) { return c.plain(c.self.Change) })
	return methods
}

func (c call) plain(do func() error) (starlark.Value, error) {
	if err := starlark.UnpackPositionalArgs(c.name, c.args, c.kwargs, 0); err != nil {
		return nil, err
	}
	return starlark.None, do()
}

func (c call) typeArgument() (*engine.Type, error) {
	var name string
	if err := starlark.UnpackArgs(c.name, c.args, c.kwargs, "type", &name); err != nil {
		return nil, err
	}
	return c.world.Tools().LookupType(name)
}

func (c call) parentArgument() (engine.Entity, error) {
	var v starlark.Value
	if err := starlark.UnpackArgs(c.name, c.args, c.kwargs, "parent", &v); err != nil {
		return engine.Entity{}, err
	}
	if parent, ok := v.(*entity); ok {
		return parent.ref, nil
	}
	return engine.Entity{}, fmt.Errorf("%s: the parent must be an entity, not a %s", c.name, v.Type())
}

// add is add_child(type, pooled = False, **fields).
func (c call) add(spec engine.Spec) (starlark.Value, error) {
	var name string
	if err := starlark.UnpackPositionalArgs(c.name, c.args, nil, 1, &name, &spec.Pooled); err != nil {
		return nil, err
	}
	t, err := c.world.Tools().LookupType(name)
	if err != nil {
		return nil, err
	}
	var fields []Assignment
	for _, kw := range c.kwargs {
		if key := string(kw[0].(starlark.String)); key == "pooled" {
			spec.Pooled = bool(kw[1].Truth())
		} else {
			fields = append(fields, Assignment{key, Literal{kw[1], c.exec.takeLongs(key)}})
		}
	}
	e, err := c.create(c.self, t, spec, fields)
	return c.wrap(e), err
}

// create checks the fields before it changes anything.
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

func (c call) getComponent() (starlark.Value, error) {
	t, err := c.typeArgument()
	return c.wrap(c.self.Component(t)), err
}

func (c call) getChild() (starlark.Value, error) {
	var id int64
	if err := starlark.UnpackArgs(c.name, c.args, c.kwargs, "id", &id); err != nil {
		return nil, err
	}
	return c.wrap(c.self.Child(id)), nil
}

func (c call) removeComponent() (starlark.Value, error) {
	t, err := c.typeArgument()
	if err != nil {
		return nil, err
	}
	return starlark.None, c.self.RemoveComponent(t)
}

func (c call) move() (starlark.Value, error) {
	parent, err := c.parentArgument()
	if err != nil {
		return nil, err
	}
	return starlark.None, c.self.Move(parent)
}

func (c call) transfer() (starlark.Value, error) {
	parent, err := c.parentArgument()
	if err != nil {
		return nil, err
	}
	result, err := document.Transfer(c.self, parent)
	c.charge(transferSteps * result.Entities)
	return c.wrap(result.Copy), err
}
