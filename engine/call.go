package engine

import (
	"cmp"
	"context"
	"log/slog"
	"runtime/debug"
)

// A Call is a running system, handler or callback.
type Call struct {
	System *System
	// Entity is a system's own entity, or else the scene that the call runs in.
	Entity Entity
}

// Calls lists the running calls of an observed world, outermost first. The
// slice is good until the next call starts or ends.
func (tools Tools) Calls() []Call { return tools.world.calls[:tools.world.depth] }

// updateFastCalls must be called whenever the nesting limit, the observers, the halt
// or the capacity of the call stack has changed.
func (w *World) updateFastCalls() {
	if w.hooks.any || w.halt != nil {
		w.fastCalls = nil
	} else {
		w.fastCalls = w.calls[:min(w.options.Limits.Nesting, len(w.calls))]
	}
}

// push is the fast way to begin a call. It does nothing, and returns false, if the world
// is observed or halted or the stack is full. The caller must then try enter. The two
// are separate functions so that this one is inlined.
func (w *World) push(s *System, e Entity) bool {
	depth := w.depth
	if uint(depth) >= uint(len(w.fastCalls)) {
		return false
	}
	w.fastCalls[depth] = Call{s, e}
	w.depth = depth + 1
	return true
}

// pushBlank begins the one call that stands for all those of an unobserved pass.
func (w *World) pushBlank() {
	w.calls[0] = Call{}
	w.depth = 1
}

// enter begins a call in any state of the world, and tells the observers. It returns
// false if a halt or the nesting limit prevents the call.
func (w *World) enter(s *System, e Entity) bool {
	depth := w.depth
	if w.halt != nil {
		return false
	}
	if (depth >= w.options.Limits.Nesting || depth == len(w.calls)) && !w.growCalls() {
		return false
	}
	w.depth = depth + 1
	call := &w.calls[depth]
	*call = Call{s, e}
	if before := w.hooks.before; before != nil {
		before(call)
		if w.halt != nil {
			w.depth = depth
			return false
		}
	}
	if enter := w.hooks.enter; enter != nil {
		enter(call)
	}
	return true
}

// growCalls makes room for one more call on the stack. At the nesting limit it halts the
// world instead, and returns false.
func (w *World) growCalls() bool {
	if most := w.options.Limits.Nesting; w.depth >= most {
		w.Tools().Halt(&LimitError{Limit: LimitNesting, Max: most})
		return false
	}
	w.calls = append(w.calls, make([]Call, len(w.calls))...)
	w.updateFastCalls()
	return true
}

// pop ends the innermost call.
func (w *World) pop() {
	if w.hooks.leave != nil {
		w.leave()
	}
	w.depth--
}

// leave tells the observers that the innermost call is ending. It is kept out of line so
// that pop is small enough to be inlined.
//
//go:noinline
func (w *World) leave() { w.hooks.leave(&w.calls[w.depth-1]) }

// runSystems runs all of e's systems for a phase, even if one disposes e.
func (w *World) runSystems(e Entity, phase Phase) {
	for _, call := range e.page.typ.callers[phase] {
		call(w, e)
	}
}

// invoke makes one call that is no entity's system. If it panics, the failure is reported
// and invoke returns normally.
func (w *World) invoke(s *System, scene Entity, fn func()) {
	if !w.push(s, scene) && !w.enter(s, scene) {
		return
	}
	returned := false
	defer func() {
		if !returned {
			w.popAfterPanic(recover())
		}
	}()
	fn()
	returned = true
	w.pop()
}

// popAfterPanic reports and ends the innermost call, which has panicked with that value.
// The value is nil if the call ended by runtime.Goexit.
func (w *World) popAfterPanic(value any) {
	if value != nil {
		w.Fail(&PanicError{value, string(debug.Stack())})
	}
	w.pop()
}

// Fail reports that the running system, handler or callback has failed. It should return
// next; whoever triggered it carries on. Failures during a halt are not reported, since
// the halt has caused them.
func (w *World) Fail(err error) {
	if err == nil || w.halt != nil || w.depth == 0 {
		return
	}
	call := w.callAt(w.depth - 1)
	w.log(call, err)
	w.notify(Notice{Kind: Failed, Entity: call.Entity, System: call.System, Err: err})
}

func (w *World) log(call Call, err error) {
	logger := cmp.Or(w.options.Logger, slog.Default())
	if !logger.Enabled(context.Background(), slog.LevelError) {
		return
	}
	attrs := []any{"system", call.System.Name, "phase", call.System.Phase.String(), "entity", call.Entity.String(), "tick", w.tick, "error", err.Error()}
	if p, ok := err.(*PanicError); ok { //nolint:errorlint // only popAfterPanic makes one, unwrapped
		attrs = append(attrs, "stack", p.Stack)
	}
	logger.Error("system failed", attrs...)
}
