package source_test

import (
	"testing"

	"github.com/etctl/etctl/engine/source"
)

func TestPlaces(t *testing.T) {
	for place, want := range map[source.Place]string{
		{File: "game.star", Line: 12}: "game.star:12",
		{File: "game.star"}:           "game.star",
		{}:                            "",
	} {
		if got := place.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
