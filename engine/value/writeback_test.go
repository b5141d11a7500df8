package value_test

import (
	"testing"

	"github.com/etctl/etctl/engine/value"
)

func TestWriteBack(t *testing.T) {
	const (
		refused = ""
		// The Go struct has no member for X.
		twoRead   = "[{A: 1, X: first}, {A: 2, X: second}]"
		twoLoaded = "slice[struct{A: 1}, struct{A: 2}]"
	)
	for _, test := range []struct{ name, read, loaded, now, want string }{
		{"nothing changed", "[1L, 2]", "[1, 2]", "[1, 2]", "[1L, 2]"},
		{"a long stays one", "1L", "1", "2", "2L"},
		{"a double stays one", "1.5", "1.5", "2", "2.0"},
		{"another kind is kept", "1L", "1", "none", "none"},
		{"each position keeps its width", "[1L, 2]", "[1, 2]", "[3, 4]", "[3L, 4]"},
		{"a new item takes after the others", "[1L, 2L]", "[1, 2]", "[1, 2, 3]", "[1L, 2L, 3L]"},
		{"a moved item keeps its width", "[{A: 1L}, {A: 2}]", "[{A: 1}, {A: 2}]", "[{A: 2}, {A: 1}]", "[{A: 2}, {A: 1L}]"},
		{"pairs stay pairs", "[[1, 2L]]", "{1: 2}", "{1: 3, 4: 5}", "[[1, 3L], [4, 5L]]"},
		{"a script's order counts", "{b: 1, a: 2}", "{b: 1, a: 2}", "{a: 2, b: 1}", "{a: 2, b: 1}"},
		{"a Go map keeps the stored order", "{c: 1, b: 2}", "map{b: 2, c: 1}", "map{a: 0, b: 3, c: 1}", "{c: 1, b: 3, a: 0}"},
		{"a Go map drops a deleted key", "{a: 1, b: 2}", "map{a: 1, b: 2}", "map{b: 2}", "{b: 2}"},
		{"a struct keeps unknown keys", "{X: 9, A: 1}", "struct{A: 1}", "struct{A: 2}", "{X: 9, A: 2}"},
		{"an untouched member is not added", "{A: 1}", "struct{A: 1, B: 0}", "struct{A: 2, B: 0}", "{A: 2}"},
		{"unknown keys move with their item", twoRead, twoLoaded, "slice[struct{A: 2}, struct{A: 1}]", "[{A: 2, X: second}, {A: 1, X: first}]"},
		{"unknown keys go with their item", twoRead, twoLoaded, "slice[struct{A: 2}]", "[{A: 2, X: second}]"},
		{"a changed item could be a new one", twoRead, twoLoaded, "slice[struct{A: 1}, struct{A: 3}]", refused},
		{"either of two lookalikes could have gone", "[{A: 1, X: 1}, {A: 1, X: 2}]", "slice[struct{A: 1}, struct{A: 1}]", "slice[struct{A: 1}]", refused},
		{"an Id identifies a changed item", "[{_id: 7, A: 1, X: 9}]", "slice[struct{_id: 7, A: 1}]", "slice[struct{_id: 7, A: 2}]", "[{_id: 7, A: 2, X: 9}]"},
		{"another Id is another item", "{_id: 7, X: 9}", "struct{_id: 7}", "struct{_id: 8}", "{_id: 8}"},
		{"unknown keys follow a value to another key", "{a: {A: 1, X: 9}}", "map{a: struct{A: 1}}", "map{b: struct{A: 1}}", "{b: {A: 1, X: 9}}"},
		{"a value that moved and changed is not found", "{a: {A: 1, X: 9}}", "map{a: struct{A: 1}}", "map{b: struct{A: 2}}", refused},
	} {
		read := parse(test.read)
		got, err := value.WriteBack(parse(test.now), parse(test.loaded), read, value.StoredShape(read))
		switch {
		case test.want == refused && err == nil:
			t.Errorf("%s: got %s, want an error", test.name, show(got))
		case test.want != refused && (err != nil || !got.Identical(parse(test.want))):
			t.Errorf("%s: got %s (%v), want %s", test.name, show(got), err, test.want)
		}
	}
}
