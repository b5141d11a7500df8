package hazard

import (
	"fmt"

	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
)

// What runaway and recursion share.

// longestCycle bounds the search for a cycle, and so the lines shown.
const longestCycle = 12

// limitsSize reports whether a limit is one on the size of the tree, which either of them can reach first.
func limitsSize(limit string) bool { return limit == "depth" || limit == "entities" }

// trigger names what makes a system run.
func trigger(s *trace.System) string {
	switch s.Phase {
	case trace.Callback:
		return "a callback"
	case trace.Handler:
		return "event " + s.Subject
	default:
		return fmt.Sprintf("%v of %s", s.Phase, s.Subject)
	}
}

func describeStep(s *trace.System, at source.Place) string {
	return fmt.Sprintf("%s (%s, %v)", trigger(s), s.Name, at)
}
