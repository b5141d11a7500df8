package trace_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/etctl/etctl/engine/trace"
)

func TestARingKeepsTheNewestItems(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var ring trace.Ring[int]
		var newestFirst []int
		capacity := 3
		ring.Resize(capacity)
		for item := range rapid.IntRange(0, 40).Draw(t, "items") {
			if rapid.IntRange(0, 5).Draw(t, "action") == 0 {
				capacity = rapid.IntRange(1, 8).Draw(t, "capacity")
				ring.Resize(capacity)
			} else {
				*ring.Next() = item
				newestFirst = slices.Insert(newestFirst, 0, item)
			}
			newestFirst = newestFirst[:min(len(newestFirst), capacity)]
			var got []int
			for kept := range ring.Backward() {
				got = append(got, *kept)
			}
			if !slices.Equal(got, newestFirst) {
				t.Fatalf("it holds %v, not %v", got, newestFirst)
			}
		}
	})
}
