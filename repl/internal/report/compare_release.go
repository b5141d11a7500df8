package report

import (
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/view"
)

// A Release says what real ET does otherwise than the profile that stands for it.
type Release struct {
	// Name is as in "ET 8".
	Name string
	// Lacks lists the phases that it does not have, and that a model runs all the same.
	Lacks []trace.Phase
	// ComponentsByAddress is set if it sorts components by the addresses of their types,
	// and children by Id. Otherwise it has both in hash tables, where a newcomer takes the
	// slot that a removed sibling has left.
	ComponentsByAddress bool
}

// lacks reports whether the outcome's release would never make the call.
func (o *Outcome) lacks(call *trace.Event) bool {
	return o.Release != nil && slices.Contains(o.Release.Lacks, call.System.Phase)
}

// releaseNotes say where the outcome is not what its release would have done, or need not be.
func (o *Outcome) releaseNotes() (notes Result) {
	if o.Release == nil {
		return nil
	}
	counts := map[trace.Phase]int{}
	for i := range o.calls {
		if o.calls[i].Kind == trace.Call {
			counts[o.calls[i].System.Phase]++
		}
	}
	for _, phase := range o.Release.Lacks {
		if counts[phase] > 0 {
			calls := Counted(counts[phase], string(phase)+" call")
			notes = append(notes, view.Note(fmt.Sprintf("%s has no %s phase: it would never make the %s of %s", o.Release.Name, phase, calls, o.Value)))
		}
	}
	if pair := o.order.first; pair != nil {
		reason := "gives a newcomer the place of a removed sibling"
		if o.Release.ComponentsByAddress {
			reason = "orders components by the addresses of their types"
		}
		notes = append(notes, view.Note(fmt.Sprintf("%s %s, so the order of %s for %v and %v is arbitrary there",
			o.Release.Name, reason, pair.phase, pair.earlier, pair.later)))
	}
	return notes
}

// A siblingOrder finds the first two siblings whose destroy or deserialize calls, or those
// of the entities below them, come in an order that a release does not promise.
type siblingOrder struct {
	members map[int64]*member
	first   *unorderedPair
}

type unorderedPair struct {
	phase          trace.Phase
	earlier, later trace.Who
}

// A member is what a [siblingOrder] knows of an entity.
type member struct {
	who       trace.Who
	parent    *member
	component bool
	// attaching is set from its registration to the end of its deserialize systems.
	attaching bool
	disposed  bool
	// takenAlong is set if its parent's disposal had begun before its own.
	takenAlong bool

	children, components siblingList
}

type siblingList struct {
	// hasGap is set once a sibling has left the list, and refilled once another has joined after that.
	hasGap, refilled bool
	// called is the last sibling in whose tree a call of the phase was made.
	called *member
	phase  trace.Phase
}

func (m *member) list() *siblingList {
	if m.component {
		return &m.parent.components
	}
	return &m.parent.children
}

func (m *member) join(parent *member) {
	m.parent = parent
	m.list().refilled = m.list().hasGap
}

// goesWithParent reports whether the phase has come to m in a walk over its parent's list.
// A transfer attaches its components after their owner, but in the order of the old list.
func (m *member) goesWithParent(phase trace.Phase) bool {
	if phase == trace.Destroy {
		return m.takenAlong
	}
	return m.attaching && (m.parent.attaching || m.component)
}

// hasArbitraryPlace reports whether such a walk comes to m at no certain turn. A list that
// is being restored has no gaps.
func (m *member) hasArbitraryPlace(phase trace.Phase, release *Release) bool {
	if release.ComponentsByAddress {
		return m.component
	}
	return phase == trace.Destroy && m.list().refilled
}

func (s *siblingOrder) member(who trace.Who) *member {
	if s.members == nil {
		s.members = map[int64]*member{}
	}
	if s.members[who.Number] == nil {
		s.members[who.Number] = &member{who: who, parent: &member{}}
	}
	return s.members[who.Number]
}

// add takes in the run's next event.
func (s *siblingOrder) add(e *trace.Event, release *Release) {
	if s.first != nil {
		return
	}
	switch e.Kind {
	case trace.Create, trace.Restore:
		m := s.member(e.Entity)
		*m = member{who: e.Entity, component: e.Birth.Component, attaching: e.Kind == trace.Restore}
		m.join(s.member(e.Other))
	case trace.Deserialized:
		m := s.member(e.Entity)
		m.attaching = false
		m.components.called = nil
	case trace.Move:
		m := s.member(e.Entity)
		m.list().hasGap = true
		m.join(s.member(e.Other))
	case trace.Dispose:
		m := s.member(e.Entity)
		m.disposed = true
		m.takenAlong = m.parent.disposed
		m.list().hasGap = true
	case trace.Call:
		if phase := e.System.Phase; phase == trace.Destroy || phase == trace.Deserialize {
			s.noteCall(s.member(e.Entity), phase, release)
		}
	default:
	}
}

// noteCall follows a call on m up through the lists whose walks have led to it.
func (s *siblingOrder) noteCall(m *member, phase trace.Phase, release *Release) {
	// The bound is for a script that goes back, whose undone moves may leave a cycle here.
	for steps := len(s.members); steps > 0 && m.goesWithParent(phase); steps-- {
		if list := m.list(); m.hasArbitraryPlace(phase, release) {
			if list.called != nil && list.called != m && list.phase == phase {
				s.first = &unorderedPair{phase, list.called.who, m.who}
				return
			}
			list.called = m
			list.phase = phase
		}
		m = m.parent
	}
}
