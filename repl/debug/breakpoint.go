package debug

import (
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
)

// A Kind says what a [Breakpoint] waits for.
type Kind uint8

// The kinds of breakpoint.
const (
	OnType Kind = iota
	OnEntity
	OnEvent
	OnHazard
	OnField
	OnPosition
)

// A Breakpoint names its target by name or number, so that it outlives a replay.
type Breakpoint struct {
	ID    int
	Owner int // whose it is, where several people are attached
	Kind  Kind
	// Label describes it to the user.
	Label string
	// Name is a type, an event, a field or a hazard; "" is any hazard.
	Name string
	// Instances holds an entity's number, and those of its transferred copies.
	Instances []int64
	Phases    []engine.Phase // none means all
	Condition string
	Position  Position
	Hits      int
}

// Breakpoints is a numbered list of them. The zero value is empty.
type Breakpoints struct {
	list []*Breakpoint
	last int
}

// Add numbers a breakpoint and adds it.
func (b *Breakpoints) Add(point *Breakpoint) {
	b.last++
	point.ID, b.list = b.last, append(b.list, point)
}

// All lists the breakpoints. Do not change the slice.
func (b *Breakpoints) All() []*Breakpoint { return b.list }

// Delete removes those that match, and counts them.
func (b *Breakpoints) Delete(match func(*Breakpoint) bool) int {
	before := len(b.list)
	b.list = slices.DeleteFunc(slices.Clone(b.list), match)
	return before - len(b.list)
}

// A Hit is a breakpoint that caused a pause.
type Hit struct {
	*Breakpoint
	// Detail gives a watch's old and new values and the writer, a hazard, or the
	// error of a condition.
	Detail string
}

// A Compiler turns a condition into a test of an entity.
type Compiler func(condition string) (func(engine.Entity) (bool, error), error)

// A checker tests the breakpoints against one world.
type checker struct {
	world    *engine.World
	recorder *trace.Recorder
	points   *Breakpoints
	compile  Compiler
	tests    map[*Breakpoint]func(engine.Entity) (bool, error)
	watched  map[*Breakpoint]*watched
}

type watched struct {
	entity engine.Entity
	value  value.Value
}

func newChecker(w *engine.World, r *trace.Recorder, points *Breakpoints, compile Compiler) *checker {
	return &checker{w, r, points, compile, map[*Breakpoint]func(engine.Entity) (bool, error){}, map[*Breakpoint]*watched{}}
}

func hit(hits []Hit, b *Breakpoint, detail string) []Hit {
	b.Hits++
	return append(hits, Hit{b, detail})
}

func (c *checker) breakpointsAt(call *engine.Call) (hits []Hit) {
	for _, b := range c.points.list {
		if !b.matches(call) {
			continue
		}
		if holds, err := c.test(b); err != nil {
			hits = hit(hits, b, "its condition failed: "+err.Error())
		} else if holds {
			hits = hit(hits, b, "")
		}
	}
	return hits
}

func (b *Breakpoint) matches(call *engine.Call) bool {
	s := call.System
	if len(b.Phases) > 0 && !slices.Contains(b.Phases, s.Phase) {
		return false
	}
	switch b.Kind {
	case OnType:
		return s.Type != nil && s.Type.Name() == b.Name
	case OnEntity:
		return s.Type != nil && slices.Contains(b.Instances, call.Entity.Instance())
	case OnEvent:
		return s.Event != nil && s.Event.Name() == b.Name
	default:
		return false
	}
}

func (c *checker) test(b *Breakpoint) (holds bool, err error) {
	if b.Condition == "" {
		return true, nil
	}
	if c.tests[b] == nil {
		if c.tests[b], err = c.compile(b.Condition); err != nil {
			return false, err
		}
	}
	return c.tests[b](c.world.Self())
}

func (c *checker) hazardBreakpoints(name string, who trace.Who) (hits []Hit) {
	for _, b := range c.points.list {
		if b.Kind == OnHazard && (b.Name == "" || b.Name == name) {
			hits = hit(hits, b, fmt.Sprintf("%s, with %v", name, who))
		}
	}
	return hits
}

func (c *checker) positionBreakpoints(at Position) (hits []Hit) {
	for _, b := range c.points.list {
		if b.Kind == OnPosition && b.Position == at {
			hits = hit(hits, b, "")
		}
	}
	return hits
}

// follow carries breakpoints over a transfer.
func (c *checker) follow(n *engine.Notice) {
	if n.Kind != engine.Restored || n.Other.IsZero() {
		return
	}
	for _, b := range c.points.list {
		if slices.Contains(b.Instances, n.Other.Instance()) {
			b.Instances = append(b.Instances, n.Entity.Instance())
			if w := c.watched[b]; w != nil {
				w.entity = n.Entity
			}
		}
	}
}

// refreshWatches takes in what the user has changed, without stopping for it.
func (c *checker) refreshWatches() { c.changes(-1, false) }

// changes compares the watched fields with their last values. Comparing, unlike
// listening for writes, also catches Go code. The writer is the call at that
// index, and located says that it is still at the line that wrote.
func (c *checker) changes(writer int, located bool) (hits []Hit) {
	for _, b := range c.points.list {
		if b.Kind != OnField {
			continue
		}
		w := c.watched[b]
		if w == nil { // after going back, the entity may be yet to come
			for _, instance := range b.Instances {
				if e := c.world.Tools().Entity(instance); !e.IsZero() {
					v, _ := e.Tools().Get(b.Name)
					c.watched[b] = &watched{e, v}
				}
			}
			continue
		}
		if !w.entity.Tools().Usable() {
			continue
		}
		old := w.value
		if w.value, _ = w.entity.Tools().Get(b.Name); writer >= 0 && !w.value.Equal(old) {
			hits = hit(hits, b, fmt.Sprintf("%v.%s: %s → %s, written by %v", w.entity, b.Name, old.Brief(80), w.value.Brief(80), c.writer(writer, located)))
		}
	}
	return hits
}

func (c *checker) writer(index int, located bool) *trace.Cause {
	if located {
		return c.recorder.Cause()
	}
	call := c.world.Tools().Calls()[index]
	return &trace.Cause{System: call.System, Entity: trace.WhoIs(call.Entity), At: call.System.Source}
}
