// Package value holds snapshots of fields as plain data: the [Value], the [Edit]
// that changes a part of one, and the [Shape] that says how one is stored. It
// needs only the standard library, so code that reads values needs no world.
package value

import (
	"math"
	"slices"
	"time"
)

// A Kind says what a [Value] holds.
type Kind uint8

// The kinds of value. All but the last three can be stored.
const (
	KindNull Kind = iota
	KindBool
	KindInt32
	KindInt64
	KindFloat
	KindString
	KindBytes
	KindTime
	KindList
	KindDict
	KindRaw    // a stored value of a type that the engine only carries, such as an ObjectId
	KindEntity // a reference; see [Referent]
	KindOpaque // anything else, known only by a description
)

var kindNames = [...]string{
	"null", "bool", "int32", "int64", "double", "string", "binary", "date", "list", "dict", "BSON value", "entity", "value",
}

func (k Kind) String() string { return kindNames[int(k)%len(kindNames)] }

// A Value is an immutable snapshot of a field, in a form that views, documents
// and scripts share whatever defined the type. The zero Value is null.
// An accessor for another kind returns its zero value.
type Value struct {
	kind Kind
	tag  byte   // a raw value's BSON type, or else some of the tags below
	bits uint64 // numbers, booleans and times
	ref  any    // string, []Value, []Pair, Referent or raw
}

// A Pair is an entry of a dict.
type Pair struct{ Key, Value Value }

// A Named is a field's name with its value.
type Named struct {
	Name  string
	Value Value
}

// A Referent is what an entity reference points to: an entity of a live world, or one
// that a trace describes. Implementations must be comparable, since two references are
// equal if their referents are.
type Referent interface {
	Instance() int64
	String() string
}

type raw struct{ data, text string }

// The tags say where a value came from. All but the last two affect how it is stored.
const (
	goTag           byte = 1 << iota // from a Go field, so a dict has no order of its own
	structTag                        // a dict that stands for a Go struct
	pairsTag                         // a dict that is to be stored as pairs, or a Go map as such a list
	singleTag                        // a C# float
	tupleTag                         // a list that was a tuple
	setTag                           // a list that was a set
	scriptStructTag                  // a dict that was a script's struct
)

// Bool makes a boolean.
func Bool(b bool) Value {
	if b {
		return Value{kind: KindBool, bits: 1}
	}
	return Value{kind: KindBool}
}

// Int makes an int32 if i fits one, and otherwise an int64.
func Int(i int64) Value {
	if i == int64(int32(i)) {
		return Value{kind: KindInt32, bits: uint64(i)}
	}
	return Long(i)
}

// Long makes an int64.
func Long(i int64) Value { return Value{kind: KindInt64, bits: uint64(i)} }

// Float makes a double.
func Float(f float64) Value { return Value{kind: KindFloat, bits: math.Float64bits(f)} }

// Float32 makes a double that a C# float can hold. In a default, it declares one.
func Float32(f float32) Value {
	v := Float(float64(f))
	v.tag = singleTag
	return v
}

// String makes a string.
func String(s string) Value { return Value{kind: KindString, ref: s} }

// Bytes makes binary data.
func Bytes(b []byte) Value { return Value{kind: KindBytes, ref: string(b)} }

// Time makes a date, to the millisecond as BSON has it.
func Time(t time.Time) Value { return Value{kind: KindTime, bits: uint64(t.UnixMilli())} }

// List makes a list, which takes over the slice.
func List(items []Value) Value { return Value{kind: KindList, ref: items} }

// Dict makes an ordered dictionary, which takes over the slice.
func Dict(pairs []Pair) Value { return Value{kind: KindDict, ref: pairs} }

// ScriptStruct is [Dict] for the members of a script's struct, so that it can be turned back into one.
func ScriptStruct(pairs []Pair) Value { return Value{kind: KindDict, tag: scriptStructTag, ref: pairs} }

// IsScriptStruct reports whether [ScriptStruct] has made v.
func (v Value) IsScriptStruct() bool { return v.kind == KindDict && v.tag&scriptStructTag != 0 }

// PairsDict is [Dict] for a default, in which it declares a dict that is stored as pairs.
func PairsDict(pairs []Pair) Value { return Value{kind: KindDict, tag: pairsTag, ref: pairs} }

// Raw wraps the bytes of a BSON value of that type, and the text to show for it.
func Raw(bsonType byte, data []byte, text string) Value {
	return Value{kind: KindRaw, tag: bsonType, ref: raw{string(data), text}}
}

// Ref makes a reference to an entity. A nil referent gives null.
func Ref(to Referent) Value {
	if to == nil {
		return Value{}
	}
	return Value{kind: KindEntity, ref: to}
}

// Opaque stands for a value that cannot be copied or stored.
func Opaque(description string) Value { return Value{kind: KindOpaque, ref: description} }

// Kind says what v holds.
func (v Value) Kind() Kind { return v.kind }

// IsInt reports whether v is an integer of either width.
func (v Value) IsInt() bool { return v.kind == KindInt32 || v.kind == KindInt64 }

// IsContainer reports whether v is a list or a dict.
func (v Value) IsContainer() bool { return v.kind == KindList || v.kind == KindDict }

// Bool returns a boolean.
func (v Value) Bool() bool { return v.kind == KindBool && v.bits != 0 }

// Int returns an integer of either width.
func (v Value) Int() int64 {
	if v.IsInt() {
		return int64(v.bits)
	}
	return 0
}

// Float returns any number as a double.
func (v Value) Float() float64 {
	if v.kind == KindFloat {
		return math.Float64frombits(v.bits)
	}
	return float64(v.Int())
}

// Whole returns an integer, or a double that is exactly one.
func (v Value) Whole() (int64, bool) {
	if v.IsInt() {
		return int64(v.bits), true
	}
	if f := v.Float(); v.kind == KindFloat && f == math.Trunc(f) && math.Abs(f) < 1<<63 {
		return int64(f), true
	}
	return 0, false
}

// Text returns a string, binary data, or the description of an opaque value.
func (v Value) Text() string {
	s, _ := v.ref.(string)
	return s
}

// Time returns a date, in UTC.
func (v Value) Time() time.Time {
	if v.kind != KindTime {
		return time.Time{}
	}
	return time.UnixMilli(int64(v.bits)).UTC()
}

// Items returns the items of a list. Do not change the slice.
func (v Value) Items() []Value {
	items, _ := v.ref.([]Value)
	return items
}

// Pairs returns the entries of a dict. Do not change the slice.
func (v Value) Pairs() []Pair {
	pairs, _ := v.ref.([]Pair)
	return pairs
}

// Raw returns the BSON type and the bytes of a raw value.
func (v Value) Raw() (bsonType byte, data string) {
	r, _ := v.ref.(raw)
	return v.tag, r.data
}

// Referent returns what an entity reference points to.
func (v Value) Referent() Referent {
	to, _ := v.ref.(Referent)
	return to
}

// Equal reports whether two values are the same, whatever the widths of their integers.
func (v Value) Equal(other Value) bool { return v.equal(other, false) }

// Identical reports whether two values would be stored as the same bytes.
func (v Value) Identical(other Value) bool { return v.equal(other, true) }

func (v Value) equal(o Value, widths bool) bool {
	if v.kind != o.kind && (widths || !v.IsInt() || !o.IsInt()) {
		return false
	}
	switch v.kind {
	case KindList:
		return slices.EqualFunc(v.Items(), o.Items(), func(a, b Value) bool { return a.equal(b, widths) })
	case KindDict:
		return slices.EqualFunc(v.Pairs(), o.Pairs(), func(a, b Pair) bool {
			return a.Key.equal(b.Key, widths) && a.Value.equal(b.Value, widths)
		})
	default:
		return v.bits == o.bits && v.ref == o.ref && (v.kind != KindRaw || v.tag == o.tag)
	}
}

// AsDict reads a list of [key, value] lists, ET's ArrayOfArrays, as a dict.
// It returns any other value unchanged.
func (v Value) AsDict() Value {
	if v.kind != KindList {
		return v
	}
	pairs := make([]Pair, len(v.Items()))
	for i, item := range v.Items() {
		if len(item.Items()) != 2 {
			return v
		}
		pairs[i] = Pair{item.Items()[0], item.Items()[1]}
	}
	return Dict(pairs)
}

// asPairs is the reverse of AsDict.
func (v Value) asPairs() Value {
	if v.kind != KindDict {
		return v
	}
	items := make([]Value, len(v.Pairs()))
	for i, p := range v.Pairs() {
		items[i] = List([]Value{p.Key, p.Value})
	}
	return List(items)
}
