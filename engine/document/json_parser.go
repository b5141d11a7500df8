package document

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"github.com/etctl/etctl/engine/pipeline"
)

// A jsonParser turns the text of one document into BSON. It reads Extended JSON, and what
// ET's driver and mongosh add to that, which the Go driver does not: comments, bare keys,
// other quotes, constructors, and commas that are spare or missing.
type jsonParser struct {
	// text begins on that line.
	text []byte
	line int
	// at is the place in the text, and lastString where the latest string began.
	at, lastString int
	deepest        int
	out            []byte
	// scratch holds what a constructor makes, until that replaces its arguments in out.
	scratch []byte
}

// A TextError is a fault in the JSON of a document.
type TextError struct {
	Line int
	Err  error
}

func (e *TextError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *TextError) Unwrap() error { return e.Err }

// ErrCut is the fault of a text that ends too early.
var ErrCut = errors.New("the file is cut: it ends inside the document")

// parse appends the document to out. Its error gives the line.
func (p *jsonParser) parse(out []byte, source pipeline.Piece, depth int) ([]byte, error) {
	*p = jsonParser{text: source.Text, line: source.Line, deepest: maxNesting(depth), out: out, scratch: p.scratch}
	err := p.object(1)
	if !errors.Is(err, ErrCut) && !utf8.Valid(p.text) {
		p.at = validPrefix(p.text)
		err = ErrNotUTF8
	}
	if errors.Is(err, ErrCut) && len(p.text) > MaxSize {
		return nil, errTooLarge
	}
	if err != nil {
		return nil, &TextError{p.lineAt(p.at), p.withHint(err)}
	}
	return p.out, nil
}

func validPrefix(text []byte) int {
	for at := 0; ; {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size <= 1 {
			return at
		}
		at += size
	}
}

// withHint adds what helps to find a fault in its line.
func (p *jsonParser) withHint(err error) error {
	const shown = 24
	before := p.text[:p.at]
	if start, found := p.stringOverLines(); found {
		return fmt.Errorf("%w; is a quote missing on line %d?", err, p.lineAt(start))
	}
	before = bytes.TrimSpace(before[bytes.LastIndexByte(before, '\n')+1:])
	if len(before) == 0 || errors.Is(err, ErrNotUTF8) || errors.Is(err, ErrCut) {
		return err
	}
	before = bytes.ToValidUTF8(before[max(0, len(before)-shown):], nil)
	return fmt.Errorf("%w (after %#q)", err, before)
}

func (p *jsonParser) lineAt(at int) int { return p.line + bytes.Count(p.text[:at], []byte("\n")) }

// stringOverLines reports whether the fault lies in, or right behind, a string
// that has run past the end of its line, and where that string starts.
func (p *jsonParser) stringOverLines() (start int, found bool) {
	start = p.lastString
	if !isQuote(p.text[start]) {
		return 0, false
	}
	end := stringEnd(p.text, start)
	if end == unfinished {
		end = len(p.text)
	}
	isNear := p.at <= wordEnd(p.text, blankEnd(p.text, end))
	return start, isNear && bytes.Contains(p.text[start:end], []byte("\n"))
}

// peek passes spaces and comments, and returns the next byte, or 0 at the end.
func (p *jsonParser) peek() byte {
	if p.at < len(p.text) {
		if c := p.text[p.at]; c > ' ' && c != '/' && c < utf8.RuneSelf {
			return c
		}
	}
	p.at = blankEnd(p.text, p.at)
	if p.at == len(p.text) {
		return 0
	}
	return p.text[p.at]
}

// skip passes c if it comes next.
func (p *jsonParser) skip(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.at++
	return true
}

func (p *jsonParser) unexpected(where string) error {
	if p.at == len(p.text) {
		return ErrCut
	}
	return unexpected(p.text[p.at:], where)
}

// value appends the next value, which lies in a container at that level.
func (p *jsonParser) value(level int) (bsoncore.Type, error) {
	// A date or binary data takes two more levels as text than as BSON.
	if level > p.deepest+2 {
		return 0, fmt.Errorf("nested too deep: more than %d levels (the depth limit)", p.deepest)
	}
	switch c := p.peek(); {
	case c == '{':
		return p.objectOrWrapper(level + 1)
	case c == '[':
		return bsoncore.TypeArray, p.list(']', level+1)
	case isQuote(c):
		return bsoncore.TypeString, p.string()
	case c == '/' && !startsComment(p.text[p.at:]):
		return bsoncore.TypeRegex, p.regex()
	}
	return p.word(level)
}

func (p *jsonParser) object(level int) (err error) {
	p.at++ // the brace
	var start int32
	start, p.out = bsoncore.AppendDocumentStart(p.out)
	for !p.skip('}') {
		if err := p.member(level); err != nil {
			return err
		}
		p.skip(',')
	}
	p.out, err = endDocument(p.out, start)
	return err
}

func (p *jsonParser) member(level int) error {
	typeAt := len(p.out)
	p.out = append(p.out, 0)
	if err := p.key(); err != nil {
		return err
	}
	if !p.skip(':') {
		return p.unexpected("where a colon should be")
	}
	t, err := p.value(level)
	p.out[typeAt] = byte(t)
	return err
}

func (p *jsonParser) key() error {
	start := len(p.out)
	if isQuote(p.peek()) {
		if err := p.quoted(); err != nil {
			return err
		}
	} else {
		end := wordEnd(p.text, p.at)
		if end == p.at || bytes.HasPrefix(p.text[p.at:], ellipsis) {
			return p.unexpected("where a key or '}' should be")
		}
		p.out = append(p.out, p.text[p.at:end]...)
		p.at = end
	}
	if slices.Contains(p.out[start:], 0) {
		return checkKey(string(p.out[start:]))
	}
	p.out = append(p.out, 0)
	return nil
}

// objectOrWrapper also reads Extended JSON's forms of other types, such as {"$numberLong": "1"}.
func (p *jsonParser) objectOrWrapper(level int) (bsoncore.Type, error) {
	start := len(p.out)
	if err := p.object(level); err != nil {
		return 0, err
	}
	made, isWrapper, err := unwrap(p.scratch[:0], p.out[start:])
	if err != nil || !isWrapper {
		return bsoncore.TypeEmbeddedDocument, err
	}
	return p.replace(start, made), nil
}

// replace puts a value, which may lie in scratch, in place of the output from start on.
func (p *jsonParser) replace(start int, v bsoncore.Value) bsoncore.Type {
	p.out = append(p.out[:start], v.Data...)
	p.scratch = v.Data
	return v.Type
}

// list reads an array, or the arguments of a constructor.
func (p *jsonParser) list(closing byte, level int) (err error) {
	p.at++ // the opening bracket
	var start int32
	start, p.out = bsoncore.AppendDocumentStart(p.out)
	for index := 0; !p.skip(closing); index++ {
		typeAt := len(p.out)
		p.out = beginItem(p.out, 0, index)
		t, err := p.value(level)
		if err != nil {
			return err
		}
		if len(p.out) > MaxSize {
			return errTooLarge
		}
		p.out[typeAt] = byte(t)
		p.skip(',')
	}
	p.out, err = endDocument(p.out, start)
	return err
}

// string joins the parts of 'a' + 'b', which is how mongosh prints several lines.
func (p *jsonParser) string() error {
	var start int32
	start, p.out = bsoncore.ReserveLength(p.out)
	for more := true; more; more = p.skip('+') {
		if !isQuote(p.peek()) {
			return p.unexpected("where a string should follow '+'")
		}
		if err := p.quoted(); err != nil {
			return err
		}
	}
	p.out = append(p.out, 0)
	p.out = bsoncore.UpdateLength(p.out, start, int32(len(p.out))-start-4)
	return nil
}

// quoted appends the text of one string.
func (p *jsonParser) quoted() (err error) {
	p.lastString = p.at
	end := stringEnd(p.text, p.at)
	if end == unfinished {
		p.at = len(p.text)
		return ErrCut
	}
	p.out, err = appendUnescaped(p.out, p.text[p.at+1:end-1])
	if err == nil {
		p.at = end
	}
	return err
}

func (p *jsonParser) regex() error {
	end, closed := regexEnd(p.text, p.at)
	if !closed {
		return errors.New("a regular expression is not closed")
	}
	pattern := strings.NewReplacer(`\\`, `\\`, `\/`, `/`).Replace(string(p.text[p.at+1 : end-1]))
	p.at = wordEnd(p.text, end)
	made, err := regexOf(nil, pattern, string(p.text[end:p.at]))
	p.out = append(p.out, made.Data...)
	return err
}

// word reads a number, a constant or a constructor.
func (p *jsonParser) word(level int) (bsoncore.Type, error) {
	end := wordEnd(p.text, p.at)
	word := p.text[p.at:end]
	if len(word) == 0 || bytes.HasPrefix(word, ellipsis) {
		return 0, p.unexpected("where a value should be")
	}
	if isNumeral(word) {
		t, err := p.number(word)
		if err == nil {
			p.at = end
		}
		return t, err
	}
	start := p.at
	p.at = end
	if made, found := constant(p.scratch[:0], word); found && p.peek() != '(' {
		return p.replace(len(p.out), made), nil
	}
	if string(word) == "new" {
		p.peek()
		end = wordEnd(p.text, p.at)
		word = p.text[p.at:end]
		p.at = end
	}
	switch {
	case p.peek() == '(':
		return p.constructor(string(word), level)
	case p.at == len(p.text):
		return 0, ErrCut
	}
	p.at = start
	if omission.Match(p.text[start:]) {
		return 0, errOmission
	}
	return 0, fmt.Errorf("unexpected word %.40q; text needs quotes", word)
}

func (p *jsonParser) constructor(name string, level int) (bsoncore.Type, error) {
	start, opening := len(p.out), p.at
	if err := p.list(')', level+1); err != nil {
		return 0, err
	}
	made, err := construct(p.scratch[:0], name, slices.Collect(elementsOf(p.out[start:])))
	if err != nil {
		call := p.text[opening:p.at]
		p.at = opening - len(name)
		return 0, fmt.Errorf("%.40s%.60s: %w", name, call, err)
	}
	return p.replace(start, made), nil
}

// isNumeral reports whether a word is meant as a number.
func isNumeral(word []byte) bool {
	if word[0] == '-' || word[0] == '+' {
		word = word[1:]
	}
	return len(word) > 0 && (isDigit(word[0]) || word[0] == '.')
}

// number gives an integer the narrowest type that holds it, as relaxed JSON has it.
func (p *jsonParser) number(word []byte) (bsoncore.Type, error) {
	digits := bytes.TrimLeft(word, "+-")
	if len(digits) > 1 && digits[0] == '0' && isDigit(digits[1]) {
		return 0, fmt.Errorf("the number %.40s starts with 0, which mongosh takes for octal", word)
	}
	if slices.ContainsFunc(digits, func(c byte) bool { return !isDigit(c) }) {
		number, err := strconv.ParseFloat(string(word), 64)
		if err != nil || bytes.ContainsAny(word, "xX_") {
			return 0, fmt.Errorf("%.40s is not a number that a double can hold", word)
		}
		p.out = bsoncore.AppendDouble(p.out, number)
		return bsoncore.TypeDouble, nil
	}
	whole, err := strconv.ParseInt(string(word), 10, 64)
	switch {
	case err != nil:
		return 0, fmt.Errorf("the integer %.40s is beyond int64", word)
	case math.MinInt32 <= whole && whole <= math.MaxInt32:
		p.out = bsoncore.AppendInt32(p.out, int32(whole))
		return bsoncore.TypeInt32, nil
	}
	p.out = bsoncore.AppendInt64(p.out, whole)
	return bsoncore.TypeInt64, nil
}
