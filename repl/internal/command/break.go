package command

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

func breakCommands() []*Command {
	return []*Command{{
		Name: "break", Aliases: []string{"b"}, Params: "TYPE|E|EVENT|FUNCTION [PHASE] [if EXPR]", rest: syntax.AsText, Action: breaks(addBreakpoint), complete: completeBreak,
		Summary: "Stop before calls on a type or an entity, before an event's handlers, before a function, or at a hazard",
		Details: "FUNCTION is a system or a handler, or what runs as a coroutine, a timer or a callback; a type, an entity or an event of that name comes first. " +
			"The condition sees self and its fields, and for an event, event; it can change nothing. `break hazard [NAME]` stops as a hazard occurs. " +
			"`break --call N` stops at the Nth call of the run, which is how export writes a pause.",
		Examples: []string{"break Minion update", "break hero if self.Hp < 10", "break Died", "break check_death", "break hazard update-before-start"},
	}, {
		Name: "watch", Params: "E.field", Action: breaks(addWatch),
		Summary: "Stop when a field changes, and show old, new and the writer",
		Details: "It compares values, so it also sees changes in place, and those of Go systems. " +
			"With a key of a dict after the field, it stops only when that entry changes, appears or goes.",
		Examples: []string{"watch hero.Hp", "watch hero.Numeric[1001]", `watch hero.Stats["hp"]`},
	}, {
		Name: "breakpoints", Action: breaks(listBreakpoints),
		Summary: "List the breakpoints and watches", Examples: []string{"breakpoints"},
	}, {
		Name: "delete", Params: "N", Action: breaks(deleteBreakpoint),
		Summary: "Delete a breakpoint or watch, or all", Examples: []string{"delete 1", "delete all"},
	}}
}

// breakpoints are those of the session, as one of the people who share it sets them.
type breakpoints struct {
	*debug.Breakpoints
	owner int
}

func (points breakpoints) add(b *debug.Breakpoint) report.Result {
	b.Owner = points.owner
	points.Add(b)
	return report.Confirm("breakpoint %d: %s", b.ID, b.Label)
}

func addBreakpoint(l look, points breakpoints, r *Request) (report.Result, error) {
	words, condition, err := cutCondition(r)
	if err != nil {
		return nil, err
	}
	if condition != "" {
		if _, err := l.viewer.Condition(r.code(condition)); err != nil {
			return nil, err
		}
	}
	b := &debug.Breakpoint{Condition: condition}
	first, more := words[0].Text(), words[1:]
	if strings.EqualFold(first, "hazard") && l.Tree.Type(first) == nil || first == "--call" {
		err = readSpecialBreakpoint(b, first, more)
	} else {
		err = inAnyScope(l, func(scope syntax.Paths) error { return readCallBreakpoint(l, scope, b, first, more) })
	}
	var notes report.Result
	var unknown *spelling.UnknownError
	if errors.As(err, &unknown) && unknown.What == anySubject {
		notes, err = readFunctionBreakpoint(l, b, unknown, first, more)
	}
	if err != nil {
		return nil, err
	}
	if condition != "" {
		b.Label += " if " + condition
	}
	return append(points.add(b), notes...), nil
}

// cutCondition splits the rest of a line at if. There is at least one word before that.
func cutCondition(r *Request) (words []syntax.Word, condition string, _ error) {
	for rest := r.Rest; ; {
		word, after, err := syntax.Cut(rest)
		switch {
		case word == "" || err != nil:
			return words, "", err
		case strings.EqualFold(string(word), "if") && len(words) > 0:
			condition = syntax.UnquoteCode(strings.TrimSpace(after))
			if condition == "" {
				return nil, "", r.UsageError("EXPR is missing")
			}
			return words, condition, nil
		}
		words = append(words, word)
		rest = after
	}
}

// readSpecialBreakpoint is for a hazard or a position.
func readSpecialBreakpoint(b *debug.Breakpoint, first string, more []syntax.Word) error {
	if len(more) > 1 || b.Condition != "" {
		return fmt.Errorf("break %s takes one word at most, and no condition", first)
	}
	argument := ""
	if len(more) > 0 {
		argument = more[0].Text()
	}
	if first == "--call" {
		return readPosition(b, argument)
	}
	b.Kind, b.Label = debug.OnHazard, "any hazard"
	if argument == "" {
		return nil
	}
	kind, err := hazard.Lookup(argument)
	if err == nil {
		b.Name, b.Label = kind.Name, "hazard "+kind.Name
	}
	return err
}

func readPosition(b *debug.Breakpoint, text string) (err error) {
	b.Kind, b.Label = debug.OnPosition, "call "+text
	counts := []*int64{&b.Position.Call, &b.Position.After, &b.Position.Edits}
	for i, part := range strings.SplitN(text, ".", len(counts)) {
		if *counts[i], err = syntax.Number("--call", part, 0, math.MaxInt64); err != nil {
			return err
		}
	}
	return nil
}

// inAnyScope makes a breakpoint in the first of the target's scopes that knows its names.
// Otherwise it gives the error of the last, which knows most.
func inAnyScope(l look, read func(syntax.Paths) error) (err error) {
	for _, scope := range l.viewer.BreakScopes() {
		err = read(scope)
		if err == nil {
			break
		}
	}
	return err
}

// anySubject is what break calls a name that it does not know.
const anySubject = "type, entity, event or function"

// readCallBreakpoint is for a type, an event or an entity, and the phases that follow it.
func readCallBreakpoint(l look, scope syntax.Paths, b *debug.Breakpoint, subject string, more []syntax.Word) error {
	if t := scope.Tree.Type(subject); t != nil {
		b.Kind, b.Name = debug.OnType, t.Name
		return readSystemsOf(scope.Tree, b, t.Name, more)
	}
	if _, isTopic := trace.FindTopic(scope.Tree, subject); isTopic && !scope.LooksLikeEntity(subject) {
		if len(more) > 0 {
			return fmt.Errorf("%s is an event, which has no phases", subject)
		}
		b.Kind, b.Name, b.Label = debug.OnEvent, subject, "handlers of "+subject
		return nil
	}
	n, err := scope.Reference(subject)
	if err == nil {
		err = l.viewer.CanBreakAt(n)
	}
	var unknown *spelling.UnknownError
	if errors.As(err, &unknown) && unknown.What == "entity" {
		unknown.What, unknown.Known = anySubject, breakSubjects(scope.Tree)
	}
	if err != nil {
		return err
	}
	b.Kind, b.Entities, b.Whose = debug.OnEntity, target.Lineage(scope.History, n.Who()), report.Label(n)
	return readSystemsOf(scope.Tree, b, b.Whose, more)
}

// readSystemsOf gives a breakpoint on a type or an entity its phases and its label.
func readSystemsOf(tree trace.Tree, b *debug.Breakpoint, whose string, phases []syntax.Word) (err error) {
	b.Phases, err = readBreakPhases(tree, phases)
	b.Label = cmp.Or(strings.Join(report.Names(b.Phases), ", "), "any system") + " of " + whose
	return err
}

// readBreakPhases refuses those whose calls have no entity.
func readBreakPhases(tree trace.Tree, words []syntax.Word) ([]trace.Phase, error) {
	return parsePhases(words, func(name string) (trace.Phase, error) {
		phase, err := parseCallPhase(tree, name)
		if phase == trace.Handler || phase == trace.Callback || phase == trace.Coroutine {
			return "", &spelling.UnknownError{What: "phase", Name: name, Known: report.Names(tree.Phases())}
		}
		return phase, err
	})
}

func breakSubjects(tree trace.Tree) []string {
	return slices.Concat(trace.TypeNames(tree), trace.HandledTopics(tree), tree.Names(), []string{"hazard"})
}

func listBreakpoints(_ look, points breakpoints, _ *Request) (report.Result, error) {
	return report.Result{view.Map([]string{"number", "stops_at", "hits"}, points.All(), func(b *debug.Breakpoint) view.Row {
		return view.Row{report.Number(b.ID), report.Text(b.Label), report.Number(b.Hits)}
	}).Or("no breakpoints")}, nil
}

func deleteBreakpoint(_ look, points breakpoints, r *Request) (report.Result, error) {
	if strings.EqualFold(r.Arg(0), "all") {
		deleted := points.Delete(func(*debug.Breakpoint) bool { return true })
		return report.Confirm("deleted %s", report.Counted(deleted, "breakpoint")), nil
	}
	number, err := r.Count()
	if err != nil {
		return nil, err
	}
	if points.Delete(func(b *debug.Breakpoint) bool { return int64(b.ID) == number }) == 0 {
		return nil, fmt.Errorf("there is no breakpoint %d; breakpoints lists them", number)
	}
	return report.Confirm("deleted breakpoint %d", number), nil
}
