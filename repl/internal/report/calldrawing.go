package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/view"
)

func (g *CallLog) draw(lines []logLine) []view.Line {
	d := callDrawing{indented: g.hasHeadings}
	var tickCalls int64
	for i := 0; i < len(lines); {
		period, rounds := 1, 1
		if len(lines) > shortLog {
			period, rounds = repetition(lines[i:])
		}
		for _, l := range lines[i : i+period] {
			if l.system == nil && l.until == 0 {
				tickCalls = 0
			}
			tickCalls += l.count
			calls := l.count
			if l.until > 0 {
				calls = (l.until - l.tick + 1) * tickCalls
			}
			if g.fits(calls) {
				d.add(&l)
			}
		}
		var folded int64
		for _, l := range lines[i+period : i+period*rounds] {
			folded += l.count
		}
		tickCalls += folded
		if rounds > 1 && g.fits(folded) {
			d.addRepeat(period, rounds-1, &lines[i+period*rounds-1])
		}
		i += period * rounds
	}
	return d.aligned()
}

// repetition finds the shortest stretch at the start of lines that comes at
// least three times in a row, as a loop or a recursion makes.
func repetition(lines []logLine) (period, rounds int) {
	const longest = 8
	for period = 1; period <= longest && 3*period <= len(lines); period++ {
		n, shift := period, lines[period].depth-lines[0].depth
		for n < len(lines) && lines[n].alike(&lines[n-period]) && lines[n].depth == lines[n-period].depth+shift {
			n++
		}
		if n >= 3*period {
			return period, n / period
		}
	}
	return 1, 1
}

// A callDrawing is lines of calls whose systems stand in a column.
type callDrawing struct {
	indented bool
	rows     []callRow
}

type callRow struct {
	left   view.Line
	system string
	marks  string
}

func (d *callDrawing) add(l *logLine) {
	switch {
	case l.system == nil:
		d.rows = append(d.rows, callRow{left: heading(l)})
	case l.count <= listedCalls:
		for i, number := range l.first[:l.count] {
			d.addCall(l, fmt.Sprintf(" @%d", number), l.notes[i])
		}
	default:
		d.addCall(l, fmt.Sprintf(" @%d @%d … @%d", l.first[0], l.first[1], l.last), l.sharedNote())
	}
}

// sharedNote is for a line that stands for many calls. It marks the first one's note if the next ones' differ.
func (l *logLine) sharedNote() string {
	if slices.ContainsFunc(l.notes[:], func(note string) bool { return note != l.notes[0] }) {
		return l.notes[0] + ", …"
	}
	return l.notes[0]
}

func heading(l *logLine) view.Line {
	line := view.Styled(view.Strong, fmt.Sprintf("tick %d", l.tick))
	if l.until > l.tick {
		line = view.Styled(view.Strong, fmt.Sprintf("ticks %d to %d", l.tick, l.until))
	}
	switch {
	case l.onlyAlike:
		return line.Add(view.Faint, ": the same systems, on other entities")
	case l.until > 0:
		return line.Add(view.Faint, ": the same calls")
	}
	return line
}

func (d *callDrawing) indent(depth int32) string {
	const deepest = 10
	indent := strings.Repeat("  ", int(min(depth, deepest)))
	if d.indented {
		indent += "  "
	}
	if depth > deepest {
		indent += fmt.Sprintf("(%d) ", depth)
	}
	return indent
}

func (d *callDrawing) addCall(l *logLine, entities, note string) {
	switch {
	case l.system.Phase == trace.Coroutine:
		entities = strings.ReplaceAll(entities[1:], "@", "#")
	case !l.system.IsOfType():
		entities = ""
	}
	if l.count > listedCalls {
		entities += fmt.Sprintf(" ×%d", l.count)
	}
	phase := view.Pad(l.system.Phase.String(), len(trace.LateUpdate)+1)
	left := view.Styled(view.Accent, d.indent(l.depth)+phase).Add(view.Plain, view.OneLine(l.system.Subject)+entities)
	d.rows = append(d.rows, callRow{left, strings.TrimSpace(l.system.Name + "  " + view.OneLine(note)), l.marks})
}

func (d *callDrawing) addRepeat(period, more int, last *logLine) {
	what := "the line above repeats"
	if period > 1 {
		what = fmt.Sprintf("the %d lines above repeat", period)
	}
	text := fmt.Sprintf("%s↻ %s %d more times", d.indent(0), what, more)
	if last.system.IsOfType() {
		text += fmt.Sprintf(", up to @%d", last.last)
	}
	d.rows = append(d.rows, callRow{left: view.Styled(view.Faint, text)})
}

func (d *callDrawing) aligned() (lines []view.Line) {
	width := 0
	for _, row := range d.rows {
		if row.system != "" {
			width = max(width, view.Width(row.left.String()))
		}
	}
	for _, row := range d.rows {
		if row.system != "" {
			gap := strings.Repeat(" ", width-view.Width(row.left.String())+2)
			row.left = row.left.Add(view.Faint, gap+row.system).Add(view.Warning, row.marks)
		}
		lines = append(lines, row.left)
	}
	return lines
}
