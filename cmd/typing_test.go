//go:build linux || windows

package cmd_test

import (
	"net"
	"path/filepath"
	"strings"
	"testing"
)

// The tests of this file run on a pseudo-terminal on Linux, and on a pseudo-console on Windows.

const (
	ctrlD, ctrlSpace, backspace = "\x04", "\x00", "\x7f"
	upKey, leftKey              = "\x1b[A", "\x1b[D"
	homeKey, endKey, delKey     = "\x1b[H", "\x1b[F", "\x1b[3~"
)

func TestWhatIsTypedIsStoredAsTyped(t *testing.T) {
	folder := t.TempDir()
	write(folder, "a.et", "type 角色 Name=\"\" Title=\"\" Story=\"\" --serialize\n")
	story := strings.Repeat("很久以前，", 40) // which wraps five times
	p := onTerminal(t, folder, nil, "repl", "a.et")
	p.enter(t, "new 角\t--as hero\r", "created 角色 @1")
	p.enter(t, "set hero Name=英雄\r", "英雄")
	// These lines come in one piece, as when they are pasted.
	p.enter(t, "set hero Title=𠮷😀é😀"+backspace+"\rset hero Story="+story+"\rsave hero 存档.json\rquit\r")
	p.wantExit(t, 0)
	for _, field := range []string{`"英雄"`, `"𠮷😀é"`, `"` + story + `"`} {
		if saved := read(folder, "存档.json"); !strings.Contains(saved, field) {
			t.Errorf("%s is not in %s", field, saved)
		}
	}

	p = onTerminal(t, folder, nil, "repl")
	p.enter(t, strings.Repeat(upKey, 5), "set hero Name=英雄")
	p.send(ctrlC)
	p.enter(t, ctrlD)
	p.wantExit(t, 0)
}

// editAndLeave uses the keys that every prompt has, and ends it.
func editAndLeave(t *testing.T, p *process) {
	t.Helper()
	p.enter(t, "xrint '英' + '人雄"+homeKey+delKey+"p"+endKey+leftKey+leftKey+delKey+endKey+"'\r", "英雄")
	p.enter(t, delKey+ctrlSpace+delKey+"print 6 * 7\r", "42")
	p.enter(t, ctrlD)
	p.wantExit(t, 0)
}

func TestEditingKeysAtEveryPrompt(t *testing.T) {
	t.Run("repl", func(t *testing.T) {
		editAndLeave(t, onTerminal(t, t.TempDir(), nil, "repl"))
	})
	t.Run("open", func(t *testing.T) {
		folder := t.TempDir()
		traceOfAHero(t, folder, "run.jsonl", "3")
		editAndLeave(t, onTerminal(t, folder, nil, "open", "run.jsonl"))
	})
	t.Run("attach", func(t *testing.T) {
		folder := t.TempDir()
		listener, err := net.Listen("unix", filepath.Join(folder, "s"))
		if err != nil {
			t.Skip("there are no Unix sockets here, as in Wine: ", err)
		}
		must(0, listener.Close())
		start(t, folder, "arena").await(t, "the arena is open")
		editAndLeave(t, onTerminal(t, folder, nil, "attach", "arena.sock"))
	})
}

func TestCtrlCDropsTheLineOrStopsTheCommand(t *testing.T) {
	folder := t.TempDir()
	write(folder, "a.et", "config steps 1000000000000\ntype A\non A update: print('spin' + 'ning'); [0 for _ in range(1 << 60) if False]\nnew A\n")
	p := onTerminal(t, folder, nil, "repl", "a.et")
	p.enter(t, "quit"+ctrlC, "^C")
	p.enter(t, "tick\r", "spinning")
	p.send(ctrlC)
	p.await(t, "interrupted")
	p.enter(t, "quit\r")
	p.wantExit(t, 0)
}

func TestAMissingFileOpensNoPrompt(t *testing.T) {
	onTerminal(t, t.TempDir(), nil, "repl", "无.et").wantExit(t, 2)
}
