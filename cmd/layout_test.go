package cmd_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/etctl/etctl/"

func TestImportsPointOneWay(t *testing.T) {
	layers := []string{
		"scripts/arena", "scripts/speed", "cmd", "repl/remote", "repl", "repl/debug", "repl/view", "scripts",
		"engine/hazard", "engine/trace", "engine/script", "engine/store", "engine/document", "engine",
		"engine/value", "engine/spelling", "engine/source", "engine/fullwidth",
	}
	owners := map[string]string{
		"tablewriter": "repl/view", "bsoncore": "engine/document", "cobra": "cmd", "readline": "repl",
		"go.starlark.net": "engine/script", "x/text/width": "engine/fullwidth",
	}
	listing := must(exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output())
	for line := range strings.Lines(strings.ReplaceAll(string(listing), module, "")) {
		pkg, imports := strings.Fields(line)[0], strings.Fields(line)[1:]
		for _, imported := range imports {
			if below := slices.Index(layers, imported); below >= 0 && below < slices.Index(layers, pkg) || imported == "unsafe" {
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

// dependencies lists all that a package needs, at any depth, beyond the standard library.
func dependencies(pkg string) []string {
	listing := must(exec.Command("go", "list", "-deps", "-f", "{{if and .DepOnly (not .Standard)}}{{.ImportPath}}{{end}}", module+pkg).Output())
	return strings.Fields(strings.ReplaceAll(string(listing), module, ""))
}

func TestTheEngineNeedsOnlyTheStandardLibrary(t *testing.T) {
	leaves := []string{"engine/value", "engine/spelling", "engine/source"}
	for _, needed := range dependencies("engine") {
		if !slices.Contains(leaves, needed) {
			t.Errorf("engine needs %s", needed)
		}
	}
	for _, leaf := range leaves {
		if needed := dependencies(leaf); len(needed) > 0 {
			t.Errorf("%s needs %v", leaf, needed)
		}
	}
}

func TestViewsNeedNoWorld(t *testing.T) {
	for _, pkg := range []string{"repl/view", "engine/fullwidth"} {
		if slices.Contains(dependencies(pkg), "engine") {
			t.Errorf("%s needs package engine", pkg)
		}
	}
}
