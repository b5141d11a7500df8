package engine

import (
	"fmt"
	"math"
	"reflect"
	"time"
)

// leaf makes the codec of a type with nothing inside. Put reports whether v fits.
func leaf(get func(reflect.Value) Value, put func(reflect.Value, Value) bool) *codec {
	return &codec{
		leaf: true,
		get:  func(from reflect.Value, _ *valuePath) Value { return get(from) },
		build: func(to reflect.Value, v Value) error {
			if !put(to, v) {
				return mismatch(v, to.Type())
			}
			return nil
		},
	}
}

// typedLeaf is leaf for a type that has a kind of value to itself.
func typedLeaf[T any](kind Kind, wrap func(T) Value, unwrap func(Value) T) *codec {
	return leaf(func(from reflect.Value) Value { return wrap(from.Interface().(T)) }, func(to reflect.Value, v Value) bool {
		return v.kind == kind && put(to.Set, reflect.ValueOf(unwrap(v)))
	})
}

func put[T any](set func(T), v T) bool {
	set(v)
	return true
}

// leafCodec returns nil for a struct, map, pointer, slice or array with parts.
func leafCodec(t reflect.Type) *codec {
	switch t {
	case reflect.TypeFor[Entity]():
		return typedLeaf(KindEntity, Ref, Value.Entity)
	case reflect.TypeFor[time.Time]():
		return typedLeaf(KindTime, Time, Value.Time)
	case reflect.TypeFor[[]byte]():
		return typedLeaf(KindBytes, func(b []byte) Value { return fromGo(Bytes(b)) }, func(v Value) []byte { return []byte(v.Text()) })
	case reflect.TypeFor[Value]():
		return leaf(func(from reflect.Value) Value { return from.Interface().(Value) },
			func(to reflect.Value, v Value) bool { return put(to.Set, reflect.ValueOf(v)) })
	}
	switch zero := reflect.Zero(t); {
	case zero.CanInt():
		return intCodec(t)
	case zero.CanUint():
		return uintCodec(t)
	case zero.CanFloat():
		return leaf(func(from reflect.Value) Value { return fromGo(Float(from.Float())) }, func(to reflect.Value, v Value) bool {
			return (v.kind == KindFloat || v.IsInt()) && !to.OverflowFloat(v.Float()) && put(to.SetFloat, v.Float())
		})
	}
	switch t.Kind() {
	case reflect.Bool:
		return leaf(func(from reflect.Value) Value { return fromGo(Bool(from.Bool())) },
			func(to reflect.Value, v Value) bool { return v.kind == KindBool && put(to.SetBool, v.Bool()) })
	case reflect.String:
		return leaf(func(from reflect.Value) Value { return fromGo(String(from.String())) },
			func(to reflect.Value, v Value) bool { return v.kind == KindString && put(to.SetString, v.Text()) })
	case reflect.Struct, reflect.Map, reflect.Pointer, reflect.Slice, reflect.Array:
		return nil
	default:
		return leaf(func(from reflect.Value) Value {
			if from.IsZero() {
				return Value{}
			}
			return Opaque("a Go " + t.String())
		}, func(reflect.Value, Value) bool { return false })
	}
}

func integer(i int64, long bool) Value {
	if long {
		return fromGo(Long(i))
	}
	return fromGo(Int(i))
}

// intCodec does without leaf's second call, as most fields are integers.
func intCodec(t reflect.Type) *codec {
	long := t.Kind() == reflect.Int64
	return &codec{
		leaf: true,
		get:  func(from reflect.Value, _ *valuePath) Value { return integer(from.Int(), long) },
		build: func(to reflect.Value, v Value) error {
			i, whole := v.Whole()
			if !whole || to.OverflowInt(i) {
				return mismatch(v, t)
			}
			to.SetInt(i)
			return nil
		},
	}
}

func uintCodec(t reflect.Type) *codec {
	long := t.Kind() == reflect.Uint64
	return leaf(func(from reflect.Value) Value {
		if from.Uint() > math.MaxInt64 {
			return Opaque(fmt.Sprintf("%d, which is beyond int64", from.Uint()))
		}
		return integer(int64(from.Uint()), long)
	}, func(to reflect.Value, v Value) bool {
		i, whole := v.Whole()
		return whole && i >= 0 && !to.OverflowUint(uint64(i)) && put(to.SetUint, uint64(i))
	})
}
