package engine

// This file works out who is running. A pass writes down only the handle of each entity that it
// visits, in pass.visiting, and while that is set, the entity is Self. Anything that could make
// that untrue, which is a nested system or a change to a queue, first calls pinVisited. That moves
// the entity into the bottom call, clears pass.visiting, and leaves World.selfDepth to say which
// call has Self, until the next visit. Unless the world is observed, the bottom call of a pass
// is blank: it has no system, and pass.system says which of the type's is running.

// Self is the entity of the innermost running system. It is zero if none runs.
func (w *World) Self() Entity {
	if h := w.pass.visiting; h != 0 {
		return w.ref(h)
	}
	if w.selfDepth < 0 {
		return Entity{}
	}
	return w.calls[w.selfDepth].Entity
}

// callAt returns the running call at that depth. An unobserved pass does
// not push a Call for each entity, but one blank Call for all of them. For that one,
// callAt finds the system and the entity from the position of the pass.
func (w *World) callAt(depth int) Call {
	if call := w.calls[depth]; call.System != nil {
		return call
	}
	e := w.visited()
	return Call{e.page.typ.systems[w.pass.phase][w.pass.system], e}
}

// visited returns the entity that the pass is visiting.
func (w *World) visited() Entity {
	if h := w.pass.visiting; h != 0 {
		return w.ref(h)
	}
	return w.pass.visited
}

// pinVisited turns the handle that a sweep has left into a reference. That must be done
// before another entity becomes [World.Self], or the visited one is disposed.
func (w *World) pinVisited() {
	if p := &w.pass; p.visiting != 0 {
		p.visited = w.ref(p.visiting)
		p.visiting = 0
		w.calls[0].Entity = p.visited
		w.selfDepth = 0
	}
}

// endVisit is for when no system of the pass runs any more.
func (w *World) endVisit() {
	w.pass.visiting = 0
	w.selfDepth = -1
}
