package trace_test

import (
	"errors"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
)

var (
	root = trace.Who{Type: trace.SceneType}
	unit = trace.Who{Type: "Unit", Number: 1}
	bag  = trace.Who{Type: "Bag", Number: 2}
	twin = trace.Who{Type: "Unit", Number: 3}

	think = &trace.System{Number: 1, Name: "think", Phase: trace.Update, Subject: "Unit", Module: "game", Source: lineOf(3), Code: "def think(self):\n    pass"}
	onHit = &trace.System{Number: 2, Name: "on_hit", Phase: trace.Handler, Subject: "Hit", Module: "game", SceneKind: "Map", Source: lineOf(8)}
	later = &trace.System{Number: 3, Name: "later", Phase: trace.Callback, Source: lineOf(12)}
)

func lineOf(number int) source.Place { return source.Place{File: `C:\game.star`, Line: number} }

// sampleRun has every kind of event that a file keeps, and every field of each.
func sampleRun() []trace.Event {
	type detail = trace.Detail
	hp := []value.Named{{Name: "Hp", Value: value.Int(3)}}
	edits := []value.Edit{
		{Op: value.EditPut, Path: []value.Value{value.String("键"), value.Int(0)}, Value: value.Int(1)},
		{Op: value.EditDelete, Path: []value.Value{value.Int(2)}},
		{Op: value.EditInsert, Path: []value.Value{value.Int(0)}, Value: value.List([]value.Value{value.Bool(true)})},
		{Op: value.EditDiscard, Path: []value.Value{}, Value: value.Int(4)},
	}
	unitType := &trace.Type{
		Name: "Unit", Marks: []trace.Mark{trace.Serialize}, Source: lineOf(1), InGo: true,
		Fields: []trace.Field{{Name: "Hp", Default: value.Long(10), Form: "long"}},
	}
	failure := &trace.Failure{Placed: true, Backtrace: []string{"in a", "in b"}, Limit: "nesting", LimitText: "the limit", Generation: 2}

	beforeTick := []trace.Event{
		{Kind: trace.CommandBegan, Detail: &detail{Message: `new Unit Name="甲"`, At: source.Place{File: "-e", Line: 1}}},
		{Kind: trace.TablesReplaced, Detail: &detail{Rules: &trace.Rules{Profile: "et8", ChildrenByID: true}}},
		{Kind: trace.TypeDefined, Detail: &detail{Type: unitType}},
		{Kind: trace.TopicDefined, Detail: &detail{Name: "Hit"}},
		{Kind: trace.SystemInstalled, Detail: &detail{Installed: think}},
		{Kind: trace.SystemInstalled, Detail: &detail{Installed: onHit}},
		{Kind: trace.SystemInstalled, Detail: &detail{Installed: later}},
		{Kind: trace.Create, Entity: unit, Detail: &detail{Other: root, Birth: &trace.Birth{ID: math.MaxInt64, Pooled: true}}},
		{Kind: trace.Restore, Entity: bag, Detail: &detail{Other: unit, Values: hp, Birth: &trace.Birth{ID: -1, Component: true}}},
		{Kind: trace.Deserialized, Entity: bag, Detail: &detail{}},
		{Kind: trace.Named, Entity: unit, Detail: &detail{Name: "hero"}},
		{Kind: trace.Variable, Detail: &detail{Name: "limit", Change: &trace.Change{Value: value.Int(3)}}},
		{Kind: trace.Fields, Entity: unit, Detail: &detail{Values: hp}},
		{Kind: trace.GainedSystem, Detail: &detail{Installed: think}},
		{Kind: trace.LeftBehind, Entity: bag, Detail: &detail{Other: unit}},
		{Kind: trace.DoubleMarked, Entity: bag, Detail: &detail{Other: unit}},
	}
	inTick := []trace.Event{
		{Kind: trace.Call, Entity: unit, System: think, State: trace.AwaitingStart},
		{Kind: trace.Hazard, Depth: 1, Entity: unit, System: think, Detail: &detail{Name: "update-before-start", Message: "too early"}},
		{Kind: trace.Write, Depth: 1, Entity: unit, System: think, Detail: &detail{At: lineOf(4), Name: "Hp", Change: &trace.Change{Value: value.Int(2)}}},
		{Kind: trace.Write, Depth: 1, Entity: bag, System: think, WhilePaused: true, Detail: &detail{Name: "Items", Change: &trace.Change{InPlace: true, Edits: edits}}},
		{Kind: trace.Post, Depth: 1, System: think, Detail: &detail{Ticket: 7}},
		{Kind: trace.Publish, Depth: 1, System: think, Detail: &detail{Name: "Hit", Other: root}},
		{Kind: trace.Call, Depth: 1, System: onHit, Detail: &detail{Other: root, Values: hp}},
		{Kind: trace.Print, Depth: 2, System: onHit, Detail: &detail{Message: "two\nlines"}},
		{Kind: trace.Error, Depth: 1, System: onHit, Detail: &detail{At: lineOf(9), Other: root, Message: "boom", Failure: failure}},
		{Kind: trace.Move, Depth: 1, Entity: bag, System: think, Detail: &detail{Other: root}},
		{Kind: trace.Dequeue, Depth: 1, Entity: unit, System: think, Detail: &detail{Name: "start"}},
		{Kind: trace.Dispose, Depth: 1, Entity: unit, System: think, Detail: &detail{}},
		{Kind: trace.Dispose, Depth: 1, Entity: bag, System: think, Detail: &detail{Other: unit}},
		{Kind: trace.Refused, Depth: 1, Entity: unit, System: think, Detail: &detail{Name: "Bag"}},
		{Kind: trace.Unlink, Depth: 1, Entity: unit, System: think, Detail: &detail{}},
		{Kind: trace.Destroyed, Depth: 1, Entity: unit, System: think, Detail: &detail{}},
		{Kind: trace.Return, Entity: unit, System: think, Detail: &detail{Elapsed: 1500}},
		{Kind: trace.Call, Entity: unit, System: think, State: trace.AlreadyDisposed},
		{Kind: trace.Release, Detail: &detail{}},
		{Kind: trace.Call, System: later, Detail: &detail{Ticket: 7}},
		{Kind: trace.Create, Depth: 1, Entity: twin, System: later, Detail: &detail{
			Other: root, Values: hp, Birth: &trace.Birth{ID: 5, Pooled: true, Reused: true, PreviousLife: unit, Original: unit, WritesUnseen: true},
		}},
		{Kind: trace.Reawakened, Depth: 1, Entity: twin, System: later, Detail: &detail{}},
		{Kind: trace.UsedStale, Depth: 1, Entity: unit, System: later, Detail: &detail{Other: twin}},
		{Kind: trace.TrustedStale, Depth: 1, Entity: unit, System: later, Detail: &detail{Other: twin}},
	}
	for i := range inTick {
		inTick[i].Tick, inTick[i].InTick = 1, true
	}
	return slices.Concat(beforeTick, inTick, []trace.Event{{Kind: trace.TickEnded, Tick: 9, Detail: &detail{}}})
}

// written is what a writer makes of events, and of the breaks between them.
func written(t fatal, newWriter func(io.Writer) trace.Writer, items ...any) string {
	t.Helper()
	var text strings.Builder
	w := newWriter(&text)
	for _, item := range items {
		switch item := item.(type) {
		case trace.Event:
			w.Add(&item)
		case []trace.Event:
			for i := range item {
				w.Add(&item[i])
			}
		case trace.Break:
			w.Break(item)
		default:
			t.Fatalf("%T cannot be written", item)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatalf("%v", err)
	}
	return text.String()
}

func TestWrittenEventsAreReadBack(t *testing.T) {
	events := sampleRun()
	file := read(t, written(t, newModelWriter, events))
	if file.Producer != trace.ByModel || file.CutAt != 0 || file.WentBackRoughly || len(file.Runs) != 1 {
		t.Fatalf("the file is %+v", file)
	}
	if got := outline(file.Runs[0]); got != outline(events) {
		t.Fatalf("the events are:\n%s\nnot:\n%s", got, outline(events))
	}
	for i, got := range file.Runs[0] {
		if got.Kind == trace.TypeDefined || got.Kind == trace.SystemInstalled { // their other fields have no meaning
			got.Detail = &trace.Detail{Type: got.Type, Installed: got.Installed}
		}
		if !reflect.DeepEqual(got, events[i]) {
			t.Errorf("event %d:\n got: %+v %+v\nwant: %+v %+v", i, got, got.Detail, events[i], events[i].Detail)
		}
	}
}

func TestTheWriterLeavesOutWhatOtherLinesTell(t *testing.T) {
	text := written(t, newModelWriter, []trace.Event{
		{Kind: trace.TickBegan, Tick: 1},
		{Kind: trace.TickEnded, Tick: 1},
		{Kind: trace.TickBegan, Tick: 2},
		{Kind: trace.PassBegan, Tick: 2, Detail: &trace.Detail{Name: "update"}},
		{Kind: trace.Call, Tick: 2, InTick: true, System: later, Detail: &trace.Detail{Ticket: 4}},
		{Kind: trace.Return, Tick: 2, InTick: true, System: later, Detail: &trace.Detail{}},
		{Kind: trace.PassEnded, Tick: 2, Detail: &trace.Detail{Name: "update"}},
		{Kind: trace.TickEnded, Tick: 2},
		{Kind: trace.TickEnded, Tick: 3},
	})
	want(t, "the file", text, `{"seq":1,"kind":"header","format":1,"origin":"model"}
{"seq":2,"kind":"callback","tick":2,"system":"later","number":3,"source":"C:\\game.star:12","in_tick":true}
{"seq":3,"kind":"call","tick":2,"depth":0,"phase":"post","type":"","entity":null,"system":"later","number":3,"ticket":4}
{"seq":4,"kind":"tick_ended","tick":3}
`)
}

func TestWrittenBreaksAreReadBack(t *testing.T) {
	created := func(who trace.Who) trace.Event {
		return trace.Event{Kind: trace.Create, Entity: who, Detail: &trace.Detail{Other: root, Birth: &trace.Birth{}}}
	}
	call := trace.Event{Kind: trace.Call, Tick: 1, InTick: true, Entity: unit, System: think}
	text := written(t, newModelWriter,
		created(unit), created(bag), trace.Break{Reason: trace.Rewind, Facts: 1}, call,
		trace.Break{Reason: trace.Reset}, created(unit), call,
		trace.Break{Reason: trace.Compare}, created(bag))
	want(t, "the runs", outlines(read(t, text)), "create @1, system, call @1 | create @1, system, call @1 | create @2")
}

type fullDisk struct{}

var errFull = errors.New("the disk is full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestWritersReportAFailedWrite(t *testing.T) {
	for _, w := range []trace.Writer{newModelWriter(fullDisk{}), trace.NewChromeWriter(fullDisk{})} {
		want(t, "Flush", w.Flush(), errFull.Error())
		want(t, "Close", w.Close(), errFull.Error())
	}
}

func drawValue(t *rapid.T, depth int) value.Value {
	text := rapid.OneOf(rapid.String(), rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }))
	oddFloats := rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 1, 1e21})
	items := func() (all []value.Value) {
		for range rapid.IntRange(0, 3).Draw(t, "length") {
			all = append(all, drawValue(t, depth-1))
		}
		return all
	}
	makers := []func() value.Value{
		func() value.Value { return value.Value{} },
		func() value.Value { return value.Bool(rapid.Bool().Draw(t, "bool")) },
		func() value.Value { return value.Int(int64(rapid.Int32().Draw(t, "int"))) },
		func() value.Value { return value.Long(rapid.Int64().Draw(t, "long")) },
		func() value.Value { return value.Float(rapid.OneOf(rapid.Float64(), oddFloats).Draw(t, "float")) },
		func() value.Value { return value.String(text.Draw(t, "text")) },
		func() value.Value { return value.Bytes([]byte(text.Draw(t, "bytes"))) },
		func() value.Value { return value.Time(time.UnixMilli(rapid.Int64().Draw(t, "date"))) },
		func() value.Value { return value.Opaque(rapid.String().Draw(t, "description")) },
		func() value.Value {
			return value.Raw(rapid.Byte().Draw(t, "BSON type"), []byte(text.Draw(t, "data")), rapid.String().Draw(t, "shown"))
		},
		func() value.Value {
			typeName := rapid.SampledFrom([]string{"Unit", "ET.背包", "odd @1"}).Draw(t, "type")
			return value.Ref(trace.Who{Type: typeName, Number: rapid.Int64Min(0).Draw(t, "number")})
		},
	}
	if depth > 0 {
		makers = append(makers,
			func() value.Value { return value.List(items()) },
			func() value.Value { return value.Tuple(items()) },
			func() value.Value { return value.Set(items()) },
			func() value.Value {
				var pairs []value.Pair
				for _, key := range items() {
					pairs = append(pairs, value.Pair{Key: key, Value: drawValue(t, depth-1)})
				}
				return value.Dict(pairs)
			})
	}
	return makers[rapid.IntRange(0, len(makers)-1).Draw(t, "kind")]()
}

// sameValue also tells apart what Equal does not, such as a tuple and a list.
func sameValue(a, b value.Value) bool {
	samePair := func(p, q value.Pair) bool { return sameValue(p.Key, q.Key) && sameValue(p.Value, q.Value) }
	switch {
	case a.Kind() != b.Kind() || a.ListKind() != b.ListKind() || a.String() != b.String():
		return false
	case a.IsContainer():
		return slices.EqualFunc(a.Items(), b.Items(), sameValue) && slices.EqualFunc(a.Pairs(), b.Pairs(), samePair)
	}
	return math.IsNaN(a.Float()) || a.Equal(b)
}

func TestEveryValueIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := drawValue(t, 3)
		edit := value.Edit{Path: []value.Value{v}, Value: v}
		text := written(t, newModelWriter, []trace.Event{
			{Kind: trace.Write, Entity: unit, Detail: &trace.Detail{Name: "F", Change: &trace.Change{Value: v}}},
			{Kind: trace.Write, Entity: unit, Detail: &trace.Detail{Name: "F", Change: &trace.Change{Edits: []value.Edit{edit}}}},
			{Kind: trace.Fields, Entity: unit, Detail: &trace.Detail{Values: []value.Named{{Name: "F", Value: v}}}},
			{Kind: trace.TypeDefined, Detail: &trace.Detail{Type: &trace.Type{Name: "Unit", Fields: []trace.Field{{Name: "F", Default: v}}}}},
		})
		events := read(t, text).Runs[0]
		edit = events[1].Change.Edits[0]
		for _, got := range []value.Value{events[0].Change.Value, edit.Path[0], edit.Value, events[2].Values[0].Value, events[3].Type.Fields[0].Default} {
			if !sameValue(got, v) {
				t.Fatalf("%v (%v) is read as %v (%v) from:\n%s", v, v.Kind(), got, got.Kind(), text)
			}
		}
	})
}

// The forms are part of the format, so they must not change even if the reader follows.
func TestTheFormsOfValues(t *testing.T) {
	one := []value.Value{value.Int(1)}
	for form, v := range map[string]value.Value{
		`null`: {}, `true`: value.Bool(true), `-5`: value.Int(-5), `2.0`: value.Float(2), `"甲"`: value.String("甲"), `[1]`: value.List(one),
		`{"long":"5"}`:                     value.Long(5),
		`{"date":1500}`:                    value.Time(time.UnixMilli(1500)),
		`{"dict":[[1,null]]}`:              value.Dict([]value.Pair{{Key: value.Int(1)}}),
		`{"tuple":[1]}`:                    value.Tuple(one),
		`{"set":[1]}`:                      value.Set(one),
		`{"entity":"Bag @2"}`:              value.Ref(bag),
		`{"opaque":"a function"}`:          value.Opaque("a function"),
		`{"bytes":"YQ=="}`:                 value.Bytes([]byte("a")),
		`{"text":"/w=="}`:                  value.String("\xff"),
		`{"bson":"fw==","shown":"MaxKey"}`: value.Raw(0x7f, nil, "MaxKey"),
	} {
		text := written(t, newModelWriter, trace.Event{Kind: trace.Variable, Detail: &trace.Detail{Name: "v", Change: &trace.Change{Value: v}}})
		_, got, _ := strings.Cut(text, `"value":`)
		want(t, v.String(), got, form+"}\n")
	}
}
