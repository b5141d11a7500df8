package document_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
)

// nested is a document of that many levels, each under the key a.
func nested(levels int) (doc []byte) {
	for level := levels; level > 1; level-- {
		doc = append(binary.LittleEndian.AppendUint32(doc, uint32(5+8*(level-1))), 3, 'a', 0)
	}
	return append(append(doc, 5, 0, 0, 0), make([]byte, levels)...)
}

func TestBadFilesSayWhere(t *testing.T) {
	good := recording("et6-unit.bson")
	corrupt := bytes.Clone(good)
	corrupt[17] = 0x63
	for _, c := range []struct {
		format  document.Format
		content string
		want    string
	}{
		{document.BSON, string(good) + string(good[:100]), "document 2: at byte 1190: the file is cut"},
		{document.BSON, string(good) + "\n", "document 2: at byte 1090: the file ends with 1 stray bytes"},
		{document.BSON, string(good) + string(corrupt), "document 2: at byte 1107: an element of type 0x63"},
		{document.BSON, "\xff\xff\xff\x7f\x00", "claims to be 2147483647 bytes"},
		{document.BSON, string(nested(2_000_000)), "nested more than 2501 levels"},
		{document.JSON, "{}\n{} oops", `document 3: line 2: unexpected 'o' between documents`},
		{document.JSON, "[{},{}", "its array is not closed"},
		{document.JSON, "[{}] {}", "unexpected '{'"},
		{document.JSON, "{\"a\":\n[1,", "line 2: the file is cut"},
		{document.JSON, "{\"a\":1,\n\n\"b\" 2}", "line 3: unexpected '2' where a colon should be (after `\"b\"`)"},
		{document.JSON, `{"a"：1}`, "full-width '：'; type ':'"},
		{document.JSON, "{\n\"a\":\"\xd0\xa1\xc3\xf7\"}", "line 2: the text is not UTF-8"},
		{document.JSON, `{"a":9223372036854775808}`, "beyond int64"},
		{document.JSON, `{"a":NumberLong("x")}`, `NumberLong("x"): not an integer`},
		{document.JSON, `{"a":Foo(1)}`, "no such constructor"},
		{document.JSON, `{"a":{"$numberLong":"1","b":2}}`, "$numberLong: it must be the only key"},
		{document.JSON, `{"a":"C:\games"}`, `the bad escape \g`},
		{document.JSON, `{"a":007}`, "starts with 0"},
		{document.JSON, `{"a":1e999}`, "not a number that a double can hold"},
		{document.JSON, `{"a":[1,,2]}`, "unexpected ',' where a value should be"},
		{document.JSON, `{"a":hero}`, `unexpected word "hero"; text needs quotes`},
		{document.JSON, `{"a":ISODate("2022-02-30")}`, "not a date"},
		{document.JSON, `{"\u0000":1}`, "holds a zero byte"},
		{document.JSON, "{\"a\":1 /* open\n}", "line 1: a comment is not closed"},
		{document.JSON, "{\"a\":1\n{\"a\":2}", "line 2: unexpected '{' where a key or '}' should be"},
		{document.JSON, "{\"a\":\"one,\n\"b\":\"two\"}", "is a quote missing on line 1?"},
		{document.JSON, "{a: [1, 2,\n... 20 more items]}", "line 2: mongosh has left out"},
		{document.JSON, "{a: [[Object], [Array]]}", "mongosh has left out"},
		{document.JSON, "{a: 'text'... 5 more characters}", "mongosh has left out"},
		{document.JSON, "[{}]\nType \"it\" for more\n", "line 2: mongosh has left out"},
		{document.JSON, `{"a":` + strings.Repeat("[", 2_000_000), "nested too deep"},
	} {
		_, err := readAll([]byte(c.content), c.format)
		wantError(t, err, c.want)
	}
}

func chain(entities int) string {
	return strings.Repeat(`{"_t":"A","Children":[`, entities-1) + `{"_t":"A"}` + strings.Repeat("]}", entities-1)
}

func TestFailedRestoreLeavesTheWorldAsItWas(t *testing.T) {
	w := must(engine.New(engine.Options{Limits: engine.Limits{Depth: 5, Entities: 20}}))
	must(engine.Define[struct{ N int8 }](w, "Go"))
	must(document.Restore(w.Root(), fromJSON(`{"_t":"Go","_id":1}`)))
	for text, want := range map[string]string{
		`{"_t":"A","_id":1}`:                    "already has a child with Id 1",
		`{"_t":"A","_id":2} {"_t":"A","_id":2}`: "document 2: document 1 has the same Id",
		`{"_t":"A","Children":[{"_t":"B","_id":4},{"_t":"B","_id":9},{"_t":"B","_id":4}]}`: "at Children[2]: two children have the Id 4",
		`{"_t":"A"} {"_t":"A","Children":[{"_t":"B","C":[{"_t":"B"},{"_t":"B"}]}]}`:        "document 2: at Children[0].C[1]: two components",
		`{"_t":"A","C":[{"_t":"Go","N":300}]}`:                                             "Go.N: the int32 300 does not fit a Go int8",
		`{"_t":"A","C":[{"_id":1}]}`:                                                       "has no _t",
		`{"_t":"A","C":[1]}`:                                                               "is not an entity",
		`{"_t":"A","_id":"x"}`:                                                             `_id is "x", not an integer`,
		`{"_t":"A","_id":3.7977628465200497e18}`:                                           "has lost digits",
		`{"_id":8}`:                                                                        "its type must be given",
		chain(6):                                                                           "nest more than 5 deep",
		strings.Repeat(chain(5), 4):                                                        "more than 20 live entities",
		`{"_t":"A","deep":` + strings.Repeat("[", 501) + strings.Repeat("]", 501) + `,"x":null}`: "more than 500 levels",
	} {
		_, err := document.RestoreAll(w.Root(), must(readAll([]byte(text), document.JSON)), "")
		wantError(t, err, want)
		if w.Len() != 2 || w.Tools().Registered() != 2 || len(w.Tools().Types()) != 2 {
			t.Fatalf("%s changed the world", text)
		}
	}
	must(document.Restore(w.Root(), fromJSON(chain(5))))
}

func TestJSONIsWrittenOnlyIfItReadsBack(t *testing.T) {
	w := newWorld(engine.ET6)
	class := must(engine.Define[struct{ M map[string]string }](w, "A", engine.Serialize))
	top := must(class.AddChild(w.Root(), nil))
	for depth, e := 1, top; depth < 1000; depth++ {
		e = must(class.AddChild(e, nil))
	}
	deepest := must(document.Save(top)).BSON
	sameDocument(t, resave(newWorld(engine.ET6), deepest), deepest)
	sameDocument(t, fromJSON(asJSON(deepest)), deepest)

	trap := must(class.AddChild(w.Root(), func(a *struct{ M map[string]string }) { a.M = map[string]string{"$numberLong": "1"} }))
	_, err := document.Encode(must(document.Save(trap)).BSON, document.JSON)
	wantError(t, err, "starts with $")
}

func TestInspectorFindsRepeatsAmongMoreIDsThanItHolds(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	t.Setenv("TMP", t.TempDir()) // for Windows
	w := newWorld(engine.ET6)
	class := must(engine.Define[struct{}](w, "Item", engine.Serialize))
	top := must(class.AddChild(w.Root(), nil))
	for range 1000 {
		must(class.AddChild(top, nil))
	}
	doc := must(document.Save(top)).BSON
	var in document.Inspector
	const copies = 1200 // with about four of these Ids each, most buckets spill
	for range copies {
		must(0, in.Add(doc))
	}
	usage, problems, err := in.Finish()
	want := fmt.Sprint([]document.Usage{{Type: "Item", Entities: copies * 1001, Bytes: copies * int64(len(doc))}}, "stored-twice", (copies-1)*1001, nil)
	if got := fmt.Sprint(usage, problems[0].Name, problems[0].Count, err); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if left := must(os.ReadDir(os.TempDir())); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

// exercise does all that can be done with a document that a reader has passed.
func exercise(t *testing.T, doc []byte) {
	in := document.Inspector{Visit: func(e document.Stored) bool { return fmt.Sprint(e.Fields) != "" }}
	_ = in.Add(doc)
	_, _, _ = in.Finish()
	var a, b document.Forest
	if a.Add(doc) == nil && b.Add(doc) == nil {
		if changes, _ := document.Diff(&a, &b, true); len(changes) > 0 {
			t.Fatalf("it differs from itself: %+v", changes)
		}
	}
	if text, err := document.Encode(doc, document.JSON); err == nil {
		if _, err := readAll(text, document.JSON); err != nil {
			t.Fatalf("%s does not read back: %v", text, err)
		}
	}
	w := newWorld(engine.ET6)
	if e, err := document.Restore(w.Root(), doc); err != nil && w.Len() != 1 {
		t.Fatalf("%v, and yet the world changed", err)
	} else if err == nil {
		once := must(document.Save(e)).BSON
		if !bytes.Equal(resave(newWorld(engine.ET6), once), once) {
			t.Fatal("a second round trip changed it")
		}
	}
}

func FuzzBSON(f *testing.F) {
	f.Add(recording("et6-unit.bson"))
	f.Add(slices.Concat(fromJSON(everyType+`,"scope":{"$code":"g()","$scope":{"x":null}}}`), nested(4)))
	f.Fuzz(func(t *testing.T, content []byte) {
		docs, _ := readAll(content, document.BSON)
		for _, doc := range docs {
			exercise(t, doc)
		}
	})
}

func FuzzJSON(f *testing.F) {
	f.Add(recording("et6-unit.shell.json"))
	f.Add([]byte("[" + everyType + "}]"))
	f.Add([]byte(`{_t: 'T', a: new Date(5), b: /x/i, c: HexData(2, "00"), d: [NaN, MinKey, UUID("00112233445566778899aabbccddeeff")]}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		docs, _ := readAll(content, document.JSON)
		for _, doc := range docs {
			exercise(t, doc)
		}
	})
}
