package repl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/view"
)

// An activity collects what happens during one command: its calls and prints
// for standard output, and its failures and hazards for standard error.
type activity struct {
	session    *Session
	output     view.Options
	showsCalls bool
	calls      callLog
	flushed    time.Time
	err        error // of writing

	failures []*failure
	byPlace  map[failurePlace]*failure
	last     *failure
	hazards  []*raised
	// expected, if set, is the text of the failures that an expect error waits for.
	expected   *expectation
	expectedIn int // how many files deep
	// told holds the failures that a program's own ticks have already shown.
	told map[failurePlace]bool
}

// A failure is the first of a system's failures with one message, and a count of all.
type failure struct {
	first trace.Record
	count int64
}

type failurePlace struct {
	system  *engine.System
	message string
}

type raised struct {
	*hazard.Hazard
	count int64
}

// isNew reports whether the hazard has not been shown before.
func (h *raised) isNew() bool { return h.count == h.Count }

func (a *activity) begin(output view.Options) {
	a.output, a.showsCalls, a.flushed = output, !output.Quiet, time.Time{}
	a.calls.reset(output)
}

func (a *activity) add(r *trace.Record) {
	switch r.Kind {
	case trace.Call:
		a.calls.addCall(r)
		a.flushIfFull()
	case trace.Error:
		a.calls.mark(r, "failed")
		a.addFailure(r)
	case trace.Hazard:
		a.calls.mark(r, r.Detail.Name)
	default:
	}
}

func (a *activity) print(text string) {
	a.calls.addPrint(text)
	a.flushIfFull()
}

func (a *activity) flushIfFull() {
	if a.calls.full() {
		a.flush()
	}
}

// trickle shows the prints and the new hazards of a long command while it runs.
func (a *activity) trickle() {
	news := slices.ContainsFunc(a.hazards, (*raised).isNew)
	switch {
	case a.calls.prints == 0 && !news:
	case a.flushed.IsZero():
		a.flushed = time.Now()
	case time.Since(a.flushed) > patience:
		if a.flush(); news {
			a.report()
		}
	}
}

func (a *activity) flush() {
	s := a.session
	s.pulse.task.hide()
	a.flushed = time.Now()
	if err := s.console.Printer.Print(context.Background(), a.output, a.calls.take(false)...); err != nil && a.err == nil {
		a.err = err
		s.run.world.Tools().Halt(err)
	}
	if s.mayEndEarly && s.console.Printer.Unread() {
		s.run.world.Tools().Halt(s.earlyEnd())
	}
}

// earlyEnd ends the last ticks of a run whose output nobody reads. That is no
// success if they were to be traced or checked.
func (s *Session) earlyEnd() error {
	if s.Strict || s.trace != nil {
		return errors.New("the output was closed, so the run was ended early")
	}
	return ErrQuit
}

// end returns the calls and prints that are still to be shown.
func (a *activity) end() result {
	a.showsCalls = false
	return a.calls.take(true)
}

func (a *activity) addFailure(r *trace.Record) {
	const mostKept = 20
	if a.last = nil; a.expected != nil && a.expected.matches(r.Detail.Message) {
		return
	}
	place := failurePlace{r.System, r.Detail.Message}
	if a.byPlace[place] == nil && len(a.failures) >= mostKept {
		place = failurePlace{}
	}
	if a.byPlace[place] == nil {
		if a.byPlace == nil {
			a.byPlace = map[failurePlace]*failure{}
		}
		a.byPlace[place] = &failure{first: *r}
		a.failures = append(a.failures, a.byPlace[place])
	}
	a.last = a.byPlace[place]
	a.last.count++
}

func (a *activity) addHazard(h *hazard.Hazard) {
	if h.FromLimit && a.last != nil { // the hazard is that failure, explained
		a.last.count--
	}
	i := slices.IndexFunc(a.hazards, func(r *raised) bool { return r.Hazard == h })
	if i < 0 {
		i, a.hazards = len(a.hazards), append(a.hazards, &raised{Hazard: h})
	}
	a.hazards[i].count++
}

// report writes the command's failures and hazards to standard error.
func (a *activity) report() {
	if len(a.failures)+len(a.hazards) == 0 {
		a.byPlace = nil
		return
	}
	s := a.session
	var lines []view.Line
	for _, f := range a.failures {
		if s.unclaimed.failures += f.count; f.count > 0 {
			lines = append(lines, f.lines(f == a.byPlace[failurePlace{}])...)
		}
	}
	for _, h := range a.hazards {
		s.unclaimed.addHazard(h.Kind.Name, h.count)
		lines = append(lines, h.lines()...)
	}
	a.failures, a.byPlace, a.hazards, a.last = nil, nil, nil, nil
	s.console.Printer.Warn(lines...)
}

// reportNew is report for a program's own ticks, which would repeat themselves
// many times a second.
func (a *activity) reportNew() {
	if a.told == nil {
		a.told = map[failurePlace]bool{}
	}
	a.failures = slices.DeleteFunc(a.failures, func(f *failure) bool {
		place := failurePlace{system: f.first.System}
		told := a.told[place]
		a.told[place] = true
		return told
	})
	a.hazards = slices.DeleteFunc(a.hazards, func(h *raised) bool { return !h.isNew() })
	a.report()
}

func times(count int64) string {
	if count == 1 {
		return ""
	}
	return fmt.Sprintf(", %d times", count)
}

func (f *failure) lines(others bool) []view.Line {
	head := view.Styled(view.Failure, "error: ")
	if others {
		return []view.Line{head.Add(view.Plain, fmt.Sprintf("%d other failures; trace --kind error lists them", f.count))}
	}
	r := &f.first
	message := r.Detail.Message
	if !errors.As(r.Detail.Err, new(*script.Error)) { // which has a place of its own
		message = fmt.Sprintf("%v: %s", r.System.Source, message)
	}
	head = head.Add(view.Plain, fmt.Sprintf("%s failed (%s, tick %d%s): %s",
		r.System.Name, trace.Role(r.System, r.Entity), r.Tick, times(f.count), message))
	return append([]view.Line{head}, backtrace(r.Detail.Err)...)
}

func (h *raised) lines() []view.Line {
	head := view.Styled(view.Warning, "hazard "+h.Kind.Name)
	if !h.isNew() {
		return []view.Line{head.Add(view.Plain, fmt.Sprintf(": again%s; hazards has the details", times(h.count)))}
	}
	return explainHazard(h.Hazard)
}

// explainHazard is what is shown when a hazard first occurs.
func explainHazard(h *hazard.Hazard) []view.Line {
	lines := []view.Line{view.Styled(view.Warning, "hazard "+h.Kind.Name).Add(view.Plain, fmt.Sprintf(" (tick %d%s)", h.Tick, times(h.Count)))}
	for sentence := range strings.SplitAfterSeq(h.Message, ". ") {
		lines = append(lines, view.Styled(view.Plain, "  "+strings.TrimSpace(sentence)))
	}
	for _, step := range h.Cycle {
		lines = append(lines, view.Styled(view.Accent, "    ↻ "+step))
	}
	return slices.Concat(lines, labelled("  In ET: ", h.Kind.InET), labelled("  Fix:   ", h.Kind.Fix))
}

// labelled wraps text beside a label.
func labelled(label, text string) (lines []view.Line) {
	for _, part := range view.Wrap(text, helpWidth-len(label)) {
		lines = append(lines, view.Styled(view.Faint, label).Add(view.Plain, part))
		label = strings.Repeat(" ", len(label))
	}
	return lines
}

// unclaimed counts the failures and hazards that no expect has claimed.
type unclaimed struct {
	failures int64
	hazards  map[string]int64
}

func (u *unclaimed) addHazard(name string, count int64) {
	if u.hazards == nil {
		u.hazards = map[string]int64{}
	}
	u.hazards[name] += count
}

// Unclaimed returns an error if a system has failed, or a hazard has occurred,
// that no expect claimed.
func (s *Session) Unclaimed() error {
	if err := s.dropPending(); err != nil {
		return err
	}
	if found := s.unclaimed.describe(); found != "" {
		return fmt.Errorf("--strict: no expect claimed %s", found)
	}
	return nil
}

// describe lists them, and is empty if there are none.
func (u *unclaimed) describe() string {
	var found []string
	if n := u.failures; n > 0 {
		found = append(found, counted(n, "failing call"))
	}
	for _, kind := range hazard.Kinds() {
		if u.hazards[kind.Name] > 0 {
			found = append(found, "hazard "+kind.Name)
		}
	}
	return strings.Join(found, ", ")
}
