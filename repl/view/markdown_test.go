package view_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/etctl/etctl/repl/view"
)

// A result is one block of one command.
type result struct {
	format view.Format
	block  view.Block
}

func TestMarkdownKeepsBlocksApart(t *testing.T) {
	markdown := func(block view.Block) result { return result{view.Markdown, block} }
	continued, titled := numbers(2), numbers(1)
	continued.Continued = true
	titled.Section = "a*\nb"
	one, note, drawing := markdown(numbers(1)), markdown(view.Note("see")), result{view.Table, plain("drawn")}
	chart := result{view.Table, view.Flowchart{Statements: slices.Values([]string{"a"}), Fenced: true}}
	const first = "| n |\n| --- |\n| 1 |\n"
	for want, results := range map[string][]result{
		first + "\n" + first:                             {one, one},
		"see\n\n" + first + "\nsee\n\nsee\n":             {note, one, note, note},
		"drawn\n\n" + first + "\ndrawn\ndrawn\n":         {drawing, one, drawing, drawing},
		first + "| 2 |\n":                                {one, markdown(continued)},
		first + "\nsee\n\n| n |\n| --- |\n| 2 |\n":       {one, note, markdown(continued)},
		first + "\n**a\\*\\\\nb**\n\n" + first:           {one, markdown(titled)},
		first + "\n```mermaid\nflowchart TD\n  a\n```\n": {one, chart},
		"see\n\nsee\n":                                   {note, markdown(view.Say("echo", "")), note},
	} {
		var document strings.Builder
		p := view.Printer{Out: &document}
		for _, r := range results {
			if err := p.Print(t.Context(), view.Options{Format: r.format}, r.block); err != nil {
				t.Fatal(err)
			}
		}
		if document.String() != want {
			t.Errorf("got\n%s\nwant\n%s", &document, want)
		}
	}
}

func TestMarkdownProseStaysProse(t *testing.T) {
	for text, want := range map[string]string{
		"+ created": `\+ created`, "- a": `\- a`, "---": `\---`, "1. a": `1\. a`, "2) a": `2\) a`, "   # a": `\# a`,
		"    code": "code", "> a": `\> a`, "1.5 s": "1.5 s", "--limit": "--limit", "a\n# b": `a\\n# b`,
	} {
		if got, _ := render(t, view.Options{Format: view.Markdown}, view.Note(text)); got != want+"\n" {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestACappedFlowchartEndsWithAComment(t *testing.T) {
	got, _ := render(t, view.Options{Limit: 1}, view.Flowchart{Statements: slices.Values([]string{"a", "b"})})
	if want := "flowchart TD\n  a\n  %% … and more; --limit 0 shows all\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
