package script

import (
	"fmt"
	"math"
	"slices"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine/value"
)

// A fitting gives a value the type of a field. It copies a container only if a
// part of it has to change.
type fitting struct {
	// strict is set for the value of a command, which is refused unless it can have the
	// field's type. Scripts may write any type, so for them only a float32 is rounded.
	strict bool
	// wary also refuses a number that only a double holds, where a float may have been stored.
	// It is for a field that has no stored value of its own, with which a save could compare it.
	wary bool
}

// Fit gives a command's value the type of its field, or says why it cannot have it.
func (l Literal) Fit(field string, shape *value.Shape) (Literal, error) {
	fitted, _, err := fitting{strict: true}.fit(l.value, shape, field)
	return Literal{fitted, l.longs}, err
}

// rounded rounds the numbers in v that stand where the shape has a float32. A
// container that belongs to no field stays the same object.
func (r *Runtime) rounded(v starlark.Value, shape *value.Shape) starlark.Value {
	fitted, changed, _ := fitting{}.fit(v, shape, "") // only a strict one fails
	if !changed || !isMutable(v) {
		return fitted
	}
	if owners, _ := r.containers.ownersOf(v); len(owners) > 0 || refill(v, fitted) != nil {
		return fitted
	}
	delete(r.containers.entries, v) // its parts may be others now
	return v
}

// rounds reports whether any part of a shape is a float32.
func rounds(s *value.Shape) bool {
	// The classes of a real game share their parts, so each is looked at once.
	seen := map[*value.Shape]bool{}
	var within func(s *value.Shape) bool
	within = func(s *value.Shape) bool {
		if s == nil || seen[s] {
			return false
		}
		seen[s] = true
		if s.Kind == value.KindList {
			return within(s.Item) || slices.ContainsFunc(s.Positions, within)
		}
		for _, member := range s.Members {
			if within(member) {
				return true
			}
		}
		for _, subclass := range s.Subclasses {
			if within(subclass) {
				return true
			}
		}
		return s.Precision == value.Single || s.Uniform && len(s.Members) == 0 && within(s.Item)
	}
	return within(s)
}

func (f fitting) fit(v starlark.Value, s *value.Shape, path string) (_ starlark.Value, changed bool, _ error) {
	if s == nil {
		return v, false, nil
	}
	fits := false
	switch v := v.(type) {
	case starlark.Int, starlark.Float:
		if s.IsInt() || s.Kind == value.KindFloat {
			return f.fitNumber(v, s, path)
		}
	case *starlark.List, *starlark.Set, starlark.Tuple:
		if s.Kind == value.KindList {
			return f.fitItems(v.(starlark.Iterable), s, path)
		}
	case *starlark.Dict:
		if s.Kind == value.KindDict {
			return f.fitEntries(v, s, path)
		}
	case starlark.NoneType:
		fits = takesNone(s)
	default:
		fits = snapshot(v, 0).Kind() == s.Kind
	}
	if fits || !f.strict {
		return v, false, nil
	}
	return nil, false, misfit(path, s, v, "")
}

func takesNone(s *value.Shape) bool {
	switch {
	case s.Nullable:
		return true
	case s.ReadAs != nil:
		return takesNone(s.ReadAs)
	case s.Struct || s.Names != nil:
		return false
	}
	return s.IsContainer() || s.Kind == value.KindString || s.Kind == value.KindBytes
}

func misfit(path string, s *value.Shape, v starlark.Value, advice string) error {
	what := "the " + v.Type() + " " + brief(v)
	if s.Kind == value.KindRaw {
		return fmt.Errorf("%s has a BSON type that no command can write, such as Decimal128; eval can give it another such field's value", path)
	}
	if v == starlark.None {
		what = "None"
	}
	return fmt.Errorf("%s is %v, and cannot take %s%s", path, s, what, advice)
}

func (f fitting) fitNumber(v starlark.Value, s *value.Shape, path string) (_ starlark.Value, changed bool, _ error) {
	number, _ := starlark.AsFloat(v)
	_, isInt := v.(starlark.Int)
	exact := snapshot(v, 0)
	whole, isWhole := exact.Whole()
	switch {
	case s.Guessed && isInt: // it may be a long, whose digits rounding would lose
	case s.Precision == value.Single && (math.Abs(number) <= math.MaxFloat32 || value.FitsFloat32(number)):
		if !value.FitsFloat32(number) || isInt {
			return starlark.Float(float32(number)), true, nil
		}
	case !f.strict:
	case exact.Kind() == value.KindOpaque:
		return nil, false, fmt.Errorf("%s: %.40v is beyond int64", path, v.String())
	case s.Precision == value.Single:
		return nil, false, misfit(path, s, v, ", which is beyond float32")
	case s.IsInt() && !isWhole:
		return nil, false, misfit(path, s, v, ", which is not whole")
	case s.IsInt() && !s.Range.Has(whole):
		return nil, false, misfit(path, s, v, fmt.Sprintf(", which is not from %d to %d", s.Range.Min, s.Range.Max))
	case s.IsInt():
		return starlark.MakeInt64(whole), !isInt, nil
	case isInt && int64(number) != whole:
		return nil, false, misfit(path, s, v, ", which has too many digits")
	case f.wary && s.Precision == value.EitherPrecision && !value.FitsFloat32(number):
		return nil, false, fmt.Errorf("%s may be a float, which cannot hold %v; write %[2]vf, or if it is a double, declare the type", path, v)
	case isInt:
		return starlark.Float(number), true, nil
	}
	return v, false, nil
}

// under returns the path of a part of a value. Only errors use it, so a fitting that is
// not strict does not build it.
func (f fitting) under(path string, key starlark.Value) string {
	if !f.strict {
		return ""
	}
	return fmt.Sprintf("%s[%v]", path, key)
}

func (f fitting) fitItems(v starlark.Iterable, s *value.Shape, path string) (_ starlark.Value, changed bool, _ error) {
	items := slices.Collect(starlark.Elements(v))
	for i, item := range items {
		fitted, itemChanged, err := f.fit(item, s.At(i, len(items)), f.under(path, starlark.MakeInt(i)))
		if err != nil {
			return nil, false, err
		}
		items[i] = fitted
		changed = changed || itemChanged
	}
	if !changed {
		return v, false, nil
	}
	switch v.(type) {
	case *starlark.Set:
		set := starlark.NewSet(len(items))
		for _, item := range items {
			_ = set.Insert(item) // it was in a set before
		}
		return set, true, nil
	case starlark.Tuple:
		return starlark.Tuple(items), true, nil
	}
	return starlark.NewList(items), true, nil
}

func (f fitting) fitEntries(v *starlark.Dict, s *value.Shape, path string) (_ starlark.Value, changed bool, _ error) {
	s = s.For(discriminatorOf(v))
	dict := starlark.NewDict(v.Len())
	for key, item := range v.Entries() {
		if s.Pairs && f.strict {
			if _, _, err := f.fit(key, s.Key, "a key of "+path); err != nil {
				return nil, false, err
			}
		}
		member, known := s.Member(snapshot(key, fullBudget))
		// A new key may be a member of a class, with a type of its own.
		fitted, valueChanged, err := fitting{f.strict && known, f.wary}.fit(item, member, f.under(path, key))
		if err != nil {
			return nil, false, err
		}
		_ = dict.SetKey(key, fitted) // it was a key before
		changed = changed || valueChanged
	}
	if !changed {
		return v, false, nil
	}
	return dict, true, nil
}

func discriminatorOf(dict *starlark.Dict) string {
	const key = "_t"
	stored, found, _ := dict.Get(starlark.String(key)) // a string can be hashed
	if !found {
		return ""
	}
	return value.Dict([]value.Pair{{Key: value.String(key), Value: snapshot(stored, briefBudget)}}).Discriminator()
}
