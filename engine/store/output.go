package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// A Refusal says why a file or a stored document was not replaced. The user can overrule
// it with --force.
type Refusal struct {
	// Target names what was not written, and Reason reads well after a colon.
	Target, Reason string
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("%s was not written: %s; add --force if that is meant", r.Target, r.Reason)
}

// Guard applies the rule for every output: a file that holds anything is replaced only
// by an output of the same kind. Objection reads the old content and returns why it is
// not plainly such an output, or "" if it is. Guard returns an objection as a
// [*Refusal].
func Guard(path string, objection func(old io.Reader) string) error {
	if !HoldsData(path) {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return &Refusal{path, fmt.Sprintf("it exists, and cannot be read (%v)", Cause(err))}
	}
	defer file.Close()
	if reason := objection(file); reason != "" {
		return &Refusal{path, reason}
	}
	return nil
}

// HoldsData reports whether path is a regular file that is not empty.
func HoldsData(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// StartsWith reports whether some content starts with one of the texts.
func StartsWith(content io.Reader, texts ...string) bool {
	const longest = 256
	start, _ := io.ReadAll(io.LimitReader(content, longest)) // what cannot be read starts with nothing
	for _, text := range texts {
		if bytes.HasPrefix(start, []byte(text)) {
			return true
		}
	}
	return false
}

// Contents describes a file of documents that is about to be replaced.
type Contents struct {
	// First is the first document, and Count how many were read.
	First []byte
	Count int
	// AsWritten is set if the file starts with the very bytes that etctl writes for First.
	AsWritten bool
}

var errEnough = errors.New("enough documents have been read")

// Survey reads the old content of the file, up to so many documents.
func (f File) Survey(ctx context.Context, old io.Reader, depth, most int) (Contents, error) {
	var contents Contents
	old, err := f.unpack(old)
	if err != nil {
		return contents, err
	}
	start, plain := &prefix{}, File{Path: f.Path, Format: f.Format}
	err = plain.EachDocument(io.TeeReader(old, start), depth, func(doc []byte) error {
		contents.Count++
		if contents.Count == 1 {
			contents.First = bytes.Clone(doc)
			written, err := plain.Encode(doc)
			contents.AsWritten = err == nil && bytes.HasPrefix(start.bytes, bytes.TrimSuffix(written, []byte("\n")))
			*start = prefix{closed: true}
		}
		if contents.Count >= most {
			return errEnough
		}
		return ctx.Err()
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return contents, err
}

// A prefix keeps what is written to it until it is closed.
type prefix struct {
	bytes  []byte
	closed bool
}

func (p *prefix) Write(b []byte) (int, error) {
	if !p.closed {
		p.bytes = append(p.bytes, b...)
	}
	return len(b), nil
}
