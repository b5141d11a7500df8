package trace

import (
	"iter"

	"github.com/etctl/etctl/engine/value"
)

// A recordLog keeps the last records and folds, which are numbered from 1.
//
// A running script starts many collections a second, and each would have to look through all
// the records. So a record holds numbers in place of pointers, and the collector passes over it.
type recordLog struct {
	Ring[record]
	// details holds those of the few records that have one. It is only as large as they need.
	details Ring[keptDetail]
	types   value.Names
	systems systemNumbers
}

// A record is an [Event] as it is kept.
type record struct {
	tick, entity int64
	// detail is its number among the details, or 0 if it has none.
	detail                    int64
	entityType, system        int32
	depth, lane               int32
	kind                      Kind
	state                     State
	inTick, paused, laneFiber bool
}

// ofSubject is the entityType of a record whose entity has the type that its system is for, as those of nearly all calls do.
const ofSubject = -1

// A keptDetail is either whole, or else that of a call.
type keptDetail struct {
	record int64
	whole  *Detail
	call   callDetail
}

// A callDetail is the little that a call keeps of its [Detail]: the pending of what has waited,
// or the scene and the values of a handler. The zero callDetail stands for none.
type callDetail struct {
	pending *Pending
	scene   Who
	values  []value.Named
}

func (c *callDetail) isEmpty() bool {
	return c.pending == nil && c.scene.Number == 0 && len(c.values) == 0
}

func (c *callDetail) expanded() *Detail {
	return &Detail{Pending: c.pending, Other: c.scene, Values: c.values}
}

// add keeps e without its detail.
func (l *recordLog) add(e *Event) {
	system := l.systems.add(e.System)
	entityType := ofSubject
	if e.System == nil || e.Entity.Type != e.System.Subject {
		entityType = l.types.Add(e.Entity.Type)
	}
	kept := l.Next()
	kept.tick = e.Tick
	kept.entity = e.Entity.Number
	kept.detail = 0
	kept.entityType = int32(entityType)
	kept.system = system
	kept.depth = e.Depth
	kept.lane = e.Lane.ID
	kept.kind = e.Kind
	kept.state = e.State
	kept.inTick = e.InTick
	kept.paused = e.WhilePaused
	kept.laneFiber = e.Lane.Fiber
}

// addDetail returns the empty place for the detail of the last record.
func (l *recordLog) addDetail() *keptDetail {
	const fewest = 16
	details := &l.details
	if details.full() && !l.oldestDetailIsSpare() {
		details.Resize(max(2*details.capacity, fewest))
	}
	kept := details.Next()
	*kept = keptDetail{record: l.count}
	l.at(l.count).detail = details.count
	return kept
}

// oldestDetailIsSpare reports whether there is one, and its record has been forgotten.
func (l *recordLog) oldestDetailIsSpare() bool {
	for _, oldest := range l.details.after(0) {
		return oldest.record <= l.forgotten()
	}
	return false
}

func (l *recordLog) resize(capacity int) {
	l.Resize(capacity)
	l.details.Resize(min(l.details.capacity, capacity))
}

// read sets e to a kept record. It leaves out the detail of a call, which would have to be allocated.
func (l *recordLog) read(kept *record, e *Event) {
	e.Kind = kept.kind
	e.InTick = kept.inTick
	e.WhilePaused = kept.paused
	e.State = kept.state
	e.Depth = kept.depth
	e.Lane = Lane{kept.lane, kept.laneFiber}
	e.Tick = kept.tick
	e.System = l.systems.system(kept.system)
	if kept.entityType == ofSubject {
		e.Entity = Who{e.System.Subject, kept.entity}
	} else {
		e.Entity = Who{l.types.Name(int(kept.entityType)), kept.entity}
	}
	e.Detail = nil
	if kept.detail != 0 {
		e.Detail = l.details.at(kept.detail).whole
	}
}

// event is the record with that number, and with any detail that it has.
func (l *recordLog) event(number int64) (e Event) {
	kept := l.at(number)
	l.read(kept, &e)
	if kept.detail != 0 && e.Detail == nil {
		e.Detail = l.details.at(kept.detail).call.expanded()
	}
	return e
}

// oldestFirst yields the records with their numbers, as [recordLog.read] gives them. Each is good only until the next.
func (l *recordLog) oldestFirst() iter.Seq2[int64, *Event] {
	return func(yield func(int64, *Event) bool) {
		var e Event
		for number, kept := range l.after(0) {
			l.read(kept, &e)
			if !yield(number, &e) {
				return
			}
		}
	}
}

// newestFirst is [recordLog.oldestFirst] backward, and without the numbers.
func (l *recordLog) newestFirst() iter.Seq[*Event] {
	return func(yield func(*Event) bool) {
		var e Event
		for kept := range l.Backward() {
			l.read(kept, &e)
			if !yield(&e) {
				return
			}
		}
	}
}

// systemNumbers lets a number stand for a system, and 0 for nil. A system's own number will not do,
// since a damaged file may give one to several.
type systemNumbers struct {
	systems []*System // from number 1 on
	numbers map[*System]int32
	// recent holds, by the low bits of their own numbers, the systems that were last added.
	recent [256]numberedSystem
}

type numberedSystem struct {
	system *System
	number int32
}

// add returns the number of a system, which is the next one if the system is new.
func (n *systemNumbers) add(s *System) int32 {
	if s == nil {
		return 0
	}
	recent := &n.recent[uint8(s.Number)]
	if recent.system != s {
		n.makeRecent(s)
	}
	return recent.number
}

func (n *systemNumbers) makeRecent(s *System) {
	if n.numbers == nil {
		n.numbers = map[*System]int32{}
	}
	if n.numbers[s] == 0 {
		n.systems = append(n.systems, s)
		n.numbers[s] = int32(len(n.systems))
	}
	n.recent[uint8(s.Number)] = numberedSystem{s, n.numbers[s]}
}

func (n *systemNumbers) system(number int32) *System {
	if number == 0 {
		return nil
	}
	return n.systems[number-1]
}
