package trace

import (
	"bytes"
	"iter"
	"math"
	"slices"
)

// A Filter selects records.
type Filter struct {
	From, To int64 // ticks
	// Each of the others selects all if it is zero.
	Lane    Lane
	Subject string
	Entity  Who
	Phases  []Phase
	Kinds   []Kind
	// OfEntities leaves out the records that have no entity, but for the calls of coroutines.
	OfEntities bool
}

// AllTicks is a filter that selects everything.
func AllTicks() Filter { return Filter{To: math.MaxInt64} }

// passes leaves the tick to the caller, so that its answer holds for every repeat of a call.
func (f *Filter) passes(r *Event) bool {
	isOfCall := r.System != nil && (r.Kind == Call || r.Kind == Error || r.Kind == Hazard)
	return (f.Kinds == nil || slices.Contains(f.Kinds, r.Kind)) &&
		(f.Lane == Lane{} || r.Lane == f.Lane) &&
		(f.Subject == "" || r.Subject() == f.Subject || isOfCall && r.Kind != Hazard && r.System.Subject == f.Subject) &&
		(f.Entity.IsNobody() || r.Entity == f.Entity) &&
		(f.Phases == nil || isOfCall && slices.Contains(f.Phases, r.System.Phase)) &&
		(!f.OfEntities || !r.Entity.IsNobody() || r.Kind == Call && r.System.Phase == Coroutine)
}

// A stretch is a kept record, or the ticks of a kept fold, as far as a filter selects anything of it.
type stretch struct {
	// kept is its place in the ring, and seq the number of its first record.
	kept, seq int64
	event     *Event
	// It has so many selected records in each of so many ticks, from tick on.
	perTick, ticks, tick int64
	// selected holds, for each call of a fold's tick, 1 if the filter passes it.
	selected []byte
}

// stretches goes through all that is kept without unfolding it.
func (h *History) stretches(f Filter) iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		var calls Unfolder[byte]
		seq := h.Forgotten() + 1
		for kept, e := range h.records.oldestFirst() {
			s := stretch{kept: kept, seq: seq, event: e, ticks: 1, tick: e.Tick}
			if e.IsFold() {
				seq += e.FoldedCalls()
				s.selectOfFold(&f, calls.AddFold(e))
			} else {
				seq++
				s.selectRecord(&f, &calls)
			}
			if s.perTick > 0 && !yield(s) {
				return
			}
		}
	}
}

func (s *stretch) selectRecord(f *Filter, calls *Unfolder[byte]) {
	var passes byte
	if f.passes(s.event) {
		passes = 1
	}
	if s.event.IsFoldable() {
		calls.AddCall(s.event, passes)
	}
	if f.From <= s.tick && s.tick <= f.To {
		s.perTick = int64(passes)
	}
}

func (s *stretch) selectOfFold(f *Filter, selected []byte) {
	first, last := max(s.tick, f.From), min(s.tick+s.event.FoldedTicks()-1, f.To)
	if first > last {
		return
	}
	s.seq += (first - s.tick) * int64(len(selected))
	s.tick, s.ticks = first, last-first+1
	s.selected, s.perTick = selected, int64(bytes.Count(selected, []byte{1}))
}

// Count counts the kept records that a filter selects.
func (h *History) Count(f Filter) (count int64) {
	for s := range h.stretches(f) {
		count += s.perTick * s.ticks
	}
	return count
}

// LastTicks lists the last so many ticks that have a selected record, and counts the earlier ones.
func (h *History) LastTicks(f Filter, most int) (ticks []int64, earlier int64) {
	var count int64
	for s := range h.stretches(f) {
		first, end := s.tick, s.tick+s.ticks
		if len(ticks) > 0 {
			first = max(first, ticks[len(ticks)-1]+1)
		}
		count += max(end-first, 0)
		for tick := max(first, end-int64(most)); tick < end; tick++ {
			ticks = append(ticks, tick)
		}
		ticks = ticks[max(len(ticks)-most, 0):]
	}
	return ticks, count - int64(len(ticks))
}

// Select yields the kept records that a filter selects, with their numbers, but
// for the first so many. It unfolds only those that it yields. Only errors, hazards,
// publishes and some calls without an entity still have a [Detail].
func (h *History) Select(f Filter, skip int64) iter.Seq2[int64, Event] {
	return func(yield func(int64, Event) bool) {
		originals := originalCalls{records: &h.records}
		for s := range h.stretches(f) {
			skipped := min(skip, s.perTick*s.ticks)
			skip -= skipped
			switch {
			case skipped == s.perTick*s.ticks:
			case s.selected == nil:
				if !yield(s.seq, h.records.event(s.kept)) {
					return
				}
			case !s.unfold(originals.of(s.kept), &h.records, skipped, yield):
				return
			}
		}
	}
}

// unfold yields the selected calls of a fold but for the first so many, and reports whether to go on.
func (s *stretch) unfold(originals []int32, records *recordLog, skip int64, yield func(int64, Event) bool) bool {
	firstTick := skip / s.perTick
	skip %= s.perTick
	for tick := firstTick; tick < s.ticks; tick++ {
		for i, selected := range s.selected {
			if selected == 0 {
				continue
			}
			if skip > 0 {
				skip--
				continue
			}
			call := records.event(int64(originals[i]))
			call.Tick = s.tick + tick
			if !yield(s.seq+tick*int64(len(originals))+int64(i), call) {
				return false
			}
		}
	}
	return true
}

// originalCalls finds the records that folded calls repeat. It goes only as far as it is asked to.
type originalCalls struct {
	records *recordLog
	calls   Unfolder[int32]
	seen    int64
}

// of takes the place of a fold in the ring, which must be later than any before.
func (o *originalCalls) of(fold int64) (originals []int32) {
	for o.seen < fold {
		o.seen++
		if e := o.records.event(o.seen); e.IsFold() {
			originals = o.calls.AddFold(&e)
		} else if e.IsFoldable() {
			o.calls.AddCall(&e, int32(o.seen))
		}
	}
	return originals
}

// LastLane is that of the last record of an entity that is not folded.
func (h *History) LastLane(who Who) Lane {
	for e := range h.records.newestFirst() {
		if e.Entity == who {
			return e.Lane
		}
	}
	return Lane{}
}

// LastVisit is a lane's last call by a pass that is not folded. It is zero if none is kept.
func (h *History) LastVisit(lane Lane) OpenCall {
	for e := range h.records.newestFirst() {
		if e.Lane == lane && e.IsFoldable() && e.System.Phase.Queued() {
			return OpenCall{e.System, e.Entity}
		}
	}
	return OpenCall{}
}
