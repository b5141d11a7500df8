package hazard_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/trace"
)

const header = `{"kind":"header","format":1,"origin":"model"}` + "\n"

// A run passes the lines of a trace to a mirror, a history and a finder.
type run struct {
	*hazard.Finder
	history *trace.History
}

func play(t *testing.T, lines string) run {
	t.Helper()
	if !strings.HasPrefix(lines, `{"kind":"header"`) {
		lines = header + lines
	}
	file, err := trace.Read(strings.NewReader(lines))
	if err != nil {
		t.Fatal(err)
	}
	mirror := trace.NewMirror()
	history := trace.NewHistory(mirror, trace.Everything)
	finder := hazard.NewFinder(mirror, history)
	for _, e := range file.Runs[0] {
		mirror.Apply(&e)
		if e.Kind == trace.Hazard {
			finder.Adopt(&e)
		} else {
			history.Add(&e)
			finder.See(&e)
		}
	}
	return run{finder, history}
}

// found gives a line for each hazard, and one for each step of its cycle.
func (r run) found() (lines []string) {
	for _, h := range r.Found() {
		lines = append(lines, fmt.Sprintf("%s, tick %d, %v, count %d: %s", h.Kind.Name, h.Tick, h.Entity, h.Count, h.Message))
		for _, step := range h.Cycle {
			lines = append(lines, "  "+step)
		}
	}
	return lines
}

func wantLines(t *testing.T, got []string, wanted ...string) {
	t.Helper()
	if strings.Join(got, "\n") != strings.Join(wanted, "\n") {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(wanted, "\n"))
	}
}

// TestEachHazard plays the cases in testdata/NAME.txtar. An archive starts with the
// lines of a trace that all its cases share. Each case goes on from there, and
// ends with what must be found, after "> ". A case without that is a near miss.
// NAME.game.txtar has those of a real game, where it has a detector of its own.
func TestEachHazard(t *testing.T) {
	for _, name := range hazard.Names() {
		ofGames, _ := filepath.Glob(filepath.Join("testdata", name+".game.txtar")) // the pattern is valid
		for _, path := range append(ofGames, filepath.Join("testdata", name+".txtar")) {
			t.Run(filepath.Base(path), func(t *testing.T) { playCases(t, path) })
		}
	}
}

func playCases(t *testing.T, path string) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	nearMisses := 0
	for _, c := range archive.Files {
		parts := strings.Split("\n"+strings.TrimSpace(string(c.Data)), "\n> ")
		lines, wanted := parts[0], parts[1:]
		if len(wanted) == 0 {
			nearMisses++
		}
		t.Run(c.Name, func(t *testing.T) { wantLines(t, play(t, string(archive.Comment)+lines).found(), wanted...) })
	}
	if nearMisses == 0 || nearMisses == len(archive.Files) {
		t.Error("it needs both a case that raises it and a near miss")
	}
}

const (
	staleUse = `{"kind":"used_stale","type":"A","entity":1}` + "\n"
	refusal  = `{"kind":"refused","type":"A","entity":1,"name":"B"}` + "\n"
)

func TestEachOccurrenceIsARecord(t *testing.T) {
	r := play(t, staleUse+`{"kind":"used_stale","type":"A","entity":2}`)
	var records []string
	for _, e := range r.history.Select(trace.AllTicks(), 0) {
		records = append(records, fmt.Sprintf("%v %s: %s", e.Kind, e.Name, e.Message))
	}
	wantLines(t, records, "hazard stale-reference: "+r.Found()[0].Message, "hazard stale-reference: again, with A @2")
}

func TestAClaimCoversOnlyTheOccurrencesSoFar(t *testing.T) {
	unclaimed := func(r run) (names []string) {
		for _, kind := range r.UnclaimedKinds() {
			names = append(names, kind.Name)
		}
		return names
	}
	first := play(t, staleUse+refusal)
	wantLines(t, unclaimed(first), "stale-reference", "teardown-mutation")
	first.Claim(first.Found()[0].Kind)
	wantLines(t, unclaimed(first), "teardown-mutation")

	same := play(t, staleUse)
	same.KeepClaims(first.Finder)
	wantLines(t, unclaimed(same))

	longer := play(t, staleUse+staleUse)
	longer.KeepClaims(first.Finder)
	wantLines(t, unclaimed(longer), "stale-reference")
}

func TestRecordedHazardsAreAdopted(t *testing.T) {
	r := play(t, `
		{"kind":"hazard","tick":1,"type":"A","entity":1,"hazard":"dirty-pool","message":"the first"}
		{"kind":"hazard","tick":2,"type":"A","entity":2,"hazard":"dirty-pool","message":"again, with A @2"}
		{"kind":"hazard","tick":3,"type":"A","entity":3,"hazard":"dirty-pool","message":"in another field"}
		{"kind":"hazard","tick":4,"type":"A","entity":4,"hazard":"from-a-later-etctl","message":"only a record"}`)
	wantLines(t, r.found(), "dirty-pool, tick 1, A @1, count 2: the first", "dirty-pool, tick 3, A @3, count 1: in another field")
	if r.history.Len() != 4 {
		t.Errorf("there are %d records", r.history.Len())
	}
}

func TestLookup(t *testing.T) {
	kind, err := hazard.Lookup("Dirty-Pool")
	if err != nil || kind.Name != "dirty-pool" {
		t.Errorf("it finds %v, %v", kind, err)
	}
	_, err = hazard.Lookup("runway")
	wantLines(t, []string{fmt.Sprint(err)}, `unknown hazard "runway"; did you mean "runaway"?`)
}

func TestAHazardFoundInIdleTicksComesAfterThem(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/lost-on-save.game.txtar")
	if err != nil {
		t.Fatal(err)
	}
	r := play(t, string(archive.Comment)+`{"kind":"restore","thread":1,"tick":5,"type":"Game.Unit","entity":3,"id":"7"}
{"kind":"call","thread":1,"tick":6,"number":1,"entity":1}`)
	var ticks []int64
	r.history.Listen(func(e *trace.Event) { ticks = append(ticks, e.Tick) })
	r.See(&trace.Event{Kind: trace.Repeat, Lane: trace.Lane{ID: 1}, Tick: 7, Detail: &trace.Detail{Fold: &trace.Fold{Calls: 1, Ticks: 2000}}})
	if len(ticks) != 1 || ticks[0] != 2006 { // a file in which it came earlier would not open
		t.Errorf("hazards were recorded in the ticks %v", ticks)
	}
}
