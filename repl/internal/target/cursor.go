package target

import (
	"slices"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/debug"
)

// A place is a moment of a recorded run.
type place struct {
	// applied counts the events that have happened.
	applied int
	// inner counts the calls of the next event, a fold, that have happened too. It is never all of them.
	inner int64
	// before is set if a call comes next, and is about to start.
	before bool
}

func (p place) precedes(other place) bool {
	switch {
	case p.applied != other.applied:
		return p.applied < other.applied
	case p.inner != other.inner:
		return p.inner < other.inner
	}
	return !p.before && other.before
}

// A cursor goes forward through the events of a run, and holds what they have
// built so far. Going back takes a new one.
type cursor struct {
	place
	events  []trace.Event
	mirror  *trace.Mirror
	history *trace.History
	hazards *hazard.Finder
	// adoptsHazards is set where the facts to find them from are missing, so that the recorded ones stand.
	adoptsHazards bool
	folds         foldReader

	// last is the last event, and lanes holds how far each lane has come.
	last  *trace.Event
	lanes map[trace.Lane]*laneState
	// calls counts those that have started, and command is the last one typed outside them.
	calls   int64
	command string
	// stop is the present pause, or nil.
	stop *debug.Stop

	// While it goes forward, listener hears what happens, and hits collects the breakpoints of hazards.
	listener Listener
	checker  *debug.Checker
	hits     []debug.Hit
}

type laneState struct {
	tick int64
	// open holds the calls that were running at its last event, outermost first.
	open []trace.Event
}

func newCursor(events []trace.Event, adoptsHazards bool) *cursor {
	c := &cursor{
		events: events, mirror: trace.NewMirror(), adoptsHazards: adoptsHazards, folds: foldReader{events: events},
		last: &trace.Event{}, lanes: map[trace.Lane]*laneState{}, listener: silence{},
	}
	c.history = trace.NewHistory(c.mirror, trace.Everything)
	c.history.Listen(func(e *trace.Event) { c.listener.Event(e) })
	c.hazards = hazard.NewFinder(c.mirror, c.history)
	c.hazards.Raised = func(h *hazard.Hazard, who trace.Who) {
		c.listener.Hazard(h)
		c.hits = append(c.hits, c.checker.AtHazard(h.Kind.Name, who)...)
	}
	return c
}

func (c *cursor) lane(lane trace.Lane) *laneState {
	state := c.lanes[lane]
	if state == nil {
		state = &laneState{}
		c.lanes[lane] = state
	}
	return state
}

// upcoming is the next event, which there must be. Within a fold it is the next call.
func (c *cursor) upcoming() *trace.Event {
	e := &c.events[c.applied]
	if e.IsFold() && e.FoldedCalls() > 0 {
		return c.folds.call(c.applied, c.inner)
	}
	return e
}

// applyNext makes the next event happen, or the rest of it.
func (c *cursor) applyNext() {
	e := &c.events[c.applied]
	if e.IsFold() && c.inner > 0 {
		c.applyFolded(e.FoldedCalls())
		return
	}
	c.place = place{applied: c.applied + 1}
	c.apply(e)
}

// applyFolded makes the calls of the next event, a fold, happen up to so many.
func (c *cursor) applyFolded(upTo int64) {
	for _, part := range c.folds.parts(c.applied, c.inner, upTo) {
		c.apply(part)
	}
	c.inner, c.before = upTo, false
	if upTo == c.events[c.applied].FoldedCalls() {
		c.place = place{applied: c.applied + 1}
	}
}

func (c *cursor) apply(e *trace.Event) {
	c.hits = c.hits[:0]
	c.note(e)
	c.mirror.Apply(e)
	switch {
	case e.Kind != trace.Hazard:
		c.history.Add(e)
		c.hazards.See(e)
	case c.adoptsHazards:
		c.hazards.Adopt(e)
	}
	switch {
	case e.Kind == trace.Print:
		c.listener.Print(e.Message)
	case e.Kind == trace.Full:
		c.adoptsHazards = true
	case e.Kind == trace.Restore && !e.Birth.Original.IsNobody():
		c.checker.FollowTransfer(e.Birth.Original, e.Entity)
	case e.Kind == trace.CommandBegan && !e.WhilePaused:
		c.command = e.Message
	}
}

// note keeps track of the ticks and the open calls.
func (c *cursor) note(e *trace.Event) {
	c.last = e
	state := c.lane(e.Lane)
	state.tick = e.Tick
	switch e.Kind {
	case trace.Call:
		state.open = append(state.open[:e.Depth], *e)
		c.calls++
	case trace.Same:
		state.open = append(state.open[:0], trace.Event{Kind: trace.Call, InTick: true, Lane: e.Lane, Tick: e.Tick, System: e.System, Entity: e.Entity})
		c.calls += e.FoldedCalls()
	case trace.Repeat:
		state.open = state.open[:0]
		state.tick += e.FoldedTicks() - 1
		c.calls += e.FoldedCalls()
	default:
		state.open = state.open[:e.OpenCalls()]
	}
}

// arriveBeforeCall comes to just before the upcoming call.
func (c *cursor) arriveBeforeCall() {
	call := c.upcoming()
	c.before = true
	c.lane(call.Lane).tick = call.Tick
	c.mirror.SetNow(call.Tick)
}

// present is the call that is about to start, or else the last event.
func (c *cursor) present() *trace.Event {
	if c.before {
		return c.upcoming()
	}
	return c.last
}

// openCalls lists the calls that are running in the present event's lane, and the one that is about to start.
func (c *cursor) openCalls() []trace.Event {
	e := c.present()
	open := c.lane(e.Lane).open
	if c.before {
		return append(slices.Clip(open[:e.Depth]), *e)
	}
	return open
}

// self is the entity of the innermost system, or nil.
func (c *cursor) self() trace.Node {
	if who := trace.Self(c.openCalls()); !who.IsNobody() {
		return c.mirror.Find(who.Number)
	}
	return nil
}

// A stride is a motion forward.
type stride struct {
	to place
	// stepper counts the calls of lane.
	stepper debug.Stepper
	lane    trace.Lane
}

// advance goes to the next place at which anything may happen, and returns the pause that it asks for, if any.
func (c *cursor) advance(s *stride) *debug.Stop {
	e := &c.events[c.applied]
	hasCalls := e.IsFold() && e.FoldedCalls() > 0
	switch {
	case hasCalls && c.before:
		c.applyFolded(c.inner + 1)
		return nil
	case hasCalls && c.passFolded(s):
		return nil
	case (hasCalls || e.Kind == trace.Call) && !c.before:
		return c.considerCall(s)
	case e.Kind == trace.Write && c.checker.Watches(e.Name):
		c.hits = c.checker.AtWrite(e, c.applyNext, func() *trace.Cause { return c.history.CauseOf(e) })
	default:
		c.applyNext()
	}
	if len(c.hits) > 0 {
		return &debug.Stop{Hits: slices.Compact(slices.Clone(c.hits))}
	}
	return nil
}

// passFolded makes those calls of a fold happen at once that nothing can pause before. It reports whether there were any.
func (c *cursor) passFolded(s *stride) bool {
	fold := &c.events[c.applied]
	free := fold.FoldedCalls() - c.inner
	if s.to.applied == c.applied {
		free = s.to.inner - c.inner
	}
	isStepping := s.stepper.Steps > 0 && fold.Lane == s.lane
	if isStepping {
		free = min(free, s.stepper.Steps-1)
	}
	if !c.checker.Idle() {
		free = min(free, c.checker.CallsBeforePosition(c.calls), c.folds.callsBefore(c.applied, c.inner, c.checker.Concerns))
	}
	if free <= 0 {
		return false
	}
	if isStepping {
		s.stepper.Steps -= free
	}
	c.applyFolded(c.inner + free)
	return true
}

func (c *cursor) considerCall(s *stride) *debug.Stop {
	c.arriveBeforeCall()
	call := c.upcoming()
	arrived := call.Lane == s.lane && s.stepper.Arrives(int(call.Depth))
	hits := append(c.checker.AtCall(call, c.self), c.checker.AtPosition(debug.Position{Call: c.calls + 1})...)
	if arrived || len(hits) > 0 {
		return &debug.Stop{Before: true, Hits: hits}
	}
	return nil
}

// inTick reports whether the present pause is in a tick.
func (c *cursor) inTick() bool { return c.stop != nil && c.present().InTick }
