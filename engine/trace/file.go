package trace

import (
	"bufio"
	"io"
	"strconv"

	"github.com/etctl/etctl/engine/value"
)

// A Format is a kind of trace file.
type Format uint8

const (
	// Lines is JSON Lines, one record a line.
	Lines Format = iota
	// Chrome is the trace-event format that Perfetto opens.
	Chrome
)

// A File writes every record of the worlds that it follows.
type File struct {
	out     *bufio.Writer
	format  Format
	seq     int64
	started bool
	line    []byte
	quoted  map[string]string
	open    int   // spans begun and not ended
	began   int64 // time of the first event
}

const chromeStart = `{"displayTimeUnit":"ns","traceEvents":[` + "\n" + `{"ph":"M","pid":1,"tid":1,"name":"process_name","args":{"name":"etctl"}}`

// FileStarts lists the texts with which a trace file can begin.
func FileStarts() []string { return []string{`{"seq":1,"kind":`, chromeStart} }

// NewFile starts a trace, and writes nothing until there is a record. The caller
// closes out, after [File.Close].
func NewFile(out io.Writer, format Format) *File {
	return &File{out: bufio.NewWriterSize(out, 1<<16), format: format, quoted: map[string]string{}, began: nanoseconds()}
}

// Empty reports whether nothing has been written.
func (f *File) Empty() bool { return !f.started }

// Follow writes what r records from now on, until stop is called.
func (f *File) Follow(r *Recorder) (stop func()) {
	following := true
	r.Listen(func(record *Record) {
		if following && f.format == Lines {
			f.writeLine(record)
		} else if following {
			f.writeEvent(record)
		}
	})
	stopSpans := func() {}
	if f.format == Chrome {
		stopSpans = f.followSpans(r)
	}
	return func() {
		following = false
		stopSpans()
	}
}

// Mark notes a break in the run, such as a reset or a step back to that tick.
func (f *File) Mark(kind string, tick int64) {
	if f.format == Chrome {
		f.write(append(f.beginEvent("i", kind), '}'))
		return
	}
	f.write(append(f.beginLine(kind, tick), "}\n"...))
}

// Flush writes what is buffered, and returns the first error of any write.
func (f *File) Flush() error { return f.out.Flush() }

// Close completes the trace.
func (f *File) Close() error {
	if f.format == Chrome {
		f.endSpans()
		f.write(append(f.line[:0], "\n]}\n"...))
	}
	return f.Flush()
}

func (f *File) write(line []byte) {
	if !f.started && f.format == Chrome {
		_, _ = f.out.WriteString(chromeStart)
	}
	f.started, f.line = true, line
	_, _ = f.out.Write(line) // the error sticks, for Flush
}

func (f *File) beginLine(kind string, tick int64) []byte {
	f.seq++
	b := strconv.AppendInt(append(f.line[:0], `{"seq":`...), f.seq, 10)
	return appendNumber(f.appendName(b, "kind", kind), "tick", tick)
}

func (f *File) writeLine(r *Record) {
	f.write(append(f.appendKeys(f.beginLine(r.Kind.String(), r.Tick), r), "}\n"...))
}

// appendKeys adds all but a record's kind and tick.
func (f *File) appendKeys(b []byte, r *Record) []byte {
	b = appendNumber(b, "depth", int64(r.Depth))
	if r.Kind == Call || r.Kind == Error {
		b = f.appendName(b, "phase", r.System.Phase.String())
	}
	b = f.appendName(b, "type", r.Subject())
	if r.Entity.Type != nil {
		b = appendNumber(b, "entity", r.Entity.Instance)
	} else {
		b = append(b, `,"entity":null`...)
	}
	if r.System != nil {
		b = f.appendName(b, "system", r.System.Name)
	}
	if r.Kind == Hazard {
		b = f.appendName(b, "hazard", r.Detail.Name)
	}
	if r.Kind == Hazard || r.Kind == Error {
		b = value.AppendJSONString(appendKey(b, "message"), r.Detail.Message)
	}
	return b
}

func appendKey(b []byte, key string) []byte {
	return append(append(append(b, `,"`...), key...), `":`...)
}

func appendNumber(b []byte, key string, n int64) []byte {
	return strconv.AppendInt(appendKey(b, key), n, 10)
}

// appendName is for the few strings that recur, which are quoted only once.
func (f *File) appendName(b []byte, key, name string) []byte {
	quoted, known := f.quoted[name]
	if !known {
		quoted = string(value.AppendJSONString(nil, name))
		f.quoted[name] = quoted
	}
	return append(appendKey(b, key), quoted...)
}
