package view

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/etctl/etctl/engine/value"
)

const (
	widestCell = 400
	// rowsPerTable bounds the memory of an uncapped table, and lets Ctrl-C stop it.
	rowsPerTable = 2000
)

// grid writes rows as a table with borders. A column is aligned to the right if it
// starts with an integer and holds only integers and nulls, unless those are instance
// numbers.
func (w *writer) grid(r Rows) (shown int, more bool) {
	var cells [][]string
	numeric := make([]bool, len(r.Columns))
	shown, more = limited(w, r, r.All, func(row Row) {
		texts := make([]string, len(row))
		for i, v := range row {
			numeric[i] = r.Columns[i][0] != '@' && (v.IsInt() && (numeric[i] || len(cells) == 0) || numeric[i] && v.Kind() == value.KindNull)
			texts[i] = harmless(cellText(r.Columns[i], v, widestCell), "")
		}
		cells = append(cells, texts)
		if len(cells) == rowsPerTable {
			w.renderGrid(r.Columns, cells, numeric)
			cells = nil
		}
	})
	if len(cells) > 0 {
		w.renderGrid(r.Columns, cells, numeric)
	}
	return shown, more
}

// renderGrid draws into memory, since tablewriter swallows write errors.
func (w *writer) renderGrid(columns []string, cells [][]string, numeric []bool) {
	header := make([]string, len(columns))
	alignment := make(tw.Alignment, len(columns))
	for i, column := range columns {
		header[i] = Paint(Span{columnName(column), Strong}, w.printer.ColourOut)
		alignment[i] = tw.AlignLeft
		if numeric[i] {
			alignment[i] = tw.AlignRight
		}
	}
	var drawn bytes.Buffer
	table := tablewriter.NewTable(&drawn,
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone), tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithAlignment(alignment), tablewriter.WithSymbols(tw.NewSymbols(tw.StyleRounded)))
	table.Header(header)
	err := table.Bulk(cells)
	if err == nil {
		err = table.Render()
	}
	w.err = cmp.Or(w.err, err) // an interrupt that has cut the rows short must not be forgotten
	w.put(append(w.scratch, drawn.Bytes()...))
}

func (w *writer) markdownRows(r Rows) func(Row) {
	put := func(cell func(i int) string) {
		b := w.scratch
		for i := range r.Columns {
			b = append(append(append(b, "| "...), cell(i)...), ' ')
		}
		w.put(append(b, "|\n"...))
	}
	if r.Section != "" {
		w.put(append(w.scratch, "**"+r.Section+"**\n\n"...))
	}
	if !r.Continued {
		put(func(i int) string { return markdownText(columnName(r.Columns[i])) })
		put(func(int) string { return "---" })
	}
	return func(row Row) {
		put(func(i int) string { return markdownText(cellText(r.Columns[i], row[i], 0)) })
	}
}

// markdownText escapes all that Markdown would act on within a line.
func markdownText(text string) string {
	text = harmless(text, "\n")
	var b strings.Builder
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\n':
			b.WriteString("<br>")
			continue
		case c == '_' && 0 < i && i < len(text)-1 && isAlphanumeric(text[i-1]) && isAlphanumeric(text[i+1]):
		case strings.IndexByte("\\|`*_[]<>&~", c) >= 0, c == '#' && i == 0:
			b.WriteByte('\\')
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

func isAlphanumeric(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }
