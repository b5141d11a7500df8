package trace

import (
	"cmp"
	"errors"
	"fmt"
)

// mostSystems bounds the numbers that a file may give its systems, by which their costs are kept.
const mostSystems = 1 << 22

// A systemIndex holds one [System] for each that a run has described, however often it has.
type systemIndex struct {
	interned map[System]*System
	byNumber map[int]*System
	// byName is for the files whose calls do not have their system's number.
	byName map[systemName]*System
	// last holds the last system of each name, whatever its phase.
	last map[string]*System
}

type systemName struct {
	phase Phase
	name  string
}

func newSystemIndex() systemIndex {
	return systemIndex{interned: map[System]*System{}, byNumber: map[int]*System{}, byName: map[systemName]*System{}, last: map[string]*System{}}
}

// intern numbers a system that has no number.
func (x *systemIndex) intern(described System) *System {
	s := x.interned[described]
	if s == nil {
		s = new(described)
		s.Number = cmp.Or(s.Number, len(x.interned)+1)
		x.interned[described] = s
	}
	x.byNumber[s.Number] = s
	x.byName[systemName{s.Phase, s.Name}] = s
	x.last[s.Name] = s
	return s
}

func (x *systemIndex) numbered(number int) (*System, error) {
	if s := x.byNumber[number]; s != nil {
		return s, nil
	}
	return nil, fmt.Errorf("no line before it describes system number %d", number)
}

// known finds a system by its number, or else by its name, or else makes one up.
func (x *systemIndex) known(number int, name string) *System {
	if s := cmp.Or(x.byNumber[number], x.last[name]); s != nil {
		return s
	}
	return &System{Name: name, Phase: "call"}
}

func (r *reader) readType(l *line) (*Type, error) {
	if l.Type == "" {
		return nil, errors.New(`a type needs its name, in "type"`)
	}
	t := &Type{Name: r.text(l.Type), Marks: l.Marks, Source: r.place(l.Source), InGo: l.InGo, Base: l.Base, Abstract: l.Abstract}
	for _, field := range l.Fields {
		t.Fields = append(t.Fields, Field{Name: r.text(field.Name), Default: field.Default.value, Form: field.Form})
	}
	return t, nil
}

func (r *reader) readSystem(l *line) (*System, error) {
	if l.Number < 0 || l.Number > mostSystems {
		return nil, fmt.Errorf("the number of a system is from 1 to %d, not %d", mostSystems, l.Number)
	}
	s := System{
		Number: l.Number, Name: l.System, Phase: l.Phase, Subject: cmp.Or(l.Event, l.Type),
		Module: l.Module, SceneKind: l.SceneKind, Key: l.Key, Source: r.place(l.Source), Code: l.Code,
	}
	switch {
	case l.Kind == handlerLine:
		s.Phase = Handler
	case l.Kind == callbackLine:
		s.Phase = cmp.Or(s.Phase, Callback)
	case l.Kind == invokerLine:
		s.Phase = cmp.Or(s.Phase, Invoke)
	case s.Phase == "" || s.Subject == "":
		return nil, errors.New(`a system needs a "type" and a "phase"`)
	}
	return r.systems.intern(s), nil
}

// systemCalled finds the system of a call. One that no line has described is
// put in the tables there and then, with what the call says of it.
func (r *reader) systemCalled(call *Event, l *line) (*System, error) {
	if l.Number != 0 {
		return r.systems.numbered(l.Number)
	}
	if l.Phase == "" || l.System == "" {
		return nil, errors.New(`a call needs a "phase" and a "system"`)
	}
	described := System{Name: l.System, Phase: l.Phase, Subject: cmp.Or(l.Event, l.Type)}
	if s := r.systems.byName[systemName{l.Phase, l.System}]; s != nil && s.Subject == described.Subject {
		return s, nil
	}
	known := r.systems.interned[described] != nil
	s := r.systems.intern(described)
	installed := Event{Kind: SystemInstalled, Detail: &Detail{Installed: s}}
	if r.file.Producer != ByProbe {
		installed.Tick, installed.InTick, installed.Depth = call.Tick, true, call.Depth
	}
	if !known && s.Phase != Timer { // a timer is there already, as an invoker
		r.events = append(r.events, installed)
	}
	return s, nil
}
