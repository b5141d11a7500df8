package repl

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/trace"
)

// entity finds the live entity that an argument names.
func (r *run) entity(path string) (engine.Entity, error) {
	e, err := r.reference(path)
	if err == nil && !e.Tools().Usable() {
		return e, r.gone(e)
	}
	return e, err
}

// gone explains a disposed entity, without the hazard that using it would raise.
func (r *run) gone(e engine.Entity) error {
	if life, known := r.recorder.Life(e.Instance()); known && life.Death != nil {
		return fmt.Errorf("%v was disposed in tick %d by %v", e, life.Death.Tick, life.Death)
	}
	return &engine.StaleError{Entity: e}
}

// reference is entity, except that a name or a number may be of a disposed one.
func (r *run) reference(path string) (e engine.Entity, err error) {
	steps := strings.Split(strings.TrimSuffix(path, "/"), "/")
	if e, err = r.startOf(steps[0]); err != nil {
		return e, err
	}
	for _, step := range steps[1:] {
		if !e.Tools().Usable() {
			return e, r.gone(e)
		}
		if e, err = r.stepFrom(e, step); err != nil {
			return e, err
		}
	}
	return e, nil
}

// looksLikeEntity reports whether a value starts with root, a number or a name.
func (r *run) looksLikeEntity(text string) bool {
	first, _, _ := strings.Cut(text, "/")
	_, named := r.script.Named(first)
	_, numbered := instanceOf(first)
	return named || numbered
}

func instanceOf(text string) (int64, bool) {
	digits, marked := strings.CutPrefix(text, "@")
	instance, err := strconv.ParseUint(digits, 10, 63)
	return int64(instance), marked && err == nil
}

func (r *run) startOf(step string) (engine.Entity, error) {
	if instance, numbered := instanceOf(step); numbered {
		return r.Entity(instance)
	}
	if e, named := r.script.Named(step); named {
		return e, nil
	}
	if name, _, _ := strings.Cut(step, "["); r.world.Tools().Type(name) != nil {
		return r.stepFrom(r.world.Root(), step)
	}
	if _, numbered := instanceOf("@" + step); numbered {
		return engine.Entity{}, fmt.Errorf("unknown entity %q; did you mean \"@%s\"?", step, step)
	}
	return engine.Entity{}, &spelling.UnknownError{What: "entity", Name: step, Known: r.script.Names(true)}
}

// Entity finds @instance, also if it is disposed, as long as it is on record.
func (r *run) Entity(instance int64) (engine.Entity, error) {
	if e := r.world.Tools().Entity(instance); !e.IsZero() {
		return e, nil
	}
	if last := r.world.Tools().Registered() - 1; instance > last {
		return engine.Entity{}, fmt.Errorf("unknown entity @%d; the last one is @%d", instance, last)
	}
	if r.session.host.detached() { // a hotfix may still name one
		return engine.Entity{}, fmt.Errorf("@%d is disposed", instance)
	}
	if life, known := r.recorder.Life(instance); known {
		return life.Ref, nil
	}
	return engine.Entity{}, fmt.Errorf("@%d is disposed, and older than the last %d disposed entities, which are all that is kept", instance, r.recorder.Capacity())
}

// who finds an entity for a filter or a check, which needs only its number.
func (r *run) who(path string) (trace.Who, error) {
	e, err := r.reference(path)
	return trace.WhoIs(e), err
}

// stepFrom takes one step of a path: .., a component's type, a child's type with
// an index unless it is the only one, a child's Id, or a child's name.
func (r *run) stepFrom(e engine.Entity, step string) (engine.Entity, error) {
	if step == ".." && !e.Parent().IsZero() {
		return e.Parent(), nil
	}
	if id, err := strconv.ParseInt(step, 10, 64); err == nil {
		if child := e.Child(id); !child.IsZero() {
			return child, nil
		}
		return engine.Entity{}, fmt.Errorf("%v has no child with Id %d", e, id)
	}
	name, index, indexed := strings.Cut(step, "[")
	t := r.world.Tools().Type(name)
	if component := e.Component(t); !component.IsZero() && !indexed {
		return component, nil
	}
	if named, _ := r.script.Named(step); named.Parent() == e {
		return named, nil
	}
	want, err := strconv.Atoi(strings.TrimSuffix(index, "]"))
	if indexed && (err != nil || !strings.HasSuffix(index, "]")) {
		return engine.Entity{}, fmt.Errorf("%s should read like %s[0]", step, name)
	}
	var matches []engine.Entity
	for child := range childrenOfType(e, t) {
		if matches = append(matches, child); want >= 0 && len(matches)-1 > want {
			break
		}
	}
	if want < 0 {
		want += len(matches)
	}
	switch {
	case len(matches) == 0:
		return engine.Entity{}, &spelling.UnknownError{What: "child or component", Name: name, Of: e.String(), Known: typesBelow(e)}
	case !indexed && len(matches) > 1:
		return engine.Entity{}, fmt.Errorf("%v has several %s children; say which, as in %s[0]", e, name, name)
	case want < 0 || want >= len(matches):
		return engine.Entity{}, fmt.Errorf("there is no %s: %v has %d, counted from 0", step, e, len(matches))
	}
	return matches[want], nil
}

func childrenOfType(e engine.Entity, t *engine.Type) iter.Seq[engine.Entity] {
	return func(yield func(engine.Entity) bool) {
		for child := range e.Children() {
			if t == nil || child.Type() == t && !yield(child) {
				return
			}
		}
	}
}

// typesBelow names the types of e's components and children.
func typesBelow(e engine.Entity) (names []string) {
	seen := map[*engine.Type]bool{}
	var last *engine.Type
	for _, list := range [...]iter.Seq[engine.Entity]{e.Components(), e.Children()} {
		for below := range list {
			if t := below.Type(); t != last && !seen[t] {
				seen[t], names = true, append(names, t.Name())
			}
			last = below.Type()
		}
	}
	return names
}

// pathOf writes a path that leads to e.
func (r *run) pathOf(e engine.Entity) string {
	var steps []string
	for ; !e.Parent().IsZero() && r.script.NameOf(e) == ""; e = e.Parent() {
		step, index := e.Type().Name(), 0
		if !e.IsComponent() {
			for sibling := range childrenOfType(e.Parent(), e.Type()) {
				if sibling == e {
					break
				}
				index++
			}
			step += "[" + strconv.Itoa(index) + "]"
		}
		steps = append(steps, step)
	}
	if e == r.world.Root() {
		steps = append(steps, "root")
	} else {
		steps = append(steps, r.script.NameOf(e))
	}
	slices.Reverse(steps)
	return strings.Join(steps, "/")
}

// label is an entity with its name, if it has one.
func (r *run) label(e engine.Entity) string {
	if name := r.script.NameOf(e); name != "" {
		return fmt.Sprintf("%v (%s)", e, name)
	}
	if e == r.world.Root() {
		return "root"
	}
	return e.String()
}
