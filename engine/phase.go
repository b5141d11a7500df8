package engine

import (
	"strings"

	"github.com/etctl/etctl/engine/spelling"
)

// A Phase says when a system runs.
type Phase uint8

// The first four phases are queued: a pass visits the entities in their queue.
// [Handler] and those after it are not phases of a type; they label the other calls.
const (
	Start Phase = iota
	Update
	LateUpdate
	Load
	Awake
	Change
	Destroy
	Deserialize
	Handler
	Callback
	Timer
	Coroutine
)

const (
	queueCount = int(Load) + 1
	phaseCount = int(Deserialize) + 1
)

var phaseNames = [...]string{
	"start", "update", "late_update", "load", "awake", "change", "destroy", "deserialize", "event", "post", "timer", "coroutine",
}

func (p Phase) String() string {
	if int(p) >= len(phaseNames) {
		return "invalid phase"
	}
	return phaseNames[p]
}

// Queued reports whether the phase has a queue.
func (p Phase) Queued() bool { return p <= Load }

// Phases lists the eight phases in the order of an entity's life.
func Phases() []Phase {
	return []Phase{Awake, Deserialize, Start, Update, LateUpdate, Load, Change, Destroy}
}

// ParsePhase accepts any letter case, and ET's spelling LateUpdate.
func ParsePhase(name string) (Phase, error) { return parseName("phase", name, Phases()) }

// parseName finds the choice that prints as name, ignoring case and underscores.
func parseName[T interface{ String() string }](what, name string, choices []T) (T, error) {
	fold := func(s string) string { return strings.ToLower(strings.ReplaceAll(strings.TrimSpace(s), "_", "")) }
	var known []string
	for _, choice := range choices {
		if fold(choice.String()) == fold(name) {
			return choice, nil
		}
		known = append(known, choice.String())
	}
	var none T
	return none, &spelling.UnknownError{What: what, Name: name, Known: known}
}
