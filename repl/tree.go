package repl

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/repl/view"
)

func treeCommands() []*command {
	return []*command{{
		name: "tree", params: "[E]", run: tree,
		flags:    []flag{{"depth", "N", "show N levels below E"}, {"mermaid", "", "write a Mermaid flowchart"}},
		summary:  "Draw the tree, with fields",
		details:  "Components come first, marked with +. A long list of children is folded unless --limit is given.",
		examples: []string{"tree", "tree hero --mermaid"},
	}, {
		name: "show", params: "E", run: show,
		summary: "Show one entity in full", examples: []string{"show hero/Bag/Item[0]"},
	}, {
		name: "entities", params: "[TYPE]", run: listLive,
		flags:    []flag{{"where", "EXPR", "only those for which the rest of the line is true; it sees self, and fields by name"}},
		summary:  "List the live entities by instance number",
		examples: []string{"entities", "entities Item --where self.Count > 10", "entities --format json"},
	}, {
		name: "id", params: "N", run: decodeID,
		summary: "Decode an Id, as the profile packs it", examples: []string{"id 3797762846520049665"},
	}}
}

var entityColumns = []string{"@entity", "type", "role", "@parent", "@scene", "id", "*fields"}

func roleOf(e engine.Entity) string {
	switch {
	case e.IsScene():
		return "scene"
	case e.IsComponent():
		return "component"
	}
	return "child"
}

func entityRow(e engine.Entity) view.Row {
	return view.Row{
		instanceCell(e), text(e.Type().Name()), text(roleOf(e)), instanceCell(e.Parent()), instanceCell(e.Scene()),
		idCell(e.ID()), view.Fields(e.Values()),
	}
}

// mapped yields f of each item.
func mapped[T, U any](items iter.Seq[T], f func(T) U) iter.Seq[U] {
	return func(yield func(U) bool) {
		for item := range items {
			if !yield(f(item)) {
				return
			}
		}
	}
}

// A branch is an entity in a walk of the tree or, if entity is zero, a count of
// those left out.
type branch struct {
	entity engine.Entity
	depth  int
	last   bool
	folded int
	remedy string // what shows them
}

// A treeWalk visits parents first, and components before children.
type treeWalk struct {
	deepest, widest int
	yield           func(branch) bool
}

func (w *treeWalk) visit(b branch) bool {
	if !w.yield(b) {
		return false
	}
	if b.entity.IsLeaf() {
		return true
	}
	// Each is held back until the next shows that it is not the last.
	var held engine.Entity
	next, shown := branch{depth: b.depth + 1}, 0
	for _, list := range [...]iter.Seq[engine.Entity]{b.entity.Components(), b.entity.Children()} {
		for below := range list {
			if !below.IsComponent() {
				shown++
			}
			if shown > w.widest || b.depth == w.deepest {
				next.folded++
				continue
			}
			if !held.IsZero() && !w.visit(branch{entity: held, depth: next.depth}) {
				return false
			}
			held = below
		}
	}
	if !held.IsZero() && !w.visit(branch{entity: held, depth: next.depth, last: next.folded == 0}) {
		return false
	}
	if next.last, next.remedy = true, "--limit 0 shows all"; b.depth == w.deepest {
		next.remedy = "they are below --depth"
	}
	return next.folded == 0 || w.yield(next)
}

func tree(c *call) (result, error) {
	top, err := c.entity(cmp.Or(c.arg(0), "root"))
	if err != nil {
		return nil, err
	}
	deepest, widest := int64(math.MaxInt32), math.MaxInt
	if c.has("depth") {
		if deepest, err = parseNumber("--depth", c.flags["depth"], 0, math.MaxInt32); err != nil {
			return nil, err
		}
	}
	if c.drawn() && !c.limited && c.output.Limit > 0 && c.world.Len() > c.output.Limit {
		widest = 10
	}
	walk := func(yield func(branch) bool) { (&treeWalk{int(deepest), widest, yield}).visit(branch{entity: top}) }
	entities := func(yield func(branch) bool) { walk(func(b branch) bool { return b.folded > 0 || yield(b) }) }
	if c.has("mermaid") {
		c.output.Format = view.Table
		return result{view.Say("", "flowchart TD"), view.Rows{Drawing: mapped(entities, c.mermaidLine)}}, nil
	}
	var branches view.Branches
	return result{view.Rows{
		Columns: append(slices.Clone(entityColumns), "depth"),
		All:     mapped(entities, func(b branch) view.Row { return append(entityRow(b.entity), number(b.depth)) }),
		Drawing: mapped(walk, func(b branch) view.Line { return c.treeLine(branches.Next(b.depth, b.last), b) }),
	}}, nil
}

func (r *run) treeLine(prefix string, b branch) view.Line {
	e, line := b.entity, view.Styled(view.Faint, prefix)
	switch {
	case b.folded > 0:
		return line.Add(view.Faint, fmt.Sprintf("… %d more; %s", b.folded, b.remedy))
	case e == r.world.Root():
		return line.Add(view.Strong, "root").Add(view.Plain, " @0")
	case e.IsComponent():
		line = line.Add(view.Accent, "+ "+view.OneLine(e.Type().Name()))
	default:
		line = line.Add(view.Strong, view.OneLine(e.Type().Name()))
	}
	line = line.Add(view.Plain, strings.TrimPrefix(r.label(e), e.Type().Name()))
	fields := e.Values()
	if e.IsScene() && r.script.NameOf(e) == fields[0].Value.Text() {
		fields = fields[1:]
	}
	if len(fields) > 0 {
		line = line.Add(view.Faint, "  "+view.FieldText(view.Fields(fields)))
	}
	return line
}

// mermaidLine draws components with round corners, on dotted lines.
func (r *run) mermaidLine(b branch) view.Line {
	e, edge, shape := b.entity, "-->", `e%d["%s"]`
	if e.IsComponent() {
		edge, shape = "-.->", `e%d("%s")`
	}
	node := fmt.Sprintf(shape, e.Instance(), view.MermaidText(r.label(e)))
	if b.depth > 0 {
		node = fmt.Sprintf("e%d %s %s", e.Parent().Instance(), edge, node)
	}
	return view.Styled(view.Plain, "  "+node)
}

func describeID(profile engine.Profile, id int64) string {
	if id < 1<<32 {
		return fmt.Sprint(id) // chosen, not generated
	}
	parts := profile.DecodeID(id)
	return fmt.Sprintf("%d (%s, process %d, counter %d)", id, parts.Time.Format(time.RFC3339), parts.Process, parts.Counter)
}

func show(c *call) (result, error) {
	e, err := c.entity(c.arg(0))
	if err != nil {
		return nil, err
	}
	if !c.drawn() {
		return result{view.Of(entityColumns, entityRow(e))}, nil
	}
	lines := []view.Line{view.Styled(view.Strong, view.OneLine(c.label(e)))}
	add := func(label, value string) {
		if value != "" {
			lines = append(lines, view.Styled(view.Faint, "  "+view.Pad(label, 14)).Add(view.Plain, view.OneLine(value)))
		}
	}
	add("path", c.pathOf(e))
	add("id", describeID(c.world.Options().Profile, e.ID()))
	if !e.Parent().IsZero() {
		add(roleOf(e)+" of", c.label(e.Parent()))
		add("scene", c.label(e.Scene()))
	}
	if e.Pooled() {
		add("pooled", "yes")
	}
	add("queued for", strings.Join(names(slices.DeleteFunc(engine.Phases(), func(p engine.Phase) bool { return !e.Queued(p) })), ", "))
	add("components", listSome(e.Components()))
	add("children", listSome(e.Children()))
	return result{view.Text{Lines: lines}, c.fieldLines(e)}, nil
}

func listSome(entities iter.Seq[engine.Entity]) string {
	var first []engine.Entity
	total := 0
	for e := range entities {
		if total++; total <= 10 {
			first = append(first, e)
		}
	}
	return listEntities(first, total)
}

func (c *call) fieldLines(e engine.Entity) view.Block {
	longest := math.MaxInt
	if c.output.Limit > 0 {
		longest = 500
		defer c.script.Abridge()()
	}
	values, declared, width := e.Values(), e.Type().Fields(), 0
	for _, v := range values {
		width = max(width, view.Width(view.OneLine(v.Name)))
	}
	var lines []view.Line
	for i, v := range values {
		line := view.Styled(view.Accent, "  "+view.Pad(view.OneLine(v.Name), width)).Add(view.Plain, " = "+v.Value.Brief(longest))
		if i < len(declared) && formOf(declared[i]) != "" {
			line = line.Add(view.Faint, "  "+formOf(declared[i]))
		} else if i >= len(declared) && !e.Type().Has(engine.Placeholder) {
			line = line.Add(view.Faint, "  stored, not declared")
		}
		lines = append(lines, line)
	}
	return view.Rows{Drawing: slices.Values(lines), Count: len(lines)}
}

func formOf(f engine.Field) string {
	if f.Transient {
		return "transient"
	}
	return [...]string{engine.FormLong: "long", engine.FormFloat32: "float32", engine.FormPairs: "pairs"}[f.Form]
}

func listLive(c *call) (result, error) {
	rows := view.Rows{Columns: entityColumns, Count: c.world.Len(), Empty: "no entities"}
	all := c.world.Entities()
	if len(c.args) > 0 {
		t, err := c.world.LookupType(c.arg(0))
		if err != nil {
			return nil, err
		}
		rows.Count = int(t.Counts().Live)
		all = func(yield func(engine.Entity) bool) {
			c.world.Entities()(func(e engine.Entity) bool { return e.Type() != t || yield(e) })
		}
	}
	if c.has("where") {
		matches, err := c.where(all)
		if err != nil {
			return nil, err
		}
		all, rows.Count, rows.Empty = slices.Values(matches), 0, "no entity matches"
	}
	rows.All = mapped(all, entityRow)
	return result{rows}, nil
}

// where finds one more match than is shown. An entity that lacks a field of the
// condition does not match, unless all lack it: then it is misspelt.
func (c *call) where(entities iter.Seq[engine.Entity]) (matches []engine.Entity, err error) {
	test, err := c.script.Condition(c.code(c.flags["where"]))
	if err != nil {
		return nil, err
	}
	var missing error
	tested, cancelled := false, c.session.pulse.ctx.Err
	for e := range entities {
		switch holds, err := test(e); {
		case errors.Is(err, script.ErrMissingField):
			missing = err
		case err != nil:
			return nil, fmt.Errorf("on %v: %w", e, withoutPlace(err, c.line.At))
		case holds:
			matches = append(matches, e)
			fallthrough
		default:
			tested = true
		}
		if len(matches) > c.room() || cancelled() != nil {
			break
		}
	}
	if !tested && missing != nil {
		return nil, missing
	}
	return matches, cancelled()
}

func decodeID(c *call) (result, error) {
	id, err := parseID(c.arg(0))
	if err != nil && c.looksLikeEntity(c.arg(0)) {
		var e engine.Entity
		e, err = c.entity(c.arg(0))
		id = e.ID()
	}
	if err != nil {
		return nil, err
	}
	profile := c.world.Options().Profile
	return result{view.Of([]string{"id", "profile", "time", "process", "counter"},
		append(view.Row{idCell(id), text(profile.String())}, idParts(profile, id)...))}, nil
}

// idParts is an Id's time, process and counter.
func idParts(profile engine.Profile, id int64) view.Row {
	parts := profile.DecodeID(id)
	return view.Row{text(parts.Time.Format(time.RFC3339)), number(parts.Process), number(parts.Counter)}
}
