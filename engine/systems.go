package engine

// A bound is a system, with its function in the form that takes an entity's data.
type bound[T any] struct {
	system *System
	fn     func(*World, *T)
}

// bind prepares the functions that call the type's systems. It must be called whenever
// those systems, the observers or World.awaitingStart have changed.
func (c *Class[T]) bind() {
	for phase, systems := range c.systems {
		var all []bound[T]
		c.callers[phase] = nil
		for _, s := range systems {
			b := bound[T]{s, functionOf[T](s)}
			all = append(all, b)
			c.callers[phase] = append(c.callers[phase], c.callerOf(b))
		}
		if Phase(phase).Queued() {
			c.bindQueue(Phase(phase), all)
		}
	}
}

func (c *Class[T]) bindQueue(phase Phase, systems []bound[T]) {
	c.visitors[phase] = visitor(c.world, phase, systems)
	for _, p := range c.Type.pages {
		if p.places[phase] != nil {
			c.world.queues[phase].visitors[p.number] = c.visitorOf(p, phase)
		}
	}
}

func functionOf[T any](s *System) func(*World, *T) {
	if onEntity, isUntyped := s.fn.(func(Entity)); isUntyped {
		return func(w *World, _ *T) { onEntity(w.Self()) }
	}
	return s.fn.(func(*World, *T))
}

// callerOf returns what makes one call of a system, other than in a pass. If the system panics,
// the failure is reported and the caller returns normally.
//
// It must not be inlined, since Go then inlines nothing into the function that it returns.
//
//go:noinline
func (c *Class[T]) callerOf(b bound[T]) func(*World, Entity) {
	return func(w *World, e Entity) {
		w.pinVisited()
		outerSelf, depth := w.selfDepth, w.depth
		w.selfDepth = depth
		defer func() {
			if w.depth > depth {
				w.popAfterPanic(recover())
			}
			w.selfDepth = outerSelf
		}()
		if w.push(b.system, e) || w.enter(b.system, e) {
			b.fn(w, c.at(e))
			w.pop()
		}
	}
}
