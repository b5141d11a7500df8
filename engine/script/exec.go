package script

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine"
)

// pollSteps is the number of steps between checks for an interrupt.
const pollSteps = 1 << 16

// Limits returns the limits in force.
func (r *Runtime) Limits() Limits { return r.limits }

// SetLimits takes effect at the next outermost call.
func (r *Runtime) SetLimits(l Limits) {
	r.limits = l
	r.watchdog.mostBytes.Store(int64(l.Memory) << 20)
	r.watchdog.mostIntervals.Store((int64(l.Time) + checkInterval.Milliseconds() - 1) / checkInterval.Milliseconds())
}

// A Cutoff is the step at which the memory or the time limit ended some code. That is
// not deterministic, so a replay must be given the cutoffs of the original.
type Cutoff struct {
	steps uint64
	limit *engine.LimitError
}

// BeginCommand starts a new allowance of memory.
func (r *Runtime) BeginCommand() {
	r.watchdog.command.Add(1)
	r.cutoffs = nil
	r.replaying = false
}

// BeginReplay is [Runtime.BeginCommand] for a command that had those cutoffs, and is to have no others.
func (r *Runtime) BeginReplay(cutoffs []Cutoff) {
	r.cutoffs = cutoffs
	r.replaying = true
}

// Cutoffs lists those of the present command.
func (r *Runtime) Cutoffs() []Cutoff { return r.cutoffs }

// An exec is a Starlark thread, with the rules for what its code may do.
type exec struct {
	thread *starlark.Thread
	// forbidden, if set, means that the code must not change the tree. It ends the error
	// message, as in "while paused".
	forbidden string
	// readOnly means that the code must not write fields either.
	readOnly bool
	// undoesChanges is set if the code's changes to other containers are taken back when
	// it ends. SavedContents holds those containers as they were.
	undoesChanges bool
	savedContents map[starlark.Value]starlark.Value

	// body is the coroutine that runs on it, if any. NestedCalls counts the systems and
	// callbacks that are running inside that, and that cannot pause it.
	body        *body
	nestedCalls int

	// deadline and nextPoll are the counts of thread.Steps at which the code passes the
	// step limit, and at which the host is next polled.
	deadline, nextPoll uint64
	// stopped is why the code was ended, or nil.
	stopped error
	// The watchdog's goroutine uses these two. Began is its count of intervals when the
	// outermost call began, and cancelled is set once it has cancelled the thread.
	began     atomic.Int64
	cancelled atomic.Bool

	// longs holds the marks of values that have been evaluated but not yet written.
	longs []longMark
	// The rest are reused by every call and operation, so that those allocate nothing.
	argument              [1]starlark.Value
	write                 engine.Write
	inPlace, term, factor operand
}

func (r *Runtime) newExec(forbidden string, readOnly bool) *exec {
	x := &exec{forbidden: forbidden, readOnly: readOnly}
	x.inPlace.apply = r.applyInPlace
	x.term.apply = r.concatenate
	x.factor.apply = r.multiply
	x.thread = &starlark.Thread{
		Print:      func(_ *starlark.Thread, text string) { r.host.Print(text) },
		OnMaxSteps: func(*starlark.Thread) { r.checkProgress(x) },
		Load:       r.loadFile,
	}
	return x
}

// newLookingExec makes an exec for code that only looks: it cannot change the world, and
// its other changes are undone.
func (r *Runtime) newLookingExec(forbidden string) *exec {
	x := r.newExec(forbidden, true)
	x.undoesChanges = true
	return x
}

// SetPaused says whether the running calls are paused. While they are, code runs
// on a thread of its own, and may write fields but not change the tree.
func (r *Runtime) SetPaused(paused bool) {
	switch {
	case paused && r.paused == nil:
		r.paused = r.exec
		r.exec = r.newExec("while paused", false)
		r.watchdog.running.Store(nil)
	case !paused && r.paused != nil:
		r.exec = r.paused
		r.paused = nil
		if r.exec.thread.CallStackDepth() > 0 {
			r.scheduleCheck(r.exec)
			r.watch(r.exec)
		}
	}
}

// use makes x the current thread until the returned function is called.
func (r *Runtime) use(x *exec) (restore func()) {
	previous := r.exec
	r.exec = x
	return func() { r.exec = previous }
}

// beginOutermost gives an outermost call a fresh allowance of steps and clears any
// cancellation, since Starlark resets neither. It returns the exec that the watchdog was
// watching, which endOutermost puts back.
func (r *Runtime) beginOutermost(x *exec) (watched *exec) {
	if x.stopped != nil || x.cancelled.Load() {
		x.stopped = nil
		x.cancelled.Store(false)
		x.thread.Uncancel()
	}
	x.longs = x.longs[:0]
	x.deadline = x.thread.Steps + uint64(r.limits.Steps)
	x.nextPoll = x.thread.Steps + pollSteps
	r.scheduleCheck(x)
	return r.watch(x)
}

func (r *Runtime) watch(x *exec) (previous *exec) {
	if r.replaying {
		return nil
	}
	r.watchdog.setEntities(r.world.Len())
	return r.watchdog.watch(x)
}

func (r *Runtime) endOutermost(x, watched *exec) {
	r.watchdog.running.Store(watched)
	if x.undoesChanges {
		x.undo()
	}
}

// nextCutoff returns the next cutoff that a replay has to reach, if there is one.
func (r *Runtime) nextCutoff(x *exec) (Cutoff, bool) {
	if !r.replaying || len(r.cutoffs) == 0 || x.readOnly {
		return Cutoff{}, false
	}
	return r.cutoffs[0], true
}

// scheduleCheck has Starlark call checkProgress at the next step at which there is
// something to check.
func (r *Runtime) scheduleCheck(x *exec) {
	next := min(x.deadline, x.nextPoll)
	if cutoff, pending := r.nextCutoff(x); pending {
		next = min(next, cutoff.steps)
	}
	x.thread.SetMaxExecutionSteps(next)
}

// checkProgress stops the code at a cutoff, at the step limit, or if the host asks for
// that.
func (r *Runtime) checkProgress(x *exec) {
	reason := x.stopped
	cutoff, pending := r.nextCutoff(x)
	switch {
	case reason != nil:
	case pending && x.thread.Steps >= cutoff.steps:
		reason = cutoff.limit
		r.cutoffs = r.cutoffs[1:]
	case x.thread.Steps >= x.deadline:
		reason = LimitSteps.exceeded(r.limits.Steps)
	case x.thread.Steps >= x.nextPoll:
		r.watchdog.setEntities(r.world.Len())
		reason = r.host.Poll(x.readOnly)
		x.nextPoll = x.thread.Steps + pollSteps
	}
	if reason != nil {
		r.stop(x, reason)
		return
	}
	r.scheduleCheck(x)
}

// stop ends all the code that runs on x.
func (r *Runtime) stop(x *exec, reason error) {
	x.stopped = reason
	x.thread.Cancel(reason.Error())
	if x.forbidden == "" && len(r.world.Tools().Calls()) > 0 {
		r.world.Tools().Halt(reason)
	}
}

// stopIfCancelled is given the error with which code has failed. If the watchdog has
// caused it, the code is stopped with the error of that limit, and the cutoff is kept
// for a replay.
func (r *Runtime) stopIfCancelled(x *exec, err error) {
	var failure *starlark.EvalError
	if x.stopped != nil || !errors.As(err, &failure) {
		return
	}
	name, cancelled := strings.CutPrefix(failure.Msg, "Starlark computation cancelled: ")
	if !cancelled {
		return
	}
	limit := LimitMemory.exceeded(r.limits.Memory)
	if Limit(name) == LimitTime {
		limit = LimitTime.exceeded(r.limits.Time)
	}
	if !x.readOnly {
		r.cutoffs = append(r.cutoffs, Cutoff{x.thread.Steps, limit})
	}
	r.stop(x, limit)
}

// charge counts work outside the interpreter as so many steps.
func (r *Runtime) charge(steps int) { r.exec.thread.Steps += uint64(steps) }

func (r *Runtime) largestValue() int64 { return int64(r.limits.Memory) << 20 / 4 }

// reserve stops the code, and returns the reason, if one value may not take so many
// bytes.
func (r *Runtime) reserve(bytes int64) error {
	const large = 1 << 20
	if bytes <= r.largestValue() {
		if bytes > large { // copying large values can keep the timer from running
			r.watchdog.check()
		}
		return nil
	}
	r.stop(r.exec, LimitMemory.exceeded(r.limits.Memory))
	return r.exec.stopped
}

// CheckTime returns the error of the time limit if work that began then has passed it.
func (r *Runtime) CheckTime(began time.Time) error {
	if most := r.limits.Time; most > 0 && time.Since(began).Milliseconds() > int64(most) {
		return LimitTime.exceeded(most)
	}
	return nil
}

// call runs fn as a system, handler or callback, and reports its failure.
func (r *Runtime) call(fn starlark.Callable, args starlark.Tuple) {
	if len(r.switchedOff) > 0 && r.switchedOff[fn] {
		return
	}
	x := r.exec
	base := x.thread.CallStackDepth()
	if base == 0 {
		watched := r.beginOutermost(x)
		defer r.endOutermost(x, watched)
	}
	x.nestedCalls++
	_, err := starlark.Call(x.thread, fn, args, nil)
	x.nestedCalls--
	if err == nil {
		return
	}
	r.stopIfCancelled(x, err)
	if r.world.Tools().Halted() == nil {
		r.world.Fail(r.explain(err, base))
	}
	if base == 0 {
		r.switchOffAtLimit(fn, x)
	}
}

// switchOffAtLimit takes an outermost call that has ended on x.
func (r *Runtime) switchOffAtLimit(fn starlark.Callable, x *exec) {
	if r.SwitchedOff != nil && errors.As(x.stopped, new(*engine.LimitError)) {
		r.switchedOff[fn] = true
		r.SwitchedOff(fmt.Sprintf("%s is switched off until it is defined again: it reached %v", fn.Name(), x.stopped))
	}
}

// callWith is call with one argument. Nested calls can share one array for it, because
// Starlark copies arguments before it runs any code.
func (r *Runtime) callWith(fn starlark.Callable, argument starlark.Value) {
	r.exec.argument[0] = argument
	r.call(fn, r.exec.argument[:])
}

// execute runs code that a command has given, on the current thread and within the
// limits. It returns the halt that the code has caused, or else its error as an [Error].
func (r *Runtime) execute(evaluate func(*starlark.Thread) error) error {
	x := r.exec
	if x.thread.CallStackDepth() == 0 {
		watched := r.beginOutermost(x)
		defer r.endOutermost(x, watched)
	}
	err := evaluate(x.thread)
	if err != nil {
		r.stopIfCancelled(x, err)
	}
	switch halt := r.world.Tools().Halted(); {
	case halt != nil && x.forbidden == "":
		return halt
	case err != nil:
		return r.explain(err, 0)
	}
	return nil
}

// mayChange returns an error that names what was tried, if the running code must not
// change the tree.
func (r *Runtime) mayChange(what string) error {
	if r.exec.forbidden != "" {
		return fmt.Errorf("%s is not allowed %s", what, r.exec.forbidden)
	}
	return nil
}
