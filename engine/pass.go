package engine

// A pass is the state of the visit to one queue that is under way.
type pass struct {
	// at is the index, in the typeQueue of the current stretch, of the entity being
	// visited. It is -1 before the first visit.
	at int
	// mustRecheck ends the inner loop after the present visit, so that the pass looks at
	// the queue and the world afresh. Whatever changes the queue or the observers,
	// disposes an entity or halts the world sets it. The loop checks nothing else.
	mustRecheck bool
	active      bool
	phase       Phase
	// stretch is the index of the current stretch in the queue.
	stretch int
	// dequeued is the entity being visited, if it has left the queue during its own visit
	// and so cannot be found there.
	dequeued Entity
	// generation is 0 while the pass visits the entities that began it, 1 while it visits
	// their newcomers, and so on.
	generation int
	// laterNewcomers counts the newcomers that other newcomers have made, for
	// [LimitNewcomers].
	laterNewcomers int
}

// Tick runs one frame: the callbacks that are due, then the start, update and
// late_update passes, with the steps of a [Scheduler] among them. Failing systems are reported and do not end it. It
// returns the first halt, such as a [LimitError] that cut a pass.
func (w *World) Tick() error {
	if w.busy() {
		return ErrBusy
	}
	w.collectInbox()
	w.tick++
	w.ticking = true
	w.operations++
	w.ids.expire()
	w.notify(Notice{Kind: TickBegan})

	limitErr := w.beginFrame()
	w.runCallbacks()
	limitErr = w.liftLimitHalt(limitErr)
	if w.policy.closesAtStart {
		for phase := Start; phase <= LateUpdate; phase++ {
			w.queues[phase].close()
		}
	}
	for phase := Start; phase <= LateUpdate; phase++ {
		if phase == Update {
			w.putStepsInQueue()
		}
		w.runPass(phase)
		if phase == Start && w.halt != nil && w.policy.closesAtStart {
			w.awaitingStart = true
			w.bindAll()
		}
		limitErr = w.liftLimitHalt(limitErr)
		if phase == Update && !w.stepRules().inUpdateQueue {
			limitErr = w.runStep(TimerStep, limitErr)
			limitErr = w.runStep(LockStep, limitErr)
		}
	}
	if w.awaitingStart {
		w.awaitingStart = false
		w.bindAll()
	}
	limitErr = w.endFrame(limitErr)

	w.notify(Notice{Kind: TickEnded})
	w.ticking = false
	if halt := w.endOperation(); halt != nil {
		return halt
	}
	return limitErr
}

// liftLimitHalt lifts the halt if it is a limit, since that ends only one pass. It
// returns the first limit of the tick: first if that is not nil, and otherwise this one.
func (w *World) liftLimitHalt(first error) error {
	if isLimit(w.halt) {
		err := w.liftHalt()
		if first == nil {
			return err
		}
	}
	return first
}

// close fixes the end of the queue for a pass. Entities that join later go into new
// stretches, which the pass does not visit unless the queue is closed again.
func (q *queue) close() {
	q.closed = len(q.stretches)
	q.pinned = true
}

func (w *World) runPass(phase Phase) {
	q, p := &w.queues[phase], &w.pass
	if (q.live > 0 || q.hasSteps) && w.halt == nil {
		if !q.pinned {
			q.close()
		}
		*p = pass{active: true, phase: phase, at: -1}
		w.notify(Notice{Kind: PassBegan, Phase: phase})
		w.visitClosed(q)
		for w.halt == nil && w.policy.visitsNewcomers[phase] && q.closed < len(q.stretches) {
			q.close()
			p.generation++
			w.visitClosed(q)
		}
		*p = pass{}
		w.notify(Notice{Kind: PassEnded, Phase: phase})
	}
	q.waste += q.dead
	// Compacting puts the newcomers in place. Otherwise it is only worth doing once the
	// passes have wasted about as much as it costs, which is one pass.
	if len(q.madeAt) > 0 || q.waste > q.live {
		w.compact(phase)
	}
	q.closed = 0
	q.pinned = false
}

// visitClosed visits the closed stretches, from where the pass stands.
func (w *World) visitClosed(q *queue) {
	p := &w.pass
	for w.halt == nil && p.stretch < q.closed {
		p.mustRecheck = false
		p.dequeued = Entity{}
		w.sweepStretches(q)
		w.releaseDisposed()
	}
}

// sweepStretches goes on after the entity last visited. It returns when the closed
// stretches end, mustRecheck is set, or a directly called system panics.
func (w *World) sweepStretches(q *queue) {
	p := &w.pass
	if !w.hooks.any {
		w.calls = append(w.calls, Call{}) // see callAt
	}
	defer func() {
		if value := recover(); value != nil {
			w.popAfterPanic(value)
		}
		w.calls = w.calls[:0]
	}()
	stretches := q.stretches[:q.closed]
	for i := p.stretch; i < len(stretches); i++ {
		s := stretches[i]
		if p.at >= 0 && i == p.stretch {
			s.from = int32(p.at + 1)
		}
		p.stretch = i
		s.queue.sweeper.sweep(w, s.from, s.to)
		if p.mustRecheck {
			return
		}
	}
	p.stretch = len(stretches)
	p.at = -1
}

// callsDirectly reports whether a pass may call a type's only system straight from its
// inner loop, without pushing a Call for it.
func (w *World) callsDirectly(phase Phase) bool { return !w.hooks.any && !w.filtersVisits(phase) }

// visitor returns what a pass calls for each entity of a type that it cannot call directly.
func visitor[T any](w *World, tq *typeQueue, phase Phase) func(*World, *T) {
	systems := tq.typ.bound[phase]
	filters := w.filtersVisits(phase) || len(systems) == 0
	return func(w *World, _ *T) {
		e, hadBlankCall := w.ref(tq.handles[w.pass.at]), len(w.calls) > 0
		if filters && !w.filterVisit(e, phase) {
			return
		}
		w.calls = w.calls[:0]
		for _, b := range systems {
			w.invoke(b, e)
		}
		if hadBlankCall {
			w.calls = append(w.calls, Call{})
		}
	}
}

// filtersVisits reports whether a pass must ask [World.filterVisit] about each entity.
func (w *World) filtersVisits(phase Phase) bool { return phase == Start || w.awaitingStart }

// filterVisit reports whether the pass is to call e's systems, which it must not while e
// still waits for start. It takes e out of the start queue, since start is called only
// once, and out of a queue for which its type no longer has a system.
func (w *World) filterVisit(e Entity, phase Phase) bool {
	if phase == Start || len(e.page.typ.systems[phase]) == 0 {
		w.dequeue(phase, e)
		w.pass.dequeued = Entity{}
		if w.hooks.any {
			w.notify(Notice{Kind: Dequeued, Entity: e, Phase: phase})
		}
	}
	return !w.awaitingStart || !e.Tools().Queued(Start)
}

// visited returns the entity that the pass is visiting.
func (w *World) visited() Entity {
	p := &w.pass
	if !p.dequeued.IsZero() {
		return p.dequeued
	}
	return w.ref(w.queues[p.phase].stretches[p.stretch].queue.handles[p.at])
}

// admitToPass checks one more newcomer, made by a newcomer, against the limits.
func (w *World) admitToPass() error {
	switch p, limits := &w.pass, &w.options.Limits; {
	case p.generation >= limits.Generations:
		return w.exceed(LimitGenerations, limits.Generations)
	case p.laterNewcomers >= limits.Newcomers:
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
