package probe_test

import (
	"slices"
	"testing"

	"github.com/etctl/etctl/engine/probe/standin"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
)

func TestTheProbeLetsGoOfARemovedFiber(t *testing.T) {
	t.Parallel()
	r := scenario(standin.Build(t, standin.ET8, false), "removed-fiber").record(t)
	if got := r.stdout.String(); got != "collected\n" {
		t.Errorf("the game printed %q\n%s", got, &r.stderr)
	}
	r.expectMissing(t)
}

func TestAnUnsignedNumberIsTextOnlyBeyondALong(t *testing.T) {
	t.Parallel()
	p := scenario(standin.Build(t, standin.ET8, false), "values")
	p.Values = true
	var fields []value.Named
	for _, e := range p.record(t).all(trace.Fields) {
		if e.Entity.Type == "ET.Tangle" {
			fields = e.Values
		}
	}
	for name, want := range map[string]value.Value{"LargestLong": value.Long(1<<63 - 1), "BeyondLong": value.String("18446744073709551615")} {
		if !slices.ContainsFunc(fields, func(field value.Named) bool { return field.Name == name && field.Value.Equal(want) }) {
			t.Errorf("%s is not %s", name, want.Brief(30))
		}
	}
}
