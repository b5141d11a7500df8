package engine_test

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

type counter struct{ N int }

// A fixture is a world with two types and a log of calls and failures.
type fixture struct {
	*engine.World
	t      *testing.T
	a, b   *engine.Class[counter]
	module *engine.Module
	calls  []string
	log    strings.Builder
}

func newFixture(t *testing.T, options engine.Options) *fixture {
	f := &fixture{t: t, module: engine.NewModule("test")}
	options.Logger = slog.New(slog.NewTextHandler(&f.log, nil))
	f.World = must(engine.New(options))
	f.a, f.b = must(engine.Define[counter](f.World, "A")), must(engine.Define[counter](f.World, "B"))
	return f
}

// bothWays runs a test unobserved and observed, since the engine calls systems differently.
func bothWays(t *testing.T, options engine.Options, test func(*fixture)) {
	t.Run("unobserved", func(t *testing.T) { test(newFixture(t, options)) })
	t.Run("observed", func(t *testing.T) {
		f := newFixture(t, options)
		f.Tools().Observe(engine.Observer{Enter: func(*engine.Call) {}, Leave: func(*engine.Call) {}})
		test(f)
	})
}

// on adds a system that logs its call and then runs body, if that is not nil.
func (f *fixture) on(c *engine.Class[counter], phase engine.Phase, body func(self engine.Entity)) {
	c.On(f.module, phase, func(w *engine.World, _ *counter) {
		f.calls = append(f.calls, fmt.Sprintf("%v@%d", phase, w.Self().Instance()))
		if body != nil {
			body(w.Self())
		}
	})
	check(f.Tools().Install(f.module))
}

func (f *fixture) add(c *engine.Class[counter]) engine.Entity { return must(c.AddChild(f.Root(), nil)) }

// wantCalls checks the calls since the last check.
func (f *fixture) wantCalls(want string) {
	f.t.Helper()
	equal(f.t, strings.Join(f.calls, " "), want)
	f.calls = nil
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func errorOf[T any](_ T, err error) error { return err }
