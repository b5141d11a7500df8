//go:build linux

package cmd_test

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/etctl/etctl/repl/view"
)

// inWindow starts etctl on a terminal with so many columns, and with commands from a pipe, so that none is echoed.
func inWindow(t *testing.T, columns uint16, folder string, args ...string) (p *process, resize func(columns uint16)) {
	t.Helper()
	window, terminal, err := pty.Open()
	must(0, err)
	resize = func(columns uint16) { must(0, pty.Setsize(window, &pty.Winsize{Rows: 24, Cols: columns})) }
	resize(columns)
	stdin, input, err := os.Pipe()
	p = &process{Cmd: exec.Command("etctl", args...), screen: &screen{}, input: must(input, err)}
	p.Dir, p.Env = folder, append(os.Environ(), "TERM=xterm", "NO_COLOR=")
	p.Stdin, p.Stdout, p.Stderr = stdin, terminal, terminal
	must(0, p.Start())
	_ = stdin.Close()
	go func() { _, _ = io.Copy(p.screen, window) }()
	t.Cleanup(func() {
		p.kill()
		_ = terminal.Close()
		_ = window.Close()
	})
	return p, resize
}

var colourOrReturn = regexp.MustCompile("\x1b\\[\\d+m|\r")

// shows runs commands, and returns what they have put in the window.
func (p *process) shows(t *testing.T, commands ...string) string {
	t.Helper()
	from := p.seen
	p.send(strings.Join(commands, "\n") + "\necho THE END\n")
	p.await(t, "THE END")
	return colourOrReturn.ReplaceAllString(p.screen.String()[from:], "")
}

func widestLine(text string) (width int) {
	for line := range strings.SplitSeq(text, "\n") {
		width = max(width, view.Width(line))
	}
	return width
}

func wantFit(t *testing.T, shown string, columns uint16, texts ...string) {
	t.Helper()
	if width := widestLine(shown); width > int(columns) {
		t.Errorf("a line takes %d of %d columns in:\n%s", width, columns, shown)
	}
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			t.Errorf("%q is not in:\n%s", text, shown)
		}
	}
}

func TestEveryViewFitsTheTerminal(t *testing.T) {
	t.Parallel()
	for _, columns := range []uint16{40, 60, 80, 120} {
		p, _ := inWindow(t, columns, t.TempDir(), "run", "-", "--clock", "2027-01-02T13:14:52Z", "--process", "1")
		shown := p.shows(t,
			"type Spawner", `type MinionWithALongName Hp=1 Name="英雄的名字很长，没有空格😀"`, "on MinionWithALongName start,update",
			`on Spawner update: root.add_child("MinionWithALongName").Hp = 2; self.dispose()`, "new Spawner", "tick 30",
			"break MinionWithALongName update", "tick", "where", "history @2.Hp", "timeline --tick 1..30", "entities", "tree", "show @2",
			"systems", "types", "stats", "trace", "leaks", "waiting", "queues", "hazards", "why @2", "help", "help trace", "help runaway")
		wantFit(t, shown, columns, "hazard update-before-start", "3797762846520049666", "tick 30", "英雄")
	}
}

func TestFittingFollowsAResizeAndSparesData(t *testing.T) {
	t.Parallel()
	p, resize := inWindow(t, 200, t.TempDir(), "run", "-")
	wide := p.shows(t, `type Unit Name="a name that makes its row wider than a narrow window"`, "new Unit", "entities")
	if widestLine(wide) <= 100 {
		t.Errorf("the table is wrapped though it has room:\n%s", wide)
	}
	resize(50)
	wantFit(t, p.shows(t, "entities"), 50, "Unit")
	for _, format := range []string{"json", "csv", "markdown"} {
		if shown := p.shows(t, "entities --format "+format); !strings.Contains(shown, "a name that makes its row wider than a narrow window") {
			t.Errorf("%s is wrapped:\n%s", format, shown)
		}
	}
}

func TestAttachFitsTheClient(t *testing.T) {
	t.Parallel()
	a := startArena(t, t.TempDir())
	p, resize := inWindow(t, 70, a.folder, "attach", "arena.sock")
	wantFit(t, p.shows(t, "entities Unit --limit 3", "on Bag update", "systems"), 70, "hazard not-queued")
	resize(45)
	wantFit(t, p.shows(t, "entities Unit --limit 3", "hazards"), 45, "hazard not-queued")
	p.send("on Unit update: fail('a failure in a tick of the program, which every client is told of, at length')\n")
	from := p.seen
	p.await(t, "length")
	wantFit(t, colourOrReturn.ReplaceAllString(p.screen.String()[from:], ""), 45, "failed")
	if piped := a.do("entities Unit").want(t, 0).stdout; widestLine(piped) <= 70 {
		t.Errorf("another client's width was used for a pipe:\n%s", piped)
	}
}

func TestTheHazardsOfARunningGameFitTheTerminal(t *testing.T) {
	g := newGame(t, "8")
	p, _ := inWindow(t, 60, g.folder, g.recordArgs("hang", "--stall", "1500ms")...)
	p.await(t, "hazard stall", "silence")
	must(0, p.Process.Signal(syscall.SIGTERM))
	p.await(t, "next:")
	_, shown, _ := strings.Cut(colourOrReturn.ReplaceAllString(p.screen.String(), ""), "hazard stall")
	wantFit(t, shown, 60, "\n  In ET: ", "\n         ", "etctl: recorded")
}

func TestHelpFitsTheTerminal(t *testing.T) {
	t.Parallel()
	p, _ := inWindow(t, 60, t.TempDir(), "record", "--help")
	p.await(t, "--values  ", "data")
	wantFit(t, colourOrReturn.ReplaceAllString(p.screen.String(), ""), 60, "Usage:", "--max-size SIZE")
}
