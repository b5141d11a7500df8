package repl

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

const (
	timelineTicks = 8
	widestRange   = 200
)

// A lane is what happened to one entity, as words in order.
type lane struct {
	who   trace.Who
	steps []timelineStep
}

type timelineStep struct {
	tick int64
	word string
	mark string // of a hazard or a failure
}

func timeline(c *call) (result, error) {
	f, err := c.filter()
	if err != nil {
		return nil, err
	}
	ticks := c.ticksWithRecords(f)
	most := widestRange
	if !c.has("tick") {
		most = timelineTicks
	}
	var notes result
	if earlier := len(ticks) - most; earlier > 0 && c.drawn() {
		ticks, f.from = ticks[earlier:], ticks[earlier]
		notes = result{view.Note(fmt.Sprintf("… %s earlier; choose them with --tick", counted(earlier, "tick")))}
	}
	lanes, hazards := c.lanes(f)
	notes = append(notes, c.forgottenNote(f.from)...)
	if !c.drawn() {
		return append(result{timelineRows(lanes)}, notes...), nil
	}
	columns := []string{"entity"}
	for _, tick := range ticks {
		columns = append(columns, fmt.Sprint("tick ", tick))
	}
	table := view.Map(columns, lanes, func(l *lane) view.Row {
		row := view.Row{text(l.who.String())}
		for _, tick := range ticks {
			row = append(row, text(l.cell(tick)))
		}
		return row
	}).Or("nothing has happened to any such entity")
	if len(lanes) == 0 {
		return append(result{table}, notes...), nil
	}
	legend := "+ created   - disposed   (x) failed   ! hazard"
	if len(hazards) > 0 {
		legend += ": " + strings.Join(hazards, ", ")
	}
	return append(result{table, view.Note(legend)}, notes...), nil
}

func (r *run) ticksWithRecords(f filter) (ticks []int64) {
	for _, record := range r.recorder.Records(0) {
		if record.Entity.Type != nil && f.passes(&record) && (len(ticks) == 0 || ticks[len(ticks)-1] != record.Tick) {
			ticks = append(ticks, record.Tick)
		}
	}
	return ticks
}

// lanes returns a lane for each entity, by instance number, and the hazards in them.
func (r *run) lanes(f filter) (_ []*lane, hazards []string) {
	lanes := map[int64]*lane{}
	for _, record := range r.recorder.Records(0) {
		if record.Entity.Type == nil || !f.passes(&record) {
			continue
		}
		l := lanes[record.Entity.Instance]
		if l == nil {
			l = &lane{who: record.Entity}
			lanes[record.Entity.Instance] = l
		}
		l.add(&record)
		if record.Kind == trace.Hazard && !slices.Contains(hazards, record.Detail.Name) {
			hazards = append(hazards, record.Detail.Name)
		}
	}
	return slices.SortedFunc(maps.Values(lanes), func(a, b *lane) int { return cmp.Compare(a.who.Instance, b.who.Instance) }), hazards
}

func (l *lane) add(r *trace.Record) {
	step := timelineStep{tick: r.Tick}
	switch r.Kind {
	case trace.Call:
		step.word = r.System.Phase.String()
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
	// A mark goes on the call that it is about, and the systems of one phase show once.
	for i := len(l.steps) - 1; i >= max(len(l.steps)-4, 0) && l.steps[i].tick == r.Tick; i-- {
		last := &l.steps[i]
		if step.mark != "" && r.System != nil && r.System.Type == l.who.Type && last.word == r.System.Phase.String() {
			if !strings.Contains(last.mark, step.mark) {
				last.mark += step.mark
			}
			return
		}
		if i == len(l.steps)-1 && r.Kind == trace.Call && last.word == step.word && slices.Index(l.who.Type.Tools().Systems(r.System.Phase), r.System) > 0 {
			return
		}
	}
	l.steps = append(l.steps, step)
}

func (l *lane) words(tick int64) (words []string) {
	first, _ := slices.BinarySearchFunc(l.steps, tick, func(s timelineStep, tick int64) int { return cmp.Compare(s.tick, tick) })
	for _, step := range l.steps[first:] {
		if step.tick != tick {
			break
		}
		words = append(words, step.word+step.mark)
	}
	return words
}

func (l *lane) cell(tick int64) string {
	const most = 8
	words := l.words(tick)
	if len(words) > most {
		words = append(words[:most], fmt.Sprintf("… %d more", len(words)-most))
	}
	return strings.ReplaceAll(strings.Join(words, " "), engine.LateUpdate.String(), "late")
}

// timelineRows has a row for each entity and tick.
func timelineRows(lanes []*lane) view.Rows {
	return view.Rows{Columns: []string{"@entity", "type", "tick", "phases"}, All: func(yield func(view.Row) bool) {
		for _, l := range lanes {
			for i, step := range l.steps {
				if (i == 0 || l.steps[i-1].tick != step.tick) &&
					!yield(view.Row{whoCell(l.who), text(l.who.Type.Name()), number(step.tick), value.List(texts(l.words(step.tick)...))}) {
					return
				}
			}
		}
	}}
}
