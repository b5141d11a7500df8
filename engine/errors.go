package engine

import (
	"errors"
	"fmt"
)

var (
	// ErrNoEntity is returned for the zero [Entity].
	ErrNoEntity = errors.New("no entity was given")
	// ErrBusy is returned by what may only happen between calls, such as a tick.
	ErrBusy = errors.New("not allowed while a tick or a system is running")

	errOtherWorld  = errors.New("it belongs to another world")
	errNilWorld    = errors.New("the world is nil")
	errNilFunction = errors.New("the function is nil")
)

// A StaleError reports the use of an entity that is gone.
type StaleError struct{ Entity Entity }

func (e *StaleError) Error() string { return fmt.Sprintf("%v is disposed", e.Entity) }

// A TeardownError reports an attempt to add or move something under an entity
// whose disposal has begun.
type TeardownError struct {
	Parent   Entity
	Newcomer *Type
}

func (e *TeardownError) Error() string {
	return fmt.Sprintf("cannot put %s under %v, which is being disposed", e.Newcomer.name, e.Parent)
}

// A PanicError is the failure of a system, handler or callback that panicked.
type PanicError struct {
	Value any
	Stack string
}

func (e *PanicError) Error() string { return fmt.Sprintf("panic: %v", e.Value) }
