// Package syntax reads command lines: their words, flags, numbers and entity paths.
package syntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Word is a word of a command line as typed, with its quotes and brackets.
type Word string

// Text is the word without the quotes around it, if it has any.
func (w Word) Text() string {
	if n := len(w); n >= 2 && (w[0] == '"' || w[0] == '\'') && w[n-1] == w[0] {
		return string(w[1 : n-1])
	}
	return string(w)
}

// Quote writes text so that it is read back as one word.
func Quote(text string) string {
	if w, rest, err := Cut(text); err == nil && rest == "" && string(w) == text && w.Text() == text && text != "" && text[0] != '-' {
		return text
	}
	if strings.Contains(text, `"`) {
		return "'" + text + "'"
	}
	return `"` + text + `"`
}

// Cut splits off the first word, which is empty at the end of the line or
// at a comment. A quote opens only at the start of a word, after =, or in
// brackets, so that O'Brien needs none. A backslash escapes only inside the
// last two, which are Starlark; in "C:\saves\" it is an ordinary character.
func Cut(line string) (w Word, rest string, err error) {
	line = strings.TrimLeftFunc(line, unicode.IsSpace)
	if strings.HasPrefix(line, "#") {
		return "", "", nil
	}
	var closers []byte
	i := 0
	for i < len(line) {
		r, size := utf8.DecodeRuneInString(line[i:])
		switch opener := strings.IndexRune("([{", r); {
		case unicode.IsSpace(r) && len(closers) == 0:
			return Word(line[:i]), line[i:], nil
		case (r == '"' || r == '\'') && (i == 0 || line[i-1] == '=' || len(closers) > 0):
			size = quotedLength(line[i:], i > 0)
			if size < 0 {
				return Word(line), "", fmt.Errorf("a quote (%c) is not closed", r)
			}
		case opener >= 0:
			closers = append(closers, ")]}"[opener])
		case len(closers) > 0 && r == rune(closers[len(closers)-1]):
			closers = closers[:len(closers)-1]
		}
		i += size
	}
	if len(closers) > 0 {
		return Word(line), "", fmt.Errorf("a bracket is not closed: %c is missing", closers[len(closers)-1])
	}
	return Word(line), "", nil
}

// quotedLength measures the string that text starts with, or returns -1.
func quotedLength(text string, escapes bool) int {
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			return i + 1
		}
		if escapes && text[i] == '\\' {
			i++
		}
	}
	return -1
}

// Split splits a whole line. With an error, it gives the words before the fault.
func Split(line string) (words []Word, _ error) {
	for {
		w, rest, err := Cut(line)
		if w == "" || err != nil {
			return words, err
		}
		words = append(words, w)
		line = rest
	}
}

// UnquoteCode drops quotes around a whole condition, which would otherwise be
// a string, and so always true.
func UnquoteCode(code string) string {
	if w, rest, err := Cut(code); err == nil && w != "" && quotedLength(string(w), false) == len(w) {
		if next, _, _ := Cut(rest); next == "" {
			return w.Text()
		}
	}
	return code
}

// WithoutComment is for free text, in which quotes and brackets need not be closed.
func WithoutComment(text string) string {
	for rest := text; ; {
		w, after, err := Cut(rest)
		if err != nil {
			return text
		}
		if w == "" {
			return strings.TrimSpace(strings.TrimSuffix(text, rest))
		}
		rest = after
	}
}
