package command

import (
	"context"
	"errors"
	"fmt"

	"github.com/etctl/etctl/repl/internal/activity"
	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

// An Env is all that a session has. No command sees it: its [Action] hands it only the parts that it needs.
type Env struct {
	Context     context.Context
	Target      target.Target
	Console     *view.Console
	Breakpoints *debug.Breakpoints
	Files       *files.Files
	Database    *files.Database
	Activity    *activity.Activity
	Lines       Runner
}

// A Runner runs more lines, from within a command.
type Runner interface {
	Execute(ctx context.Context, line syntax.Line) error
	// Source runs a command file. Final says that nothing follows it.
	Source(ctx context.Context, path string, final bool) error
}

// ErrQuit is returned for the quit command.
var ErrQuit = errors.New("quit")

// An Action is what a command does, with what it needs for that. The functions
// of this file make them, so a row of the table says at a glance what its command can reach.
type Action struct {
	// Need is what it asks of the target, which alone decides where the command is available.
	Need target.Need
	run  func(*Env, *Request) (report.Result, error)
}

// Run carries out a request, unless the target cannot meet its need.
func (r *Request) Run(env *Env) (report.Result, error) {
	action := r.Command.Action
	if err := env.Target.Refusal(action.Need, r.Command.Name); err != nil {
		return nil, err
	}
	return action.run(env, r)
}

// needing hands a command the target, as the interface that belongs to its need.
func needing[T any](need target.Need, do func(T, *Request) (report.Result, error)) Action {
	return Action{need, func(env *Env, r *Request) (report.Result, error) { return do(env.Target.(T), r) }}
}

// plain is for a command that needs only its own line.
func plain(do func(*Request) (report.Result, error)) Action {
	return Action{target.Nothing, func(_ *Env, r *Request) (report.Result, error) { return do(r) }}
}

// A look is the target at this moment, which cannot be changed through it.
type look struct {
	report.Subject
	paths  syntax.Paths
	viewer target.Looker
	ctx    context.Context
}

func lookAt(env *Env) look {
	return look{env.Target.Subject(), env.Target.Paths(), env.Target, env.Context}
}

func looks(do func(look, *Request) (report.Result, error)) Action {
	return Action{target.Look, func(env *Env, r *Request) (report.Result, error) { return do(lookAt(env), r) }}
}

func evaluates(do func(target.Expressions, *Request) (report.Result, error)) Action {
	return needing(target.Evaluate, func(t target.Evaluator, r *Request) (report.Result, error) {
		return t.Evaluate(r.Line, func(x target.Expressions) (report.Result, error) { return do(x, r) })
	})
}

func moves(do func(target.Mover, *Request) (report.Result, error)) Action {
	return needing(target.Move, do)
}

func inspects(do func(target.Inspector, *Request) (report.Result, error)) Action {
	return needing(target.Inspect, do)
}

// A changeKind says when a command may change the world, and when the journal keeps it.
type changeKind uint8

const (
	// ofTree changes the tree or the tables, so it is refused while paused.
	ofTree changeKind = iota
	// ofFields also works while paused.
	ofFields
	// byCode is ofFields for typed code, which may have changed anything before it fails.
	byCode
)

// A storage is where documents are kept.
type storage struct {
	files     *files.Files
	documents files.Documents
	// warn writes to the standard error of whoever gave the command.
	warn func(...view.Line)
}

func changes(kind changeKind, do func(*target.Workspace, *Request) (report.Result, error)) Action {
	return stores(kind, func(w *target.Workspace, _ storage, r *Request) (report.Result, error) { return do(w, r) })
}

// stores is changes for a command that also reads or writes documents.
func stores(kind changeKind, do func(*target.Workspace, storage, *Request) (report.Result, error)) Action {
	return Action{target.Change, func(env *Env, r *Request) (report.Result, error) {
		if kind == ofTree && env.Target.Pause() != nil {
			return nil, fmt.Errorf("%s would change the world, which is paused; finish or continue first", r.Command.Name)
		}
		outside := storage{env.Files, env.Database.Documents, env.Console.Printer.Warn}
		work := func(w *target.Workspace) (report.Result, error) { return do(w, outside, r) }
		return env.Target.(target.Changer).Change(target.ChangeRequest{Line: r.Line, Work: work, RunsCode: kind == byCode})
	}}
}

// breaks is looks for a command that sets, lists or deletes breakpoints.
func breaks(do func(look, breakpoints, *Request) (report.Result, error)) Action {
	return Action{target.Look, func(env *Env, r *Request) (report.Result, error) {
		return do(lookAt(env), breakpoints{env.Breakpoints, env.Console.Owner}, r)
	}}
}

// queries is looks for a command that talks to the database.
func queries(do func(look, *files.Database, *Request) (report.Result, error)) Action {
	return Action{target.Look, func(env *Env, r *Request) (report.Result, error) { return do(lookAt(env), env.Database, r) }}
}

func pins(do func(*files.Files, *Request) error) Action {
	return Action{target.Nothing, func(env *Env, r *Request) (report.Result, error) { return nil, do(env.Files, r) }}
}

func runsLines(do func(context.Context, Runner, *Request) error) Action {
	return Action{target.Nothing, func(env *Env, r *Request) (report.Result, error) { return nil, do(env.Context, env.Lines, r) }}
}

func checks(do func(expecter, *Request) (report.Result, error)) Action {
	return Action{target.Evaluate, func(env *Env, r *Request) (report.Result, error) {
		return do(expecter{lookAt(env), env.Target, env.Activity, env.Lines, env.Files.Depth()}, r)
	}}
}

func configures(do func(target.Configurer, *view.Console, *Request) (report.Result, error)) Action {
	return Action{target.Nothing, func(env *Env, r *Request) (report.Result, error) { return do(env.Target, env.Console, r) }}
}

func exports(do func(context.Context, target.Exporter, *files.Files, *Request) (report.Result, error)) Action {
	return Action{target.Export, func(env *Env, r *Request) (report.Result, error) {
		return do(env.Context, env.Target.(target.Exporter), env.Files, r)
	}}
}
