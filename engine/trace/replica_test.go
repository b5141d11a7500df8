package trace_test

import (
	"testing"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
)

// valueOf reads a value in the form that it has in a trace file.
func valueOf(t *testing.T, form string) value.Value {
	t.Helper()
	return read(t, header+`{"kind":"variable","value":`+form+`}`).Runs[0][0].Change.Value
}

// edited is a replica that has followed edits, which are in the form of a trace file.
func edited(t *testing.T, start, edits string) *trace.Replica {
	t.Helper()
	replica := trace.NewReplica(valueOf(t, start))
	for _, edit := range read(t, header+`{"kind":"write","entity":1,"edits":[`+edits+`]}`).Runs[0][0].Change.Edits {
		replica.Apply(edit)
	}
	return replica
}

func TestAReplicaFollowsEdits(t *testing.T) {
	const dict, set = `{"dict":[["a",1],["b",2]]}`, `{"set":[1,2,3]}`
	for _, c := range []struct{ name, start, edits, result string }{
		{"replace all", `[1]`, `{"op":"put","value":{"set":[]}}`, `{"set":[]}`},
		{"replace an item", `[1,2]`, `{"op":"put","path":[1],"value":5}`, `[1,5]`},
		{"insert", `[1,2]`, `{"op":"insert","path":[1],"value":[7,8]}`, `[1,7,8,2]`},
		{"append", `[1]`, `{"op":"insert","path":[1],"value":[2]}`, `[1,2]`},
		{"delete items", `[1,2,3,4]`, `{"op":"delete","path":[0]},{"op":"delete","path":[1]}`, `[2,4]`},
		{"edit inside a tuple", `{"tuple":[[1]]}`, `{"op":"insert","path":[0,0],"value":[0]}`, `{"tuple":[[0,1]]}`},
		{"replace an entry", dict, `{"op":"put","path":["a"],"value":5}`, `{"dict":[["a",5],["b",2]]}`},
		{"a key that comes back is last", dict, `{"op":"delete","path":["a"]},{"op":"put","path":["a"],"value":5}`, `{"dict":[["b",2],["a",5]]}`},
		{"1.0 is the key 1", `{"dict":[[1,"a"]]}`, `{"op":"put","path":[1.0],"value":"b"}`, `{"dict":[[1,"b"]]}`},
		{"discard and add", set, `{"op":"discard","value":1},{"op":"insert","path":[2],"value":[1]}`, `{"set":[2,3,1]}`},
		{"discard most, and add", set, `{"op":"discard","value":1},{"op":"discard","value":3},{"op":"insert","path":[1],"value":[4]}`, `{"set":[2,4]}`},
		{"discard what is not there", set, `{"op":"discard","value":9}`, set},
		{"a place that is not there", `[1]`, `{"op":"put","path":[4,0],"value":5},{"op":"delete","path":[-3]}`, `[1]`},
		{"edit what is no container", `5`, `{"op":"insert","path":[0],"value":[1]}`, `5`},
	} {
		got := edited(t, c.start, c.edits).Value(trace.AllValues)
		if !sameValue(got, valueOf(t, c.result)) {
			t.Errorf("%s gives %v, not %s", c.name, got, c.result)
		}
	}
}

func TestAReplicaIsCutAfterSoManyValues(t *testing.T) {
	replica := edited(t, `[[1,2],3]`, `{"op":"insert","path":[0,2],"value":[9]}`)
	want(t, "three values", replica.Value(3), "[[1, 2]]")
	want(t, "all values", replica.Value(trace.AllValues), "[[1, 2, 9], 3]")
}
