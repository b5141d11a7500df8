package document

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"github.com/etctl/etctl/engine/value"
)

// readableAs reports whether ET's driver reads v into a C# member of that shape. It
// does not look at the parts of a container, and takes a dictionary as [asRead] gives it.
// Without a range, an integer that needs 64 bits passes for an int, since a file may not
// show that the member is a long.
func readableAs(s *value.Shape, v value.Value) bool {
	switch {
	case s == nil:
		return true
	case v.Kind() == value.KindNull:
		return readsNull(s)
	case s.ReadAs != nil:
		return s.ReadAs.Kind == value.KindNull || readableAs(s.ReadAs, v)
	case s.Names != nil:
		_, isNumber := wholeIn(v)
		return isNumber || namesMembers(textOf(v), s.Names)
	}
	switch s.Kind {
	case value.KindInt32, value.KindInt64:
		whole, isWhole := wholeIn(v)
		return isWhole && s.Range.Has(whole) || isDecimal128(v)
	case value.KindFloat:
		return readsAsFloat(s.Precision, v) || isDecimal128(v)
	case value.KindBool:
		isWord := strings.EqualFold(textOf(v), "true") || strings.EqualFold(textOf(v), "false")
		return v.Kind() == value.KindBool || v.IsInt() || v.Kind() == value.KindFloat || isWord
	case value.KindTime:
		_, notDate := time.Parse(time.RFC3339, textOf(v))
		return v.Kind() == value.KindTime || v.Kind() == value.KindInt64 || notDate == nil // a long counts ticks
	default:
		return v.Kind() == s.Kind
	}
}

// wanted names what ET reads into a member of that shape.
func wanted(s *value.Shape) string {
	switch {
	case s.ReadAs != nil && s.ReadAs.Kind != value.KindNull:
		return wanted(s.ReadAs)
	case s.Names != nil:
		return "an enum's number, or one of its names"
	case s.Range != nil:
		return fmt.Sprintf("%v from %d to %d", s, s.Range.Min, s.Range.Max)
	}
	return s.String()
}

func readsNull(s *value.Shape) bool {
	switch {
	case s.Nullable:
		return true
	case s.ReadAs != nil:
		return readsNull(s.ReadAs)
	case s.Struct || s.Names != nil:
		return false
	}
	return !s.IsInt() && !slices.Contains([]value.Kind{value.KindNull, value.KindFloat, value.KindTime}, s.Kind)
}

// wholeIn gives an integer, a whole double, or what a string of digits says.
func wholeIn(v value.Value) (whole int64, isWhole bool) {
	if v.Kind() != value.KindString {
		return v.Whole()
	}
	whole, err := strconv.ParseInt(strings.TrimSpace(v.Text()), 10, 64)
	return whole, err == nil
}

// namesMembers reports whether text is one of an enum's names, or several with commas, as flags are.
func namesMembers(text string, names []string) bool {
	for part := range strings.SplitSeq(text, ",") {
		if !slices.Contains(names, strings.TrimSpace(part)) {
			return false
		}
	}
	return true
}

func readsAsFloat(precision value.Precision, v value.Value) bool {
	switch {
	case v.Kind() == value.KindString:
		_, notNumber := strconv.ParseFloat(strings.TrimSpace(v.Text()), 64)
		return notNumber == nil
	case v.IsInt() && int64(v.Float()) != v.Int(), !v.IsInt() && v.Kind() != value.KindFloat:
		return false
	}
	return precision != value.Single || value.FitsFloat32(v.Float())
}

func isDecimal128(v value.Value) bool {
	bsonType, _ := v.Raw()
	return v.Kind() == value.KindRaw && bsoncore.Type(bsonType) == bsoncore.TypeDecimal128
}

// textOf is empty unless v is a string.
func textOf(v value.Value) string {
	if v.Kind() != value.KindString {
		return ""
	}
	return v.Text()
}

// asRead gives a container and its shape as ET's driver sees them: a dictionary, in any
// of its three layouts, is a dict, and an object has the members of the class in its _t.
func asRead(s *value.Shape, v value.Value) (*value.Shape, value.Value) {
	if s == nil || !v.IsContainer() {
		return s, v
	}
	if s.ReadAs.IsContainer() {
		s = s.ReadAs
	}
	if s.Uniform {
		return s, v.AsDictionary()
	}
	return s.For(v.Discriminator()), v
}
