package hazard

import (
	"errors"
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/trace"
)

// longestCycle bounds the search for a cycle, and so the lines shown.
const longestCycle = 12

// endlessCycle tells a runaway from a recursion when a call passes a limit.
func (f *Finder) endlessCycle(n *engine.Notice) {
	var limit *engine.LimitError
	if !errors.As(n.Err, &limit) {
		return
	}
	nested := f.nestedCycle()
	pass, _ := f.world.Tools().Pass()
	tooLarge := limit.Limit == engine.LimitDepth || limit.Limit == engine.LimitEntities
	switch {
	case limit.Limit == engine.LimitNesting, tooLarge && nested != nil:
		f.raise(place{kind: recursion, system: n.System}, n.Entity, func(h *Hazard) {
			h.Message = fmt.Sprintf("Calls nest without end, and were unwound at %v. They reached %v.", f.recorder.Cause(), limit)
			h.Cycle, h.FromLimit = nested, true
		})
	case limit.Limit == engine.LimitGenerations, limit.Limit == engine.LimitNewcomers, tooLarge && pass.Generation > 0:
		visited := f.world.Tools().Calls()[0]
		f.raise(place{kind: runaway, system: visited.System}, visited.Entity, func(h *Hazard) {
			h.Message = fmt.Sprintf("The %v pass keeps feeding itself, and was cut at %v. It reached %v.", pass.Phase, visited.Entity, limit)
			h.Cycle, h.FromLimit = f.birthCycle(visited.Entity), true
		})
	}
}

// nestedCycle finds the innermost stretch of calls that repeats.
func (f *Finder) nestedCycle() []string {
	calls := f.world.Tools().Calls()
	seen := map[*engine.System]int{}
	for i, call := range slices.Backward(calls) {
		again, repeats := seen[call.System]
		if !repeats {
			seen[call.System] = i
			continue
		}
		var lines []string
		for j := i; j < min(again, i+longestCycle); j++ {
			lines = append(lines, fmt.Sprintf("%s triggers %s", describe(calls[j].System, calls[j].System.Source), duty(calls[j+1].System)))
		}
		return lines
	}
	return nil
}

// birthCycle follows who created whom, back from e, until a step repeats.
func (f *Finder) birthCycle(e engine.Entity) (lines []string) {
	for life := range f.recorder.Ancestry(trace.WhoIs(e)) {
		if life.Birth == nil || life.Birth.System == nil || len(lines) == longestCycle {
			break
		}
		line := describe(life.Birth.System, life.Birth.At) + " creates " + life.Entity.Type.Name()
		if root := life.Birth.Root(); root != life.Birth && root.System != nil {
			line = describe(root.System, root.At) + " leads to " + line
		}
		if first := slices.Index(lines, line); first >= 0 {
			lines = lines[first:]
			break
		}
		lines = append(lines, line)
	}
	slices.Reverse(lines)
	return lines
}

func duty(s *engine.System) string {
	if s.Phase == engine.Callback {
		return "a callback"
	}
	if s.Phase == engine.Handler {
		return "event " + s.Subject()
	}
	return fmt.Sprintf("%v of %s", s.Phase, s.Subject())
}

func describe(s *engine.System, at engine.Source) string {
	return fmt.Sprintf("%s (%s, %v)", duty(s), s.Name, at)
}
