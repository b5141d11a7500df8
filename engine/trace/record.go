// Package trace records what a world does: its calls, the writes to its fields,
// the cause of each entity, and the cost of each system. Memory is bounded; the
// file writers get everything.
package trace

import (
	"fmt"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/value"
)

// A Kind says what a [Record] is about.
type Kind uint8

// The kinds of record.
const (
	Call Kind = iota
	Error
	Hazard
	Create
	Restore
	Move
	Dispose
	Publish
)

var kindNames = [...]string{"call", "error", "hazard", "create", "restore", "move", "dispose", "publish"}

func (k Kind) String() string { return kindNames[k] }

// Who names an entity, also one that is gone. The zero Who is nobody.
type Who struct {
	Type     *engine.Type
	Instance int64
}

// WhoIs names e.
func WhoIs(e engine.Entity) Who { return Who{e.Type(), e.Instance()} }

func (w Who) String() string {
	if w.Type == nil {
		return "nobody"
	}
	return fmt.Sprintf("%s @%d", w.Type.Name(), w.Instance)
}

// A Record is one thing that happened.
type Record struct {
	Kind Kind
	// Depth counts the systems and handlers running around it.
	Depth int32
	Tick  int64
	// Entity is who it happened to. A handler's call has none.
	Entity Who
	// System is the one called or failing. For the other kinds it is the one
	// that was running, if any.
	System *engine.System
	Detail *Detail // of an error, a hazard or a publish
}

// A Detail is the text of a [Record].
type Detail struct {
	Name    string // of the hazard or event
	Message string
	Err     error
}

// Subject is the name of the type or event that the record is about.
func (r *Record) Subject() string {
	switch {
	case r.Kind == Publish:
		return r.Detail.Name
	case r.Entity.Type != nil:
		return r.Entity.Type.Name()
	case r.System != nil:
		return r.System.Subject()
	}
	return ""
}

// A Write is an assignment to a field, with its writer.
type Write struct {
	Tick int64
	// Value makes a copy of what the field held afterwards, in which a container
	// is cut after so many values. Ask in order, for speed.
	Value   func(most int) value.Value
	InPlace bool // see [engine.Write]
	// System wrote it while running on Writer. If it is nil, Command did.
	System  *engine.System
	Writer  int64
	Command *Command
}

// A Command is a line that the user gave.
type Command struct {
	Text   string
	Source engine.Source
}
