package hazard

import (
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine/trace"
)

// This is lost-on-save in a real game. There it is usual to leave a component behind
// and to add it again on arrival, so a loss is judged only some time after that.

const (
	// settlingTicks is how long an arrived entity has to get its parts back: one to fifteen seconds.
	settlingTicks = 1000
	// mostDepartures bounds the saves that wait for an arrival, which for most never comes.
	mostDepartures = 100_000
)

// A loss is an entity with data that a save has left behind.
type loss struct {
	entity, parent trace.Who
	parentID       int64
	// data names the fields that hold it.
	data string
	save *trace.Cause
}

// A pairing is a type under a type.
type pairing struct{ parent, below string }

func (l *loss) pairing() pairing { return pairing{l.parent.Type, l.entity.Type} }

// An identity is what stays of an entity through a save.
type identity struct {
	typeName string
	id       int64
}

// An arrival is a restored entity, with what it has not got back so far.
type arrival struct {
	entity  trace.Who
	lane    trace.Lane
	tick    int64
	missing []*loss
}

// journeys is the state of the detector.
type journeys struct {
	// departed holds the losses of the last save of each entity.
	departed map[identity][]*loss
	arrivals []*arrival
	// firstLosses holds one for each pairing, in order, and judged the pairings of which an arrival has told.
	firstLosses []*loss
	judged      map[pairing]bool
	givenBack   map[pairing]bool
	// savedAlone holds the types that have had a document of their own, and lastSaves the entities that just have.
	savedAlone map[string]bool
	lastSaves  []lastSave
}

type lastSave struct {
	entity trace.Who
	of     identity
}

func newJourneys() journeys {
	return journeys{departed: map[identity][]*loss{}, judged: map[pairing]bool{}, givenBack: map[pairing]bool{}, savedAlone: map[string]bool{}}
}

func (f *Finder) identityOf(who trace.Who) identity {
	if node := f.tree.Find(who.Number); node != nil {
		return identity{who.Type, node.ID()}
	}
	return identity{}
}

// noteSave also takes back the loss of a part that is saved by itself, just before or after its owner.
func (f *Finder) noteSave(e *trace.Event) {
	const mostParts = 256
	j, saved := &f.journeys, f.identityOf(e.Entity)
	if len(j.departed) == mostDepartures {
		clear(j.departed)
	}
	delete(j.departed, saved)
	j.savedAlone[e.Entity.Type] = true
	for _, earlier := range j.lastSaves {
		if losses := j.departed[earlier.of]; losses != nil {
			j.departed[earlier.of] = slices.DeleteFunc(losses, func(l *loss) bool { return l.entity == e.Entity })
		}
	}
	j.lastSaves = append(j.lastSaves[max(len(j.lastSaves)-mostParts, 0):], lastSave{e.Entity, saved})
}

func (f *Finder) noteLoss(e *trace.Event) {
	j, left := &f.journeys, f.tree.Find(e.Entity.Number)
	if left == nil || left.Parent() == nil || slices.ContainsFunc(j.lastSaves, func(s lastSave) bool { return s.entity == e.Entity }) {
		return
	}
	l := &loss{entity: e.Entity, parent: left.Parent().Who(), parentID: left.Parent().ID(), data: e.Name, save: f.history.CauseOf(e)}
	saved := f.identityOf(e.Other)
	j.departed[saved] = append(j.departed[saved], l)
	if !slices.ContainsFunc(j.firstLosses, func(first *loss) bool { return first.pairing() == l.pairing() }) {
		j.firstLosses = append(j.firstLosses, l)
	}
}

// followJourneys takes any event of a real game but a call.
func (f *Finder) followJourneys(e *trace.Event) {
	j := &f.journeys
	if len(j.arrivals) > 0 && (e.Kind == trace.Create || e.Kind == trace.Restore || e.Kind == trace.Move) {
		j.giveBack(f.identityOf(e.Other), e.Entity.Type)
	}
	if e.Kind == trace.Restore {
		j.arrive(e)
	}
	waiting := j.arrivals[:0]
	for _, a := range j.arrivals {
		if len(a.missing) > 0 && !f.judge(a, e) {
			waiting = append(waiting, a)
		}
	}
	j.arrivals = waiting
	if e.Kind == trace.Exit {
		f.findUnknownLosses(e)
	}
}

func (j *journeys) arrive(e *trace.Event) {
	restored := identity{e.Entity.Type, e.Birth.ID}
	if losses := j.departed[restored]; len(losses) > 0 {
		j.arrivals = append(j.arrivals, &arrival{e.Entity, e.Lane, e.Tick, losses})
		delete(j.departed, restored)
	}
}

func (j *journeys) giveBack(parent identity, typeName string) {
	for _, a := range j.arrivals {
		a.missing = slices.DeleteFunc(a.missing, func(l *loss) bool {
			isBack := l.entity.Type == typeName && parent == identity{l.parent.Type, l.parentID}
			if isBack {
				j.judged[l.pairing()], j.givenBack[l.pairing()] = true, true
			}
			return isBack
		})
	}
}

// judge reports whether e has ended the wait of an arrival.
func (f *Finder) judge(a *arrival, e *trace.Event) bool {
	hasSettled := e.Lane == a.lane && e.Tick >= a.tick+settlingTicks
	isCutShort := e.Kind == trace.Exit || e.Kind == trace.Dispose && e.Entity == a.entity
	if !hasSettled && !isCutShort {
		return false
	}
	// One that goes within its first tick was only read, or its arrival has failed.
	if e.Lane == a.lane && e.Tick == a.tick {
		return true
	}
	for _, l := range a.missing {
		if hasSettled || !f.journeys.givenBack[l.pairing()] {
			f.journeys.judged[l.pairing()] = true
			f.raiseLoss(e, l, fmt.Sprintf("It was not added again after %v arrived, in %s.", a.entity, trace.Moment(a.lane, a.tick)), false)
		}
	}
	return true
}

func (f *Finder) findUnknownLosses(exit *trace.Event) {
	for _, l := range f.journeys.firstLosses {
		if !f.journeys.judged[l.pairing()] && !f.journeys.savedAlone[l.entity.Type] {
			f.raiseLoss(exit, l, "No arrival was seen in this run, so it is unknown whether it is added again.", true)
		}
	}
}

func (f *Finder) raiseLoss(e *trace.Event, l *loss, verdict string, isUnsure bool) {
	// One line often saves every kind of entity, so it is the class that is offered for silencing.
	at := place{kind: lostOnSave, detail: l.parent.Type, method: l.entity.Type, inner: l.save.Doer(), line: l.save.At}
	f.raise(e, at, l.entity, func(h *Hazard) {
		h.Lane, h.Tick, h.Unsure = l.save.Lane, l.save.Tick, isUnsure
		h.Message = fmt.Sprintf("%v was left out of %v by %v. It holds data, in %s. %s", l.entity, l.parent, l.save, l.data, verdict)
	})
}
