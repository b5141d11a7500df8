package debug_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/recorder"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/progress"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func want(t *testing.T, what string, got any, wanted string) {
	t.Helper()
	if fmt.Sprint(got) != wanted {
		t.Errorf("%s:\n got: %v\nwant: %s", what, got, wanted)
	}
}

type counter struct{ N int }

// A fixture is a world with three counters, whose update is Go code that adds one.
type fixture struct {
	*debug.Debugger
	world    *engine.World
	recorder *recorder.Recorder
	points   debug.Breakpoints
	calls    int
}

func newFixture(t *testing.T) *fixture {
	world, err := engine.New(engine.Options{})
	check(err)
	f := &fixture{world: world, recorder: recorder.Watch(world, script.New(world, nil))}
	counters, err := engine.Define[counter](world, "Counter")
	check(err)
	module := engine.NewModule("game")
	count := counters.On(module, engine.Update, func(_ *engine.World, self *counter) {
		self.N++
		f.calls++
	})
	count.Name, count.Source = "count", engine.Source{}
	check(world.Load(module))
	for range 3 {
		_, err = counters.AddChild(world.Root(), nil)
		check(err)
	}
	f.Debugger = debug.Attach(world, f.recorder, debug.NewChecker(&f.points, f.recorder.Tree, compile))
	f.Poll = func() bool { return false }
	f.Paused = f.recorder.SetPaused
	t.Cleanup(f.Detach)
	return f
}

// compile knows only conditions that name an entity, which hold for that one.
func compile(condition string) (debug.Test, error) {
	if !strings.HasPrefix(condition, "Counter @") {
		return nil, errors.New("nonsense")
	}
	return func(self trace.Node) (bool, error) { return self.Who().String() == condition, nil }, nil
}

// stopsOfATick gives the position of each pause, and the details of its hits.
func (f *fixture) stopsOfATick(plan debug.Plan) string {
	var stops []string
	f.SetPlan(plan)
	check(f.Run(f.world.Tick))
	for f.Stop() != nil {
		text := f.Position().String()
		for _, hit := range f.Stop().Hits {
			text += " " + hit.Detail
		}
		stops = append(stops, strings.TrimSpace(text))
		check(f.Resume())
	}
	return strings.Join(stops, "; ")
}

func TestWhereABreakpointPauses(t *testing.T) {
	for _, c := range []struct {
		name  string
		point debug.Breakpoint
		stops string
	}{
		{"a type", debug.Breakpoint{Kind: debug.OnType, Name: "Counter"}, "1; 2; 3"},
		{"another phase", debug.Breakpoint{Kind: debug.OnType, Name: "Counter", Phases: []trace.Phase{trace.Start}}, ""},
		{"an event of the type's name", debug.Breakpoint{Kind: debug.OnEvent, Name: "Counter"}, ""},
		{"an entity", debug.Breakpoint{Kind: debug.OnEntity, Entities: []int64{2}}, "2"},
		{"a condition", debug.Breakpoint{Kind: debug.OnType, Name: "Counter", Condition: "Counter @3"}, "3"},
		{"a failing condition", debug.Breakpoint{Kind: debug.OnEntity, Entities: []int64{1}, Condition: "?"}, "1 its condition failed: nonsense"},
		{"a position", debug.Breakpoint{Kind: debug.OnPosition, Position: debug.Position{Call: 2, After: 1}}, "2.1"},
		{"a watch", debug.Breakpoint{Kind: debug.OnField, Name: "N", Entities: []int64{2}}, "2.1 Counter @2.N: 0 → 1, written by count (update of Counter @2)"},
	} {
		f := newFixture(t)
		f.points.Add(&c.point)
		want(t, c.name, f.stopsOfATick(debug.Plan{Breakpoints: true}), c.stops)
		want(t, c.name+", with breakpoints off", f.stopsOfATick(debug.Plan{}), "")
	}
}

func TestAPlanPausesOrInterrupts(t *testing.T) {
	second := debug.Position{Call: 2}
	want(t, "two steps", newFixture(t).stopsOfATick(debug.Plan{Stepper: debug.Stepper{Steps: 2}}), "2")

	f := newFixture(t)
	f.SetPlan(debug.Plan{At: second})
	check(f.Run(f.world.Tick))
	want(t, "the calls started and the ticks ended", fmt.Sprint(f.Mark().Started(), f.Mark().Ended()), "1 0")
	f.Detach()
	want(t, "the calls of an abandoned tick", f.calls, "1")

	f = newFixture(t)
	f.SetPlan(debug.Plan{InterruptAt: second})
	if err := f.Run(f.world.Tick); !errors.Is(err, progress.ErrInterrupted) || f.Interrupted() != second || f.calls != 1 {
		t.Errorf("it ends with %v at %v, after %d calls", err, f.Interrupted(), f.calls)
	}
}

func TestAStepperPassesOverNestedCalls(t *testing.T) {
	stepper := debug.Stepper{Steps: 2, MaxDepth: 1}
	var arrivals []bool
	for _, depth := range []int{0, 1, 2, 0, 0} {
		arrivals = append(arrivals, stepper.Arrives(depth))
	}
	want(t, "the arrivals", arrivals, "[false false false true false]")
}

func TestWhatAJournalReplays(t *testing.T) {
	afterTick := func(tick int64) debug.Mark {
		return debug.Mark{Position: debug.Position{Call: 2 * tick, After: 1}, Tick: tick}
	}
	journal := debug.Journal[string]{
		{Command: "new"},
		{Command: "tick 3", To: afterTick(3)},
		{Command: "set", From: afterTick(3), To: afterTick(3)},
	}
	var replayed string
	replay := func(j debug.Journal[string]) error {
		last := j[len(j)-1]
		replayed = last.Command
		if last.To.Paused {
			replayed += fmt.Sprint(", until before call ", last.To.Call)
		} else if last.To.Tick > 0 {
			replayed += fmt.Sprint(", until after tick ", last.To.Tick)
		}
		return nil
	}
	for steps, wanted := range map[int64]string{1: "tick 3, until before call 6", 6: "tick 3, until before call 1", 7: "new"} {
		check(journal.Back(steps, replay))
		want(t, fmt.Sprint("back ", steps), replayed, wanted)
	}
	for tick, wanted := range map[int64]string{0: "new", 2: "tick 3, until after tick 2", 3: "tick 3, until after tick 3"} {
		check(journal.Goto(tick, replay))
		want(t, fmt.Sprint("goto ", tick), replayed, wanted)
	}
	want(t, "goto 4", journal.Goto(4, replay), "tick 4 has not ended yet; goto only goes back, and tick goes forward")
	want(t, "back before any call", journal[:1].Back(1, replay), "no system has run yet, so there is nothing to undo")
	if journal[1].To != afterTick(3) {
		t.Error("going back has changed the journal")
	}
}
