package script

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/etctl/etctl/engine"
)

// atName is the builtin that @7 is rewritten to call.
const atName = "_at"

func (r *Runtime) globals() starlark.StringDict {
	globals := r.functions()
	globals["root"] = r.wrap(r.world.Root())
	return globals
}

// IsFreeName reports whether a module can define a global of that name, and hide nothing by it.
func IsFreeName(name string) bool {
	expr, _ := dialect.ParseExpr("", name, 0)
	_, isIdentifier := expr.(*syntax.Ident)
	var r Runtime // only for the names of its builtins
	isTaken := name == "root" || starlark.Universe.Has(name) || r.functions().Has(name) || r.exactBuiltins().Has(name) ||
		r.waitingBuiltins().Has(name) || positionBuiltins().Has(name)
	return isIdentifier && IsName(name) && !isTaken
}

func (r *Runtime) functions() starlark.StringDict {
	globals := starlark.StringDict{
		"publish": r.newBuiltin("publish", triggers, builtinArgs.publish),
		"after":   r.newBuiltin("after", triggers, builtinArgs.after),
	}
	for name, fn := range map[string]builtin{
		"entity":    r.declaring(r.entityBuiltin),
		"system":    r.declaring(r.systemBuiltin),
		"subscribe": r.declaring(r.subscribeBuiltin),
		"long":      r.declarer(engine.FormLong),
		"float32":   r.declarer(engine.FormFloat32),
		"pairs":     r.declarer(engine.FormPairs),
		"transient": r.declarer(engine.FormPlain),
		"now":       r.nowBuiltin,
		"find":      r.findBuiltin,
		atName:      r.atBuiltin,
	} {
		globals[name] = starlark.NewBuiltin(name, fn)
	}
	return globals
}

// declaring limits a builtin to the loading of a module.
func (r *Runtime) declaring(fn builtin) builtin {
	return func(t *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		if r.loading == nil {
			return nil, fmt.Errorf("%s: %w", b.Name(), errNotLoading)
		}
		return fn(t, b, args, kwargs)
	}
}

// after is after(ticks, fn, *args).
func (a builtinArgs) after() (starlark.Value, error) {
	var ticks int64
	var fn starlark.Callable
	fixed := min(len(a.args), 2)
	if err := starlark.UnpackPositionalArgs(a.name, a.args[:fixed], a.kwargs, 2, &ticks, &fn); err != nil {
		return nil, err
	}
	r := a.Runtime
	callback := &job{r, fn, slices.Clone(a.args[fixed:])}
	err := r.world.Tools().AfterNamed(ticks, fn.Name(), definedAt(fn, r.Locate), func(*engine.World) {
		delete(r.callbacks, callback)
		callback.Run()
	})
	if err == nil {
		r.callbacks[callback] = struct{}{}
	}
	return starlark.None, err
}

// definedAt is where a function is written, or else the fallback for a builtin.
func definedAt(fn starlark.Callable, fallback func() engine.Source) engine.Source {
	if f, ok := fn.(*starlark.Function); ok {
		return sourceOf(f.Position())
	}
	return fallback()
}

func (r *Runtime) nowBuiltin(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	return starlark.MakeInt64(r.world.Now()), starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 0)
}

func (r *Runtime) findBuiltin(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	t, err := builtinArgs{Runtime: r, name: b.Name(), args: args, kwargs: kwargs}.typeArgument()
	if err != nil {
		return nil, err
	}
	r.charge(methodSteps + t.Tools().Capacity()/entitySteps) // Entities looks through every slot of the type
	return r.wrapAll(slices.Values(t.Entities())), nil
}

func (r *Runtime) atBuiltin(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var instance int64
	if err := starlark.UnpackPositionalArgs("@", args, kwargs, 1, &instance); err != nil {
		return nil, err
	}
	e, err := r.host.Entity(instance)
	return r.wrap(e), err
}
