package wait

import "github.com/etctl/etctl/engine"

// A Notice is something that has happened. Its kind says which fields are set.
type Notice struct {
	Kind NoticeKind
	// Ticket ties the end of a wait to its beginning.
	Ticket    int64
	Coroutine *Coroutine
	System    *engine.System
	Wait      Wait
	Reason    string
	Key       string
	Cycle     []*Coroutine
}

// A NoticeKind says what a [Notice] is about.
type NoticeKind uint8

// The kinds of notice.
const (
	Began         NoticeKind = iota // the Wait with the Ticket, of a Coroutine, or else for a call of System
	Due                             // a call is about to be made: for the Ticket if it has waited, of any Coroutine, for a Reason
	Stopped                         // the timer with the Ticket
	Locked                          // the lock Key, by the Coroutine; the Ticket is that of the hold
	Unlocked                        // the lock Key, whose hold had the Ticket
	LockKept                        // the Coroutine has ended with the hold Ticket of the lock Key, and nothing can release that
	Deadlocked                      // each in the Cycle waits for the next, and the last for the first
	FutureDropped                   // the wait with the Ticket is for a future that nothing can set
)

// A Wait says what is waited for.
type Wait struct {
	For Awaited
	// Subject is the key of a lock, the name of an event, a description of the futures, or a timer's [Task.Subject].
	Subject string
	// Due is the time of a sleep, a timer or a timeout. Period is set for a timer that repeats.
	Due, Period int64
}

// Awaited is a kind of thing that can be waited for.
type Awaited string

// A coroutine waits for one of the first six, and a function that has yet to be called for one of the others.
const (
	ForSleep      Awaited = "sleep"
	ForFuture     Awaited = "future"
	ForAll        Awaited = "all"
	ForAny        Awaited = "any"
	ForHandlers   Awaited = "handlers"
	ForLock       Awaited = "lock"
	ForTimer      Awaited = "timer"
	ForPostedStep Awaited = "post"
)

func (s *Scheduler) notify(n Notice) {
	if s.Observe != nil {
		s.Observe(n)
	}
}
