package cmd_test

import (
	"os/exec"
	"path"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/etctl/etctl/"

// layers lists every package. Imports point down the list.
var layers = []string{
	".", "scripts/arena", "scripts/speed", "cmd", "scripts",
	"repl/prompt", "repl/remote", "repl/doctool", "repl/record", "repl/importer", "repl",
	"repl/internal/command", "repl/internal/target", "repl/internal/debug", "repl/internal/files", "repl/internal/activity",
	"repl/internal/docview", "repl/internal/report", "repl/internal/syntax", "repl/internal/progress", "repl/view",
	"engine/probe/standin", "engine/probe", "engine/recorder", "engine/script", "engine/wait", "engine/hazard", "engine/trace", "engine/store", "engine/document", "engine",
	"engine/value", "engine/pipeline", "engine/clock", "engine/paths", "engine/limits", "engine/spelling", "engine/source", "engine/fullwidth",
}

// callingWindows lists the packages that may import unsafe there, for functions that x/sys/windows lacks.
var callingWindows = []string{"repl/prompt", "engine/clock"}

// goList runs go list for a system.
func goList(t *testing.T, system string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("there is no go command to list the packages with")
	}
	list := exec.Command("go", append([]string{"list"}, args...)...)
	list.Env = append(list.Environ(), "GOOS="+system, "GOFLAGS=") // a -race there would need cgo for that system
	return string(must(list.Output()))
}

func TestImportsPointOneWay(t *testing.T) {
	t.Run("linux", func(t *testing.T) { checkImports(t, "linux", nil) })
	t.Run("windows", func(t *testing.T) { checkImports(t, "windows", callingWindows) })
}

func checkImports(t *testing.T, system string, mayBeUnsafe []string) {
	owners := map[string]string{
		"tablewriter": "repl/view", "bsoncore": "engine/document", "cobra": "cmd", "readline": "repl/prompt",
		"go.starlark.net": "engine/script", "x/text/width": "engine/fullwidth", "progressbar": "repl/internal/progress",
	}
	architecture := read("../docs", "architecture.md")
	listing := goList(t, system, "-f", `{{.ImportPath}}/ {{join .Imports " "}}`, module+"...")
	for line := range strings.Lines(strings.ReplaceAll(listing, module, "./")) {
		pkg := path.Clean(strings.Fields(line)[0])
		if !slices.Contains(layers, pkg) {
			t.Errorf("%s has no place in the list of layers", pkg)
		}
		if pkg != "." && !strings.Contains(architecture, "`"+pkg+"`") {
			t.Errorf("%s has no line in docs/architecture.md", pkg)
		}
		for _, imported := range strings.Fields(line)[1:] {
			own, isOwn := strings.CutPrefix(imported, "./")
			if isOwn && slices.Index(layers, own) < slices.Index(layers, pkg) || imported == "unsafe" && !slices.Contains(mayBeUnsafe, pkg) {
				t.Errorf("%s imports %s", pkg, own)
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
func dependencies(t *testing.T, pkg string) []string {
	listing := goList(t, runtime.GOOS, "-deps", "-f", "{{if and .DepOnly (not .Standard)}}{{.ImportPath}}{{end}}", module+pkg)
	return strings.Fields(strings.ReplaceAll(listing, module, ""))
}

func TestTheEngineNeedsOnlyTheStandardLibrary(t *testing.T) {
	leaves := []string{"engine/value", "engine/pipeline", "engine/limits", "engine/spelling", "engine/source"}
	for _, needed := range dependencies(t, "engine") {
		if !slices.Contains(leaves, needed) {
			t.Errorf("engine needs %s", needed)
		}
	}
	for _, leaf := range leaves {
		if needed := dependencies(t, leaf); len(needed) > 0 {
			t.Errorf("%s needs %v", leaf, needed)
		}
	}
}

func TestHazardsAndReportsNeedNoWorld(t *testing.T) {
	for _, pkg := range []string{"engine/trace", "engine/hazard", "repl/internal/report", "repl/internal/activity", "repl/view"} {
		if slices.Contains(dependencies(t, pkg), "engine") {
			t.Errorf("%s needs package engine", pkg)
		}
	}
}

func TestAGameDoesNotLinkTheTerminal(t *testing.T) {
	for _, needed := range dependencies(t, "repl/remote") {
		if strings.Contains(needed, "readline") || strings.Contains(needed, "cobra") {
			t.Errorf("repl/remote needs %s", needed)
		}
	}
}
