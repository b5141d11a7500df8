package script

import (
	"fmt"
	"reflect"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/value"
)

// A snapshot copies at most this many values, as a list that holds another
// twice at each level would otherwise never end.
const (
	fullBudget  = 8 << 20
	briefBudget = 64
)

// Abridge makes fields show only their first so many values, until restore is
// called. It is for views that would cut them anyway.
func (r *Runtime) Abridge(most int) (restore func()) {
	r.budget = min(most, fullBudget)
	return func() { r.budget = fullBudget }
}

// snapshot copies v, up to a budget of values.
func snapshot(v starlark.Value, budget int) value.Value {
	switch v := v.(type) {
	case starlark.Int:
		if i, fits := v.Int64(); fits {
			return value.Int(i)
		}
		return value.Opaque("an integer beyond int64")
	case starlark.Float:
		return value.Float(float64(v))
	case starlark.String:
		return value.String(string(v))
	case starlark.Bool:
		return value.Bool(bool(v))
	case starlark.NoneType, nil:
		return value.Value{}
	case starlark.Bytes:
		return value.Bytes([]byte(v))
	case *entity:
		return engine.Ref(v.ref)
	case interface{ reference() value.Value }: // an entity of a trace
		return v.reference()
	case *stored:
		return v.value
	case *declared:
		return v.snapshot()
	case *starlarkstruct.Struct:
		return snapshotStruct(v)
	case *starlark.List, *starlark.Dict, *starlark.Set, starlark.Tuple:
		c := copier{open: make([]starlark.Value, 0, 4), budget: budget, deepest: min(budget/4, document.MaxValueNesting)}
		return c.copy(v)
	}
	return value.Opaque("a " + v.Type())
}

// copyOf makes the snapshot of a written value, and charges for it. A module's constant
// is copied only once, since it cannot change.
func (r *Runtime) copyOf(v starlark.Value) value.Value {
	if !mayHoldMutable(v) {
		return snapshot(v, 0)
	}
	if !r.isConstant(v) {
		c := copier{budget: fullBudget, deepest: document.MaxValueNesting, cutsRepeats: true}
		copied := c.copy(v)
		r.charge(c.copied)
		return copied
	}
	if r.containers.constants[v] == nil {
		r.containers.constants[v] = new(snapshot(v, fullBudget))
	}
	return *r.containers.constants[v]
}

func (r *Runtime) isConstant(v starlark.Value) bool {
	if !isMutable(v) {
		return false
	}
	_, found := r.containers.constants[v]
	return found
}

// A copier makes a snapshot of a container. It copies at most budget values, and none
// nested deeper than deepest.
type copier struct {
	budget, deepest int
	open            []starlark.Value // the mutable containers being copied
	copied          int
	// cutsRepeats ends the copy soon if it is large only because it meets the same containers again and again.
	cutsRepeats bool
	seen        map[uintptr]bool
}

// noteRepeat cuts the budget if a copy that is already large meets a container for the
// second time.
func (c *copier) noteRepeat(container starlark.Value) {
	const large = 1 << 16
	if !c.cutsRepeats || c.copied < large || starlark.Len(container) == 0 {
		return
	}
	if c.seen == nil {
		c.seen = map[uintptr]bool{}
	}
	address := reflect.ValueOf(container).Pointer()
	if c.seen[address] {
		c.budget = min(c.budget, large)
		c.cutsRepeats = false
	}
	c.seen[address] = true
}

var (
	tooMany = value.Opaque("too many more values")
	tooDeep = value.Opaque("values nested too deep")
)

func (c *copier) copy(v starlark.Value) value.Value {
	c.budget--
	c.copied++
	identity := v
	switch v.(type) {
	case *starlark.List, *starlark.Dict, *starlark.Set:
		if slices.Contains(c.open, v) {
			return value.Opaque("a " + v.Type() + " that contains itself")
		}
	case starlark.Tuple:
		// A tuple cannot be compared, and can hold itself only through a mutable container.
		identity = nil
	default:
		return snapshot(v, 0)
	}
	if len(c.open) == c.deepest {
		return tooDeep
	}
	c.noteRepeat(v)
	c.open = append(c.open, identity)
	var copied value.Value
	switch v := v.(type) {
	case *starlark.Dict:
		copied = c.dict(v)
	case *starlark.Set:
		var first starlark.Tuple
		for item := range v.Elements() {
			first = append(first, item)
			if len(first) > c.budget {
				break
			}
		}
		copied = c.list(value.SetList, first)
	case starlark.Tuple:
		copied = c.list(value.TupleList, v)
	case *starlark.List:
		copied = c.list(value.PlainList, v)
	}
	c.open = c.open[:len(c.open)-1]
	return copied
}

func (c *copier) list(kind value.ListKind, v starlark.Indexable) value.Value {
	items := make([]value.Value, 0, max(min(v.Len(), c.budget), 0))
	for i := range v.Len() {
		if c.budget <= 0 {
			return value.ListOf(kind, append(items, tooMany))
		}
		items = append(items, c.copy(v.Index(i)))
	}
	return value.ListOf(kind, items)
}

func (c *copier) dict(v *starlark.Dict) value.Value {
	pairs := make([]value.Pair, 0, max(min(v.Len(), c.budget), 0))
	for key, item := range v.Entries() {
		if c.budget <= 0 {
			return value.Dict(append(pairs, value.Pair{Key: value.String("…"), Value: tooMany}))
		}
		pairs = append(pairs, value.Pair{Key: c.copy(key), Value: c.copy(item)})
	}
	return value.Dict(pairs)
}

// starlarkValue makes a fresh, mutable form of v.
func (r *Runtime) starlarkValue(v value.Value) starlark.Value {
	switch v.Kind() {
	case value.KindNull:
		return starlark.None
	case value.KindBool:
		return starlark.Bool(v.Bool())
	case value.KindInt32, value.KindInt64:
		return starlark.MakeInt64(v.Int())
	case value.KindFloat:
		return starlark.Float(v.Float())
	case value.KindString:
		return starlark.String(v.Text())
	case value.KindBytes:
		return starlark.Bytes(v.Text())
	case value.KindEntity:
		return r.wrapReference(v)
	case value.KindList:
		return listOf(v.ListKind(), r.starlarkValues(v.Items()))
	case value.KindDict:
		if v.IsScriptStruct() {
			return r.structOf(v)
		}
		dict := starlark.NewDict(len(v.Pairs()))
		for _, p := range v.Pairs() {
			key := r.starlarkValue(p.Key)
			if p.Key.Kind() == value.KindList {
				key = starlark.Tuple(r.starlarkValues(p.Key.Items()))
			}
			_ = dict.SetKey(key, r.starlarkValue(p.Value)) // the check of the length below catches a failure
		}
		if dict.Len() == len(v.Pairs()) { // no key was repeated or unhashable
			return dict
		}
	default:
	}
	return &stored{v}
}

func (r *Runtime) starlarkValues(items []value.Value) []starlark.Value {
	values := make([]starlark.Value, len(items))
	for i, item := range items {
		values[i] = r.starlarkValue(item)
	}
	return values
}

// A stored is a value that Starlark has no type for, such as a date. It can be
// shown, compared, and put in another field.
type stored struct{ value value.Value }

func (s *stored) String() string        { return s.value.String() }
func (s *stored) Type() string          { return s.value.Kind().String() }
func (s *stored) Freeze()               {}
func (s *stored) Truth() starlark.Bool  { return true }
func (s *stored) Hash() (uint32, error) { return starlark.String(s.String()).Hash() }

func (s *stored) CompareSameType(op syntax.Token, other starlark.Value, _ int) (bool, error) {
	o, ok := other.(*stored)
	if ok && s.value.Kind() == value.KindTime {
		return starlark.Compare(op, starlark.MakeInt64(s.value.Time().UnixMilli()), starlark.MakeInt64(o.value.Time().UnixMilli()))
	}
	return equality(op, s, ok && s.value.Identical(o.value))
}

// equality answers == and != for a type that has no order.
func equality(op syntax.Token, v starlark.Value, equal bool) (bool, error) {
	if op != syntax.EQL && op != syntax.NEQ {
		return false, fmt.Errorf("%s %v %s is not defined", v.Type(), op, v.Type())
	}
	return equal == (op == syntax.EQL), nil
}

// clone copies the mutable parts of a value that is known to be a finite tree,
// and drops the declarations in it.
func clone(v starlark.Value) starlark.Value {
	switch v := v.(type) {
	case *declared:
		return clone(v.value)
	case *starlark.List:
		return starlark.NewList(cloneItems(v))
	case starlark.Tuple:
		return starlark.Tuple(cloneItems(v))
	case *starlark.Set:
		return setOf(cloneItems(v))
	case *starlark.Dict:
		dict := starlark.NewDict(v.Len())
		for key, item := range v.Entries() {
			_ = dict.SetKey(clone(key), clone(item)) // it was a key before
		}
		return dict
	}
	return v
}

func cloneItems(v starlark.Iterable) (items []starlark.Value) {
	for item := range starlark.Elements(v) {
		items = append(items, clone(item))
	}
	return items
}

// listOf puts the items in the Starlark type that a kind of list stands for.
func listOf(kind value.ListKind, items []starlark.Value) starlark.Value {
	switch kind {
	case value.TupleList:
		return starlark.Tuple(items)
	case value.SetList:
		return setOf(items)
	default:
		return starlark.NewList(items)
	}
}

// setOf returns a list if the items cannot all be in a set.
func setOf(items []starlark.Value) starlark.Value {
	set := starlark.NewSet(len(items))
	for _, item := range items {
		_ = set.Insert(item) // the check of the length below catches a failure
	}
	if set.Len() != len(items) {
		return starlark.NewList(items)
	}
	return set
}
