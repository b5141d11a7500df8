package view

import (
	"fmt"
	"strings"
)

// Branches draws the lines at the left of a tree whose nodes come parents first.
type Branches struct{ open []bool }

// Next returns the prefix of the next node, which is at that depth. Last says that no
// sibling follows it.
func (b *Branches) Next(depth int, last bool) string {
	const deepestDrawn = 24
	if depth == 0 {
		b.open = b.open[:0]
		return ""
	}
	b.open = append(b.open[:depth-1], !last)
	var prefix strings.Builder
	for _, open := range b.open[:min(depth-1, deepestDrawn)] {
		if open {
			prefix.WriteString("│  ")
		} else {
			prefix.WriteString("   ")
		}
	}
	if depth-1 > deepestDrawn {
		fmt.Fprintf(&prefix, "(%d) ", depth)
	}
	if last {
		return prefix.String() + "└─ "
	}
	return prefix.String() + "├─ "
}
