package repl

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/view"
)

// A traceFile is the session's --trace-file. Its methods do nothing on nil.
type traceFile struct {
	path string
	*trace.File
	out      *lateFile
	unfollow func()
}

// A lateFile is emptied only when there is something to write, so that a run
// which records nothing leaves an earlier trace as it was.
type lateFile struct {
	*os.File
	holdsOld bool
}

func (f *lateFile) Write(b []byte) (int, error) {
	if f.holdsOld {
		if err := f.Truncate(0); err != nil {
			return 0, err
		}
		f.holdsOld = false
	}
	return f.File.Write(b)
}

// TraceTo writes every record to a file: for Perfetto if its name ends in
// .json, and otherwise as JSON Lines. It refuses to be one of the inputs and,
// without force, to replace anything but an earlier trace.
func (s *Session) TraceTo(path string, force bool, inputs ...string) error {
	t := &traceFile{path: path, unfollow: func() {}}
	for _, input := range inputs {
		if err := t.protect(input); err != nil {
			return err
		}
	}
	err := store.Guard(path, func(old io.Reader) string {
		if force || store.StartsWith(old, trace.FileStarts()...) {
			return ""
		}
		return "it holds something other than an earlier trace"
	})
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return t.explain(err)
	}
	format := trace.Lines
	if strings.EqualFold(filepath.Ext(path), ".json") {
		format = trace.Chrome
	}
	t.out = &lateFile{file, store.HoldsData(path)}
	t.File, s.trace = trace.NewFile(t.out, format), t
	t.follow(s.run, "")
	return nil
}

// protect refuses to read the trace file as an input.
func (t *traceFile) protect(input string) error {
	if t == nil || !store.SameFile(t.path, input) {
		return nil
	}
	return &InputError{fmt.Errorf("%s is both an input and the --trace-file; give the trace another name", input)}
}

func (t *traceFile) explain(err error) error {
	if err == nil || strings.HasPrefix(err.Error(), "cannot write") {
		return err
	}
	return fmt.Errorf("cannot write %s: %w", t.path, store.Cause(err))
}

func (t *traceFile) follow(r *run, why string) {
	if t == nil {
		return
	}
	if t.unfollow(); why != "" {
		t.Mark(why, r.world.Now())
	}
	t.unfollow = t.Follow(r.recorder)
}

func (t *traceFile) flush() error {
	if t == nil {
		return nil
	}
	return t.explain(t.Flush())
}

// close says on the printer if the file is still an earlier run's.
func (t *traceFile) close(printer *view.Printer) error {
	if t == nil {
		return nil
	}
	t.unfollow()
	var err error
	if t.Empty() && t.out.holdsOld {
		printer.Warn(view.Styled(view.Faint, "nothing was recorded, so "+t.path+" is as it was"))
	} else {
		err = t.Close()
	}
	return t.explain(cmp.Or(err, t.out.Close()))
}
