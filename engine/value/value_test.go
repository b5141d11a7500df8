package value_test

import (
	"encoding/json"
	"math"
	"testing"
	"time"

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

func TestText(t *testing.T) {
	const whole = math.MaxInt
	for _, test := range []struct {
		v    value.Value
		most int
		want string
	}{
		{parse("[null, true, 5L, {a: 1.5}]"), whole, `[None, True, 5, {"a": 1.5}]`},
		{parse("[2.0, 1e15, 1e16, 0.0001, 0.00001]"), whole, "[2.0, 1000000000000000.0, 1e+16, 0.0001, 1e-05]"},
		{value.Float(math.Inf(-1)), whole, "-Inf"},
		{value.String("剑\n\x1b"), whole, `"剑\n\x1b"`},
		{value.Bytes([]byte{'a', 0xff}), whole, `b"a\xff"`},
		{value.Time(time.Date(2022, 4, 24, 16, 30, 0, 1_999_999, time.FixedZone("", 8*3600))), whole, "2022-04-24T08:30:00.001Z"},
		{value.Raw(0xff, nil, "MinKey"), whole, "MinKey"},
		{value.Opaque("a function"), whole, "<a function>"},
		{parse("[1, 2]"), 6, "[1, 2]"},
		{parse("[1, 2, 3]"), 6, "[1, 2,…"},
		{value.String("剑与盾"), 6, `"剑…`},
		{value.Int(5), -1, "…"},
	} {
		if got := test.v.Brief(test.most); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

func TestEquality(t *testing.T) {
	for _, test := range []struct {
		a, b             string
		equal, identical bool
	}{
		{"{a: [1]}", "{a: [1]}", true, true},
		{"{a: [1]}", "{a: [1L]}", true, false},
		{"2147483648", "2147483648L", true, true},
		{"2147483647", "2147483647L", true, false},
		{"1", "1.0", false, false},
		{"0", "false", false, false},
		{"{a: 1, b: 2}", "{b: 2, a: 1}", false, false},
		{"map{a: 1}", "{a: 1}", true, true},
	} {
		a, b := parse(test.a), parse(test.b)
		if a.Equal(b) != test.equal || a.Identical(b) != test.identical {
			t.Errorf("%s and %s: got %v and %v", test.a, test.b, a.Equal(b), a.Identical(b))
		}
	}
}

func TestWhole(t *testing.T) {
	for _, test := range []struct {
		v       value.Value
		want    int64
		isWhole bool
	}{
		{value.Long(math.MinInt64), math.MinInt64, true},
		{value.Float(-3), -3, true},
		{value.Float(1.5), 0, false},
		{value.Float(1 << 63), 0, false},
		{value.Float(math.NaN()), 0, false},
		{value.Bool(true), 0, false},
	} {
		if got, isWhole := test.v.Whole(); got != test.want || isWhole != test.isWhole {
			t.Errorf("%v: got %d and %v", test.v, got, isWhole)
		}
	}
}
