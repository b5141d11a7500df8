package trace

import (
	"io"
	"strconv"
	"time"

	"github.com/etctl/etctl/engine/clock"
	"github.com/etctl/etctl/engine/value"
)

// ChromeStart is what every trace for Perfetto starts with.
const ChromeStart = `{"displayTimeUnit":"ns","traceEvents":[` + "\n" + `{"ph":"M","pid":1,"tid":1,"name":"process_name","args":{"name":"etctl"}}`

// A chromeWriter nests calls inside passes inside ticks, and marks an instant for any other record.
type chromeWriter struct {
	output
	elapsed func() time.Duration
	// track numbers the one that is being written, on which the spans in open have not ended.
	track int64
	open  []chromeSpan
}

type chromeSpan struct{ category, name string }

// NewChromeWriter writes the trace-event format, which Perfetto and DevTools open, with the times
// at which it is given the events. It cannot be read back.
func NewChromeWriter(file io.Writer) Writer {
	began := clock.Now()
	return newChromeWriter(file, func() time.Duration { return clock.Since(began) })
}

func newChromeWriter(file io.Writer, elapsed func() time.Duration) *chromeWriter {
	w := &chromeWriter{output: newOutput(file), elapsed: elapsed, track: 1}
	w.end(ChromeStart)
	return w
}

// beginTrack goes on to a new track for a real game's lane. A model has only the first.
func (w *chromeWriter) beginTrack(lane Lane) {
	if lane == (Lane{}) {
		return
	}
	w.track++
	w.raw(",\n" + `{"ph":"M","pid":1`)
	w.number("tid", w.track)
	w.text("name", "thread_name")
	w.value("args", tag("name", value.String(lane.String())))
	w.end("}")
}

func (w *chromeWriter) Add(e *Event) {
	switch {
	case e.Kind == TickBegan:
		w.beginSpan(chromeSpan{"tick", "tick " + strconv.FormatInt(e.Tick, 10)})
		w.end("}")
	case e.Kind == PassBegan:
		w.beginSpan(chromeSpan{"pass", e.Name + " pass"})
		w.end("}")
	case e.Kind == Call:
		w.beginSpan(chromeSpan{"call", e.System.Name})
		w.endWithRecord(e)
	case e.Kind == TickEnded || e.Kind == PassEnded || e.Kind == Return:
		w.endSpan()
	case e.Kind.IsRecord():
		w.begin("i", chromeSpan{e.Kind.String(), e.Kind.String()})
		w.endWithRecord(e)
	}
}

func (w *chromeWriter) Break(b Break) {
	w.endSpans()
	w.begin("i", chromeSpan{"break", string(b.Reason)})
	w.end("}")
	for i := range b.Open {
		w.Add(&b.Open[i])
	}
}

func (w *chromeWriter) Close() error {
	w.endSpans()
	w.end("\n]}\n")
	return w.Flush()
}

// begin leaves the event's object open. Times are in microseconds.
func (w *chromeWriter) begin(phase string, span chromeSpan) {
	elapsed := w.elapsed().Nanoseconds()
	w.raw(",\n" + `{"ph":"`)
	w.raw(phase)
	w.raw(`","pid":1`)
	w.number("tid", w.track)
	w.number("ts", elapsed/1000)
	w.line = append(w.line, '.', byte('0'+elapsed/100%10), byte('0'+elapsed/10%10), byte('0'+elapsed%10))
	w.text("name", span.name)
	w.text("cat", span.category)
}

func (w *chromeWriter) endWithRecord(e *Event) {
	w.raw(`,"args":{"tick":`)
	w.line = strconv.AppendInt(w.line, e.Tick, 10)
	w.record(e)
	w.end("}}")
}

func (w *chromeWriter) beginSpan(span chromeSpan) {
	w.open = append(w.open, span)
	w.begin("B", span)
}

// endSpan repeats the span's name and category, without which DevTools does not match it.
func (w *chromeWriter) endSpan() {
	last := len(w.open) - 1
	w.begin("E", w.open[last])
	w.end("}")
	w.open = w.open[:last]
}

func (w *chromeWriter) endSpans() {
	for len(w.open) > 0 {
		w.endSpan()
	}
}
