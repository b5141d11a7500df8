package script_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/trace"
)

// viewedTrace ends in a handler, inside the hero's update.
const viewedTrace = `{"kind":"header","format":1,"origin":"model"}
{"kind":"type","type":"Unit","fields":[{"name":"Hp","default":10},{"name":"Log","default":[]}]}
{"kind":"system","type":"Unit","phase":"update","system":"think","number":1}
{"kind":"handler","event":"Hit","system":"on_hit","number":2}
{"kind":"create","type":"Unit","entity":1,"parent":0,"id":"70"}
{"kind":"name","entity":1,"name":"hero"}
{"kind":"create","type":"Bag","entity":2,"parent":1,"component":true}
{"kind":"create","type":"Unit","entity":3,"parent":0}
{"kind":"dispose","entity":3}
{"kind":"destroyed","entity":3}
{"kind":"release"}
{"kind":"variable","name":"limit","value":3}
{"kind":"variable","name":"helper","value":{"opaque":"a function"}}
{"kind":"call","tick":4,"number":1,"entity":1}
{"kind":"write","tick":4,"depth":1,"entity":1,"field":"Log","value":[{"entity":"Bag @2"},{"tuple":[1,2.5]},{"set":[1]},{"dict":[["a",null]]}]}
{"kind":"call","tick":4,"depth":1,"number":2,"scene":0,"values":[["damage",7]]}`

// A moment is the end of viewedTrace.
type moment struct {
	mirror *trace.Mirror
	calls  []trace.Event
}

func (m *moment) Mirror() *trace.Mirror    { return m.mirror }
func (m *moment) OpenCalls() []trace.Event { return m.calls }

func newViewer() (*script.Viewer, *moment) {
	m := &moment{mirror: trace.NewMirror()}
	for _, e := range must(trace.Read(strings.NewReader(viewedTrace))).Runs[0] {
		m.mirror.Apply(&e)
		if e.Kind == trace.Call {
			m.calls = append(m.calls, e)
		}
	}
	return must(script.NewViewer(m, host{})), m
}

// viewed is the text of an expression's value, or else of its error.
func viewed(v *script.Viewer, expression string) string {
	_, text, err := v.Value(typedCode(expression))
	if err != nil {
		return "error: " + strings.TrimPrefix(err.Error(), "test:1: ")
	}
	return text
}

func TestAViewerEvaluatesOnATrace(t *testing.T) {
	v, _ := newViewer()
	for _, c := range [][2]string{
		{`now(), limit`, `(4, 3)`},
		{`hero.Hp, hero.id, hero.type, hero.instance, hero.disposed`, `(10, 70, "Unit", 1, False)`},
		{`hero.Log`, `[Bag @2, (1, 2.5), set([1]), {"a": None}]`},
		{`hero.Log[0].parent == hero, hero == @2, {hero: 5}[@1]`, `(True, False, 5)`},
		{`hero.parent, hero.scene, root.parent, root.children, hero.components`, `(Scene @0, Scene @0, None, [Unit @1], [Bag @2])`},
		{`hero.get_component("Bag"), root.get_component("Bag"), root.get_child(70), root.get_child(1)`, `(Bag @2, None, Unit @1, None)`},
		{`find("Unit")`, `[Unit @1]`},
		{`self, event.damage, event.scene`, `(Unit @1, 7, Scene @0)`},
		{`@3.disposed, @3.instance, @3.type`, `(True, 0, "Unit")`},
		{`[helper for helper in [1]]`, `[1]`},

		{`@3.Hp`, `error: Unit @3 is disposed`},
		{`@9`, `error: unknown entity @9; the last one is @3`},
		{`hero.Lgo`, `error: unknown field "Lgo" of Unit; did you mean "Log"?`},
		{`find("Unt")`, `error: unknown type "Unt"; did you mean "Unit"?`},
		{`helper()`, `error: helper was a function, and of the names of a run a trace holds only entities and constant values`},
		{`hero.dispose()`, `error: dispose is not allowed in a trace, which can only be read`},
		{`root.add_child("Unit")`, `error: add_child is not allowed in a trace, which can only be read`},
		{`publish("Hit")`, `error: publish is not allowed in a trace, which can only be read`},
	} {
		if got := viewed(v, c[0]); got != c[1] {
			t.Errorf("%s\n got: %s\nwant: %s", c[0], got, c[1])
		}
	}
}

func TestAViewerRefusesAChangeInPlace(t *testing.T) {
	v, _ := newViewer()
	if got := viewed(v, "hero.Log.append(1)"); !strings.HasPrefix(got, "error: ") {
		t.Errorf("appending gives %s", got)
	}
	if got := viewed(v, "len(hero.Log)"); got != "4" {
		t.Errorf("the length is then %s", got)
	}
}

func TestAViewerFollowsItsMoment(t *testing.T) {
	v, m := newViewer()
	if names := v.Names(); !slices.Contains(names, "self") || !slices.Contains(names, "hero") {
		t.Errorf("in a call, the names are %v", names)
	}
	m.mirror, m.calls = trace.NewMirror(), nil
	if names := v.Names(); slices.Contains(names, "self") || slices.Contains(names, "hero") {
		t.Errorf("at the start, the names are %v", names)
	}
	if got := viewed(v, "now(), root.children"); got != "(0, [])" {
		t.Errorf("at the start it gives %s", got)
	}
}

func TestAViewerTestsConditions(t *testing.T) {
	v, m := newViewer()
	holds, found, err := v.Test(typedCode("hero.Hp < limit"))
	if holds || found != "the left side is 10 and the right side is 3" || err != nil {
		t.Errorf("the test gives %v, %q, %v", holds, found, err)
	}
	for code, want := range map[string]string{"Hp > limit": "true <nil>", "self.Hp == 0": "false <nil>", "event.damage == 7": "true <nil>"} {
		condition := must(v.Condition(typedCode(code)))
		if got := fmt.Sprint(condition(m.mirror.Named("hero"))); got != want {
			t.Errorf("%s gives %s", code, got)
		}
	}
}

func (m *moment) FinalTypes() []*trace.Type { return m.Mirror().Types() }
