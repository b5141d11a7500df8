package trace

import (
	"math"
	"slices"

	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/value"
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

	// records also holds the folds, and count counts the records that all of them stand for.
	records recordLog
	count   int64
	// topics holds one Detail for each published name, which all its records share.
	topics map[string]*Detail
	writes writeLog
	lives  lives
	costs  []*cost // by the system's number
	census census
	waits  []Wait
	// lacksLaterWaits is set from a [Full] to the next [Waiting].
	lacksLaterWaits bool

	// lane and tick are those of the last event. Frames holds that lane's open calls, and otherFrames the other lanes'.
	lane        Lane
	tick        int64
	frames      []frame
	otherFrames map[Lane][]frame
	resumptions map[Lane]resumption
	hasFolds    bool
	posters     map[int64]*Cause // by ticket
	// waiters and holds are a model's, by ticket too.
	waiters, holds map[int64]*Waiter
	command        *Command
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
	h := &History{
		tree: tree, topics: map[string]*Detail{}, writes: newWriteLog(), lives: newLives(), census: newCensus(),
		posters: map[int64]*Cause{}, waiters: map[int64]*Waiter{}, holds: map[int64]*Waiter{},
		otherFrames: map[Lane][]frame{}, resumptions: map[Lane]resumption{},
	}
	h.SetCapacity(capacity)
	return h
}

// Capacity is how many records, writes and disposed entities are kept.
func (h *History) Capacity() int { return h.records.capacity }

// SetCapacity changes the capacity, which must be positive.
func (h *History) SetCapacity(capacity int) {
	h.records.resize(capacity)
	h.writes.resize(capacity)
	h.lives.resize(capacity)
}

// Reserve makes room for so many records, for a caller that knows how many will come.
func (h *History) Reserve(records int) { h.records.reserve(records) }

// Listen passes each new event to f. The event and its [Detail] are good only
// until f returns.
func (h *History) Listen(f func(*Event)) { h.listeners = append(h.listeners, f) }

// Add takes in the next event, whose depth must not exceed the number of open calls.
// It keeps the [Detail] of an error, a hazard or a fold. A history that is given
// folds can be asked for its records only as long as it has forgotten none.
func (h *History) Add(e *Event) {
	if e.Lane != h.lane {
		h.otherFrames[h.lane] = h.frames
		h.lane, h.frames = e.Lane, h.otherFrames[e.Lane]
	}
	h.tick = e.Tick
	switch e.Kind {
	case Call:
		h.addCall(e)
	case Write:
		h.frames = h.frames[:e.Depth]
		h.addWrite(e)
	default:
		h.addOther(e)
	}
	for _, listen := range h.listeners {
		listen(e)
	}
}

// addCall is on the path of every call.
func (h *History) addCall(e *Event) {
	h.records.add(e)
	h.count++
	h.costOf(e.System).calls++
	h.commandCalls = true
	opened := h.openFrame(int(e.Depth), e)
	if e.Detail == nil {
		return
	}
	opened.detail = callDetail{scene: e.Other}
	switch {
	case e.Pending != nil:
		opened.waiter, opened.poster = h.endWait(e)
		opened.detail = callDetail{pending: e.Pending}
	case e.System.Phase == Handler:
		opened.detail.values = withoutContainers(e.Values)
	case e.System.Phase == Callback:
		opened.poster = h.posters[e.Ticket]
		delete(h.posters, e.Ticket)
		return
	default:
		return
	}
	if !opened.detail.isEmpty() {
		h.records.addDetail().call = opened.detail
	}
}

// openFrame makes a call the innermost open one, inside so many others.
func (h *History) openFrame(depth int, call *Event) *frame {
	if depth == cap(h.frames) {
		h.frames = append(h.frames, frame{})
	}
	h.frames = h.frames[:depth+1]
	opened := &h.frames[depth]
	*opened = frame{}
	opened.system = call.System
	opened.entity = call.Entity
	return opened
}

// BriefValue gives a value that an event carries as the views of calls do.
func BriefValue(v value.Value) string {
	const longest = 40
	if v.Kind() == value.KindOpaque {
		return v.Text()
	}
	return v.Brief(longest)
}

// withoutContainers keeps only the [BriefValue] of each list and dict, so that a record stays small.
func withoutContainers(values []value.Named) []value.Named {
	isContainer := func(v value.Named) bool { return v.Value.Kind() == value.KindList || v.Value.Kind() == value.KindDict }
	if !slices.ContainsFunc(values, isContainer) {
		return values
	}
	values = slices.Clone(values)
	for i, v := range values {
		if isContainer(v) {
			values[i].Value = value.Opaque(BriefValue(v.Value))
		}
	}
	return values
}

func (h *History) addOther(e *Event) {
	if e.IsFold() {
		h.addFold(e)
		return
	}
	h.frames = h.frames[:e.OpenCalls()]
	switch e.Kind {
	case Error:
		if e.System != nil {
			h.costOf(e.System).failures++
		}
		h.keep(e, e.Detail)
	case Hazard:
		h.keep(e, e.Detail)
	case Create, Restore:
		h.lives.begin(e, h.noteCause(e))
		h.census.count(e, +1)
		h.keep(e, nil)
	case Move:
		h.keep(e, nil)
	case Dispose:
		h.lives.end(e.Entity, h.noteCause(e))
		h.census.count(e, -1)
		h.writes.forget(e.Entity.Number)
		h.keep(e, nil)
	case Publish:
		h.noteCause(e) // for what the handlers cause
		h.keep(e, h.topic(e.Name))
	case Post:
		h.posters[e.Ticket] = h.noteCause(e).shortened()
	case WaitBegan:
		h.beginWait(e)
	case TimerStopped:
		delete(h.waiters, e.Ticket)
	case Locked:
		h.holds[e.Ticket] = &Waiter{Pending: *e.Pending, Ticket: e.Ticket, Cause: h.noteCause(e)}
	case Unlocked:
		delete(h.holds, e.Ticket)
	case Resume:
		h.resumptions[e.Lane] = resumption{e.Waits[0].Await, h.resumptions[e.Lane].outsideCalls}
	case Waiting:
		h.waits = e.Waits
		h.lacksLaterWaits = false
	case Full:
		h.census.hasEnded = true
		h.lacksLaterWaits = true
	case Return:
		cost := h.costOf(e.System)
		cost.addTime(e.Elapsed, Timing{Calls: 1, First: cost.calls <= TimedExactly})
	case Time:
		h.costOf(e.System).addTime(e.Elapsed, *e.Timing)
	case TypeDefined:
		clear(h.writes.latest) // declaring it again may have replaced containers
	case CommandBegan:
		h.beginCommand(e)
	default:
	}
}

// keep stores a record with a detail that will not be reused.
func (h *History) keep(e *Event, detail *Detail) {
	h.records.add(e)
	h.count++
	if detail != nil {
		h.records.addDetail().whole = detail
	}
}

// addFold leaves the counting of each system's calls until somebody asks.
func (h *History) addFold(e *Event) {
	h.records.add(e)
	h.records.addDetail().whole = e.Detail
	h.count += e.FoldedCalls()
	h.hasFolds = true
	h.census.advance(e.LastTick())
	h.frames = h.frames[:0]
	if e.Kind == Same {
		h.openFrame(0, e)
	}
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
func (h *History) Len() int64 { return h.count }

// Forgotten counts the oldest records, which are no longer kept.
func (h *History) Forgotten() int64 { return h.records.forgotten() }

// OldestTick is that of the oldest record that is kept.
func (h *History) OldestTick() int64 {
	for _, oldest := range h.records.after(0) {
		return oldest.tick
	}
	return 0
}
