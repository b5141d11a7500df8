package wait

import (
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine"
)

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
	holds     []*Hold // oldest first

	// The rest describes its pause. Ticket is 0 unless it is in one.
	ticket int64
	// futures are those that it waits for, of which so many must still be done.
	futures []*Future
	needed  int
	queued  *lockWaiter
	// outcome is what the pause is to end with.
	outcome error
	// reportedTicket is that of the last pause which a survey has found hopeless.
	reportedTicket int64
}

// Number counts the coroutines of a world from 1. A handler gets one only as it first pauses or takes a lock.
func (c *Coroutine) Number() int64 { return c.number }

// Ticket is that of its present pause.
func (c *Coroutine) Ticket() int64 { return c.ticket }

// Body is what it runs.
func (c *Coroutine) Body() Body { return c.body }

func (c *Coroutine) String() string { return fmt.Sprintf("%s #%d", c.System.Name, c.number) }

// NewCoroutine makes one in the scene of the running call, for [Coroutine.Spawn] or [Coroutine.RunHere].
func (s *Scheduler) NewCoroutine(system *engine.System, body Body) (*Coroutine, error) {
	if most := s.world.Options().Limits.Coroutines; len(s.unfinished) >= most {
		return nil, s.exceed(engine.LimitCoroutines, most, "")
	}
	c := &Coroutine{System: system, scheduler: s, body: body, scene: s.tools.Scene()}
	c.Result.owner = c
	return c, nil
}

// Spawn runs it up to its first pause, as a call of its own.
func (c *Coroutine) Spawn() {
	c.register()
	c.scheduler.make(call{coroutine: c})
}

// RunHere runs it up to its first pause, as the rest of the running call.
func (c *Coroutine) RunHere() { c.scheduler.run(c) }

// register is put off for a handler, since most of those never wait.
func (c *Coroutine) register() {
	if s := c.scheduler; c.number == 0 {
		s.start()
		s.numbered++
		c.number = s.numbered
		s.unfinished[c] = struct{}{}
	}
}

func (s *Scheduler) run(c *Coroutine) {
	ended, err := c.body.Resume()
	if !ended {
		return
	}
	delete(s.unfinished, c)
	if err != nil {
		s.world.Fail(err)
		for _, hold := range slices.Backward(slices.Clone(c.holds)) {
			hold.Release()
		}
	}
	if len(c.holds) > 0 {
		s.survey.kept = append(s.survey.kept, c.holds...)
	}
	s.complete(&c.Result, err)
}

// newPause gives the coroutine the ticket of the pause that it is about to make.
func (c *Coroutine) newPause() {
	c.register()
	c.ticket = c.scheduler.newTicket()
}

// pause follows newPause. It returns when the coroutine is resumed, with the outcome that it was given.
func (c *Coroutine) pause(wait Wait) error {
	c.scheduler.notify(Notice{Kind: Began, Ticket: c.ticket, Coroutine: c, System: c.System, Wait: wait})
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
	c.scheduler.make(call{ticket: ticket, coroutine: c, reason: reason})
}
