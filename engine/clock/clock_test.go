package clock

import (
	"testing"
	"time"
)

// A busy machine can lengthen any one step, so this looks for a single short one.
func TestTheClockTakesSmallSteps(t *testing.T) {
	const small = 50 * time.Microsecond
	for range 1000 {
		began := Now()
		var step time.Duration
		for step == 0 {
			step = Since(began)
		}
		if step < 0 {
			t.Fatalf("the clock went back by %v", -step)
		}
		if step < small {
			return
		}
	}
	t.Errorf("no step was shorter than %v", small)
}

func TestTheClockKeepsPaceWithTime(t *testing.T) {
	const nap, coarseStep = 100 * time.Millisecond, 20 * time.Millisecond
	outer := time.Now()
	began := Now()
	time.Sleep(nap)
	elapsed := Since(began)
	if around := time.Since(outer); elapsed < nap/2 || elapsed > 2*(around+coarseStep) {
		t.Errorf("a sleep of %v took %v, within %v", nap, elapsed, around)
	}
}

func TestReadingAllocatesNothing(t *testing.T) {
	if n := testing.AllocsPerRun(100, func() { Now() }); n != 0 {
		t.Errorf("it allocates %v times", n)
	}
}
