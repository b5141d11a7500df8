package script

import (
	"errors"
	"iter"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/wait"
)

// mostIdleWorkers bounds the goroutines that are kept for the next coroutines and handlers.
const mostIdleWorkers = 64

var errAbandoned = &starlark.EvalError{Msg: "abandoned"}

// A job is a function with its arguments. It implements [wait.Code].
type job struct {
	runtime *Runtime
	fn      starlark.Callable
	args    starlark.Tuple
}

func (j *job) Run() { j.runtime.call(j.fn, j.args) }

// A body is a job that can pause. It implements [wait.Body].
type body struct {
	job
	coroutine *wait.Coroutine
	// worker is set from its first run to its end.
	worker *worker
	// result and failure are set at its end.
	result  starlark.Value
	failure error
}

// A worker is a goroutine and a Starlark thread, on which one body runs after another.
type worker struct {
	exec *exec
	// next runs the body until it pauses or ends, and gives whether it has ended. Yield is the other side of that.
	next  func() (ended, ok bool)
	yield func(ended bool) bool
	stop  func()
}

func (r *Runtime) takeWorker() *worker {
	if last := len(r.idleWorkers) - 1; last >= 0 {
		w := r.idleWorkers[last]
		r.idleWorkers = r.idleWorkers[:last]
		return w
	}
	w := &worker{exec: r.newExec("", false)}
	w.next, w.stop = iter.Pull(func(yield func(bool) bool) {
		w.yield = yield
		for wanted := true; wanted; wanted = yield(true) {
			w.exec.body.run()
		}
	})
	return w
}

func (r *Runtime) returnWorker(w *worker) {
	w.exec.body = nil
	if len(r.idleWorkers) == mostIdleWorkers {
		w.stop()
		return
	}
	r.idleWorkers = append(r.idleWorkers, w)
}

// Close ends the goroutines of the coroutines, without running them. No code may be running, nor run afterwards.
func (r *Runtime) Close() {
	r.waits.Close()
	for _, w := range r.idleWorkers {
		w.stop()
	}
	r.idleWorkers = nil
}

// run is called on the worker's goroutine.
func (b *body) run() {
	r, x := b.runtime, b.worker.exec
	result, err := starlark.Call(x.thread, b.fn, b.args, nil)
	b.result = result
	b.args = nil
	if err == nil || errors.Is(err, errAbandoned) {
		return
	}
	r.stopIfCancelled(x, err)
	if b.failure = r.world.Tools().Halted(); b.failure == nil {
		b.failure = r.explain(err, 0)
	}
}

func (b *body) Resume() (ended bool, err error) {
	r := b.runtime
	if len(r.switchedOff) > 0 && r.switchedOff[b.fn] {
		b.Abandon()
		return true, wait.ErrSkipped
	}
	if b.worker == nil {
		b.worker = r.takeWorker()
		b.worker.exec.body = b
	}
	w, isOutermost := b.worker, r.exec.thread.CallStackDepth() == 0
	if ended = r.runOn(w); !ended {
		return false, nil
	}
	if isOutermost {
		r.switchOffAtLimit(b.fn, w.exec)
	}
	b.worker = nil
	r.returnWorker(w)
	return true, b.failure
}

// runOn runs a worker as if on the present thread: the count of steps goes on, and so does what is left of the limits.
func (r *Runtime) runOn(w *worker) (ended bool) {
	outer, x := r.exec, w.exec
	x.thread.Steps = outer.thread.Steps
	watched := r.beginOutermost(x)
	isNested := outer.thread.CallStackDepth() > 0
	if isNested {
		x.deadline = outer.deadline
		x.nextPoll = outer.nextPoll
		x.began.Store(outer.began.Load())
		r.scheduleCheck(x)
	}
	r.exec = x
	defer func() {
		r.exec = outer
		outer.thread.Steps = x.thread.Steps
		if isNested && outer.stopped == nil {
			outer.stopped = x.stopped // a limit belongs to the outermost call
		}
		r.endOutermost(x, watched)
	}()
	ended, _ = w.next()
	return ended
}

func (b *body) Pause() error {
	if !b.worker.yield(false) {
		return errAbandoned
	}
	return nil
}

func (b *body) Abandon() {
	if b.worker != nil {
		b.worker.stop()
	}
}

// newCoroutine makes one that has yet to run.
func (r *Runtime) newCoroutine(fn starlark.Callable, args starlark.Tuple) *body {
	b := &body{job: job{r, fn, args}}
	b.coroutine = r.waits.NewCoroutine(r.systemFor(engine.Coroutine, fn), b)
	return b
}

func (r *Runtime) systemFor(phase engine.Phase, fn starlark.Callable) *engine.System {
	return r.world.Tools().NamedSystem(phase, fn.Name(), definedAt(fn, r.Locate))
}

// callHandler takes a worker only if some code could pause it.
func (r *Runtime) callHandler(fn starlark.Callable, ev *event) {
	if !r.mentionsWaiting {
		r.callWith(fn, ev)
		return
	}
	awaited := r.awaitedHandlers
	b := r.newCoroutine(fn, starlark.Tuple{ev})
	b.coroutine.RunHere()
	if awaited != nil {
		*awaited = append(*awaited, &b.coroutine.Result)
	}
}
