package target

import (
	"slices"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/debug"
)

// A position is a moment of a recorded run.
type position struct {
	// applied counts the events that have happened.
	applied int
	// before is set if the next event is a call, which is about to start.
	before bool
}

func (p position) precedes(other position) bool {
	return p.applied < other.applied || p.applied == other.applied && !p.before && other.before
}

// A cursor goes forward through the events of a run, and holds what they have
// built so far. Going back takes a new one.
type cursor struct {
	position
	events  []trace.Event
	mirror  *trace.Mirror
	history *trace.History
	hazards *hazard.Finder
	// adoptsHazards is set if they cannot be found again, so that the recorded ones stand.
	adoptsHazards bool

	// open holds the calls that were running at the last event, outermost first.
	open []trace.Event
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

func newCursor(events []trace.Event, adoptsHazards bool) *cursor {
	c := &cursor{events: events, mirror: trace.NewMirror(), adoptsHazards: adoptsHazards, listener: unheard{}}
	c.history = trace.NewHistory(c.mirror, trace.Everything)
	c.history.Listen(func(e *trace.Event) { c.listener.Event(e) })
	c.hazards = hazard.NewFinder(c.mirror, c.history)
	c.hazards.Raised = func(h *hazard.Hazard, who trace.Who) {
		c.listener.Hazard(h)
		c.hits = append(c.hits, c.checker.AtHazard(h.Kind.Name, who)...)
	}
	return c
}

// upcoming is the next event, which there must be.
func (c *cursor) upcoming() *trace.Event { return &c.events[c.applied] }

// apply makes the next event happen.
func (c *cursor) apply() *trace.Event {
	e := c.upcoming()
	c.position = position{applied: c.applied + 1}
	c.hits = c.hits[:0]
	c.noteCalls(e)
	c.mirror.Apply(e)
	switch {
	case e.Kind != trace.Hazard:
		c.history.Add(e)
		c.hazards.See(e)
	case c.adoptsHazards:
		c.hazards.Adopt(e)
	}
	if e.Kind == trace.Print {
		c.listener.Print(e.Message)
	}
	if e.Kind == trace.Restore && !e.Birth.Original.IsNobody() {
		c.checker.FollowTransfer(e.Birth.Original, e.Entity)
	}
	return e
}

func (c *cursor) noteCalls(e *trace.Event) {
	if e.Kind == trace.Call {
		c.open = append(c.open[:e.Depth], *e)
		c.calls++
		return
	}
	c.open = c.open[:e.OpenCalls()]
	if e.Kind == trace.CommandBegan && !e.WhilePaused {
		c.command = e.Message
	}
}

// arriveBeforeCall comes to just before the next event, which is a call.
func (c *cursor) arriveBeforeCall() {
	c.before = true
	c.mirror.SetNow(c.upcoming().Tick)
}

// openCalls lists the calls that are running, and the one that is about to start.
func (c *cursor) openCalls() []trace.Event {
	if !c.before {
		return c.open
	}
	call := c.upcoming()
	return append(slices.Clip(c.open[:call.Depth]), *call)
}

// self is the entity of the innermost system, or nil.
func (c *cursor) self() trace.Node {
	for _, call := range slices.Backward(c.openCalls()) {
		if !call.Entity.IsNobody() {
			return c.mirror.Find(call.Entity.Number)
		}
	}
	return nil
}

// step goes to the next position, and returns the pause that it asks for, if any.
func (c *cursor) step(stepper *debug.Stepper) *debug.Stop {
	if call := c.upcoming(); call.Kind == trace.Call && !c.before {
		c.arriveBeforeCall()
		arrived := stepper.Arrives(int(call.Depth))
		hits := append(c.checker.AtCall(call, c.self), c.checker.AtPosition(debug.Position{Call: c.calls + 1})...)
		if arrived || len(hits) > 0 {
			return &debug.Stop{Before: true, Hits: hits}
		}
		return nil
	}
	switch e := c.apply(); {
	case e.Kind == trace.Write && c.checker.Watches(e.Name):
		c.hits = append(c.hits, c.checker.Changes(func() *trace.Cause { return c.history.CauseOf(e) })...)
	case e.Kind == trace.Create || e.Kind == trace.Restore || e.Kind == trace.Fields:
		c.checker.RefreshWatches()
	}
	if len(c.hits) > 0 {
		return &debug.Stop{Hits: slices.Clone(c.hits)}
	}
	return nil
}

// inTick reports whether the present pause is in a tick.
func (c *cursor) inTick() bool {
	if c.before {
		return c.upcoming().InTick
	}
	return c.stop != nil && c.events[c.applied-1].InTick
}
