package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

// The views of what only a live world has, and no event tells.

// A Module is a loaded list of systems and handlers.
type Module struct {
	Name, File        string
	Systems, Handlers int
}

// Modules lists them.
func Modules(modules []Module) Result {
	return Result{view.Map([]string{"module", "file", "systems", "handlers"}, modules, func(m Module) view.Row {
		return view.Row{Text(m.Name), Optional(m.File), Number(m.Systems), Number(m.Handlers)}
	}).Or("no modules yet")}
}

// A Pool holds the disposed objects of a type.
type Pool struct {
	Type  string
	Count int64
	// Next holds the fields of the one that it hands out next.
	Next []value.Named
}

// Pools lists them.
func Pools(pools []Pool) Result {
	return Result{view.Map([]string{"type", "pooled", "*next"}, pools, func(p Pool) view.Row {
		return view.Row{Text(p.Type), Number(p.Count), view.Fields(p.Next)}
	}).Or("the pools are empty")}
}

// Some is the first few of so many.
type Some[T any] struct {
	First []T
	Count int
}

// A Queue is ET's pair of queues for a phase.
type Queue struct {
	Phase trace.Phase
	// Running is set while its pass is under way.
	Running          bool
	Waiting, Visited Some[trace.Who]
}

// A Callback is one that waits for its tick.
type Callback struct {
	Name string
	Due  int64
}

func (c Callback) String() string { return fmt.Sprintf("%s (tick %d)", c.Name, c.Due) }

// QueueRoom is how many of each queue [Queues] shows.
func QueueRoom(o Options) int {
	if o.Drawn() && !o.LimitGiven {
		return min(o.Room(), listedEntities)
	}
	return o.Room()
}

// Queues shows the posted callbacks, and then each queue.
func Queues(callbacks Some[Callback], queues []Queue, o Options) Result {
	var rows []view.Row
	if callbacks.Count > 0 {
		cell := func(c Callback) value.Value { return Text(c.String()) }
		rows = append(rows, view.Row{Text(string(trace.Callback)), someCell(callbacks, cell, o), someCell(Some[Callback]{}, cell, o)})
	}
	for _, q := range queues {
		name := string(q.Phase)
		if q.Running && o.Drawn() {
			name += " (running)"
		}
		rows = append(rows, view.Row{Text(name), someCell(q.Waiting, whoCell, o), someCell(q.Visited, whoCell, o)})
	}
	table := view.Of([]string{"queue", "waiting", "visited"}, rows...)
	table.Whole = true
	return Result{table}
}

func someCell[T fmt.Stringer](some Some[T], cell func(T) value.Value, o Options) value.Value {
	if !o.Drawn() {
		return value.List(slices.Collect(Mapped(slices.Values(some.First), cell)))
	}
	items := Names(some.First)
	if some.Count > len(items) {
		items = append(items, fmt.Sprintf("… %d more", some.Count-len(items)))
	}
	return Text(strings.Join(items, ", "))
}
