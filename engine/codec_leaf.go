package engine

import (
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/etctl/etctl/engine/value"
)

// leaf makes the codec of a type with nothing inside. Put reports whether v fits.
func leaf(get func(reflect.Value) value.Value, put func(reflect.Value, value.Value) bool) *codec {
	return &codec{
		leaf: true,
		get:  func(from reflect.Value, _ *valuePath) value.Value { return get(from) },
		build: func(to reflect.Value, v value.Value) error {
			if !put(to, v) {
				return mismatch(v, to.Type())
			}
			return nil
		},
	}
}

// typedLeaf is leaf for a Go type that corresponds to exactly one kind of value.
func typedLeaf[T any](kind value.Kind, wrap func(T) value.Value, unwrap func(value.Value) T) *codec {
	return leaf(func(from reflect.Value) value.Value { return wrap(from.Interface().(T)) }, func(to reflect.Value, v value.Value) bool {
		if v.Kind() != kind {
			return false
		}
		to.Set(reflect.ValueOf(unwrap(v)))
		return true
	})
}

// leafCodec returns the codec of a type that has no parts. It returns nil for any other
// struct, map, pointer, slice or array.
func leafCodec(t reflect.Type) *codec {
	switch t {
	case reflect.TypeFor[Entity]():
		return typedLeaf(value.KindEntity, Ref, EntityOf)
	case reflect.TypeFor[time.Time]():
		return typedLeaf(value.KindTime, value.Time, value.Value.Time)
	case reflect.TypeFor[[]byte]():
		return typedLeaf(value.KindBytes, func(b []byte) value.Value { return value.FromGo(value.Bytes(b)) }, func(v value.Value) []byte { return []byte(v.Text()) })
	case reflect.TypeFor[value.Value]():
		return leaf(func(from reflect.Value) value.Value { return from.Interface().(value.Value) },
			func(to reflect.Value, v value.Value) bool {
				to.Set(reflect.ValueOf(v))
				return true
			})
	}
	switch zero := reflect.Zero(t); {
	case zero.CanInt():
		return intCodec(t)
	case zero.CanUint():
		return uintCodec(t)
	case zero.CanFloat():
		return leaf(func(from reflect.Value) value.Value { return value.FromGo(value.Float(from.Float())) }, func(to reflect.Value, v value.Value) bool {
			fits := (v.Kind() == value.KindFloat || v.IsInt()) && !to.OverflowFloat(v.Float())
			if fits {
				to.SetFloat(v.Float())
			}
			return fits
		})
	}
	switch t.Kind() {
	case reflect.Bool:
		return leaf(func(from reflect.Value) value.Value { return value.FromGo(value.Bool(from.Bool())) },
			func(to reflect.Value, v value.Value) bool {
				fits := v.Kind() == value.KindBool
				if fits {
					to.SetBool(v.Bool())
				}
				return fits
			})
	case reflect.String:
		return leaf(func(from reflect.Value) value.Value { return value.FromGo(value.String(from.String())) },
			func(to reflect.Value, v value.Value) bool {
				fits := v.Kind() == value.KindString
				if fits {
					to.SetString(v.Text())
				}
				return fits
			})
	case reflect.Struct, reflect.Map, reflect.Pointer, reflect.Slice, reflect.Array:
		return nil
	default:
		return leaf(func(from reflect.Value) value.Value {
			if from.IsZero() {
				return value.Value{}
			}
			return value.Opaque("a Go " + t.String())
		}, func(reflect.Value, value.Value) bool { return false })
	}
}

func integer(i int64, long bool) value.Value {
	if long {
		return value.FromGo(value.Long(i))
	}
	return value.FromGo(value.Int(i))
}

// intCodec does not use leaf, which costs one more function call, because most fields
// are integers.
func intCodec(t reflect.Type) *codec {
	long := t.Kind() == reflect.Int64
	return &codec{
		leaf: true,
		get:  func(from reflect.Value, _ *valuePath) value.Value { return integer(from.Int(), long) },
		build: func(to reflect.Value, v value.Value) error {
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
	return leaf(func(from reflect.Value) value.Value {
		if from.Uint() > math.MaxInt64 {
			return value.Opaque(fmt.Sprintf("%d, which is beyond int64", from.Uint()))
		}
		return integer(int64(from.Uint()), long)
	}, func(to reflect.Value, v value.Value) bool {
		i, whole := v.Whole()
		fits := whole && i >= 0 && !to.OverflowUint(uint64(i))
		if fits {
			to.SetUint(uint64(i))
		}
		return fits
	})
}
