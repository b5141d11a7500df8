package record

import (
	"fmt"
	"strings"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/view"
)

// A watcher finds the hazards of a running game, and counts what it does. It forgets old records and disposed entities.
type watcher struct {
	game    trace.Game
	names   trace.ShortNames
	chains  trace.SharedChains
	mirror  *trace.Mirror
	history *trace.History
	hazards *hazard.Finder
	// tables holds the descriptions that wait until all are known, as their short names depend on each other.
	tables []trace.Event

	calls, errors int64
	lanes         map[trace.Lane]bool
	// firstError is the summary's line on it, for a game that does not get as far as a call.
	firstError string
	// isIncomplete is set if the probe has said that it cannot see something.
	isIncomplete bool
	// unusualExit says how the game has ended, if it crashed or failed.
	unusualExit string
}

// newWatcher explains each new hazard on the printer, and gives keep the record of every occurrence.
func newWatcher(printer *view.Printer, keep func(*trace.Event)) *watcher {
	w := &watcher{mirror: trace.NewMirror(), lanes: map[trace.Lane]bool{}}
	w.mirror.Forgets = true
	w.history = trace.NewHistory(w.mirror, trace.DefaultCapacity)
	w.history.Listen(func(e *trace.Event) {
		if e.Kind == trace.Hazard {
			keep(e)
		}
	})
	w.hazards = hazard.NewFinder(w.mirror, w.history)
	w.hazards.Raised = func(h *hazard.Hazard, _ trace.Who) {
		if h.Count == 1 {
			printer.Warn(report.ExplainHazard(h)...)
		}
	}
	return w
}

// add may change the event.
func (w *watcher) add(e *trace.Event) {
	if e.Kind == trace.TablesReplaced || e.Kind == trace.TypeDefined || e.Kind == trace.SystemInstalled {
		w.names.Learn(e)
		waiting := *e
		waiting.Detail = new(*e.Detail)
		w.tables = append(w.tables, waiting)
		return
	}
	for i := range w.tables {
		w.apply(&w.tables[i])
	}
	w.tables = nil
	w.apply(e)
	w.count(e)
}

func (w *watcher) apply(e *trace.Event) {
	w.names.Shorten(e)
	if e.Kind == trace.Resume {
		e.Waits[0].Await = w.chains.Share(e.Waits[0].Await)
	}
	w.mirror.Apply(e)
	w.history.Add(e)
	w.hazards.See(e)
}

func (w *watcher) count(e *trace.Event) {
	switch {
	case e.Kind == trace.Call:
		w.calls++
		if e.Depth == 0 {
			w.lanes[e.Lane] = true
		}
	case e.IsFold():
		w.calls += e.FoldedCalls()
	case e.Kind == trace.Missing:
		w.isIncomplete = w.isIncomplete || !e.Harmless
	case e.Kind == trace.Exit:
		w.unusualExit = report.UnusualExit(e)
	case e.Kind == trace.Cut:
		w.isIncomplete = true
	case e.Kind == trace.Error:
		w.errors++
		if w.errors == 1 {
			w.firstError = describeFirstError(e)
		}
	}
}

// describeFirstError gives only the first line of the message, as a logged one may hold a whole stack.
func describeFirstError(e *trace.Event) string {
	message, _, _ := strings.Cut(strings.TrimSpace(e.Message), "\n")
	message = strings.TrimSpace(message)
	if e.By == "" {
		return "the game's first error: " + message
	}
	return fmt.Sprintf("the game's first error, in %v: %s", &trace.Cause{By: e.By, At: e.At}, message)
}

func (w *watcher) countUnsure() (count int) {
	for _, h := range w.hazards.Found() {
		if h.Unsure {
			count++
		}
	}
	return count
}
