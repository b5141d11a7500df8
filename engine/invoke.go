package engine

// What a [Scheduler] needs to make calls of its own.

// NamedSystem gives the one [System] under which observers see all the calls of a script's
// function as a [Callback], a [Timer] or a [Coroutine].
func (tools Tools) NamedSystem(phase Phase, name string, source Source) *System {
	w := tools.world
	key := callbackName{phase, name, source}
	s := w.posts.named[key]
	if s == nil {
		s = &System{Name: name, Source: source, Phase: phase, ReportsWrites: true}
		w.posts.named[key] = s
	}
	return s
}

// NewTicket gives a number that no callback, and no earlier ticket, has had.
func (tools Tools) NewTicket() int64 {
	tools.world.posts.tickets++
	return tools.world.posts.tickets
}

// Invoke runs fn as a call of a [Tools.NamedSystem], in a scene. It returns false if a halt has prevented that, or either is nil.
func (tools Tools) Invoke(s *System, scene Entity, fn func()) (called bool) {
	w := tools.world
	if s == nil || fn == nil {
		return false
	}
	w.numberSystem(s)
	w.invoke(s, scene, func() {
		called = true
		fn()
	})
	return called
}

// Scene is that of the innermost running call that has one, and otherwise the root.
func (tools Tools) Scene() Entity {
	w := tools.world
	for depth := w.depth - 1; depth >= 0; depth-- {
		if scene := w.callAt(depth).Entity.Tools().LastScene(); scene.Tools().Usable() {
			return scene
		}
	}
	return w.root
}
