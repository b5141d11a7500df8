package engine_test

import (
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
