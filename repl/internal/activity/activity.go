// Package activity collects what happens while a command runs, and shows it:
// calls and prints on standard output, and failures and hazards on standard error.
package activity

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/progress"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/view"
)

// An Activity follows one command at a time.
type Activity struct {
	// Unclaimed counts what has been reported, and that no expect has claimed.
	Unclaimed Unclaimed

	monitor *progress.Monitor
	halt    func(error)

	output     Output
	showsCalls bool
	calls      report.CallLog
	flushed    time.Time
	writeErr   error

	failures failures
	hazards  []*raised
	expected *Expectation
	// shown holds the systems whose failures a program's own ticks have already shown.
	shown map[*trace.System]bool
}

// An Output says where a command's activity goes.
type Output struct {
	Printer *view.Printer
	view.Options
	// IfUnread, if set, is what the command is halted with once nobody reads its output.
	IfUnread error
}

// New returns an activity that calls halt when the command should not go on.
func New(monitor *progress.Monitor, halt func(error)) *Activity {
	return &Activity{monitor: monitor, halt: halt, shown: map[*trace.System]bool{}}
}

// A raised is a hazard, with its occurrences in the present command.
type raised struct {
	*hazard.Hazard
	count int64
}

// isNew reports whether the hazard has not been shown before.
func (h *raised) isNew() bool { return h.count == h.Count }

func (h *raised) lines() []view.Line {
	if h.isNew() {
		return report.ExplainHazard(h.Hazard)
	}
	return []view.Line{view.Styled(view.Warning, "hazard "+h.Kind.Name).Add(view.Plain, fmt.Sprintf(": again%s; hazards has the details", report.Times(h.count)))}
}

// Begin starts following a command.
func (a *Activity) Begin(output Output) {
	a.output, a.showsCalls, a.flushed = output, !output.Quiet, time.Time{}
	a.calls.Reset(output.Options)
}

// Event takes in an event of the target.
func (a *Activity) Event(e *trace.Event) {
	switch e.Kind {
	case trace.Call:
		if a.showsCalls {
			a.calls.AddCall(e)
			a.flushIfFull()
		}
	case trace.Error:
		a.calls.Mark(e, "failed")
		if a.expected != nil && a.expected.Matches(e.Message) {
			a.failures.last = nil
		} else {
			a.failures.add(e)
		}
	case trace.Hazard:
		a.calls.Mark(e, e.Name)
	default:
	}
}

// Hazard takes in an occurrence of one.
func (a *Activity) Hazard(h *hazard.Hazard) {
	if h.FromLimit && a.failures.last != nil { // the hazard is that failure, explained
		a.failures.last.count--
	}
	i := slices.IndexFunc(a.hazards, func(r *raised) bool { return r.Hazard == h })
	if i < 0 {
		i = len(a.hazards)
		a.hazards = append(a.hazards, &raised{Hazard: h})
	}
	a.hazards[i].count++
}

// Print takes in what a script has printed.
func (a *Activity) Print(text string) {
	a.calls.AddPrint(text)
	a.flushIfFull()
}

// StillRunning shows the prints and the new hazards of a long command while it runs.
func (a *Activity) StillRunning() {
	hasNewHazard := slices.ContainsFunc(a.hazards, (*raised).isNew)
	switch {
	case !a.calls.HasPrints() && !hasNewHazard:
	case a.flushed.IsZero():
		a.flushed = time.Now()
	case time.Since(a.flushed) > progress.Delay:
		a.flush()
		if hasNewHazard {
			a.Report()
		}
	}
}

func (a *Activity) flushIfFull() {
	if a.calls.Full() {
		a.flush()
	}
}

func (a *Activity) flush() {
	a.monitor.Hide()
	a.flushed = time.Now()
	err := a.output.Printer.Print(context.Background(), a.output.Options, a.calls.Take()...)
	if err != nil && a.writeErr == nil {
		a.writeErr = err
		a.halt(err)
	}
	if a.output.IfUnread != nil && a.output.Printer.Unread() {
		a.halt(a.output.IfUnread)
	}
}

// End returns the calls and prints that are still to be shown, and the error of
// showing any before, if there was one.
func (a *Activity) End() (report.Result, error) {
	err := a.writeErr
	a.showsCalls, a.writeErr = false, nil
	return a.calls.TakeLast(), err
}

// Report writes the failures and hazards so far to standard error.
func (a *Activity) Report() {
	var lines []view.Line
	for _, f := range a.failures.all {
		a.Unclaimed.failures += f.count
		lines = append(lines, f.lines()...)
	}
	for _, h := range a.hazards {
		a.Unclaimed.addHazard(h.Kind)
		lines = append(lines, h.lines()...)
	}
	a.failures, a.hazards = failures{}, nil
	if len(lines) > 0 {
		a.output.Printer.Warn(lines...)
	}
}

// ReportNew is [Activity.Report] for a program's own ticks, which would repeat
// themselves many times a second.
func (a *Activity) ReportNew() {
	a.failures.all = slices.DeleteFunc(a.failures.all, func(f *failure) bool {
		wasShown := a.shown[f.first.System]
		a.shown[f.first.System] = true
		return wasShown
	})
	a.hazards = slices.DeleteFunc(a.hazards, func(h *raised) bool { return !h.isNew() })
	a.Report()
}

// ForgetShown makes [Activity.ReportNew] take every failure as new again.
func (a *Activity) ForgetShown() { clear(a.shown) }
