//go:build linux

package cmd_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/etctl/etctl/engine/probe/standin"
)

// A planted fault is marked in the stand-ins' sources; their README says how.
type planted struct {
	hazard string
	// lines are those that its report must give, as "File.cs:12". The first is the fault's own.
	lines []string
}

var (
	faultMark = regexp.MustCompile(`// fault ([\w-]+): ([\w-]+( unknown)?)`)
	alsoMark  = regexp.MustCompile(`// also ([\w, -]+)`)
	playing   = regexp.MustCompile(`(?m)^case (.*)$`)

	nullReferenceLine = regexp.MustCompile(`(NullReferenceException: .* at \w+\.cs):\d+`)
)

// plantedFaults reads the marks that the sources of a shape have, by the name of their case.
func plantedFaults(shape string) map[string]*planted {
	faults := map[string]*planted{}
	of := func(name string) *planted {
		if faults[name] == nil {
			faults[name] = &planted{}
		}
		return faults[name]
	}
	games := os.DirFS("../engine/probe/testdata/games")
	must(0, fs.WalkDir(games, ".", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) != ".cs" || !strings.HasPrefix(path, "Shared/") && !strings.HasPrefix(path, "Et"+shape) {
			return err
		}
		for number, line := range compiledLines(string(must(fs.ReadFile(games, path))), "ET"+shape) {
			at := fmt.Sprint(filepath.Base(path), ":", number+1)
			if mark := faultMark.FindStringSubmatch(line); mark != nil {
				fault := of(mark[1])
				fault.hazard, fault.lines = mark[2], slices.Insert(fault.lines, 0, at)
			}
			if mark := alsoMark.FindStringSubmatch(line); mark != nil {
				for name := range strings.SplitSeq(strings.TrimSpace(mark[1]), ", ") {
					of(name).lines = append(of(name).lines, at)
				}
			}
		}
		return nil
	}))
	return faults
}

// compiledLines empties those that an #if leaves out.
func compiledLines(source, symbol string) []string {
	lines := strings.Split(source, "\n")
	var compiled []bool
	for i, line := range lines {
		switch condition, isIf := strings.CutPrefix(line, "#if "); {
		case isIf:
			compiled = append(compiled, strings.Contains(condition, symbol) != strings.HasPrefix(condition, "!"))
		case line == "#else":
			compiled[len(compiled)-1] = !compiled[len(compiled)-1]
		case line == "#endif":
			compiled = compiled[:len(compiled)-1]
		case slices.Contains(compiled, false):
			lines[i] = ""
		}
	}
	return lines
}

// A finding is a row of the hazards view.
type finding struct {
	Hazard, Message, Method string
	Unsure                  bool
}

func (g game) findings(t *testing.T) (found []finding) {
	t.Helper()
	for line := range strings.Lines(g.open("hazards --format json --limit 0").want(t, 0).stdout) {
		var f finding
		must(0, json.Unmarshal([]byte(line), &f))
		found = append(found, f)
	}
	return found
}

func (p *planted) isReportedBy(f finding) bool {
	hazard, unknown := strings.CutSuffix(p.hazard, " unknown")
	lacks := func(line string) bool {
		return !regexp.MustCompile(`\b` + regexp.QuoteMeta(line) + `\b`).MatchString(f.Message)
	}
	lines := p.lines
	if hazard == "ran-after-dispose" || hazard == "not-queued" { // an optimized system begins at its first statement
		file, number, _ := strings.Cut(lines[0], ":")
		next := fmt.Sprint(file, ":", must(json.Number(number).Int64())+1)
		if !lacks(next) {
			lines = lines[1:]
		}
	}
	return f.Hazard == hazard && f.Unsure == unknown && !slices.ContainsFunc(lines, lacks)
}

func inEveryBuild(t *testing.T, test func(t *testing.T, shape string, g game)) {
	for _, shape := range []string{standin.ET6, standin.ET7, standin.ET8} {
		for _, optimized := range []bool{false, true} {
			t.Run(fmt.Sprintf("et%s optimized=%v", shape, optimized), func(t *testing.T) {
				entry := standin.Build(t, shape, optimized)
				t.Parallel()
				test(t, shape, game{filepath.Dir(entry), entry, filepath.Join(t.TempDir(), "game.jsonl")})
			})
		}
	}
}

// recordSame records a scenario, and checks that the game prints what it does without the probe. No tick can stall.
func (g game) recordSame(t *testing.T, scenario string, flags ...string) outcome {
	t.Helper()
	recorded := etctl(g.folder, g.recordArgs(scenario, append(flags, "--stall", "1h")...)...)
	plain := shell(g.folder, "dotnet exec "+filepath.Base(g.entry)+" "+scenario)
	with, without := []byte(recorded.stdout), []byte(plain.stdout)
	if strings.Contains(recorded.stderr, "is an optimized build, so the line of an exception may be missing") {
		with, without = nullReferenceLine.ReplaceAll(with, []byte("$1")), nullReferenceLine.ReplaceAll(without, []byte("$1"))
	}
	if difference := diff.Diff("plain", without, "recorded", with); difference != nil {
		t.Errorf("under the probe the game prints otherwise:\n%s", difference)
	}
	return recorded
}

func TestEveryPlantedFaultIsReportedWithItsLines(t *testing.T) {
	inEveryBuild(t, func(t *testing.T, shape string, g game) {
		recorded := g.recordSame(t, "faults", "--strict").want(t, 1, "--strict: there was hazard stale-reference")
		faults, found := plantedFaults(shape), g.findings(t)
		if live := strings.Count(recorded.stderr, "\n  In ET: "); live != len(found) {
			t.Errorf("%d hazards were reported as they happened, and the recording has %d", live, len(found))
		}
		cases := playing.FindAllStringSubmatch(recorded.stdout, -1)
		if len(cases) < 60 {
			t.Fatalf("only %d cases were played", len(cases))
		}
		for _, played := range cases {
			fault := faults[played[1]]
			i := slices.IndexFunc(found, fault.isReportedBy)
			if i < 0 {
				t.Errorf("%s is not reported as %s at %v", played[1], fault.hazard, fault.lines)
				continue
			}
			found = slices.Delete(found, i, i+1)
		}
		for _, f := range found {
			t.Errorf("this is no planted fault: %s: %s", f.Hazard, f.Message)
		}
	})
}

func TestNoMendedTwinIsReported(t *testing.T) {
	inEveryBuild(t, func(t *testing.T, _ string, g game) {
		g.recordSame(t, "mended", "--strict").want(t, 0, "found no hazards")
		for _, f := range g.findings(t) {
			t.Errorf("a false alarm: %s: %s", f.Hazard, f.Message)
		}
	})
}

func TestAJudgedFindingCanBeSilenced(t *testing.T) {
	g := newGame(t, standin.ET7)
	first := etctl(g.folder, g.recordArgs("faults")...).want(t, 0)
	var lines []string
	for _, offer := range regexp.MustCompile(`To silence it, add to etctl.ignore: (.*)`).FindAllStringSubmatch(first.stderr, -1) {
		lines = append(lines, offer[1]+"  # 已确认")
	}
	folder := t.TempDir()
	ignore := filepath.Join(folder, "etctl.ignore")
	write(folder, "etctl.ignore", "\ufeff"+strings.Join(lines[1:], "\r\n"))
	etctl(g.folder, g.recordArgs("faults", "--strict", "--ignore", ignore)...).want(t, 1, fmt.Sprintf("found hazard stale-reference, %d silenced findings", len(lines)-1))
	if found := g.findings(t); len(found) != 1 || found[0].Method != "UseAfterAwait.ReadField" {
		t.Errorf("the recording has %v", found)
	}

	write(folder, "etctl.ignore", strings.Join(lines, "\n"))
	etctl(g.folder, g.recordArgs("faults", "--strict", "--ignore", ignore)...).want(t, 0, "found no hazards")
	g.open("hazards", "expect no hazards").want(t, 0, fmt.Sprintf("%d more findings had been silenced", len(lines)))

	write(folder, "etctl.ignore", "\nstale-rxference A.B")
	etctl(folder, "record", "--", g.entry, "faults").want(t, 2, `etctl.ignore:2: unknown hazard "stale-rxference"`)
	etctl(folder, "record", "--ignore", "none.txt", "--", g.entry, "faults").want(t, 2, "none.txt")
}

func TestAFullFileHasTheFindingsOfAWholeOne(t *testing.T) {
	g, folder := newGame(t, standin.ET7), t.TempDir()
	write(folder, "etctl.ignore", "destroy-guard *")
	findings := func(size string) string {
		etctl(g.folder, g.recordArgs("faults", "--stall", "1h", "--max-size", size, "--ignore", filepath.Join(folder, "etctl.ignore"))...).want(t, 0)
		rows := strings.Split(g.open("hazards --format csv --limit 0").want(t, 0).stdout, "\n")
		slices.Sort(rows) // a garbage collection decides when a lost coroutine is found
		return strings.Join(rows, "\n") + regexp.MustCompile(`\d+ more findings had been silenced`).FindString(g.open("hazards").stdout)
	}
	if whole, full := findings("1GB"), findings("20KB"); whole != full || !strings.HasSuffix(whole, "silenced") {
		t.Errorf("%s\n%s", whole, diff.Diff("whole", []byte(whole), "full", []byte(full)))
	}
}

func TestAStaleReferenceIsPutDownToTheLineThatTookIt(t *testing.T) {
	g := newGame(t, standin.ET8)
	etctl(g.folder, g.recordArgs("faults")...).want(t, 0, "add to etctl.ignore: stale-reference StoredReferences.Aim\n")
}

func TestValuesAreRecordedOnlyIfAskedFor(t *testing.T) {
	inEveryBuild(t, func(t *testing.T, _ string, g game) {
		g.recordSame(t, "values", "--strict").want(t, 0)
		if strings.Contains(read(g.trace), "张三") {
			t.Error("a recording holds a field by default")
		}
		g.open("entities Profile --where Level == 8").want(t, 1, "etctl record --values")

		g.recordSame(t, "values", "--strict", "--values").want(t, 0)
		profile, potion, tangle := "@"+g.firstOf(t, "Profile"), "@"+g.firstOf(t, "Potion"), "@"+g.firstOf(t, "Tangle")
		g.open(
			"entities Profile --where Level == 8 and Name == '张三丰' and Rank == 'Captain' and Scores[3] == 300 and Home['Number'] == 13",
			"expect "+profile+".Experience == 9007199254740993 and "+profile+".secret == 4321 and "+profile+".Skills == [10, 20, 30]",
			"expect "+tangle+".Friend == "+profile+" and len("+tangle+".Samples) == 1001 and "+profile+".scene.Kind == 'Map'",
			"show "+profile, "show "+potion, "show "+tangle, "tree",
			"goto 2", "expect "+profile+".Level == 7 and "+potion+".Sips == 3",
		).want(t, 0, "│ Profile │", "2020-01-02T03:04:05.678Z", `b"\x01\x02\xff"`, "as it was disposed in tick", "Sips = 1", "<lazy sequence>", "<Knot>", "Level=8")
	})
}

func TestADirtyPoolGivesItsValueOnlyIfAskedFor(t *testing.T) {
	g := newGame(t, standin.ET8)
	etctl(g.folder, g.recordArgs("faults")...).want(t, 0, "with HasExploded from its last life")
	etctl(g.folder, g.recordArgs("faults", "--values")...).want(t, 0, "with HasExploded = True from its last life")
}

func TestLeaksAndCausesOfARealGame(t *testing.T) {
	inEveryBuild(t, func(t *testing.T, _ string, g game) {
		g.recordSame(t, "leaks", "--strict").want(t, 0)
		rows := g.open("leaks --format csv").want(t, 0,
			",400,GraveyardUpdateSystem.Update,Leaks.cs:35", ",100,GraveyardUpdateSystem.Update,Leaks.cs:38", "async GraveyardUpdateSystem.KeepVigil,Leaks.cs:63,3,")
		if strings.Contains(rows.stdout, "Footprint") || strings.Contains(rows.stdout, "Tombstone") {
			t.Errorf("a steady type is listed:\n%v", rows)
		}
		g.open("why @"+g.firstOf(t, "Relic")).want(t, 0,
			"was created by async DigOrderHandler.Unearth (Leaks.cs:93)", "after the await in async DigOrderHandler.Unearth (Leaks.cs:92)",
			"started by async DigOrderHandler.Dig (Leaks.cs:87)", "started by async DigOrderHandler.Run (Leaks.cs:80)", "(message DigOrder to Graveyard @")
		resumptions := regexp.MustCompile(`"kind":"resume".*\n(.*)`).FindAllStringSubmatch(read(g.trace), -1)
		if len(resumptions) == 0 || slices.ContainsFunc(resumptions, func(next []string) bool { return !strings.Contains(next[1], `"resumed":true`) }) {
			t.Errorf("a resumption is to be recorded if, and only if, it leads to an event: %q", resumptions)
		}
	})
}
