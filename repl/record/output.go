package record

import (
	"fmt"
	"strings"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/files"
)

// An output is the trace file of a recording. It never holds the game up: when it
// is full it takes only hazards, and after an error nothing.
type output struct {
	file     *files.TraceFile
	maxBytes int64
	warn     func(string)
	isFull   bool
	err      error
}

func (o *output) add(e *trace.Event) {
	if o.err != nil || o.isFull && e.Kind != trace.Exit && e.Kind != trace.Missing {
		return
	}
	o.file.Add(e)
	if !o.isFull && o.file.Size() >= o.maxBytes {
		o.isFull = true
		o.file.Add(&trace.Event{Kind: trace.Full, Detail: &trace.Detail{}})
		o.warn(fmt.Sprintf("%s has reached its limit of %s, and from now on gets only hazards; --max-size raises the limit",
			o.file.Path(), formatSize(o.maxBytes)))
	}
}

func (o *output) addHazard(e *trace.Event) {
	if o.err == nil {
		o.file.Add(e)
	}
}

func (o *output) flush() {
	if o.err == nil {
		o.fail(o.file.Flush())
	}
}

func (o *output) close() {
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
