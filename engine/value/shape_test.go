package value_test

import (
	"math"
	"testing"

	"github.com/etctl/etctl/engine/value"
)

func TestWhatAStoredValueShows(t *testing.T) {
	for _, test := range []struct{ stored, shape, item string }{
		{"null", "any value", ""},
		{"1", "an int", ""},
		{"1L", "a long", ""},
		{"1.5", "a double", ""},
		{"0.1", "a double", ""},
		{"0.10000000149011612", "a float32", ""},
		{"[]", "a list", "any value"},
		{"[1, 2L]", "a list", "a long"},
		{"[1, null]", "a list", "an int"},
		{"[1, a]", "a list", "any value"},
		{"[1.5, 0.10000000149011612]", "a list", "a float32"},
		{"[0.1, 0.10000000149011612]", "a list", "a double"},
		{"{a: x, b: y}", "a dict", "a string"},
		{"{a: [], b: {}}", "a dict", "any value"},
	} {
		shape := value.StoredShape(parse(test.stored))
		if shape.String() != test.shape || test.item != "" && shape.Item.String() != test.item {
			t.Errorf("%s shows %+v, want %s of %s", test.stored, shape, test.shape, test.item)
		}
	}
}

func TestDeclaredShapes(t *testing.T) {
	convert, widen, unpack := (*value.Shape).Convert, (*value.Shape).Widen, (*value.Shape).Unpack
	for _, test := range []struct {
		name                  string
		apply                 func(*value.Shape, value.Value) value.Value
		declared, given, want string
	}{
		{"convert to a long", convert, "0L", "5", "5L"},
		{"convert a whole double", convert, "0", "5.0", "5"},
		{"convert to a double", convert, "0.0", "5", "5.0"},
		{"convert keeps a fraction", convert, "0", "5.5", "5.5"},
		{"convert keeps every digit", convert, "0.0", "9007199254740993", "9007199254740993L"},
		{"convert keeps another kind", convert, "0L", "five", "five"},
		{"convert without a type", convert, "null", "[5]", "[5]"},
		{"convert items", convert, "[0L]", "[1, 2, 3]", "[1L, 2L, 3L]"},
		{"convert a tuple", convert, "[0, 0L]", "[1, 2]", "[1, 2L]"},
		{"convert members", convert, "{a: 0L, b: 0.0}", "{b: 1, a: 2, c: 3}", "{b: 1.0, a: 2L, c: 3}"},
		{"convert to pairs", convert, "pairs{0L: 0.0}", "{1: 2}", "[[1L, 2.0]]"},
		{"widen to a long", widen, "0L", "5", "5L"},
		{"widen to a float32", widen, "0.0F", "5", "5.0"},
		{"widen leaves an int in a double", widen, "0.0", "5", "5"},
		{"widen never narrows", widen, "0", "5.0", "5.0"},
		{"widen only known members", widen, "{a: 0L}", "{a: 1, b: 2}", "{a: 1L, b: 2}"},
		{"widen pairs", widen, "pairs{0: 0L}", "[[1, 2]]", "[[1, 2L]]"},
		{"unpack pairs", unpack, "pairs{}", "[[1, 2]]", "{1: 2}"},
		{"unpack inside", unpack, "{a: pairs{}, b: []}", "{a: [[1, 2]], b: [[1, 2]]}", "{a: {1: 2}, b: [[1, 2]]}"},
		{"unpack leaves other lists", unpack, "pairs{}", "[[1, 2, 3]]", "[[1, 2, 3]]"},
	} {
		if got := test.apply(value.DeclaredShape(parse(test.declared)), parse(test.given)); !got.Identical(parse(test.want)) {
			t.Errorf("%s: got %s, want %s", test.name, show(got), test.want)
		}
	}
}

func TestMergingShapes(t *testing.T) {
	const given = "{a: 1, b: 2, c: 3}"
	first, second := value.DeclaredShape(parse("{a: 0, b: 0.0}")), value.DeclaredShape(parse("{a: 0L, b: 0, c: 0L}"))
	for _, test := range []struct {
		name  string
		shape *value.Shape
		want  string
	}{
		{"Or", first.Or(second), "{a: 1L, b: 2.0, c: 3L}"},
		{"Absorb", (*value.Shape)(nil).Absorb(first).Absorb(second), "{a: 1L, b: 2, c: 3L}"},
		{"the first, afterwards", first, "{a: 1, b: 2.0, c: 3}"},
	} {
		if got := test.shape.Convert(parse(given)); !got.Identical(parse(test.want)) {
			t.Errorf("%s: got %s, want %s", test.name, show(got), test.want)
		}
	}
}

func TestFitsFloat32(t *testing.T) {
	for f, want := range map[float64]bool{1.5: true, 0.1: false, 1e39: false, math.MaxFloat64: true, math.Inf(-1): true, math.NaN(): true} {
		if value.FitsFloat32(f) != want {
			t.Errorf("%v: want %v", f, want)
		}
	}
}
