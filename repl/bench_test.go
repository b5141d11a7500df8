package repl

import (
	"fmt"
	"io"
	"slices"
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
	for b.Loop() {
		for i := range bodies {
			args[0] = &bodies[i]
			if _, err := starlark.Call(thread, update, args, nil); err != nil {
				b.Fatal(err)
			}
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*benchEntities), "ns/item")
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

// benchTicks takes the commands that give each Body its work.
func benchTicks(b *testing.B, work ...string) {
	s, err := NewSession(&view.Console{Printer: &view.Printer{Out: io.Discard, Err: io.Discard}, Limit: view.DefaultLimit}, Options{})
	b.Cleanup(func() { _ = s.Close() })
	run := func(line string) {
		if err == nil {
			err = s.Execute(b.Context(), Line{Text: line})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	for _, line := range slices.Concat([]string{"type Body X=0.0 Y=0.0 VX=1.0 VY=2.0"}, work, []string{fmt.Sprint("new Body --count ", benchEntities), "tick 20"}) {
		run(line)
	}
	for b.Loop() {
		run("tick")
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*benchEntities), "ns/item")
}
