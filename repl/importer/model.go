package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/probe"
	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
)

const (
	entityClass = "ET.Entity"
	sceneClass  = "ET.Scene"

	serializeMark trace.Mark = "ET.ISerializeToEntity"
	transferMark  trace.Mark = "ET.ITransfer"
)

// A model is what a module will say about a game.
type model struct {
	survey   *probe.Survey
	declarer declarer
	types    []*entityType
	events   []*event
	problems []problem
	leftOut  []omission
	// warnings say what the whole module lacks.
	warnings []string
}

// An entityType is a class that can have entities.
type entityType struct {
	name    string
	class   *probe.Class
	fields  []field
	systems []*function
	// remarks say how the model differs from ET, and what would fail there.
	remarks []string
}

// An omission is something that the game has, and the module lacks.
type omission struct {
	// kind is a countable noun, and reason is the same for all of a kind.
	kind, reason string
	name, detail string
	source       source.Place
}

func newModel(survey *probe.Survey) *model {
	m := &model{survey: survey, declarer: declarer{release: survey.Release, globals: namespace{}, names: map[string]string{}}}
	m.addTypes()
	m.addFunctions()
	m.addFields()
	if !survey.HasDriver {
		m.warnings = append(m.warnings, "the game does not use MongoDB.Bson, so all fields are transient")
	}
	isExplained := slices.ContainsFunc(survey.Classes, func(c *probe.Class) bool { return c.Failure != "" })
	if survey.RegisterFailure != "" && !isExplained {
		m.warnings = append(m.warnings, survey.RegisterFailure+"; so the stored types may be wrong")
	}
	return m
}

// storedName is a class's _t.
func storedName(c *probe.Class) string { return cmp.Or(c.Discriminator, bare(c.Name)) }

func (m *model) addTypes() {
	for _, c := range m.survey.Classes {
		hasSystems := slices.ContainsFunc(m.survey.Installed, func(s *trace.System) bool { return s.IsOfType() && s.Subject == c.Name })
		switch {
		case c.Name == entityClass && (!hasSystems || c.Abstract):
		case c.Generic:
			m.leaveOut(omission{kind: "generic type", reason: "a model has no type arguments", name: c.Name})
			if m.isStored(c) && !c.Abstract {
				m.problems = append(m.problems, genericProblem(c))
			}
		case c.Abstract:
			m.leaveOut(omission{kind: "abstract type", reason: "only subclasses have entities, and they have the inherited fields", name: c.Name})
		default:
			m.types = append(m.types, &entityType{class: c})
		}
	}
	m.nameTypes()
}

func (m *model) leaveOut(o omission) { m.leftOut = append(m.leftOut, o) }

// nameTypes names each type as documents do. Of several with one _t, only a single stored one can keep it.
func (m *model) nameTypes() {
	sharing := map[string][]*probe.Class{}
	for _, t := range m.types {
		sharing[storedName(t.class)] = append(sharing[storedName(t.class)], t.class)
	}
	taken := namespace{engine.SceneType: true}
	for _, t := range m.types {
		name := storedName(t.class)
		var others []string
		isRivalled := name == engine.SceneType
		for _, other := range sharing[name] {
			if other != t.class {
				others = append(others, other.Name)
				isRivalled = isRivalled || m.isStored(other) || !m.isStored(t.class)
			}
		}
		switch {
		case t.class.Name == sceneClass:
			t.name = engine.SceneType
			continue
		case isRivalled || name != qualified(name):
			t.name = taken.claim(qualified(t.class.Name), anyName)
			t.remarks = append(t.remarks, fmt.Sprintf("ET stores it as %q, which cannot be its name here.", name))
		default:
			t.name = taken.claim(name, anyName)
		}
		if len(others) > 0 && m.survey.HasDriver {
			m.addProblem(t, sameNameProblem(t.class, others))
		}
	}
}

// addProblem is for one that does harm when the type is stored.
func (m *model) addProblem(t *entityType, p problem) {
	if !m.isStored(t.class) {
		p.onlyIfStored = t.class
	}
	m.problems = append(m.problems, p)
	if p.member == "" {
		t.remarks = append(t.remarks, "Fails in ET if stored: "+p.name+".")
	}
}

func (m *model) addFields() {
	for _, t := range m.types {
		if t.class.Name == sceneClass {
			m.leaveOutSceneMembers(t.class)
			continue
		}
		if t.class.Failure != "" {
			p := mappingProblem(t.class)
			m.problems = append(m.problems, p)
			t.remarks = append(t.remarks, "ET cannot store it ("+p.name+"), so all its fields are transient here.")
		}
		if isScene(t.class) {
			t.remarks = append(t.remarks, "In ET it is a scene. Here only Scene is one.")
		}
		taken := namespace{}
		for _, member := range t.class.Members {
			switch {
			case !member.Stored:
				t.fields = append(t.fields, transient(member, taken))
			case slices.Contains(treeKeys, member.Key) || member.Key == "" || taken[member.Key]:
				m.addProblem(t, reservedKeyProblem(t.class.Name, member))
				m.leaveOut(omission{kind: "field", reason: "its key is taken", name: t.class.Name + "." + member.Name})
			default:
				taken[member.Key] = true
				t.fields = append(t.fields, m.storedField(t, member))
			}
		}
	}
}

func (m *model) storedField(t *entityType, member probe.Member) field {
	f := m.declarer.stored(member)
	var names []string
	for _, p := range memberProblems(t.class.Name, member, m.survey.Release) {
		m.addProblem(t, p)
		names = append(names, p.name)
	}
	if len(names) > 0 {
		slices.Sort(names)
		f.remarks = append(f.remarks, "fails in ET if stored: "+strings.Join(slices.Compact(names), ", "))
	}
	return f
}

// leaveOutSceneMembers lists those that etctl's Scene, with its Name and Kind, has nothing for.
func (m *model) leaveOutSceneMembers(scene *probe.Class) {
	for _, member := range scene.Members {
		if member.Name != "Name" && member.Name != "SceneType" {
			m.leaveOut(omission{
				kind: "Scene field", reason: "Scene is built in, with Name and Kind", name: scene.Name + "." + member.Name, detail: spell(member.Form.Type),
			})
		}
	}
}

func isScene(c *probe.Class) bool {
	return c.Base == sceneClass || slices.Contains(c.Marks, "ET.IScene")
}

// marks lists the interfaces that a class has beyond those of every entity.
func (m *model) marks(c *probe.Class) (spelled []string) {
	var common []trace.Mark
	if entity := m.class(entityClass); entity != nil {
		common = entity.Marks
	}
	for _, mark := range c.Marks {
		if !slices.Contains(common, mark) {
			spelled = append(spelled, spell(string(mark)))
		}
	}
	return spelled
}
