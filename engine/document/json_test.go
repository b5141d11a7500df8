package document_test

import (
	"bytes"
	"strings"
	"testing"
	"testing/iotest"

	"go.mongodb.org/mongo-driver/v2/bson"
	"pgregory.net/rapid"

	"github.com/etctl/etctl/engine/document"
)

// byTheDriver reads Extended JSON with MongoDB's own parser.
func byTheDriver(text string) []byte {
	var doc bson.Raw
	must(0, bson.UnmarshalExtJSON([]byte(text), false, &doc))
	return doc
}

func TestWhatETAndMongoshWriteIsRead(t *testing.T) {
	const (
		date  = `{"$date":"2022-04-24T00:30:00Z"}`
		bytes = `{"$binary":{"base64":"AQL/","subType":"00"}}`
		guid  = `{"$binary":{"base64":"ABEiM0RVZneImaq7zN3u/w==","subType":"03"}}`
		regex = `{"$regularExpression":{"pattern":"a","options":"im"}}`
		stamp = `{"$timestamp":{"t":1,"i":2}}`
	)
	for _, c := range []struct{ written, means string }{
		{"[{x:1,},\n]", `[{"x":1}]`},
		{`[1 2]`, `[1,2]`},
		{`[ /* none */ ]`, `[]`},
		{"[1, // it's } one\n 2 /* \"two */]", `[1,2]`},
		{`"// /* not a comment"`, `"// /* not a comment"`},
		{"\"one\ntwo\tthree\"", `"one\ntwo\tthree"`},
		{"'a\\n' +\n  \"b\" + `'c\"`", `"a\nb'c\""`},
		{`'\x00\x7F\v\'\u4e2d\ud83d\ude00'`, `"\u0000\u007f\u000b'中😀"`},
		{`{名字: 1, 7: 2, 'a-b': 3}`, `{"名字":1,"7":2,"a-b":3}`},
		{`[2147483647, 2147483648, 1e3, .5, -1.]`, `[2147483647,2147483648,1000.0,0.5,-1.0]`},
		{`[Long('5'), NumberLong(5), Number(5), Double(5)]`, `[{"$numberLong":"5"},{"$numberLong":"5"},5,5.0]`},
		{`Decimal128('1.50')`, `{"$numberDecimal":"1.50"}`},
		{`Binary.createFromBase64('AQL/', 0)`, bytes},
		{`Binary.createFromHexString('0102ff')`, bytes},
		{`Binary(Buffer.from("0102ff", "hex"), 0)`, bytes},
		{`new BinData(0, "AQL/")`, bytes},
		{`{"$binary": "AQL/", "$type": "00"}`, bytes},
		{`HexData(3, "00112233-4455-6677-8899-aabbccddeeff")`, guid},
		{`CSGUID("{33221100-5544-7766-8899-aabbccddeeff}")`, guid},
		{`JUUID("77665544-3322-1100-ffee-ddccbbaa9988")`, guid},
		{`Timestamp({ t: 1, i: 2 })`, stamp},
		{`{"$timestamp": NumberLong(4294967298)}`, stamp},
		{`ISODate("2022-04-24T08:30:00+0800")`, date},
		{`ISODate("2022-04-24T08:30+08")`, date},
		{`ISODate("20220424T003000Z")`, date},
		{`{"$date": "2022-04-24T08:30:00.000+0800"}`, date},
		{`new Date(2022, 3, 24, 0, 30)`, date},
		{`ISODate("2022")`, `{"$date":"2022-01-01T00:00:00Z"}`},
		{`{"$regex": "a", "$options": "mi"}`, regex},
		{`BSONRegExp('a', 'im')`, regex},
		{`/[/}]\//`, `{"$regularExpression":{"pattern":"[/}]/","options":""}}`},
		{`{$regex: /a/im}`, `{"$regex":` + regex + `}`},
		{`{$gt: 1, $type: "int"}`, `{"$gt":1,"$type":"int"}`},
		{`Code('f()', {x: 1})`, `{"$code":"f()","$scope":{"x":1}}`},
		{`DBRef('c', 5)`, `{"$ref":"c","$id":5}`},
	} {
		docs, err := readAll([]byte("{a: "+c.written+"}"), document.JSON)
		if err != nil {
			t.Errorf("%s: %v", c.written, err)
			continue
		}
		sameDocument(t, docs[0], byTheDriver(`{"a":`+c.means+`}`))
	}
}

func TestNaNHasTheBitsThatETStores(t *testing.T) {
	const want = "\x10\x00\x00\x00\x01a\x00\x00\x00\x00\x00\x00\x00\xf8\xff\x00"
	for _, text := range []string{`{a: NaN}`, `{"a": {"$numberDouble": "NaN"}}`} {
		if got := string(fromJSON(text)); got != want {
			t.Errorf("%s gives %q", text, got)
		}
	}
}

func TestDocumentsAreFoundHoweverTheyAreLaidOut(t *testing.T) {
	for _, text := range []string{
		`{n:1}{n:2}`, `[{n:1},{n:2},]`, "{n:1},\r\n{n:2}\r\n", "/* 1 */\n{n:1}\n\n/* 2 */\n{n:2} // the end",
		"{n:1}\n\ufeff{n:2}", "// players\n[ {n:\u30001}, /* ] */ {n:2} ]",
	} {
		docs, err := readAll([]byte(text), document.JSON)
		if err != nil || len(docs) != 2 || !bytes.Equal(docs[1], byTheDriver(`{"n":2}`)) {
			t.Errorf("%q gives %q, %v", text, docs, err)
		}
	}
}

func TestATokenMayLieAcrossTwoReads(t *testing.T) {
	const one = "/* } */ {a: '}\\'', b: /}/, // }\n c: 1}\n"
	want := fromJSON(one)
	for shift := range len(one) {
		const copies = 8000 // more than one read
		text := strings.Repeat(" ", shift) + strings.Repeat(one, copies)
		count := 0
		err := document.NewReader(iotest.HalfReader(strings.NewReader(text)), document.JSON, 1).Each(func(doc []byte) error {
			if bytes.Equal(doc, want) {
				count++
			}
			return nil
		})
		if err != nil || count != copies {
			t.Fatalf("shifted by %d, %d were right: %v", shift, count, err)
		}
	}
}

// anyObject makes objects with values of the usual types, down to that depth.
func anyObject(depth int) *rapid.Generator[bson.D] {
	values := []*rapid.Generator[any]{
		rapid.Int32().AsAny(), rapid.Int64().AsAny(), rapid.Float64().AsAny(), rapid.String().AsAny(), rapid.Bool().AsAny(),
		rapid.SliceOf(rapid.Byte()).AsAny(), rapid.SliceOf(rapid.Int32()).AsAny(),
		rapid.Map(rapid.Int64(), func(ms int64) bson.DateTime { return bson.DateTime(ms) }).AsAny(),
	}
	if depth > 0 {
		values = append(values, anyObject(depth-1).AsAny())
	}
	return rapid.Custom(func(t *rapid.T) bson.D {
		object := bson.D{}
		for _, key := range rapid.SliceOfN(rapid.StringMatching(`[^$\x00]*`), 0, 5).Draw(t, "keys") {
			object = append(object, bson.E{Key: key, Value: rapid.OneOf(values...).Draw(t, "value")})
		}
		return object
	})
}

func TestExtendedJSONIsReadAsTheDriverReadsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := string(must(bson.MarshalExtJSON(anyObject(3).Draw(t, "object"), rapid.Bool().Draw(t, "canonical"), false)))
		if got, want := fromJSON(text), byTheDriver(text); !bytes.Equal(got, want) {
			t.Fatalf("%s gives %q, not %q", text, got, want)
		}
	})
}
