package document

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/etctl/etctl/engine/pipeline"
)

// A bsonStream cuts a file into its documents, by the length with which each begins.
type bsonStream struct {
	in *bufio.Reader
	// large holds the last document that did not fit the buffer of in.
	large bytes.Buffer
}

// next implements [cutter].
func (s *bsonStream) next() (pipeline.Piece, error) {
	head, err := s.in.Peek(4)
	switch {
	case len(head) > 0 && errors.Is(err, io.EOF):
		return pipeline.Piece{}, &corruptError{0, fmt.Sprintf("the file ends with %d stray bytes", len(head))}
	case err != nil:
		return pipeline.Piece{}, err
	}
	size := int64(binary.LittleEndian.Uint32(head))
	if size < emptySize || size > MaxSize {
		return pipeline.Piece{}, &corruptError{0, fmt.Sprintf("it claims to be %d bytes long, and a document has 5 bytes to 512 MB", size)}
	}
	doc, err := s.take(int(size))
	if errors.Is(err, io.EOF) {
		return pipeline.Piece{}, &corruptError{int64(len(doc)), fmt.Sprintf("the file is cut: only %d of the document's %d bytes are there", len(doc), size)}
	}
	return pipeline.Piece{Text: doc}, err
}

// take returns fewer bytes only with an error.
func (s *bsonStream) take(size int) ([]byte, error) {
	if size <= s.in.Size() {
		doc, err := s.in.Peek(size)
		_, _ = s.in.Discard(len(doc)) // which are buffered
		return doc, err
	}
	// The buffer grows with what arrives, not with what the length claims.
	s.large.Reset()
	_, err := io.CopyN(&s.large, s.in, int64(size))
	return s.large.Bytes(), err
}
