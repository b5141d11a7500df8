package repl

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/repl/internal/command"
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
	say("These work at the prompt and in `.et` files, one per line and in any letter case. So they do after `etctl attach` and")
	say("`etctl open`, but for those that need what such a target lacks, which say so.")
	say("Quotes and brackets group words. Outside Starlark a backslash is an ordinary character, and in a path it separates folders.")
	say("Paths in a file are relative to that file.\n\n%s\n", command.SyntaxHelp)
	say("A step of a path is a component's type, a child's type (with an index from 0 if there are several), a child's Id or name, or `..`.")
	for _, g := range command.Groups() {
		say("\n## %s", g.Name)
		for _, c := range g.Commands {
			say("\n### %s\n\n`%s`", c.Name, c.Signature().Usage())
			if len(c.Aliases) > 0 {
				say("(or `%s`)", strings.Join(c.Aliases, "`, `"))
			}
			say("\n%s", strings.TrimSpace(c.Summary+". "+c.Details))
			if len(c.Flags) > 0 {
				say("")
			}
			for _, f := range c.Flags {
				say("- `%v`: %s", f, f.About)
			}
			say("\n```\n%s\n```", strings.Join(c.Examples, "\n"))
		}
	}
	say("\n## Hazards\n\nEach is found by default, as it happens, and goes to standard error. Repeats fold into a count.\n")
	say("| Name | When | In ET | Fix in a model | Fix in C# |\n|---|---|---|---|---|")
	for _, k := range hazard.Kinds() {
		say("| `%s` | %s | %s | %s | %s |", k.Name, k.When, k.InET, k.Fix, k.FixInCSharp)
	}
	return b.String()
}
