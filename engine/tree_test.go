package engine_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/value"
)

func withID(id int64) engine.Spec { return engine.Spec{ID: id, HasID: true} }

func TestMisuseIsAnErrorAndChangesNothing(t *testing.T) {
	f, other := newFixture(t, engine.Options{}), newFixture(t, engine.Options{})
	parent, scene := must(f.a.Add(f.Root(), withID(5), nil)), must(f.Root().AddScene("map", "Map"))
	child, component := must(f.a.Add(parent, withID(5), nil)), must(f.b.AddComponent(parent, nil))
	gone := f.add(f.a)
	check(gone.Dispose())
	foreign, noPhase, noFunc := engine.NewModule("m"), engine.NewModule("m"), engine.NewModule("m")
	other.a.On(foreign, engine.Update, func(*engine.World, *counter) {})
	f.a.On(noPhase, engine.Handler, func(*engine.World, *counter) {})
	f.a.On(noFunc, engine.Update, nil)

	for _, c := range []struct {
		err  error
		want string
	}{
		{errorOf(f.b.AddComponent(parent, nil)), "A @1 already has a B component"},
		{errorOf(f.b.Add(parent, withID(5), nil)), "already has a child with Id 5"},
		{errorOf(f.b.Add(child, engine.Spec{Component: true, HasID: true}, nil)), "owner's Id"},
		{errorOf(f.a.AddChild(gone, nil)), "A @5 is disposed"},
		{errorOf(f.a.AddChild(engine.Entity{}, nil)), "no entity"},
		{errorOf(other.a.AddChild(parent, nil)), "another world"},
		{child.Move(other.Root()), "another world"},
		{child.Move(f.Root()), "already has a child with Id 5"},
		{child.Move(parent), "already a child"},
		{parent.Move(child), "its own descendant"},
		{parent.Move(parent), "under itself"},
		{component.Move(scene), "it is a component"},
		{scene.Move(parent), "it is a scene"},
		{f.Root().Dispose(), "root cannot be disposed"},
		{engine.Entity{}.Dispose(), "no entity"},
		{parent.Tools().Set("n", value.Int(1)), `did you mean "N"`},
		{parent.Tools().Set("N", value.String("x")), "does not fit a Go int"},
		{f.Load(foreign), "another world"},
		{f.Load(noPhase), "eight phases"},
		{f.Load(noFunc), "is nil"},
		{f.Load(nil), "needs a name"},
		{f.After(0, func(*engine.World) {}), "1 is the next tick"},
		{f.Post(nil), "nil"},
		{errorOf(engine.Define[counter](f.World, "A")), "already defined"},
		{errorOf(engine.Define[int](f.World, "C")), "must be a struct"},
		{errorOf(engine.Define[struct{ Children int }](f.World, "C")), "documents use that key"},
		{errorOf(engine.New(engine.Options{Profile: engine.ET8, Process: 1 << 14})), "does not fit an et8 Id"},
		{errorOf(engine.New(engine.Options{Limits: engine.Limits{Depth: -1}})), "negative"},
	} {
		wantError(t, c.err, c.want)
	}
	equal(t, f.Len(), 5)
	equal(t, f.Tools().Registered(), 6)
	equal(t, len(f.Tools().Modules()), 0)
	equal(t, other.b.Of(parent), nil)
}

func TestMovingChangesTheDomainAndNothingElse(t *testing.T) {
	f := newFixture(t, engine.Options{})
	f.on(f.a, engine.Update, nil)
	first := f.add(f.a)
	below, scene := must(f.a.AddComponent(first, nil)), must(f.Root().AddScene("map", "Map"))
	f.add(f.a)
	check(first.Move(scene))
	equal(t, below.Scene(), scene)
	equal(t, below.ID(), first.ID())
	equal(t, scene.Child(first.ID()), first)
	check(f.Tick())
	f.wantCalls("update@1 update@2 update@4")
}

func TestDisposalOrderFollowsTheProfile(t *testing.T) {
	for profile, want := range map[engine.Profile]string{
		engine.ET6: "destroy@3 destroy@2 destroy@4 destroy@1",
		engine.ET7: "destroy@2 destroy@4 destroy@3 destroy@1",
		engine.ET8: "destroy@4 destroy@2 destroy@3 destroy@1",
	} {
		f := newFixture(t, engine.Options{Profile: profile})
		f.on(f.a, engine.Destroy, func(self engine.Entity) {
			equal(t, self.Disposed() && !self.Parent().IsZero(), true)
		})
		top := f.add(f.a)
		must(f.a.Add(top, withID(9), nil))
		must(f.a.AddComponent(top, nil))
		must(f.a.Add(top, withID(3), nil))
		check(top.Dispose())
		check(top.Dispose())
		f.wantCalls(want)
	}
}

func TestNothingJoinsATeardown(t *testing.T) {
	f := newFixture(t, engine.Options{})
	outsider := f.add(f.b)
	f.on(f.a, engine.Destroy, func(self engine.Entity) {
		equal(t, errors.As(errorOf(f.b.AddChild(self, nil)), new(*engine.TeardownError)), true)
		wantError(t, outsider.Move(self), "being disposed")
	})
	check(f.add(f.a).Dispose())
	f.wantCalls("destroy@2")
}

func TestFieldsLastUntilThePassMovesOn(t *testing.T) {
	bothWays(t, engine.Options{}, func(f *fixture) {
		var previous engine.Entity
		f.on(f.a, engine.Update, func(self engine.Entity) {
			equal(f.t, f.a.Get(previous), nil)
			check(self.Dispose())
			f.a.Get(self).N++
			equal(f.t, f.Self(), self)
			previous = self
		})
		f.add(f.a)
		f.add(f.a)
		check(f.Tick())
		f.wantCalls("update@1 update@2")
		equal(f.t, f.log.String(), "")
	})
}

func TestPoolIsFirstInFirstOutAndKeepsFields(t *testing.T) {
	f := newFixture(t, engine.Options{})
	pooled := func(init func(*counter)) engine.Entity {
		return must(f.a.Add(f.Root(), engine.Spec{Pooled: true}, init))
	}
	one, two := pooled(func(c *counter) { c.N = 1 }), pooled(func(c *counter) { c.N = 2 })
	check(two.Dispose())
	check(one.Dispose())
	equal(t, f.a.Get(f.add(f.a)).N, 0)
	again := pooled(nil)
	equal(t, f.a.Get(again).N, 2)
	equal(t, two.Tools().Successor(), again)
	equal(t, f.a.Get(two), nil)
	check(two.Dispose())
	equal(t, again.Disposed(), false)
}

func TestLoopMayDisposeTheChildItIsGiven(t *testing.T) {
	f := newFixture(t, engine.Options{})
	for range 5 {
		f.add(f.a)
	}
	for child := range f.Root().Children() {
		check(child.Dispose())
	}
	equal(t, f.Len(), 1)
}

func clockAt(text string) func() time.Time {
	return func() time.Time { return must(time.Parse(time.RFC3339, text)) }
}

func TestIDsAreETs(t *testing.T) {
	for _, c := range []struct {
		profile engine.Profile
		at      string
		id      int64
	}{{engine.ET6, "2027-01-02T13:14:52Z", 3797762846520049665}, {engine.ET8, "2027-01-02T13:14:54Z", 1291470575239169}} {
		f := newFixture(t, engine.Options{Profile: c.profile, Clock: clockAt(c.at), Process: 1})
		equal(t, f.add(f.a).ID(), c.id)
		equal(t, c.profile.DecodeID(c.id), engine.IDParts{Time: clockAt(c.at)(), Process: 1, Counter: 1})
	}
}

func TestIDsNeverRepeat(t *testing.T) {
	f := newFixture(t, engine.Options{Clock: clockAt("2027-01-02T13:14:52Z"), Process: 1})
	ids := []int64{must(f.a.Add(f.Root(), withID(3797762846520049670), nil)).ID()}
	for range 70_000 {
		ids = append(ids, f.add(f.a).ID())
	}
	last := engine.ET6.DecodeID(ids[len(ids)-1])
	equal(t, last.Time.Format(time.TimeOnly), "13:14:53")
	slices.Sort(ids)
	equal(t, len(slices.Compact(ids)), 70_001)
}

func TestNearestSpelling(t *testing.T) {
	known := []string{"Unit", "BagComponent", "trace", "break", "背包"}
	for name, want := range map[string]string{"Uint": "Unit", "unit": "Unit", "BagCompnent": "BagComponent", "brake": "break", "背色": "背包", "xyz": ""} {
		if want != "" {
			want = fmt.Sprintf("; did you mean %q?", want)
		}
		equal(t, (&spelling.UnknownError{Name: name, Known: known}).Hint(), want)
	}
}

func TestRemovingAComponentUnlinksItFirst(t *testing.T) {
	f := newFixture(t, engine.Options{})
	owner := f.add(f.a)
	var linked []bool
	f.on(f.b, engine.Destroy, func(self engine.Entity) {
		linked = append(linked, self.Parent().Component(f.b.Type) == self)
	})
	must(f.b.AddComponent(owner, nil))
	check(owner.RemoveComponent(f.b.Type))
	check(owner.RemoveComponent(f.b.Type))
	check(must(f.b.AddComponent(owner, nil)).Dispose())
	equal(t, fmt.Sprint(linked), "[false true]")
}
