package wait

import (
	"container/list"
	"errors"
	"fmt"
	"iter"

	"github.com/etctl/etctl/engine"
)

// ErrSkipped ends a [Body] as a failure does, but is not reported.
var ErrSkipped = errors.New("it is switched off")

// A Body is a function that can be left and come back to.
type Body interface {
	// Resume runs it up to its next Pause, or to its end, with the error that it has failed with.
	Resume() (ended bool, err error)
	// Pause is called by the function itself, and returns when it is resumed.
	// It returns an error instead if the function is abandoned.
	Pause() error
	// Abandon ends a function that is not running.
	Abandon()
}

// A Coroutine is one run of a [Body].
type Coroutine struct {
	// System is what its resumptions are calls of.
	System *engine.System
	// Result is done once it has ended.
	Result Future

	scheduler *Scheduler
	body      Body
	scene     engine.Entity
	number    int64
	holds     list.List // of *Hold, oldest first
	// run is its RunHere, bound once so that a resumption allocates nothing.
	run func()

	// The rest describes its pause. Ticket is 0 unless it is in one.
	ticket int64
	wait   Wait
	// futures are those that it waits for, of which so many must still be done.
	futures []*Future
	needed  int
	queued  *lockWaiter
	// alarm ends a sleep, unless token, which may be nil, does so first.
	alarm Timer
	token *Token
	// outcome is what the pause is to end with.
	outcome error
	// reportedTicket is that of the last pause which a survey has found hopeless.
	reportedTicket int64
}

// Number counts the coroutines of a world from 1. A handler gets one only as it first pauses or takes a lock.
func (c *Coroutine) Number() int64 { return c.number }

// Ticket is that of its present pause.
func (c *Coroutine) Ticket() int64 { return c.ticket }

func (c *Coroutine) String() string { return fmt.Sprintf("%s #%d", c.System.Name, c.number) }

// NewCoroutine makes one in the scene of the running call, for [Coroutine.Spawn] or [Coroutine.RunHere].
func (s *Scheduler) NewCoroutine(system *engine.System, body Body) *Coroutine {
	c := &Coroutine{System: system, scheduler: s, body: body, scene: s.tools.Scene()}
	c.Result.owner = c
	c.run = c.RunHere
	return c
}

// Spawn runs it up to its first pause, as a call of its own. Its only error is a limit.
func (c *Coroutine) Spawn() error {
	if err := c.register(); err != nil {
		return err
	}
	c.scheduler.makeCall(call{coroutine: c})
	return nil
}

// RunHere runs it up to its first pause, as the rest of the running call.
func (c *Coroutine) RunHere() {
	if ended, err := c.body.Resume(); ended {
		c.scheduler.end(c, err)
	}
}

// register must come before it waits or takes a lock. It is put off for a handler, since most of those do neither.
func (c *Coroutine) register() error {
	s := c.scheduler
	if c.number != 0 {
		return nil
	}
	if most := s.world.Options().Limits.Coroutines; len(s.unfinished) >= most {
		return s.exceed(engine.LimitCoroutines, most, "")
	}
	s.start()
	s.numbered++
	c.number = s.numbered
	s.unfinished[c] = struct{}{}
	return nil
}

func (s *Scheduler) end(c *Coroutine, failure error) {
	delete(s.unfinished, c)
	if !errors.Is(failure, ErrSkipped) {
		s.world.Fail(failure)
	}
	for failure != nil && c.holds.Len() > 0 {
		c.holds.Back().Value.(*Hold).Release()
	}
	for hold := range c.heldLocks() {
		s.survey.kept = append(s.survey.kept, hold)
		s.survey.isUrgent = true
	}
	s.complete(&c.Result, failure)
}

func (c *Coroutine) heldLocks() iter.Seq[*Hold] {
	return func(yield func(*Hold) bool) {
		for place := c.holds.Front(); place != nil && yield(place.Value.(*Hold)); {
			place = place.Next()
		}
	}
}

// pause returns when the coroutine is resumed, with the outcome that it was given.
func (c *Coroutine) pause(wait Wait) error {
	s := c.scheduler
	c.ticket = s.newTicket()
	c.wait = wait
	if c.closesCycle() {
		s.survey.isUrgent = true
	}
	s.notify(Notice{Kind: Began, Ticket: c.ticket, Coroutine: c, System: c.System, Wait: wait})
	if err := c.body.Pause(); err != nil {
		return err
	}
	return c.outcome
}

// resume ends a pause. Reason completes "it is resumed, since".
func (c *Coroutine) resume(reason string, outcome error) {
	ticket := c.ticket
	c.ticket = 0
	c.outcome = outcome
	c.scheduler.makeCall(call{ticket: ticket, coroutine: c, reason: reason, wait: c.wait})
}
