//go:build linux

package cmd_test

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

const ctrlC = "\x03"

// onTerminal starts etctl on a pseudo-terminal, with folder as its home.
func onTerminal(t *testing.T, folder string, env []string, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.Command("etctl", args...), screen: &screen{}}
	p.Dir, p.Env = folder, append(append(os.Environ(), "XDG_CONFIG_HOME="+folder, "TERM=xterm", "NO_COLOR=1"), env...)
	p.input = must(pty.StartWithSize(p.Cmd, &pty.Winsize{Rows: 24, Cols: 80}))
	go func() { _, _ = io.Copy(p.screen, p.input) }()
	t.Cleanup(p.kill)
	return p
}

func (p *process) canonical() bool {
	return must(unix.IoctlGetTermios(int(p.input.Fd()), unix.TCGETS)).Lflag&unix.ICANON != 0
}

// enter waits until the prompt is reading keys, types them, and awaits the texts.
func (p *process) enter(t *testing.T, keys string, texts ...string) {
	t.Helper()
	eventually(t, func() bool {
		return !p.canonical() && strings.HasSuffix(strings.TrimRight(p.screen.String(), " \b"), ">")
	}, p.screen.String)
	p.send(keys)
	p.await(t, texts...)
}

func TestPromptRunsTheFirstCase(t *testing.T) {
	home := t.TempDir()
	p := onTerminal(t, home, nil)
	for _, line := range []string{"type Spawner", "type Minion", "on Minion start,update", `on Spawner update: root.add_child("Minion"); self.dispose()`} {
		p.enter(t, line+"\r", "\n")
	}
	p.enter(t, "new Sp\t\r", "created Spawner @1")
	p.enter(t, "tik\r", `error: unknown command "tik"; did you mean "tick"?`)
	p.enter(t, "s\r", "paused in tick 1 before update of Spawner @1", "et[1 paused]> ")
	p.enter(t, "\r", "paused in tick 1 before update of Minion @2")
	p.enter(t, "tick 2\r", "hazard update-before-start", "et[2]> ")
	p.enter(t, upKey+"\r", "et[4]> ")
	p.enter(t, ctrlSpace+delKey, "\n")
	p.enter(t, "half a line"+ctrlC, "^C")
	p.enter(t, "db conect mongodb://bob:s3cr3t@127.0.0.1:1\r", "unknown command")
	p.enter(t, ctrlD)
	p.wantExit(t, 0)
	if strings.Contains(p.screen.String(), "\x1b[3") {
		t.Error("there is colour despite NO_COLOR")
	}
	if history := read(home, "etctl", "history"); !strings.Contains(history, "tick 2") || strings.Contains(history, "s3cr3t") {
		t.Errorf("the history is:\n%s", history)
	}
	if mode := must(os.Stat(filepath.Join(home, "etctl"))).Mode().Perm(); mode != 0o700 {
		t.Errorf("the history's folder has mode %v", mode)
	}

	p = onTerminal(t, home, []string{"NO_COLOR="}, "repl")
	p.await(t, "\x1b[36met[0]> ")
	eventually(t, func() bool { return !p.canonical() }, p.screen.String)
	p.send(upKey)
	p.await(t, "mongodb://bob:***@")
}

func TestCtrlCStopsTheCommandAndNotTheProgram(t *testing.T) {
	folder := t.TempDir()
	write(folder, "a.et", "config steps 1000000000000\ntype A n=0\non A update: self.n += 1\nnew A --count 100\n")
	p := onTerminal(t, folder, nil, "repl", "a.et", "--trace-file", "trace.json")
	p.enter(t, "tick 1000000000\r", "ticking", "/1000000000")
	p.send(ctrlC)
	p.await(t, "interrupted after tick")
	p.enter(t, "print 'whole:', @1.n == @100.n and @1.n == now()\r", `("whole:", True)`)
	p.enter(t, "on A update: print('spin' + 'ning'); [0 for _ in range(1 << 60) if False]\r", "\n")
	p.enter(t, "tick\r", "spinning")
	p.send(ctrlC)
	p.await(t, "interrupted in tick")
	p.enter(t, "quit\r")
	p.wantExit(t, 0)
	if !p.canonical() {
		t.Error("the terminal was not restored")
	}
	if !json.Valid([]byte(read(folder, "trace.json"))) {
		t.Error("the trace file does not parse")
	}
}

func TestLongWorkShowsProgressAndCanBeStopped(t *testing.T) {
	folder := t.TempDir()
	write(folder, "a.et", "type A\non A update: [0 for _ in range(20000) if False]\nnew A\n")
	p := onTerminal(t, folder, nil, "repl", "a.et")
	p.enter(t, "tick 1000000000\r", "ticking")
	for range 10 { // so that a replay is long enough to show its own
		p.await(t, "ticking")
	}
	p.send(ctrlC)
	p.enter(t, "back\r", "replaying")
	p.send(ctrlC)
	p.await(t, "the run is as it was")

	write(folder, "dump.bson", strings.Repeat(read(recording("et6-unit.bson")), 100_000))
	onTerminal(t, folder, nil, "convert", "dump.bson", "dump.json").await(t, "converting")
}

func TestPromptCopesWithWideText(t *testing.T) {
	folder, long := t.TempDir(), strings.Repeat("N", 90)
	write(folder, "a.et", "type "+long+"A\ntype "+long+"B\ntype 背包\n")
	p := onTerminal(t, folder, nil, "repl", "a.et")
	p.enter(t, "new N\t\t\t\t"+ctrlC, "^C")
	p.enter(t, "new 背\t", "new 背包 ")
	p.send(leftKey + leftKey)
	p.await(t, "背包 \b\b\b") // one cell for the space, and two for 包
	must(0, pty.Setsize(p.input, &pty.Winsize{Rows: 24, Cols: 40}))
	p.send("\r")
	p.await(t, "created 背包 @1")
	p.enter(t, "quit\r")
	p.wantExit(t, 0)
}

func TestThePromptOnATrace(t *testing.T) {
	folder := t.TempDir()
	traceOfAHero(t, folder, "run.jsonl", "3")
	p := onTerminal(t, folder, nil, "open", "run.jsonl")
	p.await(t, "This is the end of the trace.", "et[3]> ")
	p.enter(t, "back\r", "paused in tick 3 before update of 英雄 @1", "et[3 paused]> ")
	p.enter(t, "\r", "paused in tick 2 before update of 英雄 @1", "et[2 paused]> ")
	p.enter(t, "set hero Hp=1\r", "error: set would change the world", "et[2 paused]> ")
	p.enter(t, "watch he\t.H\t\r", "breakpoint 1: changes of Hp in 英雄 @1 (hero)")
	p.enter(t, "rewind\r", "Hp: 10 → 9", "et[1 paused]> ")
	p.enter(t, "continue\r", "Hp: 9 → 8", "et[2 paused]> ")
	p.enter(t, "goto start\r", "at the start of the trace", "et[0]> ")
	p.enter(t, ctrlD)
	p.wantExit(t, 0)
	if !p.canonical() {
		t.Error("the terminal was not restored")
	}
}

func TestInterruptedRunExitsWith130AndAWholeTrace(t *testing.T) {
	folder := t.TempDir()
	p := start(t, folder, "etctl", "run", "-", "--trace-file", "t.json")
	p.send("type A\non A update\nnew A\necho go\ntick 1000000000\n")
	p.await(t, "go")
	must(0, p.Process.Signal(syscall.SIGINT))
	p.wantExit(t, 130)
	if !json.Valid([]byte(read(folder, "t.json"))) {
		t.Error("the trace file does not parse")
	}

	waiting := start(t, folder, "etctl")
	waiting.send("echo ready\n")
	waiting.await(t, "ready")
	must(0, waiting.Process.Signal(syscall.SIGINT))
	waiting.wantExit(t, 130)
}
