package store

import (
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/etctl/etctl/engine/document"
)

// IsFolder reports whether path leads to one.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return path != Standard && err == nil && info.IsDir()
}

// An Input is a file that is to be read.
type Input struct {
	File
	// RootType is set in a dump. It is the class that ET has named the collection after, without its namespace.
	RootType string
	// Database is set in a dump that has a folder for each.
	Database string
}

// Typed gives a document of the input its RootType if it names none, so that it can
// be told from those of other collections once they are together.
func (in Input) Typed(doc []byte) []byte {
	if in.RootType == "" {
		return doc
	}
	return document.WithRootType(doc, in.RootType)
}

// Inputs lists the files that a name stands for: itself, or those of a dump. From is as in [Source].
func Inputs(path, from string) ([]Input, error) {
	if IsFolder(path) && from != "" {
		return nil, fmt.Errorf("%s is a folder, whose files are read by their names; leave out --from", path)
	}
	if IsFolder(path) {
		return dump(path)
	}
	file, err := Source(path, from)
	return []Input{{File: file}}, err
}

// dump lists the collections in a folder that mongodump has written, of one database
// or of several, in the order of their paths. It leaves out the server's own.
func dump(folder string) (collections []Input, _ error) {
	err := fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (strings.Contains(path, "/") || isServerDatabase(path)):
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		if collection, isDumped := collectionIn(entry.Name()); isDumped {
			file, _ := Source(filepath.Join(folder, path), "") // the name says BSON
			database := strings.TrimSuffix(strings.TrimSuffix(path, entry.Name()), "/")
			collections = append(collections, Input{file, WithoutNamespace(collection), database})
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot read the folder %s: %w", folder, err)
	case len(collections) == 0:
		return nil, fmt.Errorf("%s is a folder, but not one of mongodump's: it has no .bson or .bson.gz file; name a file in it", folder)
	}
	return collections, nil
}

// collectionIn tells which of a game's collections a file of that name holds, if any.
func collectionIn(name string) (collection string, isDumped bool) {
	e, gzipped, _ := extensionOf(name)
	if e.text != ".bson" {
		return "", false
	}
	if gzipped {
		name = strings.TrimSuffix(name, filepath.Ext(name))
	}
	collection = strings.TrimSuffix(name, filepath.Ext(name))
	if decoded, err := url.PathUnescape(collection); err == nil { // which is how mongodump writes Chinese
		collection = decoded
	}
	// A name that starts with a dot is what macOS adds to an archive.
	isOther := collection == "oplog" || strings.HasPrefix(collection, "system.") || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "$admin")
	return collection, !isOther
}
