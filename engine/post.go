package engine

import (
	"container/heap"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
)

var errNilCallback = errors.New("the callback is nil")

// posts holds the callbacks that wait for a tick.
type posts struct {
	waiting callbacks
	// tickets counts the callbacks scheduled so far. Of those due in one tick, the lowest
	// ticket runs first.
	tickets int64
	// named and byFunction give all callbacks of one function the same System, so that
	// observers can count them together. The first is for [Tools.NamedSystem]. The second
	// is for Go functions, by the address of their code.
	named      map[callbackName]*System
	byFunction map[uintptr]*System

	// Other goroutines use only the fields below. Pending counts the callbacks in waiting
	// and in the inbox, and most is its limit.
	pending atomic.Int64
	most    atomic.Int64
	mutex   sync.Mutex
	inbox   []func(*World)
	// inboxFilled lets a tick see that the inbox is empty without taking the mutex.
	inboxFilled atomic.Bool
}

type callbackName struct {
	phase  Phase
	name   string
	source Source
}

type callback struct {
	due, ticket int64
	system      *System
	scene       Entity
	fn          func(*World)
}

// callbacks is a heap with the next one to run on top.
type callbacks []callback

func (c callbacks) Len() int { return len(c) }
func (c callbacks) Less(i, j int) bool {
	return c[i].due < c[j].due || c[i].due == c[j].due && c[i].ticket < c[j].ticket
}
func (c callbacks) Swap(i, j int) { c[i], c[j] = c[j], c[i] }
func (c *callbacks) Push(x any)   { *c = append(*c, x.(callback)) }

func (c *callbacks) Pop() any {
	last := len(*c) - 1
	top := (*c)[last]
	(*c)[last] = callback{}
	*c = (*c)[:last]
	return top
}

// reserve counts one more pending callback, or returns false at the limit.
func (p *posts) reserve() bool {
	if p.pending.Add(1) > p.most.Load() {
		p.pending.Add(-1)
		return false
	}
	return true
}

// Post runs fn on the world's goroutine at the start of the next tick. Any
// goroutine may call it: this is how work done elsewhere returns to the world.
func (w *World) Post(fn func(*World)) error {
	p := &w.posts
	if fn == nil {
		return errNilCallback
	}
	if !p.reserve() {
		return &LimitError{Limit: LimitCallbacks, Max: int(p.most.Load())}
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.inbox = append(p.inbox, fn)
	p.inboxFilled.Store(true)
	return nil
}

// After runs fn at the start of a later tick; 1 is the next. It stands in for
// ET's timers and await.
func (w *World) After(ticks int64, fn func(*World)) error {
	if fn == nil {
		return errNilCallback
	}
	return w.after(ticks, w.callbackSystem(fn), fn)
}

// AfterNamed is [World.After] for a function that only stands in for another, such
// as a script's. Observers see the callback under that name and source, and with
// [System.ReportsWrites] set.
func (tools Tools) AfterNamed(ticks int64, name string, source Source, fn func(*World)) error {
	w := tools.world
	if fn == nil {
		return errNilCallback
	}
	return w.after(ticks, tools.NamedSystem(Callback, name, source), fn)
}

func (w *World) callbackSystem(fn func(*World)) *System {
	code := reflect.ValueOf(fn).Pointer()
	s := w.posts.byFunction[code]
	if s == nil {
		s = &System{Phase: Callback}
		s.describeFunc(fn)
		w.posts.byFunction[code] = s
	}
	return s
}

func (w *World) after(ticks int64, s *System, fn func(*World)) error {
	switch {
	case w.halt != nil:
		return w.halt
	case ticks < 1 || ticks > math.MaxInt64-w.tick:
		return fmt.Errorf("cannot run a callback after %d ticks: 1 is the next tick", ticks)
	case !w.posts.reserve():
		return w.exceed(LimitCallbacks, w.options.Limits.Callbacks)
	}
	w.collectInbox() // so that Post and After keep their order
	w.schedule(w.tick+ticks, s, w.Tools().Scene(), fn)
	w.notify(Notice{Kind: Posted, System: s, Ticket: w.posts.tickets})
	return nil
}

func (w *World) schedule(due int64, s *System, scene Entity, fn func(*World)) {
	w.numberSystem(s)
	w.posts.tickets++
	heap.Push(&w.posts.waiting, callback{due, w.posts.tickets, s, scene, fn})
}

// collectInbox schedules what other goroutines have posted for the next tick.
func (w *World) collectInbox() {
	p := &w.posts
	if !p.inboxFilled.Load() {
		return
	}
	p.mutex.Lock()
	inbox := p.inbox
	p.inbox = nil
	p.inboxFilled.Store(false)
	p.mutex.Unlock()
	for _, fn := range inbox {
		w.schedule(w.tick+1, w.callbackSystem(fn), w.root, fn)
	}
}

func (w *World) runCallbacks() {
	p := &w.posts
	for len(p.waiting) > 0 && p.waiting[0].due <= w.tick && w.halt == nil {
		next := p.waiting[0]
		w.notify(Notice{Kind: CallbackDue, Ticket: next.ticket})
		w.invoke(next.system, next.scene, func() {
			// It leaves the heap only as it runs, so that one that a halt prevents still waits.
			heap.Pop(&p.waiting)
			p.pending.Add(-1)
			next.fn(w)
		})
		w.releaseDisposed()
	}
}

// A Pending is a callback that waits for its tick.
type Pending struct {
	Due    int64
	System *System
}

// Callbacks counts the waiting callbacks, and lists the first few in the order in which
// they will be called.
func (tools Tools) Callbacks(most int) (first []Pending, count int) {
	w := tools.world
	count = int(w.posts.pending.Load())
	if most == 0 {
		return nil, count
	}
	// Popping from a copy costs little more than the few that are wanted.
	waiting := slices.Clone(w.posts.waiting)
	for len(first) < most && len(waiting) > 0 {
		c := heap.Pop(&waiting).(callback)
		first = append(first, Pending{c.due, c.system})
	}
	return first, count
}
