package repl

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/hazard"
)

func TestReferenceIsCurrent(t *testing.T) {
	path := filepath.Join("..", "docs", "commands.md")
	if *update {
		if err := os.WriteFile(path, []byte(reference()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if have, err := os.ReadFile(path); err != nil || string(have) != reference() {
		t.Errorf("docs/commands.md is stale (%v); run: go test ./repl -run Reference -update", err)
	}
}

// reference is docs/commands.md.
func reference() string {
	var b strings.Builder
	say := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	say("# Commands\n\n<!-- Generated from the command table: go test ./repl -run Reference -update -->\n")
	say("These work at the prompt, in `.et` files and after `etctl attach`, one per line and in any letter case.")
	say("Quotes and brackets group words. Outside Starlark a backslash is an ordinary character, and in a path it separates folders.")
	say("Paths in a file are relative to that file.\n\n%s\n", syntaxHelp)
	say("A step of a path is a component's type, a child's type (with an index from 0 if there are several), a child's Id or name, or `..`.")
	for _, g := range commands().groups {
		say("\n## %s", g.name)
		for _, c := range g.commands {
			say("\n### %s\n\n`%s`", c.name, c.usage())
			if len(c.aliases) > 0 {
				say("(or `%s`)", strings.Join(c.aliases, "`, `"))
			}
			say("\n%s", strings.TrimSpace(c.summary+". "+c.details))
			if len(c.flags) > 0 {
				say("")
			}
			for _, f := range c.flags {
				say("- `%v`: %s", f, f.about)
			}
			say("\n```\n%s\n```", strings.Join(c.examples, "\n"))
		}
	}
	say("\n## Hazards\n\nEach is found by default, as it happens, and goes to standard error. Repeats fold into a count.\n")
	say("| Name | When | In ET | Fix |\n|---|---|---|---|")
	for _, k := range hazard.Kinds() {
		say("| `%s` | %s | %s | %s |", k.Name, k.When, k.InET, k.Fix)
	}
	return b.String()
}
