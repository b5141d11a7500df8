package trace

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/value"
)

// lineReaders holds a function for each kind of line that is known.
var lineReaders = newLineReaders()

func newLineReaders() map[string]func(*reader, *line) error {
	readers := map[string]func(*reader, *line) error{
		"header":        (*reader).readHeader,
		siteLine:        (*reader).readSite,
		string(Rewind):  (*reader).readRewind,
		string(Reset):   (*reader).readNewRun,
		string(Compare): (*reader).readNewRun,
	}
	for kind, name := range kindNames {
		readers[name] = func(r *reader, l *line) error { return r.readEvent(Kind(kind), l) }
	}
	readers[handlerLine] = readers[SystemInstalled.String()]
	readers[invokerLine] = readers[SystemInstalled.String()]
	readers[callbackLine] = readers[SystemInstalled.String()]
	return readers
}

func (r *reader) readEvent(kind Kind, l *line) error {
	if l.Tick < 0 || l.Depth < 0 || l.Tick > math.MaxInt64/2 {
		return errors.New("its tick or its depth is out of range")
	}
	if r.file.Producer == ByEarlierEtctl && len(r.events) == 0 {
		r.events = append(r.events, Event{Kind: CommandBegan, Detail: &Detail{Message: unknownCommand}})
	}
	e := &r.event
	*e = Event{Kind: kind, Tick: l.Tick, InTick: l.InTick, WhilePaused: l.Paused}
	read := r.readModelEvent
	if r.file.Producer == ByProbe {
		read = r.readGameEvent
	}
	if err := read(e, l); err != nil {
		return err
	}
	if len(r.events) == cap(r.events) { // append would grow a large slice by only a quarter
		r.events = slices.Grow(r.events, len(r.events)+1)
	}
	r.events = append(r.events, *e)
	return nil
}

func (r *reader) readModelEvent(e *Event, l *line) error {
	if isOnlyOfGames(e.Kind) {
		return fmt.Errorf("only the recording of a real game can have a %v", e.Kind)
	}
	if r.file.WentBackRoughly && (e.Kind == Create || e.Kind == Restore) && l.Entity != nil {
		r.dropUndoneBirth(r.who(l.Entity, l.Type).Number)
	}
	if err := r.placeInCalls(e, l); err != nil {
		return err
	}
	if err := r.readKeys(e, l); err != nil {
		return err
	}
	if e.Kind == Dispose && r.file.Producer == ByEarlierEtctl {
		e.State = EndsAtOnce
	}
	if e.Kind == Call {
		if phase := e.System.Phase; e.Depth == 0 {
			e.InTick = phase == Callback || phase == Timer || phase == Coroutine && l.InTick || phase.Queued() && phase != Load
		}
		r.open = append(r.open, *e)
	}
	return nil
}

func (r *reader) readGameEvent(e *Event, l *line) error {
	if e.Kind == Return {
		return errors.New("the recording of a real game has time lines, and no return")
	}
	e.Lane, e.Depth = l.lane(), l.Depth
	if err := r.readKeys(e, l); err != nil {
		return err
	}
	if e.Kind != Call {
		if err := r.readChecks(e, l); err != nil {
			return err
		}
	}
	return r.game.Complete(e)
}

func (r *reader) readKeys(e *Event, l *line) error {
	switch e.Kind {
	case Call:
		return r.readCall(e, l)
	case Create, Restore:
		return r.readBirth(e, l)
	default:
		return r.readDetail(e, l)
	}
}

// placeInCalls sets the depth of a model's event, and what follows from the calls around it.
func (r *reader) placeInCalls(e *Event, l *line) error {
	around := int(l.Depth)
	endsCall := e.Kind == Error || e.Kind == Return
	if endsCall {
		around++
	}
	if around > len(r.open) && r.file.WentBackRoughly { // which calls were open after going back is not known
		around = len(r.open)
	}
	if around > len(r.open) || endsCall && around == 0 {
		return fmt.Errorf("it has depth %d, but lies within %d calls; a line before it is missing", l.Depth, len(r.open))
	}
	r.open = r.open[:around]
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

func (r *reader) readCall(e *Event, l *line) (err error) {
	e.System, err = r.systemCalled(e, l)
	if err != nil {
		return err
	}
	phase := e.System.Phase
	switch {
	case l.Pending != nil:
		e.Detail = &Detail{At: r.place(l.Source), Ticket: l.Ticket, Pending: l.Pending}
	case phase == Handler || phase == Callback:
		e.Detail = &Detail{Other: r.who(cmp.Or(l.Scene, l.Entity), ""), Ticket: l.Ticket, Values: r.namedValues(l.Values)}
	case l.Guarded:
		e.State = DisposedAndGuarded
	case l.Disposed:
		e.State = AlreadyDisposed
	case l.AwaitsStart:
		e.State = AwaitingStart
	}
	if phase != Handler && phase != Callback {
		e.Entity = r.who(l.Entity, l.Type)
	}
	return nil
}

// who is nobody for a missing number. The type is for an entity that no earlier line has told of.
func (r *reader) who(number *uint64, typeName string) Who {
	if number == nil {
		return Who{}
	}
	n := int64(*number & (1<<62 - 1))
	if known, found := r.types.of(n); found {
		return Who{known, n}
	}
	return Who{r.text(cmp.Or(typeName, "Entity")), n}
}

// text returns the one copy that is kept of a name.
func (r *reader) text(name string) string {
	if name == "" {
		return ""
	}
	kept, found := r.texts[name]
	if !found {
		kept = name
		r.texts[name] = name
	}
	return kept
}

// place reads file:line.
func (r *reader) place(text string) source.Place {
	if text == "" {
		return source.Place{}
	}
	place := source.Parse(text)
	place.File = r.text(place.File)
	return place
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
	// After going back, a number is given again, and perhaps to another type.
	if known, found := r.types.of(e.Entity.Number); found && known != l.Type && !r.hasGoneBack {
		return fmt.Errorf("@%d is already a %s", e.Entity.Number, known)
	}
	r.types.set(e.Entity)
	var instanceID int64
	if r.file.Producer == ByProbe {
		instanceID, _ = strconv.ParseInt(l.Instance, 10, 64) // it is only shown
	}
	e.Detail = &Detail{At: r.place(l.Source), Other: r.who(l.Parent, ""), Values: r.namedValues(l.Values), Birth: &Birth{
		ID: id, InstanceID: instanceID, SceneKind: l.SceneKind, Component: l.Component, Pooled: l.Pooled || l.Reuses != nil, Original: r.who(l.Original, l.Type),
		Reused: l.Reuses != nil, PreviousLife: r.who(l.Reuses, l.Type), WritesUnseen: l.WritesUnseen,
	}}
	if r.file.Producer == ByProbe {
		e.By = r.text(l.By)
	}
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
	endsCall := (e.Kind == Error || e.Kind == Return) && r.file.Producer != ByProbe
	if !endsCall { // which has given its entity
		e.Entity = r.who(l.Entity, l.Type)
	}
	d := &Detail{
		At: r.place(l.Source), Other: r.who(cmp.Or(l.Other, l.Parent, l.With, l.Scene), ""), Name: r.text(cmp.Or(l.Name, l.Hazard, l.Field, l.Event)),
		Message: l.Message, Ticket: l.Ticket, Elapsed: time.Duration(l.NS), Values: r.namedValues(l.Values),
	}
	e.Detail = d
	d.Count, d.Cycle = l.Count, l.Cycle
	if r.file.Producer == ByProbe {
		d.By, d.Pass = r.text(l.By), Phase(r.text(l.Pass))
	}
	switch e.Kind {
	case Error:
		d.Failure = &Failure{Placed: l.Placed || r.file.Producer == ByEarlierEtctl, Logged: l.Logged, Backtrace: l.Backtrace, Limit: l.Limit, LimitText: l.LimitText, Generation: l.Generation}
	case Hazard:
		d.Ordinal, d.Unsure = l.Number, l.Unsure
	case WaitBegan, Locked, Deadlocked:
		if d.Pending = l.Pending; d.Pending == nil {
			err = fmt.Errorf(`a %v needs its "pending"`, e.Kind)
		}
	case Publish:
		d.Name = cmp.Or(d.Name, r.text(l.Type))
	case Write, Variable:
		d.Change, err = readChange(l)
	case TablesReplaced:
		d.Rules = &Rules{Profile: l.Profile, ChildrenByID: l.ChildrenByID, Checked: l.Checked, HasValues: l.HasValues}
	case TypeDefined:
		d.Type, err = r.readType(l)
	case SystemInstalled:
		d.Installed, err = r.readSystem(l)
	case GainedSystem:
		d.Installed, err = r.systems.numbered(l.Number)
	default:
		err = r.readGameDetail(e, l)
	}
	if err == nil && e.Entity.IsNobody() && needsEntity(e.Kind) {
		return fmt.Errorf(`a %v needs an "entity"`, e.Kind)
	}
	return err
}

func needsEntity(kind Kind) bool {
	if isOnlyOfGames(kind) {
		return kind == ReadLeftover || kind == Saved
	}
	isOfWait := WaitBegan <= kind && kind <= FutureDropped
	return kind.IsFact() && !isOfWait && !slices.Contains([]Kind{Error, Publish, Release, Post, Variable, GainedSystem}, kind)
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
