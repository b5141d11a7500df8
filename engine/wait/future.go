package wait

import (
	"errors"
	"fmt"
	"strings"
)

var errSetTwice = errors.New("the future is already done, and can be set only once")

// A Future is something that will be done, and that one coroutine can wait for. The zero Future is ready to be set.
type Future struct {
	// Name says which one it is, unless it is a coroutine's result.
	Name string

	done    bool
	failure error
	waiter  *Coroutine
	// owner is the coroutine whose result it is, or nil.
	owner *Coroutine
	// foundIn is the last survey that has found a way to set it.
	foundIn int64
}

// Done is also true after a failure.
func (f *Future) Done() bool { return f.done }

func (f *Future) String() string {
	if f.owner != nil {
		return f.owner.String()
	}
	return f.Name
}

// CheckSet says why it cannot be set, if it cannot.
func (f *Future) CheckSet() error {
	switch {
	case f.owner != nil:
		return fmt.Errorf("this future is the result of %v, and only its end can set it", f.owner)
	case f.done:
		return errSetTwice
	}
	return nil
}

// Failure is the error for those that want the result of a coroutine which has failed, and otherwise nil.
func (f *Future) Failure() error {
	var earlier *awaitedFailure
	switch {
	case f.failure == nil:
		return nil
	case errors.As(f.failure, &earlier): // so that a chain of waiters does not grow the message
		return &awaitedFailure{f.owner.String(), earlier.first}
	}
	return &awaitedFailure{f.owner.String(), f.failure.Error()}
}

// An awaitedFailure keeps only the text of the first failure, so that it is not taken for a limit that the waiter has passed.
type awaitedFailure struct{ coroutine, first string }

func (e *awaitedFailure) Error() string {
	return fmt.Sprintf("the awaited %s has failed: %s", e.coroutine, e.first)
}

// Set takes a future that has passed [Future.CheckSet]. Its waiter runs before Set returns.
func (s *Scheduler) Set(f *Future) { s.complete(f, nil) }

func (s *Scheduler) complete(f *Future, failure error) {
	waiter := f.waiter
	f.done = true
	f.failure = failure
	f.waiter = nil
	if waiter == nil {
		return
	}
	waiter.needed--
	if waiter.needed > 0 {
		return
	}
	for _, other := range waiter.futures {
		if other.waiter == waiter {
			other.waiter = nil
		}
	}
	waiter.futures = nil
	s.survey.suspects--
	waiter.resume(f.howDone(), nil)
}

func (f *Future) howDone() string {
	switch {
	case f.owner == nil:
		return f.Name + " was set"
	case f.failure != nil:
		return f.owner.String() + " failed"
	}
	return f.owner.String() + " ended"
}

// IsOver reports whether [Coroutine.Await] would not pause.
func IsOver(awaited Awaited, futures []*Future) bool {
	done := 0
	for _, f := range futures {
		if f.done {
			done++
		}
	}
	return done == len(futures) || awaited == ForAny && done > 0
}

// Await pauses until all the futures are done, or under [ForAny] until one is. A failed one counts as done.
// Subject may be empty, for a list of the futures.
func (c *Coroutine) Await(awaited Awaited, subject string, futures []*Future) error {
	if IsOver(awaited, futures) {
		return nil
	}
	for _, f := range futures {
		if f.waiter != nil {
			return fmt.Errorf("%v is already waiting for %v; in ET a second waiter replaces the first, which never resumes", f.waiter, f)
		}
	}
	if err := c.register(); err != nil {
		return err
	}
	for _, f := range futures {
		if !f.done && f.waiter == nil { // it may be listed twice
			f.waiter = c
			c.futures = append(c.futures, f)
		}
	}
	c.needed = len(c.futures)
	if awaited == ForAny {
		c.needed = 1
	}
	if subject == "" {
		subject = listOf(c.futures)
	}
	c.scheduler.survey.suspects++
	return c.pause(Wait{For: awaited, Subject: subject})
}

func listOf(futures []*Future) string {
	const most = 3
	var names []string
	for _, f := range futures[:min(len(futures), most)] {
		names = append(names, f.String())
	}
	if len(futures) > most {
		names = append(names, fmt.Sprintf("and %d more", len(futures)-most))
	}
	return strings.Join(names, ", ")
}
