package script

import "github.com/etctl/etctl/engine"

// Limits bound what Starlark code may take.
type Limits struct {
	// Steps bounds one outermost call. A built-in takes one for each item that it handles.
	Steps int
	// Memory, in MB, bounds how far the heap may grow during a command, or with
	// Time set, during an outermost call. One value may take a quarter of it.
	// The entities themselves do not count, as they have a limit of their own.
	Memory int
	// Time, in milliseconds, bounds one outermost call. 0 is no limit.
	Time int
}

// DefaultLimits are those of a model.
var DefaultLimits = Limits{Steps: 100_000_000, Memory: 1024}

// A Limit names one of the [Limits]. Passing one is an [engine.LimitError] with that name.
type Limit string

// The limits, by the names that etctl's config command uses.
const (
	LimitSteps  Limit = "steps"
	LimitMemory Limit = "memory"
	LimitTime   Limit = "time"
)

// Counts says what the limit counts.
func (l Limit) Counts() string {
	switch l {
	case LimitSteps:
		return "Starlark steps in one outermost call"
	case LimitMemory:
		return "MB of memory for Starlark, or a quarter of that for one value"
	case LimitTime:
		return "milliseconds in one outermost Starlark call"
	}
	return string(l)
}

// exceeded is the error for passing the limit, which stood at most.
func (l Limit) exceeded(most int) *engine.LimitError {
	return &engine.LimitError{Limit: engine.Limit(l), Max: most, Counts: l.Counts()}
}
