package script_test

import (
	"errors"
	"math"
	"testing"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/script"
)

// The clock decides where the time limit ends a loop, so only the cutoff can make a
// replay end it at the same step.
func TestAReplayEndsWhereTheTimeLimitDid(t *testing.T) {
	countUntilStopped := func(begin func(*script.Runtime)) (int64, []script.Cutoff) {
		f := newFixture("0")
		f.SetLimits(script.Limits{Steps: math.MaxInt, Memory: 1024, Time: 20})
		unit := must(f.Create(f.world.Root(), f.units, engine.Spec{}, nil))
		f.Name(unit, "u")
		begin(f.Runtime)
		err := f.Eval(typedCode("while True: u.F += 1"))
		var limit *engine.LimitError
		if !errors.As(err, &limit) || limit.Limit != engine.Limit(script.LimitTime) {
			t.Fatalf("got %v, want the time limit", err)
		}
		return must(unit.Tools().Get("F")).Int(), f.Cutoffs()
	}
	original, cutoffs := countUntilStopped((*script.Runtime).BeginCommand)
	replayed, _ := countUntilStopped(func(r *script.Runtime) { r.BeginReplay(cutoffs) })
	if replayed != original {
		t.Errorf("the replay counted to %d, and the original to %d", replayed, original)
	}
}
