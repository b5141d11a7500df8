package store

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/natefinch/atomic"

	"github.com/etctl/etctl/engine/paths"
)

// A Replacement is the new content of a file. It takes the file's place all at
// once, so after any failure, or a kill, the old file is whole.
type Replacement struct {
	name, path string
	temp       *os.File
}

// unfinished holds the replacements that have a temporary file.
var unfinished = struct {
	sync.Mutex
	all map[*Replacement]bool
}{all: map[*Replacement]bool{}}

// AbandonReplacements removes every temporary file, for a program that is about
// to end. From then on, replacing a file blocks.
func AbandonReplacements() {
	unfinished.Lock()
	for r := range unfinished.all {
		r.removeTemp()
	}
}

// Replace starts new content for a file. It follows links and keeps the mode.
// Always call [Replacement.Discard] in the end.
func Replace(name string) (*Replacement, error) {
	r := &Replacement{name: name, path: followLinks(name)}
	old, statErr := os.Lstat(r.path)
	mode := fs.FileMode(0o666) // less the umask, as usual; os.CreateTemp would give 0600
	if statErr == nil {
		mode = old.Mode().Perm()
		if !old.Mode().IsRegular() {
			return nil, r.explain(errors.New("it is not a regular file"))
		}
		if mode&0o200 == 0 {
			return nil, r.explain(errors.New("it is read-only"))
		}
	}
	unfinished.Lock()
	defer unfinished.Unlock()
	var err error
	temp := filepath.Join(filepath.Dir(r.path), ".etctl-"+rand.Text()+".tmp")
	if r.temp, err = os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
		return nil, r.explain(err)
	}
	unfinished.all[r] = true
	if statErr == nil {
		_ = r.temp.Chmod(mode) // undoes the umask, on the file systems that have modes
	}
	return r, nil
}

// followLinks returns the file that a chain of symbolic links leads to. Unlike
// filepath.EvalSymlinks, it works if that file does not exist yet.
func followLinks(path string) string {
	for range 40 {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			target = paths.From(folder, target)
		}
		path = target
	}
	return path
}

// explain names the user's file in place of the temporary one.
func (r *Replacement) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", r.name, Cause(err))
}

// Cause strips the operation and path from an error of the file system.
func Cause(err error) error {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		return pathErr.Err
	}
	var renameErr *os.LinkError
	if errors.As(err, &renameErr) {
		return renameErr.Err
	}
	return err
}

func (r *Replacement) Write(b []byte) (int, error) {
	n, err := r.temp.Write(b)
	return n, r.explain(err)
}

// Commit puts the new content in place, unless ctx has ended by then.
func (r *Replacement) Commit(ctx context.Context) error {
	err := errors.Join(r.temp.Sync(), r.temp.Close())
	unfinished.Lock()
	defer unfinished.Unlock()
	if err != nil {
		return r.explain(err)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return r.explain(atomic.ReplaceFile(r.temp.Name(), r.path))
}

// Discard drops content that was not committed.
func (r *Replacement) Discard() {
	unfinished.Lock()
	defer unfinished.Unlock()
	delete(unfinished.all, r)
	r.removeTemp()
}

func (r *Replacement) removeTemp() {
	_ = r.temp.Close()
	_ = os.Remove(r.temp.Name())
}

// WriteFile is [Replace] for content that is at hand.
func WriteFile(ctx context.Context, name string, content []byte) error {
	r, err := Replace(name)
	if err != nil {
		return err
	}
	defer r.Discard()
	if _, err := r.Write(content); err != nil {
		return err
	}
	return r.Commit(ctx)
}
