package value

import "slices"

// FromGo marks a value as read from a Go field. [WriteBack] then keeps the width
// of an int64, and knows that a dict has no order of its own. It is not for a raw value.
func FromGo(v Value) Value {
	v.tag |= goTag
	return v
}

// GoStruct makes the dict that stands for a Go struct. [WriteBack] keeps the stored
// keys that such a dict lacks, since the struct had no room for them.
func GoStruct(members []Pair) Value {
	return Value{kind: KindDict, tag: goTag | structTag, ref: members}
}

// GoPairs lays out the dict of a Go map as a list of [key, value] lists.
func GoPairs(dict Value) Value {
	list := dict.asPairs()
	list.tag = goTag | pairsTag
	return list
}

// HoldsPairs reports whether v is, or holds at any depth, a [PairsDict].
func (v Value) HoldsPairs() bool {
	return v.kind == KindDict && v.tag&pairsTag != 0 || slices.ContainsFunc(v.Items(), Value.HoldsPairs) ||
		slices.ContainsFunc(v.Pairs(), func(p Pair) bool { return p.Value.HoldsPairs() })
}
