package view_test

import (
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

func TestText(t *testing.T) {
	long := value.Named{Name: "F", Value: value.String(strings.Repeat("x", 100))}
	cut := `F="` + strings.Repeat("x", 47) + "…"
	for _, test := range []struct{ name, got, want string }{
		{"one line", view.OneLine("剑\n\t\u202e\xff"), `剑\n\t\u202e\xff`},
		{"no colour", view.Paint(view.Span{Text: "a\n\x1b", Style: view.Failure}, false), `a\n\x1b`},
		{"colour", view.Paint(view.Span{Text: "a", Style: view.Failure}, true), "\x1b[31ma\x1b[0m"},
		{"plain text has no colour", view.Paint(view.Span{Text: "a"}, true), "a"},
		{"padding counts cells", view.Pad("剑a", 5), "剑a  "},
		{"padding never cuts", view.Pad("abc", 2), "abc"},
		{"wrapping", strings.Join(view.Wrap("ab cd 剑盾 e overlong", 5), "|"), "ab cd|剑盾|e ove|rlong"},
		{"Mermaid", view.MermaidText(`a"<b>#`), "a#34;#60;b#62;#35;"},
		{"Mermaid's statements", view.MermaidText("direction TB style a:#"), "directio#110; TB style a#58;#35;"},
		{"many long fields", view.FieldText(view.Fields([]value.Named{long, long, long, long, long}), false), cut + " " + cut + " " + cut + " … 2 more"},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, test.got, test.want)
		}
	}
}

func TestBranches(t *testing.T) {
	var branches view.Branches
	for i, node := range []struct {
		depth int
		last  bool
		want  string
	}{
		{0, true, ""},
		{1, false, "├─ "},
		{2, true, "│  └─ "},
		{3, true, "│     └─ "},
		{1, true, "└─ "},
		{2, false, "   ├─ "},
		{0, true, ""},
		{1, true, "└─ "},
	} {
		if got := branches.Next(node.depth, node.last); got != node.want {
			t.Errorf("node %d: got %q, want %q", i, got, node.want)
		}
	}
}

func TestADeepBranchGivesItsDepth(t *testing.T) {
	var branches view.Branches
	var got string
	for depth := range 31 {
		got = branches.Next(depth, true)
	}
	if want := strings.Repeat("   ", 24) + "(30) └─ "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestParseFormat(t *testing.T) {
	for name, want := range map[string]view.Format{"table": view.Table, "JSON": view.JSON, "csv": view.CSV, "Markdown": view.Markdown} {
		if got, err := view.ParseFormat(name); got != want || err != nil || got.String() != strings.ToLower(name) {
			t.Errorf("%s: got %v (%v)", name, got, err)
		}
	}
	const want = `unknown format "jsno"; did you mean "json"?`
	if _, err := view.ParseFormat("jsno"); err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
