package target

import (
	"math"

	"github.com/etctl/etctl/engine/trace"
)

// A foldReader looks into the folds of a run, in order. It reads only as far as it
// is asked to, so a cursor that passes over whole folds pays nothing for it.
type foldReader struct {
	events []trace.Event
	calls  trace.Unfolder[int32] // as indexes of events
	seen   int
}

// callsOf gives the calls that the fold at that index stands for in each of its ticks.
func (f *foldReader) callsOf(fold int) []int32 {
	for ; f.seen < fold; f.seen++ {
		if e := &f.events[f.seen]; e.IsFold() {
			f.calls.AddFold(e)
		} else if e.IsFoldable() {
			f.calls.AddCall(e, int32(f.seen))
		}
	}
	return f.calls.Peek(&f.events[fold])
}

// call gives one call of a fold, counted from 0 over all its ticks.
func (f *foldReader) call(fold int, index int64) *trace.Event {
	calls := f.callsOf(fold)
	call := f.events[calls[index%int64(len(calls))]]
	call.Tick = f.events[fold].Tick + index/int64(len(calls))
	return &call
}

// callsBefore counts the calls of a fold, from that index on, until one that matches.
func (f *foldReader) callsBefore(fold int, from int64, matches func(*trace.Event) bool) int64 {
	calls := f.callsOf(fold)
	perTick := int64(len(calls))
	for distance := range min(perTick, f.events[fold].FoldedCalls()-from) {
		if matches(&f.events[calls[(from+distance)%perTick]]) {
			return distance
		}
	}
	return math.MaxInt64
}

// parts gives the calls of a fold from one index up to another as folds of their
// own: the rest of a tick, whole ticks, and the start of a tick.
func (f *foldReader) parts(fold int, from, to int64) (parts []*trace.Event) {
	whole := &f.events[fold]
	perTick := int64(whole.Fold.Calls)
	for from < to {
		part := *whole
		part.Tick += from / perTick
		if ticks := (to - from) / perTick; whole.Kind == trace.Repeat && from%perTick == 0 && ticks > 0 {
			part.Detail = &trace.Detail{Fold: &trace.Fold{Calls: whole.Fold.Calls, Ticks: ticks}}
		} else {
			count := min(to-from, perTick-from%perTick)
			last := f.call(fold, from+count-1)
			part.Kind, part.System, part.Entity = trace.Same, last.System, last.Entity
			part.Detail = &trace.Detail{Fold: &trace.Fold{From: whole.Fold.From + int(from%perTick), Calls: int(count)}}
		}
		parts = append(parts, &part)
		from += part.FoldedCalls()
	}
	return parts
}
