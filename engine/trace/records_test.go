package trace_test

import (
	"fmt"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
)

// drawRecord makes one that a history keeps whole. Its systems share a number, as those of a damaged file may.
func drawRecord(t *rapid.T, serial int64) trace.Event {
	e := trace.Event{
		Tick: serial, InTick: rapid.Bool().Draw(t, "in tick"),
		Lane:   trace.Lane{ID: rapid.Int32Range(0, 2).Draw(t, "lane"), Fiber: rapid.Bool().Draw(t, "fiber")},
		Entity: trace.Who{Type: rapid.SampledFrom([]string{"Unit", "Bag"}).Draw(t, "type"), Number: serial},
	}
	switch rapid.IntRange(0, 3).Draw(t, "kind") {
	case 0:
		e.System = &trace.System{Number: 1, Phase: trace.Update, Subject: "Unit"}
		e.State = trace.AwaitingStart
	case 1:
		e.System = &trace.System{Number: 1, Phase: trace.Handler, Subject: "Hit"}
		e.Detail = &trace.Detail{Other: e.Entity, Values: []value.Named{{Name: "damage", Value: value.Int(serial)}}}
		e.Entity = trace.Who{}
	case 2:
		e.Kind = trace.Hazard
		e.Detail = &trace.Detail{Message: fmt.Sprint(serial)}
	default:
		e.Kind = trace.Move
		e.WhilePaused = true
	}
	return e
}

func TestTheNewestRecordsComeBackAsTheyWereGiven(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		capacities := rapid.IntRange(1, 70)
		history := trace.NewHistory(trace.NewMirror(), capacities.Draw(t, "capacity"))
		var wanted []trace.Event
		for serial := range rapid.Int64Range(1, 200).Draw(t, "records") {
			if serial%50 == 49 {
				history.SetCapacity(capacities.Draw(t, "capacity"))
			}
			e := drawRecord(t, serial)
			history.Add(&e)
			wanted = append(wanted, e)
			wanted = wanted[max(len(wanted)-history.Capacity(), 0):]
		}
		var got []trace.Event
		for _, e := range history.Select(trace.AllTicks(), 0) {
			got = append(got, e)
		}
		if !reflect.DeepEqual(got, wanted) {
			t.Fatalf("it keeps %v, not %v", got, wanted)
		}
	})
}
