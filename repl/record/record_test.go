package record

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl"
	"github.com/etctl/etctl/repl/view"
)

var (
	thread = trace.Lane{ID: 1}
	unit   = trace.Who{Type: "ET.Unit", Number: 1}
)

// A rig is a recording that the test gives its events.
type rig struct {
	*Recording
	path         string
	said         bytes.Buffer
	update, late *trace.System
}

// newRig has recorded the birth of the unit, and its update in tick 1.
func newRig(t *testing.T, path string, maxBytes int64) *rig {
	t.Helper()
	r := &rig{
		path:   path,
		update: &trace.System{Number: 1, Name: "ET.UnitUpdate", Phase: trace.Update, Subject: unit.Type},
		late:   &trace.System{Number: 2, Name: "ET.UnitLate", Phase: trace.LateUpdate, Subject: unit.Type},
	}
	var err error
	if r.Recording, err = newRecording(&view.Printer{Out: &r.said, Err: &r.said}, Options{Path: path, MaxBytes: maxBytes}); err != nil {
		t.Fatal(err)
	}
	r.take(&trace.Event{Kind: trace.Create, Lane: thread, Entity: unit, Detail: &trace.Detail{Birth: &trace.Birth{ID: 7}}})
	r.call(1, r.update, trace.Usual)
	return r
}

func (r *rig) call(tick int64, system *trace.System, state trace.State) {
	r.take(&trace.Event{Kind: trace.Call, Lane: thread, Tick: tick, Entity: unit, System: system, State: state})
}

// open gives the output of a command on the file.
func (r *rig) open(t *testing.T, line string) string {
	t.Helper()
	var out bytes.Buffer
	s, err := repl.Open(t.Context(), &view.Console{Printer: &view.Printer{Out: &out, Err: &out}, Limit: view.DefaultLimit}, r.path, 0)
	if err == nil {
		err = s.Execute(t.Context(), repl.Line{Text: line})
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "game.jsonl") }

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestAFullFileStaysSmallAndStillCountsEveryHazard(t *testing.T) {
	const limit = 100 << 10
	r := newRig(t, newPath(t), limit)
	for tick := int64(2); tick < 20_002; tick++ {
		r.call(tick, r.update, trace.AlreadyDisposed)
		if tick > 20_000-5 {
			r.call(tick, r.late, trace.AlreadyDisposed)
		}
	}
	r.finish()
	if size := r.output.file.Size(); size > 2*limit {
		t.Errorf("the file has %d bytes", size)
	}
	wantIn(t, r.said.String(), "has reached its limit of 100 KB", "lacks the later ones since it is full", "found hazard ran-after-dispose")
	hazards := r.open(t, "hazards")
	wantIn(t, hazards, "(tick 2 of thread 1, 20000 times)", "(tick 19996 of thread 1, 6 times)")
	if count := strings.Count(hazards, "hazard ran-after-dispose"); count != 2 {
		t.Errorf("it has %d hazards:\n%s", count, hazards)
	}
}

func TestARunThatWasNotAllSeenIsNotHealthy(t *testing.T) {
	for _, c := range []struct {
		name      string
		event     trace.Event
		said      string
		isHealthy bool
	}{
		{"cut", trace.Event{Kind: trace.Cut, Lane: thread, Tick: 1, Detail: &trace.Detail{}}, "tick 1 of thread 1 made too many events", false},
		{"no hook", trace.Event{Kind: trace.Missing, Detail: &trace.Detail{Message: "no timers"}}, "no timers", false},
		{"no lines", trace.Event{Kind: trace.Missing, Detail: &trace.Detail{Message: "no PDB", Harmless: true}}, "no PDB", true},
		{"our fault", trace.Event{Kind: trace.Same, Lane: thread, Tick: 2, Detail: &trace.Detail{Fold: &trace.Fold{Calls: 9}}}, "etctl has a fault", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := newRig(t, newPath(t), DefaultMaxBytes)
			r.take(&c.event)
			r.finish()
			wantIn(t, r.said.String(), c.said)
			wantIn(t, r.open(t, "hazards"), c.said)
			if err := r.unhealthy(); (err == nil) != c.isHealthy {
				t.Errorf("it is judged %v", err)
			}
		})
	}
}

func TestAnErrorKeepsItsEntity(t *testing.T) {
	r := newRig(t, newPath(t), DefaultMaxBytes)
	r.take(&trace.Event{Kind: trace.Error, Lane: thread, Tick: 1, Depth: 1, Entity: unit, Detail: &trace.Detail{Message: "boom", Failure: &trace.Failure{}}})
	r.finish()
	wantIn(t, r.open(t, "history @1"), "boom")
}

func TestTwoRecordingsCannotShareAFile(t *testing.T) {
	first := newRig(t, newPath(t), DefaultMaxBytes)
	if _, err := newRecording(&view.Printer{}, Options{Path: first.path}); err == nil || !strings.Contains(err.Error(), "another etctl is writing") {
		t.Errorf("the second got %v", err)
	}
	first.finish()
	wantIn(t, first.open(t, "tree"), "Unit @1")
	newRig(t, first.path, DefaultMaxBytes).finish()
}

func TestAnEmptyFileThatOthersCanReadBecomesPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no modes")
	}
	path := newPath(t)
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	newRig(t, path, DefaultMaxBytes).finish()
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("it is %v, %v", info.Mode(), err)
	}
}

func TestAFileWithoutTheGamesEndSaysSo(t *testing.T) {
	r := newRig(t, newPath(t), DefaultMaxBytes)
	r.output.flush()
	wantIn(t, r.open(t, "tree"), "broken off or is still going on")
	r.take(&trace.Event{Kind: trace.Exit, Detail: &trace.Detail{Message: "with status 0"}})
	r.finish()
	if shown := r.open(t, "tree"); strings.Contains(shown, r.path) {
		t.Errorf("a whole recording has a note:\n%s", shown)
	}
}
