package script_test

import (
	"errors"
	"testing"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/value"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// A host gives the scripts no files and no entities by number.
type host struct{}

func (host) Read(string) (string, error)         { return "", errors.ErrUnsupported }
func (host) Print(string)                        {}
func (host) Poll(bool) error                     { return nil }
func (host) Entity(int64) (engine.Entity, error) { return engine.Entity{}, errors.ErrUnsupported }

// A fixture is a world with a type Unit, and the last write to any of its entities.
type fixture struct {
	*script.Runtime
	world *engine.World
	units *engine.Type
	write engine.Write
}

var place = engine.Source{File: "test", Line: 1}

// newFixture declares Unit with one field, F, that has that default.
func newFixture(fieldDefault string) *fixture {
	f := &fixture{world: must(engine.New(engine.Options{}))}
	f.Runtime = script.New(f.world, host{})
	f.world.Tools().Observe(engine.Observer{Wrote: func(w *engine.Write) { f.write = *w }})
	literal, _, err := f.ParseLiteral(fieldDefault, true, place)
	check(err)
	check(f.DeclareType("Unit", []script.Assignment{{Name: "F", Value: literal}}, 0, place))
	f.units = f.world.Tools().Type("Unit")
	return f
}

func (f *fixture) eval(code string) { check(f.Eval(script.Code{Text: code, At: place})) }

func TestSnapshotsKeepTuplesAndSets(t *testing.T) {
	for literal, want := range map[string]value.ListKind{"[1, 2]": value.PlainList, "(1, 2)": value.TupleList, "set([1, 2])": value.SetList} {
		f := newFixture(literal)
		unit := must(f.Create(f.world.Root(), f.units, engine.Spec{}, nil))
		f.Name(unit, "u")
		snapshots := map[string]value.Value{"default": f.units.Tools().Fields()[0].Default, "field": must(unit.Tools().Get("F"))}
		f.eval("u.F = {0: " + literal + "}")
		written := f.write.Value
		snapshots["write"] = written.Pairs()[0].Value
		f.eval("u.F[1] = " + literal)
		snapshots["edit"] = f.write.Edits[0].Value
		for what, v := range snapshots {
			if v.ListKind() != want {
				t.Errorf("the %s of %s has kind %v, want %v", what, literal, v.ListKind(), want)
			}
		}

		check(unit.Tools().Set("F", written))
		if holds, found, err := f.Test(script.Code{Text: "u.F == {0: " + literal + "}", At: place}); !holds {
			t.Errorf("%s came back as %s (%v)", literal, found, err)
		}
	}
}

func TestAnUndeclaredFieldShowsItsLiveValue(t *testing.T) {
	f := newFixture("0")
	draft := f.units.Tools().Draft()
	draft.LoadExtra("Speed", value.Float(1.5))
	unit := must(draft.Attach(f.world.Root(), false))
	f.Name(unit, "u")
	want := func(live, stored string) {
		t.Helper()
		for _, got := range []value.Value{f.write.Value, must(unit.Tools().Get("Speed")), unit.Tools().Values()[1].Value} {
			if got.String() != live {
				t.Errorf("it shows %v, want %s", got, live)
			}
		}
		if got := unit.Tools().Extra("Speed").Stored(); got.String() != stored {
			t.Errorf("it would be stored as %v, want %s", got, stored)
		}
	}
	f.eval("u.Speed = 2")
	want("2", "2.0")

	check(unit.Tools().Set("Speed", value.Int(3)))
	f.eval("speed = u.Speed") // which must not change it
	want("3", "3.0")
}

func TestADeclarationHasItsPlaceWhenObserversHearOfIt(t *testing.T) {
	f := newFixture("0")
	var got engine.Source
	f.world.Tools().Observe(engine.Observer{Notice: func(n *engine.Notice) {
		if n.Kind == engine.Defined {
			got, _ = f.Declared(n.Type)
		}
	}})
	check(f.DeclareType("Bag", nil, 0, place))
	if got != place {
		t.Errorf("got %v, want %v", got, place)
	}
}
