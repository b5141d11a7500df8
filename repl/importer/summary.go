package importer

import (
	"fmt"
	"slices"

	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/view"
)

// summary says what was written, what is left out, and what would fail. In a table the omissions are only counted.
func (m *model) summary(o Options) report.Result {
	omissions := view.Map([]string{"kind", "name", "detail", "source", "reason"}, m.leftOut, func(o omission) view.Row {
		return view.Row{report.Text(o.kind), report.Text(o.name), report.Optional(o.detail), report.Optional(o.source.String()), report.Text(o.reason)}
	}).Or("nothing")
	omissions.Drawing = report.Mapped(slices.Values(byKind(m.leftOut)), func(group []omission) view.Line {
		return view.Styled(view.Plain, view.OneLine(groupTitle(group)))
	})
	reported := m.reported(o.All)
	problems := view.Map([]string{"problem", "class", "member", "message"}, reported, func(p problem) view.Row {
		return view.Row{report.Text(p.name), report.Text(p.class), report.Optional(p.member), report.Text(p.message)}
	}).Or("none")
	problems.Drawing = report.Mapped(slices.Values(reported), func(p problem) view.Line {
		return view.Styled(view.Warning, p.name).Add(view.Strong, " "+view.OneLine(p.place())).Add(view.Plain, ": "+view.OneLine(p.message))
	})
	omissions.Section, problems.Section = "left out", "problems"
	omissions.Apart = !o.Output.Quiet

	result := report.Result{view.Confirm(m.written(o.Module)), omissions}
	if len(m.leftOut) > 0 && o.Output.Format == view.Table {
		result = append(result, view.Note("the end of the module lists them"))
	}
	result = append(result, problems)
	if hidden := len(m.problems) - len(reported); hidden > 0 {
		result = append(result, view.Note(fmt.Sprintf("%d more in types with no mark, which matter only if the game saves one by itself; --all shows them", hidden)))
	}
	next := fmt.Sprintf("next: etctl run --profile %s %s -e systems -e events", m.profile(), syntax.Quote(o.Module))
	return append(result, view.Confirm(next))
}

func (m *model) written(path string) string {
	var types, systems, uncalled, handlers int
	for _, t := range m.types {
		for _, f := range t.systems {
			systems++
			if !f.hasModelPhase() {
				uncalled++
			}
		}
		if t.class.Name != sceneClass {
			types++
		}
	}
	for _, e := range m.events {
		handlers += len(e.handlers)
	}
	counted := report.Counted(systems, "system")
	if uncalled > 0 {
		counted += fmt.Sprintf(" (%d of a phase that a model lacks)", uncalled)
	}
	return fmt.Sprintf("wrote %s from an ET %d game: %s, %s and %s", path, m.survey.Release,
		report.Counted(types, "type"), counted, report.Counted(handlers, "handler"))
}

// byKind groups omissions, in the order in which their kinds first come.
func byKind(all []omission) (groups [][]omission) {
	for _, o := range all {
		i := slices.IndexFunc(groups, func(group []omission) bool { return group[0].kind == o.kind })
		if i < 0 {
			i = len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], o)
	}
	return groups
}

func groupTitle(group []omission) string {
	return report.Counted(len(group), group[0].kind) + ": " + group[0].reason
}
