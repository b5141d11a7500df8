package value

import (
	"maps"
	"math"
	"slices"
	"strconv"
)

// A Shape is the type of a field at every depth, as its default declares it or
// as a stored value shows it. A nil Shape says nothing, and so allows anything.
// Do not change a Shape that another has been made from.
type Shape struct {
	Kind Kind
	// Precision is set for a [KindFloat].
	Precision Precision
	// Nullable is set where null was seen beside values of this kind.
	Nullable bool
	// Pairs is set for a dict that is stored as [[key, value], ...].
	Pairs bool
	// Uniform is set for a dict whose Item is known to hold for every key.
	Uniform bool
	// Key is what the keys of a dict have in common, and Item its values, or the
	// items of a list.
	Key, Item *Shape
	// Members holds the values of a dict, by [Value.String] of their keys.
	Members map[string]*Shape
	// Positions holds the items of a short list, which may be a tuple.
	Positions []*Shape
	// Guessed is set for a float32 that [Shape.Member] has only inferred.
	Guessed bool
	Exact
}

// A Precision says whether a number is a C# float or double. BSON stores both
// as a double, and ET throws when a float field meets one that it cannot hold.
type Precision uint8

// The precisions. Where stored values differ, the later one here is right.
const (
	EitherPrecision Precision = iota // such as a stored 1.5
	Single                           // such as a stored 0.10000000149011612
	Double                           // such as a stored 0.1
)

// mixed stands for values that have no kind in common. It appears only while a shape is
// being built.
var mixed = &Shape{Kind: KindOpaque}

// longestTuple is the length of the longest list that may stand for a C# tuple, whose
// positions have types of their own.
const longestTuple = 4

// StoredShape is the type that a stored value shows.
func StoredShape(v Value) *Shape { return shapeOf(v, storedPrecision).withoutMixed() }

// DeclaredShape is the type that a field's default declares.
func DeclaredShape(v Value) *Shape { return shapeOf(v, declaredPrecision).withoutMixed() }

func declaredPrecision(v Value) Precision {
	if v.tag&singleTag != 0 {
		return Single
	}
	return Double
}

// storedPrecision guesses whether a stored double was a C# float. It was if a float
// holds it exactly, although it has more digits than anyone would have typed.
func storedPrecision(v Value) Precision {
	const typedLength = len("1.2345678901234e+00")
	switch f := v.Float(); {
	case math.Abs(f) == math.MaxFloat64: // which ET also writes for the largest float
		return EitherPrecision
	case !FitsFloat32(f):
		return Double
	case f != math.Trunc(f) && len(strconv.FormatFloat(math.Abs(f), 'e', -1, 64)) > typedLength:
		return Single
	}
	return EitherPrecision
}

// FitsFloat32 reports whether ET reads a stored double into a C# float.
func FitsFloat32(f float64) bool {
	return float64(float32(f)) == f || math.IsNaN(f) || math.Abs(f) == math.MaxFloat64
}

func shapeOf(v Value, precision func(Value) Precision) *Shape {
	return (*Shape)(nil).include(v, precision)
}

// include widens s, in place if it can, to cover one more value.
func (s *Shape) include(v Value, precision func(Value) Precision) *Shape {
	switch {
	case s == mixed || v.kind >= KindEntity || v.kind == KindList && v.tag&pairsTag != 0:
		return mixed
	case s == nil || s.Kind == KindNull:
		isPairs := v.kind == KindDict && v.tag&pairsTag != 0
		s = &Shape{Kind: v.kind, Nullable: s != nil, Pairs: isPairs, Uniform: isPairs}
		if len(v.Items()) <= longestTuple {
			s.Positions = make([]*Shape, len(v.Items()))
		}
	case v.kind == KindNull:
		s.Nullable = true
		return s
	case v.IsInt() && s.IsInt():
		s.Kind = max(s.Kind, v.kind)
	case v.kind != s.Kind:
		return mixed
	}
	if v.kind == KindFloat {
		s.Precision = max(s.Precision, precision(v))
	}
	if len(s.Positions) != len(v.Items()) {
		s.Positions = nil
	}
	s.includeParts(v, precision)
	return s
}

// includeParts adds the parts of a container to s, both by key or position and to the
// Item that they have in common. A part that is itself a container goes into only one of
// the two, since doing both would double the work at every level.
func (s *Shape) includeParts(v Value, precision func(Value) Precision) {
	for i, item := range v.Items() {
		s.Item = s.Item.include(item, precision)
		if s.Positions != nil && !item.IsContainer() {
			s.Positions[i] = s.Positions[i].include(item, precision)
		}
	}
	for _, p := range v.Pairs() {
		if s.Members == nil {
			s.Members = map[string]*Shape{}
		}
		key := p.Key.String()
		s.Key = s.Key.include(p.Key, precision)
		s.Members[key] = s.Members[key].include(p.Value, precision)
		switch {
		case !p.Value.IsContainer():
			s.Item = s.Item.include(p.Value, precision)
		case s.Item == nil:
			s.Item = s.Members[key] // the first stands for the others
		case s.Item.Kind != p.Value.kind:
			s.Item = mixed
		}
	}
}

// withoutMixed finishes a shape by making each part nil that has no single kind.
func (s *Shape) withoutMixed() *Shape {
	if s == nil || s == mixed || s.Kind == KindNull {
		return nil
	}
	s.Key = s.Key.withoutMixed()
	itemIsMember := false
	for key, member := range s.Members {
		itemIsMember = itemIsMember || member == s.Item && member.IsContainer()
		s.Members[key] = member.withoutMixed()
	}
	if !itemIsMember {
		s.Item = s.Item.withoutMixed()
	}
	for i, position := range s.Positions {
		s.Positions[i] = position.withoutMixed()
	}
	return s
}

// IsInt reports whether the shape is an integer of either width.
func (s *Shape) IsInt() bool { return s != nil && (s.Kind == KindInt32 || s.Kind == KindInt64) }

// IsContainer reports whether the shape is a list or a dict.
func (s *Shape) IsContainer() bool { return s != nil && (s.Kind == KindList || s.Kind == KindDict) }

// At is the shape of the item at an index, in a list of that length.
func (s *Shape) At(index, length int) *Shape {
	if s == nil || s.Kind != KindList || index < 0 || index >= length {
		return nil
	}
	isTuple := s.Item == nil || slices.ContainsFunc(s.Positions, func(p *Shape) bool { return p != nil && p.Kind != s.Item.Kind })
	if isTuple && length == len(s.Positions) && s.Positions[index] != nil {
		return s.Positions[index]
	}
	return s.Item
}

// Member is the shape of a dict's value under a key. A key that the shape has not seen
// gets what the other values have in common or, in a class, what its subclasses do. Known
// is set if the answer is more than such a guess: the shape has that very key, or is Uniform.
func (s *Shape) Member(key Value) (member *Shape, known bool) {
	if s == nil || s.Kind != KindDict {
		return nil, false
	}
	member, known = s.Members[key.String()]
	switch {
	case s.Class && known:
		return member, true
	case s.Class:
		return s.sharedMember(key.String()).asGuess(), false
	case !known && !s.Uniform:
		return s.Item.asGuess(), false
	case !known || s.Uniform && s.Item != nil && !s.Item.IsContainer():
		return s.Item, true
	}
	// In {x: 1.5, y: 0.10000000149011612}, y shows that x is a float too.
	if member != nil && member.Kind == KindFloat && s.Item != nil && s.Item.Precision == Single {
		return s.Item, true
	}
	return member, true
}

// Or is s, with what it leaves open taken from other. Of two integers, the wider counts.
func (s *Shape) Or(other *Shape) *Shape {
	switch {
	case s == nil:
		return other
	case s.IsInt() && other.IsInt() && other.Kind > s.Kind && !s.IsExact():
		return other
	case other == nil || other.Kind != s.Kind || !s.IsContainer():
		return s
	}
	both := *s
	if other.Class && !s.Class {
		both.Exact = other.Exact
	}
	both.Pairs = s.Pairs || other.Pairs
	both.Uniform = s.Uniform || other.Uniform
	both.Key = s.Key.Or(other.Key)
	both.Members = make(map[string]*Shape, len(s.Members)+len(other.Members))
	maps.Copy(both.Members, s.Members)
	for key, member := range other.Members {
		own, known := s.Members[key]
		if !known && s.Uniform {
			own = s.Item
		}
		both.Members[key] = own.Or(member)
	}
	// An item that stands for members has been merged with them, or need not be.
	if s.Item == nil || !s.Item.IsContainer() || s.Kind == KindList {
		both.Item = s.Item.Or(other.Item)
	}
	if len(s.Positions) == 0 && s.Item == nil {
		both.Positions = other.Positions
	}
	return &both
}

// Absorb merges other into s and returns the result. Unlike [Shape.Or] it changes s in
// place, so nothing else may share s, and it takes time only for the size of other.
// Where the kinds differ, other wins.
func (s *Shape) Absorb(other *Shape) *Shape {
	if other == nil {
		return s
	}
	if s == nil || s.Kind != other.Kind {
		s = &Shape{Kind: other.Kind}
	}
	s.Uniform = s.Uniform || other.Uniform
	s.Key = s.Key.Absorb(other.Key)
	s.Item = s.Item.Absorb(other.Item)
	if len(other.Positions) > 0 && len(other.Positions) != len(s.Positions) {
		s.Positions = make([]*Shape, len(other.Positions))
	}
	for i, position := range other.Positions {
		s.Positions[i] = s.Positions[i].Absorb(position)
	}
	for key, member := range other.Members {
		if s.Members == nil {
			s.Members = map[string]*Shape{}
		}
		s.Members[key] = s.Members[key].Absorb(member)
	}
	return s
}

// String names the type as a message would, as in "an int".
func (s *Shape) String() string {
	switch {
	case s == nil:
		return "any value"
	case s.Names != nil:
		return "an enum"
	case s.Struct:
		return "a struct"
	case s.Kind == KindInt32:
		return "an int"
	case s.Kind == KindInt64:
		return "a long"
	case s.Precision == Single:
		return "a float32"
	case s.Kind == KindBytes:
		return "binary data"
	}
	return "a " + s.Kind.String()
}
