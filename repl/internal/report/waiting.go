package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/view"
)

// Waiting lists a model's paused coroutines, its timers and posted functions, and then the locks that are held.
func Waiting(s Subject) Result {
	if s.IsGame() {
		return Result{view.Note("a real game lists only the awaits that have lasted longest; leaks shows those")}
	}
	waiters, holds := s.History.Waiters(), s.History.Holds()
	holders, queued := map[string]string{}, map[string]int64{}
	for _, hold := range holds {
		holders[hold.Subject] = hold.Label()
	}
	for _, waiter := range waiters {
		if waiter.IsForLock() {
			queued[waiter.Subject]++
		}
	}
	waits := view.Map([]string{"who", "waits_for", "source", "since"}, waiters, func(w *trace.Waiter) view.Row {
		return view.Row{Text(w.Label()), Text(describeAwaited(w, holders)), Optional(cmp.Or(w.From, w.Cause.At.String())), Number(w.Cause.Tick)}
	}).Or("no coroutine or timer is waiting")
	waits.Section = "waiting"
	if len(holds) == 0 {
		return Result{waits}
	}
	locks := view.Map([]string{"lock", "holder", "source", "since", "waiters"}, holds, func(h *trace.Waiter) view.Row {
		return view.Row{Text(h.Subject), Text(h.Label()), Optional(h.Cause.At.String()), Number(h.Cause.Tick), Number(queued[h.Subject])}
	})
	locks.Section = "locks"
	return Result{waits, locks}
}

// describeAwaited takes the holder of each lock that has one.
func describeAwaited(w *trace.Waiter, holders map[string]string) string {
	text := w.Awaited()
	if !w.IsForLock() {
		return text
	}
	if holder, isHeld := holders[w.Subject]; isHeld {
		text += ", held by " + holder
	}
	if w.Due > 0 {
		text += fmt.Sprint(", until time ", w.Due)
	}
	return text
}

// callNote is what a call has beyond its system and its entity: an event's values and scene, or how a coroutine is resumed.
func callNote(call *trace.Event) string {
	switch {
	case call.Detail == nil:
		return ""
	case call.Pending != nil:
		return call.Pending.Resumption()
	case call.System.Phase != trace.Handler:
		return ""
	}
	var parts []string
	for _, carried := range call.Values {
		parts = append(parts, carried.Name+"="+trace.BriefValue(carried.Value))
	}
	if call.Other.Number != 0 { // the root goes without saying
		parts = append(parts, fmt.Sprint("in ", call.Other))
	}
	return strings.Join(parts, " ")
}

// callSubject is the type or the event of a call, or the number of its coroutine.
func callSubject(call *trace.Event) string {
	if number := coroutineOf(call); number != 0 {
		return fmt.Sprint("#", number)
	}
	return call.System.Subject
}

// coroutineOf is 0 for any other call.
func coroutineOf(call *trace.Event) int64 {
	if call.Detail == nil || call.Pending == nil {
		return 0
	}
	return call.Pending.Coroutine
}
