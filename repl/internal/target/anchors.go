package target

import (
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
)

// An anchor ties a breakpoint to its entity's name or path, since edited code may give the entity another number.
type anchor struct {
	point   *debug.Breakpoint
	numbers []int64
	// path and typeName are empty if the entity is unknown.
	path, typeName string
}

type anchors []anchor

func anchorBreakpoints(points *debug.Breakpoints, tree trace.Tree) (all anchors) {
	for _, b := range points.All() {
		a := anchor{point: b, numbers: slices.Clone(b.Entities)}
		for _, number := range b.Entities { // the newest copy comes last
			if n := tree.Find(number); n != nil {
				a.path, a.typeName = syntax.PathOf(n), n.Who().Type
			}
		}
		all = append(all, a)
	}
	return all
}

// restore undoes what the transfers of an abandoned run have added to the breakpoints.
func (all anchors) restore() {
	for _, a := range all {
		a.point.Entities = a.numbers
	}
}

// follow moves each breakpoint to the entity that has its path in a new run. Without one, it keeps its number.
func (all anchors) follow(paths syntax.Paths) {
	for _, a := range all {
		n, err := paths.Reference(a.path)
		if err != nil || n.Who().Type != a.typeName {
			continue
		}
		b := a.point
		b.Entities = Lineage(paths.History, n.Who())
		b.Label = strings.Replace(b.Label, b.Whose, report.Label(n), 1)
		b.Whose = report.Label(n)
	}
}

// Lineage lists the numbers of an entity and of those that transfers have made it a copy of, oldest first.
func Lineage(history *trace.History, who trace.Who) (numbers []int64) {
	for !who.IsNobody() && !slices.Contains(numbers, who.Number) {
		numbers = append(numbers, who.Number)
		who = history.Life(who).Original
	}
	slices.Reverse(numbers)
	return numbers
}
