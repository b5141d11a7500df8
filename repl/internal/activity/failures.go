package activity

import (
	"fmt"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/view"
)

// failures are those of one command. The zero value has none.
type failures struct {
	all     []*failure
	byPlace map[failurePlace]*failure
	// last is the one that the last failing call was counted in, if any.
	last *failure
}

// A failure is the first of a system's failures with one message, and a count of all.
type failure struct {
	first trace.Event
	count int64
	// isRest marks the one that counts all that there was no room for.
	isRest bool
}

type failurePlace struct {
	system  *trace.System
	message string
}

func (f *failures) add(e *trace.Event) {
	const mostKept = 20
	place := failurePlace{e.System, e.Message}
	isRest := f.byPlace[place] == nil && len(f.all) >= mostKept
	if isRest {
		place = failurePlace{}
	}
	if f.byPlace == nil {
		f.byPlace = map[failurePlace]*failure{}
	}
	if f.byPlace[place] == nil {
		f.byPlace[place] = &failure{first: *e, isRest: isRest}
		f.all = append(f.all, f.byPlace[place])
	}
	f.last = f.byPlace[place]
	f.last.count++
}

func (f *failure) lines() []view.Line {
	head, e := view.Styled(view.Failure, "error: "), &f.first
	when := trace.Moment(e.Lane, e.Tick) + report.Times(f.count)
	switch {
	case f.count == 0:
		return nil
	case f.isRest:
		return []view.Line{head.Add(view.Plain, fmt.Sprintf("%d other failures; trace --kind error lists them", f.count))}
	case e.State == trace.InsideCalls:
		return []view.Line{head.Add(view.Plain, fmt.Sprintf("in %v (%s): %s", &trace.Cause{By: e.By, At: e.At}, when, e.Message))}
	}
	message := e.Message
	if !e.Failure.Placed && e.System.Source.File != "" {
		message = fmt.Sprintf("%v: %s", e.System.Source, message)
	}
	head = head.Add(view.Plain, fmt.Sprintf("%s failed (%s, %s): %s", e.System.Name, e.System.Describe(e.Entity), when, message))
	return append([]view.Line{head}, Backtrace(e.Failure.Backtrace)...)
}

// Backtrace lists the callers of code that has failed, for under its error.
func Backtrace(callers []string) (lines []view.Line) {
	for _, caller := range callers {
		lines = append(lines, view.Styled(view.Faint, "    "+caller))
	}
	return lines
}
