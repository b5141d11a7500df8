package report

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/view"
)

// A branch is an entity in a walk of the tree or, if entity is nil, a count of those left out.
type branch struct {
	entity trace.Node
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
	components, children := slices.Collect(b.entity.Components()), b.entity.ChildCount()
	left := branch{depth: b.depth + 1, last: true, folded: max(children-w.widest, 0), remedy: "--limit 0 shows all"}
	if b.depth == w.deepest {
		left.folded, left.remedy = len(components)+children, "they are below --depth"
	}
	toShow := len(components) + children - left.folded
	for _, list := range [...]iter.Seq[trace.Node]{slices.Values(components), b.entity.Children(trace.AnyType)} {
		for below := range list {
			if toShow == 0 {
				break
			}
			toShow--
			if !w.visit(branch{entity: below, depth: b.depth + 1, last: toShow == 0 && left.folded == 0}) {
				return false
			}
		}
	}
	return left.folded == 0 || w.yield(left)
}

func walkTree(top trace.Node, deepest, widest int) iter.Seq[branch] {
	return func(yield func(branch) bool) { (&treeWalk{deepest, widest, yield}).visit(branch{entity: top}) }
}

func withoutFolds(branches iter.Seq[branch]) iter.Seq[branch] {
	return func(yield func(branch) bool) {
		branches(func(b branch) bool { return b.entity == nil || yield(b) })
	}
}

// Tree shows an entity with so many levels below it. A large tree is drawn with
// only the first children of each entity, unless a limit was asked for.
func Tree(tree trace.Tree, top trace.Node, deepest int, o Options) Result {
	widest := math.MaxInt
	if o.Drawn() && !o.LimitGiven && o.Limit > 0 && tree.Len() > o.Limit {
		widest = 10
	}
	walk := walkTree(top, deepest, widest)
	var prefixes view.Branches
	return Result{view.Rows{
		Columns: append(slices.Clone(entityColumns), "depth"),
		All:     Mapped(withoutFolds(walk), func(b branch) view.Row { return append(entityRow(b.entity, o), Number(b.depth)) }),
		Drawing: Mapped(walk, func(b branch) view.Line { return treeLine(prefixes.Next(b.depth, b.last), b, o) }),
	}}
}

func treeLine(prefix string, b branch, o Options) view.Line {
	n, line := b.entity, view.Styled(view.Faint, prefix)
	if n == nil {
		return line.Add(view.Faint, fmt.Sprintf("… %d more; %s", b.folded, b.remedy))
	}
	who := n.Who()
	switch {
	case who.Number == 0:
		return line.Add(view.Strong, "root").Add(view.Plain, " @0")
	case n.Role() == trace.RoleComponent:
		line = line.Add(view.Accent, "+ "+who.Type)
	default:
		line = line.Add(view.Strong, who.Type)
	}
	line = line.Add(view.Plain, strings.TrimPrefix(Label(n), who.Type))
	if n.Disposed() { // as during a teardown
		line = line.Add(view.Warning, " disposed")
	}
	fields := n.Values(o.mostValues())
	if n.Role() == trace.RoleScene && len(fields) > 0 && n.Name() == fields[0].Value.Text() {
		fields = fields[1:]
	}
	if len(fields) > 0 {
		line = line.Add(view.Faint, "  "+view.FieldText(view.Fields(fields), o.Limit == 0))
	}
	return line
}

// Mermaid is [Tree] as a Mermaid flowchart, by itself or as a part of a Markdown document.
func Mermaid(top trace.Node, deepest int, inMarkdown bool) Result {
	walk := withoutFolds(walkTree(top, deepest, math.MaxInt))
	return Result{view.Flowchart{Statements: Mapped(walk, mermaidStatement), Fenced: inMarkdown}}
}

// mermaidStatement draws components with round corners, on dotted lines.
func mermaidStatement(b branch) string {
	n, edge, shape := b.entity, "-->", `e%d["%s"]`
	if n.Role() == trace.RoleComponent {
		edge, shape = "-.->", `e%d("%s")`
	}
	box := fmt.Sprintf(shape, n.Who().Number, view.MermaidText(Label(n)))
	if b.depth > 0 {
		box = fmt.Sprintf("e%d %s %s", trace.WhoIs(n.Parent()).Number, edge, box)
	}
	return box
}
