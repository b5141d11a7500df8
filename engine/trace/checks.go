package trace

import (
	"time"

	"github.com/etctl/etctl/engine/source"
)

// What the probe's checks tell of a real game.

// A Use is what is known of a real game's [UsedStale], beyond the line that made it.
type Use struct {
	Access Access
	// Member is the field, the property or the method that was used.
	Member string
	Keeper Keeper
	// Holder is the field that the reference was kept in, with its class, if it was in one.
	Holder string
	// KeptAt is where the reference was stored, its timer was set, or its EntityRef gave null.
	KeptAt source.Place
	// Await is the one during which the entity was disposed, if the use came after such a one.
	Await source.Place
	// Callers is the line that has called the using method and given it the entity. Its Outer is the line that called that.
	Callers *Cause
}

// An Access is how a member is used.
type Access string

// The accesses.
const (
	Reads  Access = "reads"
	Writes Access = "writes"
	Calls  Access = "calls"
	// Reaches takes a field's address, to read it or to write it.
	Reaches Access = "uses"
	// Saves has the whole entity written as a document, and so has no member.
	Saves Access = "saves"
)

// A Keeper is what has kept a reference beyond its entity's life.
type Keeper string

// The keepers.
const (
	KeptByVariable  Keeper = ""
	KeptByTimer     Keeper = "timer"
	KeptByEntityRef Keeper = "entity_ref"
)

// A Wait is an await of a real game, at which coroutines wait or have waited.
type Wait struct {
	// Await has the method and the line, and the moment at which the oldest began to wait. Its Outer has started that one.
	Await *Cause
	// Count and Waited are set in a [Waiting]. Waited is the time of the oldest.
	Count  int64
	Waited time.Duration
}

// Chain links causes, innermost first, and returns that one. It is nil if there are none.
func Chain(causes []Cause) *Cause { return chainUnder(nil, causes) }

// chainUnder is [Chain] for causes that go on in an existing chain.
func chainUnder(outer *Cause, causes []Cause) (innermost *Cause) {
	innermost = outer
	for i := len(causes) - 1; i >= 0; i-- {
		cause := &causes[i]
		if cause.System != nil && cause.By == "" {
			cause.At = cause.System.Source
		}
		*cause = cause.under(innermost)
		innermost = cause
	}
	return innermost
}

// NewWait takes an await, and then what has started its coroutine. There must be at least the first.
func NewWait(causes []Cause) Wait { return newWaitUnder(nil, causes) }

func newWaitUnder(outer *Cause, causes []Cause) Wait {
	causes[0].Awaits = true
	return Wait{Await: chainUnder(outer, causes)}
}
