package value

import (
	"encoding/base64"
	"fmt"
	"math"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// AppendJSON appends v as JSON. What JSON has no form for becomes a string: binary
// data in base64, and the rest, such as a date or a key that is no string, as it prints.
func AppendJSON(b []byte, v Value) []byte {
	switch v.Kind() {
	case KindNull:
		return append(b, "null"...)
	case KindBool:
		return strconv.AppendBool(b, v.Bool())
	case KindInt32, KindInt64:
		return strconv.AppendInt(b, v.Int(), 10)
	case KindFloat:
		if !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0) {
			return append(b, v.String()...)
		}
	case KindString:
		return AppendJSONString(b, v.Text())
	case KindBytes:
		return AppendJSONString(b, base64.StdEncoding.EncodeToString([]byte(v.Text())))
	case KindList:
		b = append(b, '[')
		for _, item := range v.Items() {
			b = append(AppendJSON(b, item), ',')
		}
		return closeJSON(b, ']')
	case KindDict:
		b = append(b, '{')
		for _, p := range v.Pairs() {
			key := p.Key.Text()
			if p.Key.Kind() != KindString {
				key = p.Key.String()
			}
			b = append(AppendJSON(append(AppendJSONString(b, key), ':'), p.Value), ',')
		}
		return closeJSON(b, '}')
	default:
	}
	return AppendJSONString(b, v.String())
}

func closeJSON(b []byte, bracket byte) []byte {
	if b[len(b)-1] == ',' {
		b = b[:len(b)-1]
	}
	return append(b, bracket)
}

// AppendJSONString appends text as a JSON string. It escapes all that
// [DrivesTerminal], as JSON is read on terminals too. Invalid UTF-8 becomes U+FFFD.
func AppendJSONString(b []byte, text string) []byte {
	b = append(b, '"')
	for {
		plain := plainPrefix(text)
		b = append(b, text[:plain]...)
		if plain == len(text) {
			return append(b, '"')
		}
		r, size := utf8.DecodeRuneInString(text[plain:])
		text = text[plain+size:]
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case DrivesTerminal(r):
			b = fmt.Appendf(b, `\u%04x`, r)
		default:
			b = utf8.AppendRune(b, r)
		}
	}
}

// isPlain marks the bytes that stand for themselves in a JSON string. A long trace is mostly these.
var isPlain = func() (plain [256]bool) {
	for c := ' '; c <= '~'; c++ {
		plain[c] = c != '"' && c != '\\'
	}
	return plain
}()

func plainPrefix(text string) int {
	for i := range len(text) {
		if !isPlain[text[i]] {
			return i
		}
	}
	return len(text)
}

// DrivesTerminal reports whether r is a control character, or one that reorders a line.
func DrivesTerminal(r rune) bool {
	return r < ' ' || r >= 0x7f && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) || r == '\u2028' || r == '\u2029')
}
