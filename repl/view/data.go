package view

import (
	"encoding/csv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/etctl/etctl/engine/fullwidth"
	"github.com/etctl/etctl/engine/value"
)

func (w *writer) jsonRows(r Rows) func(Row) {
	keys := make([][]byte, len(r.Columns))
	for i, column := range r.Columns {
		keys[i] = append(value.AppendJSONString([]byte{','}, columnName(column)), ':')
	}
	keys[0][0] = '{'
	if r.Section != "" {
		keys[0] = append(append(value.AppendJSONString([]byte(`{"section":`), r.Section), ','), keys[0][1:]...)
	}
	return func(row Row) {
		b := w.scratch
		for i, v := range row {
			b = value.AppendJSON(append(b, keys[i]...), v)
		}
		w.put(append(b, "}\n"...))
	}
}

func (w *writer) csvRows(r Rows) func(Row) {
	var text strings.Builder
	out, cells := csv.NewWriter(&text), make([]string, len(r.Columns))
	put := func() {
		_ = out.Write(cells) // into memory
		out.Flush()
		w.put(append(w.scratch, text.String()...))
		text.Reset()
	}
	if !r.Continued {
		for i, column := range r.Columns {
			cells[i] = columnName(column)
		}
		put()
	}
	return func(row Row) {
		for i, v := range row {
			cells[i] = csvCell(v)
		}
		put()
	}
}

// csvCell puts an apostrophe before text that a spreadsheet would run as a formula.
func csvCell(v value.Value) string {
	switch v.Kind() {
	case value.KindNull:
		return ""
	case value.KindInt32, value.KindInt64, value.KindBool, value.KindList, value.KindDict:
		return string(value.AppendJSON(nil, v))
	case value.KindFloat:
		return strings.TrimPrefix(v.String(), "+")
	default:
	}
	text := harmless(cellText("text", v, 0), "\n\t")
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, unicode.IsSpace))
	if strings.ContainsAny(fullwidth.Narrow(string(first)), "=+-@") {
		return "'" + text
	}
	return text
}
