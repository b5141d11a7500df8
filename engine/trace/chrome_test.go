package trace_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/trace"
)

// drawSpans puts brackets around what each span holds. It fails unless the spans balance
// as DevTools needs them to: by name and category, on one stack for all tracks.
func drawSpans(t *testing.T, text string) string {
	t.Helper()
	type entry struct {
		Ph, Name, Cat string
		TS            float64
		TID           int
	}
	var file struct{ TraceEvents []entry }
	if err := json.Unmarshal([]byte(text), &file); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	var drawing []string
	var open []entry
	for i, e := range file.TraceEvents {
		if i > 0 && e.TID == file.TraceEvents[i-1].TID && e.TS < file.TraceEvents[i-1].TS {
			t.Fatalf("time goes back at %+v", e)
		}
		if e.Ph != "M" && (e.Name == "" || e.Cat == "") {
			t.Fatalf("%+v lacks a name or a category", e)
		}
		switch e.Ph {
		case "B":
			open = append(open, e)
			drawing = append(drawing, "["+e.Name)
		case "E":
			last := len(open) - 1
			if last < 0 || open[last].Name != e.Name || open[last].Cat != e.Cat || open[last].TID != e.TID {
				t.Fatalf("%+v ends none of %+v", e, open)
			}
			open = open[:last]
			drawing[len(drawing)-1] += "]"
		case "i":
			drawing = append(drawing, e.Name)
		}
	}
	if len(open) > 0 {
		t.Fatalf("%+v never end", open)
	}
	return strings.Join(drawing, " ")
}

func TestChromeSpansBalance(t *testing.T) {
	beginnings := []trace.Event{
		{Kind: trace.TickBegan, Tick: 1},
		{Kind: trace.PassBegan, Tick: 1, Detail: &trace.Detail{Name: "update"}},
		{Kind: trace.Call, Tick: 1, Entity: unit, System: think},
	}
	inside := []trace.Event{
		{Kind: trace.Write, Depth: 1, Entity: unit, Detail: &trace.Detail{Name: "Hp"}},
		{Kind: trace.Publish, Depth: 1, Detail: &trace.Detail{Name: "Hit"}},
		{Kind: trace.Call, Depth: 1, System: onHit},
		{Kind: trace.Error, Depth: 1, System: onHit, Detail: &trace.Detail{Message: "a \"quoted\"\nboom"}},
		{Kind: trace.Return, Depth: 1},
	}
	ends := []trace.Event{{Kind: trace.Return}, {Kind: trace.PassEnded}, {Kind: trace.TickEnded}}
	disposal := trace.Event{Kind: trace.Dispose, Entity: unit}
	for drawing, items := range map[string][]any{
		"": nil,
		"[tick 1 [update pass [think publish [on_hit error]]]] dispose": {beginnings, inside, ends, disposal},
		"[tick 1 [update pass [think]]]":                                {beginnings},
		"[tick 1 [update pass [think]]] reset dispose":                  {beginnings, trace.Break{Reason: trace.Reset}, disposal},
		"[tick 1 [update pass [think]]] rewind [tick 1 [update pass [think dispose]]]": {
			beginnings, trace.Break{Reason: trace.Rewind, Open: beginnings}, disposal, ends,
		},
	} {
		want(t, "the spans", drawSpans(t, written(t, trace.NewChromeWriter, items...)), drawing)
	}
}

// A coarse clock, such as Windows' usual one, would give runs of thousands of events one time.
func TestChromeTimesAreFine(t *testing.T) {
	const ticks = 2000
	events := slices.Repeat([]trace.Event{{Kind: trace.TickBegan}, {Kind: trace.TickEnded}}, ticks)
	times := regexp.MustCompile(`"ts":[0-9.]+`).FindAllString(written(t, trace.NewChromeWriter, events), -1)
	if distinct := len(slices.Compact(times)); distinct < ticks/10 {
		t.Errorf("%d ticks have only %d different times", ticks, distinct)
	}
}

func TestAnExportKeepsLanesApart(t *testing.T) {
	first, second := trace.Lane{ID: 1, Fiber: true}, trace.Lane{ID: 2, Fiber: true}
	var file strings.Builder
	err := trace.ExportChrome(&file, []trace.Event{
		{Kind: trace.Call, Lane: first, Tick: 1, InTick: true, Entity: unit, System: think},
		{Kind: trace.Call, Lane: second, Tick: 7, InTick: true, System: onHit},
		{Kind: trace.Call, Lane: first, Tick: 2, InTick: true, Entity: unit, System: think},
	})
	if err != nil {
		t.Fatal(err)
	}
	want(t, "the spans", drawSpans(t, file.String()), "[tick 1 [think]] [tick 2 [think]] [tick 7 [on_hit]]")
}
