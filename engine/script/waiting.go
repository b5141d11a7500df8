package script

import (
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/wait"
)

// defaultLockTimeout is ET's, in milliseconds.
const defaultLockTimeout = 60_000

// spawnSteps is what starting a coroutine is charged as.
const spawnSteps = 64

// waitingBuiltins are those of coroutines, timers and locks. A module or a user may give their names to something else.
func (r *Runtime) waitingBuiltins() starlark.StringDict {
	builtins := starlark.StringDict{}
	add := func(name string, u use, body func(builtinArgs) (starlark.Value, error)) {
		builtins[name] = r.newBuiltin(name, u, body)
	}
	add("spawn", changes, builtinArgs.spawn)
	add("sleep", changes, builtinArgs.sleep)
	add("future", changes, builtinArgs.newFuture)
	add("wait_all", changes, func(a builtinArgs) (starlark.Value, error) { return a.waitForMany(wait.ForAll) })
	add("wait_any", changes, func(a builtinArgs) (starlark.Value, error) { return a.waitForMany(wait.ForAny) })
	add("token", changes, builtinArgs.newToken)
	add("timer", changes, builtinArgs.setTimer)
	add("lock", changes, builtinArgs.lock)
	add("post", changes, builtinArgs.post)
	add("publish_async", changes, builtinArgs.publishAsync)
	add("ref", looks, builtinArgs.newRef)
	add("time", looks, builtinArgs.time)
	return builtins
}

// leadsToPause reports whether name is one of the builtins that every pause goes back to.
// Until some code names one of them, nothing can pause.
func leadsToPause(name string) bool {
	return slices.Contains([]string{"spawn", "sleep", "future", "lock", "publish_async"}, name)
}

// Waits is the scheduler of the coroutines, timers and locks.
func (r *Runtime) Waits() *wait.Scheduler { return r.waits }

// surveyAfterEval looks for hopeless waits at once, and not only at the end of the next tick.
func (r *Runtime) surveyAfterEval() {
	if r.exec.forbidden == "" && len(r.world.Tools().Calls()) == 0 && r.world.Tools().Halted() == nil {
		r.waits.Survey()
	}
}

// pausable is the coroutine whose own code is running, or else the error that says what cannot pause.
func (a builtinArgs) pausable() (*wait.Coroutine, error) {
	if x := a.exec; x.body != nil && x.nestedCalls == 0 {
		return x.body.coroutine, nil
	}
	return nil, fmt.Errorf("%s: only a spawned function or a handler can wait, as only an async method can in ET; put this in a function, and call spawn with that", a.name)
}

// named says in which builtin an error has arisen.
func (a builtinArgs) named(err error) error {
	if err == nil || errors.Is(err, errAbandoned) {
		return err
	}
	return fmt.Errorf("%s: %w", a.name, err)
}

// job takes the function at that position, and all the arguments after it.
func (a builtinArgs) job(position int) (*job, error) {
	if len(a.args) <= position {
		return nil, fmt.Errorf("%s: it needs a function to call", a.name)
	}
	fn, isCallable := a.args[position].(starlark.Callable)
	if !isCallable {
		return nil, fmt.Errorf("%s: got a %s in place of a function; give the function and then its arguments, without calling it", a.name, a.args[position].Type())
	}
	return &job{a.Runtime, fn, slices.Clone(a.args[position+1:])}, nil
}

// onlyJob is job for a builtin that takes nothing else.
func (a builtinArgs) onlyJob() (*job, error) {
	if len(a.kwargs) > 0 {
		return nil, fmt.Errorf("%s: it passes on only arguments without names", a.name)
	}
	return a.job(0)
}

func (a builtinArgs) task(phase engine.Phase, j *job) wait.Task {
	task := wait.Task{System: a.systemFor(phase, j.fn), Scene: a.world.Tools().Scene(), Code: j}
	if phase == engine.Timer && len(j.args) > 0 && j.args[0].Type() == "entity" {
		task.Subject = j.args[0].String()
	}
	return task
}

// spawn is spawn(fn, *args).
func (a builtinArgs) spawn() (starlark.Value, error) {
	j, err := a.onlyJob()
	if err != nil {
		return nil, err
	}
	b := a.newCoroutine(j.fn, j.args)
	a.charge(spawnSteps)
	err = b.coroutine.Spawn()
	return &future{handle: a.newHandle(), state: &b.coroutine.Result, result: &b.result}, err
}

// sleep is sleep(ms, token = None).
func (a builtinArgs) sleep() (starlark.Value, error) {
	ms, cancels, err := a.sleepArguments()
	if err != nil {
		return nil, err
	}
	c, err := a.pausable()
	if err != nil {
		return nil, err
	}
	var state *wait.Token
	if cancels != nil {
		state = &cancels.state
	}
	if err = c.Sleep(ms, state); errors.Is(err, wait.ErrCancelled) {
		return starlark.False, nil
	}
	return starlark.True, a.named(err)
}

func (a builtinArgs) sleepArguments() (int64, *token, error) {
	if lone, isInt := a.loneArgument().(starlark.Int); isInt {
		if ms, fits := lone.Int64(); fits {
			return ms, nil, nil
		}
	}
	var ms int64
	var cancels *token
	err := starlark.UnpackArgs(a.name, a.args, a.kwargs, "ms", &ms, "token??", &cancels)
	return ms, cancels, err
}

// await pauses only if it must, so any code may wait for what is done.
func (a builtinArgs) await(awaited wait.Awaited, subject string, futures []*wait.Future) error {
	if wait.IsOver(awaited, futures) {
		return nil
	}
	c, err := a.pausable()
	if err != nil {
		return err
	}
	return a.named(c.Await(awaited, subject, futures))
}

// waitForMany is wait_all(futures) and wait_any(futures).
func (a builtinArgs) waitForMany(awaited wait.Awaited) (starlark.Value, error) {
	var members starlark.Iterable
	if err := starlark.UnpackArgs(a.name, a.args, a.kwargs, "futures", &members); err != nil {
		return nil, err
	}
	var futures []*wait.Future
	for member := range starlark.Elements(members) {
		f, isFuture := member.(*future)
		if !isFuture {
			return nil, fmt.Errorf("%s: item %d is a %s, not a future; spawn and future give those", a.name, len(futures), member.Type())
		}
		futures = append(futures, f.state)
	}
	a.charge(len(futures))
	return starlark.None, a.await(awaited, "", futures)
}

// setTimer is timer(ms, fn, *args, repeat = False).
func (a builtinArgs) setTimer() (starlark.Value, error) {
	var ms int64
	var repeats bool
	if err := starlark.UnpackArgs(a.name, a.args[:min(len(a.args), 1)], a.kwargs, "ms", &ms, "repeat?", &repeats); err != nil {
		return nil, err
	}
	j, err := a.job(1)
	if err != nil {
		return nil, err
	}
	state, err := a.waits.SetTimer(ms, repeats, a.task(engine.Timer, j))
	return &timer{handle: a.newHandle(), state: state, name: j.fn.Name()}, a.named(err)
}

// lock is lock(key, timeout = 60000).
func (a builtinArgs) lock() (starlark.Value, error) {
	var key starlark.Value
	timeout := int64(defaultLockTimeout)
	if err := starlark.UnpackArgs(a.name, a.args, a.kwargs, "key", &key, "timeout?", &timeout); err != nil {
		return nil, err
	}
	c, err := a.pausable()
	if err != nil {
		return nil, err
	}
	l, err := a.lockFor(key)
	if err != nil {
		return nil, a.named(err)
	}
	state, err := c.Lock(l, timeout)
	return &hold{handle: a.newHandle(), state: state}, a.named(err)
}

// A keptLock is a value of Runtime.locks.
type keptLock struct {
	starlark.NoneType
	lock *wait.Lock
}

// lockFor gives keys one lock if a dict would give them one entry.
func (r *Runtime) lockFor(key starlark.Value) (*wait.Lock, error) {
	const longestKey = 60
	if kept, found, _ := r.locks.Get(key); found { // SetKey has the error of a key that cannot be hashed
		return kept.(keptLock).lock, nil
	}
	l := &wait.Lock{Key: snapshot(key, briefBudget).Brief(longestKey)}
	if _, isHandle := key.(interface{ serialNumber() uint32 }); isHandle || key.Type() == "entity" {
		l.Key = key.String()
	}
	l.Freed = func() { _, _, _ = r.locks.Delete(key) } // it has been hashed before
	return l, r.locks.SetKey(key, keptLock{lock: l})
}

// post is post(fn, *args).
func (a builtinArgs) post() (starlark.Value, error) {
	j, err := a.onlyJob()
	if err != nil {
		return nil, err
	}
	return starlark.None, a.waits.Post(a.task(engine.Callback, j))
}

// publishAsync is publish_async(event, scene = None, **values).
func (a builtinArgs) publishAsync() (starlark.Value, error) {
	if _, err := a.pausable(); err != nil {
		return nil, err
	}
	var handlers []*wait.Future
	name, err := a.runHandlers(&handlers)
	if err != nil {
		return nil, err
	}
	return starlark.None, a.await(wait.ForHandlers, name, handlers)
}

// time is time().
func (a builtinArgs) time() (starlark.Value, error) {
	return starlark.MakeInt64(a.world.Tools().Time()), a.noArguments()
}
