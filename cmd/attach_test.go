//go:build linux

package cmd_test

import (
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// An arena is the example server, as a process.
type arena struct {
	*process
	t      *testing.T
	folder string
}

func startArena(t *testing.T, folder string) *arena {
	t.Helper()
	a := &arena{start(t, folder, "arena", "-interval", "2ms"), t, folder}
	a.await(t, "the arena is open")
	return a
}

func (a *arena) do(lines ...string) outcome {
	return etctl(a.folder, each([]string{"attach", "arena.sock", "--quiet"}, lines...)...)
}

func (a *arena) now() int {
	for line := range strings.Lines(a.do("print now()").want(a.t, 0).stdout) {
		if tick, err := strconv.Atoi(strings.TrimSpace(line)); err == nil {
			return tick
		}
	}
	return 0
}

// wantTicks waits for the host's own log to show that it runs.
func (a *arena) wantTicks() {
	a.t.Helper()
	a.seen = len(a.screen.String())
	a.await(a.t, "still running")
}

// stoppedClient attaches, and holds the host at a breakpoint.
func (a *arena) stoppedClient() *process {
	client := start(a.t, a.folder, "etctl", "attach", "arena.sock")
	client.send("break Unit update if self.Speed == 2\ncontinue\necho held\n")
	client.await(a.t, "before update of Unit", "held")
	return client
}

func TestHostTicksOnWhenItsClientIsKilled(t *testing.T) {
	t.Parallel()
	a := startArena(t, t.TempDir())
	if mode := must(os.Stat(filepath.Join(a.folder, "arena.sock"))).Mode().Perm(); mode != 0o600 {
		t.Errorf("the socket has mode %v", mode)
	}
	a.do("pause", "eval u = find('Unit')[0]", "set u Name=Zed", "entities Unit --where Name == 'Zed'", "tree", "show forest").want(t, 0, `Name="Zed"`, "Bag @")
	a.do("set root/Clock Ticks=many").want(t, 1, "-e:1:", `is a long, and "many" is not one`)

	a.do("eval root.get_component('Clock').Ticks = 'many'").want(t, 1, "does not fit a Go int64")

	client := a.stoppedClient()
	if held := a.now(); a.now() != held {
		t.Error("the host ticks while paused")
	}
	client.send("step\nwhere\nstats\n")
	client.await(t, "game.fight", "about to run", "creator")
	client.kill()
	a.wantTicks()
	a.do("breakpoints", "expect 'Zed' in [u.Name for u in find('Unit')]").want(t, 0, "no breakpoints")
	a.do("back").want(t, 1, "unavailable when attached")
	a.do("goto 1").want(t, 1, "unavailable when attached")
}

func TestHostOutlivesStallsAndNonsense(t *testing.T) {
	t.Parallel()
	a := startArena(t, t.TempDir())
	client := a.stoppedClient()
	must(0, client.Process.Signal(syscall.SIGSTOP))
	a.wantTicks()
	must(0, client.Process.Signal(syscall.SIGCONT))
	client.await(t, "went on without it")
	client.wantExit(t, 1)

	hello := `{"op":"hello","version":1}` + "\n"
	for _, nonsense := range []string{
		"GET / HTTP/1.1\r\n\r\n", `{"op":"run","text":"pause"}` + "\n", `{"op":"hello","version":1,"format":9}` + "\n",
		hello + hello, hello + `{"op":"run","text":"pause"}` + "\n\x00\xff\n", strings.Repeat("x", 9<<20),
	} {
		conn := must(net.Dial("unix", filepath.Join(a.folder, "arena.sock")))
		_, _ = conn.Write([]byte(nonsense)) // the host may hang up first
		_ = conn.Close()
	}
	a.wantTicks()
}

func TestHotfixStaysAndHazardsWork(t *testing.T) {
	t.Parallel()
	a := startArena(t, t.TempDir())
	write(a.folder, "fix.star", "def haste(self):\n    self.Speed = 7\n\nsystem(\"Unit\", \"update\", haste)\n")
	a.do("load fix.star", "on Bag update", "expect hazard not-queued").want(t, 0)
	a.wantTicks()
	a.do("expect all([u.Speed == 7 for u in find('Unit')])", "systems Unit").want(t, 0, "haste", "fix.star:1")
	a.do("watch root/Clock.Ticks", "continue").want(t, 0, "written by count")
	a.do("type Unit Hp=1").want(t, 1, "defined in Go")
}

func TestSocketsOfDeadAndLivePrograms(t *testing.T) {
	t.Parallel()
	a := startArena(t, t.TempDir())
	second := start(t, a.folder, "arena")
	second.await(t, "in use by a running program")
	second.wantExit(t, 1)

	client := a.stoppedClient()
	a.kill()
	client.await(t, "the program has exited")
	client.wantExit(t, 1)
	a.do("tree").want(t, 2, "no program is listening")

	a = startArena(t, a.folder)
	prompt := onTerminal(t, a.folder, nil, "attach", "arena.sock")
	prompt.enter(t, "break Clo\t\r", "paused in tick", "paused]> ")
	must(0, a.Process.Signal(syscall.SIGTERM))
	a.wantExit(t, 0)
	prompt.await(t, "error: the program has")
	prompt.wantExit(t, 1)
	a.do("tree").want(t, 2, "no such socket")

	write(a.folder, "arena.sock", "precious")
	start(t, a.folder, "arena").await(t, "is not a socket")
}

func TestNoAccidentEndsTheHost(t *testing.T) {
	t.Parallel()
	a := startArena(t, t.TempDir())
	write(a.folder, "spin.star", "def spin(*_):\n    while True:\n        find('Unit')\n")
	a.do("config steps 1000000000000", "load spin.star").want(t, 0)
	for code, want := range map[string]string{
		"print list(range(1000000000))":             "a built-in takes a range of",
		"print max(range(20000000000))":             "a built-in takes a range of",
		"print [0] * 1000000000":                    "the memory limit",
		"eval spin()":                               "the time limit",
		"entities --where spin()":                   "the time limit",
		"entities --where max(range(10000000)) < 0": "the time limit",
	} {
		a.do(code).want(t, 1, want)
	}
	a.do("on Unit update: spin()").want(t, 0)
	a.await(t, "unit_update is switched off")
	a.do("config steps 100000", "on Unit late_update: spawn(spin)").want(t, 0)
	a.await(t, "unit_late_update is switched off")
	a.do("eval def doze(): sleep(100); spin()", "eval [spawn(doze) for _ in range(3)]").want(t, 0)
	a.await(t, "doze is switched off")
	a.wantTicks()
}

func TestWaitsOutlastTheirClient(t *testing.T) {
	t.Parallel()
	a := startArena(t, t.TempDir())
	a.do(`eval def guard(): held = lock("gate", 0); sleep(1 << 40)`, "eval spawn(guard); timer(1 << 40, guard)").want(t, 0)
	a.do("waiting --format csv").want(t, 0, "guard #1,time ", `guard,"a timer`, `"""gate""",guard #1`)
}

func TestOneClientsLeavingKeepsAnothersPause(t *testing.T) {
	t.Parallel()
	a := startArena(t, t.TempDir())
	holder := start(t, a.folder, "etctl", "attach", "arena.sock")
	holder.send("pause\n")
	holder.await(t, "paused after")
	for _, visit := range [][]string{{"pause"}, {"step"}, {"break Unit update", "finish"}, {"tick"}} {
		a.do(visit...).want(t, 0)
		held := a.now()
		time.Sleep(20 * time.Millisecond) // in which it would tick ten times
		if a.now() != held {
			t.Errorf("the host ticks after a client has left from %v", visit)
		}
	}
	holder.kill()
	a.wantTicks()
}

func TestSlowOrGoneReaderOfAttach(t *testing.T) {
	t.Parallel()
	a := startArena(t, t.TempDir())
	const loud = `etctl attach arena.sock -q -e 'print "x" * 5000000 + "end"'`
	shell(a.folder, "set -o pipefail; "+loud+" | (sleep 8; tail -c 4)").want(t, 0, "end\n")
	shell(a.folder, "set -o pipefail; "+loud+" -e 'expect False' | head -c 1").want(t, 1, "expected False")
}
