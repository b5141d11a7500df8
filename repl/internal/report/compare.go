package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/view"
)

// An Outcome is what one run of a compared script has done.
type Outcome struct {
	// Value is that of the setting which is compared.
	Value string
	// Failure is the error that ended the script, if one did.
	Failure string
	// Release is set if profiles are compared.
	Release *Release

	// calls holds its calls and their failures.
	calls   []trace.Event
	hazards []string
	counts  map[string]int64
	order   siblingOrder
}

// Add takes in the run's next event.
func (o *Outcome) Add(e *trace.Event) {
	if o.Release != nil {
		o.order.add(e, o.Release)
	}
	switch e.Kind {
	case trace.Call, trace.Error:
		call := *e
		call.Detail = nil
		if coroutineOf(e) != 0 {
			call.Detail = &trace.Detail{Pending: e.Pending}
		}
		o.calls = append(o.calls, call)
	case trace.Hazard:
		if o.counts == nil {
			o.counts = map[string]int64{}
		}
		if o.counts[e.Name] == 0 {
			o.hazards = append(o.hazards, e.Name)
		}
		o.counts[e.Name]++
	default:
	}
}

// sameCall compares calls of two runs, whose systems are alike but not the same.
func sameCall(a, b *trace.Event) bool {
	return a.Kind == b.Kind && a.Tick == b.Tick && a.Depth == b.Depth && a.Entity == b.Entity &&
		a.System.Phase == b.System.Phase && a.System.Subject == b.System.Subject && a.System.Name == b.System.Name &&
		coroutineOf(a) == coroutineOf(b) && callNote(a) == callNote(b)
}

func (o *Outcome) describe(call *trace.Event) string {
	s := call.System
	what := strings.TrimSpace(string(s.Phase) + " " + s.Subject)
	if s.IsOfType() {
		what += fmt.Sprintf(" @%d", call.Entity.Number)
	} else {
		what += " " + s.Name
	}
	if coroutineOf(call) != 0 {
		what = strings.TrimSpace(fmt.Sprint(what, " ", callSubject(call), " ", callNote(call)))
	}
	if call.Kind == trace.Error {
		what += " failed"
	}
	if o.lacks(call) {
		what += fmt.Sprintf(" (not in %s)", o.Release.Name)
	}
	return fmt.Sprintf("%d: %s%s", call.Tick, strings.Repeat("  ", int(min(call.Depth, 10))), what)
}

// Compare shows the calls side by side from the first difference, and then the
// hazards of each outcome. Key is that of the setting which is compared. A call
// of a phase that one of the releases lacks is a difference.
func Compare(key string, outcomes []*Outcome) (result Result, differ bool) {
	first := outcomes[0]
	common, longest := len(first.calls), 0
	for _, o := range outcomes {
		same := 0
		for same < min(common, len(o.calls)) && sameCall(&o.calls[same], &first.calls[same]) && !o.lacks(&o.calls[same]) {
			same++
		}
		common = same
		longest = max(longest, len(o.calls))
		differ = differ || o.Failure != first.Failure
	}
	if common == longest {
		result = Result{view.Note("all make the same " + Counted(common, "call"))}
	} else {
		differ = true
		note := view.Note(fmt.Sprintf("after %s in common, they differ (tick: call)", Counted(common, "call")))
		result = Result{note, sideBySide(outcomes, common, longest)}
	}
	result = append(result, summary(key, outcomes))
	for _, o := range outcomes {
		result = append(result, o.releaseNotes()...)
	}
	return result, differ
}

func sideBySide(outcomes []*Outcome, from, to int) view.Rows {
	rows := view.Rows{Section: "calls", Columns: []string{"call"}, Count: to - from}
	for _, o := range outcomes {
		rows.Columns = append(rows.Columns, o.Value)
	}
	rows.All = func(yield func(view.Row) bool) {
		for i := from; i < to; i++ {
			row := make(view.Row, 1+len(outcomes))
			row[0] = Number(i + 1)
			for j, o := range outcomes {
				if i < len(o.calls) {
					row[1+j] = Text(o.describe(&o.calls[i]))
				}
			}
			if !yield(row) {
				return
			}
		}
	}
	return rows
}

func summary(key string, outcomes []*Outcome) view.Rows {
	columns := []string{key, "calls", "hazards"}
	if slices.ContainsFunc(outcomes, func(o *Outcome) bool { return o.Failure != "" }) {
		columns = append(columns, "failure")
	}
	rows := view.Map(columns, outcomes, func(o *Outcome) view.Row {
		var hazards []string
		for _, name := range o.hazards {
			if o.counts[name] > 1 {
				name += fmt.Sprintf(" ×%d", o.counts[name])
			}
			hazards = append(hazards, name)
		}
		return view.Row{Text(o.Value), Number(len(o.calls)), Text(cmp.Or(strings.Join(hazards, ", "), "none")), Optional(o.Failure)}[:len(columns)]
	})
	rows.Section, rows.Whole = "outcomes", true
	return rows
}
