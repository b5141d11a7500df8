package value

import (
	"math"
	"slices"
)

// Convert gives a new or changed value the stored types of the shape, wherever
// that loses nothing.
func (s *Shape) Convert(v Value) Value {
	switch {
	case s == nil:
		return v
	case v.kind == KindList:
		items := make([]Value, len(v.Items()))
		for i, item := range v.Items() {
			items[i] = s.At(i, len(items)).Convert(item)
		}
		return List(items)
	case v.kind == KindDict:
		s = s.For(v.Discriminator())
		pairs := make([]Pair, len(v.Pairs()))
		for i, p := range v.Pairs() {
			member, _ := s.Member(p.Key)
			pairs[i] = Pair{s.Key.Convert(p.Key), member.Convert(p.Value)}
		}
		return s.layOut(Dict(pairs))
	}
	return s.convertNumber(v)
}

func (s *Shape) convertNumber(v Value) Value {
	whole, isWhole := v.Whole()
	switch {
	case s.Precision == Single && v.IsLargestFloat32():
		return Float(math.Copysign(math.MaxFloat64, v.Float()))
	case !isWhole || v.tag&goTag != 0 && v.kind == KindInt64:
		return v
	case s.Kind == KindInt64:
		return Long(whole)
	case s.Kind == KindInt32 && v.kind == KindFloat && Int(whole).kind == KindInt32:
		return Int(whole)
	case s.Kind == KindFloat && v.IsInt() && int64(v.Float()) == whole:
		return Float(v.Float())
	}
	return v
}

// IsLargestFloat32 reports whether v is C#'s float.MaxValue or float.MinValue, which ET
// writes as the largest and the smallest double.
func (v Value) IsLargestFloat32() bool {
	return v.kind == KindFloat && math.Abs(v.Float()) == math.MaxFloat32
}

// layOut turns a dict into a list of [key, value] lists if the shape is stored that way.
func (s *Shape) layOut(dict Value) Value {
	if s != nil && s.Pairs {
		return dict.asPairs()
	}
	return dict
}

// Widen turns each integer into the long or the float that the shape has in its place,
// as ET does when it reads one. It is the only change that a declaration makes to a
// stored value that nobody has written.
func (s *Shape) Widen(v Value) Value {
	switch {
	case s == nil:
		return v
	case v.IsInt() && (s.Kind == KindInt64 || s.Precision == Single):
		return s.convertNumber(v)
	case v.kind == KindList && s.Pairs && v.AsDict().kind == KindDict:
		return s.Widen(v.AsDict()).asPairs()
	case v.kind == KindList && s.Kind == KindList:
		items := make([]Value, len(v.Items()))
		for i, item := range v.Items() {
			items[i] = s.At(i, len(items)).Widen(item)
		}
		return List(items)
	case v.kind == KindDict && s.Kind == KindDict:
		s = s.For(v.Discriminator())
		pairs := slices.Clone(v.Pairs())
		for i, p := range pairs {
			if member, known := s.Member(p.Key); known {
				pairs[i] = Pair{s.Key.Widen(p.Key), member.Widen(p.Value)}
			}
		}
		return Dict(pairs)
	}
	return v
}

// Unpack turns each list of [key, value] lists into a dict, wherever the shape has a
// dict that is stored as pairs.
func (s *Shape) Unpack(v Value) Value {
	if !s.IsContainer() {
		return v
	}
	if s.Pairs {
		v = v.AsDict()
	}
	switch {
	case v.kind == KindList && s.Item.IsContainer():
		items := make([]Value, len(v.Items()))
		for i, item := range v.Items() {
			items[i] = s.Item.Unpack(item)
		}
		return List(items)
	case v.kind == KindDict:
		s = s.For(v.Discriminator())
		pairs := slices.Clone(v.Pairs())
		for i, p := range pairs {
			if p.Value.IsContainer() {
				member, _ := s.Member(p.Key)
				pairs[i].Value = member.Unpack(p.Value)
			}
		}
		return Dict(pairs)
	}
	return v
}
