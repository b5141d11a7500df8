package trace

import (
	"cmp"
	"fmt"

	"github.com/etctl/etctl/engine/source"
)

// A Cause is a call, or else a command, that did something.
type Cause struct {
	// System ran on Entity. If it is nil, Command itself did it.
	System  *System
	Entity  Who
	Command *Command // that was running; nil in a program's own loop
	Lane    Lane
	Tick    int64
	// At is the line that did it. In a real game that lies in the method By, which the system may have called.
	At source.Place
	By string
	// Outer is the call around this one, or that posted it, or its command.
	// It is nil for a system that a pass called.
	Outer *Cause
	// Awaits marks a coroutine as it stood at an await. Outer has then started it.
	Awaits bool
	// hasShortNames is set by [ShortNames], which may come upon a shared link many times.
	hasShortNames bool
	// Skipped counts the calls between this one and Outer that were not kept.
	Skipped int
	// length counts the causes that Outer leads to.
	length int
}

// String reads well after "by".
func (c *Cause) String() string {
	switch {
	case c == nil:
		return "something that is no longer known"
	case c.System != nil && c.At.File == "":
		return fmt.Sprintf("%s (%s)", c.Doer(), c.System.Describe(c.Entity))
	case c.System != nil:
		return fmt.Sprintf("%s (%s, %v)", c.Doer(), c.System.Describe(c.Entity), c.At)
	case c.By != "" && c.At.File != "":
		return fmt.Sprintf("%s (%v)", c.By, c.At)
	case c.Command == nil:
		return cmp.Or(c.By, "the program")
	case c.Command.Text == unknownCommand:
		return unknownCommand
	}
	return fmt.Sprintf("`%s` (%v)", c.Command.Text, c.At)
}

// Doer names the method or the system that did it. It is empty for a command.
func (c *Cause) Doer() string {
	if c.By == "" && c.System != nil {
		return c.System.Name
	}
	return c.By
}

// IsLoop reports whether it is one of the game's systems that a pass has called, at no known line of its own.
func (c *Cause) IsLoop() bool { return c.System != nil && c.By == "" && c.System.Phase.Queued() }

// When reads as in "tick 3".
func (c *Cause) When() string { return Moment(c.Lane, c.Tick) }

// unknownCommand stands for the commands of a trace that does not have them.
const unknownCommand = "a command"

// Root is the outermost cause of the chain.
func (c *Cause) Root() *Cause {
	for c.Outer != nil {
		c = c.Outer
	}
	return c
}

// under returns a copy that has another Outer, which may be nil.
func (c *Cause) under(outer *Cause) Cause {
	moved := *c
	moved.Outer, moved.length = outer, 0
	if outer != nil {
		moved.length = outer.length + 1
	}
	return moved
}

// shortened keeps a callback that posts itself for ever from growing its chain.
func (c *Cause) shortened() *Cause {
	const longest, keptAtRoot = 32, 8
	if c.length < longest {
		return c
	}
	short := *c
	for short.Outer.length > keptAtRoot {
		short.Skipped += 1 + short.Outer.Skipped
		short.Outer = short.Outer.Outer
	}
	short.length = short.Outer.length + 1
	return &short
}

// at returns the cause as it is at another line of its call, in the method by if that is not empty.
func (c *Cause) at(line source.Place, by string) *Cause {
	isNews := by != "" && by != c.By || line.Line > 0 && line != c.At
	if !isNews || c.System == nil && by == "" {
		return c
	}
	moved := *c
	moved.At, moved.By = line, by
	return &moved
}

// A frame is a call that is open.
type frame struct {
	system *System
	entity Who
	poster *Cause  // of a callback, a timer or a coroutine
	waiter *Waiter // of a call that has waited
	detail callDetail
	cause  *Cause // made on first need
	// resumed is set while the last thing done in the call was done by a coroutine that it has resumed.
	resumed *Cause
}

// A resumption is what a lane of a real game knows of the coroutine that it has last resumed.
type resumption struct {
	await *Cause
	// outsideCalls is as a frame's resumed, for when no call is open.
	outsideCalls *Cause
}

// Running is the system of the innermost of that many open calls, or nil for none.
func (h *History) Running(openCalls int) *System {
	if openCalls == 0 {
		return nil
	}
	return h.frames[openCalls-1].system
}

// OpenCalls lists that many of the open calls, outermost first.
func (h *History) OpenCalls(count int) []Event {
	calls := make([]Event, count)
	for depth, f := range h.frames[:count] {
		calls[depth] = Event{Kind: Call, Depth: int32(depth), Lane: h.lane, Tick: h.tick, Entity: f.entity, System: f.system, Detail: f.detail.expanded()}
	}
	return calls
}

// CauseOf is what has done e, which must be the last event.
func (h *History) CauseOf(e *Event) *Cause {
	if e.WhilePaused {
		return h.causeAt(-1)
	}
	if e.Resumed {
		return resumedCause(e, h.resumptions[e.Lane].await)
	}
	if e.OpenCalls() == 0 && e.By == "" && e.Lane != (Lane{}) {
		return &Cause{Lane: e.Lane, Tick: e.Tick}
	}
	return h.causeAt(e.OpenCalls()-1).at(e.At, e.By)
}

// resumedCause leaves out the calls that are open: they have only completed what the coroutine was waiting for.
func resumedCause(e *Event, await *Cause) *Cause {
	cause := &Cause{Lane: e.Lane, Tick: e.Tick, At: e.At, By: e.By, Outer: await}
	if await != nil {
		cause.length = await.length + 1
	}
	return cause
}

// Cause is the innermost of that many open calls, or the command for none. The
// call is at that line, unless the line is zero.
func (h *History) Cause(openCalls int, line source.Place) *Cause {
	return h.causeAt(openCalls-1).at(line, "")
}

// noteCause is [History.CauseOf], and also notes the line for the calls that e leads to.
func (h *History) noteCause(e *Event) *Cause {
	cause := h.CauseOf(e)
	if e.Resumed {
		h.noteResumed(e, cause)
		return cause
	}
	if len(h.resumptions) > 0 {
		h.noteResumed(e, nil)
	}
	if cause.System != nil {
		h.frames[e.Depth-1].cause = cause
	} else {
		h.commandCause = cause
	}
	return cause
}

func (h *History) noteResumed(e *Event, cause *Cause) {
	if e.Depth > 0 {
		h.frames[e.Depth-1].resumed = cause
	} else {
		h.resumptions[e.Lane] = resumption{h.resumptions[e.Lane].await, cause}
	}
}

// resumedAround is the coroutine that has last acted just outside the call at that depth, or nil.
func (h *History) resumedAround(depth int) *Cause {
	if depth > 0 {
		return h.frames[depth-1].resumed
	}
	return h.resumptions[h.lane].outsideCalls
}

// causeAt takes the depth of an open call, or -1 for the command.
func (h *History) causeAt(depth int) *Cause {
	if depth < 0 {
		return h.causeOfCommand()
	}
	f := &h.frames[depth]
	if f.cause != nil {
		return f.cause
	}
	cause := &Cause{System: f.system, Entity: f.entity, Command: h.command, Lane: h.lane, Tick: h.tick, At: f.system.Source}
	switch phase := f.system.Phase; {
	case phase == Callback || f.poster != nil:
		cause.Outer = f.poster
	case phase.Queued():
	case depth == 0 && h.lane != (Lane{}) && !phase.followsAnAction(): // the game's own loop has called it
	case phase.followsAnAction() && h.resumedAround(depth) != nil:
		cause.Outer = h.resumedAround(depth)
	default:
		cause.Outer = h.causeAt(depth - 1)
	}
	if cause.Outer != nil {
		cause.length = cause.Outer.length + 1
	}
	f.cause = cause
	return cause
}

func (h *History) causeOfCommand() *Cause {
	if h.commandCause == nil || h.commandCause.Tick != h.tick || h.commandCause.Lane != h.lane {
		h.commandCause = &Cause{Command: h.command, Lane: h.lane, Tick: h.tick}
		if h.command != nil {
			h.commandCause.At = h.command.Source
		}
	}
	return h.commandCause
}
