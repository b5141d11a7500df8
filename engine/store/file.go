package store

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/etctl/etctl/engine/document"
)

// FormatOf chooses the format of a file by its extension, in any letter case.
func FormatOf(path string) (document.Format, error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".bson":
		return document.BSON, nil
	case ".json", ".jsonl", ".ndjson":
		return document.JSON, nil
	}
	return 0, fmt.Errorf("%s: the name must end in .bson or .json, which says the format", path)
}

// EachDocument passes the documents in the content of the named file to visit,
// one at a time. Trees may be that deep. Errors name the file.
func EachDocument(name string, content io.Reader, depth int, visit func(doc []byte) error) error {
	format, err := FormatOf(name)
	if err != nil {
		return err
	}
	if format == document.JSON {
		content = TextReader(content)
	}
	if err := document.NewReader(content, format, depth).Each(visit); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// SameFile reports whether two paths lead to one existing file.
func SameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
