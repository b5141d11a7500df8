package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/etctl/etctl/repl"
	"github.com/etctl/etctl/repl/doctool"
	"github.com/etctl/etctl/repl/view"
)

var sizes = []int{1000, 100_000, 1_000_000}

const model = `
entity("Unit", fields = {"Hp": 100})
entity("Bag", fields = {"by_id": transient({})}, serialize = True)
entity("Item", fields = {"Count": 1, "Name": "stone"}, serialize = True)

def wear(self):
    self.Count += 1

def index(self):
    self.by_id = {item.id: item for item in self.children}

system("Item", "update", wear)
system("Bag", "deserialize", index)

def chains(under, n):
    for _ in range(n // 500):
        e = under
        for _ in range(500):
            e = e.add_child("Item")
`

// A shape fills hero's bag with about n entities.
type shape struct {
	name string
	fill func(n int) string
}

var shapes = []shape{
	{"wide", func(n int) string { return fmt.Sprint("child bag Item --count ", n) }},
	{"deep", func(n int) string { return fmt.Sprintf("eval chains(bag, %d)", n) }},
	{"many types", func(n int) string {
		var b strings.Builder
		for i := range 1000 {
			fmt.Fprintf(&b, "type T%d Count=1 --serialize\non T%d update: self.Count += 1\n", i, i)
		}
		fmt.Fprintf(&b, `eval for i in range(%d): bag.add_child("T" + str(i * 7919 %% 1000))`, n)
		return b.String()
	}},
}

// A job is some lines of a script, or else a function.
type job struct {
	name   string
	script string
	do     func()
}

func jobs(s *repl.Session, tools doctool.Tools, folder string, sh shape, n int) []job {
	ctx, in := context.Background(), func(name string) string { return filepath.Join(folder, name) }
	all := []job{{name: "create", script: sh.fill(n)}, {name: "tick", script: "tick"}, {name: "reload", script: "reload"}}
	for _, command := range []string{
		"tree", "show bag", "entities", "entities --where Count > 1", "types", "systems", "queues", "stats", "trace", "timeline",
		"why @500", "history @500.Count", "entities --where Count < 0", "entities --format json",
	} {
		all = append(all, job{name: command, script: command})
	}
	var disposals strings.Builder
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(n) {
		fmt.Fprintf(&disposals, "dispose @%d\n", 2*n+9+i) // the numbers after one restore and one transfer
	}
	return append(all,
		job{name: "completion", do: func() { s.Complete(repl.Line{Text: "show bag/"}); s.Complete(repl.Line{Text: "show @99"}) }},
		job{name: "get_child of each", script: "eval for c in bag.children: bag.get_child(c.id)"},
		job{name: "save", script: "save hero a.bson"},
		job{name: "inspect", do: func() { must(tools.Inspect(ctx, doctool.Inspection{Path: in("a.bson")})) }},
		job{name: "tick and save", script: "tick\nsave hero b.bson"},
		job{name: "diff", do: func() { must(tools.Diff(ctx, in("a.bson"), in("b.bson"), false)) }},
		job{name: "restore", script: "restore a.bson map1 --as twin"},
		job{name: "transfer", script: "transfer twin map2"},
		job{name: "a script that disposes each", script: disposals.String()},
	)
}

// timings are the names of jobs, with the time that each took.
type timings struct {
	names []string
	times []time.Duration
}

// run times a job. One without a name only prepares for the others.
func (t *timings) run(s *repl.Session, folder string, j job) {
	if j.do == nil {
		path := filepath.Join(folder, "job.et")
		must(0, os.WriteFile(path, []byte(j.script), 0o600))
		j.do = func() { must(0, s.RunFile(context.Background(), path, false)) }
	}
	runtime.GC()
	start := time.Now()
	j.do()
	if j.name != "" {
		t.names = append(t.names, j.name)
		t.times = append(t.times, time.Since(start))
	}
}

// timeShape returns the time of each job at one size.
func timeShape(folder string, sh shape, n int) (names []string, times []time.Duration) {
	folder = must(os.MkdirTemp(folder, "")) // so that no job pays for replacing a larger run's file
	must(0, os.WriteFile(filepath.Join(folder, "model.star"), []byte(model), 0o600))
	console := &view.Console{Printer: &view.Printer{Out: io.Discard, Err: os.Stderr}, Limit: view.DefaultLimit}
	setup := job{script: "load model.star\nscene map1\nscene map2\nnew Unit --as hero\ncomponent hero Bag --as bag"}
	var t timings

	s := must(repl.NewSession(console, repl.Options{}))
	t.run(s, folder, setup)
	for _, j := range jobs(s, doctool.Tools{Console: console, Output: view.Options{Limit: view.DefaultLimit}}, folder, sh, n) {
		t.run(s, folder, j)
	}
	must(0, s.Close())

	traceFile := filepath.Join(folder, "trace.jsonl")
	s = must(repl.NewSession(console, repl.Options{TraceFile: traceFile}))
	for _, j := range []job{setup, {script: sh.fill(n)}, {name: "tick with a trace file", script: "tick"}} {
		t.run(s, folder, j)
	}
	must(0, s.Close())

	t.run(nil, folder, job{name: "open that trace", do: func() { s = must(repl.Open(context.Background(), console, traceFile, 0)) }})
	t.run(s, folder, job{name: "back in it", script: "back"})
	must(0, s.Close())
	return t.names, t.times
}

func printScale(folder, only string) {
	var names []string
	var columns [][]time.Duration
	header, rule := "| Milliseconds |", "|---|"
	for _, sh := range shapes {
		for _, n := range sizes {
			if strings.Contains(sh.name, only) {
				var times []time.Duration
				names, times = timeShape(folder, sh, n)
				columns = append(columns, times)
				header, rule = fmt.Sprintf("%s %s %dk |", header, sh.name, n/1000), rule+"--:|"
			}
		}
	}
	fmt.Printf("%s\n%s\n", header, rule)
	for i, name := range names {
		fmt.Printf("| %s |", name)
		for _, times := range columns {
			fmt.Printf(" %.0f |", times[i].Seconds()*1e3)
		}
		fmt.Println()
	}
}
