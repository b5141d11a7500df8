package record

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
)

// listErrors makes etctl open list the game's errors.
const listErrors = ` -e "trace --kind error"`

// summary says what was recorded and found, and what to type next.
func (r *Recording) summary() (lines []string) {
	w, file := r.watcher, r.output.file
	if w.unusualExit != "" {
		lines = append(lines, w.unusualExit)
	}
	if file.Untouched() {
		return append(lines, "nothing was recorded, so nothing is known about this run, and "+file.Path()+" still holds an earlier one")
	}
	open := "etctl open " + syntax.Quote(file.Path())
	if w.calls == 0 && w.errors > 0 {
		return append(lines, "no call of a system was recorded, so nothing was checked", w.firstError, "next: "+open+listErrors)
	}
	if w.calls == 0 {
		return append(lines, "no call of a system was recorded, so nothing is known about this run")
	}
	recorded := fmt.Sprintf("recorded %s in %s, and %s, to %s (%s)", report.Counted(w.calls, "call"), report.Counted(len(w.lanes), "lane"),
		report.Counted(w.mirror.Registered()-1, "entity"), file.Path(), formatSize(file.Size()))
	switch {
	case r.output.err != nil:
		recorded += ", which lacks the later ones since writing it failed"
	case r.output.isFull:
		recorded += ", which lacks the later ones since it is full"
	case r.fault != nil || w.isIncomplete:
		recorded += "; as said above, some of the run is missing"
	}
	found, next := cmp.Or(r.foundHazards(), report.NoHazards(true, w.mirror.Rules())), open
	if unsure := w.countUnsure(); unsure > 0 {
		found += ", " + report.Counted(unsure, "possible hazard")
	}
	if silenced := w.hazards.Silenced(); silenced > 0 {
		found += ", " + report.Counted(silenced, "silenced finding")
	}
	if w.errors > 0 {
		found += ", and " + report.Counted(w.errors, "error") + " in the game"
	}
	switch {
	case len(w.hazards.Found()) > 0:
		next += " -e hazards"
	case w.errors > 0 && !r.output.isFull:
		next += listErrors
	}
	lines = append(lines, recorded, "found "+found)
	if unused := w.hazards.UnusedSilences(); len(unused) > 0 {
		lines = append(lines, describeUnused(r.silencesPath, unused))
	}
	return append(lines, "next: "+next)
}

// foundHazards lists their kinds, and is empty if there are none.
func (r *Recording) foundHazards() string {
	var names []string
	for _, kind := range r.watcher.hazards.FoundKinds() {
		names = append(names, "hazard "+kind.Name)
	}
	return strings.Join(names, ", ")
}

// unhealthy also covers a run that was not seen, as that must not pass for a healthy one.
func (r *Recording) unhealthy() error {
	switch {
	case r.foundHazards() != "":
		return errors.New("there was " + r.foundHazards())
	case r.watcher.calls == 0:
		return errors.New("nothing was recorded")
	case r.fault != nil || r.watcher.isIncomplete:
		return errors.New("not all of the run was checked")
	}
	return nil
}
