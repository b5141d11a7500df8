package files_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"testing"
	"testing/fstest"

	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/progress"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want(t *testing.T, got any, wanted string) {
	t.Helper()
	if fmt.Sprint(got) != wanted {
		t.Errorf("got %v, want %s", got, wanted)
	}
}

// inFolder moves to a new folder, with files that each hold "the text of" and their name.
func inFolder(t *testing.T, names ...string) *files.Files {
	t.Chdir(t.TempDir())
	for _, name := range names {
		check(t, os.WriteFile(name, []byte("the text of "+name), 0o600))
	}
	return files.New()
}

// content is what a file holds, or else why it cannot be read.
func content(f *files.Files, path string) string {
	data, err := f.Read(path, files.MaxText)
	if err != nil {
		return err.Error()
	}
	return string(data)
}

func TestRead(t *testing.T) {
	f := inFolder(t, "model.star")
	want(t, content(f, "model.star"), "the text of model.star")
	want(t, content(f, "modle.star"), `cannot read modle.star: no such file; did you mean "model.star"?`)
	want(t, content(f, "."), "cannot read .: it is a folder")
	if _, err := f.Read("model.star", 3); !errors.As(err, new(*files.InputError)) {
		t.Errorf("a file that is too large gives %v", err)
	}
}

func TestARehearsalWritesOnlyToMemory(t *testing.T) {
	f := inFolder(t, "a", "b", "c")
	f.Rehearse(fstest.MapFS{"a": {Data: []byte("embedded")}, "b": {Data: []byte("embedded")}})
	check(t, f.Write(t.Context(), "./a", []byte("written"), nil))
	want(t, content(f, "a"), "written")
	want(t, content(f, "b"), "embedded")
	want(t, content(f, "c"), "the text of c")
	want(t, content(files.New(), "a"), "the text of a")

	database := files.NewDatabase(progress.NewMonitor())
	database.Rehearse()
	at := files.Address{Collection: "Unit", ID: 7}
	check(t, database.Documents.Save(t.Context(), at, []byte("a document"), &store.Version{}, false))
	doc, err := database.Documents.Load(t.Context(), at)
	check(t, err)
	want(t, string(doc), "a document")
}

func TestFilesInUseAreNeitherWrittenNorSourced(t *testing.T) {
	f := inFolder(t, "a.et", "model.star")
	_, end, err := f.BeginCommandFile("a.et")
	check(t, err)
	want(t, f.Write(t.Context(), "./a.et", nil, nil), "cannot write ./a.et: this run is using it")
	want(t, f.Write(t.Context(), "model.star", nil, []string{"model.star"}), "cannot write model.star: this run is using it")
	for path, message := range map[string]string{
		"a.et":       "the file sources itself: a.et sources a.et",
		"t.jsonl.gz": "t.jsonl.gz holds a trace or documents, not commands; use etctl open, or restore",
		"a.bson":     "a.bson holds documents, not commands; use restore, or etctl inspect",
	} {
		_, _, err = f.BeginCommandFile(path)
		want(t, err, message)
	}
	end()
	check(t, f.Write(t.Context(), "a.et", nil, nil))
}

func TestPinsStandInForFiles(t *testing.T) {
	f := inFolder(t, "a.et", "model.star", "copy")
	_, end, err := f.BeginCommandFile("a.et")
	check(t, err)
	want(t, f.AddContent(nil), "no file is being pinned; say which first, as in: pin model.star")
	f.PinContent("model.star")
	check(t, f.AddContent([]byte("pin")))
	check(t, f.AddContent([]byte("ned")))
	want(t, content(f, "model.star"), "pinned")
	end()
	want(t, content(f, "model.star"), "the text of model.star")

	f.PinCopy("save", "copy")
	want(t, content(f, "save"), "the text of copy")
	check(t, f.Write(t.Context(), "save", []byte("written"), nil))
	want(t, content(f, "save"), "written")
}

// writeTrace writes a file in which those events are published.
func writeTrace(t *testing.T, path string, published ...string) {
	t.Helper()
	file, err := files.New().CreateTrace(path, false, nil)
	check(t, err)
	for _, name := range published {
		file.Add(&trace.Event{Kind: trace.Publish, Detail: &trace.Detail{Name: name}})
	}
	check(t, file.Close())
}

func publishedIn(t *testing.T, path string) (names []string) {
	t.Helper()
	file, err := files.ReadTrace(t.Context(), nil, path)
	check(t, err)
	for _, e := range file.Runs[0] {
		names = append(names, e.Name)
	}
	return names
}

func TestATraceReplacesAnEarlierOneOnceItHasARecord(t *testing.T) {
	inFolder(t)
	for _, path := range []string{"t.jsonl", "t.jsonl.GZ"} {
		writeTrace(t, path, "First", "Second")
		writeTrace(t, path)
		want(t, publishedIn(t, path), "[First Second]")
		writeTrace(t, path, "Third")
		want(t, publishedIn(t, path), "[Third]")
	}
}

func TestATraceReplacesNothingElse(t *testing.T) {
	f := inFolder(t, "notes")
	_, err := f.CreateTrace("notes", true, []string{"notes"})
	want(t, err, "notes is both an input and the --trace-file; give the trace another name")
	if _, err = f.CreateTrace("notes", false, nil); err == nil {
		t.Error("a file that is no trace is replaced without force")
	}
	want(t, content(f, "notes"), "the text of notes")
}

func TestACompressedTraceCutAtAnyByteOpensOrSaysWhyNot(t *testing.T) {
	f := inFolder(t)
	writeTrace(t, "whole.jsonl.gz", "First", "Second")
	whole := []byte(content(f, "whole.jsonl.gz"))
	for length := range whole {
		check(t, os.WriteFile("cut.jsonl.gz", whole[:length], 0o600))
		file, err := files.ReadTrace(t.Context(), nil, "cut.jsonl.gz")
		switch {
		case err == nil && file.CutAt == 0:
			t.Errorf("after %d bytes, it seems whole", length)
		case err != nil && (!errors.As(err, new(*files.InputError)) || length == len(whole)-1):
			t.Errorf("after %d bytes: %v", length, err)
		}
	}
}

func TestAnInterruptEndsTheReading(t *testing.T) {
	inFolder(t, "a")
	ctx, cancel := context.WithCancel(t.Context())
	err := files.Stream(ctx, nil, "reading", "a", func(io.Reader) error {
		cancel()
		return io.ErrUnexpectedEOF
	})
	want(t, err, progress.ErrInterrupted.Error())
}
