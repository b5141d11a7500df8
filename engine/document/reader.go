package document

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// A Format is a way to write documents in a file.
type Format uint8

const (
	// BSON is documents back to back, as mongodump writes them.
	BSON Format = iota
	// JSON is written as canonical Extended JSON, one document a line. It is also
	// read in relaxed mode, as an array, and in the shell syntax that ET 6 prints.
	JSON
)

// A Reader reads one document at a time, so its memory is that of the largest.
type Reader struct {
	in     *bufio.Reader
	depth  int
	number int
	json   *jsonScanner
	buffer bytes.Buffer
	offset int64
}

// NewReader reads trees of at most that depth. JSON must be UTF-8 with no BOM.
func NewReader(in io.Reader, format Format, depth int) *Reader {
	r := &Reader{in: bufio.NewReaderSize(in, 1<<16), depth: depth}
	if format == JSON {
		r.json = &jsonScanner{in: r.in, line: 1, deepest: maxNesting(depth)}
	}
	return r
}

// Next returns the next document as checked BSON, good until the next call, or
// [io.EOF]. Any other error gives the document's number and the place.
func (r *Reader) Next() (doc []byte, err error) {
	r.number++
	if r.json != nil {
		doc, err = r.json.next()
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

func (r *Reader) nextBSON() ([]byte, error) {
	head, err := r.in.Peek(4)
	switch {
	case len(head) > 0 && errors.Is(err, io.EOF):
		return nil, &corruptError{0, fmt.Sprintf("the file ends with %d stray bytes", len(head))}
	case err != nil:
		return nil, err
	}
	size := int64(binary.LittleEndian.Uint32(head))
	hint := ""
	if r.number == 1 && (head[0] == '{' || head[0] == '[') {
		hint = "; if this is JSON, name the file .json"
	}
	if size < 5 || size > MaxSize {
		return nil, &corruptError{0, fmt.Sprintf("it claims to be %d bytes long, and a document has 5 bytes to 512 MB%s", size, hint)}
	}
	// The buffer grows with what arrives, not with what the length claims.
	r.buffer.Reset()
	n, err := io.CopyN(&r.buffer, r.in, size)
	if errors.Is(err, io.EOF) {
		return nil, &corruptError{n, fmt.Sprintf("the file is cut: only %d of the document's %d bytes are there%s", n, size, hint)}
	}
	return r.buffer.Bytes(), err
}

// jsonObjects is how deep the driver reads JSON objects. A number in canonical
// form takes one more level, and a date or binary data two.
const jsonObjects = 200

// Encode returns a BSON document as a file of that format holds it. It refuses
// to write JSON that would not read back as the same document.
func Encode(doc []byte, format Format) ([]byte, error) {
	if format == BSON {
		return doc, nil
	}
	const deepestWorld = 10_000
	shape, err := validate(doc, deepestWorld)
	if err != nil {
		return nil, err
	}
	if most := jsonObjects - 3; shape.objects > most {
		return nil, fmt.Errorf("it nests %d documents deep, and JSON can be read back to %d; use .bson", shape.objects, most)
	}
	text, err := bson.MarshalExtJSON(bson.Raw(doc), true, false)
	if err != nil {
		return nil, err
	}
	if shape.dollarKeys || shape.decimals {
		switch back, err := parseJSON(text); {
		case shape.dollarKeys && (err != nil || !bytes.Equal(back, doc)):
			return nil, errors.New("it has a key that starts with $, which JSON would read back as something else; use .bson")
		case err != nil:
			return nil, fmt.Errorf("its JSON could not be read back (%w); use .bson", err)
		}
	}
	return append(text, '\n'), nil
}

func parseJSON(text []byte) ([]byte, error) {
	var doc bson.Raw
	err := bson.UnmarshalExtJSON(text, false, &doc)
	return doc, err
}
