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

// An arrival is a restored entity, with what its save has left behind.
type arrival struct {
	entity trace.Who
	lane   trace.Lane
	tick   int64
	losses []*loss
}

func (a *arrival) String() string {
	return fmt.Sprintf("%v arrived, in %s", a.entity, trace.Moment(a.lane, a.tick))
}

// A gap is a type that is missing under an entity.
type gap struct {
	parent identity
	below  string
}

func (l *loss) gap() gap { return gap{identity{l.parent.Type, l.parentID}, l.entity.Type} }

// journeys is the state of the detector.
type journeys struct {
	departed departures
	// The arrivals that have yet to settle are held oldest first, by their entity, and by each gap that they still have.
	arrivals map[trace.Lane][]*arrival
	arrived  map[trace.Who]*arrival
	gaps     map[gap]*arrival
	// firstLosses holds one for each pairing, in order, and judged the pairings of which an arrival has told.
	firstLosses []*loss
	judged      map[pairing]bool
	// cutShort holds, for a pairing, an arrival that had too little time to tell.
	cutShort map[pairing]*arrival
	// savedAlone holds the types that have had a document of their own, and lastSaves the entities that just have.
	savedAlone map[string]bool
	lastSaves  []lastSave
}

type lastSave struct {
	entity trace.Who
	of     identity
}

func newJourneys() journeys {
	return journeys{
		departed: newDepartures(), arrivals: map[trace.Lane][]*arrival{}, arrived: map[trace.Who]*arrival{}, gaps: map[gap]*arrival{},
		judged: map[pairing]bool{}, cutShort: map[pairing]*arrival{}, savedAlone: map[string]bool{},
	}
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
	j.departed.take(saved)
	j.savedAlone[e.Entity.Type] = true
	for _, earlier := range j.lastSaves {
		j.departed.takeBack(earlier.of, e.Entity)
	}
	j.lastSaves = append(j.lastSaves[max(len(j.lastSaves)-mostParts, 0):], lastSave{e.Entity, saved})
}

func (f *Finder) noteLoss(e *trace.Event) {
	j, left := &f.journeys, f.tree.Find(e.Entity.Number)
	if left == nil || left.Parent() == nil || slices.ContainsFunc(j.lastSaves, func(s lastSave) bool { return s.entity == e.Entity }) {
		return
	}
	l := &loss{entity: e.Entity, parent: left.Parent().Who(), parentID: left.Parent().ID(), data: e.Name, save: f.history.CauseOf(e)}
	j.departed.add(f.identityOf(e.Other), l)
	if !slices.ContainsFunc(j.firstLosses, func(first *loss) bool { return first.pairing() == l.pairing() }) {
		j.firstLosses = append(j.firstLosses, l)
	}
}

// followJourneys takes any event of a real game but a call.
func (f *Finder) followJourneys(e *trace.Event) {
	j := &f.journeys
	if len(j.gaps) > 0 && (e.Kind == trace.Create || e.Kind == trace.Restore || e.Kind == trace.Move) {
		j.fill(gap{f.identityOf(e.Other), e.Entity.Type})
	}
	f.judgeSettled(e)
	switch e.Kind {
	case trace.Restore:
		j.arrive(e)
	case trace.Dispose:
		j.leave(e)
	case trace.Exit:
		f.findUnknownLosses(e)
	default:
	}
}

func (j *journeys) arrive(e *trace.Event) {
	restored := identity{e.Entity.Type, e.Birth.ID}
	a := &arrival{e.Entity, e.Lane, e.Tick, j.departed.take(restored)}
	if len(a.losses) == 0 {
		return
	}
	j.arrivals[a.lane] = append(j.arrivals[a.lane], a)
	j.arrived[a.entity] = a
	for _, l := range a.losses {
		j.gaps[l.gap()] = a
	}
}

func (j *journeys) fill(g gap) {
	if j.gaps[g] != nil {
		j.judged[pairing{g.parent.typeName, g.below}] = true
		delete(j.gaps, g)
	}
}

// end stops following an arrival, and gives what it has not got back.
func (j *journeys) end(a *arrival) (missing []*loss) {
	delete(j.arrived, a.entity)
	for _, l := range a.losses {
		if j.gaps[l.gap()] == a {
			missing = append(missing, l)
			delete(j.gaps, l.gap())
		}
	}
	return missing
}

func (f *Finder) judgeSettled(e *trace.Event) {
	j := &f.journeys
	for waiting := j.arrivals[e.Lane]; len(waiting) > 0 && e.LastTick() >= waiting[0].tick+settlingTicks; waiting = waiting[1:] {
		j.arrivals[e.Lane] = waiting[1:]
		for _, l := range j.end(waiting[0]) {
			j.judged[l.pairing()] = true
			f.raiseLoss(e, l, fmt.Sprintf("It was not added again after %v.", waiting[0]), false)
		}
	}
}

// leave takes a disposal. An entity that goes within its first tick was only read, or its arrival has failed.
func (j *journeys) leave(e *trace.Event) {
	switch a := j.arrived[e.Entity]; {
	case a == nil:
	case e.Lane == a.lane && e.Tick == a.tick:
		j.end(a)
	default:
		j.cut(a)
	}
}

func (j *journeys) cut(a *arrival) {
	for _, l := range j.end(a) {
		if earlier := j.cutShort[l.pairing()]; earlier == nil || a.entity.Number < earlier.entity.Number {
			j.cutShort[l.pairing()] = a
		}
	}
}

func (f *Finder) findUnknownLosses(exit *trace.Event) {
	j := &f.journeys
	for _, a := range j.arrived {
		j.cut(a)
	}
	for _, l := range j.firstLosses {
		switch a := j.cutShort[l.pairing()]; {
		case j.judged[l.pairing()]:
		case a != nil:
			f.raiseLoss(exit, l, fmt.Sprintf("%v, and had none by its disposal or the end of the run. "+
				"That was within %d ticks, so it is unknown whether it is added again.", a, settlingTicks), true)
		case !j.savedAlone[l.entity.Type]:
			f.raiseLoss(exit, l, "No arrival was seen in this run, so it is unknown whether it is added again.", true)
		}
	}
}

func (f *Finder) raiseLoss(e *trace.Event, l *loss, verdict string, isUnsure bool) {
	// One line often saves every kind of entity, so it is the class that is offered for silencing.
	at := place{kind: lostOnSave, detail: l.parent.Type, method: l.entity.Type, otherMethod: l.save.Doer(), line: l.save.At}
	f.raise(e, at, l.entity, func(h *Hazard) {
		h.Lane, h.Tick, h.Unsure = l.save.Lane, l.save.Tick, isUnsure
		h.Message = fmt.Sprintf("%v was left out of %v by %v. It holds data, in %s. %s", l.entity, l.parent, l.save, l.data, verdict)
		if t := f.tree.Type(l.entity.Type); t != nil && t.Has("ISerializeToEntity") && f.tree.Rules().Profile == "et8" {
			h.Message += " Its class has ISerializeToEntity, but ET 8 gathers such parts only in BeginInit, which DBComponent.Save does not call: call that first."
		}
	})
}
