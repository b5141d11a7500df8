// Package report makes the views: from a tree, a history and its hazards to blocks.
// It cannot reach a world, so each view is the same for a model, an attached
// program and a trace.
package report

import (
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

// A Result is what a command shows.
type Result = []view.Block

// A Subject is what the views are about.
type Subject struct {
	Tree    trace.Tree
	History *trace.History
	Hazards *hazard.Finder
	// Lane is the one whose ticks are counted. It is zero unless the subject is a real game.
	Lane trace.Lane
	// DecodeID unpacks an Id as the tree's profile does.
	DecodeID func(id int64) IDParts
}

// IsGame reports whether the subject is the recording of a real game.
func (s Subject) IsGame() bool { return s.Lane != trace.Lane{} }

// Options say how a view will be written.
type Options struct {
	view.Options
	// LimitGiven is set if the user has asked for the limit.
	LimitGiven bool
}

// Drawn reports whether the result is for a person at a terminal.
func (o Options) Drawn() bool { return o.Format == view.Table }

// Room is how many rows will be shown.
func (o Options) Room() int {
	if o.Limit == 0 {
		return math.MaxInt - 1
	}
	return o.Limit
}

// mostValues is how much of a container can be seen in a row.
func (o Options) mostValues() int {
	if o.Drawn() && o.Limit > 0 {
		return trace.BriefValues
	}
	return trace.AllValues
}

// Text is a cell of text.
func Text(s string) value.Value { return value.String(s) }

// Texts is a row of them.
func Texts(all ...string) view.Row {
	row := make(view.Row, len(all))
	for i, s := range all {
		row[i] = Text(s)
	}
	return row
}

// Optional is null for no text.
func Optional(s string) value.Value {
	if s == "" {
		return value.Value{}
	}
	return Text(s)
}

// Number is a cell with a number.
func Number[T int | int32 | int64](n T) value.Value { return value.Int(int64(n)) }

// IDCell is a string, since an Id exceeds what JSON's readers keep of a number.
func IDCell(id int64) value.Value { return Text(strconv.FormatInt(id, 10)) }

func whoCell(who trace.Who) value.Value {
	if who.IsNobody() {
		return value.Value{}
	}
	return Number(who.Number)
}

// Confirm is a result that only says that a command has worked.
func Confirm(format string, args ...any) Result {
	return Result{view.Confirm(fmt.Sprintf(format, args...))}
}

// Counted gives "1 call" or "2 calls".
func Counted[T int | int64](n T, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "y"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	case noun == "child":
		noun = "children"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Times gives ", 3 times", or nothing for once.
func Times(count int64) string {
	if count == 1 {
		return ""
	}
	return fmt.Sprintf(", %d times", count)
}

// Names gives the text of each item.
func Names[T fmt.Stringer](items []T) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = item.String()
	}
	return all
}

// listedEntities is how many entities a sentence names.
const listedEntities = 6

// ListEntities names the first few of so many entities.
func ListEntities[T fmt.Stringer](first []T, total int) string {
	parts := Names(first[:min(len(first), listedEntities)])
	if total > len(parts) {
		return fmt.Sprintf("%s and %d more", strings.Join(parts, ", "), total-len(parts))
	}
	return strings.Join(parts, ", ")
}

// Label is an entity with its name, if it has one.
func Label(n trace.Node) string {
	switch {
	case n == nil:
		return "no entity"
	case n.Name() != "":
		return fmt.Sprintf("%v (%s)", n.Who(), n.Name())
	case n.Who().Number == 0:
		return "root"
	}
	return n.Who().String()
}

// Mapped yields f of each item.
func Mapped[T, U any](items iter.Seq[T], f func(T) U) iter.Seq[U] {
	return func(yield func(U) bool) {
		for item := range items {
			if !yield(f(item)) {
				return
			}
		}
	}
}
