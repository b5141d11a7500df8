package trace

import (
	"slices"
	"strconv"
	"strings"

	"github.com/etctl/etctl/engine/value"
)

// A Replica is a copy of a field's value that follows its edits, each at about
// the cost that it had in the field.
type Replica struct {
	// whole is the value until it is edited. It is opened into parts when an edit or a look reaches into it.
	whole          value.Value
	opened, edited bool
	parts          []part
	// places finds the parts of a dict or a set by their text. It is built on first need.
	places map[string]int
	// copied is all of the present value, if that has been asked for since the last edit.
	copied *value.Value
}

// A part is an item of a list or set, or an entry of a dict.
type part struct {
	key     value.Value
	replica *Replica // nil once it is removed from a dict or a set
}

// NewReplica starts from a value.
func NewReplica(v value.Value) *Replica { return &Replica{whole: v} }

func (r *Replica) open() {
	if r.opened {
		return
	}
	r.opened = true
	for _, item := range r.whole.Items() {
		r.parts = append(r.parts, part{item, NewReplica(item)})
	}
	for _, p := range r.whole.Pairs() {
		r.parts = append(r.parts, part{p.Key, NewReplica(p.Value)})
	}
}

// lookUp finds a key of a dict or an item of a set, or returns -1.
func (r *Replica) lookUp(key value.Value) int {
	if r.places == nil {
		r.places = make(map[string]int, len(r.parts))
		for i, p := range r.parts {
			if p.replica != nil {
				r.places[keyText(p.key)] = i
			}
		}
	}
	if i, found := r.places[keyText(key)]; found {
		return i
	}
	return -1
}

// keyText is the same for keys that a script takes as equal, such as 1 and 1.0. It knows
// an entity by its number, which outlives a replay.
func keyText(key value.Value) string {
	if whole, isWhole := key.Whole(); isWhole {
		return strconv.FormatInt(whole, 10)
	}
	switch key.Kind() {
	case value.KindEntity:
		return "@" + strconv.FormatInt(key.Referent().Instance(), 10)
	case value.KindList:
		var items []string
		for _, item := range key.Items() {
			items = append(items, keyText(item))
		}
		return "[" + strings.Join(items, ", ") + "]"
	default:
		return key.String()
	}
}

// find returns the index of the part at one step of a path, or -1.
func (r *Replica) find(step value.Value) int {
	r.open()
	if r.whole.Kind() == value.KindDict {
		return r.lookUp(step)
	}
	if step.IsInt() && step.Int() < int64(len(r.parts)) {
		return max(int(step.Int()), -1)
	}
	return -1
}

// At copies the part that the path of an edit leads to, if there is one.
func (r *Replica) At(path []value.Value) (_ value.Value, found bool) {
	for _, step := range path {
		if r = r.part(step); r == nil {
			return value.Value{}, false
		}
	}
	return r.Value(AllValues), true
}

// entry is [Replica.At] for a path that leads only through dicts.
func (r *Replica) entry(keys []value.Value) (_ value.Value, found bool) {
	for _, key := range keys {
		if r.whole.Kind() != value.KindDict {
			return value.Value{}, false
		}
		if r = r.part(key); r == nil {
			return value.Value{}, false
		}
	}
	return r.Value(AllValues), true
}

// part is nil if there is none at that step.
func (r *Replica) part(step value.Value) *Replica {
	if i := r.find(step); i >= 0 {
		return r.parts[i].replica
	}
	return nil
}

// Apply makes an edit. It ignores one whose place is in a part that was cut.
func (r *Replica) Apply(edit value.Edit) {
	r.edited, r.copied = true, nil
	switch {
	case len(edit.Path) == 0 && edit.Op == value.EditPut:
		*r = Replica{whole: edit.Value}
	case len(edit.Path) == 0 && edit.Op == value.EditDiscard:
		r.open()
		r.removeKey(edit.Value)
	case len(edit.Path) == 1 && edit.Op == value.EditInsert:
		r.insert(edit.Path[0], edit.Value.Items())
	case len(edit.Path) == 1 && edit.Op == value.EditDelete:
		r.delete(edit.Path[0])
	case len(edit.Path) > 0:
		step := edit.Path[0]
		edit.Path = edit.Path[1:]
		if inner := r.part(step); inner != nil {
			inner.Apply(edit)
		} else if len(edit.Path) == 0 && edit.Op == value.EditPut && r.whole.Kind() == value.KindDict {
			r.addKey(step, edit.Value)
		}
	}
}

func (r *Replica) addKey(key, v value.Value) {
	r.places[keyText(key)] = len(r.parts)
	r.parts = append(r.parts, part{key, NewReplica(v)})
}

// removeKey leaves a gap, and closes the gaps once they outnumber the parts.
func (r *Replica) removeKey(key value.Value) {
	i := r.lookUp(key)
	if i < 0 {
		return
	}
	r.parts[i].replica = nil
	delete(r.places, keyText(key))
	if len(r.parts) > 2*len(r.places) {
		r.parts = slices.DeleteFunc(r.parts, func(p part) bool { return p.replica == nil })
		r.places = nil
	}
}

func (r *Replica) delete(step value.Value) {
	switch i := r.find(step); {
	case r.whole.Kind() == value.KindDict:
		r.removeKey(step)
	case i == 0:
		r.parts, r.places = r.parts[1:], nil
	case i > 0:
		r.parts, r.places = slices.Delete(r.parts, i, i+1), nil
	}
}

func (r *Replica) insert(index value.Value, items []value.Value) {
	at := r.find(index)
	if r.whole.Kind() != value.KindList {
		return
	}
	if r.places != nil { // a set, which grows only at its end
		for _, item := range items {
			r.addKey(item, item)
		}
		return
	}
	if at < 0 {
		at = len(r.parts)
	}
	added := make([]part, len(items))
	for i, item := range items {
		added[i] = part{item, NewReplica(item)}
	}
	r.parts = slices.Insert(r.parts, at, added...)
}

// Value copies the present value. The parts that edits have reached are cut
// after so many values.
func (r *Replica) Value(most int) value.Value {
	if most != AllValues || !r.edited {
		return r.copy(&most)
	}
	if r.copied == nil {
		r.copied = new(r.copy(&most))
	}
	return *r.copied
}

func (r *Replica) copy(budget *int) value.Value {
	if !r.edited || !r.opened || !r.whole.IsContainer() {
		return r.whole
	}
	var items []value.Value
	var pairs []value.Pair
	for _, p := range r.parts {
		if p.replica == nil {
			continue
		}
		if *budget <= 0 {
			break
		}
		*budget--
		if r.whole.Kind() == value.KindDict {
			pairs = append(pairs, value.Pair{Key: p.key, Value: p.replica.copy(budget)})
		} else {
			items = append(items, p.replica.copy(budget))
		}
	}
	if r.whole.Kind() == value.KindDict {
		return value.Dict(pairs)
	}
	return value.ListOf(r.whole.ListKind(), items)
}
