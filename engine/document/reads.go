package document

import (
	"strconv"
	"strings"

	"github.com/etctl/etctl/engine"
)

// reads reports whether ET's driver reads v into a C# member of that shape. It
// does not look at the parts of a container. An integer that needs 64 bits passes
// for an int, since a file may not show that the member is a long.
func reads(s *engine.Shape, v engine.Value) bool {
	if s == nil {
		return true
	}
	if v.Kind() == engine.KindNull {
		return s.Nullable || !s.IsInt() && s.Kind != engine.KindFloat && s.Kind != engine.KindTime
	}
	switch s.Kind {
	case engine.KindInt32, engine.KindInt64:
		_, isWhole := v.Whole()
		_, notDigits := strconv.ParseInt(textOf(v), 10, 64)
		return isWhole || notDigits == nil
	case engine.KindFloat:
		return readsAsFloat(s.Precision, v)
	case engine.KindBool:
		isWord := strings.EqualFold(textOf(v), "true") || strings.EqualFold(textOf(v), "false")
		return v.Kind() == engine.KindBool || v.IsInt() || v.Kind() == engine.KindFloat || isWord
	default:
		return v.Kind() == s.Kind
	}
}

func readsAsFloat(precision engine.Precision, v engine.Value) bool {
	switch {
	case v.Kind() == engine.KindString:
		_, notNumber := strconv.ParseFloat(v.Text(), 64)
		return notNumber == nil
	case v.IsInt() && int64(v.Float()) != v.Int(), !v.IsInt() && v.Kind() != engine.KindFloat:
		return false
	}
	return precision != engine.Single || engine.FitsFloat32(v.Float())
}

// textOf is empty unless v is a string.
func textOf(v engine.Value) string {
	if v.Kind() != engine.KindString {
		return ""
	}
	return v.Text()
}
