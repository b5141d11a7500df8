// Package fullwidth detects the characters that a Chinese input method gives in
// place of ASCII ones. They look almost right, so an error should name them.
package fullwidth

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// lookalikes holds the punctuation that input methods put on an ASCII key, although
// Unicode does not count it as the full-width form of that key's character.
var lookalikes = map[rune]rune{
	'“': '"', '”': '"', '‘': '\'', '’': '\'', '。': '.', '【': '[', '】': ']', '、': '/', '《': '<', '》': '>', '—': '-',
}

// ASCII returns the character that was meant, if r is a full-width form or a
// lookalike of an ASCII one.
func ASCII(r rune) (ascii rune, found bool) {
	if narrow := width.LookupRune(r).Narrow(); 0 < narrow && narrow < utf8.RuneSelf {
		return narrow, true
	}
	ascii, found = lookalikes[r]
	return ascii, found
}

// Hint names the first character of text that [ASCII] finds, in words that can end
// an error message. It also finds a full-width space that quoting has escaped. It
// is empty if there is none.
func Hint(text string) string {
	for _, r := range text {
		if ascii, found := ASCII(r); found {
			return fmt.Sprintf(" ('%c' is full-width; type the ASCII '%c')", r, ascii)
		}
	}
	if strings.Contains(text, `\u3000`) {
		return " (it is a full-width space; type the ASCII one)"
	}
	return ""
}

// Narrow replaces each full-width form in text with its narrow one. Lookalikes,
// such as curly quotes, do not become ASCII.
func Narrow(text string) string {
	if utf8.RuneCountInString(text) == len(text) { // each word of each command comes here, and the library allocates
		return text
	}
	return width.Narrow.String(text)
}

// Of returns the full-width form of an ASCII character, or 0 if it has none.
func Of(ascii rune) rune { return width.LookupRune(ascii).Wide() }

// Opens reports whether text starts with what was meant to open a string, a list,
// a dict or an entity reference.
func Opens(text string) bool { return strings.IndexAny(text, "“‘【［｛＠") == 0 }
