// Package trace holds the one stream of events that every view is made from, and
// what is built from that stream: a [History], a [Mirror] of the tree, and trace files.
//
// An event is plain data. Nothing here can reach a world, so all of it works alike
// on a model, an attached program and a file.
package trace

import (
	"fmt"
	"slices"
	"time"

	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/value"
)

// An Event is one thing that happened.
type Event struct {
	Kind Kind
	// InTick is set from the beginning of a tick to its end.
	InTick bool
	// WhilePaused marks what a typed command did while the open calls were paused.
	WhilePaused bool
	State       State
	// Depth counts the calls around it. The call that an [Error] ends is not one of them.
	Depth int32
	// Lane is zero in a model, and for what concerns the whole of a game.
	Lane Lane
	// Tick is the lane's tick that is under way, or else its last one.
	Tick int64
	// Entity is who it happened to. The call of an event's handler, or of a callback, has none.
	Entity Who
	// System is the one that is called, fails or returns. For the other kinds it
	// is the innermost one that is running, if any.
	System *System
	// Detail is nil only for the call of a type's system.
	*Detail
}

// A Lane is one order of calls in a real game: a fiber, or else a thread. Each
// has its own ticks. Between lanes, the order of folded calls is not known.
type Lane struct {
	ID    int32
	Fiber bool
}

func (l Lane) String() string {
	if l.Fiber {
		return fmt.Sprint("fiber ", l.ID)
	}
	return fmt.Sprint("thread ", l.ID)
}

// A State is something unusual about an event.
type State uint8

// The states.
const (
	Usual State = iota
	// AlreadyDisposed and AwaitingStart are said of the entity of a call, as the call begins.
	AlreadyDisposed
	AwaitingStart
	// DisposedAndGuarded is AlreadyDisposed, for a real game's system that tests for that.
	DisposedAndGuarded
	// InsideCalls marks an error of a real game, which was thrown or logged inside
	// the open calls, if there are any, and need not have ended one.
	InsideCalls
	// EndsAtOnce marks a [Dispose] whose source will not say when it is over.
	EndsAtOnce
)

// A Detail is the part of an [Event] that depends on its [Kind], which lists the fields that it sets.
type Detail struct {
	// At is the line that the innermost call had reached, if that is known.
	At source.Place
	// By is the method of a real game that At lies in, and Pass the part of the tick that it ran in.
	By      string
	Pass    Phase
	Other   Who
	Name    string
	Message string
	// Ticket ties the call of a callback to its [Post].
	Ticket int64
	// Harmless marks a [Missing] that takes nothing away from the finding of hazards.
	Harmless bool
	// Resumed marks what the coroutine of its lane's last [Resume] has done itself, and not through a call.
	Resumed bool
	// Unsure marks a [Hazard] that the run could neither prove nor rule out.
	Unsure bool
	// Arose has the lane and the tick of a [Hazard] that could only be found later.
	Arose *Cause
	Count int64
	// Ordinal numbers the [Hazard]s of a run from 1, and is the same for the repeats of one.
	Ordinal int
	// Cycle holds the steps that repeat, for a [Hazard] that has them.
	Cycle     []string
	Elapsed   time.Duration
	Values    []value.Named
	Birth     *Birth
	Change    *Change
	Failure   *Failure
	Rules     *Rules
	Type      *Type
	Installed *System
	Fold      *Fold
	Timing    *Timing
	Hang      *Hang
	Pending   *Pending
	Use       *Use
	Waits     []Wait
}

// A Fold stands for calls that the lane's previous tick has made too. Only a tick's
// outermost systems are folded: those of depth 0 for which [System.IsOfType] holds.
type Fold struct {
	// From and Calls choose a stretch of those calls. For a [Repeat] that is all of them.
	From, Calls int
	// Ticks counts the ticks of a [Repeat].
	Ticks int64
}

// A Timing says how many calls of a system have taken an [Event]'s Elapsed together.
type Timing struct {
	Calls int64
	// First is set if they are among the system's first [TimedExactly], and not a sample of the later ones.
	First bool
}

// A Hang is what a lane is doing in a tick that has not ended.
type Hang struct {
	// Open lists the innermost of the calls that are running, outermost first.
	Open []OpenCall
	// Busy is set if new outermost calls are still being started.
	Busy bool
}

// An OpenCall is a system that is running, and its entity if it has one.
type OpenCall struct {
	System *System
	Entity Who
}

// A Birth says how an entity came to be.
type Birth struct {
	ID                int64
	Component, Pooled bool
	// InstanceID is a real game's own number for it, and SceneKind its SceneType if it is a scene.
	InstanceID int64
	SceneKind  string
	// Original is the entity that a transfer has made it a copy of.
	Original Who
	// Reused is set if the pool gave it an object that has had an earlier life, as PreviousLife.
	Reused       bool
	PreviousLife Who
	// WritesUnseen is set if Go code may write its fields before its awake is over, which no [Write] reports.
	WritesUnseen bool
}

// A Change is an assignment, or a change inside the container that a field holds.
type Change struct {
	// Value is what the field holds afterwards, unless there are Edits.
	Value   value.Value
	InPlace bool
	Edits   []value.Edit
	// Shared marks a constant, whose one copy serves all the writes of it.
	Shared bool
	// LeftOut marks one of a flood of writes, which a file does not get. It is no fact; a [Fields] event follows.
	LeftOut bool
}

// A Failure is what is known of an [Error] beyond its message.
type Failure struct {
	// Placed is set if the message starts with a file and a line.
	Placed    bool
	Backtrace []string
	// Limit names the limit that the call has passed, if any, and LimitText describes it.
	Limit, LimitText string
	// Logged is set if a real game's error was seen on its way to the log, and not as it was thrown.
	Logged bool
	// Generation is 0 among the entities that began the pass, 1 among their newcomers, and so on.
	Generation int
}

// Who names an entity, also one that is gone. The zero Who is nobody.
type Who struct {
	Type string
	// Number is shown as @7, and is never reused. The root's is 0.
	Number int64
}

// IsNobody reports whether w is the zero Who.
func (w Who) IsNobody() bool { return w.Type == "" }

// Instance makes a Who a [value.Referent].
func (w Who) Instance() int64 { return w.Number }

func (w Who) String() string {
	if w.IsNobody() {
		return "nobody"
	}
	return fmt.Sprintf("%s @%d", w.Type, w.Number)
}

// Subject is the name of the type or the published event that e is about.
func (e *Event) Subject() string {
	switch {
	case e.Kind == Publish:
		return e.Name
	case !e.Entity.IsNobody():
		return e.Entity.Type
	case e.System != nil:
		return e.System.Subject
	}
	return ""
}

// OpenCalls counts the calls that are running once e has happened.
func (e *Event) OpenCalls() int {
	if e.Kind == Call || e.Kind == Same || e.Kind == Error && e.State != InsideCalls {
		return int(e.Depth) + 1
	}
	return int(e.Depth)
}

// Concerned is the entity of a system's call or failure, or the scene of a handler's.
func (e *Event) Concerned() Who {
	if e.Entity.IsNobody() && e.Detail != nil {
		return e.Other
	}
	return e.Entity
}

// Moment reads as in "tick 3", or for a real game, "tick 3 of fiber 6".
func Moment(lane Lane, tick int64) string {
	if lane == (Lane{}) {
		return fmt.Sprint("tick ", tick)
	}
	return fmt.Sprintf("tick %d of %v", tick, lane)
}

// Self is the entity of the innermost of those calls that has one.
func Self(calls []Event) Who {
	for _, call := range slices.Backward(calls) {
		if !call.Entity.IsNobody() {
			return call.Entity
		}
	}
	return Who{}
}
