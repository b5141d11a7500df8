package view

import (
	"cmp"
	"slices"
	"strings"
)

// A Line is a line of styled text. A line break in it is shown as \n, so that a name
// cannot pass for a line of output.
type Line []Span

// A Span is text in one style.
type Span struct {
	Text  string
	Style Style
	// labelsProse marks the first span of a [Paragraph].
	labelsProse bool
}

// A Style is a colour, on terminals that want one.
type Style uint8

// The styles.
const (
	Plain Style = iota
	Faint
	Strong
	Accent
	Warning
	Failure
)

var escapes = [...]string{Faint: "\x1b[2m", Strong: "\x1b[1m", Accent: "\x1b[36m", Warning: "\x1b[33m", Failure: "\x1b[31m"}

// Paint escapes the characters of a span that could drive a terminal or end a line, and
// colours it if asked to.
func Paint(span Span, colour bool) string {
	text := harmless(span.Text, "\t")
	if !colour || span.Style == Plain || text == "" {
		return text
	}
	return escapes[span.Style] + text + "\x1b[0m"
}

// Styled returns a line in one style.
func Styled(style Style, text string) Line { return Line{{Text: text, Style: style}} }

// proseWidth is the most that a [Paragraph] takes.
const proseWidth = 96

// Paragraph is prose beside a label, which may be empty. Unlike other lines it is wrapped
// in a file and on a wide terminal too.
func Paragraph(label, text string) Line {
	return Line{{Text: label, Style: Faint, labelsProse: true}, {Text: text}}
}

func (l Line) isParagraph() bool { return len(l) > 0 && l[0].labelsProse }

// WarningLine returns a line that warns of something.
func WarningLine(text string) Line { return Styled(Warning, "warning: ").Add(Plain, text) }

// Add appends a span.
func (l Line) Add(style Style, text string) Line { return append(l, Span{Text: text, Style: style}) }

func (l Line) String() string {
	var b strings.Builder
	for _, span := range l {
		b.WriteString(span.Text)
	}
	return b.String()
}

// appendLine appends a line as it is shown on a terminal of that width, or with 0, in a file.
func appendLine(b []byte, line Line, colour bool, width int) []byte {
	for _, part := range line.fit(width) {
		for _, span := range part {
			b = append(b, Paint(span, colour)...)
		}
		b = append(b, '\n')
	}
	return b
}

// fit wraps a line with a hanging indent. A width of 0 is no limit.
func (l Line) fit(width int) []Line {
	if l.isParagraph() {
		width = min(cmp.Or(width, proseWidth), proseWidth)
	}
	if width == 0 {
		return []Line{l}
	}
	shown := l.asShown()
	text := shown.String()
	if Width(text) <= width {
		return []Line{shown}
	}
	indent := hangingIndent(shown, width/2)
	var lines []Line
	var lead Line
	for start, end := range lineRanges(text, width, Width(indent)) {
		lines = append(lines, slices.Concat(lead, shown.between(start, end)))
		lead = Styled(Faint, indent)
	}
	return lines
}

// asShown has the text that a terminal gets, so that it can be measured.
func (l Line) asShown() Line {
	shown := slices.Clone(l)
	for i, span := range l {
		shown[i].Text = OneLine(strings.ReplaceAll(span.Text, "\t", "    "))
	}
	return shown
}

// between returns the part of a line from one byte of its text up to another.
func (l Line) between(start, end int) (part Line) {
	for _, span := range l {
		from, to := max(start, 0), min(end, len(span.Text))
		if from < to {
			part = part.Add(span.Style, span.Text[from:to])
		}
		start -= len(span.Text)
		end -= len(span.Text)
	}
	return part
}

// hangingIndent is what the further lines of a wrapped line start with, in at most that
// many cells. They stand beside a label, under the second column of a list, or else a
// little further in than the first line. The upright lines of a tree run on through them.
func hangingIndent(l Line, most int) string {
	text := l.String()
	content := strings.TrimLeft(text, " │├└─")
	margin := text[:len(text)-len(content)]
	above := margin + "    " // two more than a line that is nested in it
	if l.isParagraph() {
		above = l[0].Text
	} else if _, second, hasGap := strings.Cut(content, "  "); hasGap && margin != "" {
		first := strings.TrimSuffix(text, strings.TrimLeft(second, " "))
		if Width(first) <= most {
			above = first
		}
	}
	var indent strings.Builder
	for character := range characters(clip(above, most)) {
		if character == "│" || character == "├" {
			indent.WriteString("│")
		} else {
			indent.WriteString(Pad("", Width(character)))
		}
	}
	return indent.String()
}
