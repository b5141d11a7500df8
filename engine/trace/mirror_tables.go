package trace

import (
	"slices"

	"github.com/etctl/etctl/engine/value"
)

// mirrorTables are the types, systems and topics of a [Mirror].
type mirrorTables struct {
	rules    Rules
	types    map[string]*mirrorType
	typeList []*mirrorType
	topics   []Topic
	// ownPhases are those of a game's systems that ET does not have.
	ownPhases []Phase
}

type mirrorType struct {
	described *Type
	// defaults is shared by the entities that have not been written to.
	defaults []value.Named
	systems  map[Phase][]*System
	counts   Counts
}

func newMirrorTables() mirrorTables { return mirrorTables{types: map[string]*mirrorType{}} }

// typeOf adds a type that is known only by its name, if no event has described it.
func (m *mirrorTables) typeOf(name string) *mirrorType {
	t := m.types[name]
	if t == nil {
		t = &mirrorType{described: &Type{Name: name}, systems: map[Phase][]*System{}}
		m.types[name] = t
		m.typeList = append(m.typeList, t)
	}
	return t
}

func (m *mirrorTables) topicOf(name string) *Topic {
	i := slices.IndexFunc(m.topics, func(topic Topic) bool { return topic.Name == name })
	if i < 0 {
		i = len(m.topics)
		m.topics = append(m.topics, Topic{Name: name})
	}
	return &m.topics[i]
}

func (m *mirrorTables) describe(e *Event) {
	switch e.Kind {
	case TablesReplaced: // types stay, as their entities do
		m.rules = *e.Rules
		m.topics = slices.DeleteFunc(m.topics, func(topic Topic) bool { return !isMessage(topic) })
		for _, t := range m.typeList {
			clear(t.systems)
		}
	case TypeDefined:
		t := m.typeOf(e.Type.Name)
		t.described, t.defaults = e.Type, nil
		if e.Type.FullName != "" {
			m.types[e.Type.FullName] = t
		}
		for _, field := range e.Type.Fields {
			t.defaults = append(t.defaults, value.Named{Name: field.Name, Value: field.Default})
		}
	case TopicDefined:
		m.topicOf(e.Name)
	case SystemInstalled:
		m.install(e.Installed)
	default:
	}
}

// isMessage reports whether a topic is a game's message. Its handlers are in no table, and are
// described at their first call, so they are kept through a reload until they are described again.
func isMessage(topic Topic) bool {
	return len(topic.Handlers) > 0 && topic.Handlers[0].Phase == Message
}

func (m *mirrorTables) install(s *System) {
	switch {
	case s.Subject == "":
	case s.IsOfType():
		t := m.typeOf(s.Subject)
		t.systems[s.Phase] = append(t.systems[s.Phase], s)
		if !slices.Contains(m.Phases(), s.Phase) {
			m.ownPhases = append(m.ownPhases, s.Phase)
		}
	default:
		topic := m.topicOf(s.Subject)
		topic.Handlers = slices.DeleteFunc(topic.Handlers, func(old *System) bool { return old.Phase == Message && old.Name == s.Name })
		topic.Handlers = append(topic.Handlers, s)
	}
}

// Phases implements [Tree].
func (m *mirrorTables) Phases() []Phase { return append(Phases(), m.ownPhases...) }

// known hides a placeholder that no restored entity has had yet.
func (t *mirrorType) known() bool {
	return t != nil && (t.counts.Created > 0 || !t.described.Has(Placeholder))
}

// Rules implements [Tree].
func (m *mirrorTables) Rules() Rules { return m.rules }

// Types implements [Tree].
func (m *mirrorTables) Types() (types []*Type) {
	for _, t := range m.typeList {
		if t.known() {
			types = append(types, t.described)
		}
	}
	return types
}

// Type implements [Tree].
func (m *mirrorTables) Type(name string) *Type {
	if t := m.types[name]; t.known() {
		return t.described
	}
	return nil
}

// Counts implements [Tree].
func (m *mirrorTables) Counts(typeName string) Counts {
	if t := m.types[typeName]; t != nil {
		return t.counts
	}
	return Counts{}
}

// Systems implements [Tree].
func (m *mirrorTables) Systems(typeName string, phase Phase) []*System {
	if t := m.types[typeName]; t != nil {
		return t.systems[phase]
	}
	return nil
}

// Topics implements [Tree].
func (m *mirrorTables) Topics() []Topic { return m.topics }
