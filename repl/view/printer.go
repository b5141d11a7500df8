package view

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/value"
)

// A Printer writes results to Out, and errors and hazards to Err.
type Printer struct {
	Out, Err             io.Writer
	ColourOut, ColourErr bool

	buffer *bufio.Writer
	unread bool
}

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

// A writer writes one result.
type writer struct {
	Options
	ctx     context.Context
	printer *Printer
	out     *bufio.Writer // whose error sticks until it is flushed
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
	w := &writer{Options: options, ctx: ctx, printer: p, out: p.buffer}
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
	for _, line := range lines {
		b = appendLine(b, line, p.ColourErr)
	}
	_, _ = p.Err.Write(b)
}

var escapes = [...]string{Faint: "\x1b[2m", Strong: "\x1b[1m", Accent: "\x1b[36m", Warning: "\x1b[33m", Failure: "\x1b[31m"}

// Paint escapes the characters of a span that could drive a terminal, and colours it if
// asked to.
func Paint(span Span, colour bool) string {
	text := harmless(span.Text, "\n\t")
	if !colour || span.Style == Plain || text == "" {
		return text
	}
	return escapes[span.Style] + text + "\x1b[0m"
}

func appendLine(b []byte, line Line, colour bool) []byte {
	for _, span := range line {
		b = append(b, Paint(span, colour)...)
	}
	return append(b, '\n')
}

// put writes b, which is usually w.scratch with text appended, and keeps its memory for
// the next write.
func (w *writer) put(b []byte) {
	w.scratch = b[:0]
	if _, err := w.out.Write(b); err != nil {
		w.err = err
	}
}

func (w *writer) line(line Line) { w.put(appendLine(w.scratch, line, w.printer.ColourOut)) }

func (n Note) write(w *writer) {
	switch w.Format {
	case Table:
		w.line(Styled(Faint, string(n)))
	case Markdown:
		w.put(fmt.Appendf(w.scratch, "\n%s\n", markdownText(string(n))))
	case JSON, CSV:
		if w.out.Flush() == nil {
			w.printer.Warn(Styled(Faint, string(n)))
		}
	}
}

func (t Text) write(w *writer) {
	if t.Confirms && w.Quiet {
		return
	}
	texts := make([]string, len(t.Lines))
	for i, line := range t.Lines {
		texts[i] = line.String()
		if w.Format == Table {
			w.line(line)
		}
	}
	switch text := strings.Join(texts, "\n"); w.Format {
	case Table:
	case Markdown:
		w.put(fmt.Appendf(w.scratch, "\n%s\n\n", markdownText(text)))
	case JSON, CSV:
		rows := Of([]string{t.Key}, Row{value.String(text)})
		rows.Continued = true
		rows.write(w)
	}
}

func (r Rows) write(w *writer) {
	if (w.tables > 0 || r.Apart) && !r.Continued && w.Format != JSON {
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
		shown, more = w.grid(r)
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
		Note("… and more; --limit 0 shows all").write(w)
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
