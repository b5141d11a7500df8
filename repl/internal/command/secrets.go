package command

import (
	"iter"
	"strings"
	"unicode"

	"github.com/etctl/etctl/engine/fullwidth"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/internal/syntax"
)

// A password has one place: the argument of a command whose row is marked secret.
// Such a command is never journaled, and none of its errors quotes its argument.
// So only the history has anything to hide: that argument, and the rest of a line
// that was refused because it has credentials elsewhere. A line that has run is never reworded.

// ForHistory is a typed line as it may be kept.
func ForHistory(line string) string {
	c, rest, _ := Find(line)
	head := strings.TrimSuffix(line, rest)
	switch {
	case c == nil:
		return hideInUnknown(line)
	case c.secret:
		return hideAfter(head, rest)
	case c.inner != nil && c.inner(rest) != "":
		inner := c.inner(rest)
		return strings.TrimSuffix(line, inner) + ForHistory(inner)
	case c.rest == syntax.AsWords:
		for before, word := range wordsOf(line) {
			if store.OpensCredentials(word) {
				return hideAfter(before, line[len(before):])
			}
		}
	}
	return line
}

func hideAfter(head, secret string) string {
	secret = uriArgument(secret)
	if secret == "" && head != "" {
		return strings.TrimSpace(head)
	}
	return strings.TrimSpace(strings.TrimSpace(head) + " " + store.HideSecrets(secret))
}

// uriArgument drops the quotes around a URI, and a comment after it.
func uriArgument(rest string) string { return syntax.Word(syntax.WithoutComment(rest)).Text() }

// hideInUnknown takes a comment or a line that is no command, and may be a
// mistyped attempt to connect. Then only its first plain words are kept.
func hideInUnknown(line string) string {
	const plainWords = 2
	head, count, mayConnect := "", 0, false
	for before, word := range wordsOf(line) {
		narrow := strings.ToLower(fullwidth.Narrow(word))
		mayConnect = mayConnect || suggestsCredentials(narrow) || count == 0 && (narrow == "db" || narrow == "connect")
		isPlain := !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) })
		if count < plainWords && isPlain && strings.TrimSpace(before) == head {
			head = before + word
		}
		count++
	}
	if !mayConnect {
		return line
	}
	return hideAfter(head, line[len(head):])
}

func suggestsCredentials(word string) bool {
	_, afterColon, _ := strings.Cut(word, ":")
	isURI := strings.HasPrefix(afterColon, "/") || strings.Index(afterColon, "@") > 0
	return isURI || store.OpensCredentials(word)
}

// wordsOf yields what lies between spaces, each with all that comes before it.
func wordsOf(line string) iter.Seq2[string, string] {
	return func(yield func(before, word string) bool) {
		end := 0
		for word := range strings.FieldsSeq(line) {
			start := end + strings.Index(line[end:], word)
			end = start + len(word)
			if !yield(line[:start], word) {
				return
			}
		}
	}
}
