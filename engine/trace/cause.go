package trace

import (
	"fmt"

	"github.com/etctl/etctl/engine/source"
)

// A Cause is a call, or else a command, that did something.
type Cause struct {
	// System ran on Entity. If it is nil, Command itself did it.
	System  *System
	Entity  Who
	Command *Command // that was running; nil in a program's own loop
	Tick    int64
	At      source.Place
	// Outer is the call around this one, or that posted it, or its command.
	// It is nil for a system that a pass called.
	Outer *Cause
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
		return fmt.Sprintf("%s (%s)", c.System.Name, c.System.Capacity(c.Entity))
	case c.System != nil:
		return fmt.Sprintf("%s (%s, %v)", c.System.Name, c.System.Capacity(c.Entity), c.At)
	case c.Command == nil:
		return "the program"
	case c.Command.Text == unknownCommand:
		return unknownCommand
	}
	return fmt.Sprintf("`%s` (%v)", c.Command.Text, c.At)
}

// unknownCommand stands for the commands of a trace that does not have them.
const unknownCommand = "a command"

// Root is the outermost cause of the chain.
func (c *Cause) Root() *Cause {
	for c.Outer != nil {
		c = c.Outer
	}
	return c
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

// at returns the cause as it is at another line of its call.
func (c *Cause) at(line source.Place) *Cause {
	if c.System == nil || line.Line == 0 || line == c.At {
		return c
	}
	moved := *c
	moved.At = line
	return &moved
}

// A frame is a call that is open.
type frame struct {
	system *System
	entity Who
	scene  Who    // of a handler
	poster *Cause // of a callback
	cause  *Cause // made on first need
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
		calls[depth] = Event{Kind: Call, Depth: int32(depth), Tick: h.tree.Now(), Entity: f.entity, System: f.system, Detail: &Detail{Other: f.scene}}
	}
	return calls
}

// CauseOf is what has done e, which must be the last event.
func (h *History) CauseOf(e *Event) *Cause {
	if e.WhilePaused {
		return h.causeAt(-1)
	}
	return h.Cause(e.OpenCalls(), e.At)
}

// Cause is the innermost of that many open calls, or the command for none. The
// call is at that line, unless the line is zero.
func (h *History) Cause(openCalls int, line source.Place) *Cause {
	return h.causeAt(openCalls - 1).at(line)
}

// reach is [History.CauseOf], and also notes the line for the calls that e leads to.
func (h *History) reach(e *Event) *Cause {
	cause := h.CauseOf(e)
	if cause.System != nil {
		h.frames[e.Depth-1].cause = cause
	}
	return cause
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
	cause := &Cause{System: f.system, Entity: f.entity, Command: h.command, Tick: h.tree.Now(), At: f.system.Source}
	switch phase := f.system.Phase; {
	case phase == Callback:
		cause.Outer = f.poster
	case !phase.Queued():
		cause.Outer = h.causeAt(depth - 1)
	}
	if cause.Outer != nil {
		cause.length = cause.Outer.length + 1
	}
	f.cause = cause
	return cause
}

func (h *History) causeOfCommand() *Cause {
	tick := h.tree.Now()
	if h.commandCause == nil || h.commandCause.Tick != tick {
		h.commandCause = &Cause{Command: h.command, Tick: tick}
		if h.command != nil {
			h.commandCause.At = h.command.Source
		}
	}
	return h.commandCause
}
