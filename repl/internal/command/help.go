package command

import (
	"strings"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/view"
)

// SyntaxHelp explains what the arguments of all commands have in common.
const SyntaxHelp = "E is an entity: root, @7, a name given with --as, or a path such as hero/Bag/Item[0]. " +
	"In field=value, the value is a literal of Starlark or C# (true, null, 100L, 1.5f), an E, or else a bare word, which is read by the field's type. " +
	"CODE and EXPR are the rest of the line, as Starlark; names and @7 work there too. " +
	"A # that starts a word starts a comment. Commands take --format and --limit."

var firstCase = []string{
	"type Spawner", "type Minion", "on Minion start,update",
	`on Spawner update: root.add_child("Minion"); self.dispose()`, "new Spawner", "tick 2",
}

func help(r *Request) (report.Result, error) {
	lines, err := explain(strings.ToLower(strings.TrimSpace(r.Arg(0) + " " + r.Arg(1))))
	if err != nil {
		return nil, err
	}
	return report.Result{view.Text{Key: "help", Lines: lines}}, nil
}

func helpTopics() []string { return append(namesOf(All()), hazard.Names()...) }

// explain takes a command, a family of commands, a hazard, or nothing.
func explain(topic string) (lines []view.Line, _ error) {
	if topic == "" {
		return overview(), nil
	}
	if c := theTable().byName[topic]; c != nil {
		return c.help(), nil
	}
	if kind, err := hazard.Lookup(topic); err == nil {
		return report.ExplainKind(kind), nil
	}
	for _, c := range family(topic) {
		lines = append(lines, c.help()...)
	}
	if lines == nil {
		return nil, &spelling.UnknownError{What: "command or hazard", Name: topic, Known: helpTopics()}
	}
	return lines, nil
}

func examples(title string, all []string) []view.Line {
	lines := []view.Line{nil, view.Styled(view.Strong, title)}
	for _, example := range all {
		lines = append(lines, view.Styled(view.Accent, "  "+example))
	}
	return lines
}

func overview() (lines []view.Line) {
	for _, g := range Groups() {
		lines = append(lines, view.Styled(view.Strong, g.Name).Add(view.Faint, ": "+g.About))
		for _, c := range g.Commands {
			lines = append(lines, view.Styled(view.Accent, "  "+view.Pad(c.Name, 13)).Add(view.Plain, c.Summary))
		}
	}
	more := "help COMMAND has details and examples. help HAZARD explains one of: " + strings.Join(hazard.Names(), ", ") + "."
	lines = append(lines, nil, view.Paragraph("", SyntaxHelp), nil, view.Paragraph("", more))
	return append(lines, examples("Try this, to see update run before start:", firstCase)...)
}

func (c *Command) help() []view.Line {
	lines := []view.Line{view.Styled(view.Plain, c.Summary+"."), nil, view.Styled(view.Strong, "  "+c.Signature().Usage())}
	if len(c.Aliases) > 0 {
		lines[2] = lines[2].Add(view.Faint, "   (or "+strings.Join(c.Aliases, ", ")+")")
	}
	if c.Details != "" {
		lines = append(lines, nil, view.Paragraph("", c.Details))
	}
	if len(c.Flags) > 0 {
		lines = append(lines, nil)
	}
	for _, f := range c.Flags {
		lines = append(lines, view.Styled(view.Accent, "  "+view.Pad(f.String(), 20)).Add(view.Plain, f.About))
	}
	return append(lines, examples("Examples:", c.Examples)...)
}
