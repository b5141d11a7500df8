package engine

// sweep visits the entries after the one last visited, to the end or to a [pass.recheck].
func (w *World) sweep() {
	// Looking for a stretch after every entry would slow down a queue of interleaved types.
	const looksForStretchEvery = 32
	p := &w.pass
	for at := p.at + 1; uint(at) < uint(len(p.entries)); at++ {
		h := p.entries[at]
		p.at = at
		p.visiting = h
		p.visitors[h>>pageBits](w, h)
		if at%looksForStretchEvery == 0 {
			w.visitStretches()
			at = p.at
		}
	}
}

func (c *Class[T]) visitorOf(p *page, phase Phase) func(*World, handle) {
	data, visit := c.pages[p.local], c.visitors[phase]
	return func(w *World, h handle) { visit(w, &data[uint8(h)]) }
}

// visitStretches goes on for as long as the next entities come in stretches from one page, as those of one
// type mostly do. A loop that knows the type spares each of them a call.
func (w *World) visitStretches() {
	for p := &w.pass; p.at+2 < len(p.entries); {
		h := p.entries[p.at+1]
		if !h.isEntity() || p.entries[p.at+2]>>pageBits != h>>pageBits {
			return
		}
		page := w.pageOf(h)
		page.typ.data.visitStretch(page)
	}
}

// visitStretch has two loops, since the one that need not read the queue is a fifth faster.
func (c *Class[T]) visitStretch(p *page) {
	pass := &c.world.pass
	data, visit, entries := c.pages[p.local], c.visitors[pass.phase], pass.entries[pass.at+1:]
	if c.world.queues[pass.phase].listsWhole(p, pass.phase, entries) {
		visitAll(c.world, data, p.first(), visit)
	} else {
		visitListed(c.world, data, p.first(), entries, visit)
	}
}

// listsWhole reports whether some of the queue's entries start with all the entities of a page, in order.
func (q *queue) listsWhole(p *page, phase Phase, entries []handle) bool {
	if len(entries) < len(p.nodes) || entries[0] != p.first() {
		return false
	}
	if p.wholeIn[phase] == q.edition {
		return true
	}
	for i, h := range entries[:len(p.nodes)] {
		if h != p.first()+handle(i) {
			return false
		}
	}
	p.wholeIn[phase] = q.edition
	return true
}

func visitAll[T any](w *World, data []T, first handle, visit func(*World, *T)) {
	for i := range data {
		w.pass.at++
		w.pass.visiting = first + handle(i)
		visit(w, &data[i])
		if w.pass.mustRecheck() {
			return
		}
	}
}

// visitListed stops at the first entry that is of another page.
func visitListed[T any](w *World, data []T, first handle, entries []handle, visit func(*World, *T)) {
	for _, h := range entries {
		if uint(h-first) >= uint(len(data)) {
			return
		}
		w.pass.at++
		w.pass.visiting = h
		visit(w, &data[h-first])
		if w.pass.mustRecheck() {
			return
		}
	}
}

// visitor returns what a pass calls for each entity of a type with those systems. If a
// system panics, the pass itself recovers, and calls the rest.
func visitor[T any](w *World, phase Phase, systems []bound[T]) func(*World, *T) {
	visit := plainVisitor(systems, 0)
	if w.hooks.any {
		visit = observedVisitor(systems)
	}
	if phase != Start && !w.awaitingStart && len(systems) > 0 {
		return visit
	}
	return func(w *World, data *T) {
		if w.filterVisit(w.visited(), phase) {
			visit(w, data)
		}
	}
}

// plainVisitor calls the systems from the one with that index on.
func plainVisitor[T any](systems []bound[T], first int) func(*World, *T) {
	switch len(systems) - first {
	case 0:
		return func(*World, *T) {}
	case 1:
		return systems[first].fn
	}
	system, rest := systems[first].fn, plainVisitor(systems, first+1)
	return func(w *World, data *T) {
		system(w, data)
		if w.halt == nil {
			w.pass.system++
			rest(w, data)
			w.pass.system--
		}
	}
}

// observedVisitor is not inlined for the same reason as [Class.callerOf].
//
//go:noinline
func observedVisitor[T any](systems []bound[T]) func(*World, *T) {
	return func(w *World, data *T) {
		e := w.visited()
		for i := range systems {
			w.pass.system = i
			if w.enter(systems[i].system, e) {
				systems[i].fn(w, data)
				w.pop()
			}
		}
		w.pass.system = 0
	}
}

// filterVisit reports whether the pass is to call e's systems, which it must not while e
// still waits for start. It takes e out of the start queue, since start is called only
// once, and out of a queue for which its type no longer has a system.
func (w *World) filterVisit(e Entity, phase Phase) bool {
	if phase == Start || len(e.page.typ.systems[phase]) == 0 {
		w.dequeue(phase, e)
		if w.hooks.any {
			w.selfDepth = -1 // no system has begun yet
			w.notify(Notice{Kind: Dequeued, Entity: e, Phase: phase})
			w.selfDepth = 0
		}
	}
	return !w.awaitingStart || !e.Tools().Queued(Start)
}
