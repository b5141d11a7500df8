package syntax_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/syntax"
)

// want compares a result, or else its error.
func want(t *testing.T, input string, got any, err error, wanted string) {
	t.Helper()
	if err != nil {
		got = "error: " + err.Error()
	}
	if fmt.Sprint(got) != wanted {
		t.Errorf("%s\n got: %v\nwant: %s", input, got, wanted)
	}
}

func TestSplit(t *testing.T) {
	for line, wanted := range map[string][]string{
		"":                              nil,
		"a  b\tc # comment":             {"a", "b", "c"},
		`"my file.et" 'x y'`:            {"my file.et", "x y"},
		`"C:\saves\" b\c`:               {`C:\saves\`, `b\c`},
		`N="a \" # b" L=[1, "]", (2 )]`: {`N="a \" # b"`, `L=[1, "]", (2 )]`},
		`O'Brien Colour=#fff`:           {"O'Brien", "Colour=#fff"},
		"甲\u3000乙":                      {"甲", "乙"},
	} {
		words, err := syntax.Split(line)
		var got []string
		for _, w := range words {
			got = append(got, w.Text())
		}
		if err != nil || !slices.Equal(got, wanted) {
			t.Errorf("%s gives %q, %v", line, got, err)
		}
	}
	for line, wanted := range map[string]string{`a "b`: `a quote (") is not closed`, `a L=[(1)`: "a bracket is not closed: ] is missing"} {
		words, err := syntax.Split(line)
		want(t, line, words, nil, "[a]")
		want(t, line, nil, err, "error: "+wanted)
	}
}

func TestQuotesAndComments(t *testing.T) {
	for text, wanted := range map[string]string{"a": "a", "": `""`, "a b": `"a b"`, "#a": `"#a"`, "--a": `"--a"`, `say "hi"`: `'say "hi"'`} {
		want(t, text, syntax.Quote(text), nil, wanted)
	}
	for code, wanted := range map[string]string{`"Hp > 1"`: "Hp > 1", `"a" == "b"`: `"a" == "b"`} {
		want(t, code, syntax.UnquoteCode(code), nil, wanted)
	}
	for text, wanted := range map[string]string{"a  b # c": "a  b", "a (b # c": "a (b # c"} {
		want(t, text, syntax.WithoutComment(text), nil, wanted)
	}
}

func TestParse(t *testing.T) {
	flags := []syntax.Flag{{Name: "as", Value: "NAME"}, {Name: "pooled"}, {Name: "if", Value: syntax.Expression}}
	child := syntax.Signature{Name: "child", Params: "E [N]", Flags: flags}
	const usage = "; usage: child E [N] [--as NAME] [--pooled] [--if EXPR]"
	for text, wanted := range map[string]string{
		"hero -5":                         "[hero -5]",
		`--POOLED hero --as "a b"`:        `[hero] --as "a b" --pooled`,
		"hero --as=x --limit 010":         "[hero] --as x --limit 010",
		"hero --if Hp > --1 --format csv": `[hero] --if "Hp > --1" --format csv`,
		"":                                "error: E is missing" + usage,
		"a b c":                           "error: unexpected c" + usage,
		"a --as --pooled":                 "error: --as needs NAME" + usage,
		"a --pooled=yes":                  "error: --pooled takes no value" + usage,
		"a --poled":                       `error: unknown flag "--poled" of child; did you mean "--pooled"?`,
	} {
		args, err := child.Parse(text)
		got := ""
		if err == nil {
			got = fmt.Sprint(args.Words) + args.FlagText("as", "pooled", "if", "format", "limit")
		}
		want(t, text, got, err, wanted)
	}
	for rest, wanted := range map[syntax.Rest]string{syntax.AsText: "1 + 2 --limit 3|", syntax.AsTextAndFlags: "1 + 2|3"} {
		args, err := syntax.Signature{Rest: rest}.Parse(" 1 + 2 --limit 3")
		want(t, "the rest of the line", args.Rest+"|"+args.Flag("limit"), err, wanted)
	}
}

func TestNumbersAndTimes(t *testing.T) {
	for text, wanted := range map[string]string{
		"1_000": "1000", "010": "10",
		"0":   `error: N must be a whole number, 1 or more, not "0"`,
		"1.5": `error: N must be a whole number, 1 or more, not "1.5"`,
	} {
		n, err := syntax.Number("N", text, 1, math.MaxInt64)
		want(t, text, n, err, wanted)
	}
	for text, wanted := range map[string]string{
		"3": "3 3", "3..7": "3 7", "3-7": "3 7", "..7": "0 7", "3..": "3 9223372036854775807",
		"7..3": `error: the last tick must be a whole number, 7 or more, not "3"`,
	} {
		from, to, err := syntax.Ticks(text)
		want(t, text, fmt.Sprint(from, to), err, wanted)
	}
	for _, text := range []string{"2027-01-02", "2027-01-02 00:00:00", "2027-01-02T08:00:00+08:00"} {
		at, _ := syntax.Time(text)
		want(t, text, at.UTC().Format(time.DateTime), nil, "2027-01-02 00:00:00")
	}
}

func samplePaths(t *testing.T) syntax.Paths {
	file, err := trace.Read(strings.NewReader(`{"kind":"header","format":1,"origin":"model"}
		{"kind":"type","type":"Item","fields":[{"name":"Count","default":1}]}
		{"kind":"create","type":"Unit","entity":1}
		{"kind":"name","entity":1,"name":"hero"}
		{"kind":"create","type":"ET.Bag","entity":2,"parent":1,"component":true}
		{"kind":"create","type":"Item","entity":3,"parent":2,"id":"30"}
		{"kind":"create","type":"Item","entity":4,"parent":2,"id":"40"}
		{"kind":"create","type":"Item","entity":5}
		{"kind":"command","message":"dispose @5","source":"a.et:9"}
		{"kind":"dispose","entity":5}
		{"kind":"destroyed","entity":5}
		{"kind":"release"}`))
	if err != nil {
		t.Fatal(err)
	}
	mirror := trace.NewMirror()
	history := trace.NewHistory(mirror, trace.Everything)
	for _, e := range file.Runs[0] {
		mirror.Apply(&e)
		history.Add(&e)
	}
	return syntax.Paths{Tree: mirror, History: history}
}

func TestPaths(t *testing.T) {
	paths := samplePaths(t)
	for path, wanted := range map[string]string{
		"root": "Scene @0", "root/hero": "Unit @1", "Unit": "Unit @1", "hero/ET.Bag/": "ET.Bag @2", "@3/../..": "Unit @1",
		"@2/Item[0]": "Item @3", "@2/Item[-1]": "Item @4", "@2/40": "Item @4",
		"heor":       `error: unknown entity "heor"; did you mean "hero"?`,
		"3":          `error: unknown entity "3"; did you mean "@3"?`,
		"@6":         "error: unknown entity @6; the last one is @5",
		"@5":         "error: Item @5 was disposed in tick 0 by `dispose @5` (a.et:9)",
		"@2/Item":    "error: ET.Bag @2 has several Item children; say which, as in Item[0]",
		"@2/Item[2]": "error: there is no Item[2]: ET.Bag @2 has 2, counted from 0",
		"@2/Item[x]": "error: Item[x] should read like Item[0]",
		"@2/50":      "error: ET.Bag @2 has no child with Id 50",
	} {
		n, err := paths.Entity(path)
		want(t, path, trace.WhoIs(n), err, wanted)
	}
	for text, wanted := range map[string]string{
		"@3.Count": "Item @3|Count", "@5.Count": "Item @5|Count", "hero/ET.Bag": "ET.Bag @2|", "@3/..": "ET.Bag @2|",
		"@3.Cuont": `error: unknown field "Cuont" of Item; did you mean "Count"?`,
	} {
		n, field, err := paths.Field(text)
		want(t, text, trace.WhoIs(n).String()+"|"+field, err, wanted)
	}
	want(t, "the path of @4", syntax.PathOf(paths.Tree.Find(4)), nil, "hero/ET.Bag/Item[1]")
}
