package report

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/view"
)

var entityColumns = []string{"@entity", "type", "role", "@parent", "@scene", "id", "*fields"}

func entityRow(n trace.Node, o Options) view.Row {
	who := n.Who()
	return view.Row{
		whoCell(who), Text(who.Type), Text(string(n.Role())), whoCell(trace.WhoIs(n.Parent())), whoCell(trace.WhoIs(n.Scene())),
		IDCell(n.ID()), view.Fields(n.Values(o.mostValues())),
	}
}

// Entities lists the live entities of a type, or of [trace.AnyType].
func Entities(tree trace.Tree, typeName string, o Options) Result {
	count := tree.Len()
	if typeName != trace.AnyType {
		count = int(tree.Counts(typeName).Live())
	}
	return Result{view.Rows{Columns: entityColumns, All: entityRows(tree.Nodes(typeName), o), Count: count, Empty: "no entities"}}
}

// Matches lists the first entities that a condition holds for.
func Matches(matches []trace.Node, o Options) Result {
	return Result{view.Rows{Columns: entityColumns, All: entityRows(slices.Values(matches), o), Empty: "no entity matches"}}
}

func entityRows(nodes iter.Seq[trace.Node], o Options) iter.Seq[view.Row] {
	return Mapped(nodes, func(n trace.Node) view.Row { return entityRow(n, o) })
}

// Show shows one entity in full.
func Show(s Subject, n trace.Node, o Options) Result {
	if !o.Drawn() {
		return Result{view.Of(entityColumns, entityRow(n, o))}
	}
	lines := []view.Line{view.Styled(view.Strong, Label(n))}
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, view.Styled(view.Faint, "  "+view.Pad(label, 14)).Add(view.Plain, text))
		}
	}
	add("path", syntax.PathOf(n))
	add("id", s.DecodeID(n.ID()).String())
	if n.InstanceID() != 0 {
		add("instance id", fmt.Sprint(n.InstanceID()))
	}
	add("class", s.Tree.Type(n.Who().Type).FullName)
	if n.Parent() != nil {
		add(string(n.Role())+" of", Label(n.Parent()))
		add("scene", Label(n.Scene()))
	}
	if n.Pooled() {
		add("pooled", "yes")
	}
	queued := slices.DeleteFunc(trace.QueuedPhases(), func(p trace.Phase) bool { return !n.Queued(p) })
	add("queued for", strings.Join(Names(queued), ", "))
	components := slices.Collect(Mapped(n.Components(), trace.Node.Who))
	add("components", ListEntities(components, len(components)))
	add("children", ListEntities(firstChildren(n), n.ChildCount()))
	result := Result{view.Text{Lines: lines}, fieldLines(s.Tree.Type(n.Who().Type), n.Values(trace.AllValues), o)}
	if s.IsGame() && !s.Tree.Rules().HasValues {
		result = append(result, view.Note("its fields were not recorded; etctl record --values does that"))
	}
	return result
}

// ShowDisposed shows the fields that a real game's entity had as its disposal began.
func ShowDisposed(s Subject, who trace.Who, fields []value.Named, o Options) Result {
	death := s.History.Life(who).Death
	if !o.Drawn() {
		return Result{view.Of([]string{"@entity", "type", "*fields"}, view.Row{whoCell(who), Text(who.Type), view.Fields(fields)})}
	}
	title := view.Styled(view.Strong, who.String()).Add(view.Plain, fmt.Sprintf(", as it was disposed in %s by %v", death.When(), death))
	return Result{view.Text{Lines: []view.Line{title}}, fieldLines(s.Tree.Type(who.Type), fields, o)}
}

func firstChildren(n trace.Node) (first []trace.Who) {
	for child := range n.Children(trace.AnyType) {
		if len(first) == listedEntities {
			break
		}
		first = append(first, child.Who())
	}
	return first
}

func fieldLines(t *trace.Type, fields []value.Named, o Options) view.Block {
	longest, width := math.MaxInt, 0
	if o.Limit > 0 {
		longest = 500
	}
	for _, field := range fields {
		width = max(width, view.Width(view.OneLine(field.Name)))
	}
	var lines []view.Line
	for i, field := range fields {
		text, below := field.Value.Brief(longest), []view.Line(nil)
		if !isShort(field.Value) {
			text, below = drawContainer(field.Value, o.Limit)
		}
		line := view.Styled(view.Accent, "  "+view.Pad(view.OneLine(field.Name), width)).Add(view.Plain, " = "+text)
		if i < len(t.Fields) && t.Fields[i].Form != "" {
			line = line.Add(view.Faint, "  "+t.Fields[i].Form)
		} else if i >= len(t.Fields) && !t.Has(trace.Placeholder) && t.FullName == "" {
			line = line.Add(view.Faint, "  stored, not declared")
		}
		lines = append(lines, line)
		lines = append(lines, below...)
	}
	return view.Rows{Drawing: slices.Values(lines), Count: len(lines)}
}

// drawContainer counts the parts of a field, and draws them to go below its line.
func drawContainer(container value.Value, limit int) (count string, lines []view.Line) {
	drawing := NewDrawing(limit, func(line view.Line) bool {
		lines = append(lines, append(view.Styled(view.Plain, "  "), line...))
		return true
	})
	drawing.SharesLimit = true
	parts, count := partsOf(container)
	drawing.contents(1, parts)
	return count, lines
}

// IDParts is an Id with what is packed in it.
type IDParts struct {
	ID int64
	// Time is zero if the date would be impossible, as in an Id that a game has chosen.
	Time             time.Time
	Process, Counter int64
}

// IsDated reports whether the Id looks generated.
func (p IDParts) IsDated() bool { return !p.Time.IsZero() }

func (p IDParts) String() string {
	if !p.IsDated() {
		return fmt.Sprint(p.ID)
	}
	return fmt.Sprintf("%d (%s, process %d, counter %d)", p.ID, p.Time.Format(time.RFC3339), p.Process, p.Counter)
}

// Cells gives the time, the process and the counter.
func (p IDParts) Cells() view.Row {
	if !p.IsDated() {
		return view.Row{{}, Number(p.Process), Number(p.Counter)}
	}
	return view.Row{Text(p.Time.Format(time.RFC3339)), Number(p.Process), Number(p.Counter)}
}

// ID decodes an Id.
func ID(s Subject, id int64) Result {
	row := append(view.Row{IDCell(id), Text(s.Tree.Rules().Profile)}, s.DecodeID(id).Cells()...)
	result := Result{view.Of([]string{"id", "profile", "time", "process", "counter"}, row)}
	if !s.DecodeID(id).IsDated() {
		result = append(result, view.Note("its date would be impossible, so a game has chosen this Id, or another release has generated it"))
	}
	return result
}
