package view

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"github.com/etctl/etctl/engine/value"
)

// harmless escapes all that could drive a terminal, except the allowed characters.
func harmless(text, allowed string) string {
	if !strings.ContainsFunc(text, value.DrivesTerminal) && utf8.ValidString(text) {
		return text
	}
	var b strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 || value.DrivesTerminal(r) && !strings.ContainsRune(allowed, r) {
			b.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		} else {
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	return b.String()
}

// OneLine escapes all that could drive a terminal, line breaks and tabs too. A [Printer] does
// that to every line, so it is for text that is measured first, or written elsewhere.
func OneLine(text string) string { return harmless(text, "") }

// Width is the number of terminal cells that text takes.
func Width(text string) int {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return twwidth.Width(text)
	}
	return len(text) // which spares the library's lock and cache
}

// Pad fills text with spaces to that many cells.
func Pad(text string, width int) string { return text + strings.Repeat(" ", max(width-Width(text), 0)) }

// clip cuts text to that many cells.
func clip(text string, width int) string {
	end := 0
	for character := range characters(text) {
		width -= Width(character)
		if width < 0 {
			break
		}
		end += len(character)
	}
	return text[:end]
}

// Fields makes the value of a column of fields.
func Fields(fields []value.Named) value.Value {
	pairs := make([]value.Pair, len(fields))
	for i, f := range fields {
		pairs[i] = value.Pair{Key: value.String(f.Name), Value: f.Value}
	}
	return value.Dict(pairs)
}

// FieldText writes fields as a command would take them: whole, or cut to fit a line.
func FieldText(fields value.Value, whole bool) string {
	longestValue, longest := 48, 110
	if whole {
		longestValue, longest = math.MaxInt, math.MaxInt
	}
	var b strings.Builder
	for i, p := range fields.Pairs() {
		if b.Len() > longest {
			b.WriteString(" … " + strconv.Itoa(len(fields.Pairs())-i) + " more")
			break
		}
		if i > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(OneLine(p.Key.Text()) + "=" + p.Value.Brief(longestValue))
	}
	return b.String()
}

// columnName drops the @ or * that says what a column holds. See [Rows.Columns].
func columnName(column string) string { return strings.TrimLeft(column, "@*") }

// cellText is a value as people read it. With a most above 0, long values are cut.
func cellText(column string, v value.Value, most int) string {
	switch {
	case v.Kind() == value.KindNull:
		return ""
	case v.Kind() == value.KindString && (most == 0 || len(v.Text()) <= most):
		return v.Text()
	case v.Kind() == value.KindString:
		return strings.ToValidUTF8(v.Text()[:most], "") + "…"
	case column[0] == '@' && v.IsInt():
		return "@" + v.String()
	case column[0] == '*':
		return FieldText(v, most == 0)
	case most == 0:
		return v.String()
	}
	return v.Brief(most)
}
