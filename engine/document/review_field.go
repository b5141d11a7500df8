package document

import (
	"fmt"

	"github.com/etctl/etctl/engine/value"
)

// A fieldReview checks the changed parts of one field.
type fieldReview struct {
	review *Review
	entity *entry
}

// check reviews the value now at a path, and its parts. Old is what was stored there, or
// nil. Stored and declared are the types that the stored values and the declaration give
// that place.
func (f fieldReview) check(path string, old *value.Value, now value.Value, stored, declared *value.Shape) {
	if old != nil && old.Identical(now) || stored == nil && declared == nil {
		return
	}
	declared, now = asRead(declared, now)
	isDictionary := declared != nil && declared.Uniform
	if old != nil && isDictionary && old.Kind() == value.KindList {
		old = new(old.AsDictionary())
		stored = value.StoredShape(*old)
	}
	if old != nil && !isDictionary && old.Discriminator() != now.Discriminator() {
		old = nil // an object of another class has taken its place
	}
	stored = stored.For(now.Discriminator())
	if old != nil && old.Kind() == value.KindFloat && value.StoredShape(*old).Precision == value.Single {
		stored = value.StoredShape(*old) // whatever its siblings are
	}
	if declared.IsExact() {
		stored = nil
	}
	if reason := rejection(now, old != nil, stored, declared); reason != "" {
		f.review.Unreadable.add("%s of %v is %s, and %s", path, f.entity, now.Brief(40), reason)
		return
	}
	if old != nil && old.Kind() != now.Kind() {
		f.noteRetyped(path, *old, now)
	}
	if old == nil && stored != nil && stored.Kind == value.KindInt32 && needsInt64(now) {
		f.review.Retyped.add("%s of %v is the int64 %v beside stored int32s%s", path, f.entity, now, riskOfInt64)
	}
	f.checkParts(path, old, now, stored, declared)
}

// rejection says why ET could not read now, or returns "" if it could.
func rejection(now value.Value, wasStored bool, stored, declared *value.Shape) string {
	switch {
	case !readableAs(stored, now) && !wasStored:
		return fmt.Sprintf("each one stored beside it is %v", stored) + floatAdvice(stored, now)
	case !readableAs(stored, now):
		return fmt.Sprintf("it was stored as %v", stored) + floatAdvice(stored, now)
	case !readableAs(declared, now):
		return fmt.Sprintf("it is declared as %s", wanted(declared)) + floatAdvice(declared, now)
	}
	mayBeFloat := stored != nil && stored.Kind == value.KindFloat && stored.Precision == value.EitherPrecision
	if mayBeFloat && declared == nil && !value.FitsFloat32(now.Float()) {
		return fmt.Sprintf("what was stored may be a float, which cannot hold that (set it to %vf, or if it is a double, declare it as 0.0)", now)
	}
	return ""
}

func floatAdvice(s *value.Shape, now value.Value) string {
	if s.Precision != value.Single || now.Kind() != value.KindFloat {
		return ""
	}
	return fmt.Sprintf(" (set it to %vf)", now)
}

const riskOfInt64 = ", which ET cannot read if the field is an int"

func needsInt64(v value.Value) bool { return v.IsInt() && value.Int(v.Int()).Kind() == value.KindInt64 }

func (f fieldReview) noteRetyped(path string, old, now value.Value) {
	if old.Kind() == value.KindNull || now.Kind() == value.KindNull {
		return
	}
	risk := ""
	if old.Kind() == value.KindInt32 && needsInt64(now) {
		risk = riskOfInt64
	}
	f.review.Retyped.add("%s of %v was the %v %s, and is now the %v %s%s", path, f.entity, old.Kind(), old.Brief(40), now.Kind(), now.Brief(40), risk)
}

func (f fieldReview) checkParts(path string, old *value.Value, now value.Value, stored, declared *value.Shape) {
	var oldItems []value.Value
	oldEntries := map[string]*value.Value{}
	if old != nil {
		oldItems = old.Items()
		for i, p := range old.Pairs() {
			oldEntries[p.Key.String()] = &old.Pairs()[i].Value
		}
	}
	items := now.Items()
	unchanged := map[string]value.Value{} // an item may only have moved
	for _, item := range oldItems {
		unchanged[item.String()] = item
	}
	for i, item := range items {
		var before *value.Value
		if len(oldItems) == len(items) {
			before = &oldItems[i]
		}
		if same, moved := unchanged[item.String()]; moved && (before == nil || same.Identical(item)) {
			before = &same
		}
		f.check(fmt.Sprintf("%s[%d]", path, i), before, item, stored.At(i, len(items)), declared.At(i, len(items)))
	}
	for _, p := range now.Pairs() {
		before := oldEntries[p.Key.String()]
		if before == nil && p.Key.Kind() != value.KindString || before == nil && stored != nil && stored.Key.IsInt() {
			f.check("a key in "+path, nil, p.Key, keyShape(stored), keyShape(declared))
		}
		storedMember, wasSeen := stored.Member(p.Key)
		declaredMember, known := declared.Member(p.Key)
		if declared != nil && declared.Class && (!wasSeen || before == nil && declaredMember != nil) {
			storedMember = nil // it is that of another member, or of another class
		}
		if !known && before != nil {
			declaredMember = nil // the stored one is the better guide
		}
		f.check(fmt.Sprintf("%s[%v]", path, p.Key), before, p.Value, storedMember, declaredMember)
	}
}

func keyShape(s *value.Shape) *value.Shape {
	if s == nil {
		return nil
	}
	return s.Key
}
