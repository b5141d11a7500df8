package wait

import (
	"cmp"
	"container/heap"
	"errors"
	"fmt"
	"maps"
	"slices"
)

const (
	// shortestPeriod is ET's, in milliseconds.
	shortestPeriod = 100
	// longestWait is over a hundred thousand years, and keeps a due time from overflowing.
	longestWait = 1 << 52
)

// ErrCancelled is what a sleep ends with if its token is cancelled.
var ErrCancelled = errors.New("the sleep was cancelled")

// A Timer is something that is due at a time: a task, or else what fire does.
type Timer struct {
	// order counts up as timers are set, also when one is set again to repeat. Its ticket stays.
	due, order, ticket int64
	// place is 1 + its index in its heap, or 0 while it is not set.
	place  int
	period int64
	task   Task
	fire   func()
}

// timerHeap has the next one on top: by due time, and then in the order in which they were set.
type timerHeap []setTimer

// A setTimer repeats the timer's time and order, so that sifting need not read the timers, which lie all over memory.
type setTimer struct {
	due, order int64
	*Timer
}

func (h timerHeap) Len() int { return len(h) }

func (h timerHeap) Less(i, j int) bool {
	return h[i].due < h[j].due || h[i].due == h[j].due && h[i].order < h[j].order
}

func (h timerHeap) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].place = i + 1
	h[j].place = j + 1
}

func (h *timerHeap) Push(x any) {
	t := x.(*Timer)
	*h = append(*h, setTimer{t.due, t.order, t})
	t.place = len(*h)
}

func (h *timerHeap) Pop() any {
	last := len(*h) - 1
	t := (*h)[last].Timer
	(*h)[last] = setTimer{}
	*h = (*h)[:last]
	t.place = 0
	return t
}

// remove reports whether the timer was set.
func (h *timerHeap) remove(t *Timer) bool {
	if t.place == 0 {
		return false
	}
	heap.Remove(h, t.place-1)
	return true
}

func checkDuration(ms int64) error {
	if ms < 0 || ms > longestWait {
		return fmt.Errorf("cannot wait for %d milliseconds", ms)
	}
	return nil
}

// SetTimer has a task run after so many milliseconds, once or again and again.
func (s *Scheduler) SetTimer(ms int64, repeats bool, task Task) (*Timer, error) {
	if err := checkDuration(ms); err != nil {
		return nil, err
	}
	if repeats && ms < shortestPeriod {
		return nil, fmt.Errorf("a timer cannot repeat every %d milliseconds: ET refuses a period under %d", ms, shortestPeriod)
	}
	if err := s.admit(); err != nil {
		return nil, err
	}
	t := &Timer{task: task, ticket: s.newTicket()}
	if repeats {
		t.period = ms
	}
	s.arm(t, ms)
	s.notify(t.notice())
	return t, nil
}

// notice is for a timer that has a task.
func (t *Timer) notice() Notice {
	return Notice{Kind: Began, Ticket: t.ticket, System: t.task.System, Wait: Wait{For: ForTimer, Subject: t.task.Subject, Due: t.due, Period: t.period}}
}

func (s *Scheduler) arm(t *Timer, ms int64) {
	t.due = s.tools.TimerTime() + ms
	t.order = s.nextOrder()
	heap.Push(&s.timers, t)
}

func (s *Scheduler) nextOrder() int64 {
	s.timersSet++
	return s.timersSet
}

// Stop reports whether the timer was still set.
func (s *Scheduler) Stop(t *Timer) bool {
	wasSet := s.timers.remove(t)
	if wasSet {
		s.notify(Notice{Kind: Stopped, Ticket: t.ticket})
	}
	return wasSet
}

// fireNextTimer leaves those that were set during the step for the next.
func (s *Scheduler) fireNextTimer() bool {
	if len(s.timers) == 0 || s.timers[0].due > s.tools.Time() || s.timers[0].order > s.step.lastOrder {
		return false
	}
	t := heap.Pop(&s.timers).(*Timer)
	if t.fire != nil {
		t.fire()
		return true
	}
	if t.period > 0 {
		s.arm(t, t.period)
	}
	s.makeCall(call{ticket: t.ticket, task: t.task, wait: t.notice().Wait})
	return true
}

// A Token cancels sleeps. The zero Token is ready for use.
type Token struct {
	cancelled bool
	sleepers  map[*Coroutine]struct{}
}

// Cancelled reports whether it has been.
func (t *Token) Cancelled() bool { return t.cancelled }

// Cancel resumes the token's sleepers before it returns, in the order in which they began to sleep.
func (s *Scheduler) Cancel(token *Token) {
	sleepers := token.sleepers
	*token = Token{cancelled: true}
	for _, c := range slices.SortedFunc(maps.Keys(sleepers), func(a, b *Coroutine) int { return cmp.Compare(a.alarm.order, b.alarm.order) }) {
		s.timers.remove(&c.alarm)
		c.resume("its token was cancelled", ErrCancelled)
	}
}

// Sleep pauses for so many milliseconds, unless that is 0. The token may be nil.
func (c *Coroutine) Sleep(ms int64, token *Token) error {
	s := c.scheduler
	if err := checkDuration(ms); err != nil || ms == 0 {
		return err
	}
	if token != nil && token.cancelled {
		return errors.New("its token is already cancelled, at which ET throws a null reference; test .cancelled first")
	}
	if err := s.admit(); err != nil {
		return err
	}
	if err := c.register(); err != nil {
		return err
	}
	if c.alarm.fire == nil {
		c.alarm.fire = c.wake
	}
	c.token = token
	if token != nil {
		if token.sleepers == nil {
			token.sleepers = map[*Coroutine]struct{}{}
		}
		token.sleepers[c] = struct{}{}
	}
	s.arm(&c.alarm, ms)
	return c.pause(Wait{For: ForSleep, Due: c.alarm.due})
}

func (c *Coroutine) wake() {
	if c.token != nil {
		delete(c.token.sleepers, c)
	}
	c.resume("its sleep was over", nil)
}
