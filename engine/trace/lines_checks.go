package trace

import (
	"cmp"
	"errors"
	"time"

	"github.com/segmentio/encoding/json"
)

// The nested keys of what the probe's checks tell. They are rare, so structs both write and read them.

type lineUse struct {
	Access  Access      `json:"access"`
	Member  string      `json:"member"`
	Keeper  Keeper      `json:"keeper,omitempty"`
	Holder  string      `json:"holder,omitempty"`
	KeptAt  string      `json:"kept_at,omitempty"`
	Await   string      `json:"await,omitempty"`
	Callers []lineCause `json:"callers,omitempty"`
}

type lineWait struct {
	Chain []lineCause `json:"chain"`
	Count int64       `json:"count,omitempty"`
	NS    int64       `json:"ns,omitempty"`
}

type lineCause struct {
	Fiber  *int32  `json:"fiber,omitempty"`
	Thread int32   `json:"thread,omitempty"`
	Tick   int64   `json:"tick,omitempty"`
	By     string  `json:"by,omitempty"`
	Source string  `json:"source,omitempty"`
	Number int     `json:"number,omitempty"`
	Entity *uint64 `json:"entity,omitempty"`
}

func (w *linesWriter) checkKeys(e *Event) {
	if use := e.Use; use != nil {
		writeNested(w, "use", lineUse{use.Access, use.Member, use.Keeper, use.Holder, use.KeptAt.String(), use.Await.String(), chainLines(use.Callers)})
	}
	if e.Arose != nil {
		writeNested(w, "arose", chainLines(e.Arose)[0])
	}
	if len(e.Waits) == 0 {
		return
	}
	waits := make([]lineWait, len(e.Waits))
	for i, wait := range e.Waits {
		waits[i] = lineWait{chainLines(wait.Await), wait.Count, wait.Waited.Nanoseconds()}
	}
	writeNested(w, "waits", waits)
}

func writeNested[T lineUse | lineCause | []lineWait](w *linesWriter, key string, nested T) {
	w.key(key)
	w.line, _ = json.Append(w.line, nested, 0) // it holds nothing that could fail
}

func chainLines(cause *Cause) (chain []lineCause) {
	for ; cause != nil; cause = cause.Outer {
		link := lineCause{Tick: cause.Tick, By: cause.By}
		if cause.Lane.Fiber {
			link.Fiber = &cause.Lane.ID
		} else {
			link.Thread = cause.Lane.ID
		}
		if cause.By != "" {
			link.Source = cause.At.String()
		}
		if cause.System != nil {
			link.Number = cause.System.Number
		}
		if !cause.Entity.IsNobody() {
			link.Entity = new(uint64(cause.Entity.Number))
		}
		chain = append(chain, link)
	}
	return chain
}

func (r *reader) readChecks(e *Event, l *line) error {
	e.Resumed = l.Resumed
	if use := l.Use; use != nil {
		e.Use = &Use{use.Access, use.Member, use.Keeper, use.Holder, r.place(use.KeptAt), r.place(use.Await), Chain(r.readCauses(use.Callers))}
	}
	if l.Arose != nil {
		e.Arose = Chain(r.readCauses([]lineCause{*l.Arose}))
	}
	for _, line := range l.Waits {
		if len(line.Chain) == 0 {
			return errors.New(`a wait needs a "chain"`)
		}
		wait := NewWait(r.readCauses(line.Chain))
		wait.Count, wait.Waited = line.Count, time.Duration(line.NS)
		e.Waits = append(e.Waits, wait)
	}
	if (e.Kind == Resume || e.Kind == NeverResumes) && len(e.Waits) != 1 {
		return errors.New(`it needs one wait, in "waits"`)
	}
	return nil
}

func (r *reader) readCauses(chain []lineCause) (causes []Cause) {
	for _, link := range chain {
		causes = append(causes, Cause{
			Lane: Lane{ID: *cmp.Or(link.Fiber, &link.Thread), Fiber: link.Fiber != nil}, Tick: link.Tick,
			By: r.text(link.By), At: r.place(link.Source), System: r.systems.byNumber[link.Number], Entity: r.who(link.Entity, ""),
		})
	}
	return causes
}
