package engine_test

import (
	"context"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/value"
)

func TestMisuseIsAnError(t *testing.T) {
	f := newFixture(t, engine.Options{})
	f.a.On(nil, engine.Update, func(*engine.World, *counter) {}).Name = "named"
	wantError(t, f.Load(f.module), "a system for A was added to a nil module")
	check(f.Load(f.module))
	wantError(t, errorOf(f.add(f.a).Tools().Stored(9)), "A has no field number 9")
	wantError(t, errorOf(engine.Define[counter](nil, "A")), "the world is nil")
	wantError(t, errorOf(engine.DefineEvent[counter](nil, "E")), "the world is nil")
	wantError(t, errorOf(engine.DefineSchema[counter](f.World, "C", nil)), "the schema is nil")
	draft := f.a.Tools().Draft()
	wantError(t, draft.AddChild(draft), "cannot hang under itself")
}

// TestNoMethodPanics calls every exported method with every mix of empty, stale and odd arguments.
func TestNoMethodPanics(t *testing.T) {
	samples := func() (receivers, arguments []any) {
		f, other := newFixture(t, engine.Options{}), newFixture(t, engine.Options{})
		live, stale, used := f.add(f.a), f.add(f.a), f.a.Tools().Draft()
		check(stale.Dispose())
		must(used.Attach(f.Root(), false))
		topic := must(engine.DefineEvent[counter](f.World, "E"))
		ended, end := context.WithCancel(t.Context())
		end()
		receivers = []any{
			f.World, f.a, topic, f.module, live, stale, f.Root(), engine.Entity{}, f.a.Tools().Draft(), used, engine.Draft{},
			f.Tools(), f.a.Tools(), live.Tools(), stale.Tools(), f.Root().Tools(), engine.Entity{}.Tools(),
			value.Value{}, value.List(nil), engine.Phase(99), engine.Policy(99), engine.Profile(99), (*value.Shape)(nil),
			value.StoredShape(value.List([]value.Value{value.Int(1), value.String("")})),
		}
		return receivers, append(slices.Clone(receivers), other.Root(), other.a.Type, other.a.Tools().Draft(), f.a.Type, -1, 2, 9, int64(-1), "N", true, ended)
	}
	receivers, arguments := samples()
	for r, receiver := range receivers {
		for method := range reflect.TypeOf(receiver).Methods() {
			for choice := range argumentChoices(method.Type, arguments) {
				receivers, arguments := samples()
				in := []reflect.Value{reflect.ValueOf(receivers[r])}
				for i, picked := range choice {
					in = append(in, reflect.Zero(method.Type.In(i+1)))
					if picked >= 0 {
						in[i+1] = reflect.ValueOf(arguments[picked])
					}
				}
				if fault := panicOf(method, in); fault != nil {
					t.Errorf("%T.%s with the arguments %v: %v", receiver, method.Name, choice, fault)
				}
			}
		}
	}
}

// argumentChoices yields indexes of fitting samples for a method's parameters, with -1 for the zero value.
func argumentChoices(method reflect.Type, samples []any) iter.Seq[[]int] {
	all := [][]int{nil}
	for i := 1; i < method.NumIn(); i++ {
		var longer [][]int
		for _, choice := range all {
			for picked := -1; picked < len(samples); picked++ {
				if picked < 0 || reflect.TypeOf(samples[picked]).AssignableTo(method.In(i)) {
					longer = append(longer, append(slices.Clone(choice), picked))
				}
			}
		}
		all = longer
	}
	return slices.Values(all)
}

func panicOf(method reflect.Method, in []reflect.Value) (fault any) {
	defer func() { fault = recover() }()
	if method.Type.IsVariadic() {
		method.Func.CallSlice(in)
	} else {
		method.Func.Call(in)
	}
	return nil
}

func TestLoopsOverSiblingsAreSafeUnderAnyChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := must(engine.New(engine.Options{Profile: rapid.SampledFrom(engine.Profiles()).Draw(t, "profile")}))
		ofComponents := rapid.Bool().Draw(t, "components")
		class := must(engine.Define[counter](w, "Parent"))
		parent, list := must(class.AddChild(w.Root(), nil)), engine.Entity.Children
		if ofComponents {
			list = engine.Entity.Components
		}
		var all []engine.Entity
		add := func() {
			spec := engine.Spec{Component: ofComponents, HasID: !ofComponents, ID: rapid.Int64Range(1, 99).Draw(t, "id")}
			if ofComponents {
				class = must(engine.Define[counter](w, fmt.Sprint("C", len(w.Tools().Types()))))
			}
			if e, err := class.Add(parent, spec, nil); err == nil { // the Id may be taken
				all = append(all, e)
			}
		}
		for len(all) < 6 {
			add()
		}
		waiting := slices.Collect(list(parent))
		gone := func(e engine.Entity) bool { return e.Disposed() || e.Parent() != parent }
		for e := range list(parent) {
			if len(waiting) == 0 || e != waiting[0] {
				t.Fatalf("it visited %v, with %v waiting", e, waiting)
			}
			for range rapid.IntRange(0, 3).Draw(t, "changes") {
				switch target := rapid.SampledFrom(all).Draw(t, "target"); rapid.IntRange(0, 15).Draw(t, "change") {
				case 0:
					check(parent.Dispose())
				case 1, 2, 3, 4:
					check(target.Dispose())
				case 5, 6:
					_ = target.Move(w.Root()) // which a component refuses
				case 7, 8, 9:
					_ = slices.Collect(list(parent)) // which may sort them
				default:
					add()
				}
			}
			waiting = slices.DeleteFunc(waiting[1:], gone)
		}
		if len(waiting) > 0 {
			t.Fatalf("it ended before %v", waiting)
		}
	})
}
