package importer

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/etctl/etctl/engine/probe"
	"github.com/etctl/etctl/repl/view"
)

// A page is a module that is being written.
type page struct {
	strings.Builder
	// defined holds the functions that it has so far. One class can have several rows in ET's tables.
	defined map[string]bool
}

func (p *page) line(format string, args ...any) { p.WriteString(fmt.Sprintf(format, args...) + "\n") }

// comment keeps the game's text, such as a path, from ending the line.
func (p *page) comment(text string) { p.line("# %s", view.OneLine(text)) }

func (p *page) section(title string) {
	p.line("")
	p.comment("---- " + title + " ----")
}

// headingStart comes before the release, in the first line of the text.
const headingStart = "An ET "

// text is the module. It depends on nothing but the game's code.
func (m *model) text() string {
	p := &page{defined: map[string]bool{}}
	assemblies := m.survey.Assemblies
	p.comment(fmt.Sprintf(headingStart+"%d game, from %s and %s. Run it with --profile %s.",
		m.survey.Release, filepath.Base(assemblies[0]), filepath.Base(assemblies[1]), m.profile()))
	for _, warning := range m.warnings {
		p.comment("Warning: " + warning + ".")
	}
	if len(m.declarer.constants) > 0 {
		p.section("The classes, structs and enums in stored fields")
	}
	for _, c := range m.declarer.constants {
		p.constant(c)
	}
	p.section("Entity types, each with its systems in run order")
	for _, t := range m.types {
		m.writeType(p, t)
	}
	if len(m.events) > 0 {
		p.section("Events, each with its handlers in run order")
	}
	for _, e := range m.events {
		p.event(e)
	}
	p.omissions(m.leftOut)
	return p.String()
}

func (m *model) profile() string { return fmt.Sprint("et", m.survey.Release) }

func (m *model) writeType(p *page, t *entityType) {
	if t.class.Name == sceneClass && len(t.systems) == 0 {
		return
	}
	heading, supertypes := t.class.Name, m.marks(t.class)
	if t.class.Base != entityClass {
		supertypes = slices.Insert(supertypes, 0, spell(t.class.Base))
	}
	if len(supertypes) > 0 {
		heading += " : " + strings.Join(supertypes, ", ")
	}
	p.line("")
	p.comment(heading)
	for _, remark := range t.remarks {
		p.comment(remark)
	}
	if t.class.Name == sceneClass {
		p.comment("It is built in.")
	} else {
		p.entity(t)
	}
	for _, f := range t.systems {
		p.function(f, "self")
		if f.hasModelPhase() {
			p.line("system(%q, %q, %s)", t.name, f.phase, f.name)
		} else {
			p.comment(fmt.Sprintf("A model has no phase %s. To run %s, call it from another system.", f.phase, f.name))
		}
	}
}

func (p *page) constant(c constant) {
	p.line("")
	p.comment(c.form.Type)
	switch {
	case c.form.Category == probe.Enum:
		p.line("%s = %s", c.name, enumNames(c.form.Names))
	case c.form.Category == probe.Struct:
		p.line("%s = struct_of(%s)", c.name, dict(c.fields))
	case len(c.subclasses) == 0:
		p.line("%s = class_of(%s)", c.name, dict(c.fields))
	default:
		p.line("%s = class_of(%s, subclasses = {", c.name, dict(c.fields))
		for _, s := range c.subclasses {
			p.line("    # %s", view.OneLine(s.form.Type))
			p.line("    %q: %s,", s.form.Discriminator, strings.ReplaceAll(dict(s.fields), "\n", "\n    "))
		}
		p.line("})")
	}
}

func enumNames(members []probe.EnumMember) string {
	const mostOnALine = 6
	var lines []string
	for some := range slices.Chunk(members, mostOnALine) {
		var names []string
		for _, member := range some {
			names = append(names, strconv.Quote(member.Name))
		}
		lines = append(lines, strings.Join(names, ", "))
	}
	if len(lines) > 1 {
		return "[\n    " + strings.Join(lines, ",\n    ") + ",\n]"
	}
	return "[" + strings.Join(lines, "") + "]"
}

func (p *page) entity(t *entityType) {
	arguments := []string{strconv.Quote(t.name), "class_name = " + strconv.Quote(t.class.Name)}
	if name := storedName(t.class); name != t.name {
		arguments = append(arguments, "discriminator = "+strconv.Quote(name))
	}
	if t.class.KeepsUnknown {
		arguments = append(arguments, "keeps_unknown = True")
	}
	if slices.Contains(t.class.Marks, serializeMark) {
		arguments = append(arguments, "serialize = True")
	}
	if slices.Contains(t.class.Marks, transferMark) {
		arguments = append(arguments, "transfer = True")
	}
	if len(t.fields) > 0 {
		arguments = append(arguments, "fields = "+dict(t.fields))
	}
	p.line("entity(%s)", strings.Join(arguments, ", "))
}

func dict(fields []field) string {
	if len(fields) == 0 {
		return "{}"
	}
	lines := []string{"{"}
	for _, f := range fields {
		lines = append(lines, fmt.Sprintf("    %q: %s,  # %s", f.name, f.value, view.OneLine(strings.Join(f.remarks, "; "))))
	}
	return strings.Join(append(lines, "}"), "\n")
}

func (p *page) function(f *function, parameter string) {
	if p.defined[f.name] {
		return
	}
	p.defined[f.name] = true
	p.line("")
	p.line("def %s(%s):", f.name, parameter)
	about := f.class
	if f.base != "" {
		about += " : " + f.base
	}
	p.line("    # %s", view.OneLine(about))
	if f.source.File != "" {
		p.line("    # %s", view.OneLine(f.source.String()))
	}
	p.line("    pass")
	p.line("")
}

func (p *page) event(e *event) {
	p.line("")
	p.comment(e.class)
	for _, f := range e.handlers {
		p.function(f, "event")
		switch {
		case f.sceneClass != "":
			p.comment(fmt.Sprintf("ET runs it only for a %s, which a model has no kind of scene for. Subscribe it where you mean it to run.", f.sceneClass))
		case len(f.sceneKinds) == 0:
			p.line("subscribe(%q, %s)", e.name, f.name)
		default:
			p.line("subscribe(%q, %s, scene = %q)", e.name, f.name, strings.Join(f.sceneKinds, "|"))
		}
	}
}

func (p *page) omissions(all []omission) {
	if len(all) > 0 {
		p.section("What the game has, and this model lacks")
	}
	for _, group := range byKind(all) {
		p.line("")
		p.comment(groupTitle(group))
		for _, o := range group {
			parts := slices.DeleteFunc([]string{o.name, o.detail, o.source.String()}, func(part string) bool { return part == "" })
			p.comment("  " + strings.Join(parts, "  "))
		}
	}
}
