package record

import (
	"io"
	"os"
	"testing"

	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/view"
)

// BenchmarkFlood is etctl's own work for a create and its dispose, each with its system, without the game or a disk.
func BenchmarkFlood(b *testing.B) {
	r, err := newRecording(&view.Printer{Out: io.Discard, Err: os.Stderr}, Options{Path: os.DevNull, MaxBytes: 1 << 60})
	if err != nil {
		b.Fatal(err)
	}
	defer r.output.close(0)
	update := &trace.System{Number: 1, Name: "ET.UnitUpdateSystem", Phase: trace.Update, Subject: unit.Type}
	awake := &trace.System{Number: 2, Name: "ET.BagAwakeSystem", Phase: trace.Awake, Subject: "ET.Bag"}
	destroy := &trace.System{Number: 3, Name: "ET.BagDestroySystem", Phase: trace.Destroy, Subject: "ET.Bag"}
	place := source.Place{File: "/home/builder/game/Unity/Assets/Scripts/Codes/Hotfix/Server/Demo/Unit/UnitSystem.cs", Line: 68}
	var event trace.Event
	var detail trace.Detail
	call := func(depth int32, system *trace.System, who trace.Who) {
		event = trace.Event{Kind: trace.Call, Lane: thread, Tick: 1, Depth: depth, Entity: who, System: system}
		r.take(&event)
	}
	happen := func(kind trace.Kind, who, other trace.Who, birth *trace.Birth) {
		detail = trace.Detail{At: place, By: "ET.UnitUpdateSystem.Update", Pass: trace.Update, Other: other, Birth: birth}
		event = trace.Event{Kind: kind, Lane: thread, Tick: 1, Depth: 1, Entity: who, Detail: &detail}
		r.take(&event)
	}
	happen(trace.Create, unit, trace.Who{}, &trace.Birth{ID: 7})
	call(0, update, unit)
	for bag := (trace.Who{Type: "ET.Bag", Number: 2}); b.Loop(); bag.Number++ {
		happen(trace.Create, bag, unit, &trace.Birth{ID: 1<<60 + bag.Number, InstanceID: 1<<59 + bag.Number})
		call(1, awake, bag)
		happen(trace.Dispose, bag, trace.Who{}, nil)
		call(1, destroy, bag)
	}
	if r.fault != nil {
		b.Fatal(r.fault)
	}
}
