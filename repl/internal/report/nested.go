package report

import (
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

// A Drawing draws the data that is nested in fields as the branches of a tree.
// It calls a field, and anything in a container, a part.
type Drawing struct {
	// SharesLimit gives each container only a share of the limit, and counts the rest of its parts.
	SharesLimit bool

	limit    int
	branches view.Branches
	yield    func(view.Line) bool
	isFull   bool
}

// NewDrawing hands its lines to yield. Under a limit, it also cuts long text.
func NewDrawing(limit int, yield func(view.Line) bool) *Drawing {
	return &Drawing{limit: limit, yield: yield}
}

// IsFull reports whether no more lines are wanted.
func (d *Drawing) IsFull() bool { return d.isFull }

// Branch draws a line at a depth. Last says that no sibling follows it.
func (d *Drawing) Branch(depth int, last bool, line view.Line) {
	if !d.isFull {
		d.isFull = !d.yield(append(view.Styled(view.Faint, d.branches.Next(depth, last)), line...))
	}
}

// AddSmall adds the parts that fit to a line, and returns those that need branches of their own.
func (d *Drawing) AddSmall(line view.Line, parts []value.Named) (_ view.Line, large []value.Named) {
	for _, p := range parts {
		if isSmall(p.Value) {
			line = line.Add(view.Faint, "  "+p.Name+"=").Add(view.Plain, d.text(p.Value))
		} else {
			large = append(large, p)
		}
	}
	return line, large
}

// Parts draws each on a branch of its own. Last says that no sibling follows them.
func (d *Drawing) Parts(depth int, last bool, parts []value.Named) {
	for i, p := range parts {
		d.part(depth, last && i == len(parts)-1, p)
	}
}

func (d *Drawing) part(depth int, last bool, p value.Named) {
	const mostMembersInLine = 8
	line := view.Styled(view.Faint, p.Name+":")
	if isSmall(p.Value) {
		d.Branch(depth, last, line.Add(view.Plain, " "+d.text(p.Value)))
		return
	}
	inner, count := partsOf(p.Value)
	if p.Value.Kind() == value.KindDict && (isRecord(p.Value) || len(inner) <= mostMembersInLine) {
		line, inner = d.AddSmall(line, inner)
	} else {
		line = line.Add(view.Faint, " "+count)
	}
	d.Branch(depth, last, line)
	d.contents(depth+1, inner)
}

// contents draws the parts of one container.
func (d *Drawing) contents(depth int, parts []value.Named) {
	share := max(d.limit/5, 3)
	switch {
	case d.isFull:
	case d.limit > 0 && d.SharesLimit && len(parts) > share+1:
		d.Parts(depth, false, parts[:share])
		d.Branch(depth, true, view.Styled(view.Faint, string(view.More(len(parts)-share))))
	default:
		d.Parts(depth, true, parts)
	}
}

func (d *Drawing) text(v value.Value) string {
	const longest = 120
	if d.limit == 0 {
		return v.String()
	}
	return v.Brief(longest)
}

// isShort reports whether a value is no container, or one that fits a line.
func isShort(v value.Value) bool {
	const longest = 80
	return !v.IsContainer() || len(v.Brief(longest)) <= longest
}

// isSmall reports whether a value reads well beside others: it is short, and has no object in it.
func isSmall(v value.Value) bool { return isShort(v) && !isRecord(v) && !holdsObject(v) }

func holdsObject(container value.Value) bool {
	isOrHolds := func(v value.Value) bool { return len(v.Pairs()) > 0 || holdsObject(v) }
	return slices.ContainsFunc(container.Items(), isOrHolds) ||
		slices.ContainsFunc(container.Pairs(), func(p value.Pair) bool { return isOrHolds(p.Value) })
}

// isRecord reports whether v is an object with a type or an Id, such as the row of a config.
func isRecord(v value.Value) bool {
	return slices.ContainsFunc(v.Pairs(), func(p value.Pair) bool { return p.Key.Text() == "_t" || p.Key.Text() == "_id" })
}

// partsOf names the members of an object, the entries of a dictionary, or the items of a list, and counts them.
func partsOf(container value.Value) (parts []value.Named, count string) {
	if container.Kind() == value.KindDict {
		for _, p := range container.Pairs() {
			name := p.Key.Text()
			if p.Key.Kind() != value.KindString {
				name = p.Key.String()
			}
			parts = append(parts, value.Named{Name: name, Value: p.Value})
		}
		return parts, Counted(len(parts), "key")
	}
	if entries, isDictionary := container.Entries(); isDictionary {
		for _, p := range entries {
			parts = append(parts, value.Named{Name: p.Key.String(), Value: p.Value})
		}
		return parts, Counted(len(parts), "pair")
	}
	for i, item := range container.Items() {
		parts = append(parts, value.Named{Name: fmt.Sprintf("[%d]", i), Value: item})
	}
	return parts, Counted(len(parts), "item")
}
