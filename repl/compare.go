package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/debug"
	"github.com/etctl/etctl/repl/view"
)

// A Variant is one setting of a comparison, such as queue and ring.
type Variant struct{ Key, Value string }

// A comparison is one run of a compared script. Its methods do nothing on nil.
type comparison struct {
	variant Variant
	calls   []comparedCall
	// labels holds what calls have in common, so that each call stays small.
	labels  map[callLabel]*callLabel
	hazards []string
	counts  map[string]int64
	failure error
}

type comparedCall struct {
	tick, instance int64
	depth          int32
	label          *callLabel
}

type callLabel struct {
	phase           engine.Phase
	subject, system string
	failed          bool
}

func (a comparedCall) equal(b comparedCall) bool {
	return a.tick == b.tick && a.instance == b.instance && a.depth == b.depth && *a.label == *b.label
}

func (a comparedCall) String() string {
	l := a.label
	what := strings.TrimSpace(l.phase.String() + " " + l.subject)
	if l.phase < engine.Handler {
		what += fmt.Sprintf(" @%d", a.instance)
	} else {
		what += " " + l.system
	}
	if l.failed {
		what += " failed"
	}
	return fmt.Sprintf("%d: %s%s", a.tick, strings.Repeat("  ", int(min(a.depth, 10))), what)
}

// skips leaves out the checks, and the script's own choice of what is compared.
func (m *comparison) skips(c *call) bool {
	return m != nil && (c.command.name == "expect" ||
		c.command.name == "config" && len(c.args) == 2 && (strings.EqualFold(c.arg(0), m.variant.Key) || strings.EqualFold(c.arg(0), "clock")))
}

func (m *comparison) follow(r *run) {
	if m == nil {
		return
	}
	r.recorder.Listen(func(record *trace.Record) {
		switch {
		case r.silent:
		case record.Kind == trace.Hazard:
			if m.counts[record.Detail.Name]++; m.counts[record.Detail.Name] == 1 {
				m.hazards = append(m.hazards, record.Detail.Name)
			}
		case record.Kind <= trace.Error:
			label := callLabel{record.System.Phase, record.Subject(), record.System.Name, record.Kind == trace.Error}
			if m.labels[label] == nil {
				m.labels[label] = new(label)
			}
			m.calls = append(m.calls, comparedCall{record.Tick, record.Entity.Instance, record.Depth, m.labels[label]})
		}
	})
}

func (m *comparison) run(ctx context.Context, s *Session, settings Settings, path string) error {
	if err := settings.Set(m.variant.Key, m.variant.Value); err != nil {
		return &InputError{err}
	}
	s.comparison, s.files, s.breakpoints = m, files{unwritten: map[string][]byte{}}, debug.Breakpoints{}
	r, err := newRun(s, settings)
	if err != nil {
		return &InputError{err}
	}
	s.adopt(r, "compare")
	if err = s.RunFile(ctx, path, false); errors.As(err, new(*Error)) && !errors.Is(err, ErrInterrupted) {
		m.failure = err
	} else if !errors.Is(err, ErrQuit) {
		return err
	}
	return nil
}

func (m *comparison) outcome() string {
	if m.failure == nil {
		return ""
	}
	return ErrorLines(m.failure)[0].String()
}

// Compare runs a script under each variant, on one clock and without writing
// anything, and shows the calls side by side from the first difference.
func (s *Session) Compare(ctx context.Context, output view.Options, path string, variants []Variant) (differ bool, err error) {
	console, settings := s.console, s.run.initial
	settings.pinned = settings.clock()
	s.console = &Console{Printer: &view.Printer{Out: io.Discard, Err: io.Discard}, Quiet: true, Progress: console.Progress}
	defer func() { s.console = console }()
	var runs []*comparison
	for _, v := range variants {
		m := &comparison{variant: v, labels: map[callLabel]*callLabel{}, counts: map[string]int64{}}
		if err := m.run(ctx, s, settings, path); err != nil {
			return false, err
		}
		runs = append(runs, m)
	}
	common, longest, sameOutcome := len(runs[0].calls), 0, true
	for _, m := range runs {
		n := 0
		for n < min(common, len(m.calls)) && m.calls[n].equal(runs[0].calls[n]) {
			n++
		}
		common, longest, sameOutcome = n, max(longest, len(m.calls)), sameOutcome && m.outcome() == runs[0].outcome()
	}
	differ = common < longest || !sameOutcome
	if !differ && runs[0].failure != nil {
		return false, runs[0].failure
	}
	blocks := result{view.Note(fmt.Sprintf("all make the same %s", counted(common, "call")))}
	if common < longest {
		blocks = result{view.Note(fmt.Sprintf("after %s in common, they differ (tick: call)", counted(common, "call"))), sideBySide(runs, common, longest)}
	}
	return differ, console.Printer.Print(ctx, output, append(blocks, summary(runs))...)
}

func sideBySide(runs []*comparison, from, to int) view.Rows {
	rows := view.Rows{Section: "calls", Columns: []string{"call"}, Count: to - from}
	for _, m := range runs {
		rows.Columns = append(rows.Columns, m.variant.Value)
	}
	rows.All = func(yield func(view.Row) bool) {
		for i := from; i < to; i++ {
			row := make(view.Row, 1+len(runs))
			row[0] = number(i + 1)
			for j, m := range runs {
				if i < len(m.calls) {
					row[1+j] = text(m.calls[i].String())
				}
			}
			if !yield(row) {
				return
			}
		}
	}
	return rows
}

func summary(runs []*comparison) view.Rows {
	columns := []string{runs[0].variant.Key, "calls", "hazards"}
	if slices.ContainsFunc(runs, func(m *comparison) bool { return m.failure != nil }) {
		columns = append(columns, "failure")
	}
	rows := view.Map(columns, runs, func(m *comparison) view.Row {
		var hazards []string
		for _, name := range m.hazards {
			if m.counts[name] > 1 {
				name += fmt.Sprintf(" ×%d", m.counts[name])
			}
			hazards = append(hazards, name)
		}
		return view.Row{text(m.variant.Value), number(len(m.calls)), text(cmp.Or(strings.Join(hazards, ", "), "none")), optional(m.outcome())}[:len(columns)]
	})
	rows.Section, rows.Whole = "outcomes", true
	return rows
}
