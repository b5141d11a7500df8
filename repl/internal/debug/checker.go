package debug

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
)

// A Test is a compiled condition. Self is nil outside any system.
type Test func(self trace.Node) (bool, error)

// A Compiler turns a condition into its test.
type Compiler func(condition string) (Test, error)

// A Checker tests the breakpoints against one run, live or recorded.
type Checker struct {
	points  *Breakpoints
	tree    trace.Tree
	compile Compiler
	tests   map[*Breakpoint]Test
	watched map[*Breakpoint]*watched
}

// A watched is the field of a watch, or the entry under its keys, as it was last seen.
type watched struct {
	entity trace.Node // nil if it is long gone
	value  value.Value
	// absent is set if the field has no such entry.
	absent bool
}

// read takes in the present value.
func (w *watched) read(watch *Breakpoint) {
	whole, _ := w.entity.Get(watch.Name)
	entry, found := watch.Keys.Find(whole)
	w.value, w.absent = entry, !found
}

// isLarge reports whether comparing it at each change inside it would take too long.
func (w *watched) isLarge() bool {
	const large = 32
	return len(w.value.Items())+len(w.value.Pairs()) > large
}

// NewChecker returns a checker that has seen nothing of the tree yet.
func NewChecker(points *Breakpoints, tree trace.Tree, compile Compiler) *Checker {
	return &Checker{points, tree, compile, map[*Breakpoint]Test{}, map[*Breakpoint]*watched{}}
}

// Idle reports whether there is no breakpoint to check.
func (c *Checker) Idle() bool { return len(c.points.list) == 0 }

// AtCall is for a call that is about to start. Self finds the entity of the innermost system.
func (c *Checker) AtCall(call *trace.Event, self func() trace.Node) (hits []Hit) {
	for _, b := range c.points.list {
		if !b.matches(call) {
			continue
		}
		if holds, err := c.test(b, self); err != nil {
			hits = append(hits, Hit{b, "its condition failed: " + err.Error()})
		} else if holds {
			hits = append(hits, Hit{b, ""})
		}
	}
	return hits
}

func (c *Checker) test(b *Breakpoint, self func() trace.Node) (bool, error) {
	if b.Condition == "" {
		return true, nil
	}
	if c.tests[b] == nil {
		test, err := c.compile(b.Condition)
		if err != nil {
			return false, err
		}
		c.tests[b] = test
	}
	return c.tests[b](self())
}

// Concerns reports whether a breakpoint is for a call, whatever its condition says.
func (c *Checker) Concerns(call *trace.Event) bool {
	return slices.ContainsFunc(c.points.list, func(b *Breakpoint) bool { return b.matches(call) })
}

// CallsBeforePosition counts the calls that can follow so many before a breakpoint on a position is due.
func (c *Checker) CallsBeforePosition(started int64) int64 {
	free := int64(math.MaxInt64)
	for _, b := range c.points.list {
		if b.Kind == OnPosition && b.Position.Call > started {
			free = min(free, b.Position.Call-started-1)
		}
	}
	return free
}

// AtHazard is for each occurrence of one.
func (c *Checker) AtHazard(name string, who trace.Who) (hits []Hit) {
	for _, b := range c.points.list {
		if b.Kind == OnHazard && (b.Name == "" || b.Name == name) {
			hits = append(hits, Hit{b, strings.TrimSuffix(fmt.Sprintf("%s, with %v", name, who), ", with nobody")})
		}
	}
	return hits
}

// AtPosition is for each position that the run comes to.
func (c *Checker) AtPosition(at Position) (hits []Hit) {
	for _, b := range c.points.list {
		if b.Kind == OnPosition && b.Position == at {
			hits = append(hits, Hit{b, ""})
		}
	}
	return hits
}

// FollowTransfer carries the breakpoints of an entity over to its copy.
func (c *Checker) FollowTransfer(original, copied trace.Who) {
	for _, b := range c.points.list {
		if !slices.Contains(b.Entities, original.Number) {
			continue
		}
		if !slices.Contains(b.Entities, copied.Number) {
			b.Entities = append(b.Entities, copied.Number)
		}
		if w := c.watched[b]; w != nil {
			w.entity = c.tree.Find(copied.Number)
		}
	}
}

// Watches reports whether a field of that name is watched in any entity.
func (c *Checker) Watches(field string) bool {
	return slices.ContainsFunc(c.points.list, func(b *Breakpoint) bool { return b.Kind == OnField && b.Name == field })
}

// RefreshWatches takes in what has changed, without stopping for it.
func (c *Checker) RefreshWatches() { c.Changes(nil) }

// Changes compares the watched fields with their last values. Comparing, unlike
// listening for writes, also catches Go code. Writer tells who has changed them.
func (c *Checker) Changes(writer func() *trace.Cause) (hits []Hit) {
	for _, b := range c.points.list {
		if b.Kind != OnField {
			continue
		}
		w := c.watched[b]
		if w == nil {
			c.beginWatching(b)
			continue
		}
		if w.entity == nil || !w.entity.Usable() {
			continue
		}
		old := *w
		w.read(b)
		if writer == nil {
			continue
		}
		if change := describeDifference(&old, w); change != "" {
			hits = append(hits, Hit{b, describeWrite(w.entity.Who(), b, change, writer())})
		}
	}
	return hits
}

// beginWatching finds the newest copy of the entity. After going back, it may be yet to come.
func (c *Checker) beginWatching(b *Breakpoint) {
	for _, number := range slices.Backward(b.Entities) {
		if number >= c.tree.Registered() {
			continue
		}
		c.watched[b] = c.read(number, b)
		return
	}
}

// AtWrite is for a recorded run, in which every change is an event. Apply makes the write happen.
// A large container is not compared, as that would take as long as it is, at each change in it.
func (c *Checker) AtWrite(write *trace.Event, apply func(), writer func() *trace.Cause) (hits []Hit) {
	edits := write.Change.Edits
	for _, b := range c.points.list {
		if b.Kind != OnField || b.Name != write.Name || !slices.Contains(b.Entities, write.Entity.Number) || !b.Keys.mayChangeBy(edits) {
			continue
		}
		if w := c.watched[b]; w == nil || !showsEdit(b, w, edits) {
			c.watched[b] = c.read(write.Entity.Number, b)
		}
		hits = append(hits, Hit{Breakpoint: b})
	}
	apply()
	for i, hit := range hits {
		old := c.watched[hit.Breakpoint]
		var change string
		if showsEdit(hit.Breakpoint, old, edits) {
			change = describeEdit(edits[len(edits)-1])
		} else {
			change = describeDifference(old, c.read(write.Entity.Number, hit.Breakpoint))
		}
		if change != "" {
			hits[i].Detail = describeWrite(write.Entity, hit.Breakpoint, change, writer())
		}
	}
	return slices.DeleteFunc(hits, func(hit Hit) bool { return hit.Detail == "" })
}

// showsEdit reports whether a stop shows the edit in place of the values. An entry is always
// compared, as a watch on one must not stop for a write of the value that it has.
func showsEdit(watch *Breakpoint, w *watched, edits []value.Edit) bool {
	return len(edits) > 0 && len(watch.Keys) == 0 && w.isLarge()
}

func (c *Checker) read(number int64, watch *Breakpoint) *watched {
	w := &watched{entity: c.tree.Find(number)}
	if w.entity != nil {
		w.read(watch)
	}
	return w
}
