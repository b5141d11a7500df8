package repl

import (
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

// Small makers of cells and sentences, which every group of commands shares.

func text(s string) value.Value { return value.String(s) }

func texts(all ...string) view.Row {
	row := make(view.Row, len(all))
	for i, s := range all {
		row[i] = text(s)
	}
	return row
}

// optional is null for no text.
func optional(s string) value.Value {
	if s == "" {
		return value.Value{}
	}
	return text(s)
}

func number[T int | int32 | int64](n T) value.Value { return value.Int(int64(n)) }

// idCell is a string, since an Id exceeds what JSON's readers keep of a number.
func idCell(id int64) value.Value { return text(strconv.FormatInt(id, 10)) }

func instanceCell(e engine.Entity) value.Value { return whoCell(trace.WhoIs(e)) }

func whoCell(who trace.Who) value.Value {
	if who.Type == nil {
		return value.Value{}
	}
	return number(who.Instance)
}

func confirm(format string, args ...any) result {
	return result{view.Confirm(fmt.Sprintf(format, args...))}
}

// counted gives "1 call" or "2 calls".
func counted[T int | int64](n T, noun string) string {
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

// briefLine is a command as a sentence about it may quote it.
func briefLine(line string) string {
	const longest = 80
	line = strings.TrimSpace(line)
	if len(line) > longest {
		return strings.ToValidUTF8(line[:longest], "") + "…"
	}
	return line
}

// listEntities names the first few of a list.
func listEntities(entities []engine.Entity, total int) string {
	const most = 6
	parts := names(entities[:min(len(entities), most)])
	if total > len(parts) {
		return fmt.Sprintf("%s and %d more", strings.Join(parts, ", "), total-len(parts))
	}
	return strings.Join(parts, ", ")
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
