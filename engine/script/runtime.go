// Package script defines types, systems and handlers in Starlark, and runs the
// code that is typed at the prompt. A Starlark type is an ordinary
// [engine.Class] whose data is a slice of Starlark values.
//
// Its [Limits] are against accidents, not attacks: modules are trusted code.
package script

import (
	"errors"
	"maps"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/engine/wait"
)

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
	// SwitchedOff is for a program that must go on. If it is set, a system, handler
	// or callback that has passed one of the [Limits] is not called again, and
	// SwitchedOff gets a sentence that says so.
	SwitchedOff func(message string)
	// NameGiven, if set, is told when [Runtime.Name] has named an entity.
	NameGiven func(name string, e engine.Entity)
	// Assigned, if set, is told of each other name that typed code can see, when eval
	// or a module has set it. A function, or a container that can change, is opaque.
	Assigned func(name string, v value.Value)

	world *engine.World
	host  Host
	// exec is the thread on which code runs now.
	exec *exec
	// paused is the thread of the running calls while they are paused, and otherwise nil.
	paused *exec
	// builtins are etctl's own globals. Predeclared has those, the hooks, and the
	// stand-ins for Starlark's functions.
	builtins, predeclared starlark.StringDict
	// methods are those of entities, in the order of methodNames.
	methods     []*starlark.Builtin
	methodNames value.Names
	// guardedMethods stand in for methods of lists, dicts, sets and strings.
	guardedMethods map[string]*starlark.Builtin

	// wrapReference makes the Starlark form of a value that refers to an entity.
	wrapReference func(value.Value) starlark.Value

	// classes is by the number of the type. It has nil for one that no script has met.
	classes  []*class
	topics   map[string]*engine.Topic[*event]
	modules  []*module
	loading  *loader
	defining *declaration // set while the engine adds its type, which is not in classes yet
	typed    typedModule
	names    names
	lines    map[string][]string
	// budget is how many values the snapshot of a field may copy. See [Runtime.Abridge].
	budget           int
	containers       ownerIndex
	longMarks        []longMark
	containerChanges int64

	waits       *wait.Scheduler
	idleWorkers []*worker
	// mentionsWaiting is set once any code has a name that [leadsToPause].
	mentionsWaiting bool
	// innerCalls holds the opening parentheses of the calls that lie inside another expression's operands.
	// Positions from two parses are never equal.
	innerCalls map[syntax.Position]bool
	// locks holds a keptLock for each key that is in use.
	locks starlark.Dict
	// handles counts the futures and the like that have been made, and assignments those to fields.
	handles     uint32
	assignments int64
	// awaitedHandlers gets the results of the running event's handlers, if publish_async has published that.
	awaitedHandlers *[]*wait.Future
	// callbacks holds those of after that have yet to run.
	callbacks map[*job]struct{}

	limits      Limits
	watchdog    watchdog
	cutoffs     []Cutoff
	replaying   bool
	switchedOff map[starlark.Callable]bool
}

// New prepares a world for scripts.
func New(w *engine.World, host Host) *Runtime {
	r := &Runtime{
		world: w, host: host, budget: fullBudget, switchedOff: map[starlark.Callable]bool{}, callbacks: map[*job]struct{}{},
		innerCalls: map[syntax.Position]bool{},
		topics:     map[string]*engine.Topic[*event]{}, lines: map[string][]string{},
		containers: ownerIndex{entries: map[starlark.Value]*ownerEntry{}, constants: map[starlark.Value]*value.Value{}},
	}
	r.wrapReference = func(v value.Value) starlark.Value { return r.wrap(engine.EntityOf(v)) }
	r.SetLimits(DefaultLimits)
	r.exec = r.newExec("", false)
	r.addEntityMethods()
	r.guardedMethods = r.newGuardedMethods()
	r.builtins = r.globals()
	r.predeclared = r.boundedBuiltins()
	maps.Copy(r.predeclared, r.hooks())
	r.waits = wait.New(w, finder{r})
	maps.Copy(r.predeclared, r.waitingBuiltins())
	maps.Copy(r.predeclared, positionBuiltins())
	r.names = newNames(r.builtins, r.predeclared)
	maps.Copy(r.predeclared, r.builtins)
	maps.Copy(r.predeclared, r.exactBuiltins())
	w.Tools().SetPlaceholders(func(name string) (*engine.Type, error) {
		return r.define(&declaration{name: name, marks: engine.Serialize | engine.Placeholder})
	})
	return r
}

var errNotLoading = errors.New("it can only be called while a module loads; at the prompt, use type, on or subscribe")

// ContainerChanges grows whenever code may have changed a list, a dict or a set, also one that is in no field.
func (r *Runtime) ContainerChanges() int64 { return r.containerChanges }

// Locate is the line that the innermost Starlark function has reached.
func (r *Runtime) Locate() engine.Source {
	if r.paused != nil {
		return locate(r.paused.thread)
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
