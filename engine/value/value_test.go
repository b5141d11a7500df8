package value_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/etctl/etctl/engine/value"
)

type numbered int64

func (r numbered) Instance() int64 { return int64(r) }
func (r numbered) String() string  { return "Unit" }

func TestListsOfAllKindsAreAlike(t *testing.T) {
	items := []value.Value{value.Int(1), value.Int(2)}
	plain := value.List(items)
	for kind, list := range map[value.ListKind]value.Value{value.PlainList: plain, value.TupleList: value.Tuple(items), value.SetList: value.Set(items)} {
		if list.ListKind() != kind || list.Kind() != value.KindList || !list.Identical(plain) || list.String() != "[1, 2]" {
			t.Errorf("a list of kind %v is %v, of kind %v", kind, list, list.ListKind())
		}
	}
	if kind := value.Raw(0xff, nil, "MinKey").ListKind(); kind != value.PlainList {
		t.Errorf("a raw value has the list kind %v", kind)
	}
}

func TestReferences(t *testing.T) {
	seven := value.Ref(numbered(7))
	if seven.Referent() != numbered(7) || !seven.Equal(value.Ref(numbered(7))) || seven.Equal(value.Ref(numbered(8))) {
		t.Error("references do not compare as their referents do")
	}
	if value.Ref(nil).Kind() != value.KindNull || value.Int(7).Referent() != nil {
		t.Error("no referent must be null, and the reverse")
	}
}

func TestJSON(t *testing.T) {
	for want, v := range map[string]value.Value{
		`null`:                  {},
		`2.0`:                   value.Float(2),
		`"NaN"`:                 value.Float(math.NaN()),
		`"AQ=="`:                value.Bytes([]byte{1}),
		`"@7"`:                  value.Ref(numbered(7)),
		`[]`:                    value.Set(nil),
		`{"1":[true]}`:          value.Dict([]value.Pair{{Key: value.Int(1), Value: value.Tuple([]value.Value{value.Bool(true)})}}),
		`"\"<剑>\n\u001b\u202e"`: value.String("\"<剑>\n\x1b\u202e"),
	} {
		if got := value.AppendJSON(nil, v); string(got) != want || !json.Valid(got) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
