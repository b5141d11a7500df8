package trace

import (
	"strconv"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/value"
)

// followSpans nests calls inside passes inside ticks.
func (f *File) followSpans(r *Recorder) (stop func()) {
	w := r.world
	stopObserving := w.Tools().Observe(engine.Observer{
		Leave: func(*engine.Call) { f.endSpan() },
		Notice: func(n *engine.Notice) {
			switch n.Kind {
			case engine.TickBegan:
				f.beginSpan("tick", "tick "+strconv.FormatInt(w.Now(), 10))
			case engine.PassBegan:
				f.beginSpan("pass", n.Phase.String()+" pass")
			case engine.TickEnded, engine.PassEnded:
				f.endSpan()
			default:
			}
		},
	})
	// A run that was rewound may be paused in the middle of all three.
	if w.Tools().Ticking() {
		f.beginSpan("tick", "tick "+strconv.FormatInt(w.Now(), 10))
	}
	if pass, active := w.Tools().Pass(); active {
		f.beginSpan("pass", pass.Phase.String()+" pass")
	}
	for _, call := range w.Tools().Calls()[:len(r.frames)] {
		f.beginSpan("call", call.System.Name)
	}
	return func() {
		stopObserving()
		f.endSpans()
	}
}

// beginEvent leaves the event's object open. Times are in microseconds.
func (f *File) beginEvent(phase, name string) []byte {
	elapsed := nanoseconds() - f.began
	b := append(append(append(f.line[:0], ",\n"+`{"ph":"`...), phase...), `","pid":1,"tid":1`...)
	b = appendNumber(b, "ts", elapsed/1000)
	b = append(b, '.', byte('0'+elapsed/100%10), byte('0'+elapsed/10%10), byte('0'+elapsed%10))
	if name != "" {
		b = f.appendName(b, "name", name)
	}
	return b
}

func (f *File) beginSpan(category, name string) {
	f.open++
	b := value.AppendJSONString(appendKey(f.beginEvent("B", ""), "name"), name)
	f.write(append(f.appendName(b, "cat", category), '}'))
}

func (f *File) endSpan() {
	f.open--
	f.write(append(f.beginEvent("E", ""), '}'))
}

func (f *File) endSpans() {
	for f.open > 0 {
		f.endSpan()
	}
}

// writeEvent opens the span of a call, and marks an instant for any other record.
func (f *File) writeEvent(r *Record) {
	var b []byte
	if r.Kind == Call {
		f.open++
		b = f.beginEvent("B", r.System.Name)
	} else {
		b = f.beginEvent("i", r.Kind.String())
	}
	b = append(f.appendName(b, "cat", r.Kind.String()), `,"args":{"tick":`...)
	f.write(append(f.appendKeys(strconv.AppendInt(b, r.Tick, 10), r), "}}"...))
}
