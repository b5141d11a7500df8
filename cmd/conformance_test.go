package cmd_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/etctl/etctl/scripts"
)

// eachLine formats every line of JSON that format has something to say about.
func eachLine[T any](text string, format func(T) string) (out string) {
	for line := range strings.Lines(text) {
		var row T
		must(0, json.Unmarshal([]byte(line), &row))
		out += format(row)
	}
	return out
}

type traceRecord struct {
	Kind, Phase, Type, System string
	Tick, Depth, Entity       int
}

func (r traceRecord) asRecorded() string {
	phase, entity := r.Phase, fmt.Sprint("@", r.Entity)
	if r.Phase == "event" {
		entity = "-"
	}
	if r.Kind == "error" {
		phase = "error"
	} else if r.Kind != "call" {
		return ""
	}
	return fmt.Sprintln(r.Tick, r.Depth, phase, r.Type, entity, r.System)
}

type entityRow struct {
	Type, Role            string
	Entity, Parent, Scene int
	Fields                struct{ N int }
}

func (e entityRow) asRecorded() string {
	if e.Role == "scene" {
		return ""
	}
	return fmt.Sprintf("@%d %s %s @%d @%d %d\n", e.Entity, e.Type, e.Role, e.Parent, e.Scene, e.Fields.N)
}

// markedLines keeps the lines that begin with ">", without their indentation.
func markedLines(text string) (out string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, ">") {
			out += line + "\n"
		}
	}
	return out
}

func TestConformance(t *testing.T) {
	cases := must(filepath.Glob("testdata/conformance/*.txtar"))
	if len(cases) != 364 {
		t.Fatalf("there are %d cases", len(cases))
	}
	for _, path := range cases {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			archive, folder := must(txtar.ParseFile(path)), t.TempDir()
			must(0, txtar.Write(archive, folder))
			_, flags, _ := strings.Cut(string(archive.Comment), "flags:")
			run := append(strings.Fields(flags), "run", "--quiet", "--trace-file", "trace.jsonl", "main.et")
			if slices.ContainsFunc(archive.Files, func(f txtar.File) bool { return f.Name == "prints" }) {
				if got, want := markedLines(etctl(folder, run...).want(t, 0).stdout), read(folder, "prints"); got != want {
					t.Errorf("it printed:\n%s\nET printed:\n%s", got, want)
				}
				return
			}
			o := etctl(folder, append(run, "-e", "entities --format json")...).want(t, 0)
			if got, want := eachLine(read(folder, "trace.jsonl"), traceRecord.asRecorded), read(folder, "calls"); got != want {
				t.Errorf("the calls were:\n%s\nET made:\n%s", got, want)
			}
			if got, want := eachLine(o.stdout, entityRow.asRecorded), read(folder, "entities"); got != want {
				t.Errorf("the entities are:\n%s\nET had:\n%s", got, want)
			}
		})
	}
}

func TestDemosHoldFromAnEmptyFolder(t *testing.T) {
	folder := t.TempDir()
	list := etctl(folder, "demo").want(t, 0, "hazard update-before-start", "hazard runaway")
	for _, demo := range scripts.Demos() {
		etctl(folder, "demo", demo.Name, "--strict").want(t, 0, "> expect ")
		list.want(t, 0, demo.Title)
	}
	if left := must(filepath.Glob(filepath.Join(folder, "*"))); len(left) > 0 {
		t.Errorf("the demos wrote %v", left)
	}
}
