package repl

import (
	"fmt"
	"math"
	"slices"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/view"
)

func whyCommands() []*command {
	return []*command{{
		name: "why", params: "E", run: why,
		summary:  "Follow an entity's causes back to a typed command",
		details:  "It also says who disposed the entity, if it is gone.",
		examples: []string{"why @7"},
	}, {
		name: "history", params: "E[.field]", run: history,
		summary: "List what happened to an entity, or the writes to a field with their writers",
		details: "It sees assignments, and each change in place such as self.items.append(1), through whatever variable it is made. " +
			"It does not see what Go code writes; watch does.",
		examples: []string{"history hero", "history hero.Hp"},
	}}
}

// A link is one step in a chain of causes.
type link struct {
	// relation leads up to the cause, as in "was created by".
	relation string
	subject  trace.Who // set where the chain turns to another entity
	cause    *trace.Cause
}

// chain adds a cause and those around it.
func chain(links []link, subject trace.Who, relation string, cause *trace.Cause) []link {
	for ; cause != nil; cause = cause.Outer {
		links = append(links, link{relation, subject, cause})
		subject, relation = trace.Who{}, "triggered by"
		if cause.System != nil && cause.System.Phase == engine.Callback {
			relation = "posted by"
		} else if cause.System != nil && cause.System.Phase == engine.Handler {
			relation = "published by"
		}
		if cause.Skipped > 0 {
			relation = fmt.Sprintf("%d more calls back, %s", cause.Skipped, relation)
		}
	}
	return links
}

func why(c *call) (result, error) {
	who, err := c.who(c.arg(0))
	if err != nil {
		return nil, err
	}
	if who.Instance == 0 {
		return result{view.Say("message", "root has been there from the start")}, nil
	}
	var links []link
	var notes result
	for life := range c.recorder.Ancestry(who) {
		relation := "was created by"
		if life.Original.Type != nil {
			relation = fmt.Sprintf("is the copy of %v, transferred by", life.Original)
		} else if life.Origin == trace.Restore {
			relation = "was restored by"
		}
		if life.Entity == who {
			links = chain(links, who, "was disposed by", life.Death)
		}
		if links = chain(links, life.Entity, relation, life.Birth); life.Birth == nil {
			notes = result{view.Note(fmt.Sprintf("the cause of %v is older than what is kept", life.Entity))}
		}
	}
	// Both ends of a long chain matter more than its middle.
	if hidden := len(links) - c.room(); hidden > 0 && c.drawn() && c.room() > 2 {
		half := c.room() / 2
		links = slices.Replace(links, half, half+hidden, link{relation: string(view.More(hidden))})
	}
	rows := view.Map([]string{"@entity", "relation", "tick", "phase", "@on", "system", "command", "source"}, links, linkRow)
	rows.Drawing, rows.Whole = mapped(slices.Values(links), linkLine), c.drawn() && c.room() > 2
	return append(result{rows}, notes...), nil
}

func linkRow(l link) view.Row {
	var phase, system, command string
	if s := l.cause.System; s != nil {
		phase, system = s.Phase.String(), s.Name
	} else if l.cause.Command != nil {
		command = l.cause.Command.Text
	}
	return view.Row{
		whoCell(l.subject), text(l.relation), number(l.cause.Tick), optional(phase), whoCell(l.cause.Entity),
		optional(system), optional(command), optional(l.cause.At.String()),
	}
}

func linkLine(l link) view.Line {
	switch {
	case l.cause == nil:
		return view.Styled(view.Faint, l.relation)
	case l.subject.Type == nil && l.cause.System == nil:
		return view.Styled(view.Plain, fmt.Sprintf("  %s %v", l.relation, l.cause))
	}
	line := view.Styled(view.Plain, " ")
	if l.subject.Type != nil {
		line = view.Styled(view.Strong, view.OneLine(l.subject.String()))
	}
	line = line.Add(view.Plain, fmt.Sprintf(" %s %v", l.relation, l.cause))
	if l.cause.Tick == 0 {
		return line.Add(view.Faint, " before the first tick")
	}
	return line.Add(view.Faint, fmt.Sprintf(" in tick %d", l.cause.Tick))
}

func history(c *call) (result, error) {
	e, field, err := c.cutField(c.arg(0))
	if err != nil {
		return nil, err
	}
	if field == "" {
		return c.records(filter{to: math.MaxInt64, entity: trace.WhoIs(e)}, "nothing is on record for "+e.String()), nil
	}
	writes := slices.Collect(c.recorder.Writes(e.Instance(), field))
	writes, notes := newest(c, writes)
	if c.recorder.ForgottenWrites() > 0 {
		notes = append(notes, view.Note(fmt.Sprintf("writes up to tick %d are no longer kept; config records keeps more", c.recorder.OldestWrite())))
	}
	if _, scripted := c.script.Declared(e.Type()); !scripted {
		notes = append(notes, view.Note("what Go code writes is not seen here; watch sees it"))
	}
	rows := view.Map([]string{"tick", "value", "how", "writer", "@on", "source"}, writes, c.writeRow)
	return append(result{rows.Or(fmt.Sprintf("no write to %s of %v is on record", field, e))}, notes...), nil
}

func (c *call) writeRow(w trace.Write) view.Row {
	row := view.Row{number(w.Tick), {}, text("assigned"), {}, {}, {}}
	if c.drawn() {
		const longest = 60
		row[1] = text(w.Value(longest).Brief(longest))
	} else {
		row[1] = w.Value(math.MaxInt)
	}
	if w.InPlace {
		row[2] = text("in place")
	}
	switch {
	case w.System != nil:
		if row[3], row[5] = text(w.System.Name), text(w.System.Source.String()); w.System.Type != nil {
			row[4] = number(w.Writer)
		}
	case w.Command != nil:
		row[3], row[5] = text("`"+w.Command.Text+"`"), text(w.Command.Source.String())
	}
	return row
}
