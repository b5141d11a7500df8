package repl

import (
	"fmt"
	"io"
	"testing"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/etctl/etctl/repl/view"
)

const (
	benchUpdate   = "self.X += self.VX; self.Y += self.VY"
	benchEntities = 10_000
)

// A bareBody is the least that Starlark needs to run benchUpdate.
type bareBody struct {
	starlark.NoneType
	x, y, vx, vy starlark.Value
}

func (b *bareBody) field(name string) *starlark.Value {
	switch name {
	case "X":
		return &b.x
	case "Y":
		return &b.y
	case "VX":
		return &b.vx
	}
	return &b.vy
}

func (b *bareBody) AttrNames() []string                      { return nil }
func (b *bareBody) Attr(name string) (starlark.Value, error) { return *b.field(name), nil }

func (b *bareBody) SetField(name string, v starlark.Value) error {
	*b.field(name) = v
	return nil
}

func BenchmarkStarlarkCall(b *testing.B) {
	thread := new(starlark.Thread)
	globals, err := starlark.ExecFileOptions(&syntax.FileOptions{}, thread, "bare", "def update(self): "+benchUpdate, nil)
	if err != nil {
		b.Fatal(err)
	}
	bodies := make([]bareBody, benchEntities)
	for i := range bodies {
		bodies[i] = bareBody{x: starlark.Float(0), y: starlark.Float(0), vx: starlark.Float(1), vy: starlark.Float(2)}
	}
	update, args := globals["update"], make(starlark.Tuple, 1)
	measure(b, benchEntities, func() {
		for i := range bodies {
			args[0] = &bodies[i]
			if _, err := starlark.Call(thread, update, args, nil); err != nil {
				b.Fatal(err)
			}
		}
	})
}

// BenchmarkStarlarkUpdate is what etctl run does by default: it traces, looks
// for hazards, and shows the calls.
func BenchmarkStarlarkUpdate(b *testing.B) {
	benchTicks(b, "on Body update: "+benchUpdate)
}

// BenchmarkStarlarkResume does the same work in coroutines that sleep from tick to tick.
func BenchmarkStarlarkResume(b *testing.B) {
	benchTicks(b, "eval def drift(self):\n while sleep(100): "+benchUpdate, "on Body awake: spawn(drift, self)")
}

// BenchmarkStarlarkFrame is the engine's BenchmarkFrame without its churn. An item is one tick of one unit.
func BenchmarkStarlarkFrame(b *testing.B) {
	const ticks = 16 // in which each buff ends once
	run := benchSession(b)
	run("config queue ring", "load testdata/frame.star", "scene map1 --kind Map")
	run(fmt.Sprintf(`eval for _ in range(%d): map1.add_child("Unit")`, benchEntities), "tick 20")
	measure(b, ticks*benchEntities, func() { run(fmt.Sprint("tick ", ticks)) })
}

// BenchmarkCoroutines times each use of them, in a usual number and in ten times that.
func BenchmarkCoroutines(b *testing.B) {
	for _, use := range []struct {
		name, function string
		// before is run once, and each is what is timed.
		before, each []string
	}{
		{"Spawn", "sleep(100)", nil, []string{"eval start()", "tick 2"}},
		{"Sleep", "while sleep(100): pass", []string{"eval start()"}, []string{"tick"}},
		{"Lock", "held = lock(i // 10); sleep(100); held.release()", nil, []string{"eval start()", "tick 12"}},
		{"Future", "done = future(); timer(100, done.set); done.wait()", nil, []string{"eval start()", "tick 2"}},
		{"Back", "while sleep(100): pass", []string{"eval start()"}, []string{"tick", "back"}},
	} {
		for _, count := range []int{benchEntities, 10 * benchEntities} {
			b.Run(fmt.Sprintf("%s/%dk", use.name, count/1000), func(b *testing.B) {
				run := benchSession(b)
				run("eval def work(i):\n "+use.function, fmt.Sprintf("eval def start():\n for i in range(%d): spawn(work, i)", count))
				run(use.before...)
				measure(b, count, func() { run(use.each...) })
			})
		}
	}
}

// benchTicks takes the commands that give each Body its work.
func benchTicks(b *testing.B, work ...string) {
	run := benchSession(b)
	run("type Body X=0.0 Y=0.0 VX=1.0 VY=2.0")
	run(work...)
	run(fmt.Sprint("new Body --count ", benchEntities), "tick 20")
	measure(b, benchEntities, func() { run("tick") })
}

// benchSession starts a session as etctl run does, and returns the function that runs commands in it.
func benchSession(b *testing.B) (run func(lines ...string)) {
	s, err := NewSession(&view.Console{Printer: &view.Printer{Out: io.Discard, Err: io.Discard}, Limit: view.DefaultLimit}, Options{})
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = s.Close() })
	return func(lines ...string) {
		for _, line := range lines {
			if err := s.Execute(b.Context(), Line{Text: line}); err != nil {
				b.Fatal(err)
			}
		}
	}
}

// measure repeats work that handles that many items.
func measure(b *testing.B, items int, work func()) {
	b.ReportAllocs()
	for b.Loop() {
		work()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*items), "ns/item")
}
