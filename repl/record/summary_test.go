package record

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/view"
)

func TestTheSummaryShowsWhyAGameDidNotStart(t *testing.T) {
	r := &rig{path: newPath(t)}
	var err error
	if r.Recording, err = newRecording(&view.Printer{Err: &r.said}, Options{Path: r.path, MaxBytes: DefaultMaxBytes}); err != nil {
		t.Fatal(err)
	}
	for _, message := range []string{"IOException: no config\r\n   at ET.Entry.Start", "a consequence"} {
		r.take(&trace.Event{Kind: trace.Error, Lane: thread, Detail: &trace.Detail{
			Message: message, By: "ET.Entry.Start", At: source.Place{File: "/game/Entry.cs", Line: 36}, Failure: &trace.Failure{},
		}})
	}
	r.finish()
	wantIn(t, r.said.String(), "etctl: the game's first error, in Entry.Start (Entry.cs:36): IOException: no config\n", `-e "trace --kind error"`)
	wantIn(t, r.open(t, "trace --kind error --format csv"), "no config", "a consequence")
}

func TestTheSummaryNamesTheLinesThatSilencedNothing(t *testing.T) {
	r := newRig(t, newPath(t), DefaultMaxBytes)
	silences, err := hazard.ParseSilences("ran-after-dispose Unit*\nran-after-dispose UnitUpdate\nran-after-dispose UnitLate\ndirty-pool Unit*")
	if err != nil {
		t.Fatal(err)
	}
	for _, silence := range silences {
		r.take(silence.Event())
	}
	r.call(2, r.update, trace.AlreadyDisposed)
	r.finish()
	wantIn(t, r.said.String(), "1 silenced finding",
		"etctl: 2 lines of etctl.ignore silenced nothing in this run: ran-after-dispose UnitLate, dirty-pool Unit*\n")
}

func TestASilenceByFileAndLineIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my.ignore")
	if err := os.WriteFile(path, []byte("stale-reference H.cs:54\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := readSilences(path); err == nil {
		t.Error("it is accepted")
	} else {
		wantIn(t, err.Error(), path+`:1: "H.cs:54" is a place in a file; name the method or its class`)
	}
}
