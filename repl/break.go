package repl

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/debug"
	"github.com/etctl/etctl/repl/view"
)

func breakCommands() []*command {
	return []*command{{
		name: "break", aliases: []string{"b"}, params: "TYPE|E|EVENT [PHASE] [if EXPR]", raw: true, run: addBreakpoint,
		summary: "Stop before calls on a type or an entity, before an event's handlers, or at a hazard",
		details: "The condition sees self and its fields, and for an event, event; it can change nothing. `break hazard [NAME]` stops as a hazard occurs. " +
			"`break --call N` stops at the Nth call of the run, which is how export writes a pause.",
		examples: []string{"break Minion update", "break hero if self.Hp < 10", "break Died", "break hazard update-before-start"},
	}, {
		name: "watch", params: "E.field", run: addWatch,
		summary:  "Stop when a field changes, and show old, new and the writer",
		details:  "It compares values, so it also sees changes in place, and those of Go systems.",
		examples: []string{"watch hero.Hp"},
	}, {
		name: "breakpoints", run: listBreakpoints,
		summary: "List the breakpoints and watches", examples: []string{"breakpoints"},
	}, {
		name: "delete", params: "N", run: deleteBreakpoint,
		summary: "Delete a breakpoint or watch, or all", examples: []string{"delete 1", "delete all"},
	}}
}

func (c *call) addPoint(b *debug.Breakpoint) result {
	b.Owner = c.session.console.Owner
	c.session.breakpoints.Add(b)
	return confirm("breakpoint %d: %s", b.ID, b.Label)
}

func addBreakpoint(c *call) (result, error) {
	var words []word
	b := &debug.Breakpoint{}
	for rest := c.rest; ; {
		w, after, err := cutWord(rest)
		if err != nil {
			return nil, err
		}
		if strings.EqualFold(string(w), "if") && len(words) > 0 {
			if b.Condition = unquoteCode(strings.TrimSpace(after)); b.Condition == "" {
				return nil, c.usageError("EXPR is missing")
			}
			if _, err := c.script.Condition(c.code(b.Condition)); err != nil {
				return nil, err
			}
			break
		}
		if rest = after; w == "" {
			break
		}
		words = append(words, w)
	}
	if err := c.readTarget(b, words[0].text(), words[1:]); err != nil {
		return nil, err
	}
	if b.Condition != "" {
		b.Label += " if " + b.Condition
	}
	return c.addPoint(b), nil
}

func (c *call) readTarget(b *debug.Breakpoint, target string, more []word) (err error) {
	isType := c.world.Tools().Type(target) != nil
	if special := strings.EqualFold(target, "hazard") && !isType || target == "--call"; special {
		if len(more) > 1 || b.Condition != "" {
			return fmt.Errorf("break %s takes one word at most, and no condition", target)
		}
		argument := ""
		if len(more) > 0 {
			argument = more[0].text()
		}
		if target == "--call" {
			return readPosition(b, argument)
		}
		return readHazard(b, argument)
	}
	if b.Phases, err = parsePhases(more); err != nil {
		return err
	}
	what := "any system"
	if len(b.Phases) > 0 {
		what = strings.Join(names(b.Phases), ", ")
	}
	switch {
	case isType:
		b.Kind, b.Name, b.Label = debug.OnType, target, what+" of "+target
	case c.world.Tools().Event(target) != nil && !c.looksLikeEntity(target):
		if b.Kind, b.Name, b.Label = debug.OnEvent, target, "handlers of "+target; len(more) > 0 {
			return fmt.Errorf("%s is an event, which has no phases", target)
		}
	default:
		e, err := c.entity(target)
		if unknown := (*spelling.UnknownError)(nil); errors.As(err, &unknown) && unknown.What == "entity" {
			unknown.What, unknown.Known = "type, entity or event", c.breakTargets()
		}
		b.Kind, b.Instances, b.Label = debug.OnEntity, []int64{e.Instance()}, what+" of "+c.label(e)
		return err
	}
	return nil
}

func (r *run) typeNames() []string {
	return slices.Collect(mapped(slices.Values(r.world.Tools().Types()), (*engine.Type).Name))
}

func (r *run) breakTargets() []string {
	return slices.Concat(r.typeNames(), r.handledEvents(), r.script.Names(true), []string{"hazard"})
}

func readHazard(b *debug.Breakpoint, name string) error {
	if b.Kind, b.Label = debug.OnHazard, "any hazard"; name == "" {
		return nil
	}
	kind, err := hazard.Lookup(name)
	if err == nil {
		b.Name, b.Label = kind.Name, "hazard "+kind.Name
	}
	return err
}

func readPosition(b *debug.Breakpoint, text string) (err error) {
	b.Kind, b.Label = debug.OnPosition, "call "+text
	counts := []*int64{&b.Position.Call, &b.Position.After, &b.Position.Edits}
	for i, part := range strings.SplitN(text, ".", len(counts)) {
		if *counts[i], err = parseNumber("--call", part, 0, math.MaxInt64); err != nil {
			return err
		}
	}
	return nil
}

// cutField splits E.field. The dots of a path's .. and of a type's namespace do not count.
func (r *run) cutField(text string) (e engine.Entity, field string, err error) {
	if e, err = r.reference(text); err == nil {
		return e, "", nil
	}
	if dot := strings.LastIndexByte(text, '.'); dot > strings.LastIndexByte(text, '/')+1 {
		field = text[dot+1:]
		if e, err = r.reference(text[:dot]); err == nil && e.Tools().Usable() {
			_, err = e.Tools().Get(field)
		} else if err == nil && e.Type().Tools().FieldIndex(field) < 0 && !e.Type().Tools().Has(engine.Placeholder) {
			err = e.Type().Tools().CheckValue(field, value.Value{})
		}
	}
	return e, field, err
}

func addWatch(c *call) (result, error) {
	e, field, err := c.cutField(c.arg(0))
	switch {
	case err != nil:
		return nil, err
	case field == "":
		return nil, c.usageError("the field is missing")
	case !e.Tools().Usable():
		return nil, c.gone(e)
	}
	return c.addPoint(&debug.Breakpoint{
		Kind: debug.OnField, Name: field, Instances: []int64{e.Instance()}, Label: fmt.Sprintf("changes of %s in %s", field, c.label(e)),
	}), nil
}

func listBreakpoints(c *call) (result, error) {
	return result{view.Map([]string{"number", "stops_at", "hits"}, c.session.breakpoints.All(), func(b *debug.Breakpoint) view.Row {
		return view.Row{number(b.ID), text(b.Label), number(b.Hits)}
	}).Or("no breakpoints")}, nil
}

func deleteBreakpoint(c *call) (result, error) {
	if strings.EqualFold(c.arg(0), "all") {
		return confirm("deleted %s", counted(c.session.breakpoints.Delete(func(*debug.Breakpoint) bool { return true }), "breakpoint")), nil
	}
	n, err := c.count()
	if err != nil {
		return nil, err
	}
	if c.session.breakpoints.Delete(func(b *debug.Breakpoint) bool { return int64(b.ID) == n }) == 0 {
		return nil, fmt.Errorf("there is no breakpoint %d; breakpoints lists them", n)
	}
	return confirm("deleted breakpoint %d", n), nil
}
