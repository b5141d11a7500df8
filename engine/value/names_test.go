package value_test

import (
	"fmt"
	"testing"

	"github.com/etctl/etctl/engine/value"
)

func TestNamesKeepTheirNumbers(t *testing.T) {
	all := []string{""}
	for i := range 500 { // most of which share their length and both their ends with others
		all = append(all, fmt.Sprintf("A%dZ", i))
	}
	var names value.Names
	for want, name := range all {
		if got := names.Find(name); got != -1 {
			t.Fatalf("%q is found as %d before it is added", name, got)
		}
		if got := names.Add(name); got != want {
			t.Fatalf("%q is added as %d, want %d", name, got, want)
		}
	}
	for want, name := range all {
		if names.Find(name) != want || names.Add(name) != want || names.Name(want) != name {
			t.Errorf("%q is no longer number %d", name, want)
		}
	}
}
