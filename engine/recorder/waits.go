package recorder

import (
	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/wait"
)

var waitKinds = [...]trace.Kind{
	wait.Began: trace.WaitBegan, wait.Stopped: trace.TimerStopped, wait.Locked: trace.Locked, wait.Unlocked: trace.Unlocked,
	wait.LockKept: trace.LockKept, wait.Deadlocked: trace.Deadlocked, wait.FutureDropped: trace.FutureDropped,
}

func (r *Recorder) noticeOfWait(n wait.Notice) {
	if n.Kind == wait.Due {
		r.noteDue(&n)
		return
	}
	e := r.begin(waitKinds[n.Kind], engine.Entity{})
	e.Ticket = n.Ticket
	switch n.Kind {
	case wait.Began:
		e.At = r.line()
		r.wait = trace.Pending{Function: n.System.Name, For: string(n.Wait.For), Subject: n.Wait.Subject, Due: n.Wait.Due, Period: n.Wait.Period}
		e.Pending = &r.wait
		if n.Coroutine != nil {
			e.Pending.Coroutine = n.Coroutine.Number()
		} else if r.depth == 0 { // a command is the cause, but may have called a module's function
			e.Pending.From = r.scripts.Locate().String()
		}
	case wait.Locked:
		e.At = r.line()
		e.Pending = &trace.Pending{Function: n.Coroutine.System.Name, Coroutine: n.Coroutine.Number(), Subject: n.Key}
	case wait.Deadlocked:
		e.Pending = &trace.Pending{}
		for _, member := range n.Cycle {
			e.Pending.Tickets = append(e.Pending.Tickets, member.Ticket())
		}
	default:
	}
	r.send(e)
}

// noteDue prepares the detail of the call that the scheduler is about to make.
func (r *Recorder) noteDue(n *wait.Notice) {
	r.due = trace.Detail{Ticket: n.Ticket, Pending: &trace.Pending{Reason: n.Reason}}
	if n.Coroutine == nil {
		return
	}
	r.due.Pending.Coroutine = n.Coroutine.Number()
	if n.Ticket == 0 {
		r.due.At = r.line()
	} else if paused := r.History.Waiter(n.Ticket); paused != nil {
		r.due.Pending.From = r.placeText(paused.Cause.At)
		r.due.Pending.For = paused.For
	}
}

// placeText gives one string for a line, which all the records of its resumptions share.
func (r *Recorder) placeText(at source.Place) string {
	text, known := r.placeTexts[at]
	if !known {
		text = at.String()
		r.placeTexts[at] = text
	}
	return text
}
