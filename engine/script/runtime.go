// Package script defines types, systems and handlers in Starlark, and runs the
// code that is typed at the prompt. A Starlark type is an ordinary
// [engine.Class] whose data is a record.
//
// Starlark's memory cannot be bounded, so modules are trusted code.
package script

import (
	"errors"
	"fmt"
	"maps"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine"
)

// DefaultMaxSteps bounds one outermost call.
const DefaultMaxSteps = 100_000_000

// pollStride is the number of steps between checks for an interrupt.
const pollStride = 1 << 16

// A Host is what a [Runtime] needs from the program around it.
type Host interface {
	// Read returns the text of a module's file.
	Read(path string) (string, error)
	// Print takes what a script prints.
	Print(text string)
	// Poll is called now and then in long computations, which it ends by
	// returning an error. Those that cannot change the world are marked readOnly.
	Poll(readOnly bool) error
	// Entity finds @instance, also if it is disposed.
	Entity(instance int64) (engine.Entity, error)
}

// A Runtime runs the Starlark of one world.
type Runtime struct {
	// MaxSteps bounds one outermost call.
	MaxSteps int

	world    *engine.World
	host     Host
	exec     *exec
	resumed  *exec // the paused one
	builtins starlark.StringDict
	methods  map[string]*starlark.Builtin
	classes  map[*engine.Type]*class
	topics   map[string]*engine.Topic[*event]
	events   []*event // being published
	modules  []*module
	loading  *loader
	typed    typedModule
	names    names
	lines    map[string][]string
	budget   int
}

// An exec is a Starlark thread, and what its code may do.
type exec struct {
	thread *starlark.Thread
	// forbidden, if set, is why the tree must not change; with readOnly, no field either.
	forbidden string
	readOnly  bool
	deadline  uint64 // in thread.Steps
	stopped   error
	// Reused from call to call, and from write to write.
	argument [1]starlark.Value
	write    engine.Write
	edits    []edit
}

// New prepares a world for scripts.
func New(w *engine.World, host Host) *Runtime {
	r := &Runtime{
		MaxSteps: DefaultMaxSteps, world: w, host: host, budget: fullBudget,
		classes: map[*engine.Type]*class{}, topics: map[string]*engine.Topic[*event]{}, lines: map[string][]string{},
	}
	r.exec = r.newExec("", false)
	r.methods, r.builtins = entityMethods(), r.globals()
	r.names = newNames(maps.Clone(r.builtins))
	w.SetPlaceholders(func(name string) (*engine.Type, error) {
		return r.define(&declaration{name: name, marks: engine.Serialize | engine.Placeholder})
	})
	return r
}

func (r *Runtime) newExec(forbidden string, readOnly bool) *exec {
	x := &exec{forbidden: forbidden, readOnly: readOnly}
	x.thread = &starlark.Thread{
		Print:      func(_ *starlark.Thread, text string) { r.host.Print(text) },
		OnMaxSteps: func(*starlark.Thread) { r.checkProgress(x) },
		Load:       r.loadFile,
	}
	return x
}

// SetPaused says whether the running calls are paused. While they are, code runs
// on a thread of its own, and may write fields but not change the tree.
func (r *Runtime) SetPaused(paused bool) {
	if paused && r.resumed == nil {
		r.exec, r.resumed = r.newExec("while paused", false), r.exec
	} else if !paused && r.resumed != nil {
		r.exec, r.resumed = r.resumed, nil
	}
}

// use makes x the current thread until the returned function is called.
func (r *Runtime) use(x *exec) (restore func()) {
	previous := r.exec
	r.exec = x
	return func() { r.exec = previous }
}

// arm gives an outermost call its own allowance, since step counts add up and
// a cancellation sticks.
func (r *Runtime) arm(x *exec) {
	if x.thread.CallStackDepth() > 0 {
		return
	}
	if x.stopped != nil {
		x.stopped = nil
		x.thread.Uncancel()
	}
	x.deadline = x.thread.Steps + uint64(r.MaxSteps)
	x.thread.SetMaxExecutionSteps(x.thread.Steps + uint64(min(r.MaxSteps, pollStride)))
}

func (r *Runtime) checkProgress(x *exec) {
	if x.thread.Steps >= x.deadline {
		x.stopped = &engine.LimitError{Limit: engine.LimitSteps, Max: r.MaxSteps}
	} else if x.stopped == nil {
		x.stopped = r.host.Poll(x.readOnly)
	}
	if x.stopped == nil {
		x.thread.SetMaxExecutionSteps(min(x.deadline, x.thread.Steps+pollStride))
		return
	}
	x.thread.Cancel(x.stopped.Error())
	if x.forbidden == "" && len(r.world.Calls()) > 0 {
		r.world.Halt(x.stopped)
	}
}

// call runs fn as a system, handler or callback, and reports its failure.
func (r *Runtime) call(fn starlark.Callable, args starlark.Tuple) {
	x := r.exec
	r.arm(x)
	base, edits := x.thread.CallStackDepth(), len(x.edits)
	_, err := starlark.Call(x.thread, fn, args, nil)
	if len(x.edits) > edits {
		r.reportEdits(x, edits)
	}
	if err != nil && r.world.Halted() == nil {
		r.world.Fail(r.explain(err, base))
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
	r.arm(x)
	edits := len(x.edits)
	err := evaluate(x.thread)
	r.reportEdits(x, edits)
	switch halt := r.world.Halted(); {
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
	if r.world.Halted() != nil {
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

var errNotLoading = errors.New("it can only be called while a module loads; at the prompt, use type, on or subscribe")

// Locate is the line that the innermost Starlark function has reached.
func (r *Runtime) Locate() engine.Source {
	if r.resumed != nil {
		return locate(r.resumed.thread)
	}
	return locate(r.exec.thread)
}

func locate(thread *starlark.Thread) engine.Source {
	for depth := range thread.CallStackDepth() {
		if _, ok := thread.DebugFrame(depth).Callable().(*starlark.Function); ok {
			return sourceOf(thread.DebugFrame(depth).Position())
		}
	}
	return engine.Source{}
}

// Line returns a line of a module as it was loaded.
func (r *Runtime) Line(at engine.Source) (string, bool) {
	if lines := r.lines[at.File]; 0 < at.Line && at.Line <= len(lines) {
		return lines[at.Line-1], true
	}
	text, typed := r.typed.lines[at]
	return text, typed
}
