package report

import (
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

// A link is one step in a chain of causes.
type link struct {
	// relation leads up to the cause, as in "was created by".
	relation string
	subject  trace.Who // set where the chain turns to another entity
	cause    *trace.Cause
}

// chain gives a cause and those around it.
func chain(subject trace.Who, relation string, cause *trace.Cause) (links []link) {
	for ; cause != nil; cause = cause.Outer {
		links = append(links, link{relation, subject, cause})
		subject, relation = trace.Who{}, relationToOuter(cause)
	}
	return links
}

func relationToOuter(cause *trace.Cause) string {
	relation := "triggered by"
	switch {
	case cause.Outer != nil && cause.Outer.Awaits && cause.Lane == trace.Lane{}:
		relation = "after the pause in"
	case cause.Outer != nil && cause.Outer.Awaits:
		relation = "after the await in"
	case cause.System == nil || cause.System.Phase == trace.Coroutine:
		relation = "started by"
	case cause.System.Phase == trace.Callback:
		relation = "posted by"
	case cause.System.Phase == trace.Timer && cause.Lane == trace.Lane{}:
		relation = "set by"
	case cause.System.Phase == trace.Handler:
		relation = "published by"
	}
	if cause.Skipped > 0 {
		return fmt.Sprintf("%d more calls back, %s", cause.Skipped, relation)
	}
	return relation
}

func relationToBirth(life trace.Life) string {
	switch {
	case !life.Original.IsNobody():
		return fmt.Sprintf("is the copy of %v, transferred by", life.Original)
	case life.Origin == trace.Restore:
		return "was restored by"
	}
	return "was created by"
}

// Why follows an entity's causes back to a typed command.
func Why(history *trace.History, who trace.Who, o Options) Result {
	if who.Number == 0 {
		return Result{view.Say("message", "root has been there from the start")}
	}
	links := chain(who, "was disposed by", history.Life(who).Death)
	var notes Result
	for life := range history.Ancestry(who) {
		links = append(links, chain(life.Entity, relationToBirth(life), life.Birth)...)
		if life.Birth == nil {
			notes = Result{view.Note(fmt.Sprintf("the cause of %v is older than what is kept", life.Entity))}
		}
	}
	// Both ends of a long chain matter more than its middle.
	cutsMiddle := o.Drawn() && o.Room() > 2
	if hidden := len(links) - o.Room(); hidden > 0 && cutsMiddle {
		half := o.Room() / 2
		links = slices.Replace(links, half, half+hidden, link{relation: string(view.More(hidden))})
	}
	rows := view.Map([]string{"@entity", "relation", "tick", "phase", "@on", "system", "command", "source"}, links, linkRow)
	rows.Drawing, rows.Whole = Mapped(slices.Values(links), linkLine), cutsMiddle
	return append(Result{rows}, notes...)
}

func linkRow(l link) view.Row {
	var phase, command string
	if s := l.cause.System; s != nil {
		phase = string(s.Phase)
	} else if l.cause.Command != nil {
		command = l.cause.Command.Text
	}
	return view.Row{
		whoCell(l.subject), Text(l.relation), Number(l.cause.Tick), Optional(phase), whoCell(l.cause.Entity),
		Optional(l.cause.Doer()), Optional(command), Optional(l.cause.At.String()),
	}
}

func linkLine(l link) view.Line {
	switch {
	case l.cause == nil:
		return view.Styled(view.Faint, l.relation)
	case l.subject.IsNobody() && l.cause.System == nil && l.cause.Outer == nil && !l.cause.Awaits:
		return view.Styled(view.Plain, fmt.Sprintf("  %s %v", l.relation, l.cause))
	}
	line := view.Styled(view.Plain, " ")
	if !l.subject.IsNobody() {
		line = view.Styled(view.Strong, l.subject.String())
	}
	line = line.Add(view.Plain, fmt.Sprintf(" %s %v", l.relation, l.cause))
	if l.cause.Tick == 0 && l.cause.Lane != (trace.Lane{}) {
		return line.Add(view.Faint, fmt.Sprintf(" on %v, outside any tick", l.cause.Lane))
	}
	if l.cause.Tick == 0 {
		return line.Add(view.Faint, " before the first tick")
	}
	return line.Add(view.Faint, " in "+l.cause.When())
}

// Writes lists the last writes to a field, with their writers.
func Writes(s Subject, who trace.Who, field string, o Options) Result {
	writes := slices.Collect(s.History.Writes(who.Number, field))
	dropped := max(len(writes)-o.Room(), 0)
	notes := earlierNote(int64(dropped))
	if s.History.ForgottenWrites() > 0 {
		notes = append(notes, view.Note(fmt.Sprintf("writes up to tick %d are no longer kept; config records keeps more", s.History.OldestWrite())))
	}
	if s.IsGame() {
		notes = append(notes, view.Note("a real game's writes are not recorded; with --values, show gives its fields after Awake, at disposal and at the end"))
	}
	if s.Tree.Type(who.Type).InGo {
		notes = append(notes, view.Note("what Go code writes is not seen here; watch sees it"))
	}
	rows := view.Map([]string{"tick", "value", "how", "writer", "@on", "source"}, writes[dropped:], func(w trace.FieldWrite) view.Row { return writeRow(w, o) })
	return append(Result{rows.Or(fmt.Sprintf("no write to %s of %v is on record", field, who))}, notes...)
}

func writeRow(w trace.FieldWrite, o Options) view.Row {
	var written, writer, on, at value.Value
	if o.Drawn() {
		const longest = 60
		written = Text(w.Value(longest).Brief(longest))
	} else {
		written = w.Value(trace.AllValues)
	}
	how := "assigned"
	if w.InPlace {
		how = "in place"
	}
	if w.System != nil {
		writer, at = Text(w.System.Name), Text(w.System.Source.String())
	} else if w.Command != nil {
		writer, at = Text("`"+w.Command.Text+"`"), Text(w.Command.Source.String())
	}
	if w.System != nil && w.System.IsOfType() {
		on = Number(w.Writer)
	}
	return view.Row{Number(w.Tick), written, Text(how), writer, on, at}
}
