package engine

import "iter"

// A queue is the order in which a pass visits entities: a list of runs, each a
// stretch of one type's lane. Visiting a run needs no look-up per entity.
type queue struct {
	runs []run
	// closed counts the runs that newcomers may no longer lengthen.
	closed int
	// pinned is set while a pass relies on the positions, so nothing is compacted.
	pinned     bool
	live, dead int
	// waste counts the tombstones and needless runs that passes have stepped over.
	waste int
	// anchors holds, for each newcomer that is to follow the entity that made
	// it, that entity's position. The newcomers wait at the tail meanwhile.
	anchors []position
	scratch []handle
}

type run struct {
	lane     *lane
	from, to int32
}

type position struct{ run, at int }

// A lane holds the entities of one type in one queue, in queue order.
type lane struct {
	sweep   sweeper
	typ     *Type
	handles []handle // 0 is a tombstone
	places  []int32  // by slot: 1 + the index in handles, or 0 if not queued
	live    int
}

// A sweeper visits part of a lane until the pass needs attention.
type sweeper interface {
	sweep(w *World, from, to int32)
}

func (w *World) enqueue(phase Phase, e Entity) {
	q, t := &w.queues[phase], e.page.typ
	if q.dead > q.live+pageSize && !q.pinned {
		w.compact(phase)
	}
	q.push(&t.lanes[phase], e)
	t.data.enqueue(phase, e)
	t.lined = true

	if p := &w.pass; p.active && p.phase == phase {
		p.attention = true // the lane may have moved in memory
		if p.generation > 0 {
			p.offspring++
		}
		if w.policy.followsVisited && !w.policy.feeds[phase] {
			q.anchors = append(q.anchors, position{p.run, p.at})
		}
	}
}

func (q *queue) push(l *lane, e Entity) {
	at := int32(len(l.handles))
	l.handles = append(l.handles, e.handle())
	for e.slot() >= len(l.places) {
		l.places = append(l.places, 0)
	}
	l.places[e.slot()] = at + 1
	l.live++
	q.live++

	last := len(q.runs) - 1
	if last >= 0 && q.runs[last].lane == l {
		if last >= q.closed {
			q.runs[last].to++
			return
		}
		q.dead++ // a run that compacting would merge
	}
	q.runs = append(q.runs, run{l, at, at + 1})
}

func (l *lane) place(e Entity) int {
	if slot := e.slot(); slot < len(l.places) {
		return int(l.places[slot]) - 1
	}
	return -1
}

// dequeue leaves a tombstone in e's place, if it has one.
func (w *World) dequeue(phase Phase, e Entity) {
	q, t := &w.queues[phase], e.page.typ
	l := &t.lanes[phase]
	at := l.place(e)
	if at < 0 {
		return
	}
	if p := &w.pass; p.active && p.phase == phase && p.at == at && q.runs[p.run].lane == l {
		p.departed = e
	}
	l.handles[at] = 0
	l.places[e.slot()] = 0
	t.data.dequeue(phase, at)
	l.live--
	q.live--
	q.dead++
}

// entries yields the handles in runs[from:to] with their positions, tombstones too.
func (q *queue) entries(from, to int) iter.Seq2[position, handle] {
	return func(yield func(position, handle) bool) {
		for i := from; i < to; i++ {
			r := q.runs[i]
			for at := r.from; at < r.to; at++ {
				if !yield(position{i, int(at)}, r.lane.handles[at]) {
					return
				}
			}
		}
	}
}

// ordered yields the live entries with each anchored newcomer in its lasting
// place, where it has the position of its anchor.
func (q *queue) ordered() iter.Seq2[position, handle] {
	return func(yield func(position, handle) bool) {
		end, anchors := len(q.runs), q.anchors
		var newcomers []handle
		if len(anchors) > 0 {
			for _, h := range q.entries(q.closed, end) {
				newcomers = append(newcomers, h)
			}
			end = q.closed
		}
		for at, h := range q.entries(0, end) {
			if h != 0 && !yield(at, h) {
				return
			}
			for len(anchors) > 0 && anchors[0] == at {
				if newcomers[0] != 0 && !yield(at, newcomers[0]) {
					return
				}
				anchors = anchors[1:]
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
	var lanes []*lane
	for _, r := range q.runs {
		if r.from == 0 {
			r.lane.handles = r.lane.handles[:0]
			r.lane.live = 0
			lanes = append(lanes, r.lane)
		}
	}
	*q = queue{runs: q.runs[:0], anchors: q.anchors[:0], scratch: order}
	for _, h := range order {
		e := w.ref(h)
		q.push(&e.page.typ.lanes[phase], e)
	}
	for _, l := range lanes {
		l.typ.data.relist(phase)
	}
}

// Queued reports whether the entity is in the queue of a phase. For [Start],
// that means that it is still waiting for it.
func (tools EntityTools) Queued(phase Phase) bool {
	e := tools.entity
	if !phase.Queued() || e.page == nil {
		return false
	}
	l := &e.page.typ.lanes[phase]
	return l.live > 0 && e.node() != nil && l.place(e) >= 0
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
			visited := p.active && p.phase == phase && (at.run < p.run || at.run == p.run && at.at <= p.at)
			if !yield(w.ref(h), visited) {
				return
			}
		}
	}
}
