package trace

import (
	"iter"
	"maps"
	"slices"

	"github.com/etctl/etctl/engine/value"
)

// A Mirror is a [Tree] that is built from events. It takes what they say as it
// comes, so that a file which lacks something still shows the rest.
type Mirror struct {
	mirrorTables
	// Forgets makes it drop each entity that is gone, so that an endless run needs no endless memory.
	Forgets bool

	now  int64
	root *mirrorNode
	// all holds every entity there has been, in order of creation. Where that is the order
	// of their numbers, it finds them too, which BenchmarkRecording needs. The others are in byNumber.
	all        []*mirrorNode
	byNumber   map[int64]*mirrorNode
	live       int
	registered int64
	// destroyed holds those whose fields can be used until the next [Release].
	destroyed []*mirrorNode
	// variables holds all that typed code knows by name, entities included.
	variables map[string]value.Value
}

// NewMirror starts with only the root.
func NewMirror() *Mirror {
	m := &Mirror{mirrorTables: newMirrorTables(), byNumber: map[int64]*mirrorNode{}, variables: map[string]value.Value{}}
	m.root = m.register(Who{SceneType, 0})
	m.root.values = []value.Named{{Name: "Name", Value: value.String("root")}, {Name: sceneKindField, Value: value.String("Process")}}
	m.variables["root"] = value.Ref(m.root.who)
	return m
}

// SetNow moves on to a tick in which nothing has happened.
func (m *Mirror) SetNow(tick int64) { m.now = tick }

// Apply takes in the next event.
func (m *Mirror) Apply(e *Event) {
	m.now = e.Tick
	switch e.Kind {
	case Create, Restore:
		m.create(e)
	case Move, Dispose, Write, Fields, Unlink, Destroyed, Dequeue, Named:
		if n := m.find(e.Entity.Number); n != nil && n.Usable() {
			m.change(n, e)
		}
	case Release:
		for _, n := range m.destroyed {
			m.release(n)
		}
		m.destroyed = m.destroyed[:0]
	case Variable:
		m.variables[e.Name] = e.Change.Value
	case TablesReplaced, TypeDefined, SystemInstalled, TopicDefined:
		m.describe(e)
	default:
	}
}

func (m *Mirror) find(number int64) *mirrorNode {
	if number < int64(len(m.all)) && m.all[number].who.Number == number {
		return m.all[number]
	}
	return m.byNumber[number]
}

func (m *Mirror) register(who Who) *mirrorNode {
	n := &mirrorNode{mirror: m, who: who}
	if m.Forgets || who.Number != int64(len(m.all)) {
		m.byNumber[who.Number] = n
	}
	m.all = append(m.all, n)
	m.live++
	m.registered = max(m.registered, who.Number+1)
	m.typeOf(who.Type).counts.Created++
	return n
}

func (m *Mirror) create(e *Event) {
	if m.find(e.Entity.Number) != nil {
		return
	}
	parent := m.parentIn(e)
	n, t, birth := m.register(e.Entity), m.typeOf(e.Entity.Type), e.Birth
	n.id, n.instanceID = birth.ID, birth.InstanceID
	n.component, n.pooled = birth.Component, birth.Pooled
	n.values = t.defaults
	if e.Values != nil {
		n.values = e.Values
	}
	for i, phase := range QueuedPhases() {
		n.queued[i] = len(t.systems[phase]) > 0
	}
	n.linkUnder(parent)
	if previous := m.find(birth.PreviousLife.Number); previous != nil && previous.state == destroyed {
		m.release(previous)
	}
}

// parentIn is the root if the event does not say.
func (m *Mirror) parentIn(e *Event) *mirrorNode {
	if parent := m.find(e.Other.Number); parent != nil {
		return parent
	}
	return m.root
}

func (m *Mirror) change(n *mirrorNode, e *Event) {
	switch e.Kind {
	case Move:
		if parent := m.parentIn(e); !parent.isWithin(n) {
			n.unlink()
			n.linkUnder(parent)
		}
	case Dispose:
		m.dispose(n)
		if e.State == EndsAtOnce && n != m.root {
			n.lastValues = n.values
			m.release(n)
		}
	case Write:
		n.write(e.Name, e.Change)
	case Fields:
		n.replaceValues(e.Values)
	case Unlink:
		n.unlink()
	case Destroyed:
		if n.state == disposing {
			m.destroy(n, e)
		}
	case Dequeue:
		if i := slices.Index(QueuedPhases(), Phase(e.Name)); i >= 0 {
			n.queued[i] = false
		}
	case Named:
		m.name(n, e.Name)
	default:
	}
}

func (m *Mirror) dispose(n *mirrorNode) {
	if n.state != alive || n == m.root {
		return
	}
	n.state = disposing
	clear(n.queued[:])
	m.live--
	m.typeOf(n.who.Type).counts.Disposed++
}

// destroy ends a disposal. A parent that is being disposed too keeps n in its list, if the event says so.
func (m *Mirror) destroy(n *mirrorNode, e *Event) {
	if e.Other.IsNobody() {
		n.unlink()
	}
	n.state = destroyed
	m.destroyed = append(m.destroyed, n)
}

func (m *Mirror) release(n *mirrorNode) {
	n.unlink()
	n.state = released
	n.id, n.values, n.edited = 0, nil, nil
	if !m.Forgets {
		return
	}
	delete(m.byNumber, n.who.Number)
	if len(m.all) > 2*m.live {
		m.all = slices.DeleteFunc(m.all, func(other *mirrorNode) bool { return other.state == released })
	}
}

// name takes the name from any other entity.
func (m *Mirror) name(n *mirrorNode, name string) {
	if old := m.named(name); old != nil {
		old.names = slices.DeleteFunc(old.names, func(given string) bool { return given == name })
	}
	n.names = append(n.names, name)
	m.variables[name] = value.Ref(n.who)
}

func (m *Mirror) named(name string) *mirrorNode {
	if ref := m.variables[name].Referent(); ref != nil {
		return m.find(ref.Instance())
	}
	return nil
}

// LastValues gives the fields that a real game's entity had as its disposal began, if they were recorded.
func LastValues(n Node) []value.Named {
	if mirrored, isMirrored := n.(*mirrorNode); isMirrored && mirrored.mirror.Rules().HasValues {
		return mirrored.lastValues
	}
	return nil
}

// Variables holds what typed code knew by name, as far as the events have told. Do not change it.
func (m *Mirror) Variables() map[string]value.Value { return m.variables }

// Now implements [Tree].
func (m *Mirror) Now() int64 { return m.now }

// Root implements [Tree].
func (m *Mirror) Root() Node { return m.root }

// Len implements [Tree].
func (m *Mirror) Len() int { return m.live }

// Registered implements [Tree].
func (m *Mirror) Registered() int64 { return m.registered }

// Find implements [Tree].
func (m *Mirror) Find(number int64) Node { return m.find(number).orNil() }

// Named implements [Tree].
func (m *Mirror) Named(name string) Node { return m.named(name).orNil() }

// Names implements [Tree].
func (m *Mirror) Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(m.variables)), func(name string) bool { return m.named(name) == nil })
}

// Nodes implements [Tree].
func (m *Mirror) Nodes(typeName string) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for _, n := range m.all {
			if n.state == alive && n.isOfType(typeName) && !yield(n) {
				return
			}
		}
	}
}
