package trace

import (
	"fmt"
	"io"
	"time"
)

// ExportChrome writes a recorded run for Perfetto and DevTools, with a track for each lane.
// A trace holds the order of things and not their times, so each event takes one
// microsecond. Folded calls are one span for each fold.
func ExportChrome(file io.Writer, events []Event) error {
	var lanes []Lane
	byLane := map[Lane][]timedEvent{}
	end := time.Microsecond // DevTools leaves a time of 0 out of its range
	for i := range events {
		e := &events[i]
		if !e.Kind.IsRecord() && !e.IsFold() {
			continue
		}
		if byLane[e.Lane] == nil {
			lanes = append(lanes, e.Lane)
		}
		byLane[e.Lane] = append(byLane[e.Lane], timedEvent{e, end})
		end += time.Microsecond
	}

	var now time.Duration
	w := newChromeWriter(file, func() time.Duration { return now })
	// DevTools pairs beginnings and ends on one stack for all tracks, so lanes must not interleave in the file.
	for _, lane := range lanes {
		w.beginTrack(lane)
		var openTick int64
		for _, e := range byLane[lane] {
			now = e.time
			openTick = w.enterTick(e.Event, openTick)
			w.addRecorded(e.Event)
		}
		now = end
		w.endSpans()
	}
	return w.Close()
}

type timedEvent struct {
	*Event
	time time.Duration
}

// enterTick ends the spans that e lies outside of, and begins its tick if that is not
// the open one. It returns the tick that is open afterwards, or 0.
func (w *chromeWriter) enterTick(e *Event, open int64) int64 {
	var tick int64
	if e.InTick && e.Kind != Repeat {
		tick = e.Tick
	}
	if tick != open {
		w.endSpans()
	}
	if tick != open && tick != 0 {
		w.Add(&Event{Kind: TickBegan, Tick: tick})
	}
	around := e.OpenCalls()
	if e.Kind == Call || e.Kind == Same {
		around--
	}
	if tick != 0 {
		around++
	}
	for len(w.open) > around {
		w.endSpan()
	}
	return tick
}

func (w *chromeWriter) addRecorded(e *Event) {
	switch {
	case e.Kind == Repeat:
		w.beginSpan(chromeSpan{"tick", fmt.Sprintf("ticks %d to %d: the same %d calls", e.Tick, e.Tick+e.Fold.Ticks-1, e.Fold.Calls)})
		w.end("}")
	case e.Kind == Same && e.Fold.Calls > 1:
		w.beginSpan(chromeSpan{"call", fmt.Sprintf("%d calls as before, up to %s", e.Fold.Calls, e.System.Name)})
		w.end("}")
	case e.Kind == Same:
		call := *e
		call.Kind = Call
		w.Add(&call)
	default:
		w.Add(e)
	}
}
