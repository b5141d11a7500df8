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
	return view.Map([]string{"change", "type", "id", "field", "old", "new"}, changes, func(c document.Change) view.Row {
		retyped := c.Field != "" && c.Old != nil && c.New != nil && c.Old.Equal(*c.New)
		side := func(v *value.Value) value.Value {
			switch {
			case v == nil:
				return value.Value{}
			case retyped:
				return report.Text(fmt.Sprintf("%v (%v)", v, v.Kind()))
			case c.Field != "" && format == view.Table:
				return report.Text(v.Brief(60))
			}
			return *v
		}
		return view.Row{report.Text(c.Kind), report.Text(c.Type), report.IDCell(c.ID), report.Optional(c.Field), side(c.Old), side(c.New)}
	}).Or("no differences")
}
