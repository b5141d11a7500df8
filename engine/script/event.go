package script

import (
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/engine/wait"
)

// An event is what a Starlark handler gets.
type event struct {
	name   string
	scene  starlark.Value
	values []Assignment
}

func (e *event) Type() string          { return "event" }
func (e *event) Freeze()               {}
func (e *event) Truth() starlark.Bool  { return true }
func (e *event) Hash() (uint32, error) { return 0, errors.New("unhashable type: event") }

func (e *event) String() string {
	parts := make([]string, len(e.values))
	for i, v := range e.values {
		parts[i] = v.Name + " = " + snapshot(v.Value.value, briefBudget).String()
	}
	return fmt.Sprintf("%s(%s)", e.name, strings.Join(parts, ", "))
}

func (e *event) AttrNames() []string {
	names := []string{"scene"}
	for _, v := range e.values {
		names = append(names, v.Name)
	}
	return names
}

func (e *event) Attr(name string) (starlark.Value, error) {
	for _, v := range e.values {
		if v.Name == name {
			return v.Value.value, nil
		}
	}
	if name == "scene" {
		return e.scene, nil
	}
	return nil, &spelling.UnknownError{What: "value", Name: name, Of: "event " + e.name, Known: e.AttrNames()}
}

// topic returns the event of that name, defining it on first use. It returns
// nil for one that Go code has defined.
func (r *Runtime) topic(name string) (t *engine.Topic[*event], err error) {
	t = r.topics[name]
	if t == nil && r.world.Tools().Event(name) == nil {
		if err := checkTypeName("an event", name); err != nil {
			return nil, err
		}
		if t, err = engine.DefineEvent[*event](r.world, name); err == nil {
			r.topics[name] = t
		}
	}
	return t, err
}

// Publish publishes an event in the scene of from.
func (r *Runtime) Publish(from engine.Entity, name string, values []Assignment) error {
	for _, v := range values {
		if v.Name == "scene" {
			return errors.New("an event cannot carry a value named scene: event.scene is where it was published")
		}
	}
	t, err := r.topic(name)
	if err != nil {
		return err
	}
	if t != nil {
		return t.Publish(from, &event{name, r.wrap(from.Tools().LastScene()), values})
	}
	pairs := make([]value.Pair, len(values))
	for i, v := range values {
		pairs[i] = value.Pair{Key: value.String(v.Name), Value: snapshot(v.Value.value, fullBudget)}
	}
	return r.world.Tools().Event(name).PublishValue(from, value.Dict(pairs))
}

// publish is publish(event, scene = None, **values).
func (a builtinArgs) publish() (starlark.Value, error) {
	_, err := a.runHandlers(nil)
	return starlark.None, err
}

// runHandlers publishes, and returns the event's name. It adds the results of the handlers to awaited, unless that is nil.
func (a builtinArgs) runHandlers(awaited *[]*wait.Future) (name string, err error) {
	if err := starlark.UnpackPositionalArgs(a.name, a.args, nil, 1, &name); err != nil {
		return "", err
	}
	from := a.world.Tools().Scene()
	values := make([]Assignment, 0, len(a.kwargs))
	for _, kw := range a.kwargs {
		key := string(kw[0].(starlark.String))
		if scene, isEntity := kw[1].(*entity); key != "scene" {
			values = append(values, Assignment{key, Literal{value: kw[1]}})
		} else if isEntity {
			from = scene.ref
		} else {
			return "", fmt.Errorf("%s: scene takes a scene or an entity in one, and got %s", a.name, kw[1].Type())
		}
	}
	outer := a.awaitedHandlers
	a.awaitedHandlers = awaited
	defer func() { a.awaitedHandlers = outer }()
	return name, a.Publish(from, name, values)
}

// subscribe adds a Starlark function to m as a handler.
func (r *Runtime) subscribe(m *engine.Module, name string, fn starlark.Callable) (*engine.System, error) {
	t, err := r.topic(name)
	if err != nil {
		return nil, err
	}
	if t != nil {
		return t.Subscribe(m, func(_ *engine.World, _ engine.Entity, ev *event) { r.callHandler(fn, ev) }), nil
	}
	return r.world.Tools().Event(name).SubscribeValue(m, func(_ *engine.World, scene engine.Entity, v value.Value) {
		r.callHandler(fn, r.eventOf(name, scene, v))
	}), nil
}

// eventOf makes a copy of an event that Go code has defined.
func (r *Runtime) eventOf(name string, scene engine.Entity, payload value.Value) *event {
	ev := &event{name: name, scene: r.wrap(scene)}
	for _, p := range payload.Pairs() {
		ev.values = append(ev.values, Assignment{p.Key.Text(), Literal{value: r.starlarkValue(p.Value)}})
	}
	if payload.Kind() != value.KindDict {
		ev.values = []Assignment{{"value", Literal{value: r.starlarkValue(payload)}}}
	}
	return ev
}
