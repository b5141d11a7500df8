package script

import (
	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine"
)

type builtin = func(*starlark.Thread, *starlark.Builtin, starlark.Tuple, []starlark.Tuple) (starlark.Value, error)

// These are the Starlark steps that etctl's own work is charged as, so that the step
// limit ends a loop of such work in about the same time as any other loop.
const (
	methodSteps   = 8  // for a method of an entity
	entitySteps   = 4  // for each entity that is listed
	transferSteps = 64 // for each entity that is transferred
)

// A use says how a builtin uses the engine.
type use struct {
	// changes is set if it changes the world. Code that must not do so cannot call it.
	changes bool
	// takesStale is set for a method that may be called on an entity which is gone.
	takesStale bool
	steps      int
}

var (
	looks    = use{steps: methodSteps}
	changes  = use{changes: true, steps: methodSteps}
	disposes = use{changes: true, takesStale: true, steps: methodSteps}
	// triggers is for one that only has other code run, which takes steps of its own.
	triggers = use{changes: true}
)

// builtinArgs holds the arguments of a builtin. Self is set for a method of an entity.
type builtinArgs struct {
	*Runtime
	self   engine.Entity
	name   string
	args   starlark.Tuple
	kwargs []starlark.Tuple
}

// newBuiltin makes one that uses the engine. If that halts the world, the builtin ends the code that has called it.
func (r *Runtime) newBuiltin(name string, u use, body func(builtinArgs) (starlark.Value, error)) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		if u.changes && r.exec.forbidden != "" {
			return nil, r.mayChange(name)
		}
		var self engine.Entity
		if e, isMethod := b.Receiver().(*entity); isMethod {
			self = e.ref
			if !u.takesStale && !self.Tools().Usable() { // code may have kept the method since before the disposal
				return nil, e.check()
			}
		}
		r.charge(u.steps)
		result, err := body(builtinArgs{r, self, name, args, kwargs})
		if r.world.Tools().Halted() != nil {
			return nil, errUnwinding
		}
		return result, err
	})
}

// errUnwinding ends Starlark code during a halt. It is an EvalError because Starlark
// copies the whole stack to wrap any other error, and would do that at each of up to a
// thousand levels.
var errUnwinding = &starlark.EvalError{Msg: "halted"}

func (a builtinArgs) noArguments() error {
	return starlark.UnpackPositionalArgs(a.name, a.args, a.kwargs, 0)
}

// loneArgument returns the argument of a call that has only one, without a name, and otherwise nil.
// The busiest builtins ask it first, to spare their usual calls [starlark.UnpackArgs], which allocates.
func (a builtinArgs) loneArgument() starlark.Value {
	if len(a.args) != 1 || len(a.kwargs) != 0 {
		return nil
	}
	return a.args[0]
}
