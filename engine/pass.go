package engine

// A pass is the state of the visit to one queue that is under way.
type pass struct {
	// entries are those that the sweeps may visit, and at is the index of the one being visited.
	// It is -1 before the first visit.
	entries []handle
	at      int
	// visitors are those of the queue.
	visitors []func(*World, handle)
	// visiting is the entity being visited, as a sweep writes it down.
	// Once it is 0, visited has that entity: see [World.pinVisited].
	visiting handle
	visited  Entity
	// system is the index of the one that is running, among those of the entity's type.
	system int
	active bool
	phase  Phase
	// generation is 0 while the pass visits the entities that began it, 1 while it visits
	// their newcomers, and so on.
	generation int
	// laterNewcomers counts the newcomers that other newcomers have made, for
	// [LimitNewcomers].
	laterNewcomers int
}

// recheck ends the sweeps after the present visit, so that the pass looks at the queue and the
// world afresh. Whatever adds to the queue, changes the observers, disposes an entity or
// halts the world must call it. A sweep checks nothing else.
func (p *pass) recheck() { p.entries = p.entries[:0] }

func (p *pass) mustRecheck() bool { return len(p.entries) == 0 }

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

// close fixes the end of the queue for a pass. It does not visit entities that join
// later, unless the queue is closed again.
func (q *queue) close() {
	q.closed = len(q.entries)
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
		for w.halt == nil && w.policy.visitsNewcomers[phase] && q.closed < len(q.entries) {
			q.close()
			p.generation++
			w.visitClosed(q)
		}
		*p = pass{}
		w.notify(Notice{Kind: PassEnded, Phase: phase})
	}
	q.waste += q.dead
	// Compacting puts the newcomers in place. Otherwise it is only worth doing once the passes have
	// wasted about as much as it costs. Passing a tombstone, which the processor cannot
	// foresee, costs as much as moving several entries.
	const entriesPerTombstone = 4
	if len(q.madeAt) > 0 || q.waste*entriesPerTombstone > q.live {
		w.compact(phase)
	}
	q.closed = 0
	q.pinned = false
}

// visitClosed visits the closed entries, from where the pass stands.
func (w *World) visitClosed(q *queue) {
	p := &w.pass
	for w.halt == nil && p.at+1 < q.closed {
		p.entries = q.entries[:q.closed]
		p.visitors = q.visitors
		if !w.sweepEntries() {
			w.callRemainingSystems()
		}
		w.endVisit()
		w.releaseDisposed()
	}
}

// sweepEntries goes on after the entry last visited, to the end or to a [pass.recheck].
// One recover serves all the systems that it calls. It returns false if one has panicked.
func (w *World) sweepEntries() (returned bool) {
	if !w.hooks.any {
		w.pushBlank() // see callAt
	}
	defer func() {
		if !returned && w.depth > 0 {
			w.popAfterPanic(recover())
		}
		w.depth = 0
	}()
	w.sweep()
	return true
}

// callRemainingSystems ends the visit in which a system has panicked.
func (w *World) callRemainingSystems() {
	p, e := &w.pass, w.visited()
	failed := p.system
	p.system = 0
	for i, call := range e.page.typ.callers[p.phase] {
		if i > failed {
			call(w, e)
		}
	}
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
