package value

// A ListKind says which of a script's types a list stands for, so that a snapshot
// can be turned back into that type. It has no other effect: lists of all kinds
// compare, print and are stored alike.
type ListKind uint8

// The kinds of list.
const (
	PlainList ListKind = iota
	TupleList
	SetList
)

// Tuple is [List] for the items of a tuple.
func Tuple(items []Value) Value { return ListOf(TupleList, items) }

// Set is [List] for the items of a set, in the order in which they were added.
func Set(items []Value) Value { return ListOf(SetList, items) }

// ListOf makes a list of that kind, which takes over the slice.
func ListOf(kind ListKind, items []Value) Value {
	list := List(items)
	switch kind {
	case TupleList:
		list.tag = tupleTag
	case SetList:
		list.tag = setTag
	case PlainList:
	}
	return list
}

// ListKind returns the kind of a list. It is [PlainList] for any other value.
func (v Value) ListKind() ListKind {
	switch {
	case v.kind == KindList && v.tag&tupleTag != 0:
		return TupleList
	case v.kind == KindList && v.tag&setTag != 0:
		return SetList
	}
	return PlainList
}
