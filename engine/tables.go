package engine

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// Modules lists the loaded modules in table order.
func (tools Tools) Modules() []*Module { return slices.Clone(tools.world.modules) }

// Load is [Tools.Install] followed by a load pass.
func (w *World) Load(modules ...*Module) error {
	if err := w.Tools().Install(modules...); err != nil {
		return err
	}
	w.operations++
	w.runPass(Load)
	return w.endOperation()
}

// Install adds each module, or puts it in the place of the one with its name,
// and rebuilds the tables. Entities keep their data and their places in the
// queues: one whose type gains its first update system is never updated.
func (tools Tools) Install(modules ...*Module) error {
	w := tools.world
	if w.busy() {
		return ErrBusy
	}
	if misuse := w.misuse; misuse != nil {
		w.misuse = nil
		return misuse
	}
	for _, m := range modules {
		if err := w.checkModule(m); err != nil {
			return err
		}
	}
	var changed []*System
	for _, m := range modules {
		i := w.moduleIndex(m.name)
		if i == len(w.modules) {
			w.modules = append(w.modules, &Module{})
		}
		same := w.unchangedSystems(m)
		for _, s := range w.modules[i].systems[same:] {
			s.place = 0
			changed = append(changed, s)
		}
		for j, s := range m.systems[same:] {
			w.numberSystem(s)
			s.place = int64(i)<<32 | int64(1+same+j)
			changed = append(changed, s)
		}
		w.modules[i] = &Module{m.name, slices.Clip(m.systems)} // later additions need another load
	}
	types := rebuildTables(changed)
	if len(modules) > 0 {
		w.notify(Notice{Kind: Installed})
	}
	for _, t := range types {
		t.updateQueuedPhases()
	}
	return nil
}

// moduleIndex is the place that a module of that name has, or would get.
func (w *World) moduleIndex(name string) int {
	if i := slices.IndexFunc(w.modules, func(m *Module) bool { return m.name == name }); i >= 0 {
		return i
	}
	return len(w.modules)
}

// unchangedSystems counts the systems at the start of m that are installed already.
// Install skips them, so that a module which grows by one system at a time does not take
// quadratic time.
func (w *World) unchangedSystems(m *Module) (same int) {
	if i := w.moduleIndex(m.name); i < len(w.modules) {
		for old := w.modules[i].systems; same < min(len(old), len(m.systems)) && old[same] == m.systems[same]; {
			same++
		}
	}
	return same
}

func (w *World) checkModule(m *Module) error {
	if m == nil || m.name == "" {
		return errors.New("a module needs a name")
	}
	for _, s := range m.systems[w.unchangedSystems(m):] {
		switch {
		case s.Type != nil && s.Type.world != w, s.Event != nil && s.Event.world != w:
			return fmt.Errorf("module %s: cannot use %s: %w", m.name, s.Subject(), errOtherWorld)
		case reflect.ValueOf(s.fn).IsNil():
			return fmt.Errorf("module %s: a system for %s is nil", m.name, s.Subject())
		case s.Type != nil && int(s.Phase) >= phaseCount:
			return fmt.Errorf("module %s: %s needs one of the eight phases", m.name, s.Name)
		}
	}
	return nil
}

// table returns the list in which the system belongs: its event's handlers, or its
// type's systems for its phase.
func (s *System) table() *[]*System {
	if s.Event != nil {
		return &s.Event.handlers
	}
	return &s.Type.systems[s.Phase]
}

// rebuildTables adds the changed systems to their tables, or removes those that are no
// longer installed, and sorts those tables. It returns the types that the changed
// systems are for.
func rebuildTables(changed []*System) (rebuilt []*Type) {
	gained := map[*[]*System][]*System{}
	for _, s := range changed {
		gained[s.table()] = append(gained[s.table()], s)
	}
	for table, systems := range gained {
		systems = slices.DeleteFunc(append(systems, *table...), func(s *System) bool { return s.place == 0 })
		slices.SortFunc(systems, func(a, b *System) int { return cmp.Compare(a.place, b.place) })
		*table = slices.Compact(systems)
	}
	types, events := map[*Type]bool{}, map[*Event]bool{}
	// This goes by the slice and not by a map, so that observers see the same order every
	// time.
	for _, s := range changed {
		if t := s.Type; t != nil && !types[t] {
			types[t] = true
			t.data.bind()
			rebuilt = append(rebuilt, t)
		} else if ev := s.Event; ev != nil && !events[ev] {
			events[ev] = true
			ev.topic.bind()
		}
	}
	return rebuilt
}

// updateQueuedPhases decides which queues new entities of the type join, and tells the
// observers of each one that is added.
func (t *Type) updateQueuedPhases() {
	before := t.queuedPhases
	t.queuedPhases = nil
	for phase := Start; phase <= Load; phase++ {
		if len(t.systems[phase]) == 0 {
			continue
		}
		t.queuedPhases = append(t.queuedPhases, phase)
		if !slices.Contains(before, phase) {
			t.world.notify(Notice{Kind: GainedSystem, Type: t, Phase: phase, System: t.systems[phase][0]})
		}
	}
}

func (w *World) numberSystem(s *System) {
	if s.number == 0 {
		w.systemCount++
		s.number = w.systemCount
	}
}

// bindAll must be called whenever the observers or World.awaitingStart have changed.
func (w *World) bindAll() {
	for _, t := range w.typeList {
		t.data.bind()
	}
}
