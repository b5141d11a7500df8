package document

import (
	"strconv"
	"strings"

	"github.com/etctl/etctl/engine/value"
)

// readableAs reports whether ET's driver reads v into a C# member of that shape. It
// does not look at the parts of a container. An integer that needs 64 bits passes
// for an int, since a file may not show that the member is a long.
func readableAs(s *value.Shape, v value.Value) bool {
	if s == nil {
		return true
	}
	if v.Kind() == value.KindNull {
		return s.Nullable || !s.IsInt() && s.Kind != value.KindFloat && s.Kind != value.KindTime
	}
	switch s.Kind {
	case value.KindInt32, value.KindInt64:
		_, isWhole := v.Whole()
		_, notDigits := strconv.ParseInt(textOf(v), 10, 64)
		return isWhole || notDigits == nil
	case value.KindFloat:
		return readsAsFloat(s.Precision, v)
	case value.KindBool:
		isWord := strings.EqualFold(textOf(v), "true") || strings.EqualFold(textOf(v), "false")
		return v.Kind() == value.KindBool || v.IsInt() || v.Kind() == value.KindFloat || isWord
	default:
		return v.Kind() == s.Kind
	}
}

func readsAsFloat(precision value.Precision, v value.Value) bool {
	switch {
	case v.Kind() == value.KindString:
		_, notNumber := strconv.ParseFloat(v.Text(), 64)
		return notNumber == nil
	case v.IsInt() && int64(v.Float()) != v.Int(), !v.IsInt() && v.Kind() != value.KindFloat:
		return false
	}
	return precision != value.Single || value.FitsFloat32(v.Float())
}

// textOf is empty unless v is a string.
func textOf(v value.Value) string {
	if v.Kind() != value.KindString {
		return ""
	}
	return v.Text()
}
