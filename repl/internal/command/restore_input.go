package command

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/target"
)

// maxRestored is the most that restore takes, since it holds all of it.
const maxRestored = 1 << 30

// A restoreInput is what restore reads: a file, a dump, or standard input.
type restoreInput struct {
	w    *target.Workspace
	disk *files.Files
	// path is as the command gives it, and from is its --from.
	path, from string
}

// isGathered reports whether the input is no single file. Its documents are then
// gathered in one file of BSON, which a replay and an export can have.
func (in restoreInput) isGathered() bool { return in.path == store.Standard || store.IsFolder(in.path) }

// name is how messages name the input.
func (in restoreInput) name() string { return store.File{Path: in.path}.Name() }

// pinned is the file under whose name a replay and an export have the input.
func (in restoreInput) pinned() (store.File, error) {
	switch {
	case in.path == store.Standard:
		return store.File{Path: "stdin.bson", Format: document.BSON}, nil
	case in.isGathered():
		return store.File{Path: filepath.Join(in.path, "all.bson"), Format: document.BSON}, nil
	}
	return store.Source(in.path, in.from)
}

// documents reads the input, or takes what was read when the command first ran.
func (in restoreInput) documents(file store.File) ([][]byte, error) {
	content, err := in.w.Input(file.Path, func() ([]byte, error) {
		if in.isGathered() {
			return in.gather()
		}
		return in.read(in.path)
	})
	if err != nil {
		return nil, err
	}
	return in.split(file, content)
}

func (in restoreInput) gather() (gathered []byte, _ error) {
	inputs, err := store.Inputs(in.path, in.from)
	if err != nil {
		return nil, err
	}
	for _, input := range inputs {
		content, err := in.read(input.Path)
		if err != nil {
			return nil, err
		}
		docs, err := in.split(input.File, content)
		if err != nil {
			return nil, err
		}
		for _, doc := range docs {
			gathered = append(gathered, input.Typed(doc)...)
		}
		if len(gathered) > maxRestored {
			return nil, fmt.Errorf("%s: %w", in.name(), errTooMuch)
		}
	}
	return gathered, nil
}

var errTooMuch = fmt.Errorf("it holds more than the %d MB that restore takes; etctl inspect reads any size", maxRestored>>20)

func (in restoreInput) read(path string) (content []byte, err error) {
	if path != store.Standard {
		content, err = in.disk.Read(path, maxRestored)
		if use := in.disk.Use(path); err == nil && use.Saved == nil {
			use.IsInput = true
		}
		return content, err
	}
	if in.disk.Stdin == nil {
		return nil, errors.New("standard input is not free for documents here; name a file, or use: etctl run -e 'restore -'")
	}
	err = files.StreamPipe(in.w.Context(), in.disk.Stdin, func(pipe io.Reader) (err error) {
		content, err = io.ReadAll(io.LimitReader(pipe, maxRestored+1))
		return err
	})
	if len(content) > maxRestored {
		return nil, fmt.Errorf("%s: %w", in.name(), errTooMuch)
	}
	return content, err
}

func (in restoreInput) split(file store.File, content []byte) (docs [][]byte, _ error) {
	size := 0
	err := file.EachDocument(bytes.NewReader(content), in.w.World.Options().Limits.Depth, func(doc []byte) error {
		size += len(doc)
		if size > maxRestored { // which a small compressed file can be
			return errTooMuch
		}
		docs = append(docs, bytes.Clone(doc))
		return in.w.Context().Err()
	})
	return docs, err
}
