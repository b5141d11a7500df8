package engine

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/value"
)

// A structSchema is the schema of a Go struct. The type is examined once.
type structSchema[T any] struct {
	fields  []Field
	members []member
}

// A member is an exported field of a struct, perhaps of an embedded one.
type member struct {
	Field
	index []int
	codec *codec
	// isRest marks the member that holds the keys which no other member has.
	isRest bool
}

func newStructSchema[T any]() (Schema[T], error) {
	t := reflect.TypeFor[T]()
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("the data of a type must be a struct, not %v", t)
	}
	compiler := codecs{known: map[reflect.Type]*codec{}}
	s := &structSchema[T]{members: compiler.members(t, nil)}
	zero := new(T)
	for i := range s.members {
		f := s.members[i].Field
		if s.members[i].isRest {
			return nil, fmt.Errorf("%v.%s: only a nested struct needs the option rest; an entity keeps unknown fields by itself", t, f.Name)
		}
		f.Default = s.Get(zero, i)
		s.fields = append(s.fields, f)
	}
	return s, compiler.err
}

func (s *structSchema[T]) Fields() []Field { return s.fields }

func (s *structSchema[T]) Init(*T) {}

func (s *structSchema[T]) Get(data *T, field int) value.Value {
	m := &s.members[field]
	return m.codec.value(reflect.ValueOf(data).Elem().FieldByIndex(m.index))
}

func (s *structSchema[T]) Set(data *T, field int, v value.Value) error {
	m := &s.members[field]
	return m.codec.set(reflect.ValueOf(data).Elem().FieldByIndex(m.index), v)
}

// members lists the fields of t, with those of embedded structs in their
// place, as C# lists a base class's.
func (cs *codecs) members(t reflect.Type, prefix []int) (all []member) {
	for i := range t.NumField() {
		f := t.Field(i)
		tag, index := f.Tag.Get("et"), append(slices.Clone(prefix), i)
		switch {
		case tag == "-":
		case f.Anonymous && tag == "" && f.Type.Kind() == reflect.Struct && leafCodec(f.Type) == nil:
			all = append(all, cs.members(f.Type, index)...)
		case f.IsExported():
			m := member{Field: Field{Name: f.Name}, index: index, codec: cs.of(f.Type)}
			if err := m.applyTag(f.Type, tag); err != nil {
				cs.err = fmt.Errorf("%v.%s: %w", t, f.Name, err)
			}
			all = append(all, m)
		}
	}
	return all
}

func (m *member) applyTag(t reflect.Type, tag string) error {
	switch t.Kind() {
	case reflect.Int64, reflect.Uint64:
		m.Form = FormLong
	case reflect.Float32:
		m.Form = FormFloat32
	default:
	}
	parts := strings.Split(tag, ",")
	if parts[0] != "" {
		m.Name = parts[0]
	}
	for _, option := range parts[1:] {
		switch {
		case option == "transient":
			m.Transient = true
		case option == "pairs" && t.Kind() == reflect.Map:
			m.Form = FormPairs
		case option == "pairs":
			return fmt.Errorf("only a map can be stored as pairs, not %v", t)
		case option == "rest" && t == reflect.TypeFor[value.Value]():
			m.isRest = true
		case option == "rest":
			return fmt.Errorf("only an engine.Value can hold the rest, not %v", t)
		default:
			return &spelling.UnknownError{What: "tag option", Name: option, Known: []string{"transient", "pairs", "rest"}}
		}
	}
	return nil
}

func (cs *codecs) compileStruct(c *codec, t reflect.Type) {
	members := cs.members(t, nil)
	byName := map[string]*member{}
	var rest *member
	for i, m := range members {
		if m.isRest {
			rest = &members[i]
			c.hasRest = true
			continue
		}
		byName[m.Name] = &members[i]
		c.keys = append(c.keys, m.Name)
	}
	c.get = func(from reflect.Value, path *valuePath) value.Value {
		pairs := make([]value.Pair, 0, len(members))
		for i := range members {
			if m := &members[i]; !m.Transient {
				pairs = m.appendPairs(pairs, m.codec.get(from.FieldByIndex(m.index), path))
			}
		}
		return value.GoStruct(pairs)
	}
	c.build = func(to reflect.Value, v value.Value) error {
		if v.Kind() != value.KindDict {
			return mismatch(v, t)
		}
		var unknown []value.Pair
		for _, p := range v.Pairs() {
			m := byName[p.Key.Text()]
			if m == nil {
				unknown = append(unknown, p)
			} else if err := m.codec.set(to.FieldByIndex(m.index), p.Value); err != nil {
				return fmt.Errorf("%s: %w", m.Name, err)
			}
		}
		if rest == nil || unknown == nil {
			return nil
		}
		return rest.codec.set(to.FieldByIndex(rest.index), value.Dict(unknown))
	}
}

// appendPairs adds the member's value to the entries of its struct.
func (m *member) appendPairs(pairs []value.Pair, v value.Value) []value.Pair {
	switch {
	case m.isRest:
		return append(pairs, v.Pairs()...)
	case m.Form == FormPairs:
		v = value.GoPairs(v)
	}
	return append(pairs, value.Pair{Key: value.String(m.Name), Value: v})
}
