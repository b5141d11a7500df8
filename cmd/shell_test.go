//go:build linux

package cmd_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// The tests of this file need bash, or POSIX signals.

func shell(folder, script string) outcome {
	c := exec.Command("bash", "-c", script)
	c.Dir = folder
	out, err := c.CombinedOutput()
	return outcome{stdout: string(out), status: statusOf(err)}
}

func TestFailedWritesLoseNothing(t *testing.T) {
	folder := t.TempDir()
	write(folder, "big.et", "type A --serialize\nnew A --as a\nchild a A --count 2000\n")
	etctl(folder, "run", "big.et", "-e", "save a big.bson").want(t, 0)
	write(folder, "old.json", "{}")
	// A limit on the size of files fails a write just as a full disk does.
	for _, command := range []string{"run big.et -e 'save a old.json --force'", "convert big.bson old.json --force"} {
		shell(folder, "trap '' XFSZ; ulimit -f 8; etctl "+command).want(t, 1, "cannot write old.json: file too large")
	}
	shell(folder, "trap '' XFSZ; ulimit -f 8; etctl run big.et --trace-file t.json").want(t, 1, "cannot write t.json: file too large")
	if read(folder, "old.json") != "{}" || len(must(filepath.Glob(filepath.Join(folder, ".etctl*")))) > 0 {
		t.Error("the old file has changed, or a temporary one is left")
	}
	for _, command := range []string{"run big.et", "inspect big.bson", "demo", "version", "--help", "completion bash"} {
		if o := shell(folder, "etctl "+command+" >/dev/full"); o.status == 0 || !strings.Contains(o.stdout, "no space left") {
			t.Errorf("%s into a full disk gives %v", command, o)
		}
	}
}

func TestEndedConvertLeavesTheOldFile(t *testing.T) {
	for signal, status := range map[syscall.Signal]int{syscall.SIGKILL: -1, syscall.SIGINT: 130, syscall.SIGTERM: 143, syscall.SIGHUP: 129} {
		folder := t.TempDir()
		temporary := func() []string { return must(filepath.Glob(filepath.Join(folder, ".etctl*"))) }
		write(folder, "old.json", "{}")
		shell(folder, "ln -s /dev/stdin in.bson").want(t, 0)
		p := start(t, folder, "etctl", "convert", "in.bson", "old.json", "--force")
		p.send(strings.Repeat(read(recording("et6-unit.bson")), 500))
		eventually(t, func() bool { return len(temporary()) == 1 && read(temporary()[0]) != "" }, p.screen.String)
		must(0, p.Process.Signal(signal))
		p.wantExit(t, status)
		if read(folder, "old.json") != "{}" || signal != syscall.SIGKILL && len(temporary()) > 0 {
			t.Errorf("after %v the old file has changed, or a temporary one is left", signal)
		}
	}
}

func TestInterruptedSaveLeavesTheOldFile(t *testing.T) {
	folder := t.TempDir()
	write(folder, "old.json", "{}")
	// The hazard is shown just before the long work of making JSON.
	p := start(t, folder, "etctl", "run", "-q", "-")
	p.send("type A n=[] --serialize\ntype Left\nnew A --as a\nchild a Left\neval a.n = list(range(1000000))\nsave a old.json --force\n")
	p.await(t, "lost-on-save")
	must(0, p.Process.Signal(syscall.SIGINT))
	p.wantExit(t, 130)
	if read(folder, "old.json") != "{}" || len(must(os.ReadDir(folder))) != 1 {
		t.Error("the old file has changed, or a temporary one is left")
	}
}

func TestClosedPipeHidesNoFailure(t *testing.T) {
	folder := t.TempDir()
	write(folder, "loud.et", "type A n=0\non A update: self.n += 1; print(now())\nnew A --as a\n")
	unread := func(command string) outcome { return shell(folder, "set -o pipefail; etctl "+command+" | head -1") }

	if o := unread("run -q loud.et -e 'tick 1000000000'"); o != (outcome{stdout: "1\n"}) {
		t.Errorf("endless ticks give %v", o)
	}
	unread("run -q loud.et -e 'tick 1000000000' --trace-file t.json").want(t, 1, "ended early")
	if !json.Valid([]byte(read(folder, "t.json"))) {
		t.Error("the trace file does not parse")
	}
	unread("run -q loud.et -e 'tick 1000000000' --strict").want(t, 1, "ended early")
	unread("run -q loud.et -e 'tick 50000' -e 'save a a.json' -e 'expect False'").want(t, 1, "expected False")
	etctl(folder, run("restore a.json --as a", "expect a.n == 50000")...).want(t, 0)
	unread("run -q loud.et -e 'eval [print(i) for i in range(50000)]; 1 // 0'").want(t, 1, "division by zero")

	write(folder, "many.json", strings.Repeat(`{"_t":"A","_id":1}`+"\n", 20_000))
	unread("inspect many.json --limit 0").want(t, 0)
	unread("inspect many.json --limit 0 --strict").want(t, 1, "have problems")
	unread("diff many.json a.json --format csv").want(t, 1)
}
