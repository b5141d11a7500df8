package repl

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// seedRuns write the traces that FuzzOpen starts from. Each is short, so that a mutation is likely to matter.
var seedRuns = [][]string{
	{
		"type A n=0 log=[]", "type B", `on A update: self.n += 1; self.log.append(self.add_child("B")); publish("Ping", who = self)`, "on B start,update",
		`subscribe Ping: after(1, event.who.dispose); print("ping"); fail("boom")`, "new A --as first", "tick 2", "back 2", "set first n=5", "finish",
	},
	{
		`type A n=0 log={"a":set([1,2,3])}`, "on A awake: self.log['b'] = [self.n]", "new A --pooled --as first", "set first n=1",
		`eval first.log["a"].remove(2); first.log["b"].pop(); first.log.pop("a")`, "dispose first", "new A --pooled", "on A update", "tick",
	},
	{
		"type A log=transient([]) --serialize --transfer", "type B", "scene map1", "new A --as first", "component first A", "component first B",
		"child first A", "transfer first map1", "move first root", "eval limit = 3",
	},
	{
		"config nesting 3", "config generations 2", "type A", "on A change: self.change()", `on A update: root.add_child("A")`,
		"new A --as first", "change first", "tick", "reset", "type A", `on A destroy: self.add_child("A")`, "new A", "dispose @1",
	},
}

// fuzzedMotions go in both directions, with and without breakpoints.
var fuzzedMotions = []string{
	"back 2", "previous", "goto start", "step 2", "next", "finish", "tick", "goto 1",
	"break A if n > 0", "break @2", "break Ping", "break hazard", "watch @1.n", "watch @1.log", "rewind", "goto 0", "continue", "continue", "goto end", "rewind",
}

func seedTrace(f *testing.F, lines []string) string {
	path := filepath.Join(f.TempDir(), "seed.jsonl")
	newTracingTester(f, path, lines...)
	text, err := os.ReadFile(path)
	if err != nil {
		f.Fatal(err)
	}
	return string(text)
}

// editLines takes each three bytes as an edit: what to do, and two places. Unlike
// a change of bytes, these leave the lines valid JSON, and so get past the reader.
func editLines(text string, edits []byte) string {
	lines := strings.Split(text, "\n")
	for edit := range slices.Chunk(edits[:len(edits)/3*3], 3) {
		i, j := int(edit[1])%len(lines), int(edit[2])%len(lines)
		switch edit[0] % 5 {
		case 0:
			lines[i] = ""
		case 1:
			lines[i], lines[j] = lines[j], lines[i]
		case 2:
			lines = slices.Insert(lines, j, lines[i])
		case 3: // leave out a key
			members := strings.Split(lines[i], `,"`)
			k := int(edit[2]) % len(members)
			members[k] = "unknown_" + members[k]
			lines[i] = strings.Join(members, `,"`)
		default: // of two equal keys, the last counts
			key := []string{"tick", "depth", "entity", "parent", "number", "facts"}[edit[2]%6]
			lines[i] = strings.TrimSuffix(lines[i], "}") + fmt.Sprintf(`,%q:%d}`, key, edit[2]/6%6)
		}
	}
	return strings.Join(lines, "\n")
}

// FuzzOpen covers the reader, the mirror, the hazards, and every view and motion on what they make of a damaged trace.
func FuzzOpen(f *testing.F) {
	for _, lines := range seedRuns {
		text := seedTrace(f, lines)
		f.Add(text, []byte{})
		f.Add(text, []byte{0, 0, 0}) // without its header
	}
	views := slices.Clone(tracedViews)
	for _, view := range entityViews {
		views = append(views, fmt.Sprintf(view, "@1"), fmt.Sprintf(view, "@2"))
	}
	path := filepath.Join(f.TempDir(), "mutated.jsonl") // each fuzzing process has its own
	f.Fuzz(func(t *testing.T, text string, edits []byte) {
		text = editLines(text, edits)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		x := &tester{t: t}
		session, err := Open(context.Background(), x.newConsole(), path, 0)
		if err != nil {
			return
		}
		x.Session = session
		for _, line := range slices.Concat(views, fuzzedMotions[:1], views, fuzzedMotions[1:], views) {
			if err := x.try(line); err != nil && strings.Contains(err.Error(), "etctl has a fault") {
				t.Fatalf("%s: %v\n%s", line, err, text)
			}
		}
	})
}
