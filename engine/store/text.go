// Package store keeps documents in files and in MongoDB, and never leaves one
// half written.
package store

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/etctl/etctl/engine/document"
)

// TextReader drops a UTF-8 BOM, and decodes UTF-16 that has one.
func TextReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// DecodeText returns the text of the named file, with LF for every line ending.
func DecodeText(name string, data []byte) (string, error) {
	text, err := io.ReadAll(TextReader(bytes.NewReader(data)))
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if err := CheckText(line); err != nil {
			return "", fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	return string(text), nil
}

// CheckText refuses what is not UTF-8. Zero bytes are UTF-16 without a BOM, or not text.
func CheckText(text []byte) error {
	if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		return document.ErrNotUTF8
	}
	return nil
}
