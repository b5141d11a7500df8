package trace_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
)

const gameHeader = `{"kind":"header","format":1,"origin":"probe"}` + "\n"

// resumeOf has a link for each line of /game/Ai.cs, with the await first.
func resumeOf(fiber int32, lines ...int) *trace.Event {
	lane := trace.Lane{ID: fiber, Fiber: true}
	var chain []trace.Cause
	for _, line := range lines {
		chain = append(chain, trace.Cause{Lane: lane, Tick: 1, By: "async Game.Ai.Run", At: source.Place{File: "/game/Ai.cs", Line: line}})
	}
	return &trace.Event{Kind: trace.Resume, Lane: lane, Tick: 2, Detail: &trace.Detail{Waits: []trace.Wait{trace.NewWait(chain)}}}
}

func writeGame(events ...*trace.Event) string {
	var file bytes.Buffer
	w := trace.NewLinesWriter(&file, trace.ByProbe)
	for _, e := range events {
		w.Add(e)
	}
	_ = w.Close() // a buffer takes everything
	return file.String()
}

func describeChain(link *trace.Cause) (text string) {
	for ; link != nil; link = link.Outer {
		text += fmt.Sprintf("%v in %s, awaits %v; ", link, link.When(), link.Awaits)
	}
	return text
}

func TestAResumeRepeatsNeitherNamesNorStarters(t *testing.T) {
	want(t, "the file", writeGame(resumeOf(1, 7, 8, 9), resumeOf(1, 7, 8, 9), resumeOf(2, 7, 9), resumeOf(1, 8, 7, 9)),
		`{"seq":1,"kind":"header","format":1,"origin":"probe"}
{"seq":2,"kind":"site","site":1,"by":"async Game.Ai.Run","source":"/game/Ai.cs:7"}
{"seq":3,"kind":"site","site":2,"by":"async Game.Ai.Run","source":"/game/Ai.cs:8"}
{"seq":4,"kind":"site","site":3,"by":"async Game.Ai.Run","source":"/game/Ai.cs:9"}
{"seq":5,"kind":"resume","fiber":1,"tick":2,"waits":[{"chain":[{"fiber":1,"tick":1,"site":1},{"fiber":1,"tick":1,"site":2},{"fiber":1,"tick":1,"site":3}]}]}
{"seq":6,"kind":"resume","fiber":1,"tick":2,"waits":[{"chain":[{"fiber":1,"tick":1,"site":1}],"shared":2}]}
{"seq":7,"kind":"resume","fiber":2,"tick":2,"waits":[{"chain":[{"fiber":2,"tick":1,"site":1},{"fiber":2,"tick":1,"site":3}]}]}
{"seq":8,"kind":"resume","fiber":1,"tick":2,"waits":[{"chain":[{"fiber":1,"tick":1,"site":2},{"fiber":1,"tick":1,"site":1}],"shared":1}]}
`)
}

func TestEveryChainIsReadBackWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		events := rapid.SliceOf(rapid.Custom(func(t *rapid.T) *trace.Event {
			return resumeOf(rapid.Int32Range(0, 1).Draw(t, "fiber"), rapid.SliceOfN(rapid.IntRange(1, 2), 1, 5).Draw(t, "lines")...)
		})).Draw(t, "resumes")
		shorten := strings.NewReplacer("Game.", "", "/game/", "")
		got := read(t, writeGame(events...)).Runs[0]
		if len(got) != len(events) {
			t.Fatalf("%d events of %d", len(got), len(events))
		}
		for i, e := range events {
			if got, want := describeChain(got[i].Waits[0].Await), shorten.Replace(describeChain(e.Waits[0].Await)); got != want {
				t.Fatalf("resume %d:\n got: %s\nwant: %s", i, got, want)
			}
		}
	})
}

func TestAResumeNeedsTheLinesThatItRefersTo(t *testing.T) {
	for line, wanted := range map[string]string{
		`{"kind":"resume","fiber":1,"waits":[{"chain":[{"site":4}]}]}`: "line 2: no line before it describes site 4",
		`{"kind":"resume","fiber":1,"waits":[{"chain":[{"by":"A.B"}],"shared":2}]}`: "line 2: it shares 2 links with the last resume of fiber 1, " +
			"which does not have them; a line before it is missing",
		`{"kind":"site","by":"A.B"}`: `line 2: a site needs its number, in "site"`,
	} {
		_, err := trace.Read(strings.NewReader(gameHeader + line))
		want(t, line, err, wanted)
	}
}

func TestEqualLinksAreKeptOnce(t *testing.T) {
	var chains trace.SharedChains
	given := resumeOf(1, 7, 8, 9).Waits[0].Await
	first := chains.Share(given)
	other := chains.Share(resumeOf(1, 6, 8, 9).Waits[0].Await)
	want(t, "the chain", describeChain(first), describeChain(given))
	want(t, "an equal chain is the same", chains.Share(resumeOf(1, 7, 8, 9).Waits[0].Await) == first, "true")
	want(t, "another await has the same starters", other != first && other.Outer == first.Outer, "true")
}
