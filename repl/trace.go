package repl

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

func traceCommands() []*command {
	filters := []flag{
		{"tick", "TICKS", "a tick, or a range such as 3..7"},
		{"type", "TYPE", "a type or an event"},
		{"entity", "E", "an entity, alive or not"},
		{"phase", "PHASE", "a phase, event or post; several with commas"},
	}
	return []*command{{
		name: "trace", run: listTrace,
		flags:    append(filters, flag{"kind", "RECORD", "one of " + strings.Join(names(recordKinds()), ", ")}),
		summary:  "List the last calls, failures and hazards",
		details:  "With --kind it also lists what was created, restored, moved, disposed or published. A limit keeps the newest rows.",
		examples: []string{"trace", "trace --tick 3..5 --type Minion", "trace --kind dispose"},
	}, {
		name: "timeline", run: timeline, flags: filters,
		summary:  "Show entities down and ticks across, with the phases in order in each cell",
		details:  "It shows the last 8 ticks unless --tick says otherwise. What a command does between ticks counts to the tick before.",
		examples: []string{"timeline", "timeline --type Minion --tick 1..4"},
	}, {
		name: "hazards", run: listHazards,
		summary: "Explain the hazards found so far", examples: []string{"hazards", "hazards --format json"},
	}}
}

func recordKinds() (kinds []trace.Kind) {
	for kind := trace.Call; kind <= trace.Publish; kind++ {
		kinds = append(kinds, kind)
	}
	return kinds
}

// A filter selects records.
type filter struct {
	from, to int64
	subject  string
	entity   trace.Who
	phases   []engine.Phase
	kinds    []trace.Kind // none means all
}

func (f *filter) passes(r *trace.Record) bool {
	return f.from <= r.Tick && r.Tick <= f.to &&
		(f.kinds == nil || slices.Contains(f.kinds, r.Kind)) &&
		(f.subject == "" || r.Subject() == f.subject) &&
		(f.entity.Type == nil || r.Entity == f.entity) &&
		(f.phases == nil || r.Kind <= trace.Hazard && r.System != nil && slices.Contains(f.phases, r.System.Phase))
}

func (c *call) filter() (f filter, err error) {
	f.to, f.subject = math.MaxInt64, c.flags["type"]
	if c.has("tick") {
		if f.from, f.to, err = parseTicks(c.flags["tick"]); err != nil {
			return f, err
		}
	}
	if f.subject != "" && c.world.Tools().Event(f.subject) == nil {
		if _, err := c.world.Tools().LookupType(f.subject); err != nil {
			return f, err
		}
	}
	if c.has("entity") {
		if f.entity, err = c.who(c.flags["entity"]); err != nil {
			return f, err
		}
	}
	for name := range strings.FieldsFuncSeq(c.flags["phase"], func(r rune) bool { return r == ',' }) {
		phase, err := engine.ParsePhase(name)
		for _, other := range []engine.Phase{engine.Handler, engine.Callback} {
			if strings.EqualFold(name, other.String()) {
				phase, err = other, nil
			}
		}
		if err != nil {
			return f, err
		}
		f.phases = append(f.phases, phase)
	}
	return f, nil
}

// parseTicks reads 3, 3..7, 3.. or ..7.
func parseTicks(text string) (from, to int64, err error) {
	first, last, isRange := strings.Cut(strings.Replace(text, "-", "..", 1), "..")
	if !isRange {
		last = first
	}
	if from, err = parseNumber("a tick", cmp.Or(first, "0"), 0, math.MaxInt64); err == nil {
		to, err = parseNumber("the last tick", cmp.Or(last, fmt.Sprint(int64(math.MaxInt64))), from, math.MaxInt64)
	}
	return from, to, err
}

// forgottenNote says so if records of tick from, or later, are no longer kept.
func (r *run) forgottenNote(from int64) result {
	for _, oldest := range r.recorder.Records(0) {
		if r.recorder.Forgotten() == 0 || from > oldest.Tick {
			break
		}
		return result{view.Note(fmt.Sprintf("%s, up to tick %d, are older than the last %d and no longer kept; --trace-file keeps all",
			counted(r.recorder.Forgotten(), "record"), oldest.Tick, r.recorder.Capacity()))}
	}
	return nil
}

type numberedRecord struct {
	seq int64
	trace.Record
}

// newest keeps the last rows that there is room for, and says how many it dropped.
func newest[T any](c *call, all []T) (kept []T, note result) {
	if dropped := len(all) - c.room(); dropped > 0 {
		return all[dropped:], result{view.Note(fmt.Sprintf("… %d earlier; --limit 0 shows all", dropped))}
	}
	return all, nil
}

func (c *call) records(f filter, empty string) result {
	var all []numberedRecord
	for seq, r := range c.recorder.Records(0) {
		if f.passes(&r) {
			all = append(all, numberedRecord{seq, r})
		}
	}
	all, dropped := newest(c, all)
	columns := []string{"seq", "kind", "tick", "depth", "phase", "type", "@entity", "system", "message"}
	if c.drawn() && !slices.ContainsFunc(all, func(r numberedRecord) bool { return r.Kind == trace.Error || r.Kind == trace.Hazard }) {
		columns = columns[:len(columns)-1]
	}
	rows := view.Map(columns, all, func(r numberedRecord) view.Row { return c.recordRow(r)[:len(columns)] }).Or(empty)
	return slices.Concat(result{rows}, dropped, c.forgottenNote(f.from))
}

func (c *call) recordRow(r numberedRecord) view.Row {
	var phase, system, message string
	if r.System != nil {
		if system = r.System.Name; r.Kind <= trace.Error {
			phase = r.System.Phase.String()
		}
	}
	switch {
	case r.Kind == trace.Hazard && c.drawn():
		message = r.Detail.Name
	case r.Kind == trace.Hazard:
		message = r.Detail.Name + ": " + r.Detail.Message
	case r.Kind == trace.Error:
		message = r.Detail.Message
	}
	return view.Row{
		number(r.seq), text(r.Kind.String()), number(r.Tick), number(r.Depth), optional(phase), text(r.Subject()),
		whoCell(r.Entity), optional(system), optional(message),
	}
}

func listTrace(c *call) (result, error) {
	f, err := c.filter()
	if err != nil {
		return nil, err
	}
	f.kinds = []trace.Kind{trace.Call, trace.Error, trace.Hazard}
	if c.has("kind") {
		known := names(recordKinds())
		i := slices.Index(known, strings.ToLower(c.flags["kind"]))
		if i < 0 {
			return nil, &spelling.UnknownError{What: "kind of record", Name: c.flags["kind"], Known: known}
		}
		f.kinds = []trace.Kind{trace.Kind(i)}
	}
	return c.records(f, "no such records"), nil
}

func listHazards(c *call) (result, error) {
	found := c.hazards.Found()
	columns := []string{"hazard", "count", "tick", "type", "@entity", "message", "cycle", "in_et", "fix"}
	rows := view.Map(columns, found, func(h *hazard.Hazard) view.Row {
		typeName := ""
		if h.Entity.Type != nil {
			typeName = h.Entity.Type.Name()
		}
		return view.Row{
			text(h.Kind.Name), number(h.Count), number(h.Tick), optional(typeName), whoCell(h.Entity),
			text(h.Message), value.List(texts(h.Cycle...)), text(h.Kind.InET), text(h.Kind.Fix),
		}
	}).Or("no hazards")
	if !c.drawn() || len(found) == 0 {
		return result{rows}, nil
	}
	var blocks result
	for _, h := range found[:min(len(found), c.room())] {
		blocks = append(blocks, view.Text{Lines: explainHazard(h)})
	}
	if more := len(found) - len(blocks); more > 0 {
		blocks = append(blocks, view.More(more))
	}
	return blocks, nil
}
