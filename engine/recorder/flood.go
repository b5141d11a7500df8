package recorder

import (
	"fmt"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/trace"
)

// A flood is a stretch of writes with nothing else between them. An endless loop
// makes millions before the steps limit ends it, and would fill the disk with them.
type flood struct {
	// factsAfter is the count of facts after the last write, by which the next one knows that it follows it.
	factsAfter int64
	writes     int
	// repeats counts the writes to each field, once there have been many.
	repeats map[floodedField]int
}

type floodedField struct {
	entity engine.Entity
	name   string
}

// A write is left out of a file if it follows so many others, and so many of the later ones were to its own field.
const (
	floodWrites  = 100_000
	floodRepeats = 100
)

// isFlooding reports whether a write is to be left out. If so, the entity is described when the flood is over.
func (r *Recorder) isFlooding(w *engine.Write) bool {
	f := &r.flood
	if f.factsAfter != r.facts || r.command != nil {
		*f = flood{}
	}
	f.writes++
	if f.writes <= floodWrites {
		return false
	}
	if f.repeats == nil {
		f.repeats = map[floodedField]int{}
	}
	field := floodedField{w.Entity, w.Field}
	f.repeats[field]++
	if f.repeats[field] == floodRepeats+1 {
		e := r.blank(trace.Missing)
		e.Message = fmt.Sprintf("in tick %d, %s of %v was written in a loop of over %d writes; the rest of them are left out, and their result is kept",
			r.tick, w.Field, w.Entity, floodWrites)
		r.send(e)
		r.describeFieldsOf(w.Entity)
	}
	return f.repeats[field] > floodRepeats
}
