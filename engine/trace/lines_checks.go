package trace

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/encoding/json"
)

// The nested keys of what the probe's checks tell. Structs both write and read them.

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
	Chain  []lineCause `json:"chain"`
	Shared int         `json:"shared,omitempty"`
	Count  int64       `json:"count,omitempty"`
	NS     int64       `json:"ns,omitempty"`
}

type lineCause struct {
	Fiber  *int32  `json:"fiber,omitempty"`
	Thread int32   `json:"thread,omitempty"`
	Tick   int64   `json:"tick,omitempty"`
	Site   int     `json:"site,omitempty"`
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
		waits[i] = lineWait{Chain: chainLines(wait.Await), Count: wait.Count, NS: wait.Waited.Nanoseconds()}
	}
	writeNested(w, "waits", waits)
}

func writeNested[T lineUse | lineCause | Pending | []lineWait](w *linesWriter, key string, nested T) {
	w.key(key)
	w.line, _ = json.Append(w.line, nested, 0) // it holds nothing that could fail
}

func chainLines(cause *Cause) (chain []lineCause) {
	for ; cause != nil; cause = cause.Outer {
		link := linkLine(cause)
		if cause.By != "" {
			link.By, link.Source = cause.By, cause.At.String()
		}
		chain = append(chain, link)
	}
	return chain
}

// linkLine leaves out the method and the line.
func linkLine(cause *Cause) lineCause {
	link := lineCause{Tick: cause.Tick}
	if cause.Lane.Fiber {
		link.Fiber = &cause.Lane.ID
	} else {
		link.Thread = cause.Lane.ID
	}
	if cause.System != nil {
		link.Number = cause.System.Number
	}
	if !cause.Entity.IsNobody() {
		link.Entity = new(uint64(cause.Entity.Number))
	}
	return link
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
		wait, err := r.readWait(e.Lane, line)
		if err != nil {
			return err
		}
		e.Waits = append(e.Waits, wait)
	}
	if (e.Kind == Resume || e.Kind == NeverResumes) && len(e.Waits) != 1 {
		return errors.New(`it needs one wait, in "waits"`)
	}
	if e.Kind == Resume {
		r.resumes.starters[e.Lane] = e.Waits[0].Await.Outer
	}
	return nil
}

func (r *reader) readWait(lane Lane, line lineWait) (Wait, error) {
	if len(line.Chain) == 0 {
		return Wait{}, errors.New(`a wait needs a "chain"`)
	}
	for _, link := range line.Chain {
		if _, isKnown := r.resumes.sites[link.Site]; link.Site != 0 && !isKnown {
			return Wait{}, fmt.Errorf("no line before it describes site %d", link.Site)
		}
	}
	end, err := r.resumes.sharedEnd(lane, line.Shared)
	if err != nil {
		return Wait{}, err
	}
	wait := newWaitUnder(end, r.readCauses(line.Chain))
	wait.Count, wait.Waited = line.Count, time.Duration(line.NS)
	return wait, nil
}

func (r *reader) readCauses(chain []lineCause) []Cause {
	causes := make([]Cause, len(chain))
	for i, link := range chain {
		s, isNumbered := r.resumes.sites[link.Site]
		if !isNumbered {
			s = site{r.text(link.By), r.place(link.Source)}
		}
		causes[i] = Cause{
			Lane: Lane{ID: *cmp.Or(link.Fiber, &link.Thread), Fiber: link.Fiber != nil}, Tick: link.Tick,
			By: s.by, At: s.at, System: r.systems.byNumber[link.Number], Entity: r.who(link.Entity, ""),
		}
	}
	return causes
}
