package record

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/files"
)

// An output is the trace file of a recording. It never holds the game up: when it
// is full it takes only hazards and the last list of waits, and after an error nothing.
type output struct {
	file     *files.TraceFile
	maxBytes int64
	warn     func(string)
	isFull   bool
	err      error
	// repeats holds the latest occurrence of each hazard that has come again since the file is full, oldest first.
	repeats []*trace.Event
	// waiting is the latest list of waits since the file is full. It is held back until the end, as a game sends them for ever.
	waiting *trace.Event
	// hasNews is set if something has been added since the last flush.
	hasNews bool
}

func (o *output) add(e *trace.Event) {
	if o.err != nil {
		return
	}
	if o.isFull {
		o.addWhenFull(e)
		return
	}
	o.write(e)
	if o.file.Size() >= o.maxBytes {
		o.isFull = true
		o.file.Add(&trace.Event{Kind: trace.Full, Detail: &trace.Detail{}})
		o.warn(fmt.Sprintf("%s has reached its limit of %s, and from now on gets only hazards; --max-size raises the limit",
			o.file.Path(), formatSize(o.maxBytes)))
	}
}

func (o *output) addWhenFull(e *trace.Event) {
	switch e.Kind {
	case trace.Waiting:
		o.waiting = copyWaiting(e)
	case trace.Exit:
		o.writeWaiting()
		o.write(e)
	case trace.Missing:
		o.write(e)
	default:
	}
}

// copyWaiting keeps the full names, which the watcher shortens in place. Each await of such a list stands alone.
func copyWaiting(e *trace.Event) *trace.Event {
	waits := slices.Clone(e.Waits)
	for i := range waits {
		waits[i].Await = new(*waits[i].Await)
	}
	return &trace.Event{Kind: trace.Waiting, Detail: &trace.Detail{Waits: waits}}
}

func (o *output) writeWaiting() {
	if o.waiting != nil {
		o.write(o.waiting)
		o.waiting = nil
	}
}

// addHazard keeps e. A full file gets one line for all the repeats of a hazard, with their count.
func (o *output) addHazard(e *trace.Event) {
	switch {
	case o.err != nil:
	case o.isFull && e.Count > 1:
		o.repeats = slices.DeleteFunc(o.repeats, func(earlier *trace.Event) bool { return earlier.Ordinal == e.Ordinal })
		o.repeats = append(o.repeats, e)
	default:
		o.write(e)
	}
}

func (o *output) write(e *trace.Event) {
	o.writeRepeats()
	o.file.Add(e)
	o.hasNews = true
}

// writeRepeats comes before any later line, as a lane's ticks must not go back.
func (o *output) writeRepeats() {
	for _, repeat := range o.repeats {
		o.file.Add(repeat)
	}
	o.repeats = nil
}

func (o *output) flush() {
	if o.err == nil && o.hasNews {
		o.hasNews = false
		o.fail(o.file.Flush())
	}
}

// close takes the number of hazards that have been silenced.
func (o *output) close(silenced int) {
	o.writeWaiting()
	if o.isFull && silenced > 0 {
		o.write(&trace.Event{Kind: trace.Silenced, Detail: &trace.Detail{Count: int64(silenced)}})
	}
	o.writeRepeats()
	if err := o.file.Close(); o.err == nil {
		o.fail(err)
	}
}

func (o *output) fail(err error) {
	if err != nil {
		o.err = err
		o.warn(err.Error() + "; the recording ends there, but hazards are still reported")
	}
}

func formatSize(bytes int64) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%d KB", (bytes+1023)>>10)
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(bytes)/(1<<20)), ".0") + " MB"
}
