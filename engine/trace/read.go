package trace

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// maxLine is the longest line of a trace file. One line holds all the fields of an entity.
const maxLine = 1 << 30

// A File is what has been read from a JSON Lines trace.
type File struct {
	// Origin is [OriginModel] or [OriginProbe]. It is empty for a file without a
	// header, which holds only records, and of those not the parents, Ids or lines.
	Origin string
	// Runs holds the events of each run, without what going back has undone. A
	// reset begins a new run, and so does each variant of a comparison. One in which
	// nothing happened is left out, unless it is the last.
	Runs [][]Event
	// CutAt is the number of the last line if the file ends in the middle of it, and otherwise 0.
	CutAt int
	// Blurred is set if the run went back, and the file says only to which tick.
	Blurred bool
}

// A LineError is a line that a trace cannot have.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

// Read reads a JSON Lines trace. It skips the kinds and keys that it does not know.
// If in fails with [io.ErrUnexpectedEOF], as a compressed file that was cut does,
// it has ended there.
func Read(in io.Reader) (*File, error) {
	r := newReader()
	scanner := bufio.NewScanner(in)
	scanner.Buffer(make([]byte, 1<<16), maxLine)
	number := 0
	var fault error
	for scanner.Scan() {
		text := bytes.TrimSpace(scanner.Bytes())
		if fault != nil && len(text) > 0 {
			return nil, fault
		}
		if fault != nil {
			continue
		}
		number++
		if err := r.readLine(text); err != nil {
			fault = &LineError{number, err}
			if !endsEarly(text) {
				return nil, fault
			}
		}
	}
	switch err := scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, &LineError{number + 1, fmt.Errorf("it is longer than %d MB", maxLine>>20)}
	case err != nil && !errors.Is(err, io.ErrUnexpectedEOF):
		return nil, err
	case fault != nil:
		r.file.CutAt = number
	case err != nil:
		r.file.CutAt = number + 1
	}
	if r.lines == 0 {
		return nil, errors.New("it holds no whole line of a trace")
	}
	r.file.Runs = append(r.file.Runs, r.events)
	return &r.file, nil
}

// endsEarly reports whether a line is the first part of a JSON object.
func endsEarly(text []byte) bool {
	var whole json.RawMessage
	err := json.NewDecoder(bytes.NewReader(text)).Decode(&whole)
	return text[0] == '{' && errors.Is(err, io.ErrUnexpectedEOF) && !isChrome(text)
}

func isChrome(text []byte) bool { return bytes.HasPrefix(text, []byte(`{"displayTimeUnit"`)) }

// A reader turns lines into events.
type reader struct {
	file  File
	lines int // that have been read
	// line is reused, as it is large.
	line line
	runState
}

// runState is what a [reader] knows of the run that it is in.
type runState struct {
	events []Event
	// open holds the calls that are running, outermost first.
	open []Event
	// types gives the type of each entity, as most lines have only its number.
	types   map[int64]string
	systems systemIndex
	// texts holds one copy of each name that many events have.
	texts map[string]string
}

func newReader() *reader {
	r := &reader{}
	r.beginRun()
	return r
}

func (r *reader) beginRun() {
	r.runState = runState{types: map[int64]string{0: SceneType}, systems: newSystemIndex(), texts: map[string]string{}}
}

func (r *reader) readLine(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	if isChrome(text) {
		return errors.New("this is a trace for Perfetto; to open one here, give --trace-file a name that ends in .jsonl")
	}
	r.line = line{}
	err := json.Unmarshal(text, &r.line)
	read := lineReaders[r.line.Kind]
	var wrongType *json.UnmarshalTypeError
	switch {
	case errors.As(err, new(*json.SyntaxError)):
		return fmt.Errorf("it is not JSON: %w", err)
	case r.line.Kind == "":
		return errors.New(`it is not a line of a trace, which is a JSON object with a "kind"`)
	case read == nil:
		return nil
	case r.line.Format > FormatVersion:
		return fmt.Errorf("the trace has format %d, and this etctl reads up to %d; use a newer etctl", r.line.Format, FormatVersion)
	case errors.As(err, &wrongType):
		return fmt.Errorf("%q cannot be a JSON %s", wrongType.Field, wrongType.Value)
	case err != nil:
		return err
	}
	r.lines++
	return read(r, &r.line)
}

func (r *reader) readHeader(l *line) error {
	if l.Origin == "" {
		return errors.New(`the header has no "origin"`)
	}
	r.file.Origin = l.Origin
	return r.readNewRun(l)
}

func (r *reader) readNewRun(*line) error {
	if slices.ContainsFunc(r.events, func(e Event) bool { return e.Kind.IsFact() }) {
		r.file.Runs = append(r.file.Runs, r.events)
	}
	r.beginRun()
	return nil
}

// readRewind drops the events that going back has undone.
func (r *reader) readRewind(l *line) error {
	kept := 0
	if r.file.Origin == "" {
		r.file.Blurred = true
		for kept < len(r.events) && r.events[kept].Tick <= l.Tick {
			kept++
		}
	}
	for facts := l.Facts; facts > 0; kept++ {
		if kept == len(r.events) {
			return fmt.Errorf("it goes back to event %d of its run, which has fewer", l.Facts)
		}
		if r.events[kept].Kind.IsFact() {
			facts--
		}
	}
	r.events = r.events[:kept]
	r.findOpenCalls()
	return nil
}

// findOpenCalls works out, from the last events, which calls may be running.
func (r *reader) findOpenCalls() {
	r.open = nil
	if len(r.events) == 0 {
		return
	}
	missing := r.events[len(r.events)-1].OpenCalls()
	r.open = make([]Event, missing)
	for _, e := range slices.Backward(r.events) {
		if missing == 0 {
			break
		}
		if e.Kind == Call && int(e.Depth) == missing-1 {
			missing--
			r.open[missing] = e
		}
	}
}
