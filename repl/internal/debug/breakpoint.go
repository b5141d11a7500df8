package debug

import (
	"regexp"
	"slices"
	"sync"

	"github.com/etctl/etctl/engine/trace"
)

// A Kind says what a [Breakpoint] waits for.
type Kind uint8

// The kinds of breakpoint.
const (
	OnType Kind = iota
	OnEntity
	OnEvent
	OnHazard
	OnField
	OnPosition
	OnFunction
)

// A Breakpoint names its target by name or number, so that it outlives a replay.
type Breakpoint struct {
	ID    int
	Owner int // whose it is, where several people are attached
	Kind  Kind
	// Label describes it to the user.
	Label string
	// Name is a type, an event, a field or a hazard; "" is any hazard.
	Name string
	// Keys narrow a watch to one entry of its field.
	Keys Keys
	// Functions holds the names of the systems, handlers or other calls that it is for.
	Functions []string
	// Entities holds an entity's number, and those of its transferred copies. Whose is that entity as the Label has it.
	Entities  []int64
	Whose     string
	Phases    []trace.Phase // none means all
	Condition string
	Position  Position
	Hits      int
}

var namesEvent = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bevent\b`) })

func (b *Breakpoint) matches(call *trace.Event) bool {
	s := call.System
	if len(b.Phases) > 0 && !slices.Contains(b.Phases, s.Phase) {
		return false
	}
	switch b.Kind {
	case OnType:
		return call.Entity.Type == b.Name
	case OnEntity:
		return !call.Entity.IsNobody() && slices.Contains(b.Entities, call.Entity.Number)
	case OnEvent:
		return !s.IsOfType() && s.Subject == b.Name
	case OnFunction:
		// A handler's event is over by the time that the handler is resumed.
		lacksEvent := s.Phase == trace.Coroutine && namesEvent().MatchString(b.Condition)
		return slices.Contains(b.Functions, s.Name) && !lacksEvent
	default:
		return false
	}
}

// Breakpoints is a numbered list of them. The zero value is empty.
type Breakpoints struct {
	list []*Breakpoint
	last int
}

// Add numbers a breakpoint and adds it.
func (b *Breakpoints) Add(point *Breakpoint) {
	b.last++
	point.ID = b.last
	b.list = append(b.list, point)
}

// All lists the breakpoints. Do not change the slice.
func (b *Breakpoints) All() []*Breakpoint { return b.list }

// Delete removes those that match, and counts them.
func (b *Breakpoints) Delete(match func(*Breakpoint) bool) int {
	before := len(b.list)
	b.list = slices.DeleteFunc(slices.Clone(b.list), match)
	return before - len(b.list)
}

// A Hit is a breakpoint that causes a pause.
type Hit struct {
	*Breakpoint
	// Detail gives a watch's old and new values and the writer, a hazard, or the
	// error of a condition.
	Detail string
}

// A Stop is a pause.
type Stop struct {
	// Before is set if the last of the open calls has not started yet.
	Before bool
	Hits   []Hit
}

// Count adds the stop to the hits of its breakpoints.
func (s *Stop) Count() {
	for _, hit := range s.Hits {
		hit.Hits++
	}
}

// A Stepper counts the calls up to the one before which a step pauses.
type Stepper struct {
	// Steps is how many calls are left. With 0, it never pauses.
	Steps int64
	// MaxDepth, if set, leaves out the calls that have as many around them, or more.
	MaxDepth int
}

// Arrives takes the depth of the call that is about to start, and reports whether to pause before it.
func (s *Stepper) Arrives(depth int) bool {
	if s.Steps == 0 || s.MaxDepth > 0 && depth >= s.MaxDepth {
		return false
	}
	s.Steps--
	return s.Steps == 0
}
