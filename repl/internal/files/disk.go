package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/etctl/etctl/engine/paths"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/internal/progress"
)

// An InputError is a file that cannot be read.
type InputError struct{ Err error }

func (e *InputError) Error() string { return e.Err.Error() }
func (e *InputError) Unwrap() error { return e.Err }

func cannotRead(path string, err error) error {
	return &InputError{fmt.Errorf("cannot read %s: %w", path, store.Cause(err))}
}

// disk is the storage of an ordinary session.
type disk struct{}

func (disk) inMemory(string) ([]byte, bool) { return nil, false }
func (disk) holdsData(path string) bool     { return store.HoldsData(path) }

func (disk) write(ctx context.Context, path string, data []byte) error {
	return store.WriteFile(ctx, path, data)
}

func (disk) guard(path string, objection func(io.Reader) string) error {
	return store.Guard(path, objection)
}

// open offers the nearest spelling of a file that does not exist.
func open(path string) (file *os.File, size int64, _ error) {
	file, err := os.Open(path)
	if err != nil && paths.Advice(path) != "" { // on Windows, such a name is not even valid
		err = errors.New("no such file" + paths.Advice(path))
	} else if errors.Is(err, fs.ErrNotExist) {
		unknown := &spelling.UnknownError{Name: filepath.Base(path)}
		entries, _ := os.ReadDir(filepath.Dir(path))
		for _, entry := range entries {
			unknown.Known = append(unknown.Known, entry.Name())
		}
		err = errors.New("no such file" + unknown.Hint())
	}
	if err != nil {
		return nil, 0, cannotRead(path, err)
	}
	info, err := file.Stat()
	if err == nil && info.IsDir() {
		err = errors.New("it is a folder")
	}
	if err != nil {
		file.Close()
		return nil, 0, cannotRead(path, err)
	}
	return file, info.Size(), nil
}

func readDisk(path string, most int64) ([]byte, error) {
	file, size, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	tooLarge := cannotRead(path, fmt.Errorf("it is larger than %d MB", most>>20))
	if size > most {
		return nil, tooLarge
	}
	content := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(file, most+1)); err != nil {
		return nil, cannotRead(path, err)
	}
	if int64(content.Len()) > most { // a pipe has no size
		return nil, tooLarge
	}
	return content.Bytes(), nil
}

// Stream passes a file of any size to read, and shows on the terminal, which may
// be nil, how far that has come. Verb names the work.
func Stream(ctx context.Context, terminal io.Writer, verb, path string, read func(io.Reader) error) error {
	file, size, err := open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })() // which ends the reading, also a wait on a pipe
	in := &progressReader{file: file, terminal: terminal}
	in.task = &progress.Task{Name: verb, Total: size, InBytes: true, Done: func() int64 { return in.count }}
	defer in.task.Hide()
	err = read(in)
	if ctx.Err() != nil {
		return progress.ErrInterrupted
	}
	return err
}

// StreamPipe is [Stream] for what has no size, such as standard input. Ctrl-C ends
// the wait for it, although a read that has begun cannot be taken back.
func StreamPipe(ctx context.Context, pipe io.Reader, read func(io.Reader) error) error {
	in, out := io.Pipe()
	stop := func() { _ = in.Close() } // which cannot fail
	defer stop()
	go func() {
		_, err := io.Copy(out, pipe)
		out.CloseWithError(err)
	}()
	defer context.AfterFunc(ctx, stop)()
	err := read(in)
	if ctx.Err() != nil {
		return progress.ErrInterrupted
	}
	return err
}

type progressReader struct {
	file     io.Reader
	count    int64
	task     *progress.Task
	terminal io.Writer
}

func (r *progressReader) Read(b []byte) (int, error) {
	n, err := r.file.Read(b)
	r.count += int64(n)
	r.task.Show(r.terminal)
	return n, err
}
