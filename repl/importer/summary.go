package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/view"
)

// summary says what was written, what is left out, and what would fail.
func (m *model) summary(o Options, reported []problem) report.Result {
	result := report.Result{view.Confirm(m.written(o.Module))}
	isDrawn := o.Output.Format == view.Table
	if !isDrawn || !o.Output.Quiet {
		result = append(result, m.omissionRows(!o.Output.Quiet))
	}
	if isDrawn && !o.Output.Quiet && len(m.leftOut) > 0 {
		result = append(result, view.Note("the end of the module lists them"))
	}
	result = append(result, problemRows(reported, len(m.problems)-len(reported))...)
	next := fmt.Sprintf("next: etctl run --profile %s %s -e 'systems --limit 0' -e 'events --limit 0'", m.profile(), syntax.Quote(o.Module))
	return append(result, view.Confirm(next))
}

// omissionRows are only counted when they are drawn.
func (m *model) omissionRows(apart bool) view.Rows {
	rows := view.Map([]string{"kind", "name", "detail", "source", "reason"}, m.leftOut, func(o omission) view.Row {
		return view.Row{report.Text(o.kind), report.Text(o.name), report.Optional(o.detail), report.Optional(o.source.String()), report.Text(o.reason)}
	}).Or("nothing")
	rows.Drawing = report.Mapped(slices.Values(byKind(m.leftOut)), func(group []omission) view.Line {
		return view.Styled(view.Plain, view.OneLine(groupTitle(group)))
	})
	rows.Section = "left out"
	rows.Apart = apart
	return rows
}

func problemRows(reported []problem, hidden int) report.Result {
	rows := view.Map([]string{"problem", "class", "member", "message"}, reported, func(p problem) view.Row {
		return view.Row{report.Text(p.name), report.Text(p.class), report.Optional(p.member), report.Text(p.message)}
	})
	rows.Drawing = report.Mapped(slices.Values(reported), func(p problem) view.Line {
		return view.Styled(view.Warning, p.name).Add(view.Strong, " "+view.OneLine(p.place())).Add(view.Plain, ": "+view.OneLine(p.message))
	})
	rows.Section = "problems"
	if hidden == 0 {
		return report.Result{rows.Or("none")}
	}
	note := fmt.Sprintf("%s not shown, in types that have no mark and are not given to DBComponent; "+
		"if the game saves such a type, add --root TYPE, or see them with --all", report.Counted(hidden, "problem"))
	return report.Result{rows.Or("none in the types that are known to be stored"), view.Note(note)}
}

// written counts as loading the module does, and then the systems that only the game can run.
func (m *model) written(path string) string {
	var types, systems, uncalled, handlers int
	var ownPhases []string
	for _, t := range m.types {
		for _, f := range t.systems {
			if f.hasModelPhase() {
				systems++
				continue
			}
			uncalled++
			if !slices.Contains(ownPhases, f.phase) {
				ownPhases = append(ownPhases, f.phase)
			}
		}
		if t.class.Name != sceneClass {
			types++
		}
	}
	for _, e := range m.events {
		for _, f := range e.handlers {
			if f.sceneClass == "" {
				handlers++
			}
		}
	}
	counted := report.Counted(systems+uncalled, "system")
	if uncalled > 0 {
		counted += fmt.Sprintf(" (%d that a model loads, and %d of the game's own %s)", systems, uncalled, strings.Join(ownPhases, ", "))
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
