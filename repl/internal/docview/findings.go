package docview

import (
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/view"
)

// Types lists the space that each type takes.
func Types(usage []document.Usage) view.Rows {
	types := view.Map([]string{"type", "entities", "bytes"}, usage, func(u document.Usage) view.Row {
		return view.Row{report.Text(u.Type), report.Number(u.Entities), report.Number(u.Bytes)}
	})
	types.Section = "types"
	types.Apart = true
	return types
}

// Totals sums up the types. Documents says how many they are in.
func Totals(documents string, usage []document.Usage) view.Note {
	var total document.Usage
	for _, u := range usage {
		total.Entities += u.Entities
		total.Bytes += u.Bytes
	}
	return view.Note(fmt.Sprintf("%s, %s, %d bytes", documents, report.Counted(total.Entities, "entity"), total.Bytes))
}

// Problems lists what is wrong in the documents of one file, or of several.
func Problems(found []document.Problem, severalFiles bool) view.Rows {
	columns := []string{"problem", "count", "document", "message"}
	if severalFiles {
		columns = append(columns, "file")
	}
	problems := view.Map(columns, found, func(p document.Problem) view.Row {
		row := view.Row{report.Text(p.Name), report.Number(p.Count), report.Number(p.Place.Document), report.Text(p.Message), report.Text(p.Place.File)}
		return row[:len(columns)]
	}).Or("none")
	problems.Section = "problems"
	problems.Drawing = report.Mapped(slices.Values(found), func(p document.Problem) view.Line {
		return view.Styled(view.Warning, p.Name).Add(view.Faint, fmt.Sprintf(" (%v%s)", p.Place, report.Times(p.Count))).Add(view.Plain, ": "+p.Message)
	})
	return problems
}
