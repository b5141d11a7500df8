package report

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

// forgottenNote says so if records of that tick, or later, are no longer kept.
func forgottenNote(history *trace.History, from int64) Result {
	if history.Forgotten() == 0 || from > history.OldestTick() {
		return nil
	}
	return Result{view.Note(fmt.Sprintf("%s, up to tick %d, are older than the last %d and no longer kept; --trace-file keeps all",
		Counted(history.Forgotten(), "record"), history.OldestTick(), history.Capacity()))}
}

// earlierNote says how many rows were dropped before those that are shown, if any.
func earlierNote(dropped int64) Result {
	if dropped > 0 {
		return Result{view.Note(fmt.Sprintf("… %d earlier; --limit 0 shows all", dropped))}
	}
	return nil
}

// Records lists the last records that pass a filter, or else says empty.
func Records(s Subject, f trace.Filter, empty string, o Options) Result {
	count := s.History.Count(f)
	dropped := max(count-int64(o.Room()), 0)
	records := s.History.Select(f, dropped)
	hasMessages := !o.Drawn()
	if o.Drawn() { // which needs all its rows at once anyway
		records = collected(records)
		for _, r := range records {
			hasMessages = hasMessages || r.Kind == trace.Error || r.Kind == trace.Hazard || r.Kind == trace.Call && callNote(&r) != ""
		}
	}
	columns := []string{"seq", "kind", "tick", "depth", "phase", "type", "@entity", "system", "message"}
	if !hasMessages {
		columns = columns[:len(columns)-1]
	}
	rows := view.Rows{Columns: columns, Count: int(count - dropped), Empty: empty}
	if s.IsGame() {
		rows.Columns = slices.Insert(slices.Clone(columns), laneColumn, "lane")
	}
	rows.All = func(yield func(view.Row) bool) {
		for seq, r := range records {
			row := recordRow(seq, &r, o)[:len(columns)]
			if s.IsGame() {
				row = slices.Insert(row, laneColumn, laneCell(r.Lane))
			}
			if !yield(row) {
				return
			}
		}
	}
	return slices.Concat(Result{rows}, earlierNote(dropped), laneNote(f.Lane), forgottenNote(s.History, f.From))
}

// laneNote says which lane of a real game a view is limited to, if any.
func laneNote(lane trace.Lane) Result {
	if lane == (trace.Lane{}) {
		return nil
	}
	return Result{view.Note(fmt.Sprintf("these are the ticks of %v; fibers chooses another lane", lane))}
}

func laneCell(lane trace.Lane) value.Value {
	if lane == (trace.Lane{}) {
		return Optional("")
	}
	return Text(lane.String())
}

// laneColumn is where the records of a real game have their lane: before the tick, which counts in it.
const laneColumn = 2

// collected goes through records once, and returns them for going through again.
func collected(records iter.Seq2[int64, trace.Event]) iter.Seq2[int64, trace.Event] {
	var numbers []int64
	var events []trace.Event
	for seq, r := range records {
		numbers = append(numbers, seq)
		events = append(events, r)
	}
	return func(yield func(int64, trace.Event) bool) {
		for i, r := range events {
			if !yield(numbers[i], r) {
				return
			}
		}
	}
}

func recordRow(seq int64, r *trace.Event, o Options) view.Row {
	var phase, system, message string
	if r.System != nil {
		system = r.System.Name
	}
	if r.System != nil && (r.Kind == trace.Call || r.Kind == trace.Error) {
		phase = string(r.System.Phase)
	}
	subject := r.Subject()
	if phase == string(trace.Message) { // the entity is only its receiver
		subject = r.System.Subject
	}
	switch {
	case r.Kind == trace.Call:
		message = callNote(r)
		subject = cmp.Or(subject, callSubject(r))
	case r.Kind == trace.Hazard && o.Drawn():
		message = r.Name
	case r.Kind == trace.Hazard:
		message = r.Name + ": " + r.Message
	case r.Kind == trace.Error && r.By != "":
		message = fmt.Sprintf("in %v: %s", &trace.Cause{By: r.By, At: r.At}, r.Message)
	case r.Kind == trace.Error:
		message = r.Message
	}
	return view.Row{
		Number(seq), Text(r.Kind.String()), Number(r.Tick), Number(r.Depth), Optional(phase), Text(subject),
		whoCell(r.Entity), Optional(system), Optional(message),
	}
}

// CutTick explains a [trace.Cut].
func CutTick(e *trace.Event) string {
	return trace.Moment(e.Lane, e.Tick) + " made too many events, so the rest of it is missing, and the tree lacks what it then changed"
}

// UnusualExit explains a [trace.Exit], and is empty if the game has ended well or was told to stop.
func UnusualExit(e *trace.Event) string {
	const bySIGINT, bySIGTERM, byCtrlCOnWindows = 130, 143, 0xC000013A
	if slices.Contains([]int64{0, bySIGINT, bySIGTERM, byCtrlCOnWindows}, e.Count) {
		return ""
	}
	return "the game ended " + e.Message
}
