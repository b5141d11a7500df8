package report_test

import (
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/view"
)

const sampleTrace = `{"kind":"header","format":1,"origin":"model"}
{"kind":"type","type":"Unit","fields":[{"name":"Hp","default":10}]}
{"kind":"system","type":"Unit","phase":"update","system":"think","number":1,"module":"m","source":"m.star:1"}
{"kind":"command","message":"new Unit --as hero","source":"a.et:1"}
{"kind":"create","type":"Unit","entity":1,"parent":0}
{"kind":"name","entity":1,"name":"hero"}
{"kind":"command","message":"tick 2","source":"a.et:2"}
{"kind":"call","tick":1,"number":1,"entity":1}
{"kind":"write","tick":1,"depth":1,"entity":1,"field":"Hp","value":6}
{"kind":"create","tick":1,"depth":1,"type":"Bag","entity":2,"parent":1,"component":true,"source":"m.star:3"}
{"kind":"call","tick":2,"number":1,"entity":1}
{"kind":"write","tick":2,"depth":1,"entity":1,"field":"Hp","value":2}
{"kind":"error","tick":2,"message":"boom"}`

func sampleSubject(t *testing.T) report.Subject {
	file, err := trace.Read(strings.NewReader(sampleTrace))
	if err != nil {
		t.Fatal(err)
	}
	mirror := trace.NewMirror()
	history := trace.NewHistory(mirror, trace.Everything)
	for _, e := range file.Runs[0] {
		mirror.Apply(&e)
		history.Add(&e)
	}
	return report.Subject{Tree: mirror, History: history, Hazards: hazard.NewFinder(mirror, history)}
}

func want(t *testing.T, result report.Result, o report.Options, wanted ...string) {
	t.Helper()
	var out strings.Builder
	printer := view.Printer{Out: &out, Err: &out}
	if err := printer.Print(t.Context(), o.Options, result...); err != nil {
		t.Fatal(err)
	}
	if out.String() != strings.Join(wanted, "\n")+"\n" {
		t.Errorf("got:\n%swant:\n%s", &out, strings.Join(wanted, "\n"))
	}
}

var (
	drawn = report.Options{}
	csv   = report.Options{Options: view.Options{Format: view.CSV}}
)

func TestViewsNeedOnlyEvents(t *testing.T) {
	s := sampleSubject(t)
	hero := s.Tree.Named("hero").Who()
	want(t, report.Tree(s.Tree, s.Tree.Root(), 9, drawn), drawn,
		"root @0",
		"└─ Unit @1 (hero)  Hp=2",
		"   └─ + Bag @2")
	want(t, report.Why(s.History, s.Tree.Find(2).Who(), drawn), drawn,
		"Bag @2 was created by think (update of Unit @1, m.star:3) in tick 1",
		"Unit @1 was created by `new Unit --as hero` (a.et:1) before the first tick")
	want(t, report.Systems(s, s.Tree.Types()), csv,
		"phase,type,system,module,source",
		"update,Unit,think,m,m.star:1")
	want(t, report.Writes(s, hero, "Hp", csv), csv,
		"tick,value,how,writer,on,source",
		"1,6,assigned,think,1,m.star:1",
		"2,2,assigned,think,1,m.star:1")
	want(t, report.Timeline(s, trace.AllTicks(), 9, drawn), drawn,
		"╭─────────┬────────┬────────┬───────────╮",
		"│ entity  │ tick 0 │ tick 1 │ tick 2    │",
		"├─────────┼────────┼────────┼───────────┤",
		"│ Unit @1 │ +      │ update │ update(x) │",
		"│ Bag @2  │        │ +      │           │",
		"╰─────────┴────────┴────────┴───────────╯",
		"+ created   - disposed   (x) failed   ! hazard")
}

func TestAFilterSelectsRecords(t *testing.T) {
	s := sampleSubject(t)
	const columns = "seq,kind,tick,depth,phase,type,entity,system,message"
	records := func(f trace.Filter) report.Result { return report.Records(s, f, "nothing", csv) }
	want(t, records(trace.Filter{From: 2, To: 2}), csv, columns, "4,call,2,0,update,Unit,1,think,", "5,error,2,0,update,Unit,1,think,boom")
	want(t, records(trace.Filter{To: 9, Subject: "Bag", Kinds: []trace.Kind{trace.Create}}), csv, columns, "3,create,1,1,,Bag,2,think,")
	want(t, report.Records(s, trace.Filter{To: 9, Phases: []trace.Phase{trace.Start}}, "nothing", drawn), drawn, "nothing")
}

func TestOutcomesDifferByTheirCallsOrTheirFailure(t *testing.T) {
	outcome := func(failure string, numbers ...int64) *report.Outcome {
		o := &report.Outcome{Failure: failure}
		think := &trace.System{Name: "think", Phase: trace.Update, Subject: "Unit"}
		for _, number := range numbers {
			o.Add(&trace.Event{Kind: trace.Call, System: think, Entity: trace.Who{Type: "Unit", Number: number}})
		}
		return o
	}
	for other, wanted := range map[*report.Outcome]bool{outcome("", 1, 2): false, outcome("", 2, 1): true, outcome("", 1): true, outcome("boom", 1, 2): true} {
		if _, differ := report.Compare("queue", []*report.Outcome{outcome("", 1, 2), other}); differ != wanted {
			t.Errorf("%+v differs: %v", other, differ)
		}
	}
}

func TestWording(t *testing.T) {
	units := []trace.Who{{Type: "Unit", Number: 1}, {Type: "Unit", Number: 2}}
	for _, c := range [][2]string{
		{report.Counted(1, "entity"), "1 entity"},
		{report.Counted(0, "entity"), "0 entities"},
		{report.Counted(2, "child"), "2 children"},
		{report.Counted(2, "call"), "2 calls"},
		{report.Times(1), ""},
		{report.Times(3), ", 3 times"},
		{report.ListEntities(units, 5), "Unit @1, Unit @2 and 3 more"},
		{report.Label(nil), "no entity"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
