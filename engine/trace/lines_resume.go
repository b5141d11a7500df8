package trace

import (
	"errors"
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine/source"
)

// A game may resume coroutines a million times a minute, with much the same chain each time. So a
// resume line gives its methods and lines by number, and leaves out the end that it shares with its lane's last one.

// siteLine is the kind of line that numbers a [site].
const siteLine = "site"

// mostLanesRemembered bounds what a writer keeps for a game whose fibers come and go.
const mostLanesRemembered = 1024

// A site is a line, and the method that it lies in.
type site struct {
	by string
	at source.Place
}

// writtenResumes is what a [linesWriter] has told its reader.
type writtenResumes struct {
	sites map[site]int
	// starters holds, for each lane, the last chain without its await. They are copies, as an event's own may change.
	starters map[Lane][]Cause
}

func newWrittenResumes() writtenResumes {
	return writtenResumes{sites: map[site]int{}, starters: map[Lane][]Cause{}}
}

// describeSites gives a line to each site of a chain that has had none.
func (w *linesWriter) describeSites(chain *Cause) {
	for link := chain; link != nil; link = link.Outer {
		s := site{link.By, link.At}
		if link.By == "" || w.resumes.sites[s] != 0 {
			continue
		}
		w.resumes.sites[s] = len(w.resumes.sites) + 1
		w.begin(siteLine)
		w.number("site", int64(w.resumes.sites[s]))
		w.text("by", s.by)
		w.text("source", s.at.String())
		w.end("}\n")
	}
}

func (w *linesWriter) resumeKeys(e *Event) {
	await := e.Waits[0].Await
	wait := lineWait{Shared: w.resumes.replaceStarters(e.Lane, await.Outer)}
	var links []*Cause
	for link := await; link != nil; link = link.Outer {
		links = append(links, link)
	}
	for _, link := range links[:len(links)-wait.Shared] {
		line := linkLine(link)
		line.Site = w.resumes.sites[site{link.By, link.At}]
		wait.Chain = append(wait.Chain, line)
	}
	writeNested(w, "waits", []lineWait{wait})
}

// replaceStarters notes a lane's new ones, and counts the links at their end that the last ones had too.
func (w *writtenResumes) replaceStarters(lane Lane, innermost *Cause) (shared int) {
	var starters []Cause
	for link := innermost; link != nil; link = link.Outer {
		starters = append(starters, link.under(nil))
	}
	slices.Reverse(starters)
	last := w.starters[lane]
	for shared < min(len(last), len(starters)) && last[shared] == starters[shared] {
		shared++
	}
	if len(w.starters) > mostLanesRemembered {
		clear(w.starters)
	}
	w.starters[lane] = starters
	return shared
}

// readResumes is what a [reader] has been told.
type readResumes struct {
	sites map[int]site
	// starters holds, for each lane, the last chain without its await.
	starters map[Lane]*Cause
}

func newReadResumes() readResumes {
	return readResumes{sites: map[int]site{}, starters: map[Lane]*Cause{}}
}

func (r *reader) readSite(l *line) error {
	if l.Site <= 0 {
		return errors.New(`a site needs its number, in "site"`)
	}
	r.resumes.sites[l.Site] = site{r.text(l.By), r.place(l.Source)}
	return nil
}

// sharedEnd gives the last so many starters of a lane's last resume. They are not copied, which keeps an open recording small.
func (r *readResumes) sharedEnd(lane Lane, count int) (*Cause, error) {
	if count == 0 {
		return nil, nil
	}
	for link := r.starters[lane]; link != nil; link = link.Outer {
		if link.length+1 == count {
			return link, nil
		}
	}
	return nil, fmt.Errorf("it shares %d links with the last resume of %v, which does not have them; a line before it is missing", count, lane)
}
