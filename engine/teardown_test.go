package engine_test

import (
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine"
)

// listed gives the instance numbers of a list, with ! for each that is disposed.
func listed(list iter.Seq[engine.Entity]) string {
	var numbers []string
	for e := range list {
		text := fmt.Sprint(e.Instance())
		if e.Disposed() {
			text += "!"
		}
		numbers = append(numbers, text)
	}
	return "[" + strings.Join(numbers, " ") + "]"
}

// logLists adds e's children and components to the log of calls.
func (f *fixture) logLists(e engine.Entity) {
	f.calls = append(f.calls, listed(e.Children())+listed(e.Components()))
}

func TestEachListIsEmptiedAfterItsLastDestroy(t *testing.T) {
	const childrenFirst = "destroy@2 [2! 3][4 5] destroy@3 [2! 3!][4 5] destroy@4 [][4! 5] destroy@5 [][4! 5!] destroy@1 [][]"
	for profile, want := range map[engine.Profile]string{
		engine.ET6: "destroy@4 [2 3][4! 5] destroy@5 [2 3][4! 5!] destroy@2 [2! 3][] destroy@3 [2! 3!][] destroy@1 [][]",
		engine.ET7: childrenFirst,
		engine.ET8: childrenFirst,
	} {
		bothWays(t, engine.Options{Profile: profile}, func(f *fixture) {
			top := f.add(f.a)
			f.on(f.a, engine.Destroy, func(engine.Entity) { f.logLists(top) })
			f.on(f.b, engine.Destroy, func(engine.Entity) { f.logLists(top) })
			must(f.a.AddChild(top, nil))
			must(f.a.AddChild(top, nil))
			must(f.a.AddComponent(top, nil))
			must(f.b.AddComponent(top, nil))
			check(top.Dispose())
			f.wantCalls(want)
		})
	}
}

func TestADestroyedSiblingIsFoundWithItsFields(t *testing.T) {
	f := newFixture(t, engine.Options{})
	top := f.add(f.a)
	first := must(f.a.AddComponent(top, func(c *counter) { c.N = 7 }))
	must(f.b.AddComponent(top, nil))
	f.on(f.b, engine.Destroy, func(engine.Entity) {
		equal(t, top.Component(f.a.Type), first)
		equal(t, f.a.Of(top).N, 7)
		equal(t, first.Parent().IsZero() && first.Scene().IsZero(), true)
	})
	check(top.Dispose())
	f.wantCalls("destroy@3")
	equal(t, f.log.String(), "")
}

func TestATeardownGoesOnWhenItsListChanges(t *testing.T) {
	for _, c := range []struct {
		name string
		// act runs in the destroy of the second of four children, which are @2 to @5.
		act  func(f *fixture, children []engine.Entity)
		want string
	}{
		{"the next is disposed", func(_ *fixture, children []engine.Entity) {
			check(children[2].Dispose())
		}, "destroy@2 destroy@3 destroy@4 [2! 3! 4! 5][] destroy@5"},
		{"the next is moved away", func(f *fixture, children []engine.Entity) {
			check(children[2].Move(f.Root()))
		}, "destroy@2 destroy@3 [2! 3! 5][] destroy@5"},
		{"the pool hands out the first again", func(f *fixture, _ []engine.Entity) {
			must(f.b.Add(f.Root(), engine.Spec{Pooled: true}, nil))
		}, "destroy@2 destroy@3 [3! 4 5][] destroy@4 destroy@5"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, engine.Options{})
			top := f.add(f.a)
			var children []engine.Entity
			for range 4 {
				children = append(children, must(f.b.Add(top, engine.Spec{Pooled: true}, nil)))
			}
			f.on(f.b, engine.Destroy, func(self engine.Entity) {
				if self == children[1] {
					c.act(f, children)
					f.logLists(top)
				}
			})
			check(top.Dispose())
			f.wantCalls(c.want)
			equal(t, strings.Contains(listed(f.Root().Children()), "!"), false)
			equal(t, f.log.String(), "")
		})
	}
}

func TestAnEntityThatDisposedItselfHasNoSceneAndStillPublishes(t *testing.T) {
	bothWays(t, engine.Options{}, func(f *fixture) {
		scene := must(f.Root().AddScene("map", "Map"))
		hits := must(engine.DefineEvent[counter](f.World, "Hit"))
		hits.Subscribe(f.module, func(_ *engine.World, in engine.Entity, _ counter) {
			f.calls = append(f.calls, in.String())
		}).SceneKind = "Map"
		f.on(f.b, engine.Destroy, func(self engine.Entity) { equal(f.t, self.Scene(), scene) })
		f.on(f.b, engine.Update, func(self engine.Entity) {
			check(self.Parent().Dispose())
			equal(f.t, self.Scene(), engine.Entity{})
			check(hits.Publish(self, counter{}))
		})
		must(f.b.AddComponent(must(f.a.AddChild(scene, nil)), nil))
		check(f.Tick())
		f.wantCalls("update@3 destroy@3 Scene @1")
	})
}

// attachChildAndComponent attaches an A with a child, an A, and a component, a B.
func (f *fixture) attachChildAndComponent() engine.Entity {
	top := f.a.Tools().Draft()
	check(top.AddChild(f.a.Tools().Draft()))
	check(top.AddComponent(f.b.Tools().Draft()))
	return must(top.Attach(f.Root(), false))
}

func TestARestoredEntityIsDisposedUntilItIsRegistered(t *testing.T) {
	f := newFixture(t, engine.Options{})
	f.on(f.a, engine.Deserialize, func(self engine.Entity) {
		if waiting := self.Parent().Component(f.b.Type); !waiting.IsZero() {
			f.logLists(self.Parent())
			equal(t, waiting.Scene(), engine.Entity{})
			check(waiting.Dispose()) // which does nothing, as for any disposed entity
		}
	})
	f.logLists(f.attachChildAndComponent())
	f.wantCalls("deserialize@2 [2][0!] deserialize@1 [2][3]")
}

func TestARestoredComponentThatIsRemovedEarlyIsNeverRegistered(t *testing.T) {
	f := newFixture(t, engine.Options{})
	f.on(f.a, engine.Deserialize, func(self engine.Entity) { check(self.Parent().RemoveComponent(f.b.Type)) })
	f.on(f.b, engine.Deserialize, nil)
	f.on(f.b, engine.Destroy, nil)
	f.logLists(f.attachChildAndComponent())
	f.wantCalls("deserialize@2 deserialize@1 [2][]")
	equal(t, f.Len(), 3)
}
