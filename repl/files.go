package repl

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/store"
)

const (
	maxLine = 1 << 20
	// maxText is the largest command file or module.
	maxText = 256 << 20
)

var errLongLine = errors.New("the line is longer than 1 MB")

// files is a session's view of the file system.
type files struct {
	// embedded, if set, is read first. It holds the demos.
	embedded fs.FS
	// unwritten, if set, takes the place of the disk for all writes.
	unwritten map[string][]byte
	// pinned and contents stand in for files, by [pinKey].
	pinned   map[string]string
	contents []pinnedContent
	uses     map[string]*fileUse
	// sourcing lists the command files that are running, outermost first.
	sourcing []string
}

// A fileUse is what a session has done with a file of documents.
type fileUse struct {
	// isInput is set if it was restored before the session had written it.
	isInput bool
	saved   [sha256.Size]byte // the digest of the document that it last wrote there
}

func (f *files) use(path string) *fileUse {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	path = absolute(path)
	if f.uses == nil {
		f.uses = map[string]*fileUse{}
	}
	if f.uses[path] == nil {
		f.uses[path] = &fileUse{}
	}
	return f.uses[path]
}

// An InputError is a file that cannot be read.
type InputError struct{ Err error }

func (e *InputError) Error() string { return e.Err.Error() }
func (e *InputError) Unwrap() error { return e.Err }

// UseEmbedded makes the session read from fsys first, and write only to memory.
func (s *Session) UseEmbedded(fsys fs.FS) {
	s.files.embedded, s.files.unwritten = fsys, map[string][]byte{}
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// openFile offers the nearest spelling of a file that does not exist.
func openFile(path string) (*os.File, int64, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		unknown := &spelling.UnknownError{Name: filepath.Base(path)}
		entries, _ := os.ReadDir(filepath.Dir(path))
		for _, entry := range entries {
			unknown.Known = append(unknown.Known, entry.Name())
		}
		err = errors.New("no such file" + unknown.Hint())
	}
	var info fs.FileInfo
	if err == nil {
		if info, err = file.Stat(); err == nil && info.IsDir() {
			err = errors.New("it is a folder")
		}
	}
	if err != nil {
		_ = file.Close() // safe on nil
		return nil, 0, &InputError{fmt.Errorf("cannot read %s: %w", path, store.Cause(err))}
	}
	return file, info.Size(), nil
}

// readFile returns at most that many bytes, or an error.
func (s *Session) readFile(path string, most int64) ([]byte, error) {
	f := &s.files
	if data, found := f.pinnedContent(pinKey(path)); found {
		return data, nil
	}
	if data, written := f.unwritten[absolute(path)]; written {
		return data, nil
	}
	if f.embedded != nil {
		if data, err := fs.ReadFile(f.embedded, filepath.ToSlash(path)); err == nil {
			return data, nil
		}
	}
	if pinned, ok := f.pinned[pinKey(path)]; ok {
		path = pinned
	}
	if err := s.trace.protect(path); err != nil {
		return nil, err
	}
	file, size, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var data []byte
	if size <= most {
		data, err = readAll(io.LimitReader(file, most+1), size)
	}
	if err == nil && max(size, int64(len(data))) > most {
		err = fmt.Errorf("it is larger than %d MB", most>>20)
	}
	if err != nil {
		return nil, &InputError{fmt.Errorf("cannot read %s: %w", path, store.Cause(err))}
	}
	return data, nil
}

func readAll(r io.Reader, size int64) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err := buffer.ReadFrom(r)
	return buffer.Bytes(), err
}

// writeFile never replaces a file that the running command depends on.
func (s *Session) writeFile(ctx context.Context, path string, data []byte) error {
	s.files.unpinContent(pinKey(path))
	if s.files.unwritten != nil {
		s.files.unwritten[absolute(path)] = data
		return nil
	}
	inputs := slices.Clone(s.files.sourcing)
	for _, module := range s.run.script.Files() {
		inputs = append(inputs, module.Path)
	}
	if s.trace != nil {
		inputs = append(inputs, s.trace.path)
	}
	if slices.ContainsFunc(inputs, func(input string) bool { return store.SameFile(input, path) }) {
		return fmt.Errorf("cannot write %s: this run is using it", path)
	}
	delete(s.files.pinned, pinKey(path))
	return store.WriteFile(ctx, path, data)
}

// An input is what a command got from outside.
type input struct {
	path string // for a database's reply, a name to export it under
	data []byte
	err  error
}

// input fetches something for the current command, or in a replay, gives it
// what it got the first time.
func (r *run) input(path string, fetch func() ([]byte, error)) ([]byte, error) {
	rec := r.current
	if !r.silent {
		data, err := fetch()
		rec.inputs = append(rec.inputs, input{path, data, err})
	}
	if rec.read++; rec.read > len(rec.inputs) {
		return nil, fmt.Errorf("the replay needs %s, which the run did not read", path)
	}
	return rec.inputs[rec.read-1].data, rec.inputs[rec.read-1].err
}

// Read implements [script.Host].
func (r *run) Read(path string) (string, error) {
	data, err := r.input(path, func() ([]byte, error) { return r.session.readFile(path, maxText) })
	if err != nil {
		return "", err
	}
	text, err := store.DecodeText(path, data)
	if err != nil {
		return "", &InputError{err}
	}
	return text, nil
}
