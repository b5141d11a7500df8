// Package files is a session's view of what lies outside it: the disk, a trace
// file and a database. A rehearsal has the same view, but writes only to memory.
package files

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/paths"
	"github.com/etctl/etctl/engine/store"
)

// MaxText is the size of the largest command file or module.
const MaxText = 256 << 20

// Files reads and writes the files of one session.
type Files struct {
	// Stdin is standard input, if that does not hold the commands.
	Stdin io.Reader

	pins
	storage storage
	// trace is the session's trace file, or nil.
	trace *TraceFile
	uses  map[string]*Use
	// running lists the command files that are running, outermost first.
	running []string
}

// A storage is where writes go.
type storage interface {
	// inMemory finds a file that is not to be read from the disk.
	inMemory(path string) ([]byte, bool)
	write(ctx context.Context, path string, data []byte) error
	guard(path string, objection func(io.Reader) string) error
	holdsData(path string) bool
}

// New reads and writes the disk.
func New() *Files { return &Files{storage: disk{}, uses: map[string]*Use{}} }

// Rehearse forgets all about earlier files, and from now on writes only to memory.
// What has been written there is read first, then embedded, which may be nil, and then the disk.
func (f *Files) Rehearse(embedded fs.FS) {
	*f = Files{storage: &memory{written: map[string][]byte{}, embedded: embedded}, trace: f.trace, uses: map[string]*Use{}}
}

// Absolute is the path itself if the working folder is not known.
func Absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// keyOf is the same for every spelling of a path, whether or not its file exists.
func keyOf(path string) string { return paths.Key(Absolute(path)) }

// Read returns a file of at most that many bytes. Its error is an [*InputError].
func (f *Files) Read(path string, most int64) ([]byte, error) {
	if data, found := f.pinnedContent(path); found {
		return data, nil
	}
	if data, found := f.storage.inMemory(path); found {
		return data, nil
	}
	path = f.pinnedCopy(path)
	if f.trace != nil {
		if err := refuseAsInput(f.trace.path, path); err != nil {
			return nil, err
		}
	}
	return readDisk(path, most)
}

// Write never replaces a file that the running command depends on, or one of those modules.
func (f *Files) Write(ctx context.Context, path string, data []byte, modules []string) error {
	inUse := slices.Concat(f.running, modules)
	if f.trace != nil {
		inUse = append(inUse, f.trace.path)
	}
	if slices.ContainsFunc(inUse, func(used string) bool { return store.SameFile(used, path) }) {
		return fmt.Errorf("cannot write %s: this run is using it", path)
	}
	f.unpin(path)
	return f.storage.write(ctx, path, data)
}

// Guard is [store.Guard] for a file that is about to be written.
func (f *Files) Guard(path string, objection func(content io.Reader) string) error {
	return f.storage.guard(path, objection)
}

// HoldsData reports whether writing the file would replace anything.
func (f *Files) HoldsData(path string) bool { return f.storage.holdsData(path) }

// A Use is what a session has done with a file of documents.
type Use struct {
	// IsInput is set if it was restored before the session had written it.
	IsInput bool
	// Saved is the digest of the document that it last wrote there, or nil.
	Saved *[sha256.Size]byte
}

// Use finds what has been done with a file, under any of its names.
func (f *Files) Use(path string) *Use {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	key := keyOf(path)
	if f.uses[key] == nil {
		f.uses[key] = &Use{}
	}
	return f.uses[key]
}

// Depth counts the command files that are running.
func (f *Files) Depth() int { return len(f.running) }

// BeginCommandFile reads one, and notes it as running until end is called.
func (f *Files) BeginCommandFile(path string) (text string, end func(), _ error) {
	const deepest = 100
	if first := slices.IndexFunc(f.running, func(open string) bool { return keyOf(open) == keyOf(path) || store.SameFile(open, path) }); first >= 0 {
		return "", nil, fmt.Errorf("the file sources itself: %s sources %s", strings.Join(f.running[first:], " sources "), path)
	}
	if len(f.running) == deepest {
		return "", nil, fmt.Errorf("files source each other more than %d deep", deepest)
	}
	if hasExtension(path, ".jsonl") {
		return "", nil, &InputError{fmt.Errorf("%s holds a trace or documents, not commands; use etctl open, or restore", path)}
	}
	if store.IsForDocuments(path) {
		return "", nil, &InputError{fmt.Errorf("%s holds documents, not commands; use restore, or etctl inspect", path)}
	}
	data, err := f.Read(path, MaxText)
	if err != nil {
		return "", nil, err
	}
	text, err = DecodeText(path, data)
	if err != nil {
		return "", nil, err
	}
	f.running = append(f.running, path)
	pinnedBefore := len(f.contents)
	return text, func() {
		f.running = f.running[:len(f.running)-1]
		f.contents = f.contents[:pinnedBefore]
	}, nil
}

// DecodeText is [store.DecodeText] with an [*InputError].
func DecodeText(path string, data []byte) (string, error) {
	text, err := store.DecodeText(path, data)
	if err != nil {
		return "", &InputError{err}
	}
	return text, nil
}

// memory is the storage of a rehearsal, in which no write can harm anything.
type memory struct {
	written  map[string][]byte
	embedded fs.FS
}

func (m *memory) inMemory(path string) ([]byte, bool) {
	data, found := m.written[keyOf(path)]
	if found || m.embedded == nil {
		return data, found
	}
	data, err := fs.ReadFile(m.embedded, filepath.ToSlash(path))
	return data, err == nil
}

func (m *memory) write(_ context.Context, path string, data []byte) error {
	m.written[keyOf(path)] = data
	return nil
}

func (*memory) guard(string, func(io.Reader) string) error { return nil }
func (*memory) holdsData(string) bool                      { return false }
