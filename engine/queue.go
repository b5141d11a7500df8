package engine

import (
	"iter"
	"slices"
)

// A queue is the order in which a pass visits entities. One that leaves is replaced by a
// tombstone until the queue is compacted.
type queue struct {
	// entries holds entities, tombstones and steps.
	entries []handle
	// visitors holds, by the number of a page, what the pass calls for the entries of that page.
	visitors []func(*World, handle)
	// edition changes when an entry leaves or moves.
	edition int
	// closed is the number of entries that the pass is to visit.
	closed int
	// pinned is set while a pass relies on the positions in the queue, which must then not
	// be compacted.
	pinned bool
	// hasSteps is set if the [queuedSteps] are among the entries.
	hasSteps bool
	// live counts the entities, and dead the tombstones.
	live, dead int
	// waste is the sum of dead over all passes since the queue was last compacted.
	waste int
	// madeAt is for the [Ring] policy. For each newcomer of this pass, it holds the
	// index of the entry that was being visited when the newcomer joined. The
	// newcomers wait at the tail, and compacting puts each behind that entry.
	madeAt  []int
	scratch []handle
}

const tombstone handle = 0

// isEntity is false for a tombstone and for a step, which have their handles in page 0.
func (h handle) isEntity() bool { return h >= pageSize }

func (w *World) enqueue(phase Phase, e Entity) {
	q := &w.queues[phase]
	if q.dead > q.live+pageSize && !q.pinned {
		w.compact(phase)
	}
	if e.page.places[phase] == nil {
		q.admitPage(e.page, phase)
	}
	q.entries = append(q.entries, e.handle())
	q.live++
	e.page.places[phase][uint8(e.tag)] = int32(len(q.entries))

	if p := &w.pass; p.active && p.phase == phase {
		p.recheck() // appending may have moved the entries
		if p.generation > 0 {
			p.laterNewcomers++
		}
		if w.policy.followsVisited && !w.policy.visitsNewcomers[phase] {
			q.madeAt = append(q.madeAt, p.at)
		}
	}
}

// admitPage prepares the queue of a phase for the first entity of a page.
func (q *queue) admitPage(p *page, phase Phase) {
	p.places[phase] = make([]int32, len(p.nodes))
	p.wholeIn[phase] = -1
	p.typ.joinedQueues |= 1 << phase
	for int(p.number) >= len(q.visitors) {
		q.visitors = append(q.visitors, nil)
	}
	q.visitors[p.number] = p.typ.data.visitorOf(p, phase)
}

// place returns the index of e in the queue of a phase, or -1 if it is not there.
func (e Entity) place(phase Phase) int {
	if places := e.page.places[phase]; int(uint8(e.tag)) < len(places) {
		return int(places[uint8(e.tag)]) - 1
	}
	return -1
}

// dequeue leaves a tombstone in e's place, if it has one.
func (w *World) dequeue(phase Phase, e Entity) {
	at := e.place(phase)
	if at < 0 {
		return
	}
	w.pinVisited() // its node may soon have another occupant
	q := &w.queues[phase]
	q.entries[at] = tombstone
	q.live--
	q.dead++
	q.edition++
	e.page.places[phase][uint8(e.tag)] = 0
}

// ordered yields the entries, tombstones too, in the order that they will have once the queue is
// compacted. They come in stretches, each with the index of its first entry. A newcomer
// that is to follow another entry is a stretch of its own, and is given that entry's index.
func (q *queue) ordered() iter.Seq2[int, []handle] {
	return func(yield func(int, []handle) bool) {
		from, firstNewcomer := 0, len(q.entries)-len(q.madeAt)
		for i, at := range q.madeAt {
			if !yield(from, q.entries[from:at+1]) || !yield(at, q.entries[firstNewcomer+i:][:1]) {
				return
			}
			from = at + 1
		}
		yield(from, q.entries[from:firstNewcomer])
	}
}

// compact rebuilds a queue without tombstones, and with every newcomer in place.
func (w *World) compact(phase Phase) {
	q := &w.queues[phase]
	keepsSteps, least := q.hasSteps && w.queuesSteps(), handle(pageSize)
	if keepsSteps {
		least = tombstone + 1
	}
	kept, count := slices.Grow(q.scratch[:0], len(q.entries))[:len(q.entries)], 0
	for _, stretch := range q.ordered() {
		for _, h := range stretch {
			// Each is written and most are counted, so that the loop has no branch to guess.
			kept[count] = h
			if h >= least {
				count++
			}
		}
	}
	kept = kept[:count]
	*q = queue{entries: kept, visitors: q.visitors, edition: q.edition, scratch: q.entries, madeAt: q.madeAt[:0], live: q.live, hasSteps: keepsSteps}
	w.notePlaces(phase)
}

// notePlaces must be called once entries have moved.
func (w *World) notePlaces(phase Phase) {
	w.queues[phase].edition++
	pages := w.pages
	for at, h := range w.queues[phase].entries {
		if h.isEntity() {
			pages[h>>pageBits].places[phase][uint8(h)] = int32(at + 1)
		}
	}
}

// Queued reports whether the entity is in the queue of a phase. For [Start],
// that means that it is still waiting for it.
func (tools EntityTools) Queued(phase Phase) bool {
	e := tools.entity
	return phase.Queued() && e.node() != nil && e.place(phase) >= 0
}

// QueueLen counts the entities in the queue of a phase.
func (tools Tools) QueueLen(phase Phase) int {
	if !phase.Queued() {
		return 0
	}
	return tools.world.queues[phase].live
}

// Queue yields a queue in order, and with each entity whether the pass under
// way is past it. The visited ones are ET's second queue. The world must not
// change during the loop.
func (tools Tools) Queue(phase Phase) iter.Seq2[Entity, bool] {
	w := tools.world
	return func(yield func(Entity, bool) bool) {
		if !phase.Queued() {
			return
		}
		p := &w.pass
		for first, stretch := range w.queues[phase].ordered() {
			for i, h := range stretch {
				visited := p.active && p.phase == phase && first+i <= p.at
				if h.isEntity() && !yield(w.ref(h), visited) {
					return
				}
			}
		}
	}
}
