package repl

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// A gameWriter writes the recording of a made-up game twice: as it happened, and with its repeats folded.
type gameWriter struct {
	t             *rapid.T
	plain, folded strings.Builder
	entities      int
}

// A madeUpFiber has the entities that its update pass visits.
type madeUpFiber struct {
	id, tick int
	queue    []int
	// previous holds those that the last tick visited.
	previous []int
}

func (g *gameWriter) both(format string, args ...any) {
	fmt.Fprintf(&g.plain, format+"\n", args...)
	fmt.Fprintf(&g.folded, format+"\n", args...)
}

func (f *madeUpFiber) line(kind, keys string) string {
	return fmt.Sprintf(`{"kind":%q,"fiber":%d,"tick":%d,%s}`, kind, f.id, f.tick, keys)
}

func (f *madeUpFiber) visit(entity int) string {
	typeName := [...]string{"Game.Unit", "Game.Bullet"}[entity%2]
	return f.line("call", fmt.Sprintf(`"phase":"update","system":"%sUpdate","type":%q,"entity":%d`, typeName, typeName, entity))
}

// create happens at that depth.
func (g *gameWriter) create(f *madeUpFiber, depth int) {
	g.entities++
	typeName := [...]string{"Game.Unit", "Game.Bullet"}[g.entities%2]
	g.both("%s", f.line("create", fmt.Sprintf(`"depth":%d,"type":%q,"entity":%d,"by":"Game.Maker.Make","source":"Maker.cs:7"`, depth, typeName, g.entities)))
	f.queue = append(f.queue, g.entities)
}

// quietTicks visit just who the last one did.
func (g *gameWriter) quietTicks(f *madeUpFiber, ticks int) {
	for i := range ticks {
		f.tick++
		if i == 0 {
			fmt.Fprintln(&g.folded, f.line("repeat", fmt.Sprintf(`"ticks":%d`, ticks)))
		}
		for _, entity := range f.previous {
			fmt.Fprintln(&g.plain, f.visit(entity))
		}
	}
}

// busyTick visits the queue, and some of its calls do something.
func (g *gameWriter) busyTick(f *madeUpFiber) {
	f.tick++
	visited := slices.Clone(f.queue)
	from, same := 0, 0
	flush := func() {
		if same > 0 {
			fmt.Fprintln(&g.folded, f.line("same", fmt.Sprintf(`"from":%d,"calls":%d`, from, same)))
		}
		same = 0
	}
	for _, entity := range visited {
		fmt.Fprintln(&g.plain, f.visit(entity))
		index := slices.Index(f.previous, entity)
		if index != from+same {
			flush()
			from = index
		}
		if index >= 0 {
			same++
		} else {
			fmt.Fprintln(&g.folded, f.visit(entity))
		}
		if action := rapid.IntRange(0, 7).Draw(g.t, "action"); action < 3 {
			flush()
			from = index + 1
			g.act(f, entity, action)
		}
	}
	flush()
	f.previous = visited
}

func (g *gameWriter) act(f *madeUpFiber, entity, action int) {
	switch {
	case action == 0:
		g.create(f, 1)
	case action == 1 && len(f.queue) > 1:
		g.both("%s", f.line("dispose", fmt.Sprintf(`"depth":1,"entity":%d`, entity)))
		f.queue = slices.DeleteFunc(f.queue, func(other int) bool { return other == entity })
	default:
		g.both("%s", f.line("call", fmt.Sprintf(`"depth":1,"phase":"timer","system":"Game.Alarm","entity":%d`, entity)))
	}
}

func drawGame(t *rapid.T) *gameWriter {
	g := &gameWriter{t: t}
	g.both(`{"kind":"header","format":1,"origin":"probe"}`)
	fibers := []*madeUpFiber{{id: -1}, {id: 6}}
	for _, f := range fibers {
		for range 3 {
			g.create(f, 0)
		}
		g.busyTick(f)
	}
	for range rapid.IntRange(1, 10).Draw(t, "stretches") {
		f := rapid.SampledFrom(fibers).Draw(t, "fiber")
		g.busyTick(f)
		if slices.Equal(f.queue, f.previous) {
			g.quietTicks(f, rapid.IntRange(1, 4).Draw(t, "quiet"))
		}
	}
	return g
}

var gameMoves = []string{
	"goto 0", "goto 1", "goto 3", "goto 5", "goto start", "goto end", "step", "step 2", "step 9", "next", "finish", "tick", "tick 3", "back", "back 7",
	"previous", "continue", "rewind", "fibers 6", "fibers -1", "break Unit update", "break @2", "break Bullet if self.instance > 4", "break --call 20", "delete all",
}

var gameViews = []string{
	"where", "tree", "stats", "trace --limit 7", "trace --format csv", "trace --type Unit --tick 2..4 --limit 3", "history @2", "timeline", "timeline --entity @5",
	"why @7", "breakpoints", "fibers",
}

func TestFoldingChangesNoViewAndNoMotion(t *testing.T) {
	folder := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		game := drawGame(t)
		open := func(name, content string) *tester {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
			x := openTester(t, filepath.Join(folder, name))
			x.do("fibers 6")
			return x
		}
		plain, folded := open("plain.jsonl", game.plain.String()), open("folded.jsonl", game.folded.String())
		for _, line := range append(rapid.SliceOfN(rapid.SampledFrom(gameMoves), 0, 12).Draw(t, "moves"), gameViews...) {
			if got, want := folded.answer(line)+folded.Prompt(), plain.answer(line)+plain.Prompt(); got != want {
				t.Fatalf("%s gives when folded:\n%s\nand otherwise:\n%s\n%s", line, got, want, &game.folded)
			}
		}
	})
}
