package files

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/engine/trace"
)

// The name of a trace file decides its format.

func isCompressed(path string) bool { return strings.HasSuffix(strings.ToLower(path), ".gz") }

func hasExtension(path, extension string) bool {
	return strings.HasSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), extension)
}

// uncompressed reads a trace file as the text that it holds.
func uncompressed(path string, content io.Reader) (io.Reader, error) {
	content = bufio.NewReaderSize(content, 1<<16) // what reads it asks for only 4 KB at a time
	if !isCompressed(path) {
		return store.TextReader(content), nil
	}
	unpacked, err := gzip.NewReader(content)
	if err != nil {
		return nil, errors.New("its name ends in .gz, but it is not compressed with gzip")
	}
	return store.TextReader(unpacked), nil
}

// ReadTrace reads a JSON Lines trace, with progress on the terminal if that is not nil.
func ReadTrace(ctx context.Context, terminal io.Writer, path string) (file *trace.File, err error) {
	err = Stream(ctx, terminal, "reading", path, func(content io.Reader) (err error) {
		file, err = DecodeTrace(path, content)
		return err
	})
	return file, err
}

// DecodeTrace reads the content of a JSON Lines trace that has that name.
func DecodeTrace(path string, content io.Reader) (*trace.File, error) {
	text, err := uncompressed(path, content)
	if err != nil {
		return nil, cannotRead(path, err)
	}
	file, err := trace.Read(text)
	var corrupt *trace.LineError
	switch {
	case errors.As(err, &corrupt):
		return nil, &InputError{fmt.Errorf("%s:%d: %w", path, corrupt.Line, corrupt.Err)}
	case err != nil:
		return nil, cannotRead(path, err)
	}
	return file, nil
}

// A TraceFile is a session's --trace-file. The file is emptied only when there
// is a record to write, so that a run which has none leaves an earlier trace as it was.
type TraceFile struct {
	trace.Writer
	path       string
	out        *lateFile
	compressor *gzip.Writer // or nil
	isNew      bool
}

// private is the mode of a trace file, which holds the fields of entities.
const private = 0o600

// A lateFile keeps what is written in memory, until it is told to start.
type lateFile struct {
	file   *os.File
	writer backgroundWriter
	// isRegular is false for a device or a pipe.
	isRegular bool
	holdsOld  bool
	waiting   *bytes.Buffer // nil once it has started
	size      int64
	err       error
}

func (f *lateFile) start() {
	if f.isRegular {
		_ = f.file.Chmod(private) // a file that is another user's keeps its mode
	}
	if f.holdsOld {
		f.err = f.file.Truncate(0)
	}
	if f.err == nil {
		_, f.err = f.waiting.WriteTo(&f.writer)
	}
	f.waiting = nil
}

func (f *lateFile) Write(b []byte) (int, error) {
	f.size += int64(len(b))
	switch {
	case f.err != nil:
		return 0, f.err
	case f.waiting != nil:
		return f.waiting.Write(b)
	}
	return f.writer.Write(b)
}

func refuseAsInput(tracePath, input string) error {
	if !store.SameFile(tracePath, input) {
		return nil
	}
	return &InputError{fmt.Errorf("%s is both an input and the --trace-file; give the trace another name", input)}
}

// CreateTrace starts a trace file: for Perfetto if its name ends in .json, and
// otherwise as JSON Lines; with .gz after either, compressed. It refuses to be one
// of the inputs and, without force, to replace anything but an earlier trace.
func (f *Files) CreateTrace(path string, force bool, inputs []string) (_ *TraceFile, err error) {
	f.trace, err = createTrace(path, force, inputs, trace.ByModel)
	return f.trace, err
}

// CreateRecording is [Files.CreateTrace] for a real game, whose events are always JSON Lines.
func CreateRecording(path string, force bool, inputs []string) (*TraceFile, error) {
	if IsForPerfetto(path) {
		return nil, fmt.Errorf("%s is a name for Perfetto's format; end it in .jsonl, and export from etctl open", path)
	}
	if path == "-" {
		return nil, errors.New("standard output is the game's own; give the recording a file")
	}
	return createTrace(path, force, inputs, trace.ByProbe)
}

// IsForPerfetto reports whether a trace file's name asks for Chrome's format.
func IsForPerfetto(path string) bool { return hasExtension(path, ".json") }

func createTrace(path string, force bool, inputs []string, producer trace.Producer) (*TraceFile, error) {
	for _, input := range inputs {
		if err := refuseAsInput(path, input); err != nil {
			return nil, err
		}
	}
	err := store.Guard(path, func(old io.Reader) string {
		if force || holdsTrace(path, old) {
			return ""
		}
		return "it holds something other than an earlier trace"
	})
	if err != nil {
		return nil, err
	}
	_, statErr := os.Lstat(path)
	t := &TraceFile{path: path, isNew: statErr != nil}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, private)
	if err != nil {
		return nil, t.explain(err)
	}
	info, err := file.Stat()
	isRegular := err == nil && info.Mode().IsRegular()
	if isRegular && !tryLock(file) {
		file.Close()
		return nil, fmt.Errorf("another etctl is writing %s; give this trace another name", path)
	}
	t.out = &lateFile{file: file, writer: backgroundWriter{out: file}, isRegular: isRegular, holdsOld: store.HoldsData(path), waiting: &bytes.Buffer{}}
	var out io.Writer = t.out
	if isCompressed(path) {
		t.compressor, _ = gzip.NewWriterLevel(out, gzip.BestSpeed) // the level is valid
		out = t.compressor
	}
	if IsForPerfetto(path) {
		t.Writer = trace.NewChromeWriter(out)
	} else {
		t.Writer = trace.NewLinesWriter(out, producer)
	}
	return t, nil
}

func holdsTrace(path string, content io.Reader) bool {
	text, err := uncompressed(path, content)
	return err == nil && store.StartsWith(text, trace.FileStarts()...)
}

// Add implements [trace.Writer].
func (t *TraceFile) Add(e *trace.Event) {
	if t.out.waiting != nil && e.Kind.IsRecord() {
		t.out.start()
	}
	t.Writer.Add(e)
}

// Flush implements [trace.Writer].
func (t *TraceFile) Flush() error {
	err := t.Writer.Flush()
	if err == nil && t.compressor != nil {
		err = t.compressor.Flush()
	}
	return t.explain(cmp.Or(err, t.out.err, t.out.writer.Flush()))
}

// Untouched reports whether nothing has been recorded, so that the file still holds an earlier trace.
func (t *TraceFile) Untouched() bool { return t.out.waiting != nil && t.out.holdsOld }

// Path is where the file is.
func (t *TraceFile) Path() string { return t.path }

// Size counts the bytes that have been written, and leaves out those that are still buffered.
func (t *TraceFile) Size() int64 { return t.out.size }

// Abandon is for a file that has had no event. It leaves the disk as it was.
func (t *TraceFile) Abandon() {
	t.out.file.Close()
	if t.isNew {
		_ = os.Remove(t.path) // it is empty, so it does no harm if it stays
	}
}

// Close completes the file.
func (t *TraceFile) Close() error {
	if t.out.waiting != nil && !t.out.holdsOld {
		t.out.start()
	}
	err := t.Writer.Close()
	if err == nil && t.compressor != nil {
		err = t.compressor.Close()
	}
	return t.explain(cmp.Or(err, t.out.err, t.out.writer.Flush(), t.out.file.Close()))
}

func (t *TraceFile) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", t.path, store.Cause(err))
}
