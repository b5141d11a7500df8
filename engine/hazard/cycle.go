package hazard

import (
	"fmt"
	"strings"

	"github.com/etctl/etctl/engine/limits"
	"github.com/etctl/etctl/engine/trace"
)

// What runaway and recursion share.

// longestCycle bounds the search for a cycle, and so the lines shown.
const longestCycle = 12

// limitsSize reports whether a limit is one on the size of the tree, which either of them can reach first.
func limitsSize(limit string) bool { return limit == limits.Depth || limit == limits.Entities }

// trigger names what makes a system run.
func trigger(s *trace.System) string {
	switch s.Phase {
	case trace.Callback:
		return "a callback"
	case trace.Coroutine:
		return "a coroutine"
	case trace.Handler:
		return "event " + s.Subject
	default:
		return strings.TrimSuffix(fmt.Sprintf("%v of %s", s.Phase, s.Subject), " of ")
	}
}

// describeCause takes one that has a system.
func describeCause(c *trace.Cause) string {
	if c.At.File == "" {
		return fmt.Sprintf("%s (%s)", trigger(c.System), c.Doer())
	}
	return fmt.Sprintf("%s (%s, %v)", trigger(c.System), c.Doer(), c.At)
}
