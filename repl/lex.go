package repl

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A word is a word of a command line as typed, with its quotes and brackets.
type word string

// text is the word without the quotes around it, if it has any.
func (w word) text() string {
	if n := len(w); n >= 2 && (w[0] == '"' || w[0] == '\'') && w[n-1] == w[0] {
		return string(w[1 : n-1])
	}
	return string(w)
}

// quoteWord writes text so that it is read back as one word.
func quoteWord(text string) string {
	if w, rest, err := cutWord(text); err == nil && rest == "" && string(w) == text && w.text() == text && text != "" && text[0] != '-' {
		return text
	}
	if strings.Contains(text, `"`) {
		return "'" + text + "'"
	}
	return `"` + text + `"`
}

// cutWord splits off the first word, which is empty at the end of the line or
// at a comment. A quote opens only at the start of a word, after =, or in
// brackets, so that O'Brien needs none. A backslash escapes only inside the
// last two, which are Starlark; in "C:\saves\" it is an ordinary character.
func cutWord(line string) (w word, rest string, err error) {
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
			return word(line[:i]), line[i:], nil
		case (r == '"' || r == '\'') && (i == 0 || line[i-1] == '=' || len(closers) > 0):
			if size = quotedLength(line[i:], i > 0); size < 0 {
				return word(line), "", fmt.Errorf("a quote (%c) is not closed", r)
			}
		case opener >= 0:
			closers = append(closers, ")]}"[opener])
		case len(closers) > 0 && r == rune(closers[len(closers)-1]):
			closers = closers[:len(closers)-1]
		}
		i += size
	}
	if len(closers) > 0 {
		return word(line), "", fmt.Errorf("a bracket is not closed: %c is missing", closers[len(closers)-1])
	}
	return word(line), "", nil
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

// splitWords splits a whole line.
func splitWords(line string) (words []word, err error) {
	for {
		var w word
		if w, line, err = cutWord(line); w == "" || err != nil {
			return words, err
		}
		words = append(words, w)
	}
}

// unquoteCode drops quotes around a whole condition, which would otherwise be
// a string, and so always true.
func unquoteCode(code string) string {
	if w, rest, err := cutWord(code); err == nil && w != "" && quotedLength(string(w), false) == len(w) {
		if next, _, _ := cutWord(rest); next == "" {
			return w.text()
		}
	}
	return code
}
