package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

// Types lists the types, with their fields and marks.
func Types(tree trace.Tree, o Options) Result {
	types := slices.DeleteFunc(tree.Types(), func(t *trace.Type) bool { return t.Name == trace.SceneType })
	return Result{view.Map([]string{"type", "*fields", "marks", "live", "source"}, types, func(t *trace.Type) view.Row {
		var defaults []value.Named
		for _, f := range t.Fields {
			if f.Form != "" && o.Drawn() {
				f.Default = value.Raw(0, nil, fmt.Sprintf("%s(%s)", f.Form, f.Default.Brief(30)))
			}
			defaults = append(defaults, value.Named{Name: f.Name, Value: f.Default})
		}
		marks := make([]string, len(t.Marks))
		for i, mark := range t.Marks {
			marks[i] = string(mark)
		}
		return view.Row{Text(t.Name), view.Fields(defaults), Text(strings.Join(marks, ", ")), Number(tree.Counts(t.Name).Live()), Text(typeSource(t))}
	}).Or("no types yet; try: type Unit Hp=100")}
}

func typeSource(t *trace.Type) string {
	switch {
	case t.InGo:
		return "Go"
	case t.Has(trace.Placeholder):
		return "a document"
	}
	return t.Source.String()
}

// Systems lists the systems of those types by phase, in run order.
func Systems(subject Subject, types []*trace.Type) Result {
	tree, empty := subject.Tree, "no systems yet; try: on Unit update"
	if subject.IsGame() {
		empty = "no systems"
	}
	var all []*trace.System
	for _, phase := range tree.Phases() {
		for _, t := range types {
			all = append(all, tree.Systems(t.Name, phase)...)
		}
	}
	return Result{view.Map([]string{"phase", "type", "system", "module", "source"}, all, func(s *trace.System) view.Row {
		return Texts(string(s.Phase), s.Subject, s.Name, s.Module, s.Source.String())
	}).Or(empty)}
}

// Events lists the handlers of each event, in run order.
func Events(subject Subject) Result {
	columns := []string{"event", "handler", "scene", "module", "source"}
	if subject.IsGame() { // whose messages, timers and invokes are here too
		columns = append(columns, "phase", "key")
	}
	var rows []view.Row
	for _, topic := range subject.Tree.Topics() {
		for _, s := range topic.Handlers {
			row := view.Row{Text(topic.Name), Text(s.Name), Optional(s.SceneKind), Text(s.Module), Text(s.Source.String()), Text(string(s.Phase)), Optional(s.Key)}
			rows = append(rows, row[:len(columns)])
		}
		if len(topic.Handlers) == 0 {
			row := make(view.Row, len(columns))
			row[0] = Text(topic.Name)
			rows = append(rows, row)
		}
	}
	return Result{view.Of(columns, rows...).Or("no events yet; try: subscribe Hit")}
}

// mergedCosts adds up the versions that reloading has made of each system, and puts the most called first.
func mergedCosts(history *trace.History) (merged []trace.Cost) {
	places := map[trace.System]int{}
	for _, cost := range history.Costs() {
		s := cost.System
		key := trace.System{Phase: s.Phase, Subject: s.Subject, Name: s.Name, Module: s.Module}
		i, seen := places[key]
		if !seen {
			places[key] = len(merged)
			merged = append(merged, cost)
			continue
		}
		merged[i].Calls += cost.Calls
		merged[i].Failures += cost.Failures
		merged[i].Time += cost.Time
	}
	slices.SortStableFunc(merged, func(a, b trace.Cost) int { return cmp.Compare(b.Calls, a.Calls) })
	return merged
}

// Stats shows calls and time per system, and entities per type.
func Stats(s Subject) Result {
	systems := view.Map([]string{"phase", "type", "system", "calls", "failures", "ms"}, mergedCosts(s.History), func(cost trace.Cost) view.Row {
		milliseconds := value.Float(math.Round(float64(cost.Time)/1e3) / 1e3)
		if cost.Time == 0 && s.IsGame() { // it was never timed
			milliseconds = value.Value{}
		}
		return append(Texts(string(cost.System.Phase), cost.System.Subject, cost.System.Name), Number(cost.Calls), Number(cost.Failures), milliseconds)
	}).Or("no system has run")
	used := slices.DeleteFunc(trace.TypeNames(s.Tree), func(name string) bool {
		created := s.Tree.Counts(name).Created
		return created == 0 || name == trace.SceneType && created == 1
	})
	creators := s.History.CommonestCreators()
	types := view.Map([]string{"type", "created", "disposed", "live", "creator"}, used, func(name string) view.Row {
		n := s.Tree.Counts(name)
		return view.Row{Text(name), Number(n.Created), Number(n.Disposed), Number(n.Live()), Optional(creators[name])}
	}).Or("no entity has been created")
	systems.Section, types.Section = "systems", "types"
	return Result{systems, types}
}
