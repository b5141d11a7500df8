package repl

import (
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/repl/view"
)

const helpWidth = 96

const syntaxHelp = "E is an entity: root, @7, a name given with --as, or a path such as hero/Bag/Item[0]. " +
	"In field=value, the value is a literal of Starlark or C# (true, null, 100L, 1.5f), an E, or else a bare word, which is read by the field's type. " +
	"CODE and EXPR are the rest of the line, as Starlark; names and @7 work there too. " +
	"A # that starts a word starts a comment. Commands take --format and --limit."

var firstCase = []string{
	"type Spawner", "type Minion", "on Minion start,update",
	`on Spawner update: root.add_child("Minion"); self.dispose()`, "new Spawner", "tick 2",
}

func hazardNames() []string {
	return slices.Collect(mapped(slices.Values(hazard.Kinds()), func(k *hazard.Kind) string { return k.Name }))
}

func help(c *call) (result, error) {
	topic := strings.ToLower(strings.TrimSpace(c.arg(0) + " " + c.arg(1)))
	lines := overview()
	if command := commands().byName[topic]; command != nil {
		lines = command.help()
	} else if kind, err := hazard.Lookup(topic); err == nil {
		lines = slices.Concat([]view.Line{view.Styled(view.Strong, kind.Name)},
			labelled("  When:  ", kind.When), labelled("  In ET: ", kind.InET), labelled("  Fix:   ", kind.Fix))
	} else if topic == "db" {
		lines = nil
		for _, command := range databaseCommands() {
			lines = append(lines, command.help()...)
		}
	} else if topic != "" {
		return nil, &spelling.UnknownError{What: "command or hazard", Name: topic, Known: append(commands().names(), hazardNames()...)}
	}
	return result{view.Text{Key: "help", Lines: lines}}, nil
}

func paragraph(indent, text string) (lines []view.Line) {
	for _, part := range view.Wrap(text, helpWidth-len(indent)) {
		lines = append(lines, view.Styled(view.Plain, indent+part))
	}
	return lines
}

func examples(title string, all []string) []view.Line {
	lines := []view.Line{nil, view.Styled(view.Strong, title)}
	for _, example := range all {
		lines = append(lines, view.Styled(view.Accent, "  "+example))
	}
	return lines
}

func overview() (lines []view.Line) {
	for _, g := range commands().groups {
		lines = append(lines, view.Styled(view.Strong, g.name).Add(view.Faint, ": "+g.about))
		for _, c := range g.commands {
			lines = append(lines, view.Styled(view.Accent, "  "+view.Pad(c.name, 13)).Add(view.Plain, c.summary))
		}
	}
	return slices.Concat(lines, []view.Line{nil}, paragraph("", syntaxHelp),
		[]view.Line{nil}, paragraph("", "help COMMAND has details and examples. help HAZARD explains one of: "+strings.Join(hazardNames(), ", ")+"."),
		examples("Try this, to see update run before start:", firstCase))
}

func (c *command) help() []view.Line {
	lines := []view.Line{view.Styled(view.Plain, c.summary+"."), nil, view.Styled(view.Strong, "  "+c.usage())}
	if len(c.aliases) > 0 {
		lines[2] = lines[2].Add(view.Faint, "   (or "+strings.Join(c.aliases, ", ")+")")
	}
	if c.details != "" {
		lines = append(append(lines, nil), paragraph("", c.details)...)
	}
	if len(c.flags) > 0 {
		lines = append(lines, nil)
	}
	for _, f := range c.flags {
		lines = append(lines, view.Styled(view.Accent, "  "+view.Pad(f.String(), 20)).Add(view.Plain, f.about))
	}
	return append(lines, examples("Examples:", c.examples)...)
}
