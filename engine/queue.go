package engine

import "iter"

// A queue is the order in which a pass visits entities. It is a list of stretches, each
// of consecutive entities of one type, so that a pass looks up the type's systems once
// for a stretch and not for each entity. An entity that leaves is replaced by a
// tombstone until the queue is compacted.
type queue struct {
	stretches []stretch
	// closed is the number of stretches that the pass is to visit. Newcomers are not added
	// to those.
	closed int
	// pinned is set while a pass relies on the positions in the queue, which must then not
	// be compacted.
	pinned bool
	// hasSteps is set if the [queuedSteps] are among the stretches.
	hasSteps bool
	// live counts the entities. Dead counts what compacting would remove: tombstones, and
	// stretches that could be merged.
	live, dead int
	// waste is the sum of dead over all passes since the queue was last compacted.
	waste int
	// madeAt is for the [Ring] policy. For each newcomer of this pass, it holds the
	// position of the entity that was being visited when the newcomer joined. The
	// newcomers wait at the tail, and compacting puts each behind that position.
	madeAt  []position
	scratch []handle
}

// A stretch is a part of a queue whose entities all have one type: those from one index
// of that type's queue up to another.
type stretch struct {
	queue    *typeQueue
	from, to int32
}

// A position is the index of a stretch, and an index in that stretch's typeQueue.
type position struct{ stretch, at int }

// A typeQueue holds the entities of one type in one queue, in queue order.
type typeQueue struct {
	sweeper sweeper
	typ     *Type
	handles []handle // 0 is a tombstone
	places  []int32  // by slot: 1 + the index in handles, or 0 if not queued
	live    int
}

// A sweeper visits the entities of a typeQueue from one index up to another. It stops
// early once pass.mustRecheck is set.
type sweeper interface {
	sweep(w *World, from, to int32)
}

func (w *World) enqueue(phase Phase, e Entity) {
	q, t := &w.queues[phase], e.page.typ
	if q.dead > q.live+pageSize && !q.pinned {
		w.compact(phase)
	}
	q.push(&t.queues[phase], e)
	t.data.enqueue(phase, e)
	t.everQueued = true

	if p := &w.pass; p.active && p.phase == phase {
		p.mustRecheck = true // appending may have moved the slice that the pass is reading
		if p.generation > 0 {
			p.laterNewcomers++
		}
		if w.policy.followsVisited && !w.policy.visitsNewcomers[phase] {
			q.madeAt = append(q.madeAt, position{p.stretch, p.at})
		}
	}
}

func (q *queue) push(tq *typeQueue, e Entity) {
	at := int32(len(tq.handles))
	tq.handles = append(tq.handles, e.handle())
	for e.slot() >= len(tq.places) {
		tq.places = append(tq.places, 0)
	}
	tq.places[e.slot()] = at + 1
	tq.live++
	q.live++

	last := len(q.stretches) - 1
	if last >= 0 && q.stretches[last].queue == tq {
		if last >= q.closed {
			q.stretches[last].to++
			return
		}
		q.dead++ // compacting would merge the new stretch with the last one
	}
	q.stretches = append(q.stretches, stretch{tq, at, at + 1})
}

// place returns the index of e in handles, or -1 if it is not queued.
func (tq *typeQueue) place(e Entity) int {
	if slot := e.slot(); slot < len(tq.places) {
		return int(tq.places[slot]) - 1
	}
	return -1
}

// dequeue leaves a tombstone in e's place, if it has one.
func (w *World) dequeue(phase Phase, e Entity) {
	q, t := &w.queues[phase], e.page.typ
	tq := &t.queues[phase]
	at := tq.place(e)
	if at < 0 {
		return
	}
	if p := &w.pass; p.active && p.phase == phase && p.at == at && q.stretches[p.stretch].queue == tq {
		p.dequeued = e
	}
	tq.handles[at] = 0
	tq.places[e.slot()] = 0
	t.data.dequeue(phase, at)
	tq.live--
	q.live--
	q.dead++
}

// entries yields the handles in stretches[from:to] with their positions, tombstones too.
func (q *queue) entries(from, to int) iter.Seq2[position, handle] {
	return func(yield func(position, handle) bool) {
		for i := from; i < to; i++ {
			s := q.stretches[i]
			for at := s.from; at < s.to; at++ {
				if !yield(position{i, int(at)}, s.queue.handles[at]) {
					return
				}
			}
		}
	}
}

// ordered yields the live entries in the order that they will have once the queue is
// compacted. A newcomer that is to follow another entity is given that entity's
// position.
func (q *queue) ordered() iter.Seq2[position, handle] {
	return func(yield func(position, handle) bool) {
		end, madeAt := len(q.stretches), q.madeAt
		var newcomers []handle
		if len(madeAt) > 0 {
			for _, h := range q.entries(q.closed, end) {
				newcomers = append(newcomers, h)
			}
			end = q.closed
		}
		for at, h := range q.entries(0, end) {
			if h != 0 && !yield(at, h) {
				return
			}
			for len(madeAt) > 0 && madeAt[0] == at {
				if newcomers[0] != 0 && !yield(at, newcomers[0]) {
					return
				}
				madeAt = madeAt[1:]
				newcomers = newcomers[1:]
			}
		}
	}
}

// compact rebuilds a queue without tombstones, and with every newcomer in place.
func (w *World) compact(phase Phase) {
	q := &w.queues[phase]
	order := q.scratch[:0]
	for _, h := range q.ordered() {
		order = append(order, h)
	}
	var typeQueues []*typeQueue
	for _, s := range q.stretches {
		if s.from == 0 && s.queue.typ != nil {
			s.queue.handles = s.queue.handles[:0]
			s.queue.live = 0
			typeQueues = append(typeQueues, s.queue)
		}
	}
	*q = queue{stretches: q.stretches[:0], madeAt: q.madeAt[:0], scratch: order, hasSteps: q.hasSteps && w.queuesSteps()}
	for _, h := range order {
		if !h.isStep() {
			e := w.ref(h)
			q.push(&e.page.typ.queues[phase], e)
		} else if q.hasSteps {
			q.stretches = append(q.stretches, stretchOf(Step(h)))
		}
	}
	for _, tq := range typeQueues {
		tq.typ.data.reorderQueue(phase)
	}
}

// Queued reports whether the entity is in the queue of a phase. For [Start],
// that means that it is still waiting for it.
func (tools EntityTools) Queued(phase Phase) bool {
	e := tools.entity
	if !phase.Queued() || e.page == nil {
		return false
	}
	tq := &e.page.typ.queues[phase]
	return tq.live > 0 && e.node() != nil && tq.place(e) >= 0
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
		for at, h := range w.queues[phase].ordered() {
			visited := p.active && p.phase == phase && (at.stretch < p.stretch || at.stretch == p.stretch && at.at <= p.at)
			if !h.isStep() && !yield(w.ref(h), visited) {
				return
			}
		}
	}
}
