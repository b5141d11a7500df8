package engine

import (
	"slices"

	"github.com/etctl/etctl/engine/value"
)

// An Observer watches a world. Any of its functions may be nil. They run on the
// world's goroutine, and must not change the tree or keep the pointers they get.
type Observer struct {
	// Before runs when a call is about to start, before any observer's Enter.
	// If it halts the world, the call does not happen.
	Before func(*Call)
	// Enter and Leave run around a call, which is the last of [Tools.Calls].
	Enter, Leave func(*Call)
	// Wrote runs after a field is written through [EntityTools.Set] or by a script.
	// The engine cannot see what Go code writes through a pointer.
	Wrote func(*Write)
	// Notice runs for everything else.
	Notice func(*Notice)
}

// A Write is an assignment to a field, or a change inside the container that it holds.
type Write struct {
	Entity Entity
	Field  string
	// Value is what was assigned.
	Value value.Value
	// Shared is set if Value is the copy of a script's constant. All writes of that
	// constant share one copy.
	Shared bool
	// InPlace is set for a change inside the field's container, which Edits then
	// describes. Edits is empty if the field holds that container in several places, and
	// the observer must read the field instead. An observer may keep the edits.
	InPlace bool
	Edits   []value.Edit
}

// A Notice is something that happened. Its kind says which fields are set.
type Notice struct {
	Kind          NoticeKind
	Phase         Phase
	Reused        bool
	SetInGo       bool
	Entity, Other Entity
	Type          *Type
	Event         *Event
	System        *System
	Ticket        int64
	Err           error
}

// A NoticeKind says what a [Notice] is about.
type NoticeKind uint8

// The kinds of notice, each with the fields that it sets.
const (
	TickBegan      NoticeKind = iota
	TickEnded                 //
	PassBegan                 // Phase; not sent for an empty queue
	PassEnded                 // Phase
	Created                   // Entity, registered but not yet awake; Reused if from the pool; SetInGo if its creator writes fields unseen
	Reawakened                // Entity, from the pool, has run its awake systems
	Restored                  // Entity is registered; Other is its original, in a transfer
	Deserialized              // Entity is fully attached
	Moved                     // Entity, from the parent Other
	Disposed                  // Entity, as its disposal begins
	Published                 // Event, in the scene Entity
	Posted                    // System and Ticket of a callback
	CallbackDue               // Ticket of the callback that runs next
	Failed                    // System, Entity and Err
	GainedSystem              // System is the first of Type for the queued Phase
	Refused                   // Entity is being disposed, so a Type was not put under it
	UsedStale                 // Entity is gone
	TrustedStale              // Entity was asked if it is disposed; the pool gave its object to Other
	LeftBehind                // Entity, and all below it, is not in the save of Other
	DoubleMarked              // Entity is a component with both marks, in a transfer
	LostInTransfer            // Entity, and all below it, does not travel with Other
	AskedDisposed             // Entity, whose disposal has begun, was asked if it is disposed
	Redefined                 // Type has new fields
	Unlinked                  // Entity has been taken out of its parent's list, before its disposal has ended or after
	Destroyed                 // Entity, as its disposal ends: it has no parent now, but its fields are still usable; Other, if set, keeps it in its list until it is Unlinked
	Released                  // the fields of all entities destroyed so far have stopped being usable
	Dequeued                  // Entity is alive, but a pass has taken it out of the queue of Phase
	Installed                 // the tables have been rebuilt; it comes before any GainedSystem of that install
	Defined                   // Type or Event has been added; a placeholder too, although it is not listed until it has had an entity
	Configured                // the options have been replaced
)

// hooks are the functions of all observers, chained by purpose. Each is nil if no observer has it.
type hooks struct {
	any                  bool
	observers            []*Observer
	before, enter, leave func(*Call)
	wrote                func(*Write)
	notice               func(*Notice)
	// notices is a stack of the notices that are being delivered. Observers get a pointer
	// into it, so that a notice needs no allocation.
	notices []Notice
}

// Observe adds an observer after the present ones, and returns the function
// that removes it. Both are for between ticks. With no observer, watching costs nothing.
func (tools Tools) Observe(o Observer) (stop func()) {
	w := tools.world
	w.setObservers(append(slices.Clone(w.hooks.observers), &o))
	return func() {
		w.setObservers(slices.DeleteFunc(slices.Clone(w.hooks.observers), func(x *Observer) bool { return x == &o }))
	}
}

func (w *World) setObservers(observers []*Observer) {
	h := hooks{any: len(observers) > 0, observers: observers, notices: w.hooks.notices}
	for _, o := range observers {
		h.before = chain(h.before, o.Before)
		h.enter = chain(h.enter, o.Enter)
		h.leave = chain(h.leave, o.Leave)
		h.wrote = chain(h.wrote, o.Wrote)
		h.notice = chain(h.notice, o.Notice)
	}
	w.hooks = h
	w.pass.recheck()
	w.updateFastCalls()
	w.bindAll()
}

func chain[T any](first, second func(*T)) func(*T) {
	switch {
	case first == nil:
		return second
	case second == nil:
		return first
	}
	return func(v *T) {
		first(v)
		second(v)
	}
}

// Observed reports whether the world has an observer.
func (tools Tools) Observed() bool { return tools.world.hooks.any }

// Notify passes a notice to the observers. Packages that extend the engine use
// it for what only they can see.
func (tools Tools) Notify(n Notice) { tools.world.notify(n) }

func (w *World) notify(n Notice) {
	if w.hooks.notice != nil {
		w.deliver(&n)
	}
}

func (w *World) deliver(n *Notice) {
	h := &w.hooks
	top := len(h.notices)
	h.notices = append(h.notices, *n)
	h.notice(&h.notices[top])
	h.notices = h.notices[:top]
}

// NotifyWrite is [Tools.Notify] for a field that was written without [EntityTools.Set].
func (tools Tools) NotifyWrite(write *Write) {
	if wrote := tools.world.hooks.wrote; wrote != nil {
		wrote(write)
	}
}
