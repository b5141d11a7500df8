package debug

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/trace"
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
	// watched is for a live run, and recorded holds what each watch saw when it last compared in a recorded one.
	watched  map[*Breakpoint]*watched
	recorded map[*Breakpoint]sight
}

// NewChecker returns a checker that has seen nothing of the tree yet.
func NewChecker(points *Breakpoints, tree trace.Tree, compile Compiler) *Checker {
	return &Checker{points, tree, compile, map[*Breakpoint]Test{}, map[*Breakpoint]*watched{}, map[*Breakpoint]sight{}}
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
			w.isOutOfDate = true
		}
	}
}
