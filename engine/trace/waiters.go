package trace

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/source"
)

// What a model's events tell of its coroutines, timers and locks.

// A Pending is the part of an event that is about a coroutine, a timer or a lock.
type Pending struct {
	// Function is that of the Coroutine, or else the one that is going to be called.
	Function  string `json:"function,omitempty"`
	Coroutine int64  `json:"coroutine,omitempty"`
	// For is sleep, future, all, any, handlers or lock for a coroutine, and otherwise timer or post.
	For string `json:"for,omitempty"`
	// Subject is a lock's key, an event's name, a description of futures, or the entity that a timer is given.
	Subject string `json:"subject,omitempty"`
	// Due and Period are in the milliseconds of the model's clock.
	Due    int64 `json:"due,omitempty"`
	Period int64 `json:"period,omitempty"`
	// From and Reason say where a resumed coroutine had paused, and what has ended that. From is also
	// where a timer was set or a function posted, if that was outside any call.
	From   string `json:"from,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Tickets are those of the waits in a deadlock.
	Tickets []int64 `json:"tickets,omitempty"`
}

// IsForLock reports whether it waits for the lock that is its Subject.
func (p *Pending) IsForLock() bool { return p.For == "lock" }

// Label reads as in "poison #3".
func (p *Pending) Label() string {
	if p.Coroutine == 0 {
		return p.Function
	}
	return fmt.Sprintf("%s #%d", p.Function, p.Coroutine)
}

// Awaited reads well after "waits for".
func (p *Pending) Awaited() string {
	switch p.For {
	case "sleep":
		return fmt.Sprint("time ", p.Due)
	case "timer":
		timer := strings.TrimSuffix("a timer for "+p.Subject, " for ")
		if p.Period > 0 {
			return fmt.Sprintf("%s, every %d ms", timer, p.Period)
		}
		return fmt.Sprintf("%s, at time %d", timer, p.Due)
	case "post":
		return "the posted step"
	case "all", "any":
		return p.For + " of " + p.Subject
	case "handlers":
		return "the handlers of " + p.Subject
	case "lock":
		return "the lock " + p.Subject
	}
	return p.Subject
}

// Resumption reads as in "from model.star:12: its sleep was over". It is empty for a first call.
func (p *Pending) Resumption() string {
	if p.Reason == "" || p.From == "" {
		return p.Reason
	}
	return "from " + p.From + ": " + p.Reason
}

// A Waiter is a coroutine that is paused, a function that is going to be called, or the hold of a lock.
type Waiter struct {
	Pending
	Ticket int64
	// Cause has the line at which it began, and the tick.
	Cause *Cause

	// disposals counts those before it began. Earlier holds its coroutine's last pauses during which there were any.
	disposals int64
	earlier   []pause
}

// A pause is one during which the disposals after the first count, up to the second, have happened.
type pause struct {
	at          source.Place
	after, last int64
}

func (h *History) beginWait(e *Event) {
	waiter := &Waiter{Pending: *e.Pending, Ticket: e.Ticket, disposals: h.lives.disposed.count}
	h.waiters[e.Ticket] = waiter
	if waiter.Coroutine == 0 || e.Depth == 0 {
		waiter.Cause = h.noteCause(e).shortened()
		return
	}
	// A coroutine's causes are its last pause, and then what has started it.
	var await Cause
	if resumed := h.frames[e.Depth-1].waiter; resumed != nil {
		await = *resumed.Cause
		await.At, await.Tick = e.At, e.Tick
		waiter.earlier = resumed.earlier
	} else {
		await = *h.noteCause(e).shortened()
	}
	await.Awaits = true
	waiter.Cause = &await
}

// endWait takes a call that has a [Pending], before its frame is open. It returns what the call has waited as, if it has, and its cause.
func (h *History) endWait(call *Event) (*Waiter, *Cause) {
	const mostPauses = 16
	waiter := h.waiters[call.Ticket]
	switch {
	case call.Ticket == 0:
		return nil, h.causeAt(int(call.Depth)-1).at(call.At, "").shortened()
	case waiter == nil: // it began before this history did
		return nil, nil
	case waiter.Period == 0:
		delete(h.waiters, call.Ticket)
	}
	if disposals := h.lives.disposed.count; waiter.Coroutine != 0 && disposals > waiter.disposals {
		waiter.earlier = append(waiter.earlier, pause{waiter.Cause.At, waiter.disposals, disposals})
		waiter.earlier = waiter.earlier[max(len(waiter.earlier)-mostPauses, 0):]
	}
	return waiter, waiter.Cause
}

// Waiter finds the wait or the hold with a ticket. It is nil if that is over.
func (h *History) Waiter(ticket int64) *Waiter { return cmp.Or(h.waiters[ticket], h.holds[ticket]) }

// Waiters lists all that wait in a model, oldest first.
func (h *History) Waiters() []*Waiter { return byTicket(h.waiters) }

// Holds lists the locks that are held in a model, oldest first.
func (h *History) Holds() []*Waiter { return byTicket(h.holds) }

func byTicket(waiters map[int64]*Waiter) []*Waiter {
	return slices.SortedFunc(maps.Values(waiters), func(a, b *Waiter) int { return cmp.Compare(a.Ticket, b.Ticket) })
}

// PauseDuring finds the line at which a running coroutine was paused as an entity was disposed. It is zero if there is none.
func (h *History) PauseDuring(disposed Who) source.Place {
	var number int64
	for position, entity := range h.lives.disposed.after(0) {
		if *entity == disposed.Number {
			number = position
		}
	}
	for _, f := range slices.Backward(h.frames) {
		if f.waiter == nil {
			continue
		}
		if i := slices.IndexFunc(f.waiter.earlier, func(p pause) bool { return p.after < number && number <= p.last }); i >= 0 {
			return f.waiter.earlier[i].at
		}
	}
	return source.Place{}
}

// pausesByLine gives a [Wait] for each line at which a model's coroutines are paused, the oldest first.
func (h *History) pausesByLine() (waits []Wait) {
	indexes := map[source.Place]int{}
	for _, waiter := range h.Waiters() {
		if waiter.Coroutine == 0 {
			continue
		}
		if _, isListed := indexes[waiter.Cause.At]; !isListed {
			indexes[waiter.Cause.At] = len(waits)
			waits = append(waits, Wait{Await: waiter.Cause})
		}
		waits[indexes[waiter.Cause.At]].Count++
	}
	return waits
}
