package wait

import (
	"container/heap"
	"container/list"
	"fmt"

	"github.com/etctl/etctl/engine"
)

// locks is ET's CoroutineLockComponent.
type locks struct {
	// taken holds a lock until a lock step finds nobody waiting for it.
	taken map[*Lock]struct{}
	// notes are the locks that the next lock step is to pass on.
	notes []*Lock
	// expiries are the timeouts of the holds, under ET 6.
	expiries timerHeap
}

// A Lock is had by one coroutine at a time.
type Lock struct {
	// Key is how it is shown.
	Key string
	// Freed is called when nobody has it or waits for it any more.
	Freed func()

	// hold is nil from a release to the lock step that takes its note.
	hold  *Hold
	queue list.List // of *lockWaiter
}

type lockWaiter struct {
	coroutine  *Coroutine
	lock       *Lock
	timeout    int64
	generation int
	// deadline is set under ET 7 and 8.
	deadline Timer
	granted  *Hold
}

// A Hold is one coroutine's turn at a lock.
type Hold struct {
	lock   *Lock
	holder *Coroutine
	// place is where it is among the holder's.
	place  *list.Element
	ticket int64
	expiry Timer
	// foundIn is the last survey that has found a way to release it.
	foundIn int64
}

// Key is that of its lock.
func (h *Hold) Key() string { return h.lock.Key }

// isCurrent is false once it has been released, or has expired.
func (h *Hold) isCurrent() bool { return h.lock.hold == h }

// limitsHolding reports whether a timeout limits how long a lock is held, and not how long it is waited for.
func (s *Scheduler) limitsHolding() bool { return s.world.Options().Profile == engine.ET6 }

func (h *Hold) notice() Notice {
	return Notice{Kind: Locked, Ticket: h.ticket, Coroutine: h.holder, Key: h.lock.Key}
}

// Lock pauses until the lock is free. A timeout of 0 is none.
func (c *Coroutine) Lock(l *Lock, timeout int64) (*Hold, error) {
	s := c.scheduler
	err := checkDuration(timeout)
	if err == nil {
		err = c.register()
	}
	_, isTaken := s.locks.taken[l]
	if err != nil {
		if !isTaken {
			l.Freed()
		}
		return nil, err
	}
	if !isTaken {
		s.locks.taken[l] = struct{}{}
		hold := s.grant(l, c, timeout)
		s.notify(hold.notice())
		return hold, nil
	}
	generation, err := s.nextGeneration(engine.LockStep, "waiters in one lock step")
	if err != nil {
		return nil, err
	}
	waiter := &lockWaiter{coroutine: c, lock: l, timeout: timeout, generation: generation}
	place := l.queue.PushBack(waiter)
	if timeout > 0 && !s.limitsHolding() {
		waiter.deadline.fire = func() {
			l.queue.Remove(place)
			s.stopQueueing(waiter)
			c.resume("its wait for the lock timed out", fmt.Errorf("the lock %s was not free within its timeout of %d milliseconds", l.Key, timeout))
		}
		s.arm(&waiter.deadline, timeout)
	}
	c.queued = waiter
	s.survey.suspects++
	if err := c.pause(Wait{For: ForLock, Subject: l.Key, Due: waiter.deadline.due}); err != nil {
		return nil, err
	}
	s.notify(waiter.granted.notice())
	return waiter.granted, nil
}

func (s *Scheduler) stopQueueing(waiter *lockWaiter) {
	s.timers.remove(&waiter.deadline)
	waiter.coroutine.queued = nil
	s.survey.suspects--
}

func (s *Scheduler) grant(l *Lock, c *Coroutine, timeout int64) *Hold {
	hold := &Hold{lock: l, holder: c, ticket: s.newTicket()}
	l.hold = hold
	hold.place = c.holds.PushBack(hold)
	if timeout > 0 && s.limitsHolding() {
		hold.expiry = Timer{due: s.tools.Time() + timeout, order: s.nextOrder(), fire: hold.Release}
		heap.Push(&s.locks.expiries, &hold.expiry)
	}
	return hold
}

// Release hands nothing over: it leaves a note for the lock step. After the first time, or after a timeout, it does nothing.
func (h *Hold) Release() {
	if !h.isCurrent() {
		return
	}
	s := h.holder.scheduler
	h.lock.hold = nil
	h.holder.holds.Remove(h.place)
	s.locks.expiries.remove(&h.expiry)
	s.locks.notes = append(s.locks.notes, h.lock)
	s.notify(Notice{Kind: Unlocked, Ticket: h.ticket, Key: h.lock.Key})
}

func (s *Scheduler) expireHolds() {
	for len(s.locks.expiries) > 0 && s.locks.expiries[0].due <= s.tools.Time() {
		s.locks.expiries[0].fire() // which takes it out of the heap
	}
}

func (s *Scheduler) passOnNextLock() bool {
	if len(s.locks.notes) == 0 {
		return false
	}
	l := takeFirst(&s.locks.notes)
	if l.queue.Len() == 0 {
		delete(s.locks.taken, l)
		l.Freed()
		return true
	}
	waiter := l.queue.Remove(l.queue.Front()).(*lockWaiter)
	s.stopQueueing(waiter)
	waiter.granted = s.grant(l, waiter.coroutine, waiter.timeout)
	s.enterGeneration(waiter.generation, waiter.coroutine.ticket)
	waiter.coroutine.resume("it got the lock "+l.Key, nil)
	return true
}
