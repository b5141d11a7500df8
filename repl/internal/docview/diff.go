// Package docview shows stored documents, and their differences, as blocks.
package docview

import (
	"fmt"

	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/view"
)

// Differences lists what differs between two sets of stored trees.
func Differences(changes []document.Change, format view.Format) view.Rows {
	return view.Map([]string{"change", "type", "id", "field", "old", "new", "root", "*fields"}, changes, func(c document.Change) view.Row {
		return view.Row{
			report.Text(c.Kind), report.Text(c.Type), report.IDCell(c.ID), report.Optional(c.Field),
			side(c, c.Old, format), side(c, c.New, format), report.Text(c.Root), fieldsOf(c),
		}
	}).Or("no differences")
}

func fieldsOf(c document.Change) value.Value {
	if len(c.Fields) == 0 {
		return value.Value{}
	}
	return view.Fields(c.Fields)
}

// side is the cell for the old or the new value of a change.
func side(c document.Change, v *value.Value, format view.Format) value.Value {
	switch {
	case v == nil:
		return value.Value{}
	case c.Kind != "changed":
		return *v
	case c.Old != nil && c.New != nil && c.Old.Equal(*c.New): // only the width differs
		return report.Text(fmt.Sprintf("%v (%v)", v, v.Kind()))
	case format == view.Table: // where 5 must be told from "5", and None from nothing
		return report.Text(v.String())
	}
	return *v
}
