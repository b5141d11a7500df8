package engine

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/etctl/etctl/engine/value"
)

// An Event is a kind of event, whatever it carries. [Topic] adds typed access.
type Event struct {
	world    *World
	name     string
	handlers []*System
	topic    interface {
		bind()
		publishValue(from Entity, v value.Value) error
		valueOf(payload any) value.Value
	}
}

// A Topic is an [Event] that carries an E.
type Topic[E any] struct {
	*Event
	// world is Event.world again, one pointer nearer for [Topic.Publish].
	world *World
	funcs []handler[E]
	codec *codec
}

// A handler is a system with the function that calls it.
type handler[E any] struct {
	system *System
	fn     func(*World, Entity, E)
	// kinds lists the kinds of scene in which it runs. It is nil for all.
	kinds []string
}

// DefineEvent adds an event that carries an E, usually a small struct.
func DefineEvent[E any](w *World, name string) (*Topic[E], error) {
	if w == nil {
		return nil, errNilWorld
	}
	if name == "" {
		return nil, errors.New("an event needs a name")
	}
	if w.events[name] != nil {
		return nil, fmt.Errorf("event %s is already defined", name)
	}
	t := &Topic[E]{Event: &Event{world: w, name: name}, world: w, codec: newCodec(reflect.TypeFor[E]())}
	t.topic = t
	w.events[name] = t.Event
	w.eventList = append(w.eventList, t.Event)
	w.notify(Notice{Kind: Defined, Event: t.Event})
	return t, nil
}

// Event finds an event by name. It returns nil if there is none.
func (tools Tools) Event(name string) *Event { return tools.world.events[name] }

// Events lists the events in the order of their definition.
func (tools Tools) Events() []*Event { return slices.Clone(tools.world.eventList) }

// Name is the event's name.
func (ev *Event) Name() string { return ev.name }

// Handlers lists the event's handlers in the order in which they are called. Do not
// change the slice.
func (ev *Event) Handlers() []*System { return ev.handlers }

// Subscribe adds a handler to a module. Set the SceneKind of the result to
// limit it to some kinds of scene.
func (t *Topic[E]) Subscribe(m *Module, fn func(w *World, scene Entity, event E)) *System {
	return t.world.addSystem(m, &System{Phase: Handler, Event: t.Event, fn: fn})
}

// SubscribeValue is [Topic.Subscribe] for code that does not know the event's Go type.
func (ev *Event) SubscribeValue(m *Module, fn func(w *World, scene Entity, event value.Value)) *System {
	return ev.world.addSystem(m, &System{Phase: Handler, Event: ev, fn: fn})
}

// PublishValue is [Topic.Publish] for code that does not know the event's Go type.
func (ev *Event) PublishValue(from Entity, event value.Value) error {
	return ev.topic.publishValue(from, event)
}

func (t *Topic[E]) publishValue(from Entity, v value.Value) error {
	var event E
	if err := t.codec.checkKeys(v, t.name); err != nil {
		return err
	}
	if err := t.codec.set(reflect.ValueOf(&event).Elem(), v); err != nil {
		return fmt.Errorf("event %s: %w", t.name, err)
	}
	return t.Publish(from, event)
}

// valueOf converts a payload, which must be a *E.
func (t *Topic[E]) valueOf(payload any) value.Value {
	return t.codec.value(reflect.ValueOf(payload).Elem())
}

// bind prepares the functions that call the handlers. It must be called whenever those
// have changed.
func (t *Topic[E]) bind() {
	t.funcs = nil
	for _, s := range t.handlers {
		fn, typed := s.fn.(func(*World, Entity, E))
		if !typed {
			untyped := s.fn.(func(*World, Entity, value.Value))
			fn = func(w *World, scene Entity, event E) { untyped(w, scene, t.valueOf(&event)) }
		}
		t.funcs = append(t.funcs, handler[E]{s, fn, parseKinds(s.SceneKind)})
	}
}

// Publish runs the event's handlers at once, in table order, in the scene of
// from. A failing handler is reported, and the next one runs.
func (t *Topic[E]) Publish(from Entity, event E) (err error) {
	for next := unannounced; next != allDelivered; {
		next, from, err = t.deliver(next, from, event)
	}
	return // bare, which keeps this just small enough to be inlined
}

// These stand in place of the index of the next handler.
const (
	// unannounced is the first handler of an event that observers have yet to hear of.
	unannounced  = -1
	allDelivered = -2
)

// deliver calls the handlers from the index first on, all under one recover. After a panic
// it returns the index to go on with, and the scene, as the handlers may have replaced from.
func (t *Topic[E]) deliver(first int, from Entity, event E) (next int, scene Entity, err error) {
	w := t.world
	if !from.isUsable() || from.page.world != w {
		return allDelivered, scene, t.refuse(from)
	}
	scene = from.lastScene()
	if first == unannounced {
		if w.hooks.any {
			return allDelivered, scene, t.publishObserved(scene, event)
		}
		first = 0
	}
	depth := w.depth
	defer func() {
		if w.depth > depth {
			w.popAfterPanic(recover())
		}
	}()
	for next = first; uint(next) < uint(len(t.funcs)); {
		h := &t.funcs[next]
		next++
		if len(h.kinds) > 0 && !scene.isOfKind(h.kinds) {
			continue
		}
		if !w.push(h.system, scene) && !w.enter(h.system, scene) {
			continue
		}
		h.fn(w, scene, event)
		w.pop()
	}
	return allDelivered, scene, w.cleanUpIfNeeded()
}

// refuse returns the error for an entity from which the event cannot be published.
func (ev *Event) refuse(from Entity) error {
	if err := from.Check(); err != nil {
		return err
	}
	return fmt.Errorf("cannot publish %s from %v: %w", ev.name, from, errOtherWorld)
}

// publishObserved is a function of its own because it makes the event escape to the heap,
// which an unobserved publish must not pay for.
func (t *Topic[E]) publishObserved(scene Entity, event E) (err error) {
	w := t.world
	outer := len(w.publishing)
	w.publishing = append(w.publishing, Publication{t.Event, scene, &event})
	defer func() { w.publishing = slices.Delete(w.publishing, outer, len(w.publishing)) }()
	w.notify(Notice{Kind: Published, Event: t.Event, Entity: scene})
	for next := 0; next != allDelivered; {
		next, _, err = t.deliver(next, scene, event)
	}
	return err
}

// A Publication is an event whose handlers are running.
type Publication struct {
	Event *Event
	Scene Entity
	// Payload points to what was given to [Topic.Publish].
	Payload any
}

// Value is the payload, for code that does not know its Go type.
func (p Publication) Value() value.Value {
	if p.Event == nil {
		return value.Value{}
	}
	return p.Event.topic.valueOf(p.Payload)
}

// Publishing returns the innermost event whose handlers are running in an
// observed world, if there is one.
func (tools Tools) Publishing() (Publication, bool) {
	w := tools.world
	if len(w.publishing) == 0 {
		return Publication{}, false
	}
	return w.publishing[len(w.publishing)-1], true
}
