package engine

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/value"
)

// A codec converts between one Go type and [value.Value].
type codec struct {
	get func(from reflect.Value, path *valuePath) value.Value
	// build fills a zero value of the type, and may fail half way. For a leaf, it writes
	// all or nothing.
	build func(to reflect.Value, v value.Value) error
	// leaf is set for a type that has no parts, such as a number.
	leaf bool
	// keys lists the names of a struct's members.
	keys []string
	// hasRest is set for a struct with an `et:",rest"` member, which takes any other key.
	hasRest bool
}

// A valuePath holds the pointers being followed, to notice a cycle.
type valuePath struct{ open map[openPointer]bool }

type openPointer struct {
	address uintptr
	codec   *codec
}

func (c *codec) value(from reflect.Value) value.Value {
	if c.leaf {
		return c.get(from, nil)
	}
	return c.get(from, &valuePath{})
}

// set writes v to a Go value, which it leaves unchanged if it fails. Null gives the zero
// value of every type.
func (c *codec) set(to reflect.Value, v value.Value) error {
	switch {
	case v.Kind() == value.KindNull:
		to.SetZero()
		return nil
	case c.leaf:
		return c.build(to, v)
	}
	fresh := reflect.New(to.Type()).Elem()
	if err := c.build(fresh, v); err != nil {
		return err
	}
	to.Set(fresh)
	return nil
}

// checkKeys refuses the keys that a struct would silently ignore.
func (c *codec) checkKeys(v value.Value, of string) error {
	for _, p := range v.Pairs() {
		if !c.hasRest && !slices.Contains(c.keys, p.Key.Text()) {
			return &spelling.UnknownError{What: "field", Name: p.Key.Text(), Of: of, Known: c.keys}
		}
	}
	return nil
}

func mismatch(v value.Value, t reflect.Type) error {
	return fmt.Errorf("the %v %s does not fit a Go %v", v.Kind(), v.Brief(40), t)
}

// codecs compiles the codecs of a type and of all that it holds.
type codecs struct {
	known map[reflect.Type]*codec
	err   error // the last faulty tag
}

func newCodec(t reflect.Type) *codec { return (&codecs{known: map[reflect.Type]*codec{}}).of(t) }

func (cs *codecs) of(t reflect.Type) *codec {
	if c := cmp.Or(cs.known[t], leafCodec(t)); c != nil {
		return c
	}
	c := &codec{}
	cs.known[t] = c // before compiling, as a type may hold itself
	switch t.Kind() {
	case reflect.Struct:
		cs.compileStruct(c, t)
		return c
	case reflect.Map:
		compileMap(c, t, cs.of(t.Key()), cs.of(t.Elem()))
	case reflect.Pointer:
		compilePointer(c, t, cs.of(t.Elem()))
	default:
		compileList(c, t, cs.of(t.Elem()))
	}
	if t.Kind() != reflect.Array {
		guardCycles(c)
	}
	return c
}

// guardCycles makes c give an opaque value for a map, slice or pointer that contains
// itself.
func guardCycles(c *codec) {
	get := c.get
	c.get = func(from reflect.Value, path *valuePath) value.Value {
		at := openPointer{from.Pointer(), c}
		if path.open[at] || len(path.open) > maxRecursion {
			return value.Opaque("a value that contains itself")
		}
		if path.open == nil {
			path.open = map[openPointer]bool{}
		}
		path.open[at] = true
		defer delete(path.open, at)
		return get(from, path)
	}
}

func compilePointer(c *codec, t reflect.Type, elem *codec) {
	c.get = func(from reflect.Value, path *valuePath) value.Value {
		if from.IsNil() {
			return value.Value{}
		}
		return elem.get(from.Elem(), path)
	}
	c.build = func(to reflect.Value, v value.Value) error {
		to.Set(reflect.New(t.Elem()))
		return elem.set(to.Elem(), v)
	}
}

func compileList(c *codec, t reflect.Type, elem *codec) {
	c.get = func(from reflect.Value, path *valuePath) value.Value {
		items := make([]value.Value, from.Len())
		for i := range items {
			items[i] = elem.get(from.Index(i), path)
		}
		return value.FromGo(value.List(items))
	}
	c.build = func(to reflect.Value, v value.Value) error {
		if v.Kind() != value.KindList || t.Kind() == reflect.Array && len(v.Items()) != t.Len() {
			return mismatch(v, t)
		}
		if t.Kind() == reflect.Slice {
			to.Set(reflect.MakeSlice(t, len(v.Items()), len(v.Items())))
		}
		for i, item := range v.Items() {
			if err := elem.set(to.Index(i), item); err != nil {
				return fmt.Errorf("item %d: %w", i, err)
			}
		}
		return nil
	}
}

func compileMap(c *codec, t reflect.Type, key, elem *codec) {
	c.get = func(from reflect.Value, path *valuePath) value.Value {
		pairs := make([]value.Pair, 0, from.Len())
		for k, v := range from.Seq2() {
			pairs = append(pairs, value.Pair{Key: key.get(k, path), Value: elem.get(v, path)})
		}
		slices.SortFunc(pairs, func(a, b value.Pair) int {
			if a.Key.IsInt() && b.Key.IsInt() {
				return cmp.Compare(a.Key.Int(), b.Key.Int())
			}
			return cmp.Compare(a.Key.String(), b.Key.String())
		})
		return value.FromGo(value.Dict(pairs))
	}
	c.build = func(to reflect.Value, v value.Value) error {
		v = v.AsDict()
		if v.Kind() != value.KindDict {
			return mismatch(v, t)
		}
		to.Set(reflect.MakeMapWithSize(t, len(v.Pairs())))
		for _, p := range v.Pairs() {
			k, e := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			if err := cmp.Or(key.set(k, p.Key), elem.set(e, p.Value)); err != nil {
				return fmt.Errorf("key %v: %w", p.Key, err)
			}
			to.SetMapIndex(k, e)
		}
		return nil
	}
}
