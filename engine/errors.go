package engine

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

var (
	// ErrNoEntity is returned for the zero [Entity].
	ErrNoEntity = errors.New("no entity was given")
	// ErrBusy is returned by what may only happen between calls, such as a tick.
	ErrBusy = errors.New("not allowed while a tick or a system is running")

	errOtherWorld  = errors.New("it belongs to another world")
	errNilWorld    = errors.New("the world is nil")
	errNilFunction = errors.New("the function is nil")
)

// A StaleError reports the use of an entity that is gone.
type StaleError struct{ Entity Entity }

func (e *StaleError) Error() string { return fmt.Sprintf("%v is disposed", e.Entity) }

// A TeardownError reports an attempt to add or move something under an entity
// whose disposal has begun.
type TeardownError struct {
	Parent   Entity
	Newcomer *Type
}

func (e *TeardownError) Error() string {
	return fmt.Sprintf("cannot put %s under %v, which is being disposed", e.Newcomer.name, e.Parent)
}

// A PanicError is the failure of a system, handler or callback that panicked.
type PanicError struct {
	Value any
	Stack string
}

func (e *PanicError) Error() string { return fmt.Sprintf("panic: %v", e.Value) }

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
