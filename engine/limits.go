package engine

import (
	"cmp"
	"fmt"

	"github.com/etctl/etctl/engine/limits"
)

// Limits keep a faulty system from taking the process with it. A zero field
// means its default.
type Limits struct {
	Generations int // of newcomers in one pass (A made B, B made C...); 10,000
	Newcomers   int // made by newcomers in one pass; 200,000
	Nesting     int // of system calls; 1,000
	Entities    int // alive at once, not counting the root; 10 million
	Callbacks   int // pending; 1 million
	Coroutines  int // begun and not ended; 200,000
	Depth       int // of the tree below the root; 1,000
}

// maxRecursion is the most that the nesting and depth limits can be, since the Go stack
// must hold that many levels.
const maxRecursion = 10_000

func (l Limits) withDefaults() (Limits, error) {
	switch {
	case min(l.Generations, l.Newcomers, l.Nesting, l.Entities, l.Callbacks, l.Coroutines, l.Depth) < 0:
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
		Coroutines:  cmp.Or(l.Coroutines, 200_000),
		Depth:       cmp.Or(l.Depth, 1_000),
	}, nil
}

// A Limit names one of the [Limits]. A package that extends the engine may name
// limits of its own.
type Limit string

// The limits, by the names that etctl's config command uses.
const (
	LimitGenerations Limit = limits.Generations
	LimitNewcomers   Limit = limits.Newcomers
	LimitNesting     Limit = limits.Nesting
	LimitEntities    Limit = limits.Entities
	LimitCallbacks   Limit = limits.Callbacks
	LimitCoroutines  Limit = limits.Coroutines
	LimitDepth       Limit = limits.Depth
)

// Counts says what one of the engine's limits counts. For any other, it gives the name.
func (l Limit) Counts() string {
	switch l {
	case LimitGenerations:
		return "generations of newcomers in one pass"
	case LimitNewcomers:
		return "newcomers made by newcomers in one pass"
	case LimitNesting:
		return "nested system calls"
	case LimitEntities:
		return "live entities"
	case LimitCallbacks:
		return "pending callbacks"
	case LimitCoroutines:
		return "unfinished coroutines"
	case LimitDepth:
		return "levels in the tree"
	}
	return string(l)
}

// A LimitError reports a limit that was passed. Inside a system it halts the
// world: see [Tools.Halt].
type LimitError struct {
	Limit Limit
	Max   int
	// Counts says what the limit counts, if it is not one of the engine's own.
	Counts string
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("more than %d %s (the %s limit)", e.Max, cmp.Or(e.Counts, e.Limit.Counts()), e.Limit)
}

// exceed returns the error for a passed limit. Inside a system it also halts
// the world, as the next system would only hit the limit again.
func (w *World) exceed(limit Limit, most int) error {
	err := &LimitError{Limit: limit, Max: most}
	if w.depth > 0 {
		w.Tools().Halt(err)
	}
	return err
}
