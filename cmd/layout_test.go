package cmd_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestImportsPointOneWay(t *testing.T) {
	const module = "github.com/etctl/etctl/"
	layers := []string{
		"scripts/arena", "scripts/speed", "cmd", "repl/remote", "repl", "repl/debug", "repl/view", "scripts",
		"engine/hazard", "engine/trace", "engine/script", "engine/store", "engine/document", "engine",
	}
	owners := map[string]string{"tablewriter": "repl/view", "bsoncore": "engine/document", "cobra": "cmd", "readline": "repl", "go.starlark.net": "engine/script"}
	listing := must(exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output())
	for line := range strings.Lines(strings.ReplaceAll(string(listing), module, "")) {
		pkg, imports := strings.Fields(line)[0], strings.Fields(line)[1:]
		for _, imported := range imports {
			if below := slices.Index(layers, imported); below >= 0 && below < slices.Index(layers, pkg) ||
				pkg == "engine" && strings.Contains(imported, ".") || imported == "unsafe" {
				t.Errorf("%s imports %s", pkg, imported)
			}
			for library, owner := range owners {
				if strings.Contains(imported, library) && pkg != owner {
					t.Errorf("%s imports %s, which is for %s", pkg, imported, owner)
				}
			}
		}
	}
}
