package repl

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/engine/trace"
)

// A traceFile is the session's --trace-file. Its methods do nothing on nil.
type traceFile struct {
	path string
	*trace.File
	unfollow func()
	finish   func() error
	// spared is set once the run has turned out to need the old file.
	spared bool
}

// TraceTo writes every record to a file: for Perfetto if its name ends in
// .json, and otherwise as JSON Lines. It refuses to be one of the inputs.
func (s *Session) TraceTo(path string, inputs ...string) error {
	t := &traceFile{path: path, unfollow: func() {}}
	for _, input := range inputs {
		if err := t.protect(input); err != nil {
			return err
		}
	}
	var out io.Writer
	if holdsOtherData(path) {
		// It may be an input of this very run, so it stays until the run is over.
		replacement, err := store.Replace(path)
		if err != nil {
			return err
		}
		out, t.finish = replacement, func() error {
			defer replacement.Discard()
			if t.spared {
				return nil
			}
			return replacement.Commit()
		}
	} else {
		file, err := os.Create(path)
		if err != nil {
			return t.explain(err)
		}
		out, t.finish = file, file.Close
	}
	format := trace.Lines
	if strings.EqualFold(filepath.Ext(path), ".json") {
		format = trace.Chrome
	}
	t.File, s.trace = trace.NewFile(out, format), t
	t.follow(s.run, "")
	return nil
}

// holdsOtherData reports whether path is a file with anything but an earlier trace.
func holdsOtherData(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 32))
	return !bytes.HasPrefix(start, []byte(`{"seq":1,"kind":`)) && !bytes.HasPrefix(start, []byte(`{"displayTimeUnit":"ns",`))
}

// protect refuses to read the trace file as an input, and keeps it as it was.
func (t *traceFile) protect(input string) error {
	if t == nil || !store.SameFile(t.path, input) {
		return nil
	}
	t.spared = true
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

func (t *traceFile) close() error {
	if t == nil {
		return nil
	}
	t.unfollow()
	err := t.Close()
	t.spared = t.spared || err != nil
	return t.explain(cmp.Or(err, t.finish()))
}
