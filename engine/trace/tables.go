package trace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/value"
)

// A Phase says when a system runs. A game may have phases of its own.
type Phase string

// ET's phases, and those that label the calls which are not a type's.
const (
	Awake       Phase = "awake"
	Deserialize Phase = "deserialize"
	Start       Phase = "start"
	Update      Phase = "update"
	LateUpdate  Phase = "late_update"
	Load        Phase = "load"
	Changed     Phase = "change"
	Destroy     Phase = "destroy"
	Handler     Phase = "event"
	Callback    Phase = "post"
	Message     Phase = "message"
	Timer       Phase = "timer"
	Invoke      Phase = "invoke"
	Coroutine   Phase = "coroutine"
)

// Phases lists ET's eight phases in the order of an entity's life.
func Phases() []Phase {
	return []Phase{Awake, Deserialize, Start, Update, LateUpdate, Load, Changed, Destroy}
}

// QueuedPhases lists the phases that have a queue.
func QueuedPhases() []Phase { return []Phase{Start, Update, LateUpdate, Load} }

// Queued reports whether a pass calls the systems of this phase.
func (p Phase) Queued() bool { return p == Start || p == Update || p == LateUpdate || p == Load }

// followsAnAction reports whether its calls come straight after a creation, a disposal or a publish.
func (p Phase) followsAnAction() bool {
	return p == Awake || p == Deserialize || p == Destroy || p == Handler
}

func (p Phase) String() string { return string(p) }

// A System describes a system, a handler or a callback. It never changes, and
// each source has only one for each, so pointers to it can be compared.
type System struct {
	// Number is a small positive number that no other system of its run has.
	Number int
	Name   string
	Phase  Phase
	// Subject is the name of its type, or of the event, message or argument that it handles.
	Subject string
	Module  string
	// SceneKind, if set, limits a handler to events published in such scenes.
	SceneKind string
	// Key is the number under which a real game invokes it.
	Key    string
	Source source.Place
	// Path is the whole name of the file, if Source has a short one.
	Path string
	// Code holds the first lines of a script's function, from Source on.
	Code string
}

// IsOfType reports whether it is one of a type's systems, and not a handler of any kind or a callback.
func (s *System) IsOfType() bool {
	return s.Phase != Handler && s.Phase != Callback && s.Phase != Message && s.Phase != Timer && s.Phase != Invoke && s.Phase != Coroutine
}

// Describe says what the system does on self, as in "update of Unit @3".
func (s *System) Describe(self Who) string {
	switch s.Phase {
	case Handler:
		return "handler of " + s.Subject
	case Callback:
		return "posted callback"
	case Coroutine:
		return "coroutine"
	case Timer:
		return strings.TrimSuffix(fmt.Sprint("timer of ", self), " of nobody")
	case Message, Invoke:
		return strings.TrimSuffix(fmt.Sprintf("%v %s to %v", s.Phase, s.Subject, self), " to nobody")
	default:
		return fmt.Sprintf("%v of %v", s.Phase, self)
	}
}

// SceneType is the name of the type of scenes, of which the root is one.
const SceneType = "Scene"

// sceneKindField is where a scene has its kind, such as Map.
const sceneKindField = "Kind"

// A Mark says how entities of a type are saved and transferred.
type Mark string

// The marks of a model's types.
const (
	Serialize   Mark = "serialize"
	Transfer    Mark = "transfer"
	Unsaved     Mark = "unsaved"
	Placeholder Mark = "placeholder" // known only from a stored document
)

// A Type describes an entity type. Declaring it again makes a new one.
type Type struct {
	Name string
	// FullName is a real game's name for it, with its namespace.
	FullName string
	Fields   []Field
	// Marks are a real game's C# interfaces. Base and Abstract are only such a game's.
	Marks    []Mark
	Base     string
	Abstract bool
	// Source is where it is declared, if that is known.
	Source source.Place
	// InGo marks a type whose fields Go code writes, which no event reports.
	InGo bool
}

// A Field is a declared field of a [Type].
type Field struct {
	Name    string
	Default value.Value
	// Form is [Transient], long, float32, pairs or empty.
	Form string
}

// Transient is the form of a field that is not saved.
const Transient = "transient"

// Has reports whether the type has the mark.
func (t *Type) Has(mark Mark) bool { return slices.Contains(t.Marks, mark) }

// Field finds a declared field. It returns nil if there is none.
func (t *Type) Field(name string) *Field {
	for i := range t.Fields {
		if t.Fields[i].Name == name {
			return &t.Fields[i]
		}
	}
	return nil
}

// A Topic is an event that can be published, with its handlers in run order.
type Topic struct {
	Name     string
	Handlers []*System
}

// Rules are what the profile and the source decide about the way that a tree is shown.
type Rules struct {
	// Profile names the ET release, which says how Ids are packed.
	Profile string
	// ChildrenByID is set if children are in the order of their Ids, and not as they were added.
	ChildrenByID bool
	// Checked is set if a real game's uses of entities are checked, and HasValues if their fields are recorded.
	Checked, HasValues bool
}
