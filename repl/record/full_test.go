package record

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
)

func (r *rig) create(tick int64, who, parent trace.Who) {
	r.take(&trace.Event{Kind: trace.Create, Lane: thread, Tick: tick, Entity: who, Detail: &trace.Detail{Other: parent, Birth: &trace.Birth{ID: who.Number}}})
}

// waitAt has so many links, all of that tick.
func waitAt(tick int64, links int) trace.Wait {
	chain := make([]trace.Cause, links)
	for i := range chain {
		chain[i] = trace.Cause{Lane: thread, Tick: tick, By: "async ET.Vigil.Keep", At: source.Place{File: "/game/Vigil.cs", Line: 7 + i}}
	}
	return trace.NewWait(chain)
}

func (r *rig) listWaits(count int64) {
	wait := waitAt(1, 1)
	wait.Count = count
	r.take(&trace.Event{Kind: trace.Waiting, Detail: &trace.Detail{Waits: []trace.Wait{wait}}})
}

func TestAFullFileGivesNoAllClearOnLeaks(t *testing.T) {
	r := newRig(t, newPath(t), 100<<10)
	for tick := int64(2); !r.output.isFull; tick++ {
		r.call(tick, r.update, trace.Usual)
	}
	r.finish()
	wantIn(t, r.open(t, "leaks"), "it is unknown whether a type's live count keeps growing", "it is unknown whether a coroutine is waiting",
		"the live counts and the waiting coroutines are known only up to tick ")
}

func TestAFullFileKeepsItsGrowthAndGetsTheLastWaits(t *testing.T) {
	r := newRig(t, newPath(t), 100<<10)
	for tick := int64(2); tick < 10_000; tick++ {
		r.create(tick, trace.Who{Type: "ET.Corpse", Number: tick}, unit)
		r.listWaits(tick)
	}
	r.call(10_000, r.update, trace.AlreadyDisposed) // its hazard takes the file far beyond the last birth
	r.take(&trace.Event{Kind: trace.Exit, Detail: &trace.Detail{}})
	r.finish()
	wantIn(t, r.open(t, "leaks --format csv"), "\nCorpse,", "async Vigil.Keep,Vigil.cs:7,9999,", "the live counts are known only up to tick ")
	file, err := os.ReadFile(r.path)
	if err != nil {
		t.Fatal(err)
	}
	_, afterFull, _ := strings.Cut(string(file), `"kind":"full"`)
	if count := strings.Count(afterFull, `"source":"/game/Vigil.cs:7"`); count != 1 {
		t.Errorf("the full file got %d lists:\n%s", count, afterFull)
	}
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryLevelsOffUnderResumptionsAndSavesThatNeverArrive(t *testing.T) {
	before := liveHeap()
	r := newRig(t, newPath(t), 100<<10)
	number := int64(2)
	churn := func(saves int) {
		for range saves {
			tick := number / 100
			role, bag := trace.Who{Type: "ET.Role", Number: number}, trace.Who{Type: "ET.Bag", Number: number + 1}
			number += 2
			resumed := func(kind trace.Kind, who, other trace.Who) {
				r.take(&trace.Event{Kind: kind, Lane: thread, Tick: tick + 1, Entity: who, Detail: &trace.Detail{Other: other, Resumed: true}})
			}
			r.create(tick+1, role, unit)
			r.create(tick+1, bag, role)
			r.take(&trace.Event{Kind: trace.Resume, Lane: thread, Tick: tick + 1, Detail: &trace.Detail{Waits: []trace.Wait{waitAt(tick, 8)}}})
			resumed(trace.Saved, role, trace.Who{})
			resumed(trace.LeftBehind, bag, role)
			resumed(trace.Dispose, bag, trace.Who{})
			resumed(trace.Dispose, role, trace.Who{})
		}
	}
	churn(trace.DefaultCapacity * 6 / 10) // by then the history is full
	level := liveHeap()
	churn(30_000)
	if later := liveHeap(); later-level > 2<<20 || level-before > 80<<20 {
		t.Errorf("it took %s, and then %d KB more", formatSize(level-before), (later-level)>>10)
	}
	if r.fault != nil {
		t.Error(r.fault)
	}
	r.finish()
}
