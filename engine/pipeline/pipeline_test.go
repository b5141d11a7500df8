package pipeline_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/pipeline"
)

// The tests of engine/document cover faults, early ends and the bound on memory, through real files.

func listLines(lines *[]int, pieces []pipeline.Piece) {
	*lines = (*lines)[:0]
	for _, piece := range pieces {
		*lines = append(*lines, piece.Line)
	}
}

func TestPiecesOfAllSizesKeepTheirOrder(t *testing.T) {
	var added, delivered []int
	p := pipeline.Pipeline[[]int]{Work: listLines, Deliver: func(lines *[]int) error {
		delivered = append(delivered, *lines...)
		return nil
	}}
	defer p.Close()
	text, sizes := make([]byte, 9<<20), map[int]int{3000: 9 << 20, 3001: 5 << 20, 3002: 5 << 20, 40_000: 1 << 17}
	for line := range 50_000 {
		added = append(added, line)
		if err := p.Add(pipeline.Piece{Text: text[:sizes[line]], Line: line}); err != nil {
			t.Fatal(err)
		}
	}
	if err := p.Flush(); err != nil || !slices.Equal(delivered, added) {
		t.Errorf("%d of %d were delivered, or in another order (%v)", len(delivered), len(added), err)
	}
}

func TestAPanicComesToTheCaller(t *testing.T) {
	p := pipeline.Pipeline[int]{Work: func(*int, []pipeline.Piece) { panic("boom") }}
	defer p.Close()
	defer func() {
		if got := fmt.Sprint(recover()); !strings.HasPrefix(got, "boom\n") || !strings.Contains(got, "TestAPanicComesToTheCaller.func1") {
			t.Errorf("it has panicked with %v", got)
		}
	}()
	t.Error(p.Add(pipeline.Piece{}), p.Flush())
}
