package document

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/etctl/etctl/engine/fullwidth"
)

// The functions here find where a token ends, given where it starts. They return
// unfinished if the text ends first.
const unfinished = -1

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }
func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// blankEnd passes spaces and comments. It stops before a comment that is not closed.
func blankEnd(text []byte, at int) int {
	for at < len(text) {
		switch {
		case isSpace(text[at]):
			at++
		case text[at] < utf8.RuneSelf && text[at] != '/':
			return at
		case startsComment(text[at:]):
			end := commentEnd(text, at)
			if end == unfinished {
				return at
			}
			at = end
		default:
			// Files that were joined keep their byte order marks, and input methods type wide spaces.
			r, size := utf8.DecodeRune(text[at:])
			if !unicode.IsSpace(r) && r != '\ufeff' {
				return at
			}
			at += size
		}
	}
	return at
}

func startsComment(text []byte) bool {
	return len(text) >= 2 && text[0] == '/' && (text[1] == '/' || text[1] == '*')
}

func commentEnd(text []byte, at int) int {
	body := text[at+2:]
	if text[at+1] == '/' {
		if length := bytes.IndexAny(body, "\r\n"); length >= 0 {
			return at + 2 + length
		}
		return len(text)
	}
	if length := bytes.Index(body, []byte("*/")); length >= 0 {
		return at + 2 + length + 2
	}
	return unfinished
}

// stringEnd lets a string run over several lines, as ET does: its config
// exporter copies the line breaks of a spreadsheet's cell.
func stringEnd(text []byte, at int) int {
	quote := text[at]
	for at++; at < len(text); at++ {
		switch text[at] {
		case quote:
			return at + 1
		case '\\':
			at++
		}
	}
	return unfinished
}

// regexEnd passes /pattern/, but not its options. One that is not closed ends with its line.
func regexEnd(text []byte, at int) (end int, closed bool) {
	inClass := false
	for at++; at < len(text); at++ {
		switch c := text[at]; {
		case c == '\n':
			return at, false
		case c == '/' && !inClass:
			return at + 1, true
		case c == '\\':
			at++
		case c == '[' || c == ']':
			inClass = c == '['
		}
	}
	return unfinished, false
}

// wordEnd passes a number, a name, or a key without quotes. It returns at if there is none.
func wordEnd(text []byte, at int) int {
	for at < len(text) {
		switch c := text[at]; {
		case isDigit(c), 'a' <= c|0x20 && c|0x20 <= 'z', c == '_', c == '$', c == '-', c == '+', c == '.':
			at++
		case c < utf8.RuneSelf:
			return at
		default:
			r, size := utf8.DecodeRune(text[at:])
			if !unicode.IsLetter(r) {
				return at
			}
			at += size
		}
	}
	return at
}

// appendUnescaped appends what lies between the quotes of a string.
func appendUnescaped(b, text []byte) ([]byte, error) {
	for {
		plain, escape, found := bytes.Cut(text, []byte(`\`))
		b = append(b, plain...)
		if !found {
			return b, nil
		}
		r, size := unescape(escape)
		if size == 0 {
			letter, _ := utf8.DecodeRune(escape)
			return b, fmt.Errorf(`a string has the bad escape \%c; write a backslash as \\`, letter)
		}
		b = utf8.AppendRune(b, r)
		text = escape[size:]
	}
}

// unescape reads what follows a backslash, in JSON or as mongosh prints it.
// The size is 0 if that is no escape.
func unescape(text []byte) (r rune, size int) {
	const letters, meanings = "\"'`\\/$bfnrtv", "\"'`\\/$\b\f\n\r\t\v"
	if i := bytes.IndexByte([]byte(letters), text[0]); i >= 0 {
		return rune(meanings[i]), 1
	}
	if r, found := hexEscape(text, "x", 2); found {
		return r, len("x00")
	}
	r, found := hexEscape(text, "u", 4)
	if !found {
		return 0, 0
	}
	second, _ := hexEscape(text[len("u0000"):], `\u`, 4)
	if whole := utf16.DecodeRune(r, second); whole != utf8.RuneError {
		return whole, len(`u0000\u0000`)
	}
	return r, len("u0000")
}

func hexEscape(text []byte, prefix string, digits int) (r rune, found bool) {
	text, found = bytes.CutPrefix(text, []byte(prefix))
	if !found || len(text) < digits {
		return 0, false
	}
	code, err := strconv.ParseUint(string(text[:digits]), 16, 16)
	return rune(code), err == nil
}

// ErrNotUTF8 is returned for text in another encoding, such as GBK.
var ErrNotUTF8 = errors.New("the text is not UTF-8 (is it GBK?); save the file as UTF-8")

var (
	ellipsis = []byte("...")
	// omission matches what mongosh prints in place of data that it leaves out.
	omission    = regexp.MustCompile(`^(\.\.\. \d+ more \w+|(Object|Array)\]|Type "it" for more)`)
	errOmission = errors.New("mongosh has left out part of the data here; use mongoexport, or print EJSON.stringify(x, {relaxed: false})")
)

// unexpected explains why a document cannot go on with that text, which is not empty.
func unexpected(text []byte, where string) error {
	r, size := utf8.DecodeRune(text)
	ascii, isFullWidth := fullwidth.ASCII(r)
	switch {
	case r == 0 || r == utf8.RuneError && size == 1:
		return ErrNotUTF8
	case isFullWidth:
		return fmt.Errorf("unexpected full-width %q; type %q", r, ascii)
	case omission.Match(text):
		return errOmission
	case startsComment(text):
		return errors.New("a comment is not closed")
	}
	return fmt.Errorf("unexpected %q %s", r, where)
}
