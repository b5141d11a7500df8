package document

import (
	"bytes"
	"fmt"
	"maps"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/value"
)

// A Review says what a save would do to a stored version of its tree, beyond
// what the user has asked for. Each finding is a phrase, and only the first few
// of each list are kept.
type Review struct {
	// Lost lists the stored entities and fields that nobody removed, and that the save lacks.
	Lost Findings
	// Unreadable lists the new values that ET could not read into their fields.
	Unreadable Findings
	// Retyped lists the new values that ET could read, although their stored type has
	// changed.
	Retyped Findings
}

// Findings are the first few of a kind, and a count of all.
type Findings struct {
	First []string
	Count int
}

func (f *Findings) add(format string, args ...any) {
	const most = 5
	f.Count++
	if len(f.First) < most {
		f.First = append(f.First, fmt.Sprintf(format, args...))
	}
}

// An EntitySet names entities as documents do, so it outlives them. The zero value is empty.
type EntitySet struct{ members map[identity]bool }

// Add takes in e and all below it.
func (s *EntitySet) Add(e engine.Entity) {
	if !e.Tools().Usable() {
		return
	}
	if s.members == nil {
		s.members = map[identity]bool{}
	}
	s.members[identity{e.Type().Name(), e.ID(), e.IsComponent()}] = true
	for below := range e.Children() {
		s.Add(below)
	}
	for below := range e.Components() {
		s.Add(below)
	}
}

// Include takes in all of another set.
func (s *EntitySet) Include(other EntitySet) {
	if s.members == nil {
		s.members = map[identity]bool{}
	}
	maps.Copy(s.members, other.members)
}

// A Reviewer compares a save with what was stored.
type Reviewer struct {
	// World declares the types of the fields.
	World *engine.World
	// Left holds the entities that are missing from the save although nobody removed them.
	Left EntitySet
	// Foreign says that the tree was restored, so that its stored values may be a
	// game's and show the types of their fields. Otherwise only declarations do.
	Foreign bool
}

// Review compares two BSON documents of one tree. Stored is nil if there is none yet.
func (r Reviewer) Review(stored, saved []byte) (Review, error) {
	var review Review
	if r.World == nil {
		return review, errNoWorld
	}
	if bytes.Equal(stored, saved) {
		return review, nil
	}
	before := Forest{depth: r.World.Options().Limits.Depth}
	after := before
	if stored != nil {
		if err := before.Add(stored); err != nil {
			return review, err
		}
	}
	if err := after.Add(saved); err != nil {
		return review, err
	}
	matchForests(&before, &after)
	if root := after.roots[0]; root.counterpart == nil { // a component may be saved without its owner
		eachEntry(before.roots, func(e *entry) {
			if root.counterpart == nil && e.counterpart == nil && e.typeName == root.typeName && e.id == root.id {
				pair(e, root)
			}
		})
	}

	eachEntry(before.roots, func(e *entry) {
		topOfLoss := e.parent == nil || e.parent.counterpart != nil || !r.Left.members[e.parent.identity]
		if e.counterpart == nil && topOfLoss && r.Left.members[e.identity] {
			review.Lost.add("%v%s", e, describeBelow(e))
		}
	})
	var err error
	eachEntry(after.roots, func(e *entry) {
		if err == nil && (e.counterpart == nil || !bytes.Equal(e.doc, e.counterpart.doc)) {
			err = r.reviewFields(e, &review)
		}
	})
	return review, err
}

func describeBelow(e *entry) string {
	below := 0
	eachEntry(e.below, func(*entry) { below++ })
	if below == 0 {
		return ""
	}
	return fmt.Sprintf(" with %d more below it", below)
}

func (r Reviewer) reviewFields(e *entry, review *Review) error {
	fields, err := fieldsOf(e.doc)
	if err != nil {
		return err
	}
	var storedFields []value.Named
	if e.counterpart != nil {
		if storedFields, err = fieldsOf(e.counterpart.doc); err != nil {
			return err
		}
	}
	stored := make(map[string]value.Value, len(storedFields))
	for _, f := range storedFields {
		stored[f.Name] = f.Value
	}
	t := r.World.Tools().Type(e.typeName)
	for _, f := range fields {
		field := fieldReview{review: review, entity: e}
		if old, wasStored := stored[f.Name]; wasStored && old.Identical(f.Value) {
			delete(stored, f.Name)
			continue
		}
		if old, wasStored := stored[f.Name]; wasStored && r.Foreign {
			field.check(f.Name, &old, f.Value, value.StoredShape(old), declaredShape(t, f.Name))
		} else {
			field.check(f.Name, nil, f.Value, nil, declaredShape(t, f.Name))
		}
		delete(stored, f.Name)
	}
	// A restored entity keeps all its fields, so one that lacks some has been put in its place on purpose.
	for _, f := range storedFields {
		if _, missing := stored[f.Name]; missing && !r.Foreign && !mayBeOmitted(t, f.Name) {
			review.Lost.add("%s of %v", f.Name, e)
		}
	}
	return nil
}

// mayBeOmitted reports whether a save leaves the field out when it has a certain value.
func mayBeOmitted(t *engine.Type, field string) bool {
	if t == nil {
		return false
	}
	i := t.Tools().FieldIndex(field)
	return i >= 0 && !t.Tools().Fields()[i].Transient && t.Tools().Fields()[i].OmittedWhen != nil
}

func declaredShape(t *engine.Type, field string) *value.Shape {
	if t == nil {
		return nil
	}
	return t.Tools().Shape(field)
}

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
	if declared != nil && declared.Pairs { // ET reads a dictionary in any layout
		now = now.AsDict()
		if old != nil && old.AsDict().Kind() != old.Kind() {
			asDict := old.AsDict()
			old = &asDict
			stored = value.StoredShape(asDict)
		}
	}
	if old != nil && old.Kind() == value.KindFloat && value.StoredShape(*old).Precision == value.Single {
		stored = value.StoredShape(*old) // whatever its siblings are
	}
	if reason := rejection(now, old != nil, stored, declared); reason != "" {
		f.review.Unreadable.add("%s of %v is %s, and %s", path, f.entity, now.Brief(40), reason)
		return
	}
	if old != nil && old.Kind() != now.Kind() {
		f.noteRetyped(path, *old, now)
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
		return fmt.Sprintf("it is declared as %v", declared) + floatAdvice(declared, now)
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

func (f fieldReview) noteRetyped(path string, old, now value.Value) {
	if old.Kind() == value.KindNull || now.Kind() == value.KindNull {
		return
	}
	risk := ""
	if old.Kind() == value.KindInt32 && now.IsInt() && value.Int(now.Int()).Kind() == value.KindInt64 {
		risk = ", which ET cannot read if the field is an int"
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
		storedMember, _ := stored.Member(p.Key)
		declaredMember, known := declared.Member(p.Key)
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
