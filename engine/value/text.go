package value

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// timeLayout is how dates are shown.
const timeLayout = "2006-01-02T15:04:05.000Z"

// String writes v much as Starlark would, on one line.
func (v Value) String() string { return v.Brief(math.MaxInt) }

// Brief is String cut to about that many bytes, with an ellipsis if it was.
func (v Value) Brief(most int) string {
	most = max(most, 0)
	text := v.appendText(nil, most)
	if len(text) <= most {
		return string(text)
	}
	for most > 0 && !utf8.RuneStart(text[most]) {
		most--
	}
	return string(text[:most]) + "…"
}

// appendText may stop anywhere past most bytes.
func (v Value) appendText(b []byte, most int) []byte {
	switch v.kind {
	case KindNull:
		return append(b, "None"...)
	case KindBool:
		if v.Bool() {
			return append(b, "True"...)
		}
		return append(b, "False"...)
	case KindInt32, KindInt64:
		return strconv.AppendInt(b, v.Int(), 10)
	case KindFloat:
		return append(b, formatFloat(v.Float())...)
	case KindString:
		return strconv.AppendQuoteToGraphic(b, v.Text()[:min(len(v.Text()), most)])
	case KindBytes:
		return strconv.AppendQuoteToASCII(append(b, 'b'), v.Text()[:min(len(v.Text()), most)])
	case KindTime:
		return v.Time().AppendFormat(b, timeLayout)
	case KindRaw:
		return append(b, v.ref.(raw).text...)
	case KindEntity:
		return strconv.AppendInt(append(b, '@'), v.Referent().Instance(), 10)
	case KindList:
		return appendJoined(b, "[]", v.Items(), most, Value.appendText)
	case KindDict:
		return appendJoined(b, "{}", v.Pairs(), most, func(p Pair, b []byte, most int) []byte {
			return p.Value.appendText(append(p.Key.appendText(b, most), ": "...), most)
		})
	default:
		return append(append(append(b, '<'), v.Text()...), '>')
	}
}

func appendJoined[T any](b []byte, brackets string, items []T, most int, appendItem func(T, []byte, int) []byte) []byte {
	b = append(b, brackets[0])
	for i, item := range items {
		if len(b) > most {
			break
		}
		if i > 0 {
			b = append(b, ", "...)
		}
		b = appendItem(item, b, most)
	}
	return append(b, brackets[1])
}

// formatFloat always shows that the number is not an integer.
func formatFloat(f float64) string {
	format := byte('g')
	if size := math.Abs(f); 1e-4 <= size && size < 1e16 {
		format = 'f'
	}
	text := strconv.FormatFloat(f, format, -1, 64)
	if !strings.ContainsAny(text, ".eIN") {
		text += ".0"
	}
	return text
}
