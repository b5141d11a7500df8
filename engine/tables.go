package engine

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// Modules lists the loaded modules in table order.
func (w *World) Modules() []*Module { return slices.Clone(w.modules) }

// Load is [World.Install] followed by a load pass.
func (w *World) Load(modules ...*Module) error {
	if err := w.Install(modules...); err != nil {
		return err
	}
	w.holds++
	w.runPass(Load)
	return w.release()
}

// Install adds each module, or puts it in the place of the one with its name,
// and rebuilds the tables. Entities keep their data and their places in the
// queues: one whose type gains its first update system is never updated.
func (w *World) Install(modules ...*Module) error {
	if w.busy() {
		return ErrBusy
	}
	for _, m := range modules {
		if err := w.checkModule(m); err != nil {
			return err
		}
	}
	var changed []*System
	for _, m := range modules {
		i := slices.IndexFunc(w.modules, func(old *Module) bool { return old.name == m.name })
		if i < 0 {
			i, w.modules = len(w.modules), append(w.modules, &Module{})
		}
		changed = appendMissing(appendMissing(changed, m.systems, w.modules[i].systems), w.modules[i].systems, m.systems)
		w.modules[i] = &Module{m.name, slices.Clone(m.systems)} // later additions need another load
	}
	w.rebuildTables(changed)
	return nil
}

// appendMissing appends those of systems that are not among others.
func appendMissing(list, systems, others []*System) []*System {
	for _, s := range systems {
		s.stays = false
	}
	for _, s := range others {
		s.stays = true
	}
	for _, s := range systems {
		if !s.stays {
			list = append(list, s)
		}
	}
	return list
}

func (w *World) checkModule(m *Module) error {
	if m == nil || m.name == "" {
		return errors.New("a module needs a name")
	}
	for _, s := range m.systems {
		switch {
		case s.Type != nil && s.Type.world != w, s.Event != nil && s.Event.world != w:
			return fmt.Errorf("module %s: cannot use %s: %w", m.name, s.Subject(), errOtherWorld)
		case s.number != 0: // checked by an earlier load
		case reflect.ValueOf(s.fn).IsNil():
			return fmt.Errorf("module %s: a system for %s is nil", m.name, s.Subject())
		case s.Type != nil && int(s.Phase) >= phaseCount:
			return fmt.Errorf("module %s: %s needs one of the eight phases", m.name, s.Name)
		}
	}
	return nil
}

// rebuildTables rebuilds, from all modules in order, the tables of the types and
// events that have gained or lost a system. The others would come out as they are.
func (w *World) rebuildTables(changed []*System) {
	var types []*Type
	var events []*Event
	for _, s := range changed {
		if t := s.Type; t != nil && !t.rebuilding {
			t.rebuilding, t.systems, types = true, [phaseCount][]*System{}, append(types, t)
		} else if ev := s.Event; ev != nil && !ev.rebuilding {
			ev.rebuilding, ev.handlers, events = true, nil, append(events, ev)
		}
	}
	for _, m := range w.modules {
		for _, s := range m.systems {
			if w.number(s); s.Type != nil && s.Type.rebuilding {
				s.Type.systems[s.Phase] = append(s.Type.systems[s.Phase], s)
			} else if s.Event != nil && s.Event.rebuilding {
				s.Event.handlers = append(s.Event.handlers, s)
			}
		}
	}
	for _, ev := range events {
		ev.rebuilding = false
		ev.topic.bind()
	}
	for _, t := range types {
		t.rebuilding = false
		t.data.bind()
		t.noteQueues()
	}
}

func (t *Type) noteQueues() {
	before := t.queued
	t.queued = nil
	for phase := Start; phase <= Load; phase++ {
		if len(t.systems[phase]) == 0 {
			continue
		}
		t.queued = append(t.queued, phase)
		if !slices.Contains(before, phase) {
			t.world.Notify(Notice{Kind: GainedSystem, Type: t, Phase: phase, System: t.systems[phase][0]})
		}
	}
}

func (w *World) number(s *System) {
	if s.number == 0 {
		w.systemCount++
		s.number = w.systemCount
	}
}

// bindAll follows a change in how passes must call systems.
func (w *World) bindAll() {
	for _, t := range w.typeList {
		t.data.bind()
	}
}
