package document

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"unicode/utf8"

	"github.com/etctl/etctl/engine/fullwidth"
)

// A jsonScanner cuts a stream into documents, and rewrites the syntax of MongoDB's shell
// as Extended JSON for the driver to parse. It also refuses trailing text and very deep
// arrays, which the driver does not.
type jsonScanner struct {
	in      *bufio.Reader
	deepest int
	line    int
	out     []byte // the document so far, with its line breaks
	state   listState
}

// A listState is the scanner's place in a file that may be one array of documents.
type listState uint8

const (
	atStart listState = iota
	noList
	listOpened
	afterItem
	afterComma
	listClosed
)

func (s *jsonScanner) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", s.line, fmt.Sprintf(format, args...))
}

// read returns the next byte inside a document, where the end of the input is an error.
func (s *jsonScanner) read() (byte, error) {
	c, err := s.in.ReadByte()
	if c == '\n' {
		s.line++
	}
	if err == io.EOF { //nolint:errorlint // bufio returns it bare, and this is per byte
		err = s.errorf("the file is cut: it ends inside the document")
	}
	return c, err
}

// peek returns the next byte, or 0 at the end.
func (s *jsonScanner) peek() byte {
	if next, _ := s.in.Peek(1); len(next) == 1 {
		return next[0]
	}
	return 0
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

func (s *jsonScanner) skipSpace() {
	for isSpace(s.peek()) {
		if c, _ := s.read(); c == '\n' {
			s.out = append(s.out, c)
		}
	}
}

// next returns the next document as BSON, or io.EOF.
func (s *jsonScanner) next() ([]byte, error) {
	if err := s.findDocument(); err != nil {
		return nil, err
	}
	first := s.line
	if err := s.copyDocument(); err != nil {
		return nil, err
	}
	lineAt := func(offset int) int { return first + bytes.Count(s.out[:offset], []byte("\n")) }
	if !utf8.Valid(s.out) {
		valid := 0
		for r, size := utf8.DecodeRune(s.out); r != utf8.RuneError || size > 1; r, size = utf8.DecodeRune(s.out[valid:]) {
			valid += size
		}
		return nil, fmt.Errorf("line %d: %w", lineAt(valid), ErrNotUTF8)
	}
	doc, err := parseJSON(s.out)
	if err == nil {
		return doc, nil
	}
	// The driver does not say where; the standard parser does.
	var syntax *json.SyntaxError
	if errors.As(json.Unmarshal(s.out, new(json.RawMessage)), &syntax) {
		return nil, fmt.Errorf("line %d: %w", lineAt(int(syntax.Offset)-1), syntax)
	}
	return nil, fmt.Errorf("from line %d: %w", first, err)
}

// ErrNotUTF8 is returned for text in another encoding, such as GBK.
var ErrNotUTF8 = errors.New("the text is not UTF-8 (is it GBK?); save the file as UTF-8")

// findDocument stops before the next opening brace.
func (s *jsonScanner) findDocument() error {
	for {
		s.skipSpace()
		next, err := s.in.Peek(1)
		if err != nil {
			if errors.Is(err, io.EOF) && listOpened <= s.state && s.state < listClosed {
				return s.errorf("the file is cut: its array is not closed")
			}
			return err
		}
		switch c := next[0]; {
		case c == '{' && s.state <= noList:
			s.state = noList
			return nil
		case c == '{' && (s.state == listOpened || s.state == afterComma):
			s.state = afterItem
			return nil
		case c == '[' && s.state == atStart:
			s.state = listOpened
		case c == ',' && s.state == afterItem:
			s.state = afterComma
		case c == ']' && (s.state == listOpened || s.state == afterItem):
			s.state = listClosed
		default:
			return s.unexpected("between documents")
		}
		_, _ = s.in.Discard(1) // it was peeked
	}
}

// unexpected reports the next character.
func (s *jsonScanner) unexpected(where string) error {
	r, size, _ := s.in.ReadRune()
	if r == 0 || r == utf8.RuneError && size == 1 {
		return fmt.Errorf("line %d: %w", s.line, ErrNotUTF8)
	}
	if ascii, found := fullwidth.ASCII(r); found {
		return s.errorf("unexpected full-width %q; type %q", r, ascii)
	}
	return s.errorf("unexpected %q %s", r, where)
}

func (s *jsonScanner) copyDocument() error {
	s.out = s.out[:0]
	for open, objects := 0, 0; ; {
		c, err := s.read()
		switch {
		case err != nil:
		case c == '{' || c == '[':
			open++
			if c == '{' {
				objects++
			}
			s.out = append(s.out, c)
			if objects > jsonObjects || open > s.deepest {
				err = s.errorf("nested too deep: JSON can hold %d levels of objects, and %d with arrays", jsonObjects, s.deepest)
			}
		case c == '}' || c == ']':
			open--
			if c == '}' {
				objects--
			}
			s.out = append(s.out, c)
			if open == 0 {
				return nil
			}
		case c == ',' || c == ':' || c == '\n':
			s.out = append(s.out, c)
		case isSpace(c):
			if s.out[len(s.out)-1] != ' ' {
				s.out = append(s.out, ' ')
			}
		default:
			err = s.copyToken(c)
		}
		if err == nil && len(s.out) > MaxSize {
			err = errTooLarge
		}
		if err != nil {
			return err
		}
	}
}

func (s *jsonScanner) copyToken(c byte) error {
	switch {
	case c == '"' || c == '\'':
		return s.copyString(c)
	case c == '/':
		return s.copyRegex()
	case !isWordByte(c):
		_ = s.in.UnreadByte() // it was just read
		return s.unexpected("outside a string")
	}
	start := len(s.out)
	s.out = s.appendWord(append(s.out, c))
	if word := s.out[start:]; '0' <= word[len(word)-1] && word[len(word)-1] <= '9' && c <= '9' && c != '$' {
		return s.checkInteger(word)
	}
	word := string(s.out[start:])
	s.out = s.out[:start]
	return s.rewriteWord(word)
}

// checkInteger refuses what the driver would silently round to a double.
func (s *jsonScanner) checkInteger(word []byte) error {
	if len(word) >= 19 && !bytes.ContainsAny(word, ".eE") {
		if _, err := strconv.ParseInt(string(word), 10, 64); errors.Is(err, strconv.ErrRange) {
			return s.errorf("the integer %s is beyond int64", word)
		}
	}
	return nil
}

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '$' || c == '-' || c == '+' || c == '.'
}

func (s *jsonScanner) appendWord(b []byte) []byte {
	const longest = 1 << 10 // the rest becomes a second word, and so an error
	for start := len(b); len(b)-start < longest; {
		c, err := s.in.ReadByte()
		if err != nil {
			break
		}
		if !isWordByte(c) {
			_ = s.in.UnreadByte() // it was just read
			break
		}
		b = append(b, c)
	}
	return b
}

// copyString copies a string that quote opened, in double quotes.
func (s *jsonScanner) copyString(quote byte) error {
	s.out = append(s.out, '"')
	for escaped := false; len(s.out) <= MaxSize; {
		c, err := s.read()
		switch {
		case err != nil:
			return err
		case c == '\n':
			s.line--
			return s.errorf("a string is not closed")
		case escaped && c == '\'': // which JSON does not escape
			s.out = s.out[:len(s.out)-1]
		case escaped:
		case c == quote:
			s.out = append(s.out, '"')
			return nil
		case c == '"':
			s.out = append(s.out, '\\')
		}
		s.out = append(s.out, c)
		escaped = c == '\\' && !escaped
	}
	return errTooLarge
}
