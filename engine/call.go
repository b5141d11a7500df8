package engine

import (
	"log/slog"
	"runtime/debug"
)

// A Call is a running system, handler or callback.
type Call struct {
	System *System
	// Entity is a system's own entity, or a handler's scene. A callback has none.
	Entity Entity
}

// Calls lists the running calls of an observed world, outermost first. The
// slice is good until the next call starts or ends.
func (w *World) Calls() []Call { return w.calls }

// direct reports whether the outermost call has no frame. See [pass.framed].
func (w *World) direct() bool { return w.pass.active && !w.pass.framed && w.pass.at >= 0 }

func (w *World) depth() int {
	if w.direct() {
		return len(w.calls) + 1
	}
	return len(w.calls)
}

// Self is the entity of the innermost running system. It is zero if none runs.
func (w *World) Self() Entity {
	for i := len(w.calls) - 1; i >= 0; i-- {
		if call := &w.calls[i]; call.System.Type != nil {
			return call.Entity
		}
	}
	if w.direct() {
		return w.visited()
	}
	return Entity{}
}

// runSystems runs all of e's systems for a phase, even if one disposes e.
func (w *World) runSystems(e Entity, phase Phase) {
	for i, s := range e.page.typ.systems[phase] {
		if w.enter(s, e) {
			w.invoke(e, phase, i)
			w.leave()
		}
	}
}

func (w *World) invoke(e Entity, phase Phase, system int) {
	holds, returned := w.holds, false
	defer func() {
		if !returned {
			w.rescue(recover(), holds)
		}
	}()
	e.page.typ.data.invoke(e, phase, system)
	returned = true
}

// enter opens a frame, and reports whether the call may go ahead. If so, the
// caller must leave it.
func (w *World) enter(s *System, e Entity) bool {
	if w.careful || len(w.calls)+1 >= w.options.Limits.Nesting {
		return w.enterCarefully(s, e)
	}
	w.calls = append(w.calls, Call{s, e})
	return true
}

func (w *World) enterCarefully(s *System, e Entity) bool {
	if most := w.options.Limits.Nesting; w.halt == nil && w.depth() >= most {
		w.Halt(&LimitError{LimitNesting, most})
	}
	if w.halt != nil {
		return false
	}
	top := len(w.calls)
	w.calls = append(w.calls, Call{s, e})
	call := &w.calls[top]
	for _, before := range w.hooks.before {
		before(call)
	}
	if w.halt != nil {
		w.calls = w.calls[:top]
		return false
	}
	for _, enter := range w.hooks.enter {
		enter(call)
	}
	return true
}

func (w *World) leave() {
	top := len(w.calls) - 1
	for _, leave := range w.hooks.leave {
		leave(&w.calls[top])
	}
	w.calls = w.calls[:top]
}

// rescue reports the panic of the running call, and ends the operations that it left open.
func (w *World) rescue(value any, holds int) {
	w.holds = holds
	if value != nil { // nil is runtime.Goexit
		w.Fail(&PanicError{value, string(debug.Stack())})
	}
}

// Fail reports that the running system, handler or callback has failed. It
// should return next; whoever triggered it carries on. During a halt failures
// are not reported, as they only echo it.
func (w *World) Fail(err error) {
	if err == nil || w.halt != nil || w.depth() == 0 {
		return
	}
	var call Call
	if len(w.calls) > 0 {
		call = w.calls[len(w.calls)-1]
	} else {
		call.Entity = w.visited()
		call.System = call.Entity.page.typ.systems[w.pass.phase][0]
	}
	w.log(call, err)
	w.Notify(Notice{Kind: Failed, Entity: call.Entity, System: call.System, Err: err})
}

func (w *World) log(call Call, err error) {
	logger := w.options.Logger
	if logger == nil {
		logger = slog.Default()
	}
	attrs := []any{"system", call.System.Name, "phase", call.System.Phase, "entity", call.Entity, "tick", w.tick, "error", err}
	if p, ok := err.(*PanicError); ok { //nolint:errorlint // only rescue makes one, unwrapped
		attrs = append(attrs, "stack", p.Stack)
	}
	logger.Error("system failed", attrs...)
}
