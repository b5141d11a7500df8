package document

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/value"
)

// checkType returns the model's type for a stored entity, if there is one.
func (in *Inspector) checkType(n *node, name string) *engine.Type {
	if in.Model == nil || n.foreignID != "" {
		return nil
	}
	t := in.Model.Tools().Type(name)
	claimants := in.typesStoredAs(name)
	if len(claimants) == 1 {
		t = claimants[0]
	}
	switch at := (problemPlace{name: "unknown-type", typeName: name}); {
	case len(claimants) > 1:
		in.reportAmbiguous(name, claimants)
	case t == nil && in.problems[at] != nil:
		in.problems[at].Count++
	case t == nil && name == Untyped:
		in.report(at, "a root has no _t, so its fields were not checked; give its type with --type")
	case t == nil:
		_, err := in.Model.Tools().LookupType(name)
		in.report(at, "ET rejects the whole document for an %v", err)
	case n.depth > 1 && !t.Tools().Has(engine.Serialize):
		in.report(problemPlace{name: "not-serialized", typeName: name},
			"%s is stored but not marked serialize; ET reads it, and ET 8 drops it at the next save", name)
	}
	return t
}

// typesStoredAs lists the model's types for which ET writes that _t.
func (in *Inspector) typesStoredAs(name string) []*engine.Type {
	if in.byDiscriminator == nil {
		in.byDiscriminator = map[string][]*engine.Type{}
		for _, t := range in.Model.Tools().Types() {
			stored := cmp.Or(t.Tools().Counterpart().Discriminator, t.Name())
			in.byDiscriminator[stored] = append(in.byDiscriminator[stored], t)
		}
	}
	return in.byDiscriminator[name]
}

func (in *Inspector) reportAmbiguous(name string, claimants []*engine.Type) {
	var classes []string
	for _, t := range claimants {
		classes = append(classes, cmp.Or(t.Tools().Counterpart().Class, t.Name()))
	}
	in.report(problemPlace{name: "ambiguous-type", typeName: name},
		"%q is the _t of %s; ET throws when it reads one as an Entity", name, strings.Join(classes, " and "))
}

func (in *Inspector) checkField(t *engine.Type, id int64, name string, v value.Value) {
	i := t.Tools().FieldIndex(name)
	isUnknown := i < 0 || t.Tools().Fields()[i].Transient
	if isUnknown && t.Tools().Counterpart().KeepsUnknown {
		return
	}
	if isUnknown {
		at := problemPlace{"unknown-field", t.Name(), name}
		switch {
		case in.problems[at] != nil:
			in.problems[at].Count++
		case i < 0:
			in.report(at, "ET ignores, and drops at the next save, the %v", t.Tools().CheckValue(name, v))
		default:
			in.report(at, "ET ignores, and drops at the next save, %s.%s, which is transient", t.Name(), name)
		}
	} else if m := findMisfit(t.Tools().Shape(name), v); m != nil {
		in.report(problemPlace{"mismatched-value", t.Name(), name},
			"ET rejects %s.%s%s = %s (%v, Id %d): the model wants %s", t.Name(), name, m.path, m.found.Brief(40), m.found.Kind(), id, m.want)
	}
}

// A misfit is a stored value, or the part of one at a path, that ET would not read.
type misfit struct {
	path  string
	found value.Value
	want  string
}

// findMisfit returns nil if ET would read all of v into a member of that shape.
func findMisfit(s *value.Shape, v value.Value) *misfit {
	if s == nil {
		return nil
	}
	s, v = asRead(s, v)
	if s.Kind == value.KindDict && !s.Class && len(s.Members) == 0 { // {} may stand for a dictionary
		v = v.AsDictionary()
	}
	if !readableAs(s, v) {
		return &misfit{found: v, want: wanted(s)}
	}
	for i, item := range v.Items() {
		if m := findMisfit(s.At(i, len(v.Items())), item); m != nil {
			m.path = fmt.Sprintf("[%d]%s", i, m.path)
			return m
		}
	}
	for _, p := range v.Pairs() {
		if s.Uniform && !readableAs(s.Key, p.Key) {
			return &misfit{found: v, want: "each key to be " + wanted(s.Key)}
		}
		member, known := s.Member(p.Key)
		if !known {
			continue
		}
		if m := findMisfit(member, p.Value); m != nil {
			m.path = fmt.Sprintf("[%v]%s", p.Key, m.path)
			return m
		}
	}
	return nil
}
