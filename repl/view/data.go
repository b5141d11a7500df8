package view

import (
	"encoding/base64"
	"encoding/csv"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/etctl/etctl/engine"
)

func (w *writer) jsonRows(r Rows) func(Row) {
	keys := make([][]byte, len(r.Columns))
	for i, column := range r.Columns {
		keys[i] = append(appendJSONString([]byte{','}, columnName(column)), ':')
	}
	if keys[0][0] = '{'; r.Section != "" {
		keys[0] = append(append(appendJSONString([]byte(`{"section":`), r.Section), ','), keys[0][1:]...)
	}
	return func(row Row) {
		b := w.scratch
		for i, v := range row {
			b = appendJSON(append(b, keys[i]...), v)
		}
		w.put(append(b, "}\n"...))
	}
}

// appendJSON writes what JSON has no form for as a string.
func appendJSON(b []byte, v engine.Value) []byte {
	switch v.Kind() {
	case engine.KindNull:
		return append(b, "null"...)
	case engine.KindBool:
		return strconv.AppendBool(b, v.Bool())
	case engine.KindInt32, engine.KindInt64:
		return strconv.AppendInt(b, v.Int(), 10)
	case engine.KindFloat:
		if !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0) {
			return append(b, v.String()...)
		}
	case engine.KindString:
		return appendJSONString(b, v.Text())
	case engine.KindBytes:
		return appendJSONString(b, base64.StdEncoding.EncodeToString([]byte(v.Text())))
	case engine.KindList:
		b = append(b, '[')
		for _, item := range v.Items() {
			b = append(appendJSON(b, item), ',')
		}
		return closeJSON(b, ']')
	case engine.KindDict:
		b = append(b, '{')
		for _, p := range v.Pairs() {
			key := p.Key.Text()
			if p.Key.Kind() != engine.KindString {
				key = p.Key.String()
			}
			b = append(appendJSON(append(appendJSONString(b, key), ':'), p.Value), ',')
		}
		return closeJSON(b, '}')
	default:
	}
	return appendJSONString(b, v.String())
}

func closeJSON(b []byte, bracket byte) []byte {
	if b[len(b)-1] == ',' {
		b = b[:len(b)-1]
	}
	return append(b, bracket)
}

// appendJSONString escapes more than encoding/json does, as JSON is read on
// terminals too.
func appendJSONString(b []byte, text string) []byte {
	b = append(b, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case drivesTerminal(r):
			b = fmt.Appendf(b, `\u%04x`, r)
		default:
			b = append(b, string(r)...)
		}
	}
	return append(b, '"')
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
func csvCell(v engine.Value) string {
	switch v.Kind() {
	case engine.KindNull:
		return ""
	case engine.KindInt32, engine.KindInt64, engine.KindBool, engine.KindList, engine.KindDict:
		return string(appendJSON(nil, v))
	case engine.KindFloat:
		return strings.TrimPrefix(v.String(), "+")
	default:
	}
	text := harmless(cellText("text", v, 0), "\n\t")
	if start := strings.TrimLeftFunc(text, unicode.IsSpace); start != "" && strings.ContainsRune("=+-@＝＋－＠", []rune(start[:min(len(start), 4)])[0]) {
		return "'" + text
	}
	return text
}
