package engine

import (
	"cmp"
	"context"
	"log/slog"
	"runtime/debug"
	"slices"
)

// A Call is a running system, handler or callback.
type Call struct {
	System *System
	// Entity is a system's own entity, or a handler's scene. A callback has none.
	Entity Entity
}

// Calls lists the running calls of an observed world, outermost first. The
// slice is good until the next call starts or ends.
func (tools Tools) Calls() []Call { return tools.world.calls }

// Self is the entity of the innermost running system. It is zero if none runs.
func (w *World) Self() Entity {
	for i := len(w.calls) - 1; i >= 0; i-- {
		if call := w.callAt(i); call.System.Type != nil {
			return call.Entity
		}
	}
	return Entity{}
}

// callAt fills in the blank frame that stands for all the direct calls of a pass.
func (w *World) callAt(depth int) Call {
	if call := w.calls[depth]; call.System != nil {
		return call
	}
	e := w.visited()
	return Call{e.page.typ.systems[w.pass.phase][0], e}
}

// updatePlainDepth follows a change of the limit, the observers, the halt or the stack.
func (w *World) updatePlainDepth() {
	if w.hooks.any || w.halt != nil {
		w.plainDepth = 0
	} else {
		w.plainDepth = min(w.options.Limits.Nesting, cap(w.calls))
	}
}

// push opens the frame of a call that needs nothing more, and reports whether it
// has. Otherwise the caller must try enter. The two are apart so that this one is inlined.
func (w *World) push(s *System, e Entity) bool {
	depth := len(w.calls)
	if depth >= w.plainDepth {
		return false
	}
	w.calls = w.calls[:depth+1]
	w.calls[depth] = Call{s, e}
	return true
}

// enter opens the frame of any call, and reports whether the call may go ahead.
func (w *World) enter(s *System, e Entity) bool {
	depth := len(w.calls)
	if w.halt != nil {
		return false
	}
	if (depth >= w.options.Limits.Nesting || depth == cap(w.calls)) && !w.deepen() {
		return false
	}
	w.calls = w.calls[:depth+1]
	call := &w.calls[depth]
	*call = Call{s, e}
	if before := w.hooks.before; before != nil {
		before(call)
		if w.halt != nil {
			w.calls = w.calls[:depth]
			return false
		}
	}
	if enter := w.hooks.enter; enter != nil {
		enter(call)
	}
	return true
}

// deepen makes room for one more frame, or halts at the limit.
func (w *World) deepen() bool {
	if most := w.options.Limits.Nesting; len(w.calls) >= most {
		w.Tools().Halt(&LimitError{Limit: LimitNesting, Max: most})
		return false
	}
	w.calls = slices.Grow(w.calls, 1)
	w.updatePlainDepth()
	return true
}

// pop closes the innermost frame.
func (w *World) pop() {
	if w.hooks.leave != nil {
		w.leave()
	}
	w.calls = w.calls[:len(w.calls)-1]
}

// leave stays a call of its own, so that pop is small enough to be inlined.
//
//go:noinline
func (w *World) leave() { w.hooks.leave(&w.calls[len(w.calls)-1]) }

// A bound is a system with the function that calls it.
type bound[F any] struct {
	system *System
	call   F
}

// runSystems runs all of e's systems for a phase, even if one disposes e.
func (w *World) runSystems(e Entity, phase Phase) {
	for _, b := range e.page.typ.bound[phase] {
		w.invoke(b, e)
	}
}

// invoke makes one call, whose failure ends there.
func (w *World) invoke(b bound[func(Entity)], e Entity) {
	if !w.push(b.system, e) && !w.enter(b.system, e) {
		return
	}
	returned := false
	defer func() {
		if !returned {
			w.rescue(recover())
		}
	}()
	b.call(e)
	returned = true
	w.pop()
}

// rescue closes the frame of a call that has panicked with that value.
func (w *World) rescue(value any) {
	if value != nil { // nil is runtime.Goexit
		w.Fail(&PanicError{value, string(debug.Stack())})
	}
	w.pop()
}

// Fail reports that the running system, handler or callback has failed. It
// should return next; whoever triggered it carries on. During a halt failures
// are not reported, as they only echo it.
func (w *World) Fail(err error) {
	if err == nil || w.halt != nil || len(w.calls) == 0 {
		return
	}
	call := w.callAt(len(w.calls) - 1)
	w.log(call, err)
	w.notify(Notice{Kind: Failed, Entity: call.Entity, System: call.System, Err: err})
}

func (w *World) log(call Call, err error) {
	logger := cmp.Or(w.options.Logger, slog.Default())
	if !logger.Enabled(context.Background(), slog.LevelError) {
		return
	}
	attrs := []any{"system", call.System.Name, "phase", call.System.Phase.String(), "entity", call.Entity.String(), "tick", w.tick, "error", err.Error()}
	if p, ok := err.(*PanicError); ok { //nolint:errorlint // only rescue makes one, unwrapped
		attrs = append(attrs, "stack", p.Stack)
	}
	logger.Error("system failed", attrs...)
}
