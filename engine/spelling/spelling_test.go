package spelling_test

import (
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
