package target_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/command"
	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/progress"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

// The command line always observes its world, and the engine takes other paths through one that nobody
// observes. So the scenarios that cmd runs are run again here, as a game would run them.
func TestConformanceUnobserved(t *testing.T) {
	cases, err := filepath.Glob("../../../cmd/testdata/conformance/*.txtar")
	if len(cases) != 364 {
		t.Fatalf("there are %d cases (%v)", len(cases), err)
	}
	for _, path := range cases {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			s := readScenario(t, path)
			run := startUnobserved(t, s)
			for line := range strings.Lines(s.files["main.et"]) {
				run.do(strings.TrimSpace(line))
			}
			if _, hasPrints := s.files["prints"]; hasPrints {
				s.compare(t, "prints", run.prints.String())
				return
			}
			s.compare(t, "calls", run.calls.String())
			s.compare(t, "entities", run.entities())
		})
	}
}

// A scenario is a command file and its modules, with what ET made of them.
type scenario struct {
	// flags are keys of settings, each with -- before it and its value after it.
	flags []string
	files map[string]string
}

func readScenario(t *testing.T, path string) scenario {
	archive, err := txtar.ParseFile(path)
	check(t, err)
	_, flags, _ := strings.Cut(string(archive.Comment), "flags:")
	s := scenario{flags: strings.Fields(flags), files: map[string]string{}}
	for _, file := range archive.Files {
		s.files[file.Name] = string(file.Data)
	}
	return s
}

func (s scenario) compare(t *testing.T, name, got string) {
	t.Helper()
	if want := s.files[name]; got != want {
		t.Errorf("the %s are:\n%s\nET had:\n%s", name, got, want)
	}
}

func (s scenario) readModule(path string) ([]byte, error) {
	module := s.files[filepath.Base(path)]
	if _, hasCalls := s.files["calls"]; hasCalls {
		module = announceCalls(module)
	}
	return []byte(module), nil
}

// These match a function, whose body has no return, and the line after it that makes it a system or a handler.
var (
	systemCode  = regexp.MustCompile(`def (\w+)\(self\):\n((?: .*\n)+)\n(system\("(\w+)", "(\w+)")`)
	handlerCode = regexp.MustCompile(`def (\w+)\(event\):\n((?: .*\n)+)\n(subscribe\("(\w+)")`)
)

// announceCalls makes each system and handler of a module print when it begins, in the
// words of a recorded call, and when it ends without failing.
func announceCalls(module string) string {
	const end = "    print('end')\n\n$3"
	module = systemCode.ReplaceAllString(module, "def $1(self):\n    print('begin $5', self, '$1')\n$2"+end)
	return handlerCode.ReplaceAllString(module, "def $1(event):\n    print('begin event $4 - $1')\n$2"+end)
}

// An unobservedRun learns what its world does only from what scripts print and from the log of failures.
type unobservedRun struct {
	t     *testing.T
	model *target.Model
	env   *command.Env
	// prints and calls are as in a scenario's files of those names.
	prints, calls strings.Builder
	// open holds the calls that have begun and not ended, outermost first.
	open []call
}

// A call's subject is a type or an event. The entity of a handler is "-".
type call struct{ phase, subject, entity, function string }

func startUnobserved(t *testing.T, s scenario) *unobservedRun {
	var settings target.Settings
	for flag := range slices.Chunk(s.flags, 2) {
		check(t, settings.Set(strings.TrimPrefix(flag[0], "--"), flag[1]))
	}
	run, monitor := &unobservedRun{t: t}, progress.NewMonitor()
	t.Cleanup(monitor.Begin(t.Context(), nil))
	around := target.Surroundings{Listener: run, Monitor: monitor, Breakpoints: &debug.Breakpoints{}, ReadModule: s.readModule}
	model, err := target.NewModel(around, settings, nil)
	check(t, err)
	t.Cleanup(model.Close)
	check(t, model.StopObserving(slog.New(slog.NewJSONHandler(failureLog{run}, nil))))
	run.model = model
	run.env = &command.Env{
		Context: t.Context(), Target: model, Files: files.New(), Database: files.NewDatabase(monitor),
		Console: &view.Console{Printer: &view.Printer{Out: io.Discard, Err: io.Discard}},
	}
	run.env.Files.Rehearse(nil)
	return run
}

func (r *unobservedRun) do(line string) {
	request, err := command.Parse(syntax.Line{Text: line}, r.env.Console)
	check(r.t, err)
	if request.Command.Name == "transfer" {
		defer r.followTransfer(r.entitiesByTag())
	}
	if _, err := request.Run(r.env); err != nil {
		r.t.Fatalf("%s: %v", line, err)
	}
	r.checkUnobserved()
}

func (r *unobservedRun) checkUnobserved() {
	if r.model.World().Tools().Observed() {
		r.t.Error("the world has an observer")
	}
}

// followTransfer passes the names of transferred entities to their copies, which have the same tags.
func (r *unobservedRun) followTransfer(before map[string]engine.Entity) {
	for tag, e := range r.entitiesByTag() {
		if original, isKnown := before[tag]; isKnown && original != e {
			r.model.FollowTransfer(original, e)
		}
	}
}

func (r *unobservedRun) entitiesByTag() map[string]engine.Entity {
	byTag := map[string]engine.Entity{}
	for e := range r.model.World().Tools().Entities() {
		if tag, err := e.Tools().Get("tag"); err == nil {
			byTag[tag.String()] = e
		}
	}
	return byTag
}

// entities is as a scenario's file of that name.
func (r *unobservedRun) entities() string {
	var list strings.Builder
	byInstance := func(a, b engine.Entity) int { return cmp.Compare(a.Instance(), b.Instance()) }
	for _, e := range slices.SortedFunc(r.model.World().Tools().Entities(), byInstance) {
		if e.IsScene() {
			continue
		}
		role := "child"
		if e.IsComponent() {
			role = "component"
		}
		n, err := e.Tools().Get("n")
		check(r.t, err)
		fmt.Fprintf(&list, "@%d %v %s @%d @%d %v\n", e.Instance(), e.Type().Name(), role, e.Parent().Instance(), e.Scene().Instance(), n)
	}
	return list.String()
}

// Print implements [target.Listener].
func (r *unobservedRun) Print(text string) {
	r.checkUnobserved()
	switch words := strings.Fields(text); words[0] {
	case ">":
		fmt.Fprintln(&r.prints, strings.TrimSpace(text))
	case "begin":
		r.begin(call{words[1], words[2], words[3], words[4]})
	case "end":
		r.end()
	}
}

func (r *unobservedRun) begin(c call) {
	if self := r.model.World().Self().String(); c.entity != "-" && self != c.subject+" "+c.entity {
		r.t.Errorf("in %v, the world says that the system is of %s", c, self)
	}
	r.note(c)
	r.open = append(r.open, c)
}

func (r *unobservedRun) end() call {
	last := r.open[len(r.open)-1]
	r.open = r.open[:len(r.open)-1]
	return last
}

func (r *unobservedRun) note(c call) {
	fmt.Fprintln(&r.calls, r.model.World().Now(), len(r.open), c.phase, c.subject, c.entity, c.function)
}

// Prepared implements [target.Listener].
func (r *unobservedRun) Prepared(write target.PreparedWrite) {
	_, err := write.Write(r.t.Context())
	check(r.t, err)
}

func (*unobservedRun) Event(*trace.Event)    {}
func (*unobservedRun) Hazard(*hazard.Hazard) {}
func (*unobservedRun) StillRunning()         {}

// A failureLog takes the world's log, a line of JSON at a time. Each ends the innermost call.
type failureLog struct{ run *unobservedRun }

func (l failureLog) Write(line []byte) (int, error) {
	if len(l.run.open) == 0 { // the scenario compares prints
		return len(line), nil
	}
	var logged struct{ System, Entity string }
	check(l.run.t, json.Unmarshal(line, &logged))
	failed := l.run.end()
	if logged.System != failed.function || failed.entity != "-" && logged.Entity != failed.subject+" "+failed.entity {
		l.run.t.Errorf("%v has failed, but the log says %s", failed, line)
	}
	failed.phase = "error"
	l.run.note(failed)
	return len(line), nil
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
