package wait

import (
	"container/heap"
	"container/list"
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine"
)

// locks is ET's CoroutineLockComponent.
type locks struct {
	// taken holds a lock until a lock step finds nobody waiting for it.
	taken map[string]*lock
	// notes are the locks that the next lock step is to pass on.
	notes []*lock
	// expiries are the timeouts of the holds, under ET 6.
	expiries timerHeap
}

type lock struct {
	key string
	// hold is nil from a release to the lock step that takes its note.
	hold  *Hold
	queue list.List // of *lockWaiter
}

type lockWaiter struct {
	coroutine  *Coroutine
	lock       *lock
	timeout    int64
	generation int
	// deadline is set under ET 7 and 8.
	deadline Timer
	granted  *Hold
}

// A Hold is one coroutine's turn at a lock.
type Hold struct {
	lock   *lock
	holder *Coroutine
	ticket int64
	expiry Timer
	// foundIn is the last survey that has found a way to release it.
	foundIn int64
}

// Key is that of its lock.
func (h *Hold) Key() string { return h.lock.key }

// isCurrent is false once it has been released, or has expired.
func (h *Hold) isCurrent() bool { return h.lock.hold == h }

// limitsHolding reports whether a timeout limits how long a lock is held, and not how long it is waited for.
func (s *Scheduler) limitsHolding() bool { return s.world.Options().Profile == engine.ET6 }

// Lock pauses until the lock with that key is free. A timeout of 0 is none.
func (c *Coroutine) Lock(key string, timeout int64) (*Hold, error) {
	s := c.scheduler
	if err := checkDuration(timeout); err != nil {
		return nil, err
	}
	c.register()
	l := s.locks.taken[key]
	if l == nil {
		l = &lock{key: key}
		s.locks.taken[key] = l
		hold := s.grant(l, c, timeout)
		s.notify(Notice{Kind: Locked, Ticket: hold.ticket, Coroutine: c, Key: key})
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
			c.resume("its wait for the lock timed out", fmt.Errorf("the lock %s was not free within its timeout of %d milliseconds", key, timeout))
		}
		s.arm(&waiter.deadline, timeout)
	}
	c.queued = waiter
	s.survey.suspects++
	c.newPause()
	if err := c.pause(Wait{For: ForLock, Subject: key, Due: waiter.deadline.due}); err != nil {
		return nil, err
	}
	s.notify(Notice{Kind: Locked, Ticket: waiter.granted.ticket, Coroutine: c, Key: key})
	return waiter.granted, nil
}

func (s *Scheduler) stopQueueing(waiter *lockWaiter) {
	s.timers.remove(&waiter.deadline)
	waiter.coroutine.queued = nil
	s.survey.suspects--
}

func (s *Scheduler) grant(l *lock, c *Coroutine, timeout int64) *Hold {
	hold := &Hold{lock: l, holder: c, ticket: s.newTicket()}
	l.hold = hold
	c.holds = append(c.holds, hold)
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
	h.holder.holds = slices.DeleteFunc(h.holder.holds, func(other *Hold) bool { return other == h })
	s.locks.expiries.remove(&h.expiry)
	s.locks.notes = append(s.locks.notes, h.lock)
	s.notify(Notice{Kind: Unlocked, Ticket: h.ticket, Key: h.lock.key})
}

func (s *Scheduler) expireHolds() {
	for len(s.locks.expiries) > 0 && s.locks.expiries[0].due <= s.tools.Time() {
		s.locks.expiries[0].fire()
	}
}

func (s *Scheduler) passOnNextLock() bool {
	if len(s.locks.notes) == 0 {
		return false
	}
	l := takeFirst(&s.locks.notes)
	if l.queue.Len() == 0 {
		delete(s.locks.taken, l.key)
		return true
	}
	waiter := l.queue.Remove(l.queue.Front()).(*lockWaiter)
	s.stopQueueing(waiter)
	waiter.granted = s.grant(l, waiter.coroutine, waiter.timeout)
	s.enterGeneration(waiter.generation, waiter.coroutine.ticket)
	waiter.coroutine.resume("it got the lock "+l.key, nil)
	return true
}
