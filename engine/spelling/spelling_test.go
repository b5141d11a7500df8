package spelling_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/spelling"
)

func TestUnknownNames(t *testing.T) {
	for name, want := range map[string]string{
		"Glod":  `unknown field "Glod" of Unit; did you mean "Gold"?`,
		"hp":    `unknown field "hp" of Unit; did you mean "Hp"?`,
		"Speed": `unknown field "Speed" of Unit (known: Hp, Gold)`,
	} {
		err := &spelling.UnknownError{What: "field", Name: name, Of: "Unit", Known: []string{"Hp", "Gold"}}
		if err.Error() != want {
			t.Errorf("got %s, want %s", err, want)
		}
	}
}

func TestTheNearestName(t *testing.T) {
	for _, test := range []struct{ why, name, known, want string }{
		{"a missing letter", "updte", "start update", "update"},
		{"an extra letter", "ticks", "tick", "tick"},
		{"a swap is one edit", "tcik", "tick", "tick"},
		{"the nearer of two", "entitis", "entity entities", "entities"},
		{"the same first letter wins a tie", "bat", "cat bag", "bag"},
		{"then the first wins", "bat", "bag bar", "bag"},
		{"a single letter allows only another case", "x", "y X", "X"},
		{"four letters allow one edit", "tuuk", "tick", ""},
		{"a long name allows three edits", "BagCompo", "BagComponen", "BagComponen"},
		{"no name allows four", "InventoryCompo", "InventoryComponent", ""},
		{"edits count characters and not bytes", "背抱", "背包", "背包"},
		{"an empty name is near nothing", "", "a", ""},
	} {
		want := ""
		if test.want != "" {
			want = fmt.Sprintf("; did you mean %q?", test.want)
		}
		if got := (&spelling.UnknownError{Name: test.name, Known: strings.Fields(test.known)}).Hint(); got != want {
			t.Errorf("%s: got %q, want %q", test.why, got, want)
		}
	}
}

func TestOnlyAFewKnownNamesAreListed(t *testing.T) {
	for known, want := range map[string]string{
		"":                  `unknown type "Unit"`,
		"a b c d e f g h":   `unknown type "Unit" (known: a, b, c, d, e, f, g, h)`,
		"a b c d e f g h i": `unknown type "Unit"`,
	} {
		err := &spelling.UnknownError{What: "type", Name: "Unit", Known: strings.Fields(known)}
		if err.Error() != want {
			t.Errorf("got %s, want %s", err, want)
		}
	}
}
