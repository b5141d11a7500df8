package recorder

import (
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
)

// enginePhases finds the engine's phases by their names, which events have.
var enginePhases = func() map[trace.Phase]engine.Phase {
	phases := map[trace.Phase]engine.Phase{}
	for _, phase := range engine.Phases() {
		phases[trace.Phase(phase.String())] = phase
	}
	return phases
}()

// A system is what is kept for each system that has been described.
type system struct {
	described *trace.System
	// timed counts its calls that were timed, and untimed those that are still to pass before the next.
	timed, untimed int
}

// isDueForTiming is asked once for each call.
func (s *system) isDueForTiming() bool {
	if s.untimed > 0 {
		s.untimed--
		return false
	}
	s.timed++
	if s.timed >= trace.TimedExactly {
		s.untimed = trace.SampleStride - 1
	}
	return true
}

// System describes a system that has been installed or posted.
func (t *Tree) System(s *engine.System) *trace.System { return t.systemOf(s).described }

func (t *Tree) systemOf(s *engine.System) *system {
	if number := s.Number(); number < len(t.systems) && t.systems[number] != nil {
		return t.systems[number]
	}
	return t.addSystem(s)
}

func (t *Tree) addSystem(s *engine.System) *system {
	for s.Number() >= len(t.systems) {
		t.systems = append(t.systems, nil)
	}
	described := &trace.System{
		Number: s.Number(), Name: s.Name, Phase: trace.Phase(s.Phase.String()), Subject: s.Subject(),
		Module: s.Module, SceneKind: s.SceneKind, Source: s.Source,
	}
	if s.ReportsWrites {
		described.Code = Excerpt(described, t.scripts.Line)
	}
	t.systems[s.Number()] = &system{described: described}
	return t.systems[s.Number()]
}

// Excerpt gives the start of a system's function, out of the lines that lineAt finds.
func Excerpt(s *trace.System, lineAt func(source.Place) (string, bool)) string {
	const most = 4
	var lines []string
	for at := s.Source; at.Line > 0 && len(lines) < most; at.Line++ {
		line, _ := lineAt(at)
		line = strings.ReplaceAll(strings.TrimRight(line, " \t\r"), "\t", "    ")
		if line == "" || len(lines) > 0 && (line[0] != ' ' || s.Module == script.TypedModule) {
			break
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func (t *Tree) describeSystems(systems []*engine.System) (described []*trace.System) {
	for _, s := range systems {
		described = append(described, t.System(s))
	}
	return described
}

var (
	markNames = []struct {
		mark engine.Mark
		name trace.Mark
	}{{engine.Serialize, trace.Serialize}, {engine.Transfer, trace.Transfer}, {engine.Unsaved, trace.Unsaved}, {engine.Placeholder, trace.Placeholder}}
	formNames = [...]string{engine.FormLong: "long", engine.FormFloat32: "float32", engine.FormPairs: "pairs"}
)

func (t *Tree) describeType(of *engine.Type) *trace.Type {
	if described := t.types[of]; described != nil {
		return described
	}
	declaredAt, scripted := t.scripts.Declared(of)
	described := &trace.Type{Name: of.Name(), Source: declaredAt, InGo: !scripted}
	for _, m := range markNames {
		if of.Tools().Has(m.mark) {
			described.Marks = append(described.Marks, m.name)
		}
	}
	for _, field := range of.Tools().Fields() {
		form := formNames[field.Form]
		if field.Transient {
			form = trace.Transient
		}
		described.Fields = append(described.Fields, trace.Field{Name: field.Name, Default: field.Default, Form: form})
	}
	t.types[of] = described
	return described
}

// forgetType is for one that has been declared again. It returns its old description, or nil.
func (t *Tree) forgetType(of *engine.Type) *trace.Type {
	old := t.types[of]
	delete(t.types, of)
	return old
}

// Rules implements [trace.Tree].
func (t *Tree) Rules() trace.Rules {
	profile := t.world.Options().Profile
	return trace.Rules{Profile: profile.String(), ChildrenByID: profile.ChildrenByID()}
}

// Types implements [trace.Tree].
func (t *Tree) Types() (types []*trace.Type) {
	for _, of := range t.world.Tools().Types() {
		types = append(types, t.describeType(of))
	}
	return types
}

// Type implements [trace.Tree].
func (t *Tree) Type(name string) *trace.Type {
	if of := t.world.Tools().Type(name); of != nil {
		return t.describeType(of)
	}
	return nil
}

// Counts implements [trace.Tree].
func (t *Tree) Counts(typeName string) trace.Counts {
	of := t.world.Tools().Type(typeName)
	if of == nil {
		return trace.Counts{}
	}
	counts := of.Tools().Counts()
	return trace.Counts{Created: counts.Created, Disposed: counts.Disposed}
}

// Phases implements [trace.Tree].
func (t *Tree) Phases() []trace.Phase { return trace.Phases() }

// Systems implements [trace.Tree].
func (t *Tree) Systems(typeName string, phase trace.Phase) []*trace.System {
	of := t.world.Tools().Type(typeName)
	known, found := enginePhases[phase]
	if of == nil || !found {
		return nil
	}
	return t.describeSystems(of.Tools().Systems(known))
}

// Topics implements [trace.Tree].
func (t *Tree) Topics() (topics []trace.Topic) {
	for _, topic := range t.world.Tools().Events() {
		topics = append(topics, trace.Topic{Name: topic.Name(), Handlers: t.describeSystems(topic.Handlers())})
	}
	return topics
}
