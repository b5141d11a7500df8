package document_test

import (
	"math"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"pgregory.net/rapid"

	"github.com/etctl/etctl/engine/document"
)

// awkwardText is full of what JSON escapes, and of what only looks as if it might.
var awkwardText = rapid.StringOf(rapid.OneOf(
	rapid.Rune(), rapid.RuneFrom([]rune("\"\\/\b\f\n\r\t\x00\x01\x1f\x7f,<>&'\u2027\u2028\u2029\u202a\ufffd"))))

func from[T, V any](g *rapid.Generator[T], convert func(T) V) *rapid.Generator[any] {
	return rapid.Map(g, convert).AsAny()
}

// objectOfEveryType makes objects with values of all BSON's types, down to that depth.
func objectOfEveryType(depth int) *rapid.Generator[bson.D] {
	twelveBytes := rapid.SliceOfN(rapid.Byte(), 12, 12)
	values := []*rapid.Generator[any]{
		rapid.Int32().AsAny(), rapid.Int64().AsAny(), rapid.Float64().AsAny(), awkwardText.AsAny(), rapid.Bool().AsAny(),
		from(rapid.Uint64(), math.Float64frombits),
		from(rapid.Int64(), func(n int64) float64 { return float64(n) }),
		rapid.SampledFrom([]any{
			nil, math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 1e20, 1e21, 1e-7,
			bson.Undefined{}, bson.MinKey{}, bson.MaxKey{}, bson.Timestamp{T: 1, I: 2}, bson.Regex{Pattern: `"a/\d`, Options: "im"},
			bson.DBPointer{DB: "Unit"}, must(bson.ParseDecimal128("-1.50E+3")),
		}),
		from(rapid.Int64(), func(ms int64) bson.DateTime { return bson.DateTime(ms) }),
		from(twelveBytes, func(b []byte) bson.ObjectID { return bson.ObjectID(b) }),
		from(rapid.SliceOfN(rapid.Byte(), 1, 9), func(b []byte) bson.Binary { return bson.Binary{Subtype: b[0], Data: b[1:]} }),
		from(awkwardText, func(text string) bson.Symbol { return bson.Symbol(text) }),
		from(awkwardText, func(text string) bson.JavaScript { return bson.JavaScript(text) }),
	}
	if depth > 0 {
		inner := objectOfEveryType(depth - 1)
		withScope := from(inner, func(scope bson.D) bson.CodeWithScope { return bson.CodeWithScope{Code: "f(\"\n\")", Scope: scope} })
		values = append(values, inner.AsAny(), withScope)
		values = append(values, rapid.SliceOfN(rapid.OneOf(values...), 0, 3).AsAny())
	}
	return rapid.Custom(func(t *rapid.T) bson.D {
		object := bson.D{}
		for _, key := range rapid.SliceOfN(rapid.StringMatching(`[^$\x00]*`), 0, 12).Draw(t, "keys") {
			object = append(object, bson.E{Key: key, Value: rapid.OneOf(values...).Draw(t, "value")})
		}
		return object
	})
}

func TestJSONIsWrittenAsTheDriverWritesIt(t *testing.T) {
	objects := objectOfEveryType(2)
	rapid.Check(t, func(t *rapid.T) {
		doc := must(bson.Marshal(objects.Draw(t, "object")))
		got, err := document.Encode(doc, document.JSON)
		if want := string(must(bson.MarshalExtJSON(bson.Raw(doc), true, false))) + "\n"; string(got) != want {
			t.Fatalf("got  %s (%v)\nwant %s", got, err, want)
		}
	})
}
