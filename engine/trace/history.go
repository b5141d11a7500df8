package trace

import (
	"iter"
	"math"

	"github.com/etctl/etctl/engine/source"
)

// How many records, writes and disposed entities a [History] keeps.
const (
	DefaultCapacity = 100_000
	// Everything is more than fits in memory.
	Everything = math.MaxInt32
)

// A History is what the events so far have told: the records, the writes to
// fields, the cause of each entity and the cost of each system.
type History struct {
	tree      Tree
	listeners []func(*Event)

	records Ring[Event]
	// topics holds one Detail for each published name, which all its records share.
	topics map[string]*Detail
	writes writeLog
	lives  lives
	costs  []*cost // by the system's number

	frames  []frame
	posters map[int64]*Cause // by ticket
	command *Command
	// commandCause is the cause of what the command itself does. It is made on first need.
	commandCause *Cause
	// commandFrom counts the records before the command, and commandCalls is set once it has made a call.
	commandFrom  int64
	commandCalls bool
	lastCalls    Span
}

// A Command is a line that the user gave.
type Command struct {
	Text   string
	Source source.Place
}

// A Span is the records that follow the one numbered After, up to Last.
type Span struct{ After, Last int64 }

// NewHistory starts an empty history of that tree, which must have taken in each
// event before the history does.
func NewHistory(tree Tree, capacity int) *History {
	h := &History{tree: tree, topics: map[string]*Detail{}, writes: newWriteLog(), lives: newLives(), posters: map[int64]*Cause{}}
	h.SetCapacity(capacity)
	return h
}

// Capacity is how many records, writes and disposed entities are kept.
func (h *History) Capacity() int { return h.records.capacity }

// SetCapacity changes the capacity, which must be positive.
func (h *History) SetCapacity(capacity int) {
	h.records.Resize(capacity)
	h.writes.resize(capacity)
	h.lives.resize(capacity)
}

// Listen passes each new event to f. The event and its [Detail] are good only
// until f returns, except for the Detail of an error or a hazard.
func (h *History) Listen(f func(*Event)) { h.listeners = append(h.listeners, f) }

// Add takes in the next event, whose depth must not exceed the number of open calls.
func (h *History) Add(e *Event) {
	if e.Kind == Call {
		h.addCall(e)
	} else {
		h.addOther(e)
	}
	for _, listen := range h.listeners {
		listen(e)
	}
}

// addCall is on the path of every call.
func (h *History) addCall(e *Event) {
	kept := h.records.Next()
	*kept = *e
	h.frames = append(h.frames[:e.Depth], frame{system: e.System, entity: e.Entity})
	h.costOf(e.System).calls++
	h.commandCalls = true
	if e.Detail == nil {
		return
	}
	kept.Detail = nil
	opened := &h.frames[e.Depth]
	opened.scene = e.Other
	if e.System.Phase == Callback {
		opened.poster = h.posters[e.Ticket]
		delete(h.posters, e.Ticket)
	}
}

func (h *History) addOther(e *Event) {
	h.frames = h.frames[:e.OpenCalls()]
	switch e.Kind {
	case Write:
		h.addWrite(e)
	case Error:
		h.costOf(e.System).failures++
		h.keep(e, e.Detail)
	case Hazard:
		h.keep(e, e.Detail)
	case Create, Restore:
		h.lives.begin(e, h.reach(e))
		h.keep(e, nil)
	case Move:
		h.keep(e, nil)
	case Dispose:
		h.lives.end(e.Entity, h.reach(e))
		h.writes.forget(e.Entity.Number)
		h.keep(e, nil)
	case Publish:
		h.reach(e) // which notes the line, for what the handlers cause
		h.keep(e, h.topic(e.Name))
	case Post:
		h.posters[e.Ticket] = h.reach(e).shortened()
	case Return:
		h.costOf(e.System).addTime(e.Elapsed)
	case TypeDefined:
		clear(h.writes.latest) // declaring it again may have replaced containers
	case CommandBegan:
		h.beginCommand(e)
	default:
	}
}

// keep stores a record with a detail that will not be reused.
func (h *History) keep(e *Event, detail *Detail) {
	kept := h.records.Next()
	*kept = *e
	kept.Detail = detail
}

func (h *History) topic(name string) *Detail {
	if h.topics[name] == nil {
		h.topics[name] = &Detail{Name: name}
	}
	return h.topics[name]
}

func (h *History) beginCommand(e *Event) {
	h.lastCalls = h.LastCalls()
	h.commandFrom, h.commandCalls = h.Len(), false
	h.command, h.commandCause = nil, nil
	if e.Message != "" {
		h.command = &Command{e.Message, e.At}
	}
}

// LastCalls spans the records of the last command that ran systems.
func (h *History) LastCalls() Span {
	if h.command != nil && h.commandCalls {
		return Span{h.commandFrom, h.Len()}
	}
	return h.lastCalls
}

// Len is the number of the last record. The first is 1.
func (h *History) Len() int64 { return h.records.count }

// Forgotten counts the oldest records, which are no longer kept.
func (h *History) Forgotten() int64 { return h.records.forgotten() }

// Records yields the kept records that follow the one numbered after, with their
// numbers. Only errors, hazards and publishes still have a [Detail]. Do not change them.
func (h *History) Records(after int64) iter.Seq2[int64, *Event] { return h.records.after(after) }
