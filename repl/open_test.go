package repl

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// moreActions are for the systems of a traced run, beside the usual ones.
var moreActions = []string{
	`self.parent.remove_component("B")`, `self.move(map1)`, `self.log.append(struct(x = 1.5, in_ = struct(who = self)))`, `self.parent.remove_child(self.id)`, `[self.parent.remove_child(e.id) for e in self.parent.children[:2]]`,
	`self.log.insert(0, {"at": (now(), 0.5)})`, `self.log.append(self.parent)`,
	`self.log.clear()`, `print(self.n)`, `[e.n for e in self.log if type(e) == "entity"]`, `self.parent.add_child("A", log = [set([1]), b"\xff", 1 << 40, float("nan")])`,
	`self.add_child("B", pooled = True, n = 0)`, `[child.dispose() for child in self.children]`, `self.transfer(self.parent)`,
}

// randomCommands may come at any point of a traced run. Many fail, or go back.
var randomCommands = []string{
	"tick", "tick", "tick 2", "step", "step 4", "next", "finish", "back", "back 3", "goto 1",
	"new A --as hero", "new B --pooled", "component first B", "child first A --id 7", "child first A --id 3", "remove first B",
	"dispose first", "dispose hero", "transfer hero map1", "move hero first", "scene map2 --kind Gate", "set first n=5", "set hero log=[1,(2,)]",
	"publish Ping who=first", "publish Nobody", "change first", "eval limit = 3; other = first", "eval first.log.append(first.log[:])",
	"type A log=[] n=0 x=float32(0.1) --serialize", "type C t=transient({})", "new C", "on C update", "on A load", "on B start: self.n += 2",
	"subscribe Ping --scene Map: print(event.who)", "save first saved.bson", "restore saved.bson map1 --as twin", "config profile et7",
	"expect hazard not-queued", "expect hazard update-before-start", "eval pair = (1, (2, 3)); [].append(1)", "type D", "on D awake",
}

// tracedViews must read the same on a trace as in the live run, also where they fail.
var tracedViews = []string{
	"tree", "tree --format json", "tree --mermaid", "entities", "entities A --format csv", "entities --where n > 1", "types", "types --format json",
	"systems", "events", "stats --format csv", "trace --limit 9", "trace --format json", "trace --kind dispose", "trace --kind publish --tick 1",
	"timeline", "timeline --format json", "hazards", "hazards --format json", "where", "waiting", "leaks",
	"print now(), find('A'), [(e.type, e.id, e.parent, e.scene, e.n, e.log, e.children, e.components) for e in find('B')]",
	"print first.disposed, first.instance", "print first.get_component('B'), first.get_child(7)", "print limit, other", "print pair", "print [1, 2].pop()", "print self, self.n", "print event",
	"print first.lgo", "print @900", "expect first.n > 2", "expect hazard update-before-start", "expect no hazards",
}

// entityViews are tried on each entity.
var entityViews = []string{"show %s", "why %s", "why %s --format json", "history %s", "history %s.n", "history %s.log --format json", "print %s.log"}

// milliseconds is the column of stats that differs from one replay to the next.
var milliseconds = regexp.MustCompile(`(?m),\d+\.\d+$`)

// answer is all that a command shows.
func (x *tester) answer(line string) string {
	x.out.Reset()
	err := x.try(line)
	return milliseconds.ReplaceAllString(x.out.String(), "") + fmt.Sprint(err)
}

// wantSameViews tries every view on a live run and on a trace.
func wantSameViews(t *rapid.T, live, opened *tester) {
	views := slices.Clone(tracedViews)
	numbered := rapid.Int64Range(0, live.target.Subject().Tree.Registered())
	entities := []string{rapid.SampledFrom([]string{"first", "hero", "twin", "map1/A[0]"}).Draw(t, "name")}
	for range 3 {
		entities = append(entities, fmt.Sprint("@", numbered.Draw(t, "entity")))
	}
	for _, entity := range entities {
		for _, view := range entityViews {
			views = append(views, fmt.Sprintf(view, entity))
		}
	}
	// An expression that uses a disposed entity is a hazard in a live run, and so changes the other views.
	isExpression := func(view string) bool {
		return strings.HasPrefix(view, "print") || strings.HasPrefix(view, "expect first")
	}
	others := slices.DeleteFunc(slices.Clone(views), isExpression)
	for _, view := range append(others, slices.DeleteFunc(views, func(view string) bool { return !isExpression(view) })...) {
		if got, want := opened.answer(view), live.answer(view); got != want {
			t.Fatalf("%s gives on the trace:\n%s\nand in the live run:\n%s", view, got, want)
		}
	}
	if got, want := opened.Prompt(), live.Prompt(); got != want {
		t.Fatalf("the prompt is %s on the trace, and %s in the live run", got, want)
	}
}

func TestEveryViewOnATraceEqualsTheLiveRuns(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.jsonl")
	rapid.Check(t, func(t *rapid.T) {
		script := randomScript(t, moreActions...)
		live := newTracingTester(t, path, script...)
		live.Rehearse(nil)
		for _, line := range rapid.SliceOfN(rapid.SampledFrom(randomCommands), 0, 15).Draw(t, "commands") {
			if line != "config profile et7" || !slices.Contains(script, "config profile et8") { // after et8, the order of children depends on who has looked
				_ = live.try(line)
			}
		}
		// A tick writes the descriptions that would otherwise wait for the end of the session.
		live.do("finish", "tick")
		opened := openTester(t, path)
		var move string
		switch rapid.IntRange(0, 3).Draw(t, "position") {
		case 0:
		case 1:
			move = fmt.Sprint("goto ", rapid.Int64Range(0, live.now()).Draw(t, "tick"))
			live.do(move)
			opened.do(move)
		default:
			// The live run counts steps and not calls, so it is asked how far it has gone.
			err := live.try(fmt.Sprint("back ", rapid.IntRange(1, 40).Draw(t, "steps")))
			if pause := live.target.Pause(); err != nil || pause == nil || !pause.Before {
				t.Skip("it has not come to a call")
			}
			opened.do(fmt.Sprint("back ", opened.callCount()-live.callCount()))
		}
		wantSameViews(t, live, opened)
	})
}

func TestATraceHasTheLiveTreeAtEveryStepOfATeardown(t *testing.T) {
	const lists = "print [(e.disposed, e.parent, e.scene, e.children, e.components) for e in [hero] + hero.children + hero.components]"
	for _, profile := range []string{"et6", "et7", "et8"} {
		script := []string{
			"config profile " + profile, "type Unit", "type A n=0 --serialize", "type B --transfer", "scene map1",
			"on A destroy: self.n == 1 and root.add_child('A', pooled = True)", "on Unit destroy",
			"on A deserialize: self.parent.get_component('A').n += 2",
			"on B destroy: self.parent.dispose()",
			"on Unit update: self.get_component('B').dispose() if self.get_component('B') else self.transfer(map1)",
			"new Unit --as hero", "child hero A --pooled --id 9", "child hero A --pooled --id 3", "child hero A n=1 --id 10",
			"component hero A", "component hero B",
			"new Unit --as other", "child other A --count 2", "component other A",
		}
		path := filepath.Join(t.TempDir(), "run.jsonl")
		if err := newTracingTester(t, path, append(script, "tick")...).Close(); err != nil {
			t.Fatal(err)
		}
		live, opened := newTester(t, script...), openTester(t, path)
		opened.do("goto 0")
		live.do("step")
		steps := 0
		for ; live.target.Pause() != nil; steps++ {
			opened.do("step")
			views := []string{"tree", "tree --format json", "show hero", "show root"}
			if steps < 7 { // later the hero is gone
				views = append(views, lists)
			}
			for _, view := range views {
				if got, want := opened.answer(view), live.answer(view); got != want {
					t.Fatalf("%s, step %d: %s gives on the trace:\n%s\nand in the live run:\n%s", profile, steps, view, got, want)
				}
			}
			live.do("step")
			if live.now() > 1 {
				break
			}
		}
		if steps < 12 {
			t.Errorf("%s: there were only %d steps", profile, steps)
		}
	}
}

func (x *tester) callCount() (calls int64) {
	for _, cost := range x.target.Subject().History.Costs() {
		calls += cost.Calls
	}
	return calls
}
