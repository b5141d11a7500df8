package probe_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etctl/etctl/engine/probe"
	"github.com/etctl/etctl/engine/probe/standin"
	"github.com/etctl/etctl/engine/trace"
)

var shapes = []string{standin.ET6, standin.ET7, standin.ET8}

// A recording is all that came of one run.
type recording struct {
	events         []trace.Event
	stdout, stderr bytes.Buffer
	status         int
}

// A plan says how to run a stand-in. Only the command is needed.
type plan struct {
	probe.Options
	// watch sees each event as it comes.
	watch func(*probe.Game, *trace.Event)
}

func scenario(entry string, arguments ...string) plan {
	return plan{Options: probe.Options{
		Command: append([]string{"dotnet", entry}, arguments...),
		Dir:     filepath.Dir(entry),
		// A busy machine must not make a sound game stall.
		StallAfter: time.Hour,
	}}
}

func (p plan) record(t testing.TB) *recording {
	t.Helper()
	r := &recording{}
	if p.Stdout == nil {
		p.Stdout = &r.stdout
	}
	p.Stderr = &r.stderr
	game, err := probe.Start(t.Context(), p.Options)
	if err != nil {
		t.Fatal(err)
	}
	deadline := time.AfterFunc(3*time.Minute, func() { _ = game.Signal(os.Kill) })
	defer deadline.Stop()
	game.Follow(func(e *trace.Event) {
		kept := *e
		if e.Detail != nil {
			kept.Detail = new(*e.Detail)
		}
		r.events = append(r.events, kept)
		if p.watch != nil {
			p.watch(game, e)
		}
	}, nil)
	r.status = game.Status()
	return r
}

// plainOutput runs a stand-in without the probe.
func plainOutput(t testing.TB, entry string, arguments ...string) string {
	t.Helper()
	game := exec.Command(standin.Dotnet(t), append([]string{"exec", entry}, arguments...)...)
	game.Dir = filepath.Dir(entry)
	output, err := game.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(output)
}

// privateCopy copies a stand-in to a folder that the test may change, and returns the entry assembly there.
func privateCopy(t *testing.T, entry string) string {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "my game 游戏")
	files, err := os.ReadDir(filepath.Dir(entry))
	check(t, err)
	check(t, os.Mkdir(folder, 0o700))
	for _, file := range files {
		// Another test's copy of deps.json may come and go.
		if strings.HasPrefix(file.Name(), ".") || file.IsDir() {
			continue
		}
		content, err := os.ReadFile(filepath.Join(filepath.Dir(entry), file.Name()))
		check(t, err)
		check(t, os.WriteFile(filepath.Join(folder, file.Name()), content, 0o700))
	}
	return filepath.Join(folder, filepath.Base(entry))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *recording) all(kind trace.Kind) (events []trace.Event) {
	for _, e := range r.events {
		if e.Kind == kind {
			events = append(events, e)
		}
	}
	return events
}

func (r *recording) only(t *testing.T, kind trace.Kind) trace.Event {
	t.Helper()
	events := r.all(kind)
	if len(events) != 1 {
		t.Fatalf("there are %d events of kind %v, want one; missing: %q\n%s", len(events), kind, r.missing(), &r.stderr)
	}
	return events[0]
}

func (r *recording) missing() (messages []string) {
	for _, e := range r.all(trace.Missing) {
		messages = append(messages, e.Message)
	}
	return messages
}

// expectMissing wants one message for each of the parts, and no others.
func (r *recording) expectMissing(t *testing.T, parts ...string) {
	t.Helper()
	if got := r.missing(); !slices.EqualFunc(got, parts, strings.Contains) {
		t.Errorf("said to be missing: %q\nwant messages with: %q", got, parts)
	}
}

// unfold gives the events of lanes with each folded call written out. It is the definition of folding.
func (r *recording) unfold(t *testing.T, visit func(*trace.Event)) {
	t.Helper()
	type ticks struct {
		tick              int64
		previous, current []trace.Event
	}
	lanes := map[trace.Lane]*ticks{}
	enter := func(lane *ticks, tick int64) {
		switch {
		case tick < lane.tick:
			t.Fatalf("tick %d comes after %d", tick, lane.tick)
		case tick == lane.tick+1:
			*lane = ticks{tick: tick, previous: lane.current}
		case tick > lane.tick:
			*lane = ticks{tick: tick}
		}
	}
	again := func(lane *ticks, calls []trace.Event) {
		for _, call := range calls {
			call.Tick = lane.tick
			lane.current = append(lane.current, call)
			visit(&call)
		}
	}
	for _, e := range r.events {
		if e.Lane == (trace.Lane{}) {
			continue
		}
		if lanes[e.Lane] == nil {
			lanes[e.Lane] = &ticks{}
		}
		lane := lanes[e.Lane]
		enter(lane, e.Tick)
		switch {
		case e.Kind == trace.Same:
			again(lane, lane.previous[e.Fold.From:e.Fold.From+e.Fold.Calls])
		case e.Kind == trace.Repeat:
			for i := range e.Fold.Ticks {
				enter(lane, e.Tick+i)
				again(lane, lane.previous)
			}
		case e.Kind == trace.Call && e.Depth == 0 && e.System.IsOfType():
			again(lane, []trace.Event{e})
		default:
			visit(&e)
		}
	}
}
