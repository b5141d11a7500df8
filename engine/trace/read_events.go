package trace

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/value"
)

// A line has the keys of every kind of line.
type line struct {
	Kind, Origin string
	Format       int
	Facts        int64

	Tick           int64
	Depth          int
	InTick         bool `json:"in_tick"`
	Paused         bool
	Source         string
	Entity, Other  *uint64
	Parent, Scene  *uint64
	With           *uint64
	Type, Event    string
	Name, Message  string
	Hazard, Field  string
	Ticket, NS     int64
	Disposed       bool
	AwaitsStart    bool `json:"awaits_start"`
	ID             string
	Component      bool
	Pooled         bool
	Reuses         *uint64
	Original       *uint64
	WritesUnseen   bool `json:"writes_unseen"`
	Values         [][2]jsonValue
	Value          jsonValue
	InPlace        bool `json:"in_place"`
	Edits          []lineEdit
	Placed         bool
	Backtrace      []string
	Limit          string
	LimitText      string `json:"limit_text"`
	Generation     int
	Profile        string
	ChildrenByID   bool `json:"children_by_id"`
	Marks          []Mark
	Fields         []lineField
	InGo           bool `json:"in_go"`
	System, Module string
	Phase          Phase
	Number         int
	SceneKind      string `json:"scene_kind"`
	Code           string
}

type lineEdit struct {
	Op    string
	Path  []jsonValue
	Value jsonValue
}

type lineField struct {
	Name, Form string
	Default    jsonValue
}

// lineReaders holds a function for each kind of line that is known.
var lineReaders = newLineReaders()

func newLineReaders() map[string]func(*reader, *line) error {
	readers := map[string]func(*reader, *line) error{
		"header":        (*reader).readHeader,
		string(Rewind):  (*reader).readRewind,
		string(Reset):   (*reader).readNewRun,
		string(Compare): (*reader).readNewRun,
	}
	for kind, name := range kindNames {
		readers[name] = func(r *reader, l *line) error { return r.readEvent(Kind(kind), l) }
	}
	readers[handlerLine] = readers[SystemInstalled.String()]
	readers[callbackLine] = readers[SystemInstalled.String()]
	return readers
}

func (r *reader) readEvent(kind Kind, l *line) error {
	if l.Tick < 0 || l.Depth < 0 {
		return errors.New("a tick or a depth cannot be negative")
	}
	if r.file.Origin == "" && len(r.events) == 0 {
		r.events = append(r.events, Event{Kind: CommandBegan, Detail: &Detail{Message: unknownCommand}})
	}
	e := Event{Kind: kind, Tick: l.Tick, InTick: l.InTick, WhilePaused: l.Paused}
	if err := r.placeInCalls(&e, l); err != nil {
		return err
	}
	var err error
	switch kind {
	case Call:
		err = r.readCall(&e, l)
	case Create, Restore:
		err = r.readBirth(&e, l)
	default:
		err = r.readDetail(&e, l)
	}
	if err != nil {
		return err
	}
	r.events = append(r.events, e)
	if kind == Dispose && r.file.Origin != OriginModel { // only a model says when a disposal is over
		for _, e.Kind = range []Kind{Destroyed, Release} {
			r.events = append(r.events, e)
		}
	}
	return nil
}

// placeInCalls sets the depth of e, and what follows from the calls around it.
func (r *reader) placeInCalls(e *Event, l *line) error {
	around := l.Depth
	endsCall := e.Kind == Error || e.Kind == Return
	if endsCall {
		around++
	}
	switch {
	case around <= len(r.open) && around >= 0:
	case r.file.Origin == OriginModel:
		return fmt.Errorf("it has depth %d, but lies within %d calls; a line before it is missing", l.Depth, len(r.open))
	default: // the calls around it are folded, or in another lane
		around = len(r.open)
	}
	r.open = r.open[:around]
	if endsCall && around == 0 {
		r.addUnknownCall(l)
		around = 1
	}
	e.Depth = int32(around)
	if around > 0 {
		e.System, e.InTick = r.open[around-1].System, r.open[0].InTick
	}
	if endsCall {
		e.Depth--
		e.Entity = r.open[e.Depth].Entity
	}
	if e.Kind == Return {
		r.open = r.open[:e.Depth]
	}
	return nil
}

// addUnknownCall gives a failure outside any known call one to belong to.
func (r *reader) addUnknownCall(l *line) {
	unknown := r.systems.intern(System{Name: cmp.Or(l.System, "unknown"), Phase: Callback})
	call := Event{Kind: Call, Tick: l.Tick, System: unknown, Detail: &Detail{}}
	r.events = append(r.events, call)
	r.open = append(r.open, call)
}

func (r *reader) readCall(e *Event, l *line) (err error) {
	e.System, err = r.systemCalled(e, l)
	if err != nil {
		return err
	}
	phase := e.System.Phase
	if e.Depth == 0 {
		e.InTick = phase == Callback || phase.Queued() && phase != Load
	}
	switch {
	case phase == Handler || phase == Callback:
		e.Detail = &Detail{Other: r.who(cmp.Or(l.Scene, l.Entity), ""), Ticket: l.Ticket, Values: r.namedValues(l.Values)}
	case l.Disposed:
		e.State = AlreadyDisposed
	case l.AwaitsStart:
		e.State = AwaitingStart
	}
	if e.System.IsOfType() {
		e.Entity = r.who(l.Entity, l.Type)
	}
	r.open = append(r.open, *e)
	return nil
}

// who is nobody for a missing number. The type is for an entity that no earlier line has told of.
func (r *reader) who(number *uint64, typeName string) Who {
	if number == nil {
		return Who{}
	}
	n := int64(*number & (1<<62 - 1))
	if known, found := r.types[n]; found {
		return Who{known, n}
	}
	return Who{r.text(cmp.Or(typeName, "Entity")), n}
}

// text returns the one copy that is kept of a name.
func (r *reader) text(name string) string {
	kept, found := r.texts[name]
	if !found {
		kept = name
		r.texts[name] = name
	}
	return kept
}

// place reads file:line.
func (r *reader) place(text string) source.Place {
	colon := strings.LastIndexByte(text, ':')
	number, err := strconv.Atoi(text[colon+1:])
	if colon < 0 || err != nil {
		return source.Place{File: r.text(text)}
	}
	return source.Place{File: r.text(text[:colon]), Line: number}
}

func (r *reader) readBirth(e *Event, l *line) error {
	if l.Entity == nil || l.Type == "" {
		return fmt.Errorf(`a %v needs an "entity" and a "type"`, e.Kind)
	}
	id, err := strconv.ParseInt(cmp.Or(l.ID, "0"), 10, 64)
	if err != nil {
		return fmt.Errorf("%q is not an Id", l.ID)
	}
	e.Entity = Who{r.text(l.Type), r.who(l.Entity, l.Type).Number}
	r.types[e.Entity.Number] = e.Entity.Type
	e.Detail = &Detail{At: r.place(l.Source), Other: r.who(l.Parent, ""), Values: r.namedValues(l.Values), Birth: &Birth{
		ID: id, Component: l.Component, Pooled: l.Pooled || l.Reuses != nil, Original: r.who(l.Original, l.Type),
		Reused: l.Reuses != nil, PreviousLife: r.who(l.Reuses, l.Type), WritesUnseen: l.WritesUnseen,
	}}
	return nil
}

func (r *reader) namedValues(pairs [][2]jsonValue) (fields []value.Named) {
	for _, pair := range pairs {
		fields = append(fields, value.Named{Name: r.text(pair[0].value.Text()), Value: pair[1].value})
	}
	return fields
}

// readDetail is for every kind but calls and births.
func (r *reader) readDetail(e *Event, l *line) (err error) {
	if e.Kind != Error && e.Kind != Return {
		e.Entity = r.who(l.Entity, l.Type)
	}
	d := &Detail{
		At: r.place(l.Source), Other: r.who(cmp.Or(l.Other, l.Parent, l.With, l.Scene), ""), Name: r.text(cmp.Or(l.Name, l.Hazard, l.Field, l.Event)),
		Message: l.Message, Ticket: l.Ticket, Elapsed: time.Duration(l.NS), Values: r.namedValues(l.Values),
	}
	e.Detail = d
	switch e.Kind {
	case Error:
		d.Failure = &Failure{Placed: l.Placed || r.file.Origin == "", Backtrace: l.Backtrace, Limit: l.Limit, LimitText: l.LimitText, Generation: l.Generation}
	case Publish:
		d.Name = cmp.Or(d.Name, r.text(l.Type))
	case Write, Variable:
		d.Change, err = readChange(l)
	case TablesReplaced:
		d.Rules = &Rules{Profile: l.Profile, ChildrenByID: l.ChildrenByID}
	case TypeDefined:
		d.Type, err = r.readType(l)
	case SystemInstalled:
		d.Installed, err = r.readSystem(l)
	case GainedSystem:
		d.Installed, err = r.systems.numbered(l.Number)
	default:
	}
	if err == nil && e.Entity.IsNobody() && needsEntity(e.Kind) {
		return fmt.Errorf(`a %v needs an "entity"`, e.Kind)
	}
	return err
}

func needsEntity(kind Kind) bool {
	return kind.IsFact() && !slices.Contains([]Kind{Error, Publish, Release, Post, Variable, GainedSystem}, kind)
}

func readChange(l *line) (*Change, error) {
	change := &Change{InPlace: l.InPlace}
	if len(l.Edits) == 0 {
		change.Value = l.Value.value
	}
	for _, edit := range l.Edits {
		op := slices.Index(editNames[:], edit.Op)
		if op < 0 {
			return nil, fmt.Errorf("%q is not an edit", edit.Op)
		}
		change.Edits = append(change.Edits, value.Edit{Op: value.EditOp(op), Path: valuesOf(edit.Path), Value: edit.Value.value})
	}
	return change, nil
}
