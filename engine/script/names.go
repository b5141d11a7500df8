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
	// replaceable marks the names that a module may replace: the globals of modules, and
	// the stand-ins for Starlark's functions. A name that an entity was given is not among
	// them.
	replaceable map[string]bool
	// given lists the names that each entity was given, for a transfer to find.
	given map[engine.Entity][]string
	// transfers lists the original and the copy of each named entity that has been
	// transferred during an eval. See [Runtime.reapplyTransfers].
	transfers [][2]engine.Entity
	// evaluating counts the evals that are under way.
	evaluating int
}

// newNames takes the names that cannot be replaced, and those that can.
func newNames(builtins, replaceable starlark.StringDict) names {
	n := names{values: maps.Clone(builtins), replaceable: map[string]bool{}, given: map[engine.Entity][]string{}}
	n.addReplaceable(replaceable)
	return n
}

// addReplaceable adds the public globals that none of the user's own names hides, and
// returns their names in sorted order.
func (n *names) addReplaceable(globals starlark.StringDict) (taken []string) {
	for _, name := range globals.Keys() {
		if !strings.HasPrefix(name, "_") && (n.replaceable[name] || !n.values.Has(name)) {
			n.values[name] = globals[name]
			n.replaceable[name] = true
			taken = append(taken, name)
		}
	}
	return taken
}

// reportAssigned tells [Runtime.Assigned] what a name now stands for.
func (r *Runtime) reportAssigned(name string) {
	v := r.names.values[name]
	switch {
	case r.Assigned == nil || v == nil || r.builtins.Has(name) || !IsName(name):
	case r.mayChangeUnseen(v): // later changes to it would not be reported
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
	delete(n.replaceable, name)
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
				r.names.transfers = append(r.names.transfers, [2]engine.Entity{original, arrived})
			}
		}
	}
}

// reapplyTransfers points names at the copies of the entities that an eval has
// transferred. Follow has done that already, but as an eval ends, Starlark writes back
// the values that its globals had before the transfer.
func (r *Runtime) reapplyTransfers() {
	n := &r.names
	for i, move := range n.transfers {
		last := move[1]
		for _, later := range n.transfers[i+1:] {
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
	n.transfers = nil
}

// mayChangeUnseen reports whether v is, or holds, a container whose changes nobody would report.
func (r *Runtime) mayChangeUnseen(v starlark.Value) bool {
	const deepest = 8
	var within func(v starlark.Value, depth int) bool
	within = func(v starlark.Value, depth int) bool {
		tuple, isTuple := v.(starlark.Tuple)
		if !isTuple {
			return isMutable(v) && !r.isConstant(v)
		}
		return depth == deepest || slices.ContainsFunc(tuple, func(item starlark.Value) bool { return within(item, depth+1) })
	}
	return within(v, 0)
}
