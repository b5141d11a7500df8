package document

import (
	"fmt"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/value"
)

// checkType returns the model's type for a stored entity, if there is one.
func (in *Inspector) checkType(n *node, name string) *engine.Type {
	if in.Model == nil {
		return nil
	}
	t := in.Model.Tools().Type(name)
	switch at := (problemPlace{name: "unknown-type", typeName: name}); {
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

func (in *Inspector) checkField(t *engine.Type, id int64, name string, v value.Value) {
	i := t.Tools().FieldIndex(name)
	if i < 0 || t.Tools().Fields()[i].Transient {
		at := problemPlace{"unknown-field", t.Name(), name}
		switch {
		case in.problems[at] != nil:
			in.problems[at].Count++
		case i < 0:
			in.report(at, "ET ignores, and drops at the next save, the %v", t.Tools().CheckValue(name, v))
		default:
			in.report(at, "ET ignores, and drops at the next save, %s.%s, which is transient", t.Name(), name)
		}
	} else if m := findMisfit(&t.Tools().Fields()[i], t.Tools().Shape(name), v); m != nil {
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

// findMisfit returns nil if ET would read all of v into the field.
func findMisfit(f *engine.Field, shape *value.Shape, v value.Value) *misfit {
	if f.Shape == nil {
		if want := mismatch(f, v); want != "" {
			return &misfit{found: v, want: want}
		}
	}
	return misfitIn(shape, v)
}

func misfitIn(s *value.Shape, v value.Value) *misfit {
	if s == nil {
		return nil
	}
	if s.Uniform { // ET reads a dictionary in any layout
		v = v.AsDict()
	}
	if !readableAs(s, v) {
		return &misfit{found: v, want: s.String()}
	}
	for i, item := range v.Items() {
		if m := misfitIn(s.At(i, len(v.Items())), item); m != nil {
			m.path = fmt.Sprintf("[%d]%s", i, m.path)
			return m
		}
	}
	for _, p := range v.Pairs() {
		member, known := s.Member(p.Key)
		if !known {
			continue
		}
		if m := misfitIn(member, p.Value); m != nil {
			m.path = fmt.Sprintf("[%v]%s", p.Key, m.path)
			return m
		}
	}
	return nil
}

// mismatch says what a field wants in place of v, or "" if ET would read v.
// The field's C# type is taken from its default; None allows anything.
func mismatch(f *engine.Field, v value.Value) string {
	_, whole := v.Whole()
	number := v.IsInt() || v.Kind() == value.KindFloat
	fits, want := true, ""
	switch declared := f.Default.Kind(); {
	case f.Form == engine.FormFloat32:
		fits, want = number && value.FitsFloat32(v.Float()), "a number that a float holds exactly"
	case f.Form == engine.FormPairs:
		fits, want = v.Kind() == value.KindNull || v.Kind() == value.KindList && v.AsDict().Kind() == value.KindDict, "a list of [key, value] pairs"
	case f.Default.IsInt():
		fits, want = whole, "an integer"
	case declared == value.KindFloat:
		fits, want = number, "a number"
	case declared == value.KindBool:
		fits, want = number || v.Kind() == declared, "a bool"
	case declared != value.KindNull:
		fits, want = v.Kind() == declared || v.Kind() == value.KindNull, fmt.Sprint("a ", declared)
	}
	if fits {
		return ""
	}
	return want
}
