package repl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

const (
	// listed is how many calls of one system in a row are shown one by one.
	listed = 4
	// roomy is how many lines are shown before what only looks alike is folded.
	roomy = 24
)

// A callLine is one or more calls of a system, a print, or a tick's heading.
type callLine struct {
	system *engine.System
	tick   int64
	depth  int32
	count  int64
	first  [listed]int64 // instance numbers
	last   int64
	marks  string
	// printed is set for a print. A line with neither it nor a system is a heading.
	printed *string
	// until, if set, makes a heading stand for ticks that repeat the one before.
	until     int64
	onlyAlike bool
}

func (l *callLine) alike(other *callLine) bool {
	return l.system != nil && l.system == other.system && l.marks == other.marks
}

// A callLog holds the calls of a command until they are shown. For a table it
// folds repeats as they come, so a million calls cost no more memory than a few.
type callLog struct {
	folds    bool
	lines    []callLine
	prints   int
	printed  int // bytes
	room     int // lines of calls that may still be shown; negative for no cap
	hidden   int64
	hasShown bool
	headed   bool // by a tick
	// The last two ticks, as the indexes of their headings, or -1.
	tick           int64
	previous, this int
	world          func() *engine.World
}

func (g *callLog) reset(output view.Options) {
	*g = callLog{folds: output.Format == view.Table, lines: g.lines[:0], room: output.Limit, tick: -1, previous: -1, this: -1, world: g.world}
	if output.Limit == 0 {
		g.room = -1
	}
}

func (g *callLog) full() bool { return len(g.lines) >= 20_000 || g.printed >= 1<<20 }

func (g *callLog) addPrint(text string) {
	g.lines = append(g.lines, callLine{printed: &text})
	g.prints++
	g.printed += len(text)
}

func (g *callLog) addCall(r *trace.Record) {
	if g.room == 0 {
		g.hidden++
		return
	}
	if g.folds {
		g.mergeLast(r.Depth)
		if r.Tick != g.tick {
			g.beginTick(r.Tick)
		}
	}
	instance := r.Entity.Instance
	g.lines = append(g.lines, callLine{system: r.System, tick: r.Tick, depth: r.Depth, count: 1, first: [listed]int64{instance}, last: instance})
}

// mergeLast folds the last call into the line before it, once the next one's
// depth shows that it had no nested calls.
func (g *callLog) mergeLast(nextDepth int32) {
	n := len(g.lines)
	if n < 2 {
		return
	}
	before, last := &g.lines[n-2], &g.lines[n-1]
	if last.alike(before) && last.depth == before.depth && nextDepth <= last.depth && last.count == 1 {
		if before.count < listed {
			before.first[before.count] = last.last
		}
		before.count++
		before.last, g.lines = last.last, g.lines[:n-1]
	}
}

func (g *callLog) beginTick(tick int64) {
	if g.tick = tick; g.world().Tools().Ticking() {
		g.foldTick()
		g.headed = true
		g.this, g.lines = len(g.lines), append(g.lines, callLine{tick: tick})
	}
}

// foldTick replaces the tick that has just ended by a heading, if it repeats the last one shown.
func (g *callLog) foldTick() {
	previous, this := g.previous, g.this
	if g.previous = this; previous < 0 || this < 0 {
		return
	}
	model, repeats := g.lines[previous+1:this], (*callLine)(nil)
	if n := len(model) - 1; n >= 0 && model[n].until != 0 {
		model, repeats = model[:n], &model[n]
	}
	exact, tick := true, g.lines[this].tick
	alike := slices.EqualFunc(model, g.lines[this+1:], func(a, b callLine) bool {
		exact = exact && a.first == b.first && a.last == b.last
		return a.alike(&b) && a.depth == b.depth && a.count == b.count
	})
	if !alike || !exact && this < roomy || tick != max(g.lines[previous].tick, g.lines[this-1].until)+1 {
		return
	}
	if g.previous, g.lines = previous, g.lines[:this]; repeats == nil {
		g.lines = append(g.lines, callLine{tick: tick})
		repeats = &g.lines[this]
	}
	repeats.until, repeats.onlyAlike = tick, repeats.onlyAlike || !exact
}

// mark notes a failure or a hazard on the line of the call that is running.
func (g *callLog) mark(r *trace.Record, text string) {
	depth := r.Depth
	if r.Kind == trace.Hazard {
		depth--
	}
	if !g.folds || g.hidden > 0 || depth < 0 {
		return
	}
	const farthest = 64
	for i := len(g.lines) - 1; i >= max(len(g.lines)-farthest, 0); i-- {
		if l := &g.lines[i]; l.system != nil && l.depth <= depth {
			if l.depth == depth && l.count == 1 && !strings.Contains(l.marks, text) {
				l.marks += "  ! " + text
			}
			return
		}
	}
}

// take returns what has been collected as blocks, and empties the log.
func (g *callLog) take(final bool) (blocks result) {
	if g.folds && final {
		g.mergeLast(0)
		g.foldTick()
	}
	lines := g.lines
	g.lines, g.prints, g.printed, g.previous, g.this = nil, 0, 0, -1, -1
	for len(lines) > 0 {
		n := slices.IndexFunc(lines, func(l callLine) bool { return l.printed != nil })
		switch {
		case n == 0:
			blocks, n = append(blocks, view.Say("print", *lines[0].printed)), 1
		case n < 0:
			n = len(lines)
			fallthrough
		default:
			blocks = append(blocks, g.block(lines[:n])...)
		}
		lines = lines[n:]
	}
	if final && g.hidden > 0 {
		blocks = append(blocks, view.Note(fmt.Sprintf("… %s; trace shows the last ones, and --limit 0 or --trace-file all", counted(g.hidden, "more call"))))
		g.hidden = 0
	}
	return blocks
}

// fits takes room for a line, or counts its calls as hidden.
func (g *callLog) fits(calls int64) bool {
	if g.room == 0 {
		g.hidden += calls
		return false
	}
	g.room--
	return true
}

func (g *callLog) block(lines []callLine) result {
	if g.folds {
		return result{view.Text{Lines: g.draw(lines)}}
	}
	lines = slices.DeleteFunc(lines, func(callLine) bool { return !g.fits(1) })
	rows := view.Map([]string{"tick", "depth", "phase", "type", "@entity", "system"}, lines, func(l callLine) view.Row {
		entity := value.Value{}
		if l.system.Type != nil {
			entity = value.Int(l.last)
		}
		return view.Row{value.Int(l.tick), value.Int(int64(l.depth)), text(l.system.Phase.String()), text(l.system.Subject()), entity, text(l.system.Name)}
	})
	rows.Whole, rows.Continued, g.hasShown = true, g.hasShown, true
	return result{rows}
}
