package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/paths"
	"github.com/etctl/etctl/engine/spelling"
)

// Standard is the name of standard input, and of standard output.
const Standard = "-"

// An extension is an end of a name that says the format. Any may be followed by .gz.
type extension struct {
	text   string
	format document.Format
	// shared marks one that files of commands have too.
	shared bool
}

var extensions = []extension{
	{text: ".bson", format: document.BSON},
	{text: ".bytes", format: document.BSON},
	{text: ".json", format: document.JSON},
	{text: ".jsonl", format: document.JSON},
	{text: ".ndjson", format: document.JSON},
	{text: ".txt", format: document.JSON, shared: true},
}

const gzipExtension = ".gz"

// Extensions lists the ends of the names that say a format, without their dots.
func Extensions() (names []string) {
	for _, e := range extensions {
		names = append(names, e.text[1:])
	}
	return append(names, gzipExtension[1:])
}

// FormatNames lists what a flag may give in place of a name's extension.
func FormatNames() []string { return []string{"json", "bson", "json.gz", "bson.gz"} }

// AboutFormats describes such a flag.
const AboutFormats = "json, bson, json.gz or bson.gz, whatever the name says"

// extensionOf looks at a name in any letter case.
func extensionOf(path string) (_ extension, gzipped, known bool) {
	name, gzipped := strings.CutSuffix(strings.ToLower(path), gzipExtension)
	i := slices.IndexFunc(extensions, func(e extension) bool { return e.text == filepath.Ext(name) })
	if i < 0 {
		return extension{}, gzipped, false
	}
	return extensions[i], gzipped, true
}

// SaysFormat reports whether a name is enough to say how its file holds documents.
func SaysFormat(path string) bool {
	_, _, known := extensionOf(path)
	return known
}

// IsForDocuments reports whether a file of that name can hold nothing else, such as commands.
func IsForDocuments(path string) bool {
	e, _, known := extensionOf(path)
	return known && !e.shared
}

// Source chooses how to read a file: by its name, unless from is one of the [FormatNames].
func Source(path, from string) (File, error) {
	f, err := choose(path, from)
	switch {
	case !errors.Is(err, errNoFormat):
		return f, err
	case !exists(path):
		return f, fmt.Errorf("cannot read %s: no such file or folder%s", path, paths.Advice(path))
	case isArchiveName(path):
		return f, fmt.Errorf("%s: if this is a mongodump archive, %s; otherwise add --from json or --from bson", path, archiveAdvice)
	}
	return f, fmt.Errorf("%s: %w, or add --from json or --from bson", path, err)
}

// Destination is [Source] for a file that is to be written.
func Destination(path, to string) (File, error) {
	f, err := choose(path, to)
	if errors.Is(err, errNoFormat) {
		err = fmt.Errorf("%s: %w, or add --to json or --to bson", path, err)
	}
	return f, err
}

var errNoFormat = errors.New("the name does not say the format; end it in .bson or .bytes for BSON, or in .json, .jsonl or .txt for JSON")

func choose(path, flag string) (File, error) {
	e, gzipped, known := extensionOf(path)
	switch {
	case flag != "" && !slices.Contains(FormatNames(), strings.ToLower(flag)):
		return File{}, &spelling.UnknownError{What: "format", Name: flag, Known: FormatNames()}
	case flag != "":
		given, givenGzipped, _ := extensionOf("." + flag)
		return File{path, given.format, gzipped || givenGzipped}, nil
	case path == Standard:
		return File{Path: path, Format: document.JSON}, nil
	case !known:
		return File{}, errNoFormat
	}
	return File{path, e.format, gzipped}, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil || errors.Is(err, fs.ErrPermission)
}

func isArchiveName(path string) bool {
	return slices.Contains([]string{".archive", ".agz", ".dump", gzipExtension}, strings.ToLower(filepath.Ext(path)))
}
