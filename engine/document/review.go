package document

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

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
	s.members[identity{typeName: e.Type().Name(), id: e.ID(), component: e.IsComponent()}] = true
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
	// OnlyClasses limits the review to the types that stand for a C# class.
	OnlyClasses bool
}

// Review compares two BSON documents of one tree. Stored is nil if there is none yet.
func (r Reviewer) Review(stored, saved []byte) (Review, error) {
	var review Review
	if r.World == nil {
		return review, errNoWorld
	}
	if bytes.Equal(stored, saved) || r.OnlyClasses && !slices.ContainsFunc(r.World.Tools().Types(), standsForClass) {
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
	t := r.World.Tools().Type(e.typeName)
	if r.OnlyClasses && !standsForClass(t) {
		return nil
	}
	if name := otherDiscriminator(t); name != "" {
		review.Unreadable.add("%v has that name only in the model; ET stores it as %q, which another class has too or no type can be called "+
			"(rename the class, or give it a [BsonDiscriminator])", e, name)
	}
	fields, err := e.fields()
	if err != nil {
		return err
	}
	var storedFields []value.Named
	if e.counterpart != nil {
		if storedFields, err = e.counterpart.fields(); err != nil {
			return err
		}
	}
	stored := make(map[string]value.Value, len(storedFields))
	for _, f := range storedFields {
		stored[f.Name] = f.Value
	}
	for _, f := range fields {
		field := fieldReview{review: review, entity: e}
		if old, wasStored := stored[f.Name]; wasStored && old.Identical(f.Value) {
			delete(stored, f.Name)
			continue
		}
		if old, wasStored := stored[f.Name]; wasStored && r.Foreign {
			field.check(f.Name, &old, f.Value, value.StoredShape(old), declaredShape(t, f.Name))
		} else {
			field.check(f.Name, nil, f.Value, r.siblingsShape(t, f.Name), declaredShape(t, f.Name))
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

// siblingsShape is the type that a field has in the restored entities of a type that no module declares.
func (r Reviewer) siblingsShape(t *engine.Type, field string) *value.Shape {
	if t == nil || !r.Foreign {
		return nil
	}
	if stored := t.Tools().StoredField(field); stored != nil {
		return stored.Shape
	}
	return nil
}

func standsForClass(t *engine.Type) bool { return t != nil && t.Tools().Counterpart().Class != "" }

// otherDiscriminator is the _t that ET writes for a type, if a save writes another.
func otherDiscriminator(t *engine.Type) string {
	if t == nil || t.Tools().Counterpart().Discriminator == t.Name() {
		return ""
	}
	return t.Tools().Counterpart().Discriminator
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
