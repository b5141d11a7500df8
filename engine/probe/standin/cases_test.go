package standin

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// forEachBuild runs a test on the Debug and the optimized build of each game.
func forEachBuild(t *testing.T, test func(t *testing.T, shape, entryDLL string)) {
	forEachShape(t, func(t *testing.T, shape, entryDLL string) {
		t.Run("debug", func(t *testing.T) { test(t, shape, entryDLL) })
		t.Run("optimized", func(t *testing.T) { test(t, shape, Build(t, shape, true)) })
	})
}

// wantedCases reads a scenario's table, whose rows are "SHAPES NAME: WHAT IT SAW; AND SO ON".
// It returns the rows of one shape, or of all if that is "", without their first column.
func wantedCases(t *testing.T, scenario, shape string) []string {
	t.Helper()
	table, err := os.ReadFile(filepath.Join("testdata", scenario+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	var rows []string
	for line := range strings.Lines(string(table)) {
		if shapes, row, _ := strings.Cut(line, " "); strings.Contains(shapes, shape) {
			rows = append(rows, strings.TrimSpace(row))
		}
	}
	return rows
}

// Of a logged exception only the class is kept, since its text and its place depend on the runtime.
var exceptionDetail = regexp.MustCompile(`(?m)^(error \S+):.*$`)

// playedCases turns a game's output into rows like those of wantedCases.
func playedCases(output string) []string {
	output = "\n" + exceptionDetail.ReplaceAllString(strings.TrimSpace(output), "$1")
	var rows []string
	for _, played := range strings.Split(strings.ReplaceAll(output, "\nsaw ", "\n"), "\ncase ")[1:] {
		name, seen, _ := strings.Cut(played, "\n")
		rows = append(rows, name+": "+strings.ReplaceAll(seen, "\n", "; "))
	}
	return rows
}

func TestFaultsHappenAndTwinsDoNot(t *testing.T) {
	forEachBuild(t, func(t *testing.T, shape, entryDLL string) {
		for _, scenario := range []string{"faults", "mended"} {
			got, want := playedCases(start(t, entryDLL, scenario).succeed()), wantedCases(t, scenario, shape)
			for i := range min(len(got), len(want)) {
				if got[i] != want[i] {
					t.Fatalf("%s played\n%s\nwant\n%s", scenario, got[i], want[i])
				}
			}
			if len(got) != len(want) {
				t.Errorf("%s played %d cases, want %d", scenario, len(got), len(want))
			}
		}
	})
}

func TestEachFaultHasOneMarkAndATwin(t *testing.T) {
	sources, err := readSources()
	if err != nil {
		t.Fatal(err)
	}
	names := func(scenario string) (names []string) {
		for _, row := range wantedCases(t, scenario, "") {
			name, _, _ := strings.Cut(row, ":")
			names = append(names, name)
		}
		return slices.Sorted(slices.Values(names))
	}
	faults, mended := names("faults"), names("mended")
	mark := regexp.MustCompile(`// fault ([a-z-]+): |// also (.*)`)
	var marked []string
	for path, file := range sources {
		for _, match := range mark.FindAllStringSubmatch(string(file.Data), -1) {
			if match[1] != "" {
				marked = append(marked, match[1])
				continue
			}
			for name := range strings.SplitSeq(strings.TrimSpace(match[2]), ", ") {
				if !slices.Contains(faults, name) {
					t.Errorf("%s marks a line for %q, which is no fault", path, name)
				}
			}
		}
	}
	if slices.Sort(marked); !slices.Equal(marked, faults) {
		t.Errorf("the marked faults are\n%q\nand those played\n%q", marked, faults)
	}
	for _, name := range faults {
		if !slices.Contains(mended, name) {
			t.Errorf("%s has no twin", name)
		}
	}
}

func TestValuesAndLeaks(t *testing.T) {
	forEachBuild(t, func(t *testing.T, _, entryDLL string) {
		for scenario, want := range map[string]string{
			"values": "level 8, 100000 samples\n",
			"leaks":  "Corpse 500, Footprint 20, Relic 1, Tombstone 5, waiting 3\n",
		} {
			if got := start(t, entryDLL, scenario).succeed(); got != want {
				t.Errorf("%s printed %q, want %q", scenario, got, want)
			}
		}
	})
}
