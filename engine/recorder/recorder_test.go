package recorder_test

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/recorder"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
)

const game = `entity("Unit", fields = {"Hp": 5, "Log": []})
entity("Bag")

def burn(self):
    self.Hp -= 4
    self.Log.append(now())
    if self.Hp < 0:
        publish("Died", hp = self.Hp)
        self.dispose()

def mourn(event):
    fail("boom")

system("Unit", "update", burn)
subscribe("Died", mourn)
`

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// host gives the game as the text of every file.
type host struct{}

func (host) Read(string) (string, error)         { return game, nil }
func (host) Print(string)                        {}
func (host) Poll(bool) error                     { return nil }
func (host) Entity(int64) (engine.Entity, error) { return engine.Entity{}, errors.ErrUnsupported }

// A fixture is a recorded world that has loaded the game.
type fixture struct {
	*recorder.Recorder
	world   *engine.World
	scripts *script.Runtime
	// events describes those that have come since the last check.
	events []string
}

// newFixture lets prepare, which may be nil, set up the recorder before anything happens.
func newFixture(prepare func(*recorder.Recorder)) *fixture {
	world, err := engine.New(engine.Options{Logger: slog.New(slog.DiscardHandler)})
	check(err)
	f := &fixture{world: world, scripts: script.New(world, host{})}
	f.Recorder = recorder.Watch(world, f.scripts)
	f.History.Listen(f.note)
	if prepare != nil {
		prepare(f.Recorder)
	}
	check(f.scripts.Load(script.File{Module: "game", Path: "game.star"}))
	return f
}

func (f *fixture) note(e *trace.Event) {
	text := strings.Repeat(">", int(e.Depth)) + e.Kind.String()
	switch {
	case e.Kind == trace.Return || e.Kind == trace.PassBegan || e.Kind == trace.PassEnded:
		return
	case e.Kind == trace.Call:
		text += " " + e.System.Name
	case e.Kind == trace.SystemInstalled:
		text += " " + e.Installed.Name
	case e.Kind == trace.TypeDefined:
		text += " " + e.Type.Name
	case e.Name != "":
		text += " " + e.Name
	case !e.Entity.IsNobody():
		text += fmt.Sprintf(" @%d", e.Entity.Number)
	}
	if e.Detail != nil && e.At.File == "game.star" {
		text += fmt.Sprintf(" at %d", e.At.Line)
	}
	f.events = append(f.events, text)
}

func (f *fixture) eval(code string) {
	at := source.Place{File: "test", Line: 1}
	f.SetCommand(trace.Command{Text: code, Source: at})
	check(f.scripts.Eval(script.Code{Text: code, At: at}))
}

func (f *fixture) wantEvents(t *testing.T, wanted string) {
	t.Helper()
	want(t, "the events", strings.Join(f.events, ", "), wanted)
	f.events = nil
}

func want(t *testing.T, what string, got any, wanted string) {
	t.Helper()
	if text := fmt.Sprint(got); text != wanted {
		t.Errorf("%s:\n got: %s\nwant: %s", what, text, wanted)
	}
}

const addHero = `hero = root.add_child("Unit", Hp = 1); hero.add_component("Bag")`

func TestWithoutAFileOnlyWhatAHistoryNeedsIsSent(t *testing.T) {
	f := newFixture(nil)
	f.eval(addHero)
	f.wantEvents(t, "command, create @1, write Hp, create @2")
	check(f.world.Tick())
	f.wantEvents(t, "call burn, >write Hp, >write Log, >publish Died at 8, >call mourn, >error, >dispose @1 at 9, >dispose @2 at 9")
	want(t, "the bag's death", f.History.Life(f.Tree.Find(2).Who()).Death, "burn (update of Unit @1, game.star:9)")

	f.Stop()
	f.eval(addHero)
	f.wantEvents(t, "")
}

func TestACompleteRecordingDescribesEverything(t *testing.T) {
	f := newFixture((*recorder.Recorder).Complete)
	f.Describe()
	f.wantEvents(t, "tables, type Scene, type Unit, type Bag, topic Died, variable burn, variable mourn, system burn, system mourn")
	f.eval(addHero)
	f.wantEvents(t, "command, create @1, write Hp, create @2, variable hero")
	want(t, "the facts", f.Facts(), "6")
	check(f.world.Tick())
	f.wantEvents(t, "tick_began, call burn, >write Hp at 5, >write Log at 6, >publish Died at 8, >call mourn, >error, "+
		">dispose @1 at 9, >dispose @2 at 9, >destroyed @2, >unlink @2, >destroyed @1, release, tick_ended")
}

func TestTablesAreDescribedAgainOnlyWhenASystemIsReplaced(t *testing.T) {
	f := newFixture((*recorder.Recorder).Complete)
	f.Describe()
	f.events = nil
	giveBagASystem := func() {
		check(f.scripts.On(f.world.Tools().Type("Bag"), []engine.Phase{engine.Update}, script.Code{Text: "pass", At: source.Place{File: "test", Line: 1}}))
	}
	giveBagASystem()
	f.Describe()
	f.wantEvents(t, "system bag_update")
	giveBagASystem()
	giveBagASystem()
	f.Describe()
	f.wantEvents(t, "tables, type Scene, type Unit, type Bag, topic Died, system burn, system bag_update, system mourn")
}

func describe(tree trace.Tree) (text string) {
	for n := range tree.Nodes(trace.AnyType) {
		text += fmt.Sprintln(n.Who(), n.Name(), n.Role(), trace.WhoIs(n.Parent()), n.ChildCount(), n.Queued(trace.Update), n.Values(trace.AllValues))
	}
	return text + fmt.Sprint(tree.Now(), tree.Len(), tree.Registered(), tree.Counts("Unit"), trace.TypeNames(tree), trace.HandledTopics(tree))
}

func TestAMirrorOfACompleteRecordingShowsTheLiveTree(t *testing.T) {
	mirror := trace.NewMirror()
	f := newFixture(func(r *recorder.Recorder) {
		r.Complete()
		r.History.Listen(mirror.Apply)
	})
	f.eval(addHero + `; root.add_child("Unit").add_component("Bag")`)
	f.scripts.Name(recorder.EntityOf(f.Tree.Find(3)), "survivor")
	check(f.world.Tick())
	const wanted = `Scene @0  scene nobody 1 false [{Name "root"} {Kind "Process"}]
Unit @3 survivor child Scene @0 0 true [{Hp 1} {Log [1]}]
Bag @4  component Unit @3 0 false []
1 3 5 {2 1} [Scene Unit Bag] [Died]`
	want(t, "the live tree", describe(f.Tree), wanted)
	want(t, "the mirror", describe(mirror), wanted)
}

func TestTheTreeFindsOnlyTheLastDisposedEntities(t *testing.T) {
	f := newFixture(nil)
	f.SetCapacity(1)
	f.eval(`[root.add_child("Unit").dispose() for _ in range(2)]`)
	check(f.world.Tick())
	_, err := trace.LookupNumber(f.Tree, 1)
	want(t, "the first", err, "@1 is disposed")
	last := f.Tree.Find(2)
	want(t, "the last", last.Who(), "Unit @2")
	if _, found := last.Get("Hp"); found || len(f.Hazards.Found()) > 0 {
		t.Errorf("looking at it finds a field (%v) or hazards (%v)", found, f.Hazards.Found())
	}
}

func TestExcerpt(t *testing.T) {
	for text, wanted := range map[string]string{
		"def f(self):\r\n\tpass \r\nx = 1": "def f(self):\n    pass",
		"def f(self):\n a\n\n b":           "def f(self):\n a",
		"def f(self):\n a\n b\n c\n d":     "def f(self):\n a\n b\n c",
	} {
		lines := strings.Split(text, "\n")
		got := recorder.Excerpt(&trace.System{Source: source.Place{Line: 1}}, func(at source.Place) (string, bool) { return lines[at.Line-1], true })
		want(t, text, got, wanted)
	}
}
