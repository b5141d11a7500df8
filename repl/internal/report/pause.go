package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/view"
)

// A Pause is a stop in the middle of a tick or a command.
type Pause struct {
	Lane trace.Lane
	Tick int64
	// Command is the one that is paused, unless a tick is.
	Command string
	// Calls lists the open calls, outermost first. With Before set, the last has not started.
	Calls  []trace.Event
	Before bool
	// Excerpt is that of the last call's function.
	Excerpt Excerpt
	Hits    []Hit
	// Pass is the phase of the pass that is under way, if one is.
	Pass trace.Phase
	// Waiting, if it is known, is who that pass has yet to visit.
	Waiting *Some[trace.Who]
}

// An Excerpt is where a function begins, and its first lines if they are known.
type Excerpt struct {
	From source.Place
	Code string
}

// A Hit is a breakpoint that has caused a pause.
type Hit struct {
	Number int
	Why    string
}

// Stop shows a pause: why, the call, its source lines, and what waits.
func Stop(p *Pause) Result {
	lines := []view.Line{view.Styled(view.Strong, "paused "+p.place())}
	for _, hit := range p.Hits {
		lines = append(lines, view.Styled(view.Warning, fmt.Sprintf("  breakpoint %d", hit.Number)).Add(view.Plain, ": "+hit.Why))
	}
	if len(p.Calls) > 0 {
		s := p.Calls[len(p.Calls)-1].System
		lines = append(lines, view.Styled(view.Accent, "  "+s.Name).Add(view.Faint, "  "+p.Excerpt.From.String()))
		if note := callNote(&p.Calls[len(p.Calls)-1]); note != "" {
			lines = append(lines, view.Styled(view.Plain, "  "+note))
		}
		number := p.Excerpt.From.Line
		for code := range strings.Lines(p.Excerpt.Code) {
			lines = append(lines, view.Styled(view.Faint, fmt.Sprintf("  %4d │ ", number)).Add(view.Plain, strings.TrimSuffix(code, "\n")))
			number++
		}
	}
	if p.Waiting != nil {
		waiting := cmp.Or(ListEntities(p.Waiting.First, p.Waiting.Count), "nobody")
		lines = append(lines, view.Styled(view.Faint, fmt.Sprintf("  waiting for %v: ", p.Pass)).Add(view.Plain, waiting))
	}
	return Result{view.Text{Key: "paused", Lines: lines}}
}

// place reads as in "in tick 3 before update of Unit @3".
func (p *Pause) place() string {
	place := "in " + trace.Moment(p.Lane, p.Tick)
	if p.Command != "" {
		place = "in `" + p.Command + "`"
	}
	if len(p.Calls) == 0 {
		return place
	}
	relation, last := " inside ", p.Calls[len(p.Calls)-1]
	if p.Before {
		relation = " before "
	}
	if coroutineOf(&last) != 0 {
		return place + relation + "coroutine " + callSubject(&last)
	}
	return place + relation + last.System.Describe(last.Entity)
}

// Where shows the nesting of the paused call. It takes nil if nothing is paused.
func Where(p *Pause) Result {
	if p == nil {
		return Result{view.Note("nothing is paused")}
	}
	var rows []view.Row
	var notes Result
	for depth, call := range slices.Backward(p.Calls) {
		s, state := call.System, "running"
		if depth == len(p.Calls)-1 && p.Before {
			state = "about to run"
		}
		at := s.Source.String()
		if coroutineOf(&call) != 0 {
			at = cmp.Or(call.Pending.From, at)
		}
		rows = append(rows, view.Row{Number(depth), Text(string(s.Phase)), Text(callSubject(&call)), whoCell(call.Entity), Text(s.Name), Text(at), Text(state)})
		if note := callNote(&call); note != "" {
			notes = append(notes, view.Note(fmt.Sprintf("%s at depth %d: %s", s.Name, depth, note)))
		}
	}
	within := trace.Moment(p.Lane, p.Tick)
	switch {
	case p.Command != "":
		within = "`" + p.Command + "`"
	case len(p.Calls) > 0 && p.Lane == trace.Lane{} && (p.Calls[0].System.Phase == trace.Timer || p.Calls[0].System.Phase == trace.Coroutine):
	case p.Pass != "":
		within = fmt.Sprintf("the %v pass of %s", p.Pass, within)
	case p.Lane == trace.Lane{}:
		within = "the callbacks of " + within
	}
	table := view.Of([]string{"depth", "phase", "type", "@entity", "system", "source", "state"}, rows...)
	return slices.Concat(Result{table}, notes, Result{view.Note("within " + within)})
}
