package engine_test

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine"
)

func TestAHandlerRunsInEachKindOfSceneThatItLists(t *testing.T) {
	for _, c := range []struct {
		handler, scene string
		runs           bool
	}{
		{"", "Map", true}, {"Map", "Map", true}, {"Gate", "Map", false},
		{"All", "Map", true}, {"Gate|All", "Map", true},
		{"Gate|Map", "Map", true}, {"Map | Gate", "Gate", true}, {"Gate|Map", "Realm", false},
		{"Gate|MapView", "Map", false},
	} {
		f := newFixture(t, engine.Options{})
		hits := must(engine.DefineEvent[counter](f.World, "Hit"))
		ran := false
		hits.Subscribe(f.module, func(*engine.World, engine.Entity, counter) { ran = true }).SceneKind = c.handler
		check(f.Load(f.module))
		check(hits.Publish(must(f.Root().AddScene("s", c.scene)), counter{}))
		if ran != c.runs {
			t.Errorf("a handler for %q in a scene of kind %q: ran is %v", c.handler, c.scene, ran)
		}
	}
}

func failsFirst(*engine.World, engine.Entity, int)  { panic("first") }
func failsSecond(*engine.World, engine.Entity, int) { panic("second") }

func TestEachFailingHandlerHasItsOwnStack(t *testing.T) {
	w := must(engine.New(engine.Options{Logger: slog.New(slog.DiscardHandler)}))
	topic, m := must(engine.DefineEvent[int](w, "Event")), engine.NewModule("failing")
	topic.Subscribe(m, failsFirst)
	topic.Subscribe(m, failsSecond)
	check(w.Load(m))
	var namesFirst []bool
	w.Tools().Observe(engine.Observer{Notice: func(n *engine.Notice) {
		if failure, isPanic := errors.AsType[*engine.PanicError](n.Err); isPanic {
			namesFirst = append(namesFirst, strings.Contains(failure.Stack, "failsFirst"))
		}
	}})
	check(topic.Publish(w.Root(), 0))
	equal(t, fmt.Sprint(namesFirst), "[true false]")
}

func TestNobodyIsSelfBeforeTheFirstSystemOfAVisit(t *testing.T) {
	w := must(engine.New(engine.Options{}))
	class, m := must(engine.Define[struct{}](w, "A")), engine.NewModule("starting")
	var selves []engine.Entity
	class.On(m, engine.Start, func(w *engine.World, _ *struct{}) { selves = append(selves, w.Self()) })
	check(w.Load(m))
	w.Tools().Observe(engine.Observer{Notice: func(n *engine.Notice) {
		if n.Kind == engine.Dequeued {
			selves = append(selves, w.Self())
		}
	}})
	must(class.AddChild(w.Root(), nil))
	check(w.Tick())
	equal(t, fmt.Sprint(selves), "[no entity A @1]")
}
