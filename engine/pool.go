package engine

import (
	"iter"

	"github.com/etctl/etctl/engine/value"
)

// A pool holds the objects that a type's pooled entities have left, with their fields.
type pool struct {
	// front, if not 0, is handed out before the queue.
	front handle
	queue []handle // first in, first out
}

// poolRules say how a release's pool takes an object back.
type poolRules struct {
	hasFront bool
	// longestQueue is 0 if there is no limit.
	longestQueue int
}

// put takes an object back, unless the pool is full.
func (p *pool) put(h handle, rules poolRules) (kept bool) {
	switch {
	case rules.hasFront && p.front == 0:
		p.front = h
	case rules.longestQueue == 0 || len(p.queue) < rules.longestQueue:
		p.queue = append(p.queue, h)
	default:
		return false
	}
	return true
}

// next returns the object that take would, or 0 if the pool is empty.
func (p *pool) next() handle {
	if p.front == 0 && len(p.queue) > 0 {
		return p.queue[0]
	}
	return p.front
}

// take hands out an object. The pool must not be empty.
func (p *pool) take() handle {
	h := p.next()
	if h == p.front {
		p.front = 0
	} else {
		p.queue = p.queue[1:]
	}
	return h
}

func (p *pool) len() int {
	if p.front != 0 {
		return 1 + len(p.queue)
	}
	return len(p.queue)
}

func (p *pool) all() iter.Seq[handle] {
	return func(yield func(handle) bool) {
		if p.front != 0 && !yield(p.front) {
			return
		}
		for _, h := range p.queue {
			if !yield(h) {
				return
			}
		}
	}
}

// takePooled finds an object for the pooled entity that is registered next. Reused is set
// if it comes from the pool, and so still has the fields of an earlier entity.
func (t *Type) takePooled() (e Entity, reused bool) {
	w := t.world
	if t.pool.next() == 0 {
		e = t.take()
		if e.page.firstUsers == nil {
			e.page.firstUsers = make([]int64, len(e.page.nodes))
		}
		e.page.firstUsers[uint8(e.tag)] = w.instances
		e.tag |= pooledTag
		return e, false
	}
	h := t.pool.take()
	if n := w.node(h); n.flags&linked != 0 { // its last parent is still being disposed
		w.detach(h, n)
	}
	return Entity{w.pageOf(h), pooledTag | tag(uint8(h))}, true
}

// NextInPool returns the fields of the object that the pool hands out next.
func (tools TypeTools) NextInPool() []value.Named {
	t := tools.typ
	h := t.pool.next()
	if h == 0 {
		return nil
	}
	return t.values(Entity{t.world.pageOf(h), tag(uint8(h))})
}

// Pooled reports whether the entity was created as pooled.
func (tools EntityTools) Pooled() bool { return tools.entity.pooled() }

func (e Entity) pooled() bool { return e.tag&pooledTag != 0 }

// Successor is the live entity to which the pool has given e's object, if any.
// In ET, an old reference would silently be that entity.
func (tools EntityTools) Successor() Entity {
	e := tools.entity
	if !e.pooled() {
		return Entity{}
	}
	n := e.slot()
	next := Entity{e.page, e.page.tags[uint8(e.tag)]}
	if next == e || n.state != alive || !next.pooled() {
		return Entity{}
	}
	if firstUser := e.page.firstUsers[uint8(e.tag)]; firstUser > e.Instance() {
		return Entity{}
	}
	return next
}
