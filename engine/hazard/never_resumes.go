package hazard

import (
	"fmt"

	"github.com/etctl/etctl/engine/trace"
)

var neverResumes = &Kind{
	Name:        "never-resumes",
	When:        "A coroutine waits for something that can no longer finish, since nothing refers to it any more.",
	InET:        "the rest of the coroutine silently never runs, nor do its finally and using: a lock stays taken, and a request gets no reply.",
	Fix:         "set the future before its field is overwritten, and in the destroy of the entity that holds it.",
	FixInCSharp: "complete or cancel the task before its field is overwritten, and in the Destroy of the entity that holds it.",
	SeenInGames: true,
}

func (f *Finder) findNeverResumes(e *trace.Event, await *trace.Cause) {
	f.raise(e, place{kind: neverResumes, method: await.By, line: await.At}, ownerOf(await), func(h *Hazard) {
		if f.inGame {
			h.Lane, h.Tick = await.Lane, await.Tick
			h.Message = fmt.Sprintf("%v awaits a task that has been dropped, and that nothing can complete.", await)
		} else {
			waiter := f.history.Waiter(e.Ticket)
			h.Message = fmt.Sprintf("%s (%v) has waited since %s for %s, which no code can reach any more.", waiter.Label(), await.At, await.When(), waiter.Awaited())
		}
		subject := "It"
		for starter := await.Outer; starter != nil && (!f.inGame || !starter.IsLoop()); starter = starter.Outer {
			h.Message += fmt.Sprintf(" %s was started by %v.", subject, starter)
			subject = "That"
		}
	})
}

// ownerOf is the nearest entity whose system has led to a coroutine, if there is one.
func ownerOf(cause *trace.Cause) (owner trace.Who) {
	for ; cause != nil && owner.IsNobody(); cause = cause.Outer {
		owner = cause.Entity
	}
	return owner
}
