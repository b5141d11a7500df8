package engine

import (
	"cmp"
	"fmt"
)

// Limits keep a faulty system from taking the process with it. A zero field
// means its default.
type Limits struct {
	Generations int // of newcomers in one pass (A made B, B made C...); 10,000
	Newcomers   int // made by newcomers in one pass; 200,000
	Nesting     int // of system calls; 1,000
	Entities    int // alive at once, not counting the root; 10 million
	Callbacks   int // pending; 1 million
	Depth       int // of the tree below the root; 1,000
}

// maxRecursion caps the two limits that the Go stack must be able to hold.
const maxRecursion = 10_000

func (l Limits) withDefaults() (Limits, error) {
	switch {
	case min(l.Generations, l.Newcomers, l.Nesting, l.Entities, l.Callbacks, l.Depth) < 0:
		return l, fmt.Errorf("a limit cannot be negative: %+v", l)
	case max(l.Nesting, l.Depth) > maxRecursion:
		return l, fmt.Errorf("the nesting and depth limits can be %d at most", maxRecursion)
	case l.Entities > maxEntities:
		return l, fmt.Errorf("the entities limit can be %d at most", maxEntities)
	}
	return Limits{
		Generations: cmp.Or(l.Generations, 10_000),
		Newcomers:   cmp.Or(l.Newcomers, 200_000),
		Nesting:     cmp.Or(l.Nesting, 1_000),
		Entities:    cmp.Or(l.Entities, 10_000_000),
		Callbacks:   cmp.Or(l.Callbacks, 1_000_000),
		Depth:       cmp.Or(l.Depth, 1_000),
	}, nil
}

// A Limit names one of the [Limits], or of those of a script.
type Limit string

// The limits, by the names that etctl's config command uses.
const (
	LimitGenerations Limit = "generations"
	LimitNewcomers   Limit = "newcomers"
	LimitNesting     Limit = "nesting"
	LimitSteps       Limit = "steps"
	LimitMemory      Limit = "memory"
	LimitTime        Limit = "time"
	LimitEntities    Limit = "entities"
	LimitCallbacks   Limit = "callbacks"
	LimitDepth       Limit = "depth"
)

// Counts says what the limit counts.
func (l Limit) Counts() string {
	switch l {
	case LimitGenerations:
		return "generations of newcomers in one pass"
	case LimitNewcomers:
		return "newcomers made by newcomers in one pass"
	case LimitNesting:
		return "nested system calls"
	case LimitSteps:
		return "Starlark steps in one outermost call"
	case LimitMemory:
		return "MB of memory for Starlark, or a quarter of that for one value"
	case LimitTime:
		return "milliseconds in one outermost Starlark call"
	case LimitEntities:
		return "live entities"
	case LimitCallbacks:
		return "pending callbacks"
	case LimitDepth:
		return "levels in the tree"
	}
	return string(l)
}

// A LimitError reports a limit that was passed. Inside a system it halts the
// world: see [World.Halt].
type LimitError struct {
	Limit Limit
	Max   int
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("more than %d %s (the %s limit)", e.Max, e.Limit.Counts(), e.Limit)
}

// exceed returns the error for a passed limit. Inside a system it also halts
// the world, as the next system would only hit the limit again.
func (w *World) exceed(limit Limit, most int) error {
	err := &LimitError{limit, most}
	if len(w.calls) > 0 {
		w.Halt(err)
	}
	return err
}
