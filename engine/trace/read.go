package trace

import (
	"bufio"
	"bytes"
	"cmp"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json" // five times as fast as the standard library's

	"github.com/etctl/etctl/engine/pipeline"
)

// maxLine is the longest line of a trace file. One line holds all the fields of an entity.
const maxLine = 1 << 30

// A File is what has been read from a JSON Lines trace.
type File struct {
	Producer Producer
	// Runs holds the events of each run, without what going back has undone. A
	// reset begins a new run, and so does each variant of a comparison. One in which
	// nothing happened is left out, unless it is the last.
	Runs [][]Event
	// Labels holds one for each run, which may be empty.
	Labels []string
	// GapAt is the number of the first line before which some are missing, and otherwise 0.
	GapAt int
	// CutAt is the number of the last line if the file ends in the middle of it, and otherwise 0.
	CutAt int
	// WentBackRoughly is set if the run went back, and the file says only to which tick.
	WentBackRoughly bool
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
	p := pipeline.Pipeline[[]decodedLine]{Work: decodeLines, Deliver: r.readLines}
	defer p.Close()
	count := 0
	for scanner.Scan() {
		count++
		if text := bytes.TrimSpace(scanner.Bytes()); len(text) > 0 {
			if err := p.Add(pipeline.Piece{Text: text, Line: count}); err != nil {
				return nil, err
			}
		}
	}
	if err := p.Flush(); err != nil {
		return nil, err
	}
	switch err := scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, &LineError{count + 1, fmt.Errorf("it is longer than %d MB", maxLine>>20)}
	case errors.Is(err, io.ErrUnexpectedEOF):
		r.file.CutAt = cmp.Or(r.file.CutAt, count+1)
	case err != nil:
		return nil, err
	}
	if r.lines == 0 {
		return nil, errors.New("it holds no whole line of a trace")
	}
	r.endRun()
	return &r.file, nil
}

// A decodedLine is as much as can be made of a line without those before it.
type decodedLine struct {
	pipeline.Piece
	keys line
	err  error
}

func decodeLines(decoded *[]decodedLine, pieces []pipeline.Piece) {
	*decoded = slices.Grow((*decoded)[:0], len(pieces))[:len(pieces)]
	for i, piece := range pieces {
		d := &(*decoded)[i]
		*d = decodedLine{Piece: piece}
		d.err = json.Unmarshal(piece.Text, &d.keys)
	}
}

func (r *reader) readLines(decoded *[]decodedLine) error {
	for i := range *decoded {
		d := &(*decoded)[i]
		if r.unfinished != nil {
			return &LineError{r.file.CutAt, r.unfinished}
		}
		r.number = d.Line
		err := r.readLine(d)
		if err != nil && endsEarly(d.Text) {
			r.file.CutAt, r.unfinished = r.number, err
		} else if err != nil {
			return &LineError{r.number, err}
		}
	}
	return nil
}

// endsEarly reports whether a line is the first part of a JSON object.
func endsEarly(text []byte) bool {
	var whole json.RawMessage
	err := stdjson.NewDecoder(bytes.NewReader(text)).Decode(&whole)
	return text[0] == '{' && errors.Is(err, io.ErrUnexpectedEOF) && !isChrome(text)
}

func isChrome(text []byte) bool { return bytes.HasPrefix(text, []byte(`{"displayTimeUnit"`)) }

// A reader turns lines into events.
type reader struct {
	file  File
	lines int // that have been read
	// unfinished is the error of a line that ends early, as only the last one may.
	unfinished error
	// event is reused, as it is large.
	event Event
	// number is that of the line being read, and seq the last line's own.
	number int
	seq    int64
	runState
}

// runState is what a [reader] knows of the run that it is in.
type runState struct {
	hasGoneBack bool
	label       string
	events      []Event
	game        Game
	// open holds the calls that are running, outermost first.
	open    []Event
	types   entityTypes
	systems systemIndex
	resumes readResumes
	// texts holds one copy of each name that many events have.
	texts map[string]string
}

func newReader() *reader {
	r := &reader{}
	r.beginRun()
	return r
}

func (r *reader) beginRun() {
	r.runState = runState{types: newEntityTypes(), systems: newSystemIndex(), resumes: newReadResumes(), texts: map[string]string{}}
}

func (r *reader) readLine(d *decodedLine) error {
	if bytes.HasPrefix(d.Text, []byte("\x1f\x8b")) {
		return errors.New("it is compressed with gzip; give the file a name that ends in .gz")
	}
	if isChrome(d.Text) {
		return errors.New("this is a trace for Perfetto; to open one here, give --trace-file a name that ends in .jsonl")
	}
	if d.err != nil {
		return r.explain(d.Text, d.err)
	}
	read, err := r.readerOf(d.keys.heading)
	if read == nil {
		return err
	}
	r.lines++
	return read(r, &d.keys)
}

// readerOf returns nil, and no error, for a kind that is not known.
func (r *reader) readerOf(h heading) (func(*reader, *line) error, error) {
	r.noteSeq(h.Seq)
	read := lineReaders[h.Kind]
	switch {
	case h.Kind == "":
		return nil, errNoKind
	case read != nil && h.Format > FormatVersion:
		return nil, fmt.Errorf("the trace has format %d, and this etctl reads up to %d; use a newer etctl", h.Format, FormatVersion)
	}
	return read, nil
}

var errNoKind = errors.New(`it is not a line of a trace, which is a JSON object with a "kind"`)

// explain words the error of decoding a line. There is none if its kind is not
// known, since such a line may use any key in a way of its own.
func (r *reader) explain(text []byte, fault error) error {
	var h heading
	if err := stdjson.Unmarshal(text, &h); errors.As(err, new(*stdjson.SyntaxError)) {
		return fmt.Errorf("it is not JSON: %w", err)
	}
	if read, err := r.readerOf(h); read == nil {
		return err
	}
	var wrongType *stdjson.UnmarshalTypeError
	if errors.As(stdjson.Unmarshal(text, &line{}), &wrongType) && wrongType.Field != "" {
		return fmt.Errorf("%q cannot be a JSON %s", strings.TrimPrefix(wrongType.Field, "heading."), wrongType.Value)
	}
	return fault
}

func (r *reader) readHeader(l *line) error {
	if l.Origin != string(ByModel) && l.Origin != string(ByProbe) {
		return fmt.Errorf("the origin of a trace is %s or %s, not %q", ByModel, ByProbe, l.Origin)
	}
	if r.lines > 1 && r.file.Producer != Producer(l.Origin) {
		return errors.New("a trace of another origin begins here; keep each in a file of its own")
	}
	r.file.Producer = Producer(l.Origin)
	return r.readNewRun(l)
}

func (r *reader) readNewRun(l *line) error {
	if slices.ContainsFunc(r.events, func(e Event) bool { return e.Kind.IsFact() }) {
		r.endRun()
	}
	r.beginRun()
	r.label = l.Message
	return nil
}

func (r *reader) endRun() {
	if r.file.Producer == ByProbe {
		shortenNames(r.events)
		inferRules(r.events)
	}
	r.file.Runs = append(r.file.Runs, r.events)
	r.file.Labels = append(r.file.Labels, r.label)
}

// noteSeq notices lines that have been taken out of the file.
func (r *reader) noteSeq(seq int64) {
	if seq > r.seq+1 && r.file.GapAt == 0 {
		r.file.GapAt = r.number
	}
	r.seq = cmp.Or(seq, r.seq+1)
}

// readRewind drops the events that going back has undone.
func (r *reader) readRewind(l *line) error {
	if r.file.Producer == ByProbe {
		return errors.New("a real game cannot go back")
	}
	r.hasGoneBack = true
	kept := 0
	if r.file.Producer == ByEarlierEtctl {
		r.file.WentBackRoughly = true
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
	// What was described in earlier ticks has stayed too. The rest is described again.
	for kept < len(r.events) && !r.events[kept].Kind.IsFact() && r.events[kept].Tick < l.Tick {
		kept++
	}
	r.events = r.events[:kept]
	r.findOpenCalls()
	return nil
}

// dropUndoneBirth is for a file that does not say exactly where its run went back to.
// If a number is given again, that was before its first entity came.
func (r *reader) dropUndoneBirth(number int64) {
	if _, given := r.types.of(number); !given {
		return
	}
	for i, e := range slices.Backward(r.events) {
		if e.Kind != Create && e.Kind != Restore {
			continue
		}
		if e.Entity.Number == number {
			r.events = r.events[:i]
			r.findOpenCalls()
		}
		if e.Entity.Number <= number {
			return
		}
	}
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
