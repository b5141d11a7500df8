package hazard

import (
	"slices"

	"github.com/etctl/etctl/engine/trace"
)

// mostDepartures bounds the saves of one type that wait for an arrival, which for most never comes.
// It is by type, so that one which is saved all the time does not push out the others.
const mostDepartures = 10_000

// A departure is a save that has left something behind.
type departure struct {
	of     identity
	losses []*loss
}

// departures holds the last departure of each entity, as long as that is among the latest of its type.
type departures struct {
	last   map[identity]*departure
	latest map[string]*trace.Ring[*departure]
}

func newDepartures() departures {
	return departures{last: map[identity]*departure{}, latest: map[string]*trace.Ring[*departure]{}}
}

func (d *departures) add(saved identity, l *loss) {
	if d.last[saved] == nil {
		d.begin(saved)
	}
	d.last[saved].losses = append(d.last[saved].losses, l)
}

func (d *departures) begin(saved identity) {
	latest := d.latest[saved.typeName]
	if latest == nil {
		latest = &trace.Ring[*departure]{}
		latest.Resize(mostDepartures)
		d.latest[saved.typeName] = latest
	}
	slot := latest.Next()
	if oldest := *slot; oldest != nil && d.last[oldest.of] == oldest {
		delete(d.last, oldest.of)
	}
	*slot = &departure{of: saved}
	d.last[saved] = *slot
}

// take forgets an entity's departure, and gives its losses.
func (d *departures) take(saved identity) []*loss {
	taken := d.last[saved]
	if taken == nil {
		return nil
	}
	delete(d.last, saved)
	return taken.losses
}

// takeBack says that a part of a saved entity is not lost after all.
func (d *departures) takeBack(saved identity, part trace.Who) {
	if last := d.last[saved]; last != nil {
		last.losses = slices.DeleteFunc(last.losses, func(l *loss) bool { return l.entity == part })
	}
}
