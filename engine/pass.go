package engine

// A pass is the cursor of the queue being visited.
type pass struct {
	at int // in the lane of the current run
	// attention is the one flag checked after each visit. Whatever changes the
	// queue, disposes an entity or halts the world sets it.
	attention bool
	active    bool
	phase     Phase
	run       int
	// departed is the entity being visited, once it has left the queue.
	departed Entity
	// generation is 0 among those who began the pass, 1 among their newcomers...
	generation int
	offspring  int // newcomers made by newcomers
}

// Tick runs one frame: the callbacks that are due, then the start, update and
// late_update passes. Failing systems are reported and do not end it. It
// returns the first halt, such as a [LimitError] that cut a pass.
func (w *World) Tick() error {
	if w.busy() {
		return ErrBusy
	}
	w.collectMail()
	w.tick++
	w.ticking = true
	w.holds++
	w.ids.expire()
	w.notify(Notice{Kind: TickBegan})

	w.runCallbacks()
	cut := w.endCut(nil)
	if w.policy.closesAtStart {
		for phase := Start; phase <= LateUpdate; phase++ {
			w.queues[phase].close()
		}
	}
	for phase := Start; phase <= LateUpdate; phase++ {
		w.runPass(phase)
		if phase == Start && w.halt != nil && w.policy.closesAtStart {
			w.awaitingStart = true
			w.bindAll()
		}
		cut = w.endCut(cut)
	}
	if w.awaitingStart {
		w.awaitingStart = false
		w.bindAll()
	}

	w.notify(Notice{Kind: TickEnded})
	w.ticking = false
	if halt := w.release(); halt != nil {
		return halt
	}
	return cut
}

// endCut lifts a halt that was to cut one pass only, and returns the first such.
func (w *World) endCut(first error) error {
	if isLimit(w.halt) {
		err := w.resume()
		if first == nil {
			return err
		}
	}
	return first
}

// close ends the queue, for the coming pass, where it stands now.
func (q *queue) close() {
	q.closed = len(q.runs)
	q.pinned = true
}

func (w *World) runPass(phase Phase) {
	q, p := &w.queues[phase], &w.pass
	if q.live > 0 && w.halt == nil {
		if !q.pinned {
			q.close()
		}
		*p = pass{active: true, phase: phase, at: -1}
		w.notify(Notice{Kind: PassBegan, Phase: phase})
		w.visitClosed(q)
		for w.halt == nil && w.policy.feeds[phase] && q.closed < len(q.runs) {
			q.close()
			p.generation++
			w.visitClosed(q)
		}
		*p = pass{}
		w.notify(Notice{Kind: PassEnded, Phase: phase})
	}
	// Compacting costs about one pass, so do it once as much has been wasted.
	q.waste += q.dead
	if len(q.anchors) > 0 || q.waste > q.live {
		w.compact(phase)
	}
	q.closed = 0
	q.pinned = false
}

// visitClosed visits the closed runs from the cursor on.
func (w *World) visitClosed(q *queue) {
	p := &w.pass
	for w.halt == nil && p.run < q.closed {
		p.attention = false
		p.departed = Entity{}
		w.sweepRuns(q)
		w.settle()
	}
}

// sweepRuns goes on after the cursor until the runs end, the pass needs
// attention, or a directly called system panics.
func (w *World) sweepRuns(q *queue) {
	p := &w.pass
	if !w.hooks.any {
		w.calls = append(w.calls, Call{}) // see callAt
	}
	defer func() {
		if value := recover(); value != nil {
			w.rescue(value)
		}
		w.calls = w.calls[:0]
	}()
	runs := q.runs[:q.closed]
	for i := p.run; i < len(runs); i++ {
		r := runs[i]
		if p.at >= 0 && i == p.run {
			r.from = int32(p.at + 1)
		}
		p.run = i
		r.lane.sweep.sweep(w, r.from, r.to)
		if p.attention {
			return
		}
	}
	p.run = len(runs)
	p.at = -1
}

// callsDirectly reports whether a pass may call a type's only system with nothing around it.
func (w *World) callsDirectly(phase Phase) bool { return !w.hooks.any && !w.screens(phase) }

// visitor returns what a pass calls for each entity of a type that it cannot call directly.
func visitor[T any](w *World, l *lane, phase Phase) func(*World, *T) {
	systems := l.typ.bound[phase]
	screens := w.screens(phase) || len(systems) == 0
	return func(w *World, _ *T) {
		e, blank := w.ref(l.handles[w.pass.at]), len(w.calls) > 0
		if screens && !w.screen(e, phase) {
			return
		}
		w.calls = w.calls[:0]
		for _, b := range systems {
			w.invoke(b, e)
		}
		if blank {
			w.calls = append(w.calls, Call{})
		}
	}
}

// screens reports whether a pass must ask [World.screen] about each entity.
func (w *World) screens(phase Phase) bool { return phase == Start || w.awaitingStart }

// screen takes e out of a queue in which it has no more business, and reports
// whether its systems are to run.
func (w *World) screen(e Entity, phase Phase) bool {
	if phase == Start || len(e.page.typ.systems[phase]) == 0 {
		w.dequeue(phase, e)
		w.pass.departed = Entity{}
		if w.hooks.any {
			w.notify(Notice{Kind: Dequeued, Entity: e, Phase: phase})
		}
	}
	return !w.awaitingStart || !e.Tools().Queued(Start)
}

// visited is the entity at the cursor.
func (w *World) visited() Entity {
	p := &w.pass
	if !p.departed.IsZero() {
		return p.departed
	}
	return w.ref(w.queues[p.phase].runs[p.run].lane.handles[p.at])
}

// admitToPass checks one more newcomer, made by a newcomer, against the limits.
func (w *World) admitToPass() error {
	switch p, limits := &w.pass, &w.options.Limits; {
	case p.generation >= limits.Generations:
		return w.exceed(LimitGenerations, limits.Generations)
	case p.offspring >= limits.Newcomers:
		return w.exceed(LimitNewcomers, limits.Newcomers)
	}
	return nil
}

// A Pass describes the pass under way.
type Pass struct {
	Phase Phase
	// Generation is 0 among the entities that began the pass, 1 among their
	// newcomers, and so on.
	Generation int
}

// Pass reports on the pass under way, if there is one.
func (tools Tools) Pass() (Pass, bool) {
	p := &tools.world.pass
	return Pass{p.phase, p.generation}, p.active
}
