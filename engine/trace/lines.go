package trace

import (
	"cmp"
	"io"
	"strconv"

	"github.com/etctl/etctl/engine/value"
)

// FormatVersion is the format of JSON Lines traces that this package writes, and the newest that it reads.
const FormatVersion = 1

// A Producer is what has written a trace: the "origin" of its header.
type Producer string

// The producers.
const (
	ByModel Producer = "model"
	ByProbe Producer = "probe"
	// ByEarlierEtctl has written no header, and only records, without their parents, Ids and lines.
	ByEarlierEtctl Producer = ""
)

// editNames are those of a trace file, by [value.EditOp].
var editNames = [...]string{value.EditPut: "put", value.EditDelete: "delete", value.EditInsert: "insert", value.EditDiscard: "discard"}

// A linesWriter writes one JSON object a line.
type linesWriter struct {
	output
	producer Producer
	seq      int64
	// described holds the systems that have had a line of their own.
	described map[*System]bool
	resumes   writtenResumes
	// pass is the phase of the outermost call.
	pass Phase
	// ended is a tick whose end has not been written. Any later line tells it too.
	ended int64
}

// NewLinesWriter writes events as JSON Lines, which [Read] reads.
func NewLinesWriter(file io.Writer, producer Producer) Writer {
	w := &linesWriter{output: newOutput(file), producer: producer, described: map[*System]bool{}, resumes: newWrittenResumes()}
	w.begin("header")
	w.number("format", FormatVersion)
	w.text("origin", string(producer))
	w.end("}\n")
	return w
}

func (w *linesWriter) begin(kind string) {
	w.seq++
	w.raw(`{"seq":`)
	w.line = strconv.AppendInt(w.line, w.seq, 10)
	w.text("kind", kind)
}

func (w *linesWriter) Add(e *Event) {
	switch e.Kind {
	case TickBegan, PassBegan, PassEnded:
		return
	case TickEnded:
		w.ended = e.Tick
		return
	case Write:
		if e.Change.LeftOut {
			return
		}
	case Return:
		if e.Elapsed == 0 {
			return
		}
	case Call:
		w.noteCall(e)
	case Time:
		w.describe(e.System, e)
	case Resume:
		w.describeSites(e.Waits[0].Await)
	case Stall:
		for _, open := range e.Hang.Open {
			w.describe(open.System, e)
		}
	default:
	}
	w.write(e)
}

func (w *linesWriter) noteCall(e *Event) {
	if e.Depth == 0 {
		w.pass = e.System.Phase
	}
	w.describe(e.System, e)
}

// describe gives a line to a system that is in no table, as a callback is not, before the first event that has it.
func (w *linesWriter) describe(s *System, before *Event) {
	if w.described[s] {
		return
	}
	line := Event{Kind: SystemInstalled, Detail: &Detail{Installed: s}}
	if before.Lane == (Lane{}) {
		line.InTick, line.Tick, line.Depth = before.InTick, before.Tick, before.Depth
	}
	w.write(&line)
}

func (w *linesWriter) write(e *Event) {
	w.ended = 0
	w.begin(lineKind(e))
	w.lane(e.Lane)
	w.number("tick", e.Tick)
	if e.Kind.IsRecord() {
		w.record(e)
		w.recordKeys(e)
	} else {
		if e.Depth > 0 {
			w.number("depth", int64(e.Depth))
		}
		w.entity("entity", e.Entity)
		w.otherKeys(e)
	}
	if e.Detail != nil && e.At.File != "" {
		w.place("source", e.At)
	}
	// Inside a call, the call tells. A real game is always in a tick.
	w.flag("in_tick", e.InTick && e.OpenCalls() == 0 && e.Lane == Lane{})
	w.flag("paused", e.WhilePaused)
	w.flag("resumed", e.Detail != nil && e.Resumed)
	w.end("}\n")
}

// The kinds of line that stand for a [SystemInstalled] event, beside its own name.
const (
	handlerLine  = "handler"
	invokerLine  = "invoker"
	callbackLine = "callback"
)

func lineKind(e *Event) string {
	switch {
	case e.Kind != SystemInstalled || e.Installed.IsOfType():
		return e.Kind.String()
	case e.Installed.Phase == Handler:
		return handlerLine
	case e.Installed.Key != "":
		return invokerLine
	}
	return callbackLine
}

func (w *linesWriter) recordKeys(e *Event) {
	switch e.Kind {
	case Call:
		w.callKeys(e)
		return
	case Error:
		w.failureKeys(e)
	case Create, Restore:
		w.birthKeys(e)
	case Move:
		w.entity("parent", e.Other)
	case Dispose:
		w.entity("with", e.Other)
	case Hazard:
		if w.producer == ByProbe { // only a game's file can lack the facts
			w.number("number", int64(e.Ordinal))
			w.number("count", e.Count)
			w.text("by", e.By)
			w.flag("unsure", e.Unsure)
			w.checkKeys(e)
		}
		if len(e.Cycle) > 0 {
			w.value("cycle", textList(e.Cycle))
		}
		return
	case Publish:
		w.text("event", e.Name)
		w.entity("scene", e.Other)
	default:
	}
	if e.Lane != (Lane{}) {
		w.text("pass", string(e.Pass))
		w.text("by", e.By)
	} else if e.System != nil && !e.WhilePaused && e.Kind != Error {
		w.text("pass", string(w.pass))
		w.text("by", e.System.Name)
	}
}

func (w *linesWriter) callKeys(e *Event) {
	w.number("number", int64(e.System.Number))
	switch e.System.Phase {
	case Handler:
		w.text("event", e.System.Subject)
		w.entity("scene", e.Other)
		if len(e.Values) > 0 {
			w.values(e.Values)
		}
	case Callback:
		w.waitKeys(e)
	case Coroutine:
		w.waitKeys(e)
		w.flag("in_tick", e.InTick && e.Depth == 0)
	case Message, Timer, Invoke:
		w.text("event", e.System.Subject)
		if e.Detail != nil && e.Pending != nil {
			w.waitKeys(e)
		}
	default:
		w.flag("disposed", e.State == AlreadyDisposed || e.State == DisposedAndGuarded)
		w.flag("guarded", e.State == DisposedAndGuarded)
		w.flag("awaits_start", e.State == AwaitingStart)
	}
}

func (w *linesWriter) waitKeys(e *Event) {
	w.number("ticket", e.Ticket)
	if e.Pending != nil {
		writeNested(w, "pending", *e.Pending)
	}
}

func (w *linesWriter) failureKeys(e *Event) {
	failure := e.Failure
	w.entity("scene", e.Other)
	w.flag("placed", failure.Placed)
	w.flag("logged", failure.Logged)
	if len(failure.Backtrace) > 0 {
		w.value("backtrace", textList(failure.Backtrace))
	}
	if failure.Limit != "" {
		w.text("limit", failure.Limit)
		w.text("limit_text", failure.LimitText)
		w.number("generation", int64(failure.Generation))
	}
}

func (w *linesWriter) birthKeys(e *Event) {
	birth := e.Birth
	w.entity("parent", e.Other)
	w.flag("component", birth.Component)
	w.long("id", birth.ID)
	w.long("instance", cmp.Or(birth.InstanceID, e.Entity.Number))
	w.text("scene_kind", birth.SceneKind)
	w.flag("pooled", birth.Pooled)
	w.entity("reuses", birth.PreviousLife)
	w.entity("original", birth.Original)
	w.flag("writes_unseen", birth.WritesUnseen)
	if len(e.Values) > 0 {
		w.values(e.Values)
	}
}

// values writes a list of [name, value], as readers of JSON need not keep the order of an object.
func (w *linesWriter) values(fields []value.Named) {
	pairs := make([]value.Value, len(fields))
	for i, field := range fields {
		pairs[i] = value.List([]value.Value{jsonForm(value.String(field.Name)), jsonForm(field.Value)})
	}
	w.value("values", value.List(pairs))
}

// otherKeys is for the events that are not records.
func (w *linesWriter) otherKeys(e *Event) {
	switch e.Kind {
	case Write:
		w.text("field", e.Name)
		w.changeKeys(e.Change)
	case Variable:
		w.text("name", e.Name)
		w.changeKeys(e.Change)
	case Fields:
		w.values(e.Values)
	case Post, WaitBegan, TimerStopped, Locked, Unlocked, LockKept, Deadlocked, FutureDropped:
		w.waitKeys(e)
	case Return:
		w.number("ns", e.Elapsed.Nanoseconds())
	case TablesReplaced:
		w.text("profile", e.Rules.Profile)
		w.flag("children_by_id", e.Rules.ChildrenByID)
		w.flag("checked", e.Rules.Checked)
		w.flag("has_values", e.Rules.HasValues)
	case TypeDefined:
		w.typeKeys(e.Type)
	case SystemInstalled:
		w.systemKeys(e.Installed)
	case GainedSystem:
		w.number("number", int64(e.Installed.Number))
	case TopicDefined:
		w.text("event", e.Name)
	case Claimed, Silenced:
		w.text("hazard", e.Name)
		w.number("count", e.Count)
	case Same, Repeat, Stall, Overflow, Time, Exit:
		w.gameKeys(e)
	case Resume:
		w.resumeKeys(e)
	default:
		w.entity("other", e.Other)
		w.text("name", e.Name)
		w.text("message", e.Message)
		w.text("by", e.By)
		if len(e.Values) > 0 {
			w.values(e.Values)
		}
		w.checkKeys(e)
	}
}

func (w *linesWriter) changeKeys(change *Change) {
	w.flag("in_place", change.InPlace)
	if len(change.Edits) == 0 {
		w.value("value", jsonForm(change.Value))
		return
	}
	edits := make([]value.Value, len(change.Edits))
	for i, edit := range change.Edits {
		edits[i] = object(member("op", value.String(editNames[edit.Op])), member("path", jsonForms(edit.Path)), member("value", jsonForm(edit.Value)))
	}
	w.value("edits", value.List(edits))
}

func (w *linesWriter) typeKeys(t *Type) {
	w.text("type", t.Name)
	w.value("marks", textList(t.Marks))
	fields := make([]value.Value, len(t.Fields))
	for i, field := range t.Fields {
		fields[i] = object(member("name", value.String(field.Name)), member("default", jsonForm(field.Default)), member("form", value.String(field.Form)))
	}
	if len(fields) > 0 {
		w.value("fields", value.List(fields))
	}
	w.text("base", t.Base)
	w.flag("abstract", t.Abstract)
	w.flag("in_go", t.InGo)
	w.text("source", t.Source.String())
}

func (w *linesWriter) systemKeys(s *System) {
	w.described[s] = true
	if s.IsOfType() {
		w.text("type", s.Subject)
	} else {
		w.text("event", s.Subject)
	}
	if s.Phase != Handler && s.Phase != Callback {
		w.text("phase", string(s.Phase))
	}
	w.text("key", s.Key)
	w.text("system", s.Name)
	w.number("number", int64(s.Number))
	w.text("scene_kind", s.SceneKind)
	w.text("module", s.Module)
	w.text("source", s.Source.String())
	w.text("code", s.Code)
}

func textList[T ~string](texts []T) value.Value {
	items := make([]value.Value, len(texts))
	for i, text := range texts {
		items[i] = value.String(string(text))
	}
	return value.List(items)
}

func (w *linesWriter) Break(b Break) {
	w.writeTickEnd()
	w.begin(string(b.Reason))
	w.number("tick", b.Tick)
	w.text("message", b.Label)
	if b.Reason == Rewind {
		w.number("facts", b.Facts)
	}
	w.end("}\n")
	clear(w.described)
	w.resumes = newWrittenResumes()
	for _, open := range b.Open {
		if open.Kind == Call && open.Depth == 0 {
			w.pass = open.System.Phase
		}
	}
}

// writeTickEnd says how far the ticks have come, which may be far beyond the last call.
func (w *linesWriter) writeTickEnd() {
	if w.ended > 0 {
		w.write(&Event{Kind: TickEnded, Tick: w.ended, Detail: &Detail{}})
	}
}

func (w *linesWriter) Flush() error {
	w.writeTickEnd()
	return w.output.Flush()
}

func (w *linesWriter) Close() error { return w.Flush() }
