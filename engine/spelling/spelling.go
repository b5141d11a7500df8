// Package spelling reports a name that is not known, and offers the nearest one that is.
package spelling

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// An UnknownError reports a name that is not among the known ones. Its message
// offers the nearest spelling.
type UnknownError struct {
	What  string // such as "type"
	Name  string
	Of    string // where it was looked for; may be empty
	Known []string
}

func (e *UnknownError) Error() string {
	const mostListed = 8
	text := fmt.Sprintf("unknown %s %q", e.What, e.Name)
	if e.Of != "" {
		text += " of " + e.Of
	}
	if hint := e.Hint(); hint != "" {
		return text + hint
	}
	if 0 < len(e.Known) && len(e.Known) <= mostListed {
		return fmt.Sprintf("%s (known: %s)", text, strings.Join(e.Known, ", "))
	}
	return text
}

// Hint is the end of the message that offers the nearest spelling, or "" if none is near.
func (e *UnknownError) Hint() string {
	name := []rune(strings.ToLower(e.Name))
	allowed := min((len(name)+1)/3, 3)
	hint, least := "", 2*allowed+2
	for _, known := range e.Known {
		if gap := utf8.RuneCountInString(known) - len(name); gap > allowed || -gap > allowed || known == "" {
			continue
		}
		candidate := []rune(strings.ToLower(known))
		cost := 2 * editDistance(name, candidate)
		if len(name) > 0 && name[0] != candidate[0] { // people seldom mistype the first letter
			cost++
		}
		if cost < least {
			hint, least = fmt.Sprintf("; did you mean %q?", known), cost
		}
	}
	return hint
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b []rune) int {
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, above, row = above, row, older
		row[0] = i + 1
		for j := range b {
			replace := above[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, above[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
