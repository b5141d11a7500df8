package trace

import (
	"bufio"
	"io"
	"strconv"

	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/value"
)

// A Writer writes events to a trace file. The caller closes what it writes to, after Close.
type Writer interface {
	Add(*Event)
	Break(Break)
	// Flush writes what is buffered, and returns the first error of any write.
	Flush() error
	// Close completes the trace.
	Close() error
}

// A Break is where the events of one world end, and those of another begin.
type Break struct {
	Reason Reason
	// Label tells a new run from the others, as in "queue safe".
	Label string
	Tick  int64
	// Facts counts those of the old world that the new one has had too. See [Kind.IsFact].
	Facts int64
	// Open lists the beginnings of the tick, the pass and the calls that the new world is paused in.
	Open []Event
}

// A Reason says why there is a [Break].
type Reason string

// After a rewind the same run goes on from an earlier moment. After the others a new run begins.
const (
	Rewind  Reason = "rewind"
	Reset   Reason = "reset"
	Compare Reason = "compare"
)

// FileStarts lists the texts with which a trace file can begin.
func FileStarts() []string { return []string{`{"seq":1,"kind":`, ChromeStart} }

// An output builds one JSON object at a time, and writes it. Errors wait for Flush.
type output struct {
	file *bufio.Writer
	line []byte
	// quotedFile is lastFile as JSON. A game's paths are long, and one line mostly has that of the last.
	lastFile   string
	quotedFile []byte
}

func newOutput(file io.Writer) output { return output{file: bufio.NewWriterSize(file, 1<<16)} }

func (o *output) Flush() error { return o.file.Flush() }

func (o *output) raw(text string) { o.line = append(o.line, text...) }

// end writes what has been built, and then that text.
func (o *output) end(text string) {
	o.raw(text)
	_, _ = o.file.Write(o.line) // the error sticks, for Flush
	o.line = o.line[:0]
}

// key begins any member but the first.
func (o *output) key(name string) {
	o.raw(`,"`)
	o.raw(name)
	o.raw(`":`)
}

func (o *output) number(key string, n int64) {
	o.key(key)
	o.line = strconv.AppendInt(o.line, n, 10)
}

// long writes a number as a string, of which no reader of JSON drops digits.
func (o *output) long(key string, n int64) {
	o.key(key)
	o.raw(`"`)
	o.line = strconv.AppendInt(o.line, n, 10)
	o.raw(`"`)
}

// text leaves out a member that is empty.
func (o *output) text(key, text string) {
	if text != "" {
		o.key(key)
		o.line = value.AppendJSONString(o.line, text)
	}
}

// place writes what [source.Place.String] gives, without making that string. The place must have a file.
func (o *output) place(key string, at source.Place) {
	if at.File != o.lastFile {
		o.lastFile, o.quotedFile = at.File, value.AppendJSONString(o.quotedFile[:0], at.File)
	}
	o.key(key)
	o.line = append(o.line, o.quotedFile...)
	if at.Line != 0 {
		o.line[len(o.line)-1] = ':' // in place of the closing quote
		o.line = strconv.AppendInt(o.line, int64(at.Line), 10)
		o.raw(`"`)
	}
}

// flag leaves out a member that is false.
func (o *output) flag(key string, set bool) {
	if set {
		o.key(key)
		o.raw("true")
	}
}

// entity leaves out a member that is nobody.
func (o *output) entity(key string, who Who) {
	if !who.IsNobody() {
		o.number(key, who.Number)
	}
}

func (o *output) value(key string, v value.Value) {
	o.key(key)
	o.line = value.AppendJSON(o.line, v)
}

// record adds what both formats say of a record, beyond its kind and tick.
func (o *output) record(e *Event) {
	o.number("depth", int64(e.Depth))
	if e.System != nil && (e.Kind == Call || e.Kind == Error) {
		o.text("phase", string(e.System.Phase))
	}
	o.key("type")
	o.line = value.AppendJSONString(o.line, e.Subject())
	if e.Entity.IsNobody() {
		o.value("entity", value.Value{})
	} else {
		o.number("entity", e.Entity.Number)
	}
	if e.System != nil {
		o.text("system", e.System.Name)
	}
	if e.Kind == Hazard {
		o.text("hazard", e.Name)
	}
	if e.Kind == Hazard || e.Kind == Error {
		o.text("message", e.Message)
	}
}
