package engine_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/etctl/etctl/engine"
)

func TestNewcomerUnderEachPolicy(t *testing.T) {
	for policy, want := range map[engine.Policy]string{
		engine.Drain:   "update@1 update@2 update@3 late_update@3 start@3 update@1 update@2 update@3 late_update@3",
		engine.Counted: "update@1 update@2 late_update@3 start@3 update@1 update@2 update@3 late_update@3",
		engine.Ring:    "update@1 update@2 late_update@3 start@3 update@1 update@3 update@2 late_update@3",
		engine.Safe:    "update@1 update@2 start@3 update@1 update@2 update@3 late_update@3",
	} {
		bothWays(t, engine.Options{Policy: policy}, func(f *fixture) {
			f.on(f.a, engine.Update, func(engine.Entity) {
				if f.Len() == 3 {
					f.add(f.b)
				}
			})
			for _, phase := range []engine.Phase{engine.Start, engine.Update, engine.LateUpdate} {
				f.on(f.b, phase, nil)
			}
			f.add(f.a)
			f.add(f.a)
			check(f.Tick())
			check(f.Tick())
			f.wantCalls(want)
		})
	}
}

func TestEmbeddersGetTheSafePolicy(t *testing.T) {
	equal(t, must(engine.New(engine.Options{Profile: engine.ET8})).Options().Policy, engine.Safe)
}

func TestPanicsAreIsolatedAndLoggedWithTheirStack(t *testing.T) {
	bothWays(t, engine.Options{}, func(f *fixture) {
		boom := func(engine.Entity) { panic("boom") }
		topic := must(engine.DefineEvent[int](f.World, "Ping"))
		topic.Subscribe(f.module, func(*engine.World, engine.Entity, int) { panic("boom") })
		topic.Subscribe(f.module, func(*engine.World, engine.Entity, int) { f.calls = append(f.calls, "handler") })
		f.on(f.a, engine.Update, boom)
		f.on(f.b, engine.Update, boom)
		f.on(f.b, engine.Update, func(self engine.Entity) {
			check(topic.Publish(self, 1))
			f.Fail(errors.New("plain"))
		})
		f.add(f.a)
		f.add(f.b)
		f.add(f.a)
		check(f.After(1, func(*engine.World) { panic("boom") }))
		check(f.Tick())
		f.wantCalls("update@1 update@2 update@2 handler update@3")
		log := f.log.String()
		equal(f.t, strings.Count(log, "panic: boom"), 5)
		equal(f.t, strings.Count(log, "stack="), 5)
		equal(f.t, strings.Count(log, `entity="A @3"`), 1)
		equal(f.t, strings.Count(log, "error=plain"), 1)
	})
}

func TestOnlyRegistrationQueues(t *testing.T) {
	f := newFixture(t, engine.Options{})
	f.add(f.a)
	f.on(f.a, engine.Update, nil)
	f.add(f.a)
	check(f.Tick())
	f.wantCalls("update@2")

	check(f.Load(engine.NewModule("test")))
	check(f.Load(f.module)) // back before any pass could forget it
	check(f.Tick())
	f.wantCalls("update@2")

	check(f.Load(engine.NewModule("test")))
	check(f.Tick())
	check(f.Load(f.module))
	check(f.Tick())
	f.wantCalls("")
}

func TestTablesFollowModuleOrderThroughReplacements(t *testing.T) {
	f := newFixture(t, engine.Options{})
	add := func(m *engine.Module, name string) *engine.System {
		return f.a.On(m, engine.Awake, func(*engine.World, *counter) { f.calls = append(f.calls, name) })
	}
	first, second := engine.NewModule("first"), engine.NewModule("second")
	a, _, _ := add(first, "a"), add(first, "b"), add(second, "c")
	check(f.Load(first, second))
	add(first, "d")
	first.Remove(a)
	f.add(f.a)
	f.wantCalls("a b c") // until it is loaded again
	check(f.Load(first))
	f.add(f.a)
	f.wantCalls("b d c")
	check(f.Load(engine.NewModule("first")))
	f.add(f.a)
	f.wantCalls("c")
}

func TestCallbacksRunInOrderAndTheirOwnWait(t *testing.T) {
	f := newFixture(t, engine.Options{})
	note := func(name string) func(*engine.World) { return func(*engine.World) { f.calls = append(f.calls, name) } }
	check(f.After(2, note("later")))
	check(f.Post(note("posted")))
	check(f.After(1, func(w *engine.World) { check(w.Post(note("inner"))) }))
	check(f.After(1, note("last")))
	check(f.Tick())
	f.wantCalls("posted last")
	check(f.Tick())
	f.wantCalls("later inner")
}

func limitOf(err error) engine.Limit {
	var limit *engine.LimitError
	if errors.As(err, &limit) {
		return limit.Limit
	}
	return ""
}

func TestRunawayCutsOnlyItsPass(t *testing.T) {
	for limit, children := range map[engine.Limit]int{engine.LimitGenerations: 1, engine.LimitNewcomers: 2} {
		bothWays(t, engine.Options{Policy: engine.Drain, Limits: engine.Limits{Generations: 50, Newcomers: 100}}, func(f *fixture) {
			f.on(f.a, engine.Update, func(engine.Entity) {
				for range children {
					_, err := f.a.AddChild(f.Root(), nil)
					f.Fail(err)
				}
			})
			f.on(f.b, engine.LateUpdate, nil)
			f.add(f.b)
			f.add(f.a)
			equal(f.t, limitOf(f.Tick()), limit)
			equal(f.t, f.calls[len(f.calls)-1], "late_update@1")
			equal(f.t, strings.Count(f.log.String(), "system failed"), 1)
			equal(f.t, f.add(f.b).Disposed(), false)
		})
	}
}

func TestOneSystemMayCreateMany(t *testing.T) {
	f := newFixture(t, engine.Options{Policy: engine.Drain})
	f.b.On(f.module, engine.Update, func(_ *engine.World, c *counter) { c.N++ })
	f.on(f.a, engine.Update, func(engine.Entity) {
		for range 300_000 {
			f.add(f.b)
		}
	})
	f.add(f.a)
	check(f.Tick())
	equal(t, f.b.Get(f.Tools().Entity(300_001)).N, 1)
}

func TestBranchingRecursionEndsAtOnce(t *testing.T) {
	bothWays(t, engine.Options{}, func(f *fixture) {
		f.on(f.a, engine.Change, func(self engine.Entity) {
			_, _ = self.Change(), self.Change()
		})
		f.on(f.b, engine.Destroy, func(engine.Entity) { _ = f.Tools().Entity(1).Change() })
		f.add(f.a)
		top := f.add(f.b)
		must(f.b.AddChild(top, nil))
		equal(f.t, limitOf(top.Dispose()), engine.LimitNesting)
		equal(f.t, len(f.calls), 1000)
		equal(f.t, f.Len(), 2) // the disposal has finished without systems
		equal(f.t, f.Tools().Halted(), nil)
	})
}

func TestSafeKeepsStartFirstAfterACut(t *testing.T) {
	bothWays(t, engine.Options{Limits: engine.Limits{Entities: 2}}, func(f *fixture) {
		f.on(f.a, engine.Start, func(engine.Entity) { _, _ = f.a.AddChild(f.Root(), nil) })
		f.on(f.a, engine.Update, nil)
		f.add(f.a)
		f.add(f.a)
		equal(f.t, limitOf(f.Tick()), engine.LimitEntities)
		f.wantCalls("start@1 update@1")
	})
}

func TestDepthAndCallbackLimits(t *testing.T) {
	f := newFixture(t, engine.Options{Limits: engine.Limits{Depth: 3, Callbacks: 1}})
	top := f.add(f.a)
	deepest := must(f.a.AddChild(must(f.a.AddChild(top, nil)), nil))
	equal(t, limitOf(errorOf(f.a.AddChild(deepest, nil))), engine.LimitDepth)
	equal(t, limitOf(top.Move(f.add(f.a))), engine.LimitDepth)
	check(f.Post(func(*engine.World) {}))
	equal(t, limitOf(f.After(1, func(*engine.World) {})), engine.LimitCallbacks)
}

func TestSystemsCannotTickOrLoad(t *testing.T) {
	f := newFixture(t, engine.Options{})
	f.on(f.a, engine.Awake, func(engine.Entity) {
		equal(t, f.Tick(), engine.ErrBusy)
		equal(t, f.Load(f.module), engine.ErrBusy)
	})
	f.add(f.a)
	f.wantCalls("awake@1")
}

func TestPlainTickAllocatesNothing(t *testing.T) {
	w, _ := movers(1000)
	equal(t, testing.AllocsPerRun(10, func() { check(w.Tick()) }), 0)
}

func TestSeveralLoopsTakePostsFromAnyGoroutine(t *testing.T) {
	var all sync.WaitGroup
	for range 3 {
		f := newFixture(t, engine.Options{})
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		total := 0
		for range 4 {
			all.Go(func() {
				for range 250 {
					check(f.Post(func(*engine.World) {
						total++
						if total == 1000 {
							stop()
						}
						panic("the loop goes on")
					}))
				}
			})
		}
		all.Go(func() {
			check(f.Run(ctx, time.Millisecond))
			equal(t, total, 1000)
			wantError(t, f.Run(ctx, 0), "must be positive")
		})
	}
	all.Wait()
}
