package repl

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/etctl/etctl/repl/debug"
	"github.com/etctl/etctl/repl/view"
)

func scriptCommands() []*command {
	return []*command{{
		name: "source", params: "FILE", run: source,
		summary: "Run a command file", details: "Paths in it are relative to it. It stops at its first failing command.",
		examples: []string{"source setup.et"},
	}, {
		name: "expect", params: "EXPR", raw: true, runsCode: true, claims: true, inner: expectedToFail, run: expect,
		summary: "Fail unless something holds",
		details: "`expect EXPR` wants a true Starlark expression. " +
			"`expect calls PHASE E, PHASE E...` lists exactly the calls on the entities that it names, during the last command that ran systems. " +
			"`expect hazard NAME` wants that hazard, and claims all of that name so far, so that --strict passes them. " +
			"`expect no hazards` wants none that is unclaimed. " +
			"`expect error TEXT COMMAND` runs the command, and passes if it, or a system that it ran, fails with that text.",
		examples: []string{
			"expect hero.Gold == 100", "expect calls update @2, start @2", "expect hazard runaway", `expect error "already has" component hero Bag`,
		},
	}, {
		name: "echo", params: "[TEXT]", raw: true, run: echo,
		summary: "Show text", examples: []string{"echo Now with the fix"},
	}, {
		name: "config", params: "[KEY] [VALUE]", run: config,
		summary:  "Show the settings and limits, or change one",
		examples: []string{"config", "config queue safe", "config generations 100"},
	}, {
		name: "export", params: "FILE", run: export,
		flags:   []flag{{"force", "", "replace a file that is not an earlier export"}},
		summary: "Write the run so far as one command file that reproduces it",
		details: "It holds every module and document as the run read it, players' data included, so it needs no other file. " +
			"Running it writes to no file and no database.",
		examples: []string{"export bug.et"},
	}, {
		name: "reset", run: reset,
		summary: "Start again with an empty world", details: "Types, modules, names and breakpoints go; the settings stay.",
		examples: []string{"reset"},
	}, {
		name: "help", aliases: []string{"?"}, params: "[TOPIC...]", run: help,
		summary: "Explain a command or a hazard", examples: []string{"help", "help break", "help update-before-start"},
	}, {
		name: "quit", aliases: []string{"exit", "q"}, run: func(*call) (result, error) { return nil, ErrQuit },
		summary: "Leave", examples: []string{"quit"},
	}}
}

func source(c *call) (result, error) {
	if strings.EqualFold(filepath.Ext(c.arg(0)), ".star") {
		return nil, fmt.Errorf("%s is a module; use load", c.arg(0))
	}
	return nil, c.session.source(c.session.pulse.ctx, c.path(0), c.line.Final, nil)
}

func echo(c *call) (result, error) {
	shown := c.rest
	if w, rest, err := cutWord(shown); err == nil && w.text() != string(w) && withoutComment(rest) == "" {
		return result{view.Say("echo", w.text())}, nil
	}
	return result{view.Say("echo", withoutComment(shown))}, nil
}

// withoutComment is for free text, in which quotes and brackets need not be closed.
func withoutComment(text string) string {
	for rest := text; ; {
		w, after, err := cutWord(rest)
		if err != nil {
			return text
		}
		if w == "" {
			return strings.TrimSpace(strings.TrimSuffix(text, rest))
		}
		rest = after
	}
}

func reset(c *call) (result, error) {
	s := c.session
	if s.host != nil {
		return nil, errors.New("reset is unavailable when attached: the world is the program's")
	}
	r, err := newRun(s, c.settings)
	if err != nil {
		return nil, err
	}
	s.breakpoints = debug.Breakpoints{}
	s.adopt(r, "reset")
	return confirm("the world is empty again"), nil
}
