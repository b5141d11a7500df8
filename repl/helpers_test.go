package repl

import (
	"context"
	goflag "flag"
	"os"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

var update = goflag.Bool("update", false, "rewrite docs/commands.md")

func TestMain(m *testing.M) {
	// The command line can still choose others.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "200", "rapid.nofailfile": "true"} {
		if err := goflag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// A fatal is a test, or a check of rapid.
type fatal interface {
	Helper()
	Fatalf(string, ...any)
	Cleanup(func())
}

// A tester is a session whose Ids are pinned and whose output is kept.
type tester struct {
	*Session
	t           fatal
	out, errors strings.Builder
}

func newTester(t fatal, lines ...string) *tester { return newTracingTester(t, "", lines...) }

// newTracingTester writes a trace file, unless its path is empty.
func newTracingTester(t fatal, traceFile string, lines ...string) *tester {
	x := &tester{t: t}
	options := Options{TraceFile: traceFile}
	err := options.Settings.Set("clock", "2027-01-02")
	if err == nil {
		x.Session, err = NewSession(x.newConsole(), options)
	}
	if err != nil {
		t.Fatalf("%v", err)
	}
	t.Cleanup(func() { _ = x.Close() })
	x.do(lines...)
	return x
}

// openTester is a session on a trace.
func openTester(t fatal, traceFile string) *tester {
	x := &tester{t: t}
	var err error
	if x.Session, err = Open(context.Background(), x.newConsole(), traceFile, 0); err != nil {
		t.Fatalf("%v", err)
	}
	return x
}

func (x *tester) newConsole() *view.Console {
	return &view.Console{Printer: &view.Printer{Out: &x.out, Err: &x.errors}, Limit: view.DefaultLimit}
}

func (x *tester) model() *target.Model { return x.target.(*target.Model) }
func (x *tester) now() int64           { return x.target.Subject().Tree.Now() }

func (x *tester) try(line string) error {
	return x.Execute(context.Background(), Line{Text: line, At: engine.Source{File: "test", Line: 1}})
}

// do runs lines that must work, and returns their output.
func (x *tester) do(lines ...string) string {
	x.t.Helper()
	x.out.Reset()
	for _, line := range lines {
		if err := x.try(line); err != nil {
			x.t.Fatalf("%s: %v", line, err)
		}
	}
	return x.out.String()
}

// state is all that a run has done and come to.
func (x *tester) state() string {
	return x.do("trace --format csv", "entities --format json", "queues --format json", "waiting --format json", "pool --format json", "where --format json", "hazards --format csv")
}
