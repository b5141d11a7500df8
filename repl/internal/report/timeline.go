package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

// How many ticks a timeline draws: by default, and at most.
const (
	UsualTicks = 8
	MostTicks  = 200
)

// A timelineRow is what happened to one entity, or else one coroutine, as words in order.
type timelineRow struct {
	timelineKey
	who   trace.Who
	label string
	steps []timelineStep
}

// A timelineKey has one of the two numbers.
type timelineKey struct{ coroutine, entity int64 }

func newTimelineRow(key timelineKey, first *trace.Event) *timelineRow {
	if key.coroutine != 0 {
		return &timelineRow{timelineKey: key, label: fmt.Sprintf("%s #%d", first.System.Name, key.coroutine)}
	}
	return &timelineRow{timelineKey: key, who: first.Entity, label: first.Entity.String()}
}

type timelineStep struct {
	tick int64
	word string
	mark string // of a hazard or a failure
}

// Timeline shows entities down and ticks across. It draws only the last so many ticks.
func Timeline(s Subject, f trace.Filter, mostTicks int, o Options) Result {
	f.OfEntities = true
	ticks, earlier := s.History.LastTicks(f, mostTicks)
	notes := laneNote(f.Lane)
	// As data, a model's timeline is whole. A real game's could have billions of rows.
	if earlier > 0 && (o.Drawn() || s.IsGame()) {
		f.From = ticks[0]
		notes = append(notes, view.Note(fmt.Sprintf("… %s earlier; choose them with --tick", Counted(earlier, "tick"))))
	}
	rows, hazards := timelineRows(s, f)
	notes = append(notes, forgottenNote(s.History, f.From)...)
	if !o.Drawn() {
		return append(Result{timelineData(rows)}, notes...)
	}
	columns := []string{"entity"}
	for _, tick := range ticks {
		columns = append(columns, fmt.Sprint("tick ", tick))
	}
	table := view.Map(columns, rows, func(row *timelineRow) view.Row {
		cells := view.Row{Text(row.label)}
		for _, tick := range ticks {
			cells = append(cells, Text(row.cell(tick)))
		}
		return cells
	}).Or("nothing has happened to any such entity")
	table.Series = true
	if len(rows) == 0 {
		return append(Result{table}, notes...)
	}
	legend := "+ created   - disposed   (x) failed   ! hazard"
	if rows[len(rows)-1].coroutine != 0 {
		legend = "sleep:12 resumed from a sleep at line 12   " + legend
	}
	if len(hazards) > 0 {
		legend += ": " + strings.Join(hazards, ", ")
	}
	return append(Result{table, view.Note(legend)}, notes...)
}

// timelineRows returns a row for each entity and then each coroutine, by number, and the hazards in them.
func timelineRows(s Subject, f trace.Filter) (_ []*timelineRow, hazards []string) {
	rows := map[timelineKey]*timelineRow{}
	for _, r := range s.History.Select(f, 0) {
		key := timelineKey{coroutineOf(&r), r.Entity.Number}
		row := rows[key]
		if row == nil {
			row = newTimelineRow(key, &r)
			rows[key] = row
		}
		row.add(&r, s.Tree)
		if r.Kind == trace.Hazard && !slices.Contains(hazards, r.Name) {
			hazards = append(hazards, r.Name)
		}
	}
	return slices.SortedFunc(maps.Values(rows), func(a, b *timelineRow) int {
		return cmp.Or(cmp.Compare(a.coroutine, b.coroutine), cmp.Compare(a.entity, b.entity))
	}), hazards
}

func stepOf(r *trace.Event) timelineStep {
	step := timelineStep{tick: r.Tick}
	switch r.Kind {
	case trace.Call:
		step.word = string(r.System.Phase)
		if coroutineOf(r) != 0 {
			step.word = resumptionWord(r.Pending)
		}
	case trace.Create, trace.Restore:
		step.word = "+"
	case trace.Dispose:
		step.word = "-"
	case trace.Move:
		step.word = "moved"
	case trace.Error:
		step.mark = "(x)"
	default:
		step.mark = "!"
	}
	return step
}

// resumptionWord reads as in "sleep:12", for what a coroutine has waited for and at which line.
func resumptionWord(p *trace.Pending) string {
	if p.Reason == "" {
		return "spawned"
	}
	return fmt.Sprintf("%s:%d", cmp.Or(p.For, "resumed"), source.Parse(p.From).Line)
}

// add puts a mark on the call that it is about, and shows the systems of one phase once.
func (row *timelineRow) add(r *trace.Event, tree trace.Tree) {
	step := stepOf(r)
	if step.mark != "" {
		if call := row.recentCall(r); call != nil {
			if !strings.Contains(call.mark, step.mark) {
				call.mark += step.mark
			}
			return
		}
	}
	if r.Kind == trace.Call && len(row.steps) > 0 {
		last := row.steps[len(row.steps)-1]
		if last.tick == r.Tick && last.word == step.word && slices.Index(tree.Systems(row.who.Type, r.System.Phase), r.System) > 0 {
			return
		}
	}
	row.steps = append(row.steps, step)
}

// recentCall finds the step of the system that was running on the row's entity when r happened.
func (row *timelineRow) recentCall(r *trace.Event) *timelineStep {
	const farthest = 4
	if r.System == nil || !r.System.IsOfType() || r.System.Subject != row.who.Type {
		return nil
	}
	for i := len(row.steps) - 1; i >= max(len(row.steps)-farthest, 0) && row.steps[i].tick == r.Tick; i-- {
		if row.steps[i].word == string(r.System.Phase) {
			return &row.steps[i]
		}
	}
	return nil
}

func (row *timelineRow) words(tick int64) (words []string) {
	first, _ := slices.BinarySearchFunc(row.steps, tick, func(s timelineStep, tick int64) int { return cmp.Compare(s.tick, tick) })
	for _, step := range row.steps[first:] {
		if step.tick != tick {
			break
		}
		words = append(words, step.word+step.mark)
	}
	return words
}

func (row *timelineRow) cell(tick int64) string {
	const most = 8
	words := row.words(tick)
	if len(words) > most {
		words = append(words[:most], fmt.Sprintf("… %d more", len(words)-most))
	}
	return strings.ReplaceAll(strings.Join(words, " "), string(trace.LateUpdate), "late")
}

// timelineData has a row for each entity and tick.
func timelineData(rows []*timelineRow) view.Rows {
	return view.Rows{Columns: []string{"@entity", "type", "tick", "phases"}, All: func(yield func(view.Row) bool) {
		for _, row := range rows {
			for i, step := range row.steps {
				if i > 0 && row.steps[i-1].tick == step.tick {
					continue
				}
				if !yield(view.Row{whoCell(row.who), Text(cmp.Or(row.who.Type, row.label)), Number(step.tick), value.List(Texts(row.words(step.tick)...))}) {
					return
				}
			}
		}
	}}
}
