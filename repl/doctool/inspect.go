package doctool

import (
	"context"
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/repl"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

// An Inspection says what to inspect.
type Inspection struct {
	Path string
	// Modules are the files of the model, if there is one.
	Modules  []string
	RootType string
	// Profile decodes the Ids.
	Profile engine.Profile
}

// Inspect draws the stored trees as it reads them, and then counts their types
// and lists their problems.
func (t Tools) Inspect(ctx context.Context, in Inspection) (problems int, err error) {
	inspector := document.Inspector{RootType: in.RootType}
	if len(in.Modules) > 0 {
		if inspector.Model, err = repl.LoadTypes(ctx, in.Modules); err != nil {
			return 0, err
		}
	}
	var readErr error
	documents := 0
	// The printer pulls entities as far as its limit, and the reading goes on without it.
	entities := func(yield func(document.Stored) bool) {
		inspector.Visit = yield
		readErr = t.stream(ctx, "inspecting", in.Path, func(doc []byte) error {
			documents++
			return inspector.Add(doc)
		})
	}
	var branches view.Branches
	trees := view.Rows{
		Section: "entities", Columns: []string{"document", "depth", "type", "role", "id", "time", "process", "counter", "*fields"},
		All:     report.Mapped(entities, func(e document.Stored) view.Row { return storedRow(e, in.Profile) }),
		Drawing: report.Mapped(entities, func(e document.Stored) view.Line { return storedLine(branches.Next(e.Depth, e.Last), e, in.Profile) }),
	}
	printErr := t.Console.Printer.Print(ctx, t.Output, trees)
	usage, found, err := inspector.Finish()
	for _, err := range []error{readErr, printErr, err} {
		if err != nil {
			return 0, err
		}
	}
	return len(found), t.Console.Printer.Print(ctx, t.Output, inspectionTables(usage, found, documents, t.Output.Format == view.Table)...)
}

func inspectionTables(usage []document.Usage, found []document.Problem, documents int, drawn bool) report.Result {
	var total document.Usage
	for _, u := range usage {
		total.Entities += u.Entities
		total.Bytes += u.Bytes
	}
	types := view.Map([]string{"type", "entities", "bytes"}, usage, func(u document.Usage) view.Row {
		return view.Row{report.Text(u.Type), report.Number(u.Entities), report.Number(u.Bytes)}
	})
	problems := view.Map([]string{"problem", "count", "document", "message"}, found, func(p document.Problem) view.Row {
		return view.Row{report.Text(p.Name), report.Number(p.Count), report.Number(p.Document), report.Text(p.Message)}
	}).Or("none")
	problems.Drawing = report.Mapped(slices.Values(found), func(p document.Problem) view.Line {
		return view.Styled(view.Warning, p.Name).Add(view.Faint, fmt.Sprintf(" (document %d%s)", p.Document, report.Times(p.Count))).Add(view.Plain, ": "+view.OneLine(p.Message))
	})
	types.Section, problems.Section = "types", "problems"
	types.Apart = true
	if !drawn {
		return report.Result{types, problems}
	}
	return report.Result{types, view.Note(fmt.Sprintf("%s, %s, %d bytes", report.Counted(documents, "document"), report.Counted(total.Entities, "entity"), total.Bytes)), problems}
}

func storedRole(e document.Stored) string {
	switch {
	case e.Depth == 0:
		return "root"
	case e.Component:
		return "component"
	}
	return "child"
}

func storedRow(e document.Stored, profile engine.Profile) view.Row {
	row := view.Row{report.Number(e.Document), report.Number(e.Depth), report.Text(e.Type), report.Text(storedRole(e)), {}, {}, {}, {}, view.Fields(e.Fields)}
	if e.HasID {
		row[4] = report.IDCell(e.ID)
		copy(row[5:], target.DecodeID(profile, e.ID).Cells())
	}
	return row
}

func storedLine(prefix string, e document.Stored, profile engine.Profile) view.Line {
	line := view.Styled(view.Faint, prefix)
	switch {
	case e.Component:
		line = line.Add(view.Accent, "+ "+view.OneLine(e.Type))
	case e.HasID:
		line = line.Add(view.Strong, view.OneLine(e.Type)).Add(view.Plain, " "+target.DecodeID(profile, e.ID).String())
	default:
		line = line.Add(view.Strong, view.OneLine(e.Type)).Add(view.Plain, " (no Id)")
	}
	for _, f := range e.Fields {
		line = line.Add(view.Faint, "  "+view.OneLine(f.Name)+"=").Add(view.Plain, f.Value.Brief(120))
	}
	return line
}
