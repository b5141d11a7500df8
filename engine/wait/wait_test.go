package wait_test

import (
	"errors"
	"iter"
	"slices"
	"testing"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/wait"
)

// A goBody is a Go function as the body of a coroutine.
type goBody struct {
	next  func() (struct{}, bool)
	stop  func()
	yield func(struct{}) bool
}

func (b *goBody) Resume() (ended bool, _ error) {
	_, paused := b.next()
	return !paused, nil
}

func (b *goBody) Pause() error {
	if !b.yield(struct{}{}) {
		return errors.New("abandoned")
	}
	return nil
}

func (b *goBody) Abandon() { b.stop() }

type code func()

func (c code) Run() { c() }

// blindFinder finds no futures and no holds.
type blindFinder struct{}

func (blindFinder) Work() int64                        { return 0 }
func (blindFinder) NewSearch(*wait.Survey) wait.Search { return blindFinder{} }
func (blindFinder) World() int                         { return 0 }
func (blindFinder) Code(wait.Code) int                 { return 0 }
func (blindFinder) Body(wait.Body) int                 { return 0 }

type fixture struct {
	*wait.Scheduler
	t     *testing.T
	world *engine.World
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	world, err := engine.New(engine.Options{Profile: engine.ET7})
	if err != nil {
		t.Fatal(err)
	}
	f := fixture{wait.New(world, blindFinder{}), t, world}
	t.Cleanup(f.Close)
	return f
}

func (f fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Error(err)
	}
}

func (f fixture) spawn(name string, run func(*wait.Coroutine)) {
	body := &goBody{}
	c := f.NewCoroutine(f.world.Tools().NamedSystem(engine.Coroutine, name, engine.Source{}), body)
	body.next, body.stop = iter.Pull(func(yield func(struct{}) bool) {
		body.yield = yield
		run(c)
	})
	f.check(c.Spawn())
}

func (f fixture) setTimer(name string, ms int64, run code) {
	system := f.world.Tools().NamedSystem(engine.Timer, name, engine.Source{})
	_, err := f.SetTimer(ms, false, wait.Task{System: system, Scene: f.world.Root(), Code: run})
	f.check(err)
}

func TestSleepersWakeByTimeAndThenInOrder(t *testing.T) {
	f := newFixture(t)
	var woken []string
	for _, sleeper := range []struct {
		name string
		ms   int64
	}{{"late", 90}, {"first", 10}, {"second", 10}} {
		f.spawn(sleeper.name, func(c *wait.Coroutine) {
			f.check(c.Sleep(sleeper.ms, nil))
			woken = append(woken, sleeper.name)
		})
	}
	f.check(f.world.Tick())
	if want := []string{"first", "second", "late"}; !slices.Equal(woken, want) {
		t.Errorf("they woke as %v", woken)
	}
}

func TestARefusedLockIsNotKept(t *testing.T) {
	f := newFixture(t)
	freed := 0
	lock := &wait.Lock{Freed: func() { freed++ }}
	f.spawn("locker", func(c *wait.Coroutine) {
		if _, err := c.Lock(lock, -1); err == nil || freed != 1 {
			t.Errorf("a free lock gives %v, and was freed %d times", err, freed)
		}
		hold, err := c.Lock(lock, 0)
		f.check(err)
		if _, err := c.Lock(lock, -1); err == nil || freed != 1 {
			t.Errorf("a taken lock gives %v, and was freed %d times", err, freed)
		}
		hold.Release()
	})
	f.check(f.world.Tick())
	if freed != 2 {
		t.Errorf("it was freed %d times", freed)
	}
}

func TestANewObserverHearsOfACallThatAHaltHasPutOff(t *testing.T) {
	f := newFixture(t)
	calls := 0
	f.setTimer("put off", 10, func() { calls++ })
	stop := f.world.Tools().Observe(engine.Observer{Before: func(*engine.Call) { f.world.Tools().Halt(errors.New("stop")) }})
	if err := f.world.Tick(); err == nil || calls != 0 {
		t.Fatalf("the tick gives %v after %d calls", err, calls)
	}
	stop()

	var retold []string
	f.Observe = func(n wait.Notice) { retold = append(retold, n.System.Name+" for a "+string(n.Wait.For)) }
	f.Retell()
	f.Observe = nil
	f.check(f.world.Tick())
	if want := []string{"put off for a timer"}; !slices.Equal(retold, want) || calls != 1 {
		t.Errorf("it heard of %v, and then there were %d calls", retold, calls)
	}
}
