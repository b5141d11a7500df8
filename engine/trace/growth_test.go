package trace_test

import (
	"math/rand/v2"
	"testing"

	"github.com/etctl/etctl/engine/trace"
)

// countsOf plays a run in which a type has so many live entities after each tick.
func countsOf(ticks int64, live func(tick int64) int64) []int64 {
	mirror := trace.NewMirror()
	history := trace.NewHistory(mirror, trace.DefaultCapacity)
	var created, disposed int64
	add := func(kind trace.Kind, tick, number int64) {
		e := &trace.Event{Kind: kind, Tick: tick, Entity: trace.Who{Type: "Buff", Number: number}, Detail: &trace.Detail{Birth: &trace.Birth{}}}
		mirror.Apply(e)
		history.Add(e)
	}
	for tick := range ticks + 1 {
		wanted := live(tick)
		for created-disposed < wanted {
			created++
			add(trace.Create, tick, created)
		}
		for created-disposed > wanted {
			disposed++
			add(trace.Dispose, tick, disposed)
		}
	}
	mirror.SetNow(ticks)
	return history.LiveCounts("Buff")
}

func TestWhatKeepsGrowing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		ticks int64
		live  func(tick int64) int64
		grows bool
	}{
		"one in each of three ticks": {3, func(tick int64) int64 { return tick }, true},
		"a slow leak":                {5000, func(tick int64) int64 { return tick / 700 }, true},
		"a leak under churn":         {2000, func(tick int64) int64 { return tick/10 + random.Int64N(20) }, true},
		"a leak that begins late":    {1000, func(tick int64) int64 { return max(tick-500, 0) }, true},
		"start-up":                   {1000, func(tick int64) int64 { return min(tick, 100) }, false},
		"growth that has ended":      {1000, func(tick int64) int64 { return min(tick, 600) }, false},
		"churn":                      {2000, func(int64) int64 { return 50 + random.Int64N(20) }, false},
		"one late burst":             {1000, func(tick int64) int64 { return tick / 900 * 500 }, false},
		"no tick":                    {0, func(int64) int64 { return 9 }, false},
	} {
		counts := countsOf(c.ticks, c.live)
		if trace.KeepsGrowing(counts) != c.grows || len(counts) > 65 {
			t.Errorf("%s has the counts %v, and is to keep growing: %v", name, counts, c.grows)
		}
	}
}
