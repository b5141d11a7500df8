package document

import (
	"bytes"
	"errors"
	"io"

	"github.com/etctl/etctl/engine/pipeline"
)

// A jsonStream cuts a file into the texts of its documents, without parsing them.
// They may follow each other, or be the items of one array.
type jsonStream struct {
	in io.Reader
	// window is what has been read and not yet handed out. It starts on that line.
	window bytes.Buffer
	line   int
	// readErr is why the window cannot grow, which is usually io.EOF.
	readErr error
	place   streamPlace
}

// A streamPlace says what a jsonStream has last passed.
type streamPlace struct {
	started       bool
	inArray       bool
	arrayClosed   bool
	afterDocument bool
}

// next implements [cutter]. A document that is never closed
// takes the rest of the file, and the parser finds its fault.
func (s *jsonStream) next() (pipeline.Piece, error) {
	if err := s.findDocument(); err != nil {
		return pipeline.Piece{}, err
	}
	end := documentEnd(s.window.Bytes())
	for end == unfinished && s.window.Len() <= MaxSize && s.readMore() {
		end = documentEnd(s.window.Bytes())
	}
	if end == unfinished {
		if s.readErr != nil && !errors.Is(s.readErr, io.EOF) {
			return pipeline.Piece{}, s.readErr
		}
		end = s.window.Len()
	}
	found := pipeline.Piece{Line: s.line}
	found.Text = s.take(end)
	return found, nil
}

// readMore doubles the window, so that scanning it again and again takes linear time.
// It reports whether anything came.
func (s *jsonStream) readMore() bool {
	if s.readErr != nil {
		return false
	}
	const least = 1 << 18
	wanted := max(least, min(s.window.Len(), MaxSize-s.window.Len()))
	s.window.Grow(wanted + bytes.MinRead)
	n, err := io.CopyN(&s.window, s.in, int64(wanted))
	s.readErr = err
	return n > 0
}

func (s *jsonStream) take(size int) []byte {
	text := s.window.Next(size)
	s.line += bytes.Count(text, []byte("\n"))
	return text
}

// skipBlank passes spaces and comments. Unless the file ends first, it leaves
// enough in the window to tell what follows them.
func (s *jsonStream) skipBlank() {
	const enough = 32
	for {
		end := blankEnd(s.window.Bytes(), 0)
		if end+enough < s.window.Len() && !startsComment(s.window.Bytes()[end:]) || s.window.Len() > MaxSize || !s.readMore() {
			s.take(end)
			return
		}
	}
}

// findDocument stops before the next opening brace.
func (s *jsonStream) findDocument() error {
	for {
		s.skipBlank()
		if s.window.Len() == 0 && s.readErr == nil {
			continue
		}
		if s.window.Len() == 0 {
			if errors.Is(s.readErr, io.EOF) && s.place.inArray {
				return &TextError{s.line, errors.New("the file is cut: its array is not closed")}
			}
			return s.readErr
		}
		switch c := s.window.Bytes()[0]; {
		case c == '{' && !s.place.arrayClosed:
			s.place.started = true
			s.place.afterDocument = true
			return nil
		case c == '[' && !s.place.started:
			s.place = streamPlace{started: true, inArray: true}
		case c == ',' && s.place.afterDocument:
			s.place.afterDocument = false
		case c == ']' && s.place.inArray:
			s.place = streamPlace{started: true, arrayClosed: true}
		default:
			return &TextError{s.line, unexpected(s.window.Bytes(), "between documents")}
		}
		s.take(1)
	}
}

// documentEnd returns the length of the document at the start of text, or unfinished.
func documentEnd(text []byte) int {
	open := 0
	for at := 0; at != unfinished && at < len(text); {
		switch text[at] {
		case '{', '[':
			open++
			at++
		case '}', ']':
			open--
			at++
			if open == 0 {
				return at
			}
		case '"', '\'', '`':
			at = stringEnd(text, at)
		case '/':
			if startsComment(text[at:]) {
				at = commentEnd(text, at)
			} else {
				at, _ = regexEnd(text, at)
			}
		default:
			at++
		}
	}
	return unfinished
}
