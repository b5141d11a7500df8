package target

import (
	"strings"
	"testing"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/progress"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newSurroundings() Surroundings {
	return Surroundings{Listener: silence{}, Monitor: progress.NewMonitor(), Breakpoints: &debug.Breakpoints{}}
}

func implements[Interface any](t Target) bool {
	_, does := t.(Interface)
	return does
}

// A command takes its target as the interface of its need, with no other check than the refusal.
func TestATargetRefusesExactlyTheNeedsThatItDoesNotImplement(t *testing.T) {
	meets := [needCount]func(Target) bool{
		Nothing: implements[any], Look: implements[Looker], Evaluate: implements[Evaluator], Move: implements[Mover],
		Seek: implements[Seeker], SearchBack: implements[BackSearcher], ChooseLane: implements[LaneChooser], Inspect: implements[Inspector], Change: implements[Changer],
		Export: implements[Exporter], Restart: implements[Restarter], HoldLoop: implements[Looper],
	}
	file := must(trace.Read(strings.NewReader(`{"kind":"header","format":1,"origin":"model"}`)))
	for _, target := range []Target{
		must(NewModel(newSurroundings(), Settings{}, nil)),
		NewAttached(newSurroundings(), must(engine.New(engine.Options{}))),
		must(NewRecording(newSurroundings(), "run.jsonl", file, 0)),
	} {
		for need := range needCount {
			if meets[need] == nil {
				t.Fatalf("this test lacks the interface of need %d", need)
			}
			refusal, implemented := target.Refusal(need, "it"), meets[need](target)
			if implemented != (refusal == nil) {
				t.Errorf("%T, need %d: implemented is %v, but the refusal is %v", target, need, implemented, refusal)
			}
		}
	}
}

func TestTheLoopRunsAgainWhenAllWhoPausedItHaveLeft(t *testing.T) {
	a := NewAttached(newSurroundings(), must(engine.New(engine.Options{})))
	a.Watch()
	defer a.Close()
	for _, owner := range []int{1, 2} {
		a.Caller = owner
		a.PauseLoop()
	}
	a.Release(1)
	if !a.Paused() {
		t.Error("it runs while one of them is still there")
	}
	a.Release(2)
	if a.Paused() {
		t.Error("it is paused after both have left")
	}
}
