package script

import (
	"slices"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine/value"
)

// An ownerIndex finds the fields that hold a list, dict or set, at any depth. A
// container is entered when code gets it from a field or puts it in one. It is not
// removed when it leaves a field. Instead, each place is checked when it is needed.
type ownerIndex struct {
	entries map[starlark.Value]*ownerEntry
	// fields lists the fields that have been entered, from which the index is rebuilt.
	fields []place
	// constants holds the frozen globals of modules, each with its copy once that is made.
	constants map[starlark.Value]*value.Value
	// work counts the values entered since the index was last rebuilt, and size those that
	// it had then. They decide when it is rebuilt next.
	work, size int
}

type ownerEntry struct {
	places []place
	// shifted is set for a list whose items may have moved to other indexes.
	shifted bool
}

// A place is where a container was seen: in a field, or in another container.
type place struct {
	entity *entity
	field  string

	parent starlark.Value
	key    starlark.Value // in a dict
	index  int            // in a list

	// within holds the indexes that lead from that place to the container, if it lies
	// inside tuples.
	within []int
}

// deepestTuple keeps a tuple that holds another twice at each level from being walked for ever.
const deepestTuple = 8

func isMutable(v starlark.Value) bool {
	switch v.(type) {
	case *starlark.List, *starlark.Dict, *starlark.Set:
		return true
	}
	return false
}

func mayHoldMutable(v starlark.Value) bool {
	_, isTuple := v.(starlark.Tuple)
	return isTuple || isMutable(v)
}

// enterField adds the containers that a field holds to the index.
func (o *ownerIndex) enterField(e *entity, field string, v starlark.Value) {
	at := place{entity: e, field: field}
	o.fields = append(o.fields, at)
	o.enter(v, at)
}

// enter adds a value, and all the containers in it, to the index.
func (o *ownerIndex) enter(v starlark.Value, at place) {
	const slack = 1 << 16
	o.walk(v, at)
	if o.work > 2*o.size+slack {
		o.rebuild()
	}
}

func (o *ownerIndex) walk(v starlark.Value, at place) {
	type found struct {
		value starlark.Value
		at    place
	}
	var buffer [4]found
	todo := append(buffer[:0], found{v, at})
	for len(todo) > 0 {
		next := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if tuple, ok := next.value.(starlark.Tuple); ok && len(next.at.within) < deepestTuple {
			for i, item := range tuple {
				if mayHoldMutable(item) {
					inner := next.at
					inner.within = append(slices.Clip(inner.within), i)
					todo = append(todo, found{item, inner})
				}
			}
		}
		if !isMutable(next.value) || !o.addPlace(next.value, next.at) {
			continue
		}
		o.work += starlark.Len(next.value)
		switch container := next.value.(type) {
		case *starlark.List:
			for i := range container.Len() {
				if item := container.Index(i); mayHoldMutable(item) {
					todo = append(todo, found{item, place{parent: container, index: i}})
				}
			}
		case *starlark.Dict:
			for key, item := range container.Entries() {
				if mayHoldMutable(item) {
					todo = append(todo, found{item, place{parent: container, key: key}})
				}
			}
		}
	}
}

// addPlace notes a place of a container, and reports whether the container is new to the
// index.
func (o *ownerIndex) addPlace(container starlark.Value, at place) (isNew bool) {
	const placeWork = 8
	o.work += placeWork
	if _, isConstant := o.constants[container]; isConstant {
		return false
	}
	entry := o.entries[container]
	if entry == nil {
		o.entries[container] = &ownerEntry{places: []place{at}}
		return true
	}
	if !entry.places[len(entry.places)-1].equals(at) {
		entry.places = append(entry.places, at)
	}
	return false
}

func (p place) equals(other place) bool {
	sameKey := p.key == nil && other.key == nil
	if p.key != nil && other.key != nil {
		sameKey, _ = starlark.Equal(p.key, other.key) // keys can be compared
	}
	return sameKey && p.entity == other.entity && p.field == other.field && p.parent == other.parent &&
		p.index == other.index && slices.Equal(p.within, other.within)
}

// rebuild drops the containers that no field holds any more.
func (o *ownerIndex) rebuild() {
	type fieldOf struct {
		entity *entity
		name   string
	}
	fields, seen := o.fields, map[fieldOf]bool{}
	o.entries = map[starlark.Value]*ownerEntry{}
	o.fields = nil
	o.work = 0
	for _, at := range fields {
		if v := at.entity.held(at.field); mayHoldMutable(v) && !seen[fieldOf{at.entity, at.field}] {
			seen[fieldOf{at.entity, at.field}] = true
			o.fields = append(o.fields, at)
			o.walk(v, at)
		}
	}
	o.size = o.work
	o.work = 0
}

// holds reports whether the container is still at a place, which it corrects if
// the container has only moved in its list.
func (o *ownerIndex) holds(at *place, container starlark.Value) bool {
	switch parent := at.parent.(type) {
	case *starlark.Dict:
		v, _, _ := parent.Get(at.key) // nil if it has gone
		return at.leadsTo(v, container)
	case *starlark.List:
		if at.index < parent.Len() && at.leadsTo(parent.Index(at.index), container) {
			return true
		}
		if entry := o.entries[parent]; entry == nil || !entry.shifted {
			return false
		}
		// It has seldom moved far, so look on both sides of where it was.
		from := min(at.index, parent.Len())
		for distance := range max(from, parent.Len()-from) + 1 {
			for _, i := range [...]int{from - distance, from + distance} {
				if 0 <= i && i < parent.Len() && at.leadsTo(parent.Index(i), container) {
					at.index = i
					return true
				}
			}
		}
		return false
	}
	return at.leadsTo(at.entity.held(at.field), container)
}

func (p *place) leadsTo(v, container starlark.Value) bool {
	for _, i := range p.within {
		tuple, ok := v.(starlark.Tuple)
		if !ok || i >= len(tuple) {
			return false
		}
		v = tuple[i]
	}
	return isMutable(v) && v == container
}

// An owner is a field that holds a container, with the path from the field to the
// container.
type owner struct {
	entity *entity
	field  string
	path   *pathStep
}

// A pathStep is a key of a dict, or an index in a list of that length.
type pathStep struct {
	key    value.Value
	length int
	next   *pathStep
}

// steps returns the path from the place's parent to the container, followed by rest.
func (p *place) steps(rest *pathStep) *pathStep {
	for _, i := range slices.Backward(p.within) {
		rest = &pathStep{value.Int(int64(i)), i + 1, rest}
	}
	switch parent := p.parent.(type) {
	case *starlark.Dict:
		return &pathStep{snapshot(p.key, fullBudget), 0, rest}
	case *starlark.List:
		return &pathStep{value.Int(int64(p.index)), parent.Len(), rest}
	}
	return rest
}

// ownersOf lists the fields that hold a container, each once. HeldRepeatedly is set if a
// field may hold it in several places, of which its path gives only one.
func (o *ownerIndex) ownersOf(container starlark.Value) (owners []owner, heldRepeatedly bool) {
	type reached struct {
		container starlark.Value
		path      *pathStep
	}
	var buffer [4]reached
	todo, seen := append(buffer[:0], reached{container, nil}), map[starlark.Value]bool{container: true}
	for len(todo) > 0 {
		next := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		for _, at := range o.placesOf(next.container) {
			switch {
			case at.entity != nil:
				owners = append(owners, owner{at.entity, at.field, at.steps(next.path)})
			case seen[at.parent]:
				heldRepeatedly = true
			default:
				seen[at.parent] = true
				todo = append(todo, reached{at.parent, at.steps(next.path)})
			}
		}
	}
	if len(owners) < 2 {
		return owners, heldRepeatedly
	}
	listed, count := map[owner]bool{}, len(owners)
	owners = slices.DeleteFunc(owners, func(next owner) bool {
		next.path = nil
		again := listed[next]
		listed[next] = true
		return again
	})
	return owners, heldRepeatedly || len(owners) < count
}

// placesOf returns the places that still hold a container, and forgets the others.
func (o *ownerIndex) placesOf(container starlark.Value) []place {
	entry := o.entries[container]
	if entry == nil {
		return nil
	}
	const fewPlaces = 8
	valid := entry.places[:0]
	for _, at := range entry.places {
		if o.holds(&at, container) && (len(valid) > fewPlaces || !slices.ContainsFunc(valid, at.equals)) {
			valid = append(valid, at)
		}
	}
	entry.places = valid
	if len(valid) == 0 {
		delete(o.entries, container) // so that changing it costs nothing more, until a field gets it again
	}
	return valid
}
