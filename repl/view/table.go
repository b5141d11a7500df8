package view

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/etctl/etctl/engine/value"
)

const (
	widestCell = 400
	// rowsPerTable bounds the memory of an uncapped table, and lets Ctrl-C stop it.
	rowsPerTable = 2000
)

// A grid is a table as text that is harmless. It has at least one column and one row.
type grid []column

// A column is aligned to the right if it starts with an integer and holds only integers
// and nulls, unless those are instance numbers.
type column struct {
	name    string
	cells   []string
	numeric bool
}

func (g grid) height() int { return len(g[0].cells) }

// newGrid cuts long values to about widest bytes, unless that is 0.
func newGrid(keys []string, rows []Row, widest int) grid {
	g := make(grid, len(keys))
	for i, key := range keys {
		c := column{name: OneLine(columnName(key)), numeric: key[0] != '@' && rows[0][i].IsInt()}
		for _, row := range rows {
			c.cells = append(c.cells, OneLine(cellText(key, row[i], widest)))
			c.numeric = c.numeric && (row[i].IsInt() || row[i].Kind() == value.KindNull)
		}
		g[i] = c
	}
	return g
}

// table writes rows with borders, as far as the terminal has room for them.
func (w *writer) table(r Rows) (shown int, more bool) {
	widest := widestCell
	if w.Limit == 0 {
		widest = 0
	}
	var rows []Row
	flush := func() {
		if len(rows) > 0 {
			w.fitGrid(newGrid(r.Columns, rows, widest), r.Series)
		}
		rows = rows[:0]
	}
	shown, more = limited(w, r, r.All, func(row Row) {
		rows = append(rows, slices.Clone(row))
		if len(rows) == rowsPerTable {
			flush()
		}
	})
	flush()
	return shown, more
}

func (w *writer) fitGrid(whole grid, isSeries bool) {
	if w.width == 0 {
		w.drawGrid(whole, false)
		return
	}
	grids := []grid{whole}
	if isSeries {
		grids = whole.split(w.width)
	}
	for _, g := range grids {
		if fitted, fits := g.fit(w.width); fits {
			// A row is told from the next by its first cell, unless that takes several lines.
			w.drawGrid(fitted, slices.ContainsFunc(fitted[0].cells, isWrapped))
		} else {
			w.listGrid(g)
		}
	}
}

func isWrapped(cell string) bool { return strings.Contains(cell, "\n") }

// drawGrid draws into memory, since tablewriter swallows write errors.
func (w *writer) drawGrid(g grid, rulesBetweenRows bool) {
	header := make([]string, len(g))
	alignment := make(tw.Alignment, len(g))
	for i, c := range g {
		header[i] = w.paintHeader(c.name)
		alignment[i] = tw.AlignLeft
		if c.numeric {
			alignment[i] = tw.AlignRight
		}
	}
	rows := make([][]string, g.height())
	for i := range rows {
		for _, c := range g {
			rows[i] = append(rows[i], c.cells[i])
		}
	}
	look := tw.Rendition{Symbols: tw.NewSymbols(tw.StyleRounded)}
	if rulesBetweenRows {
		look.Settings.Separators.BetweenRows = tw.On
	}
	var drawn bytes.Buffer
	table := tablewriter.NewTable(&drawn, tablewriter.WithRenderer(renderer.NewBlueprint(look)),
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone), tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithAlignment(alignment))
	table.Header(header)
	err := table.Bulk(rows)
	if err == nil {
		err = table.Render()
	}
	w.err = cmp.Or(w.err, err) // an interrupt that has cut the rows short must not be forgotten
	w.put(append(w.scratch, drawn.Bytes()...))
}

// paintHeader colours each line by itself, so that the borders between them stay plain.
func (w *writer) paintHeader(name string) string {
	lines := strings.Split(name, "\n")
	for i, line := range lines {
		lines[i] = Paint(Span{Text: line, Style: Strong}, w.printer.ColourOut)
	}
	return strings.Join(lines, "\n")
}

// listGrid writes each row as its cells, each after the name of its column. It is for a
// table that has too many columns for the terminal.
func (w *writer) listGrid(g grid) {
	const gap = "  "
	for row := range g.height() {
		var line Line
		used := 0
		for _, c := range g {
			if c.cells[row] == "" {
				continue
			}
			label, style := gap+c.name+": ", Plain
			if line == nil {
				label, style = c.name+": ", Strong
			}
			width := Width(label) + Width(c.cells[row])
			if line != nil && used+width > w.width {
				w.line(line)
				line, used = nil, 0
			}
			line = line.Add(Faint, label).Add(style, c.cells[row])
			used += width
		}
		w.line(line)
	}
}
