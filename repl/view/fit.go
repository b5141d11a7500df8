package view

import (
	"iter"
	"math"
	"slices"
	"strings"
)

// How narrow a column may become, in cells, before its table is no longer worth drawing.
const (
	// narrowestText is the least to which a cell is wrapped.
	narrowestText = 8
	// narrowestName is the least to which a word is broken.
	narrowestName = 12
	// idWidth holds an Id with its sign. A part of a word that is no wider is never broken.
	idWidth = 20
	// ampleWidth is enough to read any text in.
	ampleWidth = 24
	// mostLines is about how many a cell may take in a column that is narrower than that.
	mostLines = 4
)

// width is what the column takes if nothing is wrapped.
func (c column) width() int {
	width := Width(c.name)
	for _, cell := range c.cells {
		width = max(width, Width(cell))
	}
	return width
}

// widestPiece measures the longest of the words, or the parts of words, in the column.
func (c column) widestPiece(split splitter) (width int) {
	for _, cell := range append([]string{c.name}, c.cells...) {
		if len(cell) <= width { // no character has more cells than bytes
			continue
		}
		for piece := range split(cell) {
			width = max(width, visibleWidth(piece))
		}
	}
	return width
}

func partsOfWords(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range words(text) {
			for part := range parts(word) {
				if !yield(part) {
					return
				}
			}
		}
	}
}

// stages is how many widths a column has to choose from.
const stages = 5

// widths goes from the least that is readable to one at which nothing is wrapped. No
// column gets its next width before all have this one.
func (c column) widths() [stages]int {
	unwrapped, word := c.width(), c.widestPiece(words)
	text := max(min(unwrapped, narrowestText), min(unwrapped/mostLines, ampleWidth))
	least := max(text, min(word, narrowestName), min(c.widestPiece(partsOfWords), idWidth))
	return [stages]int{least, min(word, ampleWidth), min(unwrapped, ampleWidth), word, unwrapped}
}

func (c column) isEmpty() bool {
	return !slices.ContainsFunc(c.cells, func(cell string) bool { return cell != "" })
}

func (c column) wrapped(width int) column {
	wrap := func(text string) string { return strings.Join(Wrap(text, width), "\n") }
	cells := make([]string, len(c.cells))
	for i, cell := range c.cells {
		cells[i] = wrap(cell)
	}
	return column{name: wrap(c.name), cells: cells, numeric: c.numeric}
}

// tableWidth is that of columns with their borders, and a space on each side of each.
func tableWidth(columns []int) int {
	border := Width("│")
	total := border
	for _, width := range columns {
		total += width + 2 + border
	}
	return total
}

// fit makes a grid no wider than the terminal, if it can stay readable. It leaves out
// the empty columns before it wraps any cell.
func (g grid) fit(terminal int) (fitted grid, fits bool) {
	var unwrapped []int
	for _, c := range g {
		unwrapped = append(unwrapped, c.width())
	}
	if tableWidth(unwrapped) <= terminal {
		return g, true
	}
	g = slices.DeleteFunc(slices.Clone(g), column.isEmpty)
	var wanted [stages][]int
	for _, c := range g {
		for stage, width := range c.widths() {
			wanted[stage] = append(wanted[stage], width)
		}
	}
	widths := wanted[0]
	if len(g) == 0 || tableWidth(widths) > terminal {
		return nil, false
	}
	for _, more := range wanted[1:] {
		widths = widen(widths, more, terminal)
	}
	for i, c := range g {
		g[i] = c.wrapped(widths[i])
	}
	return g, true
}

// widen hands out what is left of the terminal. Each cell goes to the narrowest column
// that wants more, so short values stay whole and the longest are wrapped.
func widen(widths, wanted []int, terminal int) []int {
	widths = slices.Clone(widths)
	for range terminal - tableWidth(widths) {
		chosen, narrowest := -1, math.MaxInt
		for i, width := range widths {
			if width < wanted[i] && width < narrowest {
				chosen, narrowest = i, width
			}
		}
		if chosen < 0 {
			break
		}
		widths[chosen]++
	}
	return widths
}

// split deals out a series of columns to grids that each start with the first column.
func (g grid) split(terminal int) (grids []grid) {
	first := min(g[0].width(), terminal/2)
	part, widths := grid{g[0]}, []int{first}
	for _, c := range g[1:] {
		width := min(c.width(), ampleWidth)
		if len(part) > 1 && tableWidth(append(widths, width)) > terminal {
			grids = append(grids, part)
			part, widths = grid{g[0]}, []int{first}
		}
		part = append(part, c)
		widths = append(widths, width)
	}
	return append(grids, part)
}
