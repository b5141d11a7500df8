package view

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// A splitter yields the pieces of a text, between which a line may end.
type splitter func(text string) iter.Seq[string]

// words keep the spaces that follow them. Chinese has no spaces, so Unicode's rules of
// line breaking split it. They are not used for other text, as they would split --limit.
func words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.SplitAfterSeq(text, " ") {
			hasWide := strings.ContainsFunc(word, isWide)
			for state := -1; word != ""; {
				piece, rest := word, ""
				if hasWide {
					piece, rest, _, state = uniseg.FirstLineSegmentInString(word, state)
				}
				if !yield(piece) {
					return
				}
				word = rest
			}
		}
	}
}

func isWide(r rune) bool { return r >= utf8.RuneSelf && uniseg.StringWidth(string(r)) > 1 }

// parts splits a long name or path, as in Timer|System.|Update|System.|cs:12. A number stays whole.
func parts(word string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, previous := 0, ' '
		for i, r := range word {
			if startsPart(previous, r) {
				if !yield(word[start:i]) {
					return
				}
				start = i
			}
			previous = r
		}
		yield(word[start:])
	}
}

func startsPart(previous, r rune) bool {
	switch {
	case strings.ContainsRune(`/\_=,([{<`, previous):
		return r != ' '
	case strings.ContainsRune(".+-:", previous):
		return unicode.IsLetter(r)
	}
	return unicode.IsLower(previous) && unicode.IsUpper(r)
}

// characters keeps an accent with its letter, and an emoji in one piece.
func characters(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for state := -1; text != ""; {
			var character string
			character, text, _, state = uniseg.FirstGraphemeClusterInString(text, state)
			if !yield(character) {
				return
			}
		}
	}
}

// visibleWidth leaves out the spaces at the end, which are dropped where a line ends.
func visibleWidth(piece string) int { return Width(strings.TrimRight(piece, " ")) }

// A filler puts as much on each line as fits.
type filler struct {
	// width is that of the first line. The others have indent cells less.
	width, indent int

	starts []int // of the lines, in bytes
	filled int   // bytes on all lines
	used   int   // cells on the last line
}

// fill splits text with the first splitter, and with the next ones what is too wide for any line.
func (f *filler) fill(text string, splitters ...splitter) {
	for piece := range splitters[0](text) {
		width := visibleWidth(piece)
		fits := width == 0 || f.used+width <= f.width
		if !fits && width > f.width-f.indent && len(splitters) > 1 {
			f.fill(piece, splitters[1:]...)
			continue
		}
		if !fits && f.filled > 0 {
			f.starts = append(f.starts, f.filled)
			f.used = f.indent
		}
		f.filled += len(piece)
		f.used += Width(piece)
	}
}

// lineRanges yields the start and the end, in bytes, of each line of the wrapped text.
// Lines after the first leave room for an indent.
func lineRanges(text string, width, indent int) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		f := filler{width: width, indent: indent}
		f.fill(text, words, parts, characters)
		start := 0
		for _, next := range append(f.starts, len(text)) {
			end := start + len(strings.TrimRight(text[start:next], " "))
			if end > start && !yield(start, end) {
				return
			}
			start = next
		}
	}
}

// Wrap breaks text into lines of at most that many cells. It breaks a word only if no
// line could hold it, and a number last of all.
func Wrap(text string, width int) (lines []string) {
	if Width(text) <= width {
		return []string{text}
	}
	for start, end := range lineRanges(text, width, 0) {
		lines = append(lines, text[start:end])
	}
	return lines
}
