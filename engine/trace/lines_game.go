package trace

import (
	"github.com/etctl/etctl/engine/value"
)

// The keys that only the lines of a real game have.

func (w *linesWriter) lane(lane Lane) {
	if lane.Fiber {
		w.number("fiber", int64(lane.ID))
	} else if lane.ID != 0 {
		w.number("thread", int64(lane.ID))
	}
}

func (w *linesWriter) gameKeys(e *Event) {
	switch e.Kind {
	case Same:
		w.number("from", int64(e.Fold.From))
		w.number("calls", int64(e.Fold.Calls))
	case Repeat:
		w.number("ticks", e.Fold.Ticks)
	case Stall:
		w.text("pass", string(e.Pass))
		w.number("ns", e.Elapsed.Nanoseconds())
		w.flag("busy", e.Hang.Busy)
		w.value("open", openCallList(e.Hang.Open))
	case Overflow:
		w.value("backtrace", textList(e.Failure.Backtrace))
		w.text("by", e.By)
	case Exit:
		w.text("message", e.Message)
		w.number("status", e.Count)
	case Time:
		w.number("number", int64(e.System.Number))
		w.number("calls", e.Timing.Calls)
		w.number("ns", e.Elapsed.Nanoseconds())
		w.flag("first", e.Timing.First)
	default:
	}
}

func openCallList(open []OpenCall) value.Value {
	calls := make([]value.Value, len(open))
	for i, call := range open {
		members := []value.Pair{member("system", value.String(call.System.Name)), member("number", value.Int(int64(call.System.Number)))}
		if !call.Entity.IsNobody() {
			members = append(members, member("entity", value.Int(call.Entity.Number)), member("type", value.String(call.Entity.Type)))
		}
		calls[i] = object(members...)
	}
	return value.List(calls)
}
