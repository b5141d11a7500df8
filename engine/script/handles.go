package script

import (
	"fmt"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/wait"
)

// The values that stand for futures, tokens, timers, locks and refs. Each is equal only to itself.

// A handle is what all of them share.
type handle struct {
	runtime *Runtime
	serial  uint32
}

// newHandle is only for code that may change the world, so that a replay gives the same numbers.
func (r *Runtime) newHandle() handle {
	r.handles++
	return handle{r, r.handles}
}

func (handle) Freeze()                 {}
func (handle) Truth() starlark.Bool    { return true }
func (h handle) Hash() (uint32, error) { return h.serial, nil }
func (h handle) serialNumber() uint32  { return h.serial }

// method makes one that takes no arguments, and that changes the world.
func (r *Runtime) method(receiver starlark.Value, name string, do func() starlark.Value) starlark.Value {
	return r.newBuiltin(name, changes, func(a builtinArgs) (starlark.Value, error) {
		if err := a.noArguments(); err != nil {
			return nil, err
		}
		return do(), nil
	}).BindReceiver(receiver)
}

type future struct {
	handle
	state *wait.Future
	// result is where its value is, once it is done.
	result *starlark.Value
}

// newFuture is future().
func (a builtinArgs) newFuture() (starlark.Value, error) {
	state := &wait.Future{Name: fmt.Sprint("the future from ", a.Locate())}
	return &future{handle: a.newHandle(), state: state, result: new(starlark.Value)}, a.noArguments()
}

func (f *future) Type() string        { return "future" }
func (f *future) String() string      { return "<" + f.state.String() + ">" }
func (f *future) AttrNames() []string { return []string{"done", "set", "wait"} }

func (f *future) Attr(name string) (starlark.Value, error) {
	switch name {
	case "done":
		return starlark.Bool(f.state.Done()), nil
	case "set":
		return f.runtime.newBuiltin(name, changes, f.set).BindReceiver(f), nil
	case "wait":
		return f.runtime.newBuiltin(name, looks, f.wait).BindReceiver(f), nil
	}
	return nil, nil
}

func (f *future) set(a builtinArgs) (starlark.Value, error) {
	var result starlark.Value = starlark.None
	if err := starlark.UnpackArgs(a.name, a.args, a.kwargs, "value?", &result); err != nil {
		return nil, err
	}
	if err := f.state.CheckSet(); err != nil {
		return nil, a.named(err)
	}
	*f.result = result
	a.waits.Set(f.state)
	return starlark.None, nil
}

func (f *future) wait(a builtinArgs) (starlark.Value, error) {
	if err := a.noArguments(); err != nil {
		return nil, err
	}
	if err := a.await(wait.ForFuture, "", []*wait.Future{f.state}); err != nil {
		return nil, err
	}
	return *f.result, f.state.Failure()
}

type token struct {
	handle
	state wait.Token
}

// newToken is token().
func (a builtinArgs) newToken() (starlark.Value, error) {
	return &token{handle: a.newHandle()}, a.noArguments()
}

func (t *token) Type() string        { return "token" }
func (t *token) String() string      { return fmt.Sprintf("<token %d>", t.serial) }
func (t *token) AttrNames() []string { return []string{"cancel", "cancelled"} }

func (t *token) Attr(name string) (starlark.Value, error) {
	switch name {
	case "cancelled":
		return starlark.Bool(t.state.Cancelled()), nil
	case "cancel":
		return t.runtime.method(t, name, func() starlark.Value {
			t.runtime.waits.Cancel(&t.state)
			return starlark.None
		}), nil
	}
	return nil, nil
}

type timer struct {
	handle
	state *wait.Timer
	name  string
}

func (t *timer) Type() string        { return "timer" }
func (t *timer) String() string      { return "<timer of " + t.name + ">" }
func (t *timer) AttrNames() []string { return []string{"stop"} }

func (t *timer) Attr(name string) (starlark.Value, error) {
	if name != "stop" {
		return nil, nil
	}
	return t.runtime.method(t, name, func() starlark.Value { return starlark.Bool(t.runtime.waits.Stop(t.state)) }), nil
}

// A hold is what lock gives.
type hold struct {
	handle
	state *wait.Hold
}

func (h *hold) Type() string        { return "lock" }
func (h *hold) String() string      { return "<lock " + h.state.Key() + ">" }
func (h *hold) AttrNames() []string { return []string{"release"} }

func (h *hold) Attr(name string) (starlark.Value, error) {
	if name != "release" {
		return nil, nil
	}
	return h.runtime.method(h, name, func() starlark.Value {
		h.state.Release()
		return starlark.None
	}), nil
}

// An entityRef is ET's EntityRef.
type entityRef struct {
	handle
	entity engine.Entity
}

// newRef is ref(entity).
func (a builtinArgs) newRef() (starlark.Value, error) {
	var target *entity
	if err := starlark.UnpackArgs(a.name, a.args, a.kwargs, "entity??", &target); err != nil {
		return nil, err
	}
	ref := &entityRef{handle: handle{runtime: a.Runtime}}
	if target != nil {
		ref.entity = target.ref
		ref.serial = uint32(target.ref.Instance())
	}
	return ref, nil
}

func (e *entityRef) Type() string        { return "ref" }
func (e *entityRef) String() string      { return fmt.Sprintf("<ref to %v>", e.entity) }
func (e *entityRef) AttrNames() []string { return []string{"get"} }

func (e *entityRef) Attr(name string) (starlark.Value, error) {
	if name != "get" {
		return nil, nil
	}
	return e.runtime.newBuiltin(name, looks, func(a builtinArgs) (starlark.Value, error) {
		if e.entity.IsZero() || e.entity.Disposed() {
			return starlark.None, a.noArguments()
		}
		return a.wrap(e.entity), a.noArguments()
	}), nil
}
