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

// pollStride is the number of steps between checks for an interrupt.
const pollStride = 1 << 16

// Limits returns the limits in force.
func (r *Runtime) Limits() Limits { return r.limits }

// SetLimits takes effect at the next outermost call.
func (r *Runtime) SetLimits(l Limits) {
	r.limits = l
	r.watchdog.mostBytes.Store(int64(l.Memory) << 20)
	r.watchdog.mostBeats.Store((int64(l.Time) + beat.Milliseconds() - 1) / beat.Milliseconds())
}

// A Cutoff is where the memory or the time limit ended some code. That differs
// from run to run, so a replay must be told.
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

// An exec is a Starlark thread, and what its code may do.
type exec struct {
	thread *starlark.Thread
	// forbidden, if set, is why the tree must not change; with readOnly, no field either.
	forbidden string
	readOnly  bool
	// undoes is set if every other change is taken back too. Contents holds the containers as they were.
	undoes   bool
	contents map[starlark.Value]starlark.Value

	deadline, nextPoll uint64 // in thread.Steps
	stopped            error
	// These are shared with the watchdog.
	began     atomic.Int64
	cancelled atomic.Bool

	longs []longMark
	// Reused from call to call, and from operation to operation.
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

// newLookingExec is for code that must leave no trace at all.
func (r *Runtime) newLookingExec(forbidden string) *exec {
	x := r.newExec(forbidden, true)
	x.undoes = true
	return x
}

// SetPaused says whether the running calls are paused. While they are, code runs
// on a thread of its own, and may write fields but not change the tree.
func (r *Runtime) SetPaused(paused bool) {
	switch {
	case paused && r.resumed == nil:
		r.resumed = r.exec
		r.exec = r.newExec("while paused", false)
		r.watchdog.running.Store(nil)
	case !paused && r.resumed != nil:
		r.exec = r.resumed
		r.resumed = nil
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

// beginOutermost gives an outermost call its own allowance, since step counts
// add up and a cancellation sticks. It returns what endOutermost needs.
func (r *Runtime) beginOutermost(x *exec) (watched *exec) {
	if x.stopped != nil || x.cancelled.Load() {
		x.stopped = nil
		x.cancelled.Store(false)
		x.thread.Uncancel()
	}
	x.longs = x.longs[:0]
	x.deadline = x.thread.Steps + uint64(r.limits.Steps)
	x.nextPoll = x.thread.Steps + pollStride
	r.scheduleCheck(x)
	return r.watch(x)
}

func (r *Runtime) watch(x *exec) (previous *exec) {
	if r.replaying {
		return nil
	}
	r.watchdog.count(r.world.Len())
	return r.watchdog.watch(x)
}

func (r *Runtime) endOutermost(x, watched *exec) {
	r.watchdog.running.Store(watched)
	if x.undoes {
		x.undo()
	}
}

// nextCutoff is the one that a replay has yet to reach, if any.
func (r *Runtime) nextCutoff(x *exec) (Cutoff, bool) {
	if !r.replaying || len(r.cutoffs) == 0 || x.readOnly {
		return Cutoff{}, false
	}
	return r.cutoffs[0], true
}

func (r *Runtime) scheduleCheck(x *exec) {
	next := min(x.deadline, x.nextPoll)
	if cutoff, pending := r.nextCutoff(x); pending {
		next = min(next, cutoff.steps)
	}
	x.thread.SetMaxExecutionSteps(next)
}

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
		r.watchdog.count(r.world.Len())
		reason = r.host.Poll(x.readOnly)
		x.nextPoll = x.thread.Steps + pollStride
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

// noticeWatchdog finds out whether the watchdog is why code has failed.
func (r *Runtime) noticeWatchdog(x *exec, err error) {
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

// reserve stops the code if one value may not take so many bytes.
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
	_, err := starlark.Call(x.thread, fn, args, nil)
	if err == nil {
		return
	}
	r.noticeWatchdog(x, err)
	if r.world.Tools().Halted() == nil {
		r.world.Fail(r.explain(err, base))
	}
	if base == 0 && r.SwitchedOff != nil && errors.As(x.stopped, new(*engine.LimitError)) {
		r.switchedOff[fn] = true
		r.SwitchedOff(fmt.Sprintf("%s is switched off until it is defined again: it reached %v", fn.Name(), x.stopped))
	}
}

// callWith is call with one argument. Starlark copies it before anything else runs.
func (r *Runtime) callWith(fn starlark.Callable, argument starlark.Value) {
	r.exec.argument[0] = argument
	r.call(fn, r.exec.argument[:])
}

// run evaluates something for a command, on the current thread.
func (r *Runtime) run(evaluate func(*starlark.Thread) error) error {
	x := r.exec
	if x.thread.CallStackDepth() == 0 {
		watched := r.beginOutermost(x)
		defer r.endOutermost(x, watched)
	}
	err := evaluate(x.thread)
	if err != nil {
		r.noticeWatchdog(x, err)
	}
	switch halt := r.world.Tools().Halted(); {
	case halt != nil && x.forbidden == "":
		return halt
	case err != nil:
		return r.explain(err, 0)
	}
	return nil
}

// errUnwinding ends Starlark code during a halt. Being an EvalError already, it
// spares each of a thousand levels from copying the whole stack.
var errUnwinding = &starlark.EvalError{Msg: "halted"}

// outcome is what a builtin returns after it has called into the engine.
func (r *Runtime) outcome(v starlark.Value, err error) (starlark.Value, error) {
	if r.world.Tools().Halted() != nil {
		return nil, errUnwinding
	}
	return v, err
}

func (r *Runtime) mayChange(what string) error {
	if r.exec.forbidden != "" {
		return fmt.Errorf("%s is not allowed %s", what, r.exec.forbidden)
	}
	return nil
}
