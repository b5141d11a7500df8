package trace_test

import (
	"flag"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/trace"
)

func TestMain(m *testing.M) {
	// The command line can still choose others.
	for name, setting := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, setting); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// header is the first line of a model's trace.
const header = `{"kind":"header","format":1,"origin":"model"}` + "\n"

// A fatal is a test, or a check of rapid.
type fatal interface {
	Helper()
	Fatalf(string, ...any)
}

func read(t fatal, text string) *trace.File {
	t.Helper()
	file, err := trace.Read(strings.NewReader(text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return file
}

// A replay passes events to a mirror and then to a history, as an opened trace does.
type replay struct {
	mirror  *trace.Mirror
	history *trace.History
}

// play replays the lines of a model's trace, which are given without the header.
func play(t fatal, capacity int, lines string) replay {
	t.Helper()
	r := replay{mirror: trace.NewMirror()}
	r.history = trace.NewHistory(r.mirror, capacity)
	for _, e := range read(t, header+lines).Runs[0] {
		r.mirror.Apply(&e)
		r.history.Add(&e)
	}
	return r
}

// want compares what got prints as.
func want(t *testing.T, what string, got any, wanted string) {
	t.Helper()
	if text := fmt.Sprint(got); text != wanted {
		t.Errorf("%s:\n got: %s\nwant: %s", what, text, wanted)
	}
}

// outline gives the kind of each event, and its entity if it has one.
func outline(events []trace.Event) string {
	var parts []string
	for _, e := range events {
		part := e.Kind.String()
		if !e.Entity.IsNobody() {
			part += fmt.Sprintf(" @%d", e.Entity.Number)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

func whoAre(nodes iter.Seq[trace.Node]) (all []trace.Who) {
	for n := range nodes {
		all = append(all, n.Who())
	}
	return all
}

func newModelWriter(file io.Writer) trace.Writer { return trace.NewLinesWriter(file, trace.ByModel) }
