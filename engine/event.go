package engine

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// An Event is a kind of event, whatever it carries. [Topic] adds typed access.
type Event struct {
	world      *World
	name       string
	handlers   []*System
	rebuilding bool // scratch for Install
	topic      interface {
		bind()
		publishValue(from Entity, v Value) error
	}
}

// A Topic is an [Event] that carries an E.
type Topic[E any] struct {
	*Event
	funcs []func(*World, Entity, E)
}

// DefineEvent adds an event that carries an E, usually a small struct.
func DefineEvent[E any](w *World, name string) (*Topic[E], error) {
	if name == "" {
		return nil, errors.New("an event needs a name")
	}
	if w.events[name] != nil {
		return nil, fmt.Errorf("event %s is already defined", name)
	}
	t := &Topic[E]{Event: &Event{world: w, name: name}}
	t.topic = t
	w.events[name] = t.Event
	w.eventList = append(w.eventList, t.Event)
	return t, nil
}

// Event finds an event by name. It returns nil if there is none.
func (w *World) Event(name string) *Event { return w.events[name] }

// Events lists the events in the order of their definition.
func (w *World) Events() []*Event { return slices.Clone(w.eventList) }

// Name is the event's name.
func (ev *Event) Name() string { return ev.name }

// Handlers lists the event's handlers in run order. Do not change the slice.
func (ev *Event) Handlers() []*System { return ev.handlers }

// Subscribe adds a handler to a module. Set the SceneKind of the result to
// limit it to one kind of scene.
func (t *Topic[E]) Subscribe(m *Module, fn func(w *World, scene Entity, event E)) *System {
	return m.add(&System{Phase: Handler, Event: t.Event, fn: fn})
}

// SubscribeValue is [Topic.Subscribe] for code that does not know the event's Go type.
func (ev *Event) SubscribeValue(m *Module, fn func(w *World, scene Entity, event Value)) *System {
	return m.add(&System{Phase: Handler, Event: ev, fn: fn})
}

// PublishValue is [Topic.Publish] for code that does not know the event's Go type.
func (ev *Event) PublishValue(from Entity, event Value) error {
	return ev.topic.publishValue(from, event)
}

func (t *Topic[E]) publishValue(from Entity, v Value) error {
	var event E
	c := newCodec(reflect.TypeFor[E]())
	if err := c.checkKeys(v, t.name); err != nil {
		return err
	}
	if err := c.set(reflect.ValueOf(&event).Elem(), v); err != nil {
		return fmt.Errorf("event %s: %w", t.name, err)
	}
	return t.Publish(from, event)
}

func (t *Topic[E]) bind() {
	t.funcs = nil
	for _, s := range t.handlers {
		fn, typed := s.fn.(func(*World, Entity, E))
		if !typed {
			untyped, c := s.fn.(func(*World, Entity, Value)), newCodec(reflect.TypeFor[E]())
			fn = func(w *World, scene Entity, event E) { untyped(w, scene, c.value(reflect.ValueOf(&event).Elem())) }
		}
		t.funcs = append(t.funcs, fn)
	}
}

// Publish runs the event's handlers at once, in table order, in the scene of
// from. A failing handler is reported, and the next one runs.
func (t *Topic[E]) Publish(from Entity, event E) error {
	w := t.world
	if from != w.root {
		if err := from.Check(); err != nil {
			return err
		}
		if from.page.world != w {
			return fmt.Errorf("cannot publish %s from %v: %w", t.name, from, errOtherWorld)
		}
		from = from.Scene()
	}
	w.holds++
	if w.hooks.any {
		w.Notify(Notice{Kind: Published, Event: t.Event, Entity: from})
	}
	for i, s := range t.handlers {
		if (s.SceneKind == "" || s.SceneKind == w.scenes.at(from).Kind) && w.enter(s, from) {
			t.invoke(i, from, event)
			w.leave()
		}
	}
	return w.release()
}

func (t *Topic[E]) invoke(handler int, scene Entity, event E) {
	w := t.world
	holds, returned := w.holds, false
	defer func() {
		if !returned {
			w.rescue(recover(), holds)
		}
	}()
	t.funcs[handler](w, scene, event)
	returned = true
}
