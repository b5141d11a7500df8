package command

import (
	"cmp"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

func driveCommands() []*Command {
	return []*Command{{
		Name: "tick", Params: "[N]", Action: moves(tick),
		Summary: "Run N ticks",
		Details: "A tick runs the callbacks that are due, then the start, update and late_update passes. While paused, the " +
			"tick under way counts as the first. A system that passes a limit ends the command after its tick.",
		Examples: []string{"tick", "tick 100"},
	}, {
		Name: "publish", Params: "EVENT [key=value...]", Action: changes(ofTree, publish),
		Flags:    []syntax.Flag{{Name: "scene", Value: "E", About: "publish it in the scene of E, in place of root"}},
		Summary:  "Run the handlers of an event",
		Examples: []string{"publish Hit target=hero damage=5", "publish Dawn --scene map1"},
	}, {
		Name: "change", Params: "E", Action: changes(ofTree, change),
		Summary: "Run an entity's change systems", Examples: []string{"change hero"},
	}, {
		Name: "eval", Params: "CODE", rest: syntax.AsText, Action: changes(byCode, eval), complete: completeCode,
		Summary:  "Run Starlark",
		Details:  "It sees names, @7 and the globals of modules, and what it assigns stays for later lines. While paused it also sees self, and may write fields but not change the tree.",
		Examples: []string{`eval for u in find("Unit"): u.Gold += 10`, "eval after(3, hero.dispose)"},
	}, {
		Name: "print", Aliases: []string{"p"}, Params: "EXPR", rest: syntax.AsTextAndFlags, Action: evaluates(printValue), complete: completeCode,
		Summary:  "Show the value of a Starlark expression",
		Details:  "As in eval, what the expression changes stays changed and is part of the run, also if it then fails.",
		Examples: []string{"print hero.Gold", "print [c.type for c in @1.components]"},
	}}
}

func tick(m target.Mover, r *Request) (report.Result, error) {
	ticks, err := r.Count()
	if err != nil {
		return nil, err
	}
	return m.Tick(r.Line, ticks)
}

func publish(w *target.Workspace, r *Request) (report.Result, error) {
	from, err := w.Entity(cmp.Or(r.Flag("scene"), "root"))
	if err != nil {
		return nil, err
	}
	values, err := assignments(w, r, r.Words[1:], valueUse{})
	if err != nil {
		return nil, err
	}
	name, callsBefore := r.Arg(0), w.Calls()
	if err := w.Scripts.Publish(from, name, values); err != nil || w.Calls() != callsBefore {
		return nil, err
	}
	handled := trace.HandledTopics(w.Tree())
	if slices.Contains(handled, name) {
		return report.Confirm("no handler of %s is for the scene %s", name, w.Label(from.Scene())), nil
	}
	unknown := &spelling.UnknownError{Name: name, Known: handled}
	return report.Confirm("%s has no handlers%s", name, unknown.Hint()), nil
}

func change(w *target.Workspace, r *Request) (report.Result, error) {
	e, err := w.Entity(r.Arg(0))
	if err != nil {
		return nil, err
	}
	if len(e.Type().Tools().Systems(engine.Change)) == 0 {
		return report.Confirm("%s has no change system", e.Type().Name()), nil
	}
	return nil, e.Change()
}

func eval(w *target.Workspace, r *Request) (report.Result, error) {
	return nil, w.Scripts.Eval(r.code(r.Rest))
}

func printValue(x target.Expressions, r *Request) (report.Result, error) {
	const longest = 10_000
	v, shown, err := x.Value(r.code(r.Rest))
	switch {
	case err != nil:
		return nil, err
	case !r.Output.Drawn():
		return report.Result{view.Of([]string{"value"}, view.Row{v})}, nil
	case r.Output.Limit > 0 && len(shown) > longest && v.Kind() != value.KindString:
		return report.Result{view.Say("value", strings.ToValidUTF8(shown[:longest], "")), view.Note("… the value is cut; --limit 0 shows all")}, nil
	}
	return report.Result{view.Say("value", shown)}, nil
}
