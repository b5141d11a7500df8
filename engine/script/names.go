package script

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/fullwidth"
	"github.com/etctl/etctl/engine/value"
)

// names is what code typed at the prompt can see: the builtins, the globals of
// modules, named entities, and what eval has assigned.
type names struct {
	values starlark.StringDict
	// offered marks the globals of modules, which give way to the user's names.
	offered map[string]bool
	// given lists the names that each entity was given, for a transfer to find.
	given map[engine.Entity][]string
	// followed holds the transfers during an eval, which writes back what it read.
	followed   [][2]engine.Entity
	evaluating int
}

// newNames takes the names that cannot be replaced, and those that can.
func newNames(builtins, replaceable starlark.StringDict) names {
	n := names{values: maps.Clone(builtins), offered: map[string]bool{}, given: map[engine.Entity][]string{}}
	n.offer(replaceable)
	return n
}

// offer adds the globals that the user's own names do not hide, and lists them in order.
func (n *names) offer(globals starlark.StringDict) (taken []string) {
	for _, name := range globals.Keys() {
		if !strings.HasPrefix(name, "_") && (n.offered[name] || !n.values.Has(name)) {
			n.values[name] = globals[name]
			n.offered[name] = true
			taken = append(taken, name)
		}
	}
	return taken
}

// reportAssigned tells [Runtime.Assigned] what a name now stands for.
func (r *Runtime) reportAssigned(name string) {
	v := r.names.values[name]
	switch {
	case r.Assigned == nil || v == nil || r.builtins.Has(name):
	case mayHoldMutable(v) && !r.isConstant(v): // whose changes nobody would report
		r.Assigned(name, value.Opaque("a "+v.Type()))
	default:
		r.Assigned(name, snapshot(v, fullBudget))
	}
}

// CheckName refuses a name that code could not use for an entity.
func (r *Runtime) CheckName(name string) error {
	expr, _ := dialect.ParseExpr("", name, 0)
	if _, isIdentifier := expr.(*syntax.Ident); !isIdentifier || !IsName(name) {
		return fmt.Errorf("%q cannot name an entity: use letters, digits and _, and no word of Starlark%s", name, fullwidth.Hint(name))
	}
	if r.builtins.Has(name) || slices.Contains([]string{"self", "event", "None", "True", "False"}, name) {
		return fmt.Errorf("the name %s is built in; choose another", name)
	}
	return nil
}

// Name gives e a name that has passed [Runtime.CheckName], taking it from any other.
func (r *Runtime) Name(e engine.Entity, name string) {
	n := &r.names
	if old, named := r.Named(name); named {
		n.given[old] = slices.DeleteFunc(n.given[old], func(s string) bool { return s == name })
		if len(n.given[old]) == 0 {
			delete(n.given, old)
		}
	}
	n.values[name] = r.wrap(e)
	n.given[e] = append(n.given[e], name)
	delete(n.offered, name)
	if r.NameGiven != nil {
		r.NameGiven(name, e)
	}
}

// Named finds the entity of a name, which may be disposed.
func (r *Runtime) Named(name string) (engine.Entity, bool) {
	if e, ok := r.names.values[name].(*entity); ok {
		return e.ref, true
	}
	return engine.Entity{}, false
}

// NameOf is the first name that e was given and still has, if any.
func (r *Runtime) NameOf(e engine.Entity) string {
	for _, name := range r.names.given[e] {
		if named, _ := r.Named(name); named == e {
			return name
		}
	}
	return ""
}

// Names lists what typed code can refer to: only the entities, or everything.
func (r *Runtime) Names(entitiesOnly bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.names.values)), func(name string) bool {
		_, isEntity := r.Named(name)
		return !isEntity && (entitiesOnly || name == atName || !IsName(name) || starlark.Universe.Has(name))
	})
}

// Follow passes the names of a transferred entity to its copy.
func (r *Runtime) Follow(original, arrived engine.Entity) {
	for _, name := range slices.Clone(r.names.given[original]) {
		if named, _ := r.Named(name); named == original {
			r.Name(arrived, name)
			if r.names.evaluating > 0 {
				r.names.followed = append(r.names.followed, [2]engine.Entity{original, arrived})
			}
		}
	}
}

// refollow undoes eval's writing back of names that a transfer has moved on.
func (r *Runtime) refollow() {
	n := &r.names
	for i, move := range n.followed {
		last := move[1]
		for _, later := range n.followed[i+1:] {
			if later[0] == last {
				last = later[1]
			}
		}
		for _, name := range n.given[last] {
			if named, _ := r.Named(name); named == move[0] {
				n.values[name] = r.wrap(last)
			}
		}
	}
	n.followed = nil
}
