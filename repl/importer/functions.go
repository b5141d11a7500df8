package importer

import (
	"fmt"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/probe"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
)

// A function is an empty system or handler, with one row of ET's tables.
type function struct {
	name string
	// class is the full name of its C# class, and base the spelling of what that derives from.
	class, base string
	source      source.Place
	// phase is a system's, and may be one that only the game has.
	phase string
	// sceneKinds limit a handler, if there are any.
	sceneKinds []string
	// sceneClass is set for a handler that is limited by that alone, and so is not subscribed.
	sceneClass string
}

// An event has its handlers in run order.
type event struct {
	name, class string
	handlers    []*function
}

// addFunctions places each row of ET's tables, or else lists it; and lists the classes that have no row.
func (m *model) addFunctions() {
	callees := map[string]*probe.Callee{}
	var places []source.Place
	for _, c := range m.survey.Callees {
		callees[c.Name] = c
		places = append(places, c.Source)
	}
	shorten := shortener(places)
	names, eventNames := m.functionNames(), m.eventNames()
	installed := map[string]bool{}
	for _, row := range m.survey.Installed {
		installed[row.Name] = true
		f := &function{name: names[row.Name], class: row.Name, source: shorten(row.Source)}
		if c := callees[row.Name]; c != nil {
			f.base = spell(c.Base)
		}
		switch {
		case row.IsOfType():
			m.addSystem(f, row)
		case row.Phase == trace.Handler:
			m.addHandler(f, row, eventNames[row.Subject])
		case row.Phase == trace.Timer:
			m.leaveOut(f.omission(timers, "key "+row.Key))
		default:
			m.leaveOut(f.omission(invokers, spell(row.Subject)+", key "+row.Key))
		}
	}
	for _, c := range m.survey.Callees {
		if !installed[c.Name] && m.class(c.Name) == nil {
			m.leaveOutCallee(&function{class: c.Name, source: shorten(c.Source)}, c)
		}
	}
	for _, t := range m.types {
		slices.SortStableFunc(t.systems, func(a, b *function) int { return a.rank() - b.rank() })
	}
	m.noteOverloads(callees)
	m.warnOfMissingLines()
}

var (
	timers   = omission{kind: "timer", reason: "a model has after() in their place"}
	invokers = omission{kind: "invoker", reason: "a model has no Invoke"}
)

func (f *function) omission(of omission, detail string) omission {
	of.name, of.detail, of.source = f.class, detail, f.source
	return of
}

func (m *model) addSystem(f *function, row *trace.System) {
	i := slices.IndexFunc(m.types, func(t *entityType) bool { return t.class.Name == row.Subject })
	f.phase = string(row.Phase)
	detail := fmt.Sprintf("%s of %s", row.Phase, spell(row.Subject))
	if i < 0 {
		m.leaveOut(f.omission(omission{kind: "system", reason: "for an abstract or generic type"}, detail))
		return
	}
	m.types[i].systems = append(m.types[i].systems, f)
	if !f.hasModelPhase() {
		m.leaveOut(f.omission(omission{kind: f.phase + " system", reason: "a model has no such phase, so nothing calls the function"}, detail))
	}
}

// rank is the place of a system's phase in an entity's life. A game's own phases come last.
func (f *function) rank() int {
	phases := engine.Phases()
	if i := slices.IndexFunc(phases, func(p engine.Phase) bool { return p.String() == f.phase }); i >= 0 {
		return i
	}
	return len(phases)
}

func (f *function) hasModelPhase() bool { return f.rank() < len(engine.Phases()) }

func (m *model) addHandler(f *function, row *trace.System, eventName string) {
	var runs bool
	if f.sceneKinds, runs = sceneKinds(row.SceneKind, m.survey); !runs {
		m.leaveOut(f.omission(omission{kind: "handler", reason: "for no kind of scene that has a name"}, spell(row.Subject)+" in "+row.SceneKind))
		return
	}
	if class := sceneClassOf(f.base); class != "" && len(f.sceneKinds) == 0 {
		f.sceneClass = class
		m.leaveOut(f.omission(omission{kind: "subscription", reason: "a model cannot limit a handler to a class of scene, so nothing calls the function"}, f.base))
	}
	i := slices.IndexFunc(m.events, func(e *event) bool { return e.class == row.Subject })
	if i < 0 {
		i = len(m.events)
		m.events = append(m.events, &event{name: eventName, class: row.Subject})
	}
	m.events[i].handlers = append(m.events[i].handlers, f)
}

var sceneArgument = regexp.MustCompile(`^AEvent<(\w+), `)

// sceneClassOf gives the Room of ET 8's AEvent<Room, Hit>, or "" for a handler of any scene.
func sceneClassOf(base string) string {
	match := sceneArgument.FindStringSubmatch(base)
	if match == nil || match[1] == "Scene" || match[1] == "IScene" {
		return ""
	}
	return match[1]
}

// sceneKinds reads a SceneType as .NET prints it. There are no kinds for a handler that runs in all.
func sceneKinds(text string, survey *probe.Survey) (kinds []string, runs bool) {
	// Before ET 8 it is one kind, and None stands for all. Since then it is a set of flags.
	if text == "" || survey.Release < 8 && text == "None" {
		return nil, true
	}
	if survey.Release < 8 {
		return []string{text}, true
	}
	flags, _ := strconv.ParseInt(text, 10, 64) // it is a number only if it has flags without a name
	for _, kind := range survey.SceneKinds {
		if slices.Contains(strings.Split(text, ", "), kind.Name) {
			flags |= kind.Value
		}
	}
	if flags&math.MaxInt64 == math.MaxInt64 {
		return nil, true
	}
	for _, kind := range survey.SceneKinds {
		if bits.OnesCount64(uint64(kind.Value)) == 1 && kind.Value&flags != 0 {
			kinds = append(kinds, kind.Name)
		}
	}
	return kinds, len(kinds) > 0
}

// leaveOutCallee lists a class that is in none of the tables that were built.
func (m *model) leaveOutCallee(f *function, c *probe.Callee) {
	implements := func(names ...string) bool {
		return slices.ContainsFunc(c.Interfaces, func(found string) bool { return slices.Contains(names, bare(found)) })
	}
	// EnableClass is only for ET's analyzers.
	attributes := slices.DeleteFunc(slices.Clone(c.Attributes), func(name string) bool { return bare(name) == "EnableClassAttribute" })
	var of omission
	switch {
	case c.Failure != "":
		of = omission{kind: "failed callback", reason: "a system or handler whose constructor throws"}
		m.problems = append(m.problems, constructorProblem(c))
	case implements("IMHandler", "IMActorHandler", "IMessageSessionHandler"):
		of = omission{kind: "message handler", reason: "a model has no network"}
	case implements("ITimer"):
		of = timers
	case implements("ISystemType", "IEvent", "IInvoke"):
		of = omission{kind: "unused callback", reason: "a system or handler that ET's tables lack, as when it has no attribute"}
	case len(attributes) > 0:
		of = omission{kind: "[" + strings.TrimSuffix(bare(attributes[0]), "Attribute") + "] type", reason: "a model looks nothing up by an attribute"}
	default:
		return
	}
	m.leaveOut(f.omission(of, spell(c.Base)))
}

// noteOverloads remarks on the types that have Awake systems for different arguments.
func (m *model) noteOverloads(callees map[string]*probe.Callee) {
	for _, t := range m.types {
		overloads := map[string]bool{}
		for _, f := range t.systems {
			if f.phase == engine.Awake.String() {
				overloads[awakeInterface(callees[f.class])] = true
			}
		}
		if len(overloads) > 1 {
			t.remarks = append(t.remarks, "ET runs only the Awake whose arguments were given. A model has no such arguments, and runs each.")
			m.leaveOut(omission{kind: "overloaded Awake", reason: "a model does not choose by arguments, and runs every overload", name: t.class.Name})
		}
	}
}

// awakeInterface is the same for the Awake systems that take the same arguments.
func awakeInterface(c *probe.Callee) string {
	if c != nil {
		for _, name := range c.Interfaces {
			if bare(name) == "IAwakeSystem" {
				return name
			}
		}
	}
	return ""
}

func (m *model) warnOfMissingLines() {
	var assemblies []string
	for _, row := range m.survey.Installed {
		if row.Source.File == "" && !slices.Contains(assemblies, row.Module) {
			assemblies = append(assemblies, row.Module)
			m.warnings = append(m.warnings, fmt.Sprintf("%[1]s.pdb is missing, not portable or from another build, so the systems of %[1]s.dll have no lines", row.Module))
		}
	}
}

// functionNames names the function of each class that has a row in ET's tables.
func (m *model) functionNames() map[string]string {
	var classes []string
	for _, s := range m.survey.Installed {
		classes = append(classes, s.Name)
	}
	return nameAll(classes, identifier, m.declarer.globals, script.IsFreeName)
}

func (m *model) eventNames() map[string]string {
	var classes []string
	for _, row := range m.survey.Installed {
		if row.Phase == trace.Handler {
			classes = append(classes, row.Subject)
		}
	}
	return nameAll(classes, qualified, namespace{}, anyName)
}
