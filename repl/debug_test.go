package repl

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

var randomActions = []string{
	`0`, `self.add_child("A")`, `root.add_child("B", pooled = True)`, `self.dispose()`, `publish("Ping", who = self, log = self.log * 30)`,
	`fail("boom")`, `after(2, root.add_child, "A")`, `self.change()`, `self.log.append(now())`, `self.add_component("B")`,
	`self.transfer(map1)`, `self.parent.dispose()`,
	`spawn(nap, self)`, `spawn(nap, self)`, `spawn(queue_up, self, self.n % 2)`, `spawn(queue_up, self, self.n % 2)`, `spawn(join, self)`,
	`timer(150, root.add_child, "B")`, `timer(100, self.change, repeat = True)`, `post(spawn, nap, self)`, `spawn(publish_async, "Pong")`,
}

// coroutines defines the functions that the random actions spawn.
var coroutines = []string{
	`eval def nap(e): sleep(100); e.n += 1; sleep(200); e.add_child("B")`,
	`eval def queue_up(e, key): first = lock(key, 300); sleep(100); second = lock(1 - key, 200); e.n += 1; first.release()`,
	`eval def join(e): wait_any([spawn(nap, e), future()]); e.dispose(); future().wait()`,
	`subscribe Pong: sleep(100); root.add_child("A")`,
}

// randomScript draws the definitions and first entities of a run that is sure to end.
func randomScript(t *rapid.T, moreActions ...string) []string {
	lines := []string{
		"config queue " + rapid.SampledFrom([]string{"drain", "counted", "ring", "safe"}).Draw(t, "queue"),
		"config profile " + rapid.SampledFrom([]string{"et6", "et7", "et8"}).Draw(t, "profile"),
		"config coroutines 30", "config callbacks 30", "config generations 4", "config nesting 5", "config entities 40",
		"type A n=0 log=[] --serialize", "type B n=0 log=[] --transfer", "scene map1", "subscribe Ping: event.who.n += 1",
	}
	lines = append(lines, coroutines...)
	for _, typ := range []string{"A", "B"} {
		for _, phase := range []string{"awake", "start", "update", "late_update", "change", "destroy", "deserialize"} {
			if rapid.IntRange(0, 2).Draw(t, "has") > 0 {
				lines = append(lines, fmt.Sprintf("on %s %s: self.n += 1; [%s for _ in range(int(self.n %% %d == 0))]",
					typ, phase, rapid.SampledFrom(slices.Concat(randomActions, moreActions)).Draw(t, "action"), rapid.IntRange(1, 4).Draw(t, "every")))
			}
		}
	}
	return append(lines, "new A --as first", "new B --pooled", "new A --count 2")
}

var randomMoves = []string{
	"step", "step 3", "step 7", "next", "finish", "continue", "back", "back 4", "tick", "goto 0", "goto 1", "goto 2",
	"break A", "break B update if self.n % 2", "break Ping", "break hazard", "watch first.n", "watch first.log", "delete all",
	"tree", "queues", "waiting", "where", "why first", "history first.n", "timeline", "stats", "entities --where n > 1",
}

func TestDebuggingNeverChangesWhatHappens(t *testing.T) {
	const last = 5
	rapid.Check(t, func(t *rapid.T) {
		script := randomScript(t)
		plain, debugged := newTester(t, script...), newTester(t, script...)
		for _, move := range rapid.SliceOfN(rapid.SampledFrom(randomMoves), 1, 25).Draw(t, "moves") {
			_ = debugged.try(move) // such as goto a tick that is yet to come
			// It may have gone back into the script, whose later lines are then forgotten.
			if forgotten := debugged.forgottenOf(script); len(forgotten) > 0 {
				debugged.do("delete all", "finish")
				debugged.do(forgotten...)
			}
		}
		debugged.do("delete all", "finish")
		for _, x := range []*tester{debugged, plain} {
			for goal := max(debugged.now(), last); x.now() < goal; {
				x.do(fmt.Sprint("tick ", goal-x.now()))
			}
		}
		if got, want := debugged.state(), plain.state(); got != want {
			t.Fatalf("the debugged run:\n%s\nthe plain one:\n%s", got, want)
		}
	})
}

// forgottenOf returns the last lines of a script, as far as they are no longer part of the run.
func (x *tester) forgottenOf(script []string) []string {
	exported, err := x.model().Export("run.et")
	if err != nil {
		x.t.Fatalf("%v", err)
	}
	for line := range strings.SplitSeq(string(exported.Content), "\n") {
		if len(script) > 0 && line == script[0] {
			script = script[1:]
		}
	}
	return script
}

func TestBackUndoesAStep(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := newTester(t, randomScript(t)...)
		x.do(rapid.SliceOfN(rapid.SampledFrom([]string{"step", "step 5", "next", "tick"}), 0, 4).Draw(t, "moves")...)
		before := x.state()
		x.do(rapid.SampledFrom([]string{"step", "next"}).Draw(t, "step"))
		if !x.target.Paused() {
			return
		}
		x.do("back")
		if x.state() != before {
			t.Fatalf("got:\n%s\nwant:\n%s", x.state(), before)
		}
	})
}

// places drops the files and lines, which differ between a run and its export.
var places = regexp.MustCompile(`(test|[^\s(",]*out\.et):\d+`)

func TestExportReproducesTheRun(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.et")
	moves := slices.Concat(randomMoves, []string{"set first n=2", "set first n=7", "new B", "eval first.n += 1; 1 // 0", "dispose first"})
	rapid.Check(t, func(t *rapid.T) {
		x := newTester(t, randomScript(t)...)
		for _, move := range rapid.SliceOfN(rapid.SampledFrom(moves), 1, 20).Draw(t, "moves") {
			_ = x.try(move) // such as new while paused
		}
		x.do("export " + path)
		again := newTester(t, "source "+path)
		if got, want := places.ReplaceAllString(again.state(), ""), places.ReplaceAllString(x.state(), ""); got != want {
			t.Fatalf("the export gives:\n%s\nthe run:\n%s", got, want)
		}
	})
}

func TestARerunOfUneditedCodeReproducesTheRun(t *testing.T) {
	moves := slices.Concat(randomMoves, []string{"set first n=2", "new B", "eval first.n += 1; 1 // 0", "dispose first", "print 1"})
	rapid.Check(t, func(t *rapid.T) {
		x := newTester(t, randomScript(t)...)
		for _, move := range rapid.SliceOfN(rapid.SampledFrom(moves), 1, 20).Draw(t, "moves") {
			_ = x.try(move) // such as new while paused
		}
		want := x.state()
		x.do("rerun")
		if got := x.state(); got != want {
			t.Fatalf("the rerun gives:\n%s\nthe run:\n%s", got, want)
		}
	})
}

func TestExportExpectsTheFailureOfAResumedCommand(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.et")
	x := newTester(t, "type A n=0", "new A --as first", "dispose first", "break hazard", "eval first.n += 1")
	if err := x.try("step"); err == nil {
		t.Fatal("the resumed command has not failed")
	}
	x.do("export " + path)
	if again := newTester(t, "source "+path); again.target.Paused() {
		t.Error("the export has not finished the command")
	}
}

// settledGoroutines leaves out the timer of Starlark's limits, which runs for a moment now and then.
func settledGoroutines() int {
	least := runtime.NumGoroutine()
	for range 3 {
		time.Sleep(3 * time.Millisecond)
		least = min(least, runtime.NumGoroutine())
	}
	return least
}

func TestLeavingAPauseLeaksNoGoroutine(t *testing.T) {
	before := settledGoroutines()
	for _, leave := range []string{"reset", "back", "goto 0", "quit"} {
		x := newTester(t, "type A", "on A awake", `on A update: self.add_child("A")`, "new A", "step 2")
		if !x.target.Paused() || settledGoroutines() != before+1 {
			t.Fatalf("there are %d goroutines while paused, and were %d", runtime.NumGoroutine(), before)
		}
		if err := x.try(leave); leave == "quit" && errors.Is(err, ErrQuit) || leave == "back" {
			_ = x.Close()
		}
		if got := settledGoroutines(); got != before {
			t.Errorf("%s left %d goroutines, from %d", leave, got, before)
		}
	}
}

func TestCoroutinesLeakNoGoroutine(t *testing.T) {
	before := settledGoroutines()
	for _, leave := range []string{"reset", "back 251", "quit"} {
		x := newTester(t, "type A", "new A", "eval [spawn(sleep, 100 * (1 + i % 2)) for i in range(200)]", "step 50")
		if got := settledGoroutines(); !x.target.Paused() || got < before+151 {
			t.Fatalf("there are %d goroutines while paused, and were %d", got, before)
		}
		if err := x.try(leave); errors.Is(err, ErrQuit) {
			_ = x.Close()
		}
		if got := settledGoroutines(); got > before {
			t.Errorf("%s left %d goroutines, from %d", leave, got, before)
		}
	}
}

func TestInterruptedCommandReplaysToTheSamePoint(t *testing.T) {
	for _, endless := range []string{"tick", "eval spin(hero)", "new B --count 9000000"} {
		x := newTester(t, "config steps 1000000000000", "type A n=0", "type B", "on B destroy",
			"eval def bump(e): e.n += 1", "eval def spin(e): [e for _ in range(1 << 60) if bump(e)]", "on A update: spin(self)", "new A --as hero")
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Millisecond)
		if err := x.Execute(ctx, Line{Text: endless}); !errors.Is(err, ErrInterrupted) {
			t.Fatalf("%s: %v", endless, err)
		}
		cancel()
		x.do("on A update")
		want := x.do("print now(), hero.n, len(find('B'))")
		if got := x.do("step", "back", "print now(), hero.n, len(find('B'))"); !strings.HasSuffix(got, want) {
			t.Errorf("%s: after a replay %s, and before it %s", endless, got, want)
		}
	}
}

func TestInterruptedRerunLeavesTheRun(t *testing.T) {
	x := newTester(t, "type A n=0", "on A update: self.n += 1", "new A --count 1000", "tick 200")
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
	defer cancel()
	if err := x.Execute(ctx, Line{Text: "rerun"}); !errors.Is(err, ErrInterrupted) {
		t.Fatal(err)
	}
	x.do("expect (now(), @1.n) == (200, 200)")
}

func TestInterruptedReplayLeavesTheRun(t *testing.T) {
	x := newTester(t, "type A n=0", "on A update: self.n += 1", "new A --count 1000", "tick 200")
	ctx, cancel := context.WithCancel(t.Context())
	old := x.model().World()
	time.AfterFunc(time.Millisecond, cancel)
	if err := x.Execute(ctx, Line{Text: "back"}); !errors.Is(err, ErrInterrupted) || x.model().World() != old {
		t.Fatalf("got %v", err)
	}
	x.do("expect @1.n == 200")
}

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryStaysFlatUnderChurn(t *testing.T) {
	x := newTester(t, "config queue ring", "config records 1000", "type A n=0", "on A start,load", "subscribe Ping",
		`on A update: self.n += 1; root.add_child("A", pooled = now() % 2 == 0, n = 0); publish("Ping"); self.dispose()`,
		`eval def again(f): after(1, f, f)`, "eval again(again)", "new A --count 3", "tick 3000")
	before := liveHeap()
	x.do("tick 30000")
	if grown := liveHeap() - before; grown > 100<<10 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
	if out := x.do("why root/A[0]", "trace --tick 1"); !strings.Contains(out, "older than what is kept") || !strings.Contains(out, "no longer kept") {
		t.Errorf("it does not say what it has forgotten:\n%s", out)
	}
}
