package report

import (
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

// A Lane is one of a real game's, over the whole recording.
type Lane struct {
	trace.Lane
	// Scene is the first that anything was created under in it.
	Scene        string
	Ticks, Calls int64
	// Unfolded counts the calls that were not those of the tick before.
	Unfolded int64
	// Troubled is set if it has hung, or overflowed its stack.
	Troubled bool
}

// Lanes lists them.
func Lanes(lanes []*Lane, chosen trace.Lane, o Options) Result {
	return Result{view.Map([]string{"lane", "scene", "ticks", "calls", "chosen"}, lanes, func(l *Lane) view.Row {
		mark := value.Bool(l.Lane == chosen)
		if o.Drawn() && l.Lane == chosen {
			mark = Text("yes")
		} else if o.Drawn() {
			mark = value.Value{}
		}
		return view.Row{Text(l.String()), Optional(l.Scene), Number(l.Ticks), Number(l.Calls), mark}
	}).Or("no fibers: this trace has one order of calls")}
}
