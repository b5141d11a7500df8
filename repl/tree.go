package repl

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine"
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
	if b.entity.Tools().IsLeaf() {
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
	fields := e.Tools().Values()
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
