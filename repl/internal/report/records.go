package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/view"
)

// A Filter selects records.
type Filter struct {
	From, To int64 // ticks
	// Each of the others selects all if it is zero.
	Subject string
	Entity  trace.Who
	Phases  []trace.Phase
	Kinds   []trace.Kind
}

// AllTicks is a filter that selects everything.
func AllTicks() Filter { return Filter{To: math.MaxInt64} }

func (f *Filter) passes(r *trace.Event) bool {
	return f.From <= r.Tick && r.Tick <= f.To &&
		(f.Kinds == nil || slices.Contains(f.Kinds, r.Kind)) &&
		(f.Subject == "" || r.Subject() == f.Subject) &&
		(f.Entity.IsNobody() || r.Entity == f.Entity) &&
		(f.Phases == nil || isOfCall(r) && r.System != nil && slices.Contains(f.Phases, r.System.Phase))
}

// isOfCall reports whether a record is a call, or something that is wrong with one.
func isOfCall(r *trace.Event) bool {
	return r.Kind == trace.Call || r.Kind == trace.Error || r.Kind == trace.Hazard
}

// forgottenNote says so if records of that tick, or later, are no longer kept.
func forgottenNote(history *trace.History, from int64) Result {
	for _, oldest := range history.Records(0) {
		if history.Forgotten() == 0 || from > oldest.Tick {
			break
		}
		return Result{view.Note(fmt.Sprintf("%s, up to tick %d, are older than the last %d and no longer kept; --trace-file keeps all",
			Counted(history.Forgotten(), "record"), oldest.Tick, history.Capacity()))}
	}
	return nil
}

// A newest collects the last items that there is room for.
type newest[T any] struct {
	room  int
	items []T
	count int
}

func (n *newest[T]) add(item T) {
	n.count++
	n.items = append(n.items, item)
	if len(n.items) > n.room {
		n.items = n.items[1:]
	}
}

// note says how many were dropped, if any.
func (n *newest[T]) note() Result {
	if dropped := n.count - len(n.items); dropped > 0 {
		return Result{view.Note(fmt.Sprintf("… %d earlier; --limit 0 shows all", dropped))}
	}
	return nil
}

type numberedRecord struct {
	seq int64
	*trace.Event
}

// Records lists the last records that pass a filter, or else says empty.
func Records(history *trace.History, f Filter, empty string, o Options) Result {
	last := newest[numberedRecord]{room: o.Room()}
	for seq, r := range history.Records(0) {
		if f.passes(r) {
			last.add(numberedRecord{seq, r})
		}
	}
	columns := []string{"seq", "kind", "tick", "depth", "phase", "type", "@entity", "system", "message"}
	hasMessage := func(r numberedRecord) bool { return r.Kind == trace.Error || r.Kind == trace.Hazard }
	if o.Drawn() && !slices.ContainsFunc(last.items, hasMessage) {
		columns = columns[:len(columns)-1]
	}
	rows := view.Map(columns, last.items, func(r numberedRecord) view.Row { return recordRow(r, o)[:len(columns)] }).Or(empty)
	return slices.Concat(Result{rows}, last.note(), forgottenNote(history, f.From))
}

func recordRow(r numberedRecord, o Options) view.Row {
	var phase, system, message string
	if r.System != nil {
		system = r.System.Name
	}
	if r.Kind == trace.Call || r.Kind == trace.Error {
		phase = string(r.System.Phase)
	}
	switch {
	case r.Kind == trace.Hazard && o.Drawn():
		message = r.Name
	case r.Kind == trace.Hazard:
		message = r.Name + ": " + r.Message
	case r.Kind == trace.Error:
		message = r.Message
	}
	return view.Row{
		Number(r.seq), Text(r.Kind.String()), Number(r.Tick), Number(r.Depth), Optional(phase), Text(r.Subject()),
		whoCell(r.Entity), Optional(system), Optional(message),
	}
}
