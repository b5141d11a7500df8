package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

const (
	// listedCalls is how many calls of one system in a row are shown one by one.
	listedCalls = 4
	// shortLog is how many lines are shown before what only looks alike is folded.
	shortLog = 24
)

// A logLine is one or more calls of a system, a print, or a tick's heading.
type logLine struct {
	system *trace.System
	tick   int64
	depth  int32
	count  int64
	// notes holds the [callNote] of each of the first calls.
	notes [listedCalls]string
	// first and last are the numbers of the entities, or of the coroutines.
	first [listedCalls]int64
	last  int64
	marks string
	// printed is set for a print. A line with neither it nor a system is a heading.
	printed *string
	// until, if set, makes a heading stand for the ticks up to it, which repeat the
	// one before. With onlyAlike, they do so on other entities.
	until     int64
	onlyAlike bool
}

func (l *logLine) alike(other *logLine) bool {
	return l.system != nil && l.system == other.system && l.marks == other.marks
}

// A CallLog holds the calls and prints of a command until they are shown. For a
// table it folds repeats as they come, so a million calls cost no more memory than a few.
type CallLog struct {
	folds        bool
	lines        []logLine
	prints       int
	printedBytes int
	room         int // lines of calls that may still be shown; negative for no cap
	hidden       int64
	hasShownRows bool
	hasHeadings  bool
	tick         int64
	// shownTick and thisTick are the indexes of two headings, or -1: that of the
	// last tick whose calls are shown, and that of the tick under way.
	shownTick, thisTick int
}

// Reset starts the log of a command.
func (g *CallLog) Reset(output view.Options) {
	*g = CallLog{folds: output.Format == view.Table, lines: g.lines[:0], room: output.Limit, tick: -1, shownTick: -1, thisTick: -1}
	if output.Limit == 0 {
		g.room = -1
	}
}

// Full reports whether it holds so much that it should be taken.
func (g *CallLog) Full() bool { return len(g.lines) >= 20_000 || g.printedBytes >= 1<<20 }

// HasPrints reports whether a print is waiting to be shown.
func (g *CallLog) HasPrints() bool { return g.prints > 0 }

// AddPrint adds what a script has printed.
func (g *CallLog) AddPrint(text string) {
	g.lines = append(g.lines, logLine{printed: &text})
	g.prints++
	g.printedBytes += len(text)
}

// AddCall adds a call.
func (g *CallLog) AddCall(call *trace.Event) {
	if g.room == 0 {
		g.hidden++
		return
	}
	if g.folds {
		g.mergeLast(call.Depth)
		if call.Tick != g.tick {
			g.beginTick(call)
		}
	}
	number := cmp.Or(call.Entity.Number, coroutineOf(call))
	g.lines = append(g.lines, logLine{
		system: call.System, tick: call.Tick, depth: call.Depth, count: 1, notes: [listedCalls]string{callNote(call)}, first: [listedCalls]int64{number}, last: number,
	})
}

// mergeLast folds the last call into the line before it, once the next one's
// depth shows that it had no nested calls.
func (g *CallLog) mergeLast(nextDepth int32) {
	n := len(g.lines)
	if n < 2 {
		return
	}
	before, last := &g.lines[n-2], &g.lines[n-1]
	if !last.alike(before) || last.depth != before.depth || nextDepth > last.depth || last.count != 1 {
		return
	}
	if before.count < listedCalls {
		before.first[before.count] = last.last
		before.notes[before.count] = last.notes[0]
	}
	before.count++
	before.last = last.last
	g.lines = g.lines[:n-1]
}

func (g *CallLog) beginTick(call *trace.Event) {
	g.tick = call.Tick
	if !call.InTick {
		return
	}
	g.foldTick()
	g.hasHeadings = true
	g.thisTick = len(g.lines)
	g.lines = append(g.lines, logLine{tick: call.Tick})
}

// foldTick replaces the tick that has just ended by a heading, if it repeats the last one shown.
func (g *CallLog) foldTick() {
	repeats, exactly := g.thisTickRepeats()
	if !repeats || !exactly && g.thisTick < shortLog {
		g.shownTick = g.thisTick
		return
	}
	tick := g.lines[g.thisTick].tick
	g.lines = g.lines[:g.thisTick]
	if g.lines[len(g.lines)-1].until == 0 {
		g.lines = append(g.lines, logLine{tick: tick})
	}
	heading := &g.lines[len(g.lines)-1]
	heading.until = tick
	heading.onlyAlike = heading.onlyAlike || !exactly
}

// thisTickRepeats reports whether it follows the last one shown, or that one's
// repeats, with the same systems, and whether they ran on the same entities too.
func (g *CallLog) thisTickRepeats() (repeats, exactly bool) {
	if g.shownTick < 0 || g.thisTick < 0 {
		return false, false
	}
	shown, previous := g.lines[g.shownTick+1:g.thisTick], g.lines[g.shownTick].tick
	if last := len(shown) - 1; last >= 0 && shown[last].until != 0 {
		previous = shown[last].until
		shown = shown[:last]
	}
	this := g.lines[g.thisTick+1:]
	repeats = g.lines[g.thisTick].tick == previous+1 &&
		slices.EqualFunc(shown, this, func(a, b logLine) bool { return a.alike(&b) && a.depth == b.depth && a.count == b.count })
	return repeats, repeats && slices.EqualFunc(shown, this, func(a, b logLine) bool { return a.first == b.first && a.last == b.last && a.notes == b.notes })
}

// Mark notes a failure or a hazard on the line of the call that is running.
func (g *CallLog) Mark(e *trace.Event, text string) {
	const farthest = 64
	depth := int32(e.OpenCalls() - 1)
	if !g.folds || g.hidden > 0 || depth < 0 {
		return
	}
	for i := len(g.lines) - 1; i >= max(len(g.lines)-farthest, 0); i-- {
		line := &g.lines[i]
		if line.system == nil || line.depth > depth {
			continue
		}
		if line.depth == depth && line.count == 1 && !strings.Contains(line.marks, text) {
			line.marks += "  ! " + text
		}
		return
	}
}

// TakeLast is [CallLog.Take] once the command is over.
func (g *CallLog) TakeLast() Result {
	if g.folds {
		g.mergeLast(0)
		g.foldTick()
	}
	blocks := g.Take()
	if g.hidden > 0 {
		blocks = append(blocks, view.Note(fmt.Sprintf("… %s; trace shows the last ones, and --limit 0 or --trace-file all", Counted(g.hidden, "more call"))))
		g.hidden = 0
	}
	return blocks
}

// Take returns what has been collected, and empties the log.
func (g *CallLog) Take() (blocks Result) {
	lines := g.lines
	g.lines = nil
	if g.folds { // its blocks are drawn at once, while rows go on reading the lines
		g.lines = lines[:0]
	}
	g.prints, g.printedBytes = 0, 0
	g.shownTick, g.thisTick = -1, -1
	for len(lines) > 0 {
		if lines[0].printed != nil {
			blocks = append(blocks, view.Say("print", *lines[0].printed))
			lines = lines[1:]
			continue
		}
		calls := slices.IndexFunc(lines, func(l logLine) bool { return l.printed != nil })
		if calls < 0 {
			calls = len(lines)
		}
		blocks = append(blocks, g.block(lines[:calls]))
		lines = lines[calls:]
	}
	return blocks
}

// fits takes room for a line, or counts its calls as hidden.
func (g *CallLog) fits(calls int64) bool {
	if g.room == 0 {
		g.hidden += calls
		return false
	}
	g.room--
	return true
}

func (g *CallLog) block(lines []logLine) view.Block {
	if g.folds {
		return view.Text{Lines: g.draw(lines)}
	}
	lines = slices.DeleteFunc(lines, func(logLine) bool { return !g.fits(1) })
	rows := view.Map([]string{"tick", "depth", "phase", "type", "@entity", "system"}, lines, func(l logLine) view.Row {
		var entity value.Value
		if l.system.IsOfType() {
			entity = Number(l.last)
		}
		return view.Row{Number(l.tick), Number(l.depth), Text(string(l.system.Phase)), Text(l.system.Subject), entity, Text(l.system.Name)}
	})
	rows.Whole, rows.Continued = true, g.hasShownRows
	g.hasShownRows = true
	return rows
}
