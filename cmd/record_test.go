//go:build linux

package cmd_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/etctl/etctl/engine/probe/standin"
)

// A game is a stand-in, with a place for its recording outside its own folder.
type game struct{ folder, entry, trace string }

func newGame(t *testing.T, shape string) game {
	t.Helper()
	entry := standin.Build(t, shape, false)
	t.Parallel()
	return game{filepath.Dir(entry), entry, filepath.Join(t.TempDir(), "game.jsonl")}
}

func (g game) recordArgs(scenario string, flags ...string) []string {
	return slices.Concat([]string{"record", "-o", g.trace}, flags, []string{"--", "dotnet", filepath.Base(g.entry), scenario})
}

func (g game) open(lines ...string) outcome {
	return etctl(g.folder, each([]string{"open", g.trace}, lines...)...)
}

func TestARecordedGameOpensWithItsOwnNamesAndLines(t *testing.T) {
	for _, shape := range []string{"6", "7", "8"} {
		t.Run(shape, func(t *testing.T) {
			g := newGame(t, shape)
			recorded := etctl(g.folder, g.recordArgs("tour", "--strict")...).want(t, 0, "found no hazards (a real game is not checked for update-before-start, lock-not-released, deadlock, empty-after-restore, double-transfer)", "next: etctl open "+g.trace)
			printed := strings.Count(recorded.stdout, "\ncall ")
			if opened := strings.Count(g.open("trace --kind call --format json").want(t, 0).stdout, "\n"); opened != printed {
				t.Errorf("the game printed %d calls, and its recording has %d", printed, opened)
			}
			if mode := must(os.Stat(g.trace)).Mode().Perm(); mode != 0o600 {
				t.Errorf("the recording has the mode %v", mode)
			}
			g.open("systems Unit", "trace --kind error --format json", "trace --phase think --limit 1", "stats").want(t, 0, "UnitAwakeSystem", "Tour.cs:", "think")
			g.open("break AttackRequest", "rewind", "trace --type AttackRequest").want(t, 0, "before message AttackRequest")
			g.open("break Unit awake", "rewind", "why @"+g.firstOf(t, "Unit")).want(t, 0, "before awake of Unit @", "void Awake(", "was created by")
		})
	}
}

// firstOf gives the number of the first entity of a type that was created.
func (g game) firstOf(t *testing.T, typeName string) string {
	t.Helper()
	var first struct{ Entity json.Number }
	must(0, json.NewDecoder(strings.NewReader(g.open("trace --kind create --format json --type "+typeName).want(t, 0).stdout)).Decode(&first))
	return first.Entity.String()
}

func TestAFrameThatNeverEndsIsReportedWhileItHangs(t *testing.T) {
	for _, c := range []struct {
		shape, scenario string
		want            []string
	}{
		{"8", "hang", []string{"hazard stall", "FaultUpdateSystem (update of Fault @", "await instead"}},
		{"6", "runaway", []string{"hazard runaway", "↻ update of Spark", "creates Spark", "WaitFrameAsync"}},
	} {
		t.Run(c.scenario, func(t *testing.T) {
			g := newGame(t, c.shape)
			p := start(t, g.folder, "etctl", g.recordArgs(c.scenario, "--stall", "1500ms", "--max-size", "2MB")...)
			p.await(t, c.want...)
			must(0, p.Process.Signal(syscall.SIGTERM))
			p.await(t, "found "+c.want[0], "-e hazards")
			p.wantExit(t, 143)
			g.open("hazards").want(t, 0, c.want...)
		})
	}
}

func TestAStackOverflowIsARecursion(t *testing.T) {
	for scenario, step := range map[string]string{"overflow": "↻ event Ping (PingHandler", "overflow-inside": "It was inside FaultUpdateSystem.Descend (Faults.cs:"} {
		t.Run(scenario, func(t *testing.T) {
			g := newGame(t, "7")
			recorded := etctl(g.folder, g.recordArgs(scenario)...).want(t, 134, "Stack overflow", "hazard recursion")
			if _, explained, _ := strings.Cut(recorded.stderr, "hazard recursion"); !strings.Contains(explained, step) {
				t.Errorf("the cycle lacks %s:%s", step, explained)
			}
			g.open("hazards").want(t, 0, "hazard recursion", step, "WaitFrameAsync")
		})
	}
}

func TestACrashIsSaidAndItsExceptionIsRecorded(t *testing.T) {
	g := newGame(t, "7")
	etctl(g.folder, g.recordArgs("crash")...).want(t, 134, "etctl: the game ended by SIGABRT", "1 error in the game")
	// The message also shows that an assembly still knows where it lies.
	g.open("trace --kind error --format json").want(t, 0, "the game ended by SIGABRT", "InvalidOperationException: in Core.dll")
}

func TestAnOptimizedBuildCanBeHealthy(t *testing.T) {
	entry := standin.Build(t, "7", true)
	g := game{filepath.Dir(entry), entry, filepath.Join(t.TempDir(), "game.jsonl")}
	etctl(g.folder, g.recordArgs("tour", "--strict")...).want(t, 0, "is an optimized build", "found no hazards")
}

func TestTheGameKeepsItsConsoleItsCtrlCAndItsStatus(t *testing.T) {
	g := newGame(t, "7")
	p := onTerminal(t, g.folder, []string{"XDG_CONFIG_HOME=" + t.TempDir()}, g.recordArgs("console")...)
	p.await(t, "ready")
	p.send("你好\r")
	p.await(t, "echo 你好")
	p.send(ctrlC)
	p.await(t, "interrupted")
	p.send("quit 7\r")
	p.await(t, "next: etctl open")
	p.wantExit(t, 7)
	if count := strings.Count(p.screen.String(), "interrupted"); count != 1 {
		t.Errorf("one Ctrl-C reached the game %d times", count)
	}
}

func TestPastTheLimitTheGameRunsOn(t *testing.T) {
	g := newGame(t, "7")
	etctl(g.folder, g.recordArgs("churn", "--max-size", "100KB")...).want(t, 0, "ns/create", "has reached its limit of 100 KB")
	if size := must(os.Stat(g.trace)).Size(); size > 200<<10 {
		t.Errorf("the file has %d bytes", size)
	}
	g.open("stats").want(t, 0, "it reached its limit of size")
}

func TestAProgramThatIsNoGameIsNotHealthy(t *testing.T) {
	g := newGame(t, "plain")
	etctl(g.folder, g.recordArgs("", "--strict")...).want(t, 1, "ET game", "--strict: nothing was recorded")
}

func TestRecordRefusesBeforeItStartsAnything(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	write(folder, "notes.jsonl", "precious")
	etctl(folder, "record").want(t, 2, "record needs the command")
	etctl(folder, "record", "--max-size", "12", "App.dll").want(t, 2, "with KB, MB or GB")
	etctl(folder, "record", "-o", "notes.jsonl", "App.dll").want(t, 2, "something other than an earlier trace")
	etctl(folder, "record", "-o", "run.json", "App.dll").want(t, 2, "end it in .jsonl")
	etctl(folder, "record", "-o", "-", "App.dll").want(t, 2, "standard output is the game's own")
	etctl(folder, "record", "dotnet", "App.dll").want(t, 2, "App.dll")
	if left := must(os.ReadDir(folder)); len(left) != 1 || read(folder, "notes.jsonl") != "precious" {
		t.Errorf("the folder holds %v", left)
	}
}
