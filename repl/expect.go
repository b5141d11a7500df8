package repl

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/trace"
)

func expect(c *call) (result, error) {
	first, rest, _ := cutWord(c.rest)
	second, _, _ := cutWord(rest)
	// A variable may be named like a form, but no name follows a variable.
	if second == "" || strings.ContainsAny(string(second[:1]), "=!<>+*%") || second == "in" {
		first = ""
	}
	switch strings.ToLower(string(first)) {
	case "calls":
		return nil, c.expectCalls(withoutComment(rest))
	case "hazard":
		return nil, c.expectHazard(withoutComment(rest))
	case "no":
		return nil, c.expectNoHazards(withoutComment(rest))
	case "error":
		return nil, c.expectError(rest)
	}
	// An expression may have effects, which a replay must repeat.
	if c.record == nil {
		return c.dispatchAs(writes)
	}
	holds, found, err := c.script.Test(c.code(unquoteCode(c.rest)))
	if err == nil && !holds {
		err = fmt.Errorf("expected %s, but %s", withoutComment(c.rest), found)
	}
	return nil, err
}

func (c *call) expectCalls(list string) error {
	var want []string
	var named []int64
	for item := range strings.SplitSeq(list, ",") {
		words := strings.Fields(item)
		if len(words) != 2 {
			return fmt.Errorf("expect calls takes PHASE E, with commas between, but found %q", strings.TrimSpace(item))
		}
		phase, err := engine.ParsePhase(words[0])
		if err != nil {
			return err
		}
		who, err := c.who(words[1])
		if err != nil {
			return err
		}
		want, named = append(want, fmt.Sprintf("%v @%d", phase, who.Instance)), append(named, who.Instance)
	}
	span := c.lastCalls
	if span.after < c.recorder.Forgotten() {
		return fmt.Errorf("the last command made more records than the %d that are kept; raise config records", c.recorder.Capacity())
	}
	var got []string
	for seq, r := range c.recorder.Records(span.after) {
		if seq <= span.last && r.Kind == trace.Call && r.Entity.Type != nil && slices.Contains(named, r.Entity.Instance) {
			got = append(got, fmt.Sprintf("%v @%d", r.System.Phase, r.Entity.Instance))
		}
	}
	if slices.Equal(got, want) {
		return nil
	}
	if most := len(want) + 10; len(got) > most {
		got = append(got[:most], fmt.Sprintf("and %d more", len(got)-most))
	} else if len(got) == 0 {
		got = []string{"none"}
	}
	return fmt.Errorf("expected calls %s, but they were %s", strings.Join(want, ", "), strings.Join(got, ", "))
}

// foundHazards lists the kinds found in this run.
func (r *run) foundHazards() (found []string) {
	for _, h := range r.hazards.Found() {
		if !slices.Contains(found, h.Kind.Name) {
			found = append(found, h.Kind.Name)
		}
	}
	return found
}

func (c *call) expectHazard(name string) error {
	kind, err := hazard.Lookup(name)
	if err != nil {
		return err
	}
	found := c.foundHazards()
	switch {
	case slices.Contains(found, kind.Name):
		delete(c.session.unclaimed.hazards, kind.Name)
		return nil
	case len(found) == 0:
		return fmt.Errorf("expected hazard %s, but there was none", kind.Name)
	}
	return fmt.Errorf("expected hazard %s, but there was only %s", kind.Name, strings.Join(found, ", "))
}

func (c *call) expectNoHazards(what string) error {
	if !strings.EqualFold(strings.TrimSuffix(what, "s"), "hazard") {
		return &spelling.UnknownError{What: "check", Name: "no " + what, Known: []string{"no hazards"}}
	}
	found := slices.DeleteFunc(c.foundHazards(), func(name string) bool { return c.session.unclaimed.hazards[name] == 0 })
	if len(found) > 0 {
		return fmt.Errorf("expected no hazards, but there was %s", strings.Join(found, ", "))
	}
	return nil
}

// An expectation is the text that an expect error waits for.
type expectation struct {
	text  string
	met   bool
	other string // the first failure without it
}

func (e *expectation) matches(message string) bool {
	if strings.Contains(message, e.text) {
		e.met = true
		return true
	}
	if e.other == "" {
		e.other = message
	}
	return false
}

func (c *call) expectError(rest string) error {
	text, command, err := cutWord(rest)
	if err != nil {
		return err
	}
	if next, _, _ := cutWord(command); next == "" {
		return errors.New("expect error takes TEXT, and then the COMMAND that should fail with it")
	}
	a := &c.session.activity
	if a.expected != nil && len(c.session.files.sourcing) <= a.expectedIn {
		return errors.New("expect error cannot hold another")
	}
	outer, outerIn, expected := a.expected, a.expectedIn, &expectation{text: text.text()}
	a.expected, a.expectedIn = expected, len(c.session.files.sourcing)
	defer func() { a.expected, a.expectedIn = outer, outerIn }()

	line := c.line
	line.Text, line.Final = strings.TrimSpace(command), false
	err = c.session.Execute(c.session.pulse.ctx, line)
	var placed *Error
	if errors.As(err, &placed) && placed.At == line.At {
		err = placed.Err
	}
	switch {
	case errors.Is(err, ErrQuit) || errors.Is(err, ErrInterrupted):
		return err
	case err != nil && !expected.matches(err.Error()):
		return fmt.Errorf("expected an error with %q, but it was: %v", expected.text, err) //nolint:errorlint // its place is not this error's
	case expected.met:
		return nil
	case expected.other != "":
		return fmt.Errorf("expected an error with %q, but it was: %s", expected.text, expected.other)
	}
	return fmt.Errorf("expected an error with %q, but there was none", expected.text)
}

// expectedToFail is the COMMAND of expect error TEXT COMMAND, or "" for the other forms.
func expectedToFail(rest string) string {
	form, rest, _ := cutWord(rest)
	_, command, _ := cutWord(rest)
	if !strings.EqualFold(string(form), "error") {
		return ""
	}
	return strings.TrimLeftFunc(command, unicode.IsSpace)
}
