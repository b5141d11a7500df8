// Package wait gives a world ET's coroutines, timers and locks, in the order that each
// release has them. It knows nothing of the language that they are written in.
//
// There is no queue of runnable coroutines: whatever ends a wait runs the waiter at
// once, as a call inside its own.
package wait

import (
	"cmp"
	"slices"

	"github.com/etctl/etctl/engine"
)

// A Scheduler holds all that waits in one world.
type Scheduler struct {
	// Observe, if set, is told what happens.
	Observe func(Notice)

	world   *engine.World
	tools   engine.Tools
	finder  Finder
	started bool

	// unfinished holds the coroutines that have begun and not ended, and numbered counts those that have got a number.
	unfinished map[*Coroutine]struct{}
	numbered   int64
	timers     timerHeap
	timersSet  int64
	lastTicket int64
	callsMade  int64
	posted     []posting
	locks      locks
	// overdue holds the calls that a halt has prevented. The next step makes them first.
	overdue []call
	step    step
	survey  surveyState
}

// A step is the state of the [engine.Step] that is under way.
type step struct {
	kind   engine.Step
	active bool
	// lastTicket and lastOrder are those of the newest wait and the newest timer as it began.
	lastTicket, lastOrder int64
	// generation is 0 for what was waiting as it began, 1 for what that has added, and so on.
	// Newcomers counts all that was added by what was itself added.
	generation, newcomers int
}

// A Task is a function, with how its calls appear and where they run.
type Task struct {
	System *engine.System
	Scene  engine.Entity
	Code   Code
	// Subject tells it from others of its function, if anything does.
	Subject string
}

// Code is a function with its arguments.
type Code interface {
	// Run reports its own failure, with [engine.World.Fail].
	Run()
}

// A call is one that is due: of a task, or else of a coroutine that is to go on.
type call struct {
	ticket    int64
	task      Task
	coroutine *Coroutine
	reason    string
	// wait is what it has waited for.
	wait Wait
}

// notice is that of the beginning of its wait.
func (c call) notice() Notice {
	n := Notice{Kind: Began, Ticket: c.ticket, Coroutine: c.coroutine, System: c.task.System, Wait: c.wait}
	if c.coroutine != nil {
		n.System = c.coroutine.System
	}
	return n
}

// New returns a scheduler that costs the world nothing until it is first used.
func New(w *engine.World, finder Finder) *Scheduler {
	return &Scheduler{world: w, tools: w.Tools(), finder: finder, unfinished: map[*Coroutine]struct{}{}, locks: locks{taken: map[*Lock]struct{}{}}}
}

func (s *Scheduler) start() {
	if !s.started {
		s.started = true
		s.tools.SetScheduler(s)
	}
}

func (s *Scheduler) newTicket() int64 {
	s.lastTicket = s.tools.NewTicket()
	return s.lastTicket
}

// Close ends the goroutines of all unfinished coroutines, without running them. No call may be under way.
func (s *Scheduler) Close() {
	s.Observe = nil
	for c := range s.unfinished {
		c.body.Abandon()
	}
	clear(s.unfinished)
}

// Retell tells a new observer of all the waits and holds that there are.
func (s *Scheduler) Retell() {
	var notices []Notice
	for c := range s.unfinished {
		if c.ticket != 0 {
			notices = append(notices, Notice{Kind: Began, Ticket: c.ticket, Coroutine: c, System: c.System, Wait: c.wait})
		}
	}
	for _, t := range s.timers {
		if t.fire == nil {
			notices = append(notices, t.notice())
		}
	}
	for _, p := range s.posted {
		notices = append(notices, p.notice())
	}
	for _, c := range s.overdue {
		if c.wait.Period == 0 { // a timer that repeats is set again already
			notices = append(notices, c.notice())
		}
	}
	for l := range s.locks.taken {
		if l.hold != nil {
			notices = append(notices, l.hold.notice())
		}
	}
	slices.SortFunc(notices, func(a, b Notice) int { return cmp.Compare(a.Ticket, b.Ticket) })
	for _, n := range notices {
		s.notify(n)
	}
}

// HasWork reports whether a later tick is going to make a call, unless something stops it.
func (s *Scheduler) HasWork() bool {
	return len(s.timers)+len(s.posted)+len(s.overdue)+len(s.locks.notes)+len(s.locks.expiries) > 0
}

// Begin implements [engine.Scheduler].
func (s *Scheduler) Begin(kind engine.Step) {
	s.step = step{kind: kind, lastTicket: s.lastTicket, lastOrder: s.timersSet}
	if kind == engine.LockStep {
		s.expireHolds()
	}
}

// Next implements [engine.Scheduler].
func (s *Scheduler) Next(kind engine.Step) bool {
	s.step.active = true
	defer func() { s.step.active = false }()
	if len(s.overdue) > 0 {
		s.makeCall(takeFirst(&s.overdue))
		return true
	}
	switch kind {
	case engine.TimerStep:
		return s.fireNextTimer()
	case engine.LockStep:
		return s.passOnNextLock()
	default:
		return s.runNextPosted()
	}
}

// makeCall makes a call now. If a halt prevents that, one that has waited is made in the next step,
// and a new coroutine fails, since the next step would only go on with whatever has caused the halt.
func (s *Scheduler) makeCall(c call) {
	s.callsMade++
	s.notify(Notice{Kind: Due, Ticket: c.ticket, Coroutine: c.coroutine, Reason: c.reason})
	var called bool
	if c.coroutine != nil {
		called = s.tools.Invoke(c.coroutine.System, c.coroutine.scene, c.coroutine.run)
	} else {
		called = s.tools.Invoke(c.task.System, c.task.Scene, c.task.Code.Run)
	}
	switch {
	case called:
	case c.ticket == 0:
		s.end(c.coroutine, s.tools.Halted())
	default:
		s.overdue = append(s.overdue, c)
	}
}

// nextGeneration is for what is added to a step that runs until nothing is left. It halts the world if that step feeds itself.
func (s *Scheduler) nextGeneration(kind engine.Step, what string) (int, error) {
	if !s.step.active || s.step.kind != kind {
		return 0, nil
	}
	if s.step.generation > 0 {
		s.step.newcomers++
	}
	switch limits := s.world.Options().Limits; {
	case s.step.generation >= limits.Generations:
		return 0, s.exceed(engine.LimitGenerations, limits.Generations, "generations of "+what)
	case s.step.newcomers > limits.Newcomers:
		return 0, s.exceed(engine.LimitNewcomers, limits.Newcomers, "newly added "+what)
	}
	return s.step.generation + 1, nil
}

// enterGeneration takes what is about to run in the step. One that an earlier step has left over counts as new.
func (s *Scheduler) enterGeneration(generation int, ticket int64) {
	s.step.generation = generation
	if ticket <= s.step.lastTicket {
		s.step.generation = 0
	}
}

// admit checks that one more timer or callback may wait.
func (s *Scheduler) admit() error {
	if most := s.world.Options().Limits.Callbacks; len(s.timers)+len(s.posted) >= most {
		return s.exceed(engine.LimitCallbacks, most, "pending timers and callbacks")
	}
	s.start()
	return nil
}

// exceed halts the world if a call is running, as the next would only pass the limit again.
func (s *Scheduler) exceed(limit engine.Limit, most int, counts string) error {
	err := &engine.LimitError{Limit: limit, Max: most, Counts: counts}
	if len(s.tools.Calls()) > 0 {
		s.tools.Halt(err)
	}
	return err
}

// A posting is a task that waits for the posted step.
type posting struct {
	call
	generation int
}

// Post has a task run in the next posted step, or in the present one.
func (s *Scheduler) Post(task Task) error {
	generation, err := s.nextGeneration(engine.PostedStep, "callbacks in one posted step")
	if err == nil {
		err = s.admit()
	}
	if err != nil {
		return err
	}
	p := posting{call{ticket: s.newTicket(), task: task, wait: Wait{For: ForPostedStep}}, generation}
	s.posted = append(s.posted, p)
	s.notify(p.notice())
	return nil
}

func (s *Scheduler) runNextPosted() bool {
	if len(s.posted) == 0 {
		return false
	}
	next := takeFirst(&s.posted)
	s.enterGeneration(next.generation, next.ticket)
	s.makeCall(next.call)
	return true
}

// takeFirst takes from a queue that is not empty.
func takeFirst[T any](queue *[]T) T {
	first := (*queue)[0]
	clear((*queue)[:1])
	*queue = (*queue)[1:]
	return first
}
