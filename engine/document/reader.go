package document

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// A Format is a way to write documents in a file.
type Format uint8

const (
	// BSON is documents back to back, as mongodump writes them.
	BSON Format = iota
	// JSON is written as canonical Extended JSON, one document a line. It is also
	// read in relaxed mode, as an array, and in the shell syntax of ET and mongosh.
	JSON
)

// A Reader reads one document at a time, so its memory is that of the largest.
type Reader struct {
	in     *bufio.Reader
	depth  int
	number int
	json   *jsonStream
	parser jsonParser
	parsed []byte
	buffer bytes.Buffer
	offset int64
}

// NewReader reads trees of at most that depth. JSON must be UTF-8 with no BOM.
func NewReader(in io.Reader, format Format, depth int) *Reader {
	r := &Reader{in: bufio.NewReaderSize(in, 1<<16), depth: depth}
	if format == JSON {
		r.json = &jsonStream{in: in, line: 1}
	}
	return r
}

// Next returns the next document as checked BSON, good until the next call, or
// [io.EOF]. Any other error gives the document's number and the place.
func (r *Reader) Next() (doc []byte, err error) {
	r.number++
	if r.json != nil {
		doc, err = r.nextJSON()
	} else {
		doc, err = r.nextBSON()
	}
	if err == nil {
		_, err = validate(doc, r.depth)
	}
	var corrupt *corruptError
	switch {
	case err == nil:
		r.offset += int64(len(doc))
		return doc, nil
	case errors.Is(err, io.EOF):
		return nil, io.EOF
	case errors.As(err, &corrupt):
		corrupt.offset += r.offset
	}
	return nil, numbered(r.number, err)
}

// Each passes every document to visit, as [Reader.Next] returns it, and adds
// the document's number to visit's error.
func (r *Reader) Each(visit func(doc []byte) error) error {
	for {
		doc, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := visit(doc); err != nil {
			return numbered(r.number, err)
		}
	}
}

func (r *Reader) nextJSON() ([]byte, error) {
	text, err := r.json.next()
	if err != nil {
		return nil, err
	}
	r.parsed, err = r.parser.parse(r.parsed[:0], text, r.depth)
	return r.parsed, err
}

func (r *Reader) nextBSON() ([]byte, error) {
	head, err := r.in.Peek(4)
	switch {
	case len(head) > 0 && errors.Is(err, io.EOF):
		return nil, &corruptError{0, fmt.Sprintf("the file ends with %d stray bytes", len(head))}
	case err != nil:
		return nil, err
	}
	size := int64(binary.LittleEndian.Uint32(head))
	if size < 5 || size > MaxSize {
		return nil, &corruptError{0, fmt.Sprintf("it claims to be %d bytes long, and a document has 5 bytes to 512 MB", size)}
	}
	// The buffer grows with what arrives, not with what the length claims.
	r.buffer.Reset()
	n, err := io.CopyN(&r.buffer, r.in, size)
	if errors.Is(err, io.EOF) {
		return nil, &corruptError{n, fmt.Sprintf("the file is cut: only %d of the document's %d bytes are there", n, size)}
	}
	return r.buffer.Bytes(), err
}
