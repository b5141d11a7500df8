package docview

import (
	"iter"

	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/view"
)

// Trees shows stored entities, which come parents first.
type Trees struct {
	Entities iter.Seq[document.Stored]
	DecodeID func(id int64) report.IDParts
	// Limit is that of the output. Under one, long values are cut as well.
	Limit int
	// SeveralFiles adds the file to each row.
	SeveralFiles bool
}

// Block goes through the entities when it is printed.
func (t Trees) Block() view.Rows {
	columns := []string{"document", "depth", "type", "role", "id", "time", "process", "counter", "*fields"}
	if t.SeveralFiles {
		columns = append(columns, "file")
	}
	return view.Rows{Section: "entities", Columns: columns, All: report.Mapped(t.Entities, t.row), Drawing: t.draw}
}

func (t Trees) row(e document.Stored) view.Row {
	row := view.Row{report.Number(e.Place.Document), report.Number(e.Depth), report.Text(e.Type), report.Text(role(e)), {}, {}, {}, {}, view.Fields(e.Fields)}
	if e.HasID {
		row[4] = report.IDCell(e.ID)
		copy(row[5:], t.DecodeID(e.ID).Cells())
	}
	if t.SeveralFiles {
		row = append(row, report.Text(e.Place.File))
	}
	return row
}

func role(e document.Stored) string {
	switch {
	case e.Depth == 0:
		return "root"
	case e.Component:
		return "component"
	}
	return "child"
}

func (t Trees) draw(yield func(view.Line) bool) {
	drawing := report.NewDrawing(t.Limit, yield)
	file := ""
	for e := range t.Entities {
		if e.Place.File != file {
			file = e.Place.File
			drawing.Branch(0, true, view.Styled(view.Faint, file+":"))
		}
		// One large field must not use up the lines that the rest of its tree needs.
		drawing.SharesLimit = e.Depth > 0 || !e.Leaf
		line, large := drawing.AddSmall(t.title(e), e.Fields)
		drawing.Branch(e.Depth, e.Last, line)
		drawing.Parts(e.Depth+1, e.Leaf, large)
		if drawing.IsFull() {
			return
		}
	}
}

func (t Trees) title(e document.Stored) view.Line {
	switch {
	case e.Component:
		return view.Styled(view.Accent, "+ "+e.Type)
	case e.HasID:
		return view.Styled(view.Strong, e.Type).Add(view.Plain, " "+t.DecodeID(e.ID).String())
	}
	return view.Styled(view.Strong, e.Type).Add(view.Plain, " (no Id)")
}
