package command

import (
	"fmt"
	"strings"
	"testing"

	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/view"
)

func TestEachNameAndAliasFindsItsOwnCommand(t *testing.T) {
	for _, c := range All() {
		if c.Summary == "" || c.Action.run == nil {
			t.Errorf("%s lacks a summary or an action", c.Name)
		}
		for _, name := range append([]string{c.Name}, c.Aliases...) {
			found, rest, err := Find(" " + strings.ToUpper(name) + " more")
			if found != c || rest != " more" || err != nil {
				t.Errorf("%s finds %v, with %q and %v", name, found, rest, err)
			}
		}
	}
}

func TestLinesThatGiveNoRequest(t *testing.T) {
	for line, wanted := range map[string]string{
		"  # a comment":   "<nil>",
		"tik 3":           `unknown command "tik"; did you mean "tick"?`,
		"db svae hero":    `unknown command "db svae"; did you mean "db save"?`,
		"tree --limit -1": `--limit must be a whole number, 0 or more, not "-1"`,
	} {
		r, err := Parse(syntax.Line{Text: line}, &view.Console{})
		if r != nil || fmt.Sprint(err) != wanted {
			t.Errorf("%s gives %v, %v", line, r, err)
		}
	}
}

func TestTheConsolesLimitIsOnlyForTables(t *testing.T) {
	for _, c := range []struct {
		console view.Format
		line    string
		want    view.Options
	}{
		{view.Table, "tree", view.Options{Format: view.Table, Limit: 50}},
		{view.Table, "tree --limit 0", view.Options{Format: view.Table}},
		{view.Table, "tree --format json", view.Options{Format: view.JSON}},
		{view.Table, "print 1 --format csv --limit 2", view.Options{Format: view.CSV, Limit: 2}},
		{view.JSON, "tree", view.Options{Format: view.JSON}},
		{view.JSON, "tree --format mermaid", view.Options{Format: view.Table}},
	} {
		r, err := Parse(syntax.Line{Text: c.line}, &view.Console{Format: c.console, Limit: 50})
		if err != nil {
			t.Fatal(err)
		}
		if r.Output.Options != c.want {
			t.Errorf("%s on a console for %v gives %+v", c.line, c.console, r.Output.Options)
		}
	}
}
