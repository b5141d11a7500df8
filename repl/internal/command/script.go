package command

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

func scriptCommands() []*Command {
	return []*Command{{
		Name: "source", Params: "FILE", Action: runsLines(runFile),
		Summary: "Run a command file", Details: "Paths in it are relative to it. It stops at its first failing command.",
		Examples: []string{"source setup.et"},
	}, {
		Name: "expect", Params: "EXPR", rest: syntax.AsText, Checks: true, inner: expectedToFail, Action: checks(expect), complete: completeExpect,
		Summary: "Fail unless something holds",
		Details: "`expect EXPR` wants a true Starlark expression. " +
			"`expect calls PHASE E, PHASE E...` lists exactly the calls on the entities that it names, during the last command that ran systems. " +
			"An item may also be `PHASE TYPE`, for any entity of that type, or `event EVENT`, for one call of a handler. " +
			"`expect hazard NAME` wants that hazard, and claims all of that name so far, so that --strict passes them. " +
			"`expect no hazards` wants none that is unclaimed. " +
			"`expect error TEXT COMMAND` runs the command, and passes if it, or a system that it ran, fails with that text.",
		Examples: []string{
			"expect hero.Gold == 100", "expect calls update @2, start @2", "expect calls update Shaman, event Summon, update Wolf",
			"expect hazard runaway", `expect error "already has" component hero Bag`,
		},
	}, {
		Name: "echo", Params: "[TEXT]", rest: syntax.AsText, Action: plain(echo),
		Summary: "Show text", Examples: []string{"echo Now with the fix"},
	}, {
		Name: "config", Params: "[KEY] [VALUE]", Action: configures(config),
		Summary:  "Show the settings and limits, or change one",
		Examples: []string{"config", "config queue safe", "config generations 100"},
	}, {
		Name: "export", Params: "FILE", Action: exports(export),
		Flags:   []syntax.Flag{{Name: "force", About: "replace a file that is not an earlier export"}},
		Summary: "Write the run so far as one command file that reproduces it",
		Details: "It holds every module and document as the run read it, players' data included, so it needs no other file. " +
			"Running it writes to no file and no database. From a trace, it writes a .json file for Perfetto, with a track for each fiber.",
		Examples: []string{"export bug.et"},
	}, {
		Name: "reset", Action: needing(target.Restart, reset),
		Summary: "Start again with an empty world", Details: "Types, modules, names and breakpoints go; the settings stay.",
		Examples: []string{"reset"},
	}, {
		Name: "help", Aliases: []string{"?"}, Params: "[TOPIC...]", Action: plain(help),
		Summary: "Explain a command or a hazard", Examples: []string{"help", "help break", "help update-before-start"},
	}, {
		Name: "quit", Aliases: []string{"exit", "q"}, Action: plain(quit),
		Summary: "Leave", Examples: []string{"quit"},
	}}
}

func runFile(ctx context.Context, lines Runner, r *Request) error {
	if IsModule(r.Arg(0)) {
		return fmt.Errorf("%s is a module; use load", r.Arg(0))
	}
	return lines.Source(ctx, r.path(0), r.Line.Final)
}

// IsModule reports whether a file is named like a Starlark module.
func IsModule(path string) bool { return strings.EqualFold(filepath.Ext(path), ".star") }

func echo(r *Request) (report.Result, error) {
	word, rest, err := syntax.Cut(r.Rest)
	if isQuoted := err == nil && word.Text() != string(word); isQuoted && syntax.WithoutComment(rest) == "" {
		return report.Result{view.Say("echo", word.Text())}, nil
	}
	return report.Result{view.Say("echo", syntax.WithoutComment(r.Rest))}, nil
}

func reset(model target.Restarter, _ *Request) (report.Result, error) {
	if err := model.Restart(); err != nil {
		return nil, err
	}
	return report.Confirm("the world is empty again"), nil
}

func quit(*Request) (report.Result, error) { return nil, ErrQuit }

func export(ctx context.Context, model target.Exporter, disk *files.Files, r *Request) (report.Result, error) {
	path := r.path(0)
	exported, err := model.Export(path)
	switch {
	case err != nil:
		return nil, err
	case slices.ContainsFunc(exported.Sources, func(from string) bool { return store.SameFile(from, path) }):
		return nil, fmt.Errorf("cannot write %s: this run came from it", path)
	}
	if !r.Has("force") {
		if err := disk.Guard(path, func(old io.Reader) string { return objectionToExport(old, exported) }); err != nil {
			return nil, err
		}
	}
	if err := disk.Write(ctx, path, exported.Content, exported.Modules); err != nil {
		return nil, err
	}
	if exported.Inputs > 0 {
		return report.Confirm("exported to %s, with %s in it", path, report.Counted(exported.Inputs, "input")), nil
	}
	return report.Confirm("exported to %s", path), nil
}

func objectionToExport(old io.Reader, exported target.Exported) string {
	switch {
	case !store.StartsWith(store.TextReader(old), exported.Heading):
		return "it holds something other than an earlier export"
	case exported.IsEmpty:
		return "it holds an export, and this run has done nothing"
	}
	return ""
}
