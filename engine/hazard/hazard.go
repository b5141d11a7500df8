// Package hazard finds the orders of calls that ET allows and its users do not
// expect, as they happen. It reads only events, and the tree and history that
// go with them. Each hazard has a file, with its explanation and its detector.
package hazard

import (
	"fmt"
	"strings"

	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/trace"
)

// A Kind is one of the hazards that can be found.
type Kind struct {
	Name string
	// When says what raises it, InET what real ET does then, and Fix what to change in a model.
	When, InET, Fix string
	// FixInCSharp is what to change in a real game.
	FixInCSharp string
	// SeenInGames is set if the recording of a real game has the facts that show it.
	SeenInGames bool
}

// Kinds lists every hazard.
func Kinds() []*Kind {
	return []*Kind{
		updateBeforeStart, runaway, stall, recursion, notQueued, ranAfterDispose, staleReference,
		dirtyPool, teardownMutation, destroyGuard, neverResumes, lockNotReleased, deadlock, lostOnSave, emptyAfterRestore, doubleTransfer,
	}
}

// Names lists the names of all hazards.
func Names() (names []string) {
	for _, kind := range Kinds() {
		names = append(names, kind.Name)
	}
	return names
}

// NamesOnlyInModels lists the names of those that a real game is not checked for.
func NamesOnlyInModels() (names []string) {
	for _, kind := range Kinds() {
		if !kind.SeenInGames {
			names = append(names, kind.Name)
		}
	}
	return names
}

// Lookup finds a hazard by name, in any letter case.
func Lookup(name string) (*Kind, error) {
	for _, kind := range Kinds() {
		if strings.EqualFold(kind.Name, name) {
			return kind, nil
		}
	}
	return nil, &spelling.UnknownError{What: "hazard", Name: name, Known: Names()}
}

// A Hazard is the first occurrence of a kind at one place, and a count of all.
type Hazard struct {
	Kind *Kind
	// Lane is zero in a model, and for an overflow whose lane is not known.
	Lane   trace.Lane
	Tick   int64
	Entity trace.Who
	// Message names the entity, and the system and line that caused it.
	Message string
	// Cycle holds the steps that repeat, for runaway, recursion and deadlock.
	Cycle []string
	// FromLimit says that it explains the failure of a call that passed a limit.
	FromLimit bool
	Count     int64
	// Method is the method, or else the class, of a real game by which it can be silenced.
	Method string
	// Unsure marks one that the run could neither prove nor rule out. It is shown, and fails no check.
	Unsure bool

	// inGame is set if it was found in a real game, whose lane need not be known.
	inGame bool
	// ordinal is its number among those of the run, from 1.
	ordinal int
}

// Fix says what to change, in the words of a model or of a real game.
func (h *Hazard) Fix() string {
	if h.inGame {
		return h.Kind.FixInCSharp
	}
	return h.Kind.Fix
}

// When reads as in "tick 3".
func (h *Hazard) When() string {
	switch {
	case !h.inGame || h.Lane != trace.Lane{}:
		return trace.Moment(h.Lane, h.Tick)
	case h.Kind == recursion:
		return "as the game died"
	case h.Kind == notQueued:
		return "at a hot reload"
	}
	return "outside any tick"
}

// A place is what the repeats of a hazard have in common.
type place struct {
	kind     *Kind
	typeName string
	system   *trace.System
	detail   string
	// These are a real game's. Either method silences it, and the first is the one that is offered.
	method, otherMethod string
	line                source.Place
}

// placeOfLine is, in a real game, the line that has done e, whichever system has led there.
func placeOfLine(kind *Kind, e *trace.Event, detail string) place {
	if e.By == "" {
		return place{kind: kind, system: e.System, detail: detail}
	}
	return place{kind: kind, detail: detail, method: e.By, line: e.At}
}

// methodName says what a real game's hazard is silenced by.
func (p place) methodName() string {
	switch {
	case p.method != "":
		return strings.TrimPrefix(p.method, "async ")
	case p.system != nil:
		return p.system.Name
	}
	return p.typeName
}

// repeatPrefix starts the message of every occurrence but the first at its place.
const repeatPrefix = "again, with "

// disposal is the sentence that says who disposed an entity, and when.
func (f *Finder) disposal(who trace.Who) string {
	death := f.history.Life(who).Death
	if death == nil {
		return "It was disposed before the oldest record that is kept."
	}
	return fmt.Sprintf("It was disposed in %s by %v.", death.When(), death)
}
