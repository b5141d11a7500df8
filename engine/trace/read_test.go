package trace_test

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/etctl/etctl/engine/trace"
)

// outlines separates the runs with bars.
func outlines(file *trace.File) string {
	var runs []string
	for _, events := range file.Runs {
		runs = append(runs, outline(events))
	}
	return strings.Join(runs, " | ")
}

func TestAFileCutAtAnyByteOpensUpToThere(t *testing.T) {
	events := sampleRun()
	text := written(t, newModelWriter, events)
	for length := range len(text) {
		// A line is whole once it has its closing brace, so the byte that follows tells.
		wholeLines := strings.Count(text[:length+1], "\n")
		file, err := trace.Read(strings.NewReader(text[:length]))
		if wholeLines == 0 {
			want(t, "a part of the header", err, "it holds no whole line of a trace")
			continue
		}
		if err != nil {
			t.Fatalf("after %d bytes: %v", length, err)
		}
		cutAt := wholeLines + 1
		if text[length] == '\n' || text[length-1] == '\n' {
			cutAt = 0
		}
		if file.CutAt != cutAt || outlines(file) != outline(events[:wholeLines-1]) {
			t.Fatalf("after %d bytes it is cut at line %d, not %d, and has: %s", length, file.CutAt, cutAt, outlines(file))
		}
	}
}

func TestAFailingReader(t *testing.T) {
	failsWith := func(err error) io.Reader { return io.MultiReader(strings.NewReader(header), iotest.ErrReader(err)) }
	file, err := trace.Read(failsWith(io.ErrUnexpectedEOF))
	if err != nil || file.CutAt != 2 {
		t.Errorf("a compressed file that was cut gives %+v, %v", file, err)
	}
	_, err = trace.Read(failsWith(io.ErrClosedPipe))
	want(t, "any other failure", err, io.ErrClosedPipe.Error())
}

func TestACorruptLineGivesItsNumber(t *testing.T) {
	const noKind = `it is not a line of a trace, which is a JSON object with a "kind"`
	for line, message := range map[string]string{
		`tick 3`:                                   "it is not JSON: invalid character 'i' in literal true (expecting 'r')",
		`{"kind":"release"`:                        "it is not JSON: unexpected end of JSON input",
		`[1]`:                                      noKind,
		`{"_id":5}`:                                noKind,
		`{"kind":"header","format":1}`:             `the origin of a trace is model or probe, not ""`,
		`{"kind":"release","in_tick":"yes"}`:       `"in_tick" cannot be a JSON string`,
		`{"kind":"release","tick":-1}`:             "its tick or its depth is out of range",
		`{"kind":"release","depth":1}`:             "it has depth 1, but lies within 0 calls; a line before it is missing",
		`{"kind":"error"}`:                         "it has depth 0, but lies within 0 calls; a line before it is missing",
		`{"kind":"call"}`:                          `a call needs a "phase" and a "system"`,
		`{"kind":"call","number":4}`:               "no line before it describes system number 4",
		`{"kind":"gained","number":4}`:             "no line before it describes system number 4",
		`{"kind":"create","entity":1}`:             `a create needs an "entity" and a "type"`,
		`{"kind":"dispose"}`:                       `a dispose needs an "entity"`,
		`{"kind":"type"}`:                          `a type needs its name, in "type"`,
		`{"kind":"system","type":"A"}`:             `a system needs a "type" and a "phase"`,
		`{"kind":"handler","number":-1}`:           "the number of a system is from 1 to 4194304, not -1",
		`{"kind":"rewind","facts":1}`:              "it goes back to event 1 of its run, which has fewer",
		`{"kind":"variable","value":{"nought":0}}`: "a value is an object that does not say what it holds",

		`{"kind":"create","entity":1,"type":"A","id":"x"}`:    `"x" is not an Id`,
		`{"kind":"write","entity":1,"edits":[{"op":"swap"}]}`: `"swap" is not an edit`,
		`{"kind":"variable","value":{"entity":"Unit"}}`:       `"Unit" is not an entity, such as "Unit @7"`,
	} {
		_, err := trace.Read(strings.NewReader(header + "\n" + line + "\n" + `{"kind":"release"}`))
		want(t, line, err, "line 3: "+message)
		if !errors.As(err, new(*trace.LineError)) {
			t.Errorf("%s gives a %T", line, err)
		}
	}
}

func TestFilesThatAreRefused(t *testing.T) {
	const newer = "line 1: the trace has format 2, and this etctl reads up to 1; use a newer etctl"
	perfetto := written(t, trace.NewChromeWriter)
	for text, message := range map[string]string{
		"":                      "it holds no whole line of a trace",
		`{"kind":"from later"}`: "it holds no whole line of a trace",
		`{"kind":"header","format":2,"origin":"model"}`:       newer,
		`{"kind":"header","origin":{"changed":1},"format":2}`: newer,
		header + `{"kind":"dispose"}`:                         `line 2: a dispose needs an "entity"`,
		perfetto:                                              "line 1: this is a trace for Perfetto; to open one here, give --trace-file a name that ends in .jsonl",
	} {
		_, err := trace.Read(strings.NewReader(text))
		want(t, text, err, message)
	}
}

func TestWhatTheReaderMakesOfLines(t *testing.T) {
	for _, c := range []struct{ name, text, runs string }{
		{"unknown kinds and keys are skipped", header + `
			{"kind":"from later","tick":"of another type","depth":9}
			{"kind":"create","entity":1,"type":"A","colour":{"r":1}}`,
			"create @1"},
		{"a rewind counts only facts", header + `
			{"kind":"command","message":"new A"}
			{"kind":"create","entity":1,"type":"A"}
			{"kind":"hazard","entity":1,"hazard":"dirty-pool"}
			{"kind":"name","entity":1,"name":"a"}
			{"kind":"command","message":"new A"}
			{"kind":"create","entity":2,"type":"A"}
			{"kind":"rewind","facts":2}
			{"kind":"dispose","entity":1}`,
			"command, create @1, hazard @1, name @1, dispose @1"},
		{"a rewind may undo everything", header + `
			{"kind":"create","entity":1,"type":"A"}
			{"kind":"rewind","facts":0}`,
			""},
		{"a rewind into a call opens it again", header + `
			{"kind":"system","type":"A","phase":"update","system":"think","number":1}
			{"kind":"call","number":1,"type":"A","entity":1}
			{"kind":"write","depth":1,"entity":1,"field":"N","value":1}
			{"kind":"call","number":1,"type":"A","entity":2}
			{"kind":"release"}
			{"kind":"rewind","facts":2}
			{"kind":"error","message":"boom"}`,
			"system, call @1, write @1, error @1"},
		{"a run in which nothing happened is left out, unless it is the last", header + `
			{"kind":"type","type":"A"}
			{"kind":"reset"}
			{"kind":"create","entity":1,"type":"A"}
			{"kind":"compare"}`,
			"create @1 | "},
		{"two files may be joined", strings.Repeat(header+`{"kind":"create","entity":1,"type":"A"}`+"\n", 2),
			"create @1 | create @1"},
		{"without a header, systems are known from their calls", `
			{"kind":"call","tick":1,"phase":"update","type":"A","entity":1,"system":"think"}
			{"kind":"call","tick":2,"phase":"update","type":"A","entity":1,"system":"think"}
			{"kind":"dispose","tick":2,"depth":1,"type":"A","entity":1}`,
			"command, system, call @1, call @1, dispose @1"},
	} {
		want(t, c.name, outlines(read(t, c.text)), c.runs)
	}
}

func TestWithoutAHeaderARewindGoesToTheEndOfItsTick(t *testing.T) {
	file := read(t, `
		{"kind":"create","tick":1,"entity":1,"type":"A"}
		{"kind":"create","tick":2,"entity":2,"type":"A"}
		{"kind":"rewind","tick":1}`)
	want(t, "the events", outlines(file), "command, create @1")
	if file.Producer != trace.ByEarlierEtctl || !file.WentBackRoughly {
		t.Errorf("the file is %+v", file)
	}
}
