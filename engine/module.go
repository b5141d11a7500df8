package engine

import (
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// A Source is a place in a file.
type Source struct {
	File string
	Line int
}

func (s Source) String() string {
	if s.Line == 0 {
		return s.File
	}
	return s.File + ":" + strconv.Itoa(s.Line)
}

// A System is a function for one type and phase, a handler of an event, or a
// posted callback. Name and Source start as those of the Go function, and may be
// changed before its module is loaded.
type System struct {
	Name   string
	Source Source
	Module string
	Phase  Phase
	Type   *Type  // nil for a handler or callback
	Event  *Event // nil but for a handler
	// SceneKind, if set, limits a handler to events published in such scenes.
	SceneKind string
	// Scripted marks a script's function: observers hear of each field that it writes.
	Scripted bool

	fn     any // its signature depends on the type or event
	number int
	stays  bool // scratch for Install
}

// Number is a small positive number that no other system of its world has had.
func (s *System) Number() int { return s.number }

// Subject is the name of the system's type or event.
func (s *System) Subject() string {
	switch {
	case s.Type != nil:
		return s.Type.name
	case s.Event != nil:
		return s.Event.name
	}
	return ""
}

// describeFunc fills in the name and source of a Go function.
func (s *System) describeFunc(fn any) {
	if f := runtime.FuncForPC(reflect.ValueOf(fn).Pointer()); f != nil {
		name := f.Name()[strings.LastIndexByte(f.Name(), '/')+1:]
		s.Name = strings.TrimSuffix(name[strings.IndexByte(name, '.')+1:], "-fm")
		s.Source.File, s.Source.Line = f.FileLine(f.Entry())
	}
}

// A Module is a named list of systems and handlers: ET's assembly. Fill one with
// [Class.On] and [Topic.Subscribe], then give it to [World.Load].
type Module struct {
	name    string
	systems []*System
}

// NewModule makes an empty module.
func NewModule(name string) *Module { return &Module{name: name} }

// Name is the name by which a later module replaces this one.
func (m *Module) Name() string { return m.name }

// Systems lists the module's systems and handlers. Do not change the slice.
func (m *Module) Systems() []*System { return m.systems }

func (m *Module) add(s *System) *System {
	s.Module = m.name
	s.describeFunc(s.fn)
	m.systems = append(m.systems, s)
	return s
}

// Remove takes a system out of the module, for its next load.
func (m *Module) Remove(s *System) {
	if i := slices.Index(m.systems, s); i >= 0 {
		m.systems = slices.Delete(m.systems, i, i+1)
	}
}

// OnEntity is [Class.On] for code that does not know the type's data.
func (t *Type) OnEntity(m *Module, phase Phase, fn func(self Entity)) *System {
	return m.add(&System{Phase: phase, Type: t, fn: fn})
}
