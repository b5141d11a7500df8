package repl

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

func tableCommands() []*command {
	return []*command{
		{name: "types", run: listTypes, summary: "List the types, with their fields and marks", examples: []string{"types"}},
		{
			name: "systems", params: "[TYPE]", run: listSystems,
			summary:  "List the systems by phase, in run order",
			details:  "An entity's systems for a phase run in this order. The order of entities is the queue's; see queues.",
			examples: []string{"systems", "systems Unit --format markdown"},
		},
		{name: "events", run: listEvents, summary: "List the handlers of each event, in run order", examples: []string{"events"}},
		{name: "modules", run: listModules, summary: "List the modules, in table order", examples: []string{"modules"}},
		{
			name: "queues", run: listQueues,
			summary: "Show each queue as ET's pair: waiting, and already visited in this pass",
			details: "Step through a pass to watch entities move from one to the other; they swap when it ends. " +
				"Posted callbacks come first, as they do in a tick.",
			examples: []string{"queues"},
		},
		{name: "pool", run: listPools, summary: "Show each type's pool, and what it hands out next", examples: []string{"pool"}},
		{
			name: "stats", run: stats,
			summary:  "Show calls and time per system, and entities per type",
			details:  "A system's time includes the calls nested in it. After its first 64 calls, the time is estimated from one call in 61.",
			examples: []string{"stats"},
		},
	}
}

func listTypes(c *call) (result, error) {
	types := slices.DeleteFunc(c.world.Tools().Types(), func(t *engine.Type) bool { return t.Name() == engine.SceneType })
	return result{view.Map([]string{"type", "*fields", "marks", "live", "source"}, types, func(t *engine.Type) view.Row {
		var defaults []value.Named
		for _, f := range t.Tools().Fields() {
			if form := formOf(f); form != "" && c.drawn() {
				f.Default = value.Raw(0, nil, fmt.Sprintf("%s(%s)", form, f.Default.Brief(30)))
			}
			defaults = append(defaults, value.Named{Name: f.Name, Value: f.Default})
		}
		var marks []string
		for i, name := range []string{"serialize", "transfer", "unsaved", "placeholder"} {
			if t.Tools().Has(engine.Serialize << i) {
				marks = append(marks, name)
			}
		}
		source := "Go"
		if at, scripted := c.script.Declared(t); scripted {
			source = cmp.Or(at.String(), "a document")
		}
		return view.Row{text(t.Name()), view.Fields(defaults), text(strings.Join(marks, ", ")), number(t.Tools().Counts().Live), text(source)}
	}).Or("no types yet; try: type Unit Hp=100")}, nil
}

func listSystems(c *call) (result, error) {
	types := c.world.Tools().Types()
	if len(c.args) > 0 {
		t, err := c.world.Tools().LookupType(c.arg(0))
		if err != nil {
			return nil, err
		}
		types = []*engine.Type{t}
	}
	var all []*engine.System
	for _, phase := range engine.Phases() {
		for _, t := range types {
			all = append(all, t.Tools().Systems(phase)...)
		}
	}
	return result{view.Map([]string{"phase", "type", "system", "module", "source"}, all, func(s *engine.System) view.Row {
		return texts(s.Phase.String(), s.Subject(), s.Name, s.Module, s.Source.String())
	}).Or("no systems yet; try: on Unit update")}, nil
}

func listEvents(c *call) (result, error) {
	var rows []view.Row
	for _, ev := range c.world.Tools().Events() {
		for _, s := range ev.Handlers() {
			rows = append(rows, view.Row{text(ev.Name()), text(s.Name), optional(s.SceneKind), text(s.Module), text(s.Source.String())})
		}
		if len(ev.Handlers()) == 0 {
			rows = append(rows, view.Row{text(ev.Name()), {}, {}, {}, {}})
		}
	}
	return result{view.Of([]string{"event", "handler", "scene", "module", "source"}, rows...).Or("no events yet; try: subscribe Hit")}, nil
}

func listModules(c *call) (result, error) {
	files := c.script.Files()
	return result{view.Map([]string{"module", "file", "systems", "handlers"}, c.world.Tools().Modules(), func(m *engine.Module) view.Row {
		path := ""
		if i := slices.IndexFunc(files, func(f script.File) bool { return f.Module == m.Name() }); i >= 0 {
			path = files[i].Path
		}
		systems, handlers := countSystems(m)
		return view.Row{text(m.Name()), optional(path), number(systems), number(handlers)}
	}).Or("no modules yet")}, nil
}

// queueHalves returns the first few of a queue's waiting and visited entities,
// and how many there are of each.
func (r *run) queueHalves(phase engine.Phase, most int) (halves [2][]engine.Entity, counts [2]int) {
	for e, visited := range r.world.Tools().Queue(phase) {
		half := 0
		if visited {
			half = 1
		} else if len(halves[0]) == most { // the visited come first, so the rest are waiting
			break
		}
		if counts[half]++; len(halves[half]) < most {
			halves[half] = append(halves[half], e)
		}
	}
	counts[0] = r.world.Tools().QueueLen(phase) - counts[1]
	return halves, counts
}

func listQueues(c *call) (result, error) {
	most := c.room()
	if c.drawn() && !c.limited {
		most = min(most, 6)
	}
	cell := func(items []string, instances []value.Value, count int) value.Value {
		if !c.drawn() {
			return value.List(instances)
		}
		if count > len(items) {
			items = append(items, fmt.Sprintf("… %d more", count-len(items)))
		}
		return text(strings.Join(items, ", "))
	}
	var rows []view.Row
	if pending, count := c.world.Tools().Callbacks(most); count > 0 {
		var items []string
		for _, p := range pending {
			items = append(items, fmt.Sprintf("%s (tick %d)", p.System.Name, p.Due))
		}
		rows = append(rows, view.Row{text(engine.Callback.String()), cell(items, texts(items...), count), cell(nil, nil, 0)})
	}
	pass, active := c.world.Tools().Pass()
	for phase := engine.Start; phase.Queued(); phase++ {
		row := view.Row{text(phase.String())}
		if active && pass.Phase == phase && c.drawn() {
			row[0] = text(phase.String() + " (running)")
		}
		halves, counts := c.queueHalves(phase, most)
		for i, half := range halves {
			if c.drawn() {
				row = append(row, cell(names(half), nil, counts[i]))
			} else {
				row = append(row, cell(nil, slices.Collect(mapped(slices.Values(half), instanceCell)), 0))
			}
		}
		rows = append(rows, row)
	}
	table := view.Of([]string{"queue", "waiting", "visited"}, rows...)
	table.Whole = true
	return result{table}, nil
}

func listPools(c *call) (result, error) {
	types := slices.DeleteFunc(c.world.Tools().Types(), func(t *engine.Type) bool { return t.Tools().Counts().InPool == 0 })
	return result{view.Map([]string{"type", "pooled", "*next"}, types, func(t *engine.Type) view.Row {
		return view.Row{text(t.Name()), number(t.Tools().Counts().InPool), view.Fields(t.Tools().NextInPool())}
	}).Or("the pools are empty")}, nil
}

// mergedCosts adds up the versions that reloading has made of each system.
func (r *run) mergedCosts() (merged []trace.Cost) {
	places := map[[4]string]int{}
	for _, cost := range r.recorder.Costs() {
		s := cost.System
		key := [4]string{s.Phase.String(), s.Subject(), s.Name, s.Module}
		if i, seen := places[key]; seen {
			merged[i].Calls += cost.Calls
			merged[i].Failures += cost.Failures
			merged[i].Time += cost.Time
		} else {
			places[key], merged = len(merged), append(merged, cost)
		}
	}
	slices.SortStableFunc(merged, func(a, b trace.Cost) int { return cmp.Compare(b.Calls, a.Calls) })
	return merged
}

func stats(c *call) (result, error) {
	systems := view.Map([]string{"phase", "type", "system", "calls", "failures", "ms"}, c.mergedCosts(), func(cost trace.Cost) view.Row {
		s, milliseconds := cost.System, math.Round(float64(cost.Time)/1e3)/1e3
		return append(texts(s.Phase.String(), s.Subject(), s.Name), number(cost.Calls), number(cost.Failures), value.Float(milliseconds))
	}).Or("no system has run")
	used := slices.DeleteFunc(c.world.Tools().Types(), func(t *engine.Type) bool {
		return t.Tools().Counts().Created == 0 || t.Name() == engine.SceneType && t.Tools().Counts().Created == 1
	})
	creators := c.recorder.CommonestCreators()
	types := view.Map([]string{"type", "created", "disposed", "live", "creator"}, used, func(t *engine.Type) view.Row {
		n := t.Tools().Counts()
		return view.Row{text(t.Name()), number(n.Created), number(n.Disposed), number(n.Live), optional(creators[t])}
	}).Or("no entity has been created")
	systems.Section, types.Section = "systems", "types"
	return result{systems, types}, nil
}
