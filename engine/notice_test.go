package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine"
)

var noticeNames = map[engine.NoticeKind]string{
	engine.Disposed: "disposed", engine.Unlinked: "unlinked", engine.Destroyed: "destroyed", engine.Released: "released",
	engine.Dequeued: "dequeued", engine.Installed: "installed", engine.GainedSystem: "gained", engine.Defined: "defined",
	engine.Configured: "configured",
}

// logNotices adds the notices that have a name above to the log of calls.
func (f *fixture) logNotices() {
	f.Tools().Observe(engine.Observer{Notice: func(n *engine.Notice) {
		text, logged := noticeNames[n.Kind]
		switch {
		case !logged:
			return
		case n.Kind == engine.Dequeued:
			text += fmt.Sprintf("@%d:%v", n.Entity.Instance(), n.Phase)
		case !n.Entity.IsZero():
			text += fmt.Sprint("@", n.Entity.Instance())
		case n.Type != nil:
			text += ":" + n.Type.Name()
		case n.Event != nil:
			text += ":" + n.Event.Name()
		}
		f.calls = append(f.calls, text)
	}})
}

func TestNoticesOfDisposal(t *testing.T) {
	for _, test := range []struct {
		name string
		// act gets an A, which is @1, and its component, a B, which is @2.
		act  func(f *fixture, owner, component engine.Entity)
		want string
	}{
		{"a leaf", func(_ *fixture, _, component engine.Entity) {
			check(component.Dispose())
		}, "disposed@2 destroyed@2 released"},
		{"a tree", func(_ *fixture, owner, _ engine.Entity) {
			check(owner.Dispose())
		}, "disposed@1 disposed@2 destroyed@2 unlinked@2 destroyed@1 released"},
		{"a removed component", func(f *fixture, owner, _ engine.Entity) {
			check(owner.RemoveComponent(f.b.Type))
		}, "unlinked@2 disposed@2 destroyed@2 released"},
		{"a component that disposes its owner", func(f *fixture, owner, component engine.Entity) {
			f.on(f.b, engine.Destroy, func(engine.Entity) { check(owner.Dispose()) })
			check(component.Dispose())
		}, "installed disposed@2 destroy@2 disposed@1 unlinked@2 destroyed@1 destroyed@2 released"},
		{"two in one operation", func(f *fixture, owner, component engine.Entity) {
			check(f.Tools().Do(func() error {
				check(component.Dispose())
				return owner.Dispose()
			}))
		}, "disposed@2 destroyed@2 disposed@1 destroyed@1 released"},
		{"in a pass", func(f *fixture, _, _ engine.Entity) {
			f.on(f.a, engine.Update, func(self engine.Entity) { check(self.Dispose()) })
			f.add(f.a)
			f.add(f.a)
			check(f.Tick())
		}, "installed gained:A update@3 disposed@3 destroyed@3 released update@4 disposed@4 destroyed@4 released"},
		{"a discarded draft", func(f *fixture, _, _ engine.Entity) {
			f.a.Tools().Draft().Discard()
		}, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := newFixture(t, engine.Options{})
			owner := f.add(f.a)
			component := must(f.b.AddComponent(owner, nil))
			f.logNotices()
			var destroyed []engine.Entity
			f.Tools().Observe(engine.Observer{Notice: func(n *engine.Notice) {
				if n.Kind == engine.Destroyed {
					equal(t, n.Entity.Tools().Usable(), true)
					equal(t, n.Entity.Parent().IsZero(), true)
					destroyed = append(destroyed, n.Entity)
				}
				for _, e := range destroyed {
					if n.Kind == engine.Released && e.Tools().Usable() {
						t.Errorf("%v is usable after it was released", e)
					}
				}
			}})
			test.act(f, owner, component)
			f.wantCalls(test.want)
		})
	}
}

func TestNoticesOfLeavingAQueue(t *testing.T) {
	f := newFixture(t, engine.Options{})
	f.on(f.a, engine.Start, nil)
	f.on(f.a, engine.Update, nil)
	f.add(f.a)
	f.logNotices()
	check(f.Tick())
	f.wantCalls("dequeued@1:start start@1 update@1")

	check(f.Load(engine.NewModule(f.module.Name())))
	check(f.Tick())
	check(f.Tick())
	f.wantCalls("installed dequeued@1:update")
}

func TestNoticesOfTablesAndOptions(t *testing.T) {
	f := newFixture(t, engine.Options{})
	f.logNotices()
	must(engine.Define[counter](f.World, "C"))
	hits := must(engine.DefineEvent[counter](f.World, "Hit"))
	check(f.Tools().Configure(engine.Options{Policy: engine.Ring}))
	f.wantCalls("defined:C defined:Hit configured")

	wantError(t, errorOf(engine.Define[counter](f.World, "C")), "already defined")
	wantError(t, f.Tools().Configure(engine.Options{Process: -1}), "does not fit")
	wantError(t, f.Load(nil), "needs a name")
	f.wantCalls("")

	var tables strings.Builder
	f.Tools().Observe(engine.Observer{Notice: func(n *engine.Notice) {
		if n.Kind == engine.Installed {
			fmt.Fprint(&tables, len(f.a.Tools().Systems(engine.Update)), len(f.b.Tools().Systems(engine.Start)), len(hits.Handlers()))
		}
	}})
	f.a.On(f.module, engine.Update, func(*engine.World, *counter) {})
	f.b.On(f.module, engine.Start, func(*engine.World, *counter) {})
	hits.Subscribe(f.module, func(*engine.World, engine.Entity, counter) {})
	check(f.Load(f.module))
	f.wantCalls("installed gained:A gained:B")
	equal(t, tables.String(), "1 1 1")
}
