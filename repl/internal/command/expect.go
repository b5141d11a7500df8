package command

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/repl/internal/activity"
	"github.com/etctl/etctl/repl/internal/progress"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/internal/target"
)

// An expecter is what expect needs: to look, to evaluate, to claim, and to run the command that should fail.
type expecter struct {
	look
	evaluator target.Evaluator
	activity  *activity.Activity
	lines     Runner
	// fileDepth counts the command files that are running.
	fileDepth int
}

func expect(c expecter, r *Request) (report.Result, error) {
	form, rest := cutForm(r.Rest)
	switch form {
	case "calls":
		return nil, c.expectCalls(syntax.WithoutComment(rest))
	case "hazard":
		return nil, c.expectHazard(syntax.WithoutComment(rest))
	case "no":
		return nil, c.expectNoHazards(syntax.WithoutComment(rest))
	case "error":
		return nil, c.expectError(r.Line, rest)
	}
	return c.evaluator.Evaluate(r.Line, func(x target.Expressions) (report.Result, error) {
		holds, found, err := x.Test(r.code(syntax.UnquoteCode(r.Rest)))
		if err == nil && !holds {
			err = fmt.Errorf("expected %s, but %s", syntax.WithoutComment(r.Rest), found)
		}
		return nil, err
	})
}

// cutForm splits off the word that says which form of expect a line has. A variable
// may be named like a form, but what follows a variable is an operator, or nothing.
func cutForm(text string) (form, rest string) {
	first, rest, _ := syntax.Cut(text)
	second, _, _ := syntax.Cut(rest)
	if second == "" || strings.ContainsAny(string(second[:1]), "=!<>+*%") || second == "in" {
		return "", text
	}
	return strings.ToLower(string(first)), rest
}

func listKinds(kinds []*hazard.Kind) string {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = kind.Name
	}
	return strings.Join(names, ", ")
}

func (c expecter) expectHazard(name string) error {
	kind, err := hazard.Lookup(name)
	if err != nil {
		return err
	}
	found := c.Hazards.FoundKinds()
	switch {
	case slices.Contains(found, kind):
		c.Hazards.Claim(kind)
		c.activity.Unclaimed.Claim(kind)
		return nil
	case len(found) == 0:
		return fmt.Errorf("expected hazard %s, but there was none", kind.Name)
	}
	return fmt.Errorf("expected hazard %s, but there was only %s", kind.Name, listKinds(found))
}

func (c expecter) expectNoHazards(what string) error {
	if !strings.EqualFold(strings.TrimSuffix(what, "s"), "hazard") {
		return &spelling.UnknownError{What: "check", Name: "no " + what, Known: []string{"no hazards"}}
	}
	if found := c.Hazards.UnclaimedKinds(); len(found) > 0 {
		return fmt.Errorf("expected no hazards, but there was %s", listKinds(found))
	}
	return nil
}

func (c expecter) expectError(line syntax.Line, rest string) error {
	text, command, err := syntax.Cut(rest)
	if err != nil {
		return err
	}
	if first, _, _ := syntax.Cut(command); first == "" {
		return errors.New("expect error takes TEXT, and then the COMMAND that should fail with it")
	}
	if outer := c.activity.Expected(); outer != nil && c.fileDepth <= outer.FileDepth {
		return errors.New("expect error cannot hold another")
	}
	expected := &activity.Expectation{Text: text.Text(), FileDepth: c.fileDepth}
	defer c.activity.Expect(expected)()

	line.Text, line.Final = strings.TrimSpace(command), false
	err = c.lines.Execute(c.ctx, line)
	var placed *Error
	if errors.As(err, &placed) && placed.At == line.At {
		err = placed.Err
	}
	switch {
	case errors.Is(err, ErrQuit) || errors.Is(err, progress.ErrInterrupted):
		return err
	case err != nil && !expected.Matches(err.Error()):
		return fmt.Errorf("expected an error with %q, but it was: %v", expected.Text, err) //nolint:errorlint // its place is not this error's
	case expected.Met:
		return nil
	case expected.Other != "":
		return fmt.Errorf("expected an error with %q, but it was: %s", expected.Text, expected.Other)
	}
	return fmt.Errorf("expected an error with %q, but there was none", expected.Text)
}

// expectedToFail is the COMMAND of expect error TEXT COMMAND, or "" for the other forms.
func expectedToFail(rest string) string {
	form, rest, _ := syntax.Cut(rest)
	_, command, _ := syntax.Cut(rest)
	if !strings.EqualFold(string(form), "error") {
		return ""
	}
	return strings.TrimLeftFunc(command, unicode.IsSpace)
}
