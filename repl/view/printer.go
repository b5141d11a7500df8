package view

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/value"
)

// A Printer writes results to Out, and errors and hazards to Err.
type Printer struct {
	Out, Err             io.Writer
	ColourOut, ColourErr bool
	// WidthOut and WidthErr are set for terminals, to which tables and lines are fitted.
	WidthOut, WidthErr TerminalWidth

	buffer *bufio.Writer
	unread bool
	last   lastLine
}

// A TerminalWidth gives the columns that a terminal has now, or 0 if that is not known.
type TerminalWidth func() int

// Cells is 0, for no limit, if there is no terminal.
func (width TerminalWidth) Cells() int {
	if width == nil {
		return 0
	}
	return max(width(), 0)
}

// A lastLine is the kind of line that Out ends with. It outlasts a result, since Markdown
// needs a blank line between any two blocks, whichever commands they come from.
type lastLine uint8

const (
	nothing lastLine = iota // or a blank line
	markdownRow
	markdownProse
	otherText
)

func (l lastLine) isMarkdown() bool { return l == markdownRow || l == markdownProse }

// Unread reports whether the reader of Out has gone, as head does. That fails
// nothing: the work goes on, and only its output is dropped.
func (p *Printer) Unread() bool { return p.unread }

// IsClosedPipe reports whether a write has failed because its reader has gone.
func IsClosedPipe(err error) bool {
	return slices.ContainsFunc(closedPipeErrors, func(closed error) bool { return errors.Is(err, closed) })
}

// A WriteError is a failure to write results.
type WriteError struct{ Err error }

func (e *WriteError) Error() string { return "cannot write the output: " + e.Err.Error() }
func (e *WriteError) Unwrap() error { return e.Err }

// A MultilineError is an error whose line breaks are meant, as in what a compiler has
// said. In any other error they are taken to come from a name, and are escaped.
type MultilineError struct{ Err error }

func (e MultilineError) Error() string { return e.Err.Error() }
func (e MultilineError) Unwrap() error { return e.Err }

// A writer writes one result.
type writer struct {
	Options
	ctx     context.Context
	printer *Printer
	out     *bufio.Writer // whose error sticks until it is flushed
	width   int           // of the terminal, or 0
	scratch []byte
	tables  int
	err     error
}

// Print writes a result. It stops early if ctx ends.
func (p *Printer) Print(ctx context.Context, options Options, blocks ...Block) error {
	if len(blocks) == 0 {
		return nil
	}
	if p.buffer == nil {
		p.buffer = bufio.NewWriterSize(nil, 1<<15)
	}
	p.buffer.Reset(p.Out)
	w := &writer{Options: options, ctx: ctx, printer: p, out: p.buffer, width: p.WidthOut.Cells()}
	for _, block := range blocks {
		if w.err == nil {
			block.write(w)
		}
	}
	switch err := w.out.Flush(); {
	case IsClosedPipe(err):
		p.unread = true
		return nil
	case err != nil:
		return &WriteError{err}
	}
	return w.err
}

// Warn writes lines to Err, where a failure has nowhere left to be reported.
func (p *Printer) Warn(lines ...Line) {
	if len(lines) == 0 {
		return
	}
	var b []byte
	width := p.WidthErr.Cells()
	for _, line := range lines {
		b = appendLine(b, line, p.ColourErr, width)
	}
	_, _ = p.Err.Write(b)
}

// put writes b, which is usually w.scratch with text appended, and keeps its memory for
// the next write.
func (w *writer) put(b []byte) {
	if w.Format != Markdown && w.printer.last.isMarkdown() {
		w.separate()
	}
	w.scratch = b[:0]
	w.printer.last = otherText
	if _, err := w.out.Write(b); err != nil {
		w.err = err
	}
}

// separate writes a blank line, unless there is one or nothing has been written.
func (w *writer) separate() {
	if w.printer.last != nothing {
		_ = w.out.WriteByte('\n') // an error comes again with the next write
	}
	w.printer.last = nothing
}

func (w *writer) line(line Line) { w.put(appendLine(w.scratch, line, w.printer.ColourOut, w.width)) }

func (w *writer) unwrapped(line Line) { w.put(appendLine(w.scratch, line, w.printer.ColourOut, 0)) }

func (n Note) write(w *writer) {
	switch w.Format {
	case Table:
		w.line(Styled(Faint, string(n)))
	case Markdown:
		w.markdownLines(string(n))
	case JSON, CSV:
		if w.out.Flush() == nil {
			w.printer.Warn(Styled(Faint, string(n)))
		}
	}
}

func (t Text) write(w *writer) {
	switch {
	case t.Confirms && w.Quiet:
	case w.Format == Table && t.Verbatim:
		for _, line := range t.Lines {
			w.unwrapped(line)
		}
	case w.Format == Table:
		for _, line := range t.Lines {
			w.line(line)
		}
	case w.Format == Markdown:
		w.markdownLines(t.plainLines()...)
	default:
		rows := Of([]string{t.Key}, Row{value.String(strings.Join(t.plainLines(), "\n"))})
		rows.Continued = true
		rows.write(w)
	}
}

func (t Text) plainLines() (texts []string) {
	for _, line := range t.Lines {
		for _, part := range line.fit(0) {
			texts = append(texts, part.String())
		}
	}
	return texts
}

func (r Rows) write(w *writer) {
	if (w.tables > 0 || r.Apart) && !r.Continued && (w.Format == Table || w.Format == CSV) {
		w.put(append(w.scratch, '\n'))
	}
	if !r.Continued {
		w.tables++
	}
	if r.Section != "" && w.Format == Table {
		w.line(Styled(Strong, r.Section))
	}
	var shown int
	var more bool
	switch {
	case w.Format == Table && r.Drawing != nil:
		shown, more = limited(w, r, r.Drawing, w.line)
	case w.Format == Table:
		shown, more = w.table(r)
	case w.Format == JSON:
		shown, more = limited(w, r, r.All, w.jsonRows(r))
	case w.Format == CSV:
		shown, more = limited(w, r, r.All, w.csvRows(r))
	default:
		shown, more = limited(w, r, r.All, w.markdownRows(r))
	}
	switch {
	case more && r.Count > shown:
		More(r.Count - shown).write(w)
	case more:
		moreUncounted.write(w)
	case shown == 0 && w.Format == Table && r.Empty != "":
		Note(r.Empty).write(w)
	}
}

// limited passes items to write, up to the limit, and reports whether more follow.
func limited[T any](w *writer, r Rows, items func(func(T) bool), write func(T)) (shown int, more bool) {
	for item := range items {
		if shown == w.Limit && w.Limit > 0 && !r.Whole {
			return shown, true
		}
		write(item)
		shown++
		if shown%1024 == 0 && w.err == nil {
			w.err = w.ctx.Err()
		}
		if w.err != nil {
			break
		}
	}
	return shown, false
}
