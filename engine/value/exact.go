package value

import (
	"maps"
	"reflect"
)

// Exact is what a declaration can say about a C# type, and no value can show.
type Exact struct {
	// Class is set for a dict whose Members are those of a class or a struct. They say
	// nothing about any other key.
	Class bool
	// Struct is set for a Class that cannot be null.
	Struct bool
	// Subclasses holds, by _t, the members that each subclass of a Class adds.
	Subclasses map[string]*Shape
	// Range, if set, limits an integer.
	Range *Range
	// Names is not nil for an enum, which ET reads from a number or from these.
	Names []string
	// ReadAs, if set, is the type whose values ET reads here, as for a long that is
	// stored as a string. One of [KindNull] takes all but null.
	ReadAs *Shape
}

// A Range has the integers from Min to Max, and those two.
type Range struct{ Min, Max int64 }

// Has reports whether n is in the range. A nil Range has all.
func (r *Range) Has(n int64) bool { return r == nil || r.Min <= n && n <= r.Max }

// IsExact reports whether the shape alone decides what ET reads, whatever was stored before.
func (s *Shape) IsExact() bool {
	return s != nil && (s.Range != nil || s.Names != nil || s.ReadAs != nil)
}

// Discriminator is the name of the class in a dict's _t, or "" if it has none.
func (v Value) Discriminator() string {
	for _, p := range v.Pairs() {
		if p.Key.Text() != "_t" {
			continue
		}
		if lineage := p.Value.Items(); len(lineage) > 0 {
			return lineage[len(lineage)-1].Text()
		}
		return p.Value.Text()
	}
	return ""
}

// For is the shape of a dict that has that [Value.Discriminator]. A dict that has one is
// an object of a class, unless it is known to be a dictionary.
func (s *Shape) For(discriminator string) *Shape {
	if s == nil || s.Kind != KindDict || s.Uniform || s.Subclasses == nil && (s.Class || discriminator == "") {
		return s
	}
	object := *s
	object.Class = true
	object.Subclasses = nil
	if subclass := s.Subclasses[discriminator]; subclass != nil {
		object.Members = make(map[string]*Shape, len(s.Members)+len(subclass.Members))
		maps.Copy(object.Members, s.Members)
		for key, member := range subclass.Members {
			if member != nil { // otherwise a stored value may show its type
				object.Members[key] = member
			}
		}
	}
	return &object
}

// sharedMember is the shape that the subclasses which have a key agree on, or else nil.
func (s *Shape) sharedMember(key string) (shared *Shape) {
	for _, subclass := range s.Subclasses {
		member, has := subclass.Members[key]
		if !has {
			continue
		}
		if member == nil || shared != nil && !reflect.DeepEqual(shared, member) {
			return nil
		}
		shared = member
	}
	return shared
}

var guessedFloat32 = &Shape{Kind: KindFloat, Precision: Single, Guessed: true}

// asGuess marks a float32 that is taken from the values beside a key.
func (s *Shape) asGuess() *Shape {
	if s != nil && s.Precision == Single {
		return guessedFloat32
	}
	return s
}
