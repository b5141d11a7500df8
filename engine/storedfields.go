package engine

import (
	"slices"

	"github.com/etctl/etctl/engine/value"
)

// A StoredField is a field of a [Placeholder], as the restored entities of the type show it.
type StoredField struct {
	Name string
	// Shape is what their values have in common, or nil if that is nothing.
	Shape *value.Shape
}

// A fieldSurvey holds the stored fields of a type. It is good until an entity is
// restored, or a restored one of the type is disposed.
type fieldSurvey struct {
	fields   []StoredField
	drafts   tag
	disposed int64
}

// StoredFields lists the fields that the type's restored entities were stored with. It is
// empty unless the type is a [Placeholder]. Do not change the slice.
func (tools TypeTools) StoredFields() []StoredField {
	t := tools.typ
	if !tools.Has(Placeholder) {
		return nil
	}
	if s := t.survey; s == nil || s.drafts != t.world.drafts.serial || s.disposed != t.restoredDisposed {
		t.survey = &fieldSurvey{t.surveyFields(), t.world.drafts.serial, t.restoredDisposed}
	}
	return t.survey.fields
}

func (t *Type) surveyFields() []StoredField {
	var stored []value.Named
	occupants(t.pages, func(e Entity) bool {
		if state := e.node().state; !e.restored() || state != alive && state != drafted {
			return true
		}
		for _, x := range e.Tools().Extras() {
			if x.added == nil {
				stored = append(stored, value.Named{Name: x.Name, Value: x.read})
			}
		}
		return true
	})
	return FieldsShownBy(stored)
}

// FieldsShownBy takes the stored values of many objects of one class, and lists their fields in order of appearance.
func FieldsShownBy(stored []value.Named) (fields []StoredField) {
	values := map[string][]value.Value{}
	for _, f := range stored {
		if values[f.Name] == nil {
			fields = append(fields, StoredField{Name: f.Name})
		}
		values[f.Name] = append(values[f.Name], f.Value)
	}
	for i, f := range fields {
		fields[i].Shape = value.StoredShape(value.List(values[f.Name])).Item
	}
	return fields
}

// StoredField finds one of [TypeTools.StoredFields]. It returns nil if there is none.
func (tools TypeTools) StoredField(name string) *StoredField {
	fields := tools.StoredFields()
	if i := slices.IndexFunc(fields, func(f StoredField) bool { return f.Name == name }); i >= 0 {
		return &fields[i]
	}
	return nil
}

// ShapeForNew is the type that a field has in a new entity: as it is declared or, for a
// placeholder, as the others were stored. It is nil if neither says anything.
func (tools TypeTools) ShapeForNew(name string) *value.Shape {
	if f := tools.StoredField(name); f != nil {
		return f.Shape
	}
	return tools.Shape(name)
}

// AddExtra gives an entity a stored field of its type that it lacks. The field is null
// until it is written, and is saved with the types that the others were stored with.
func (tools EntityTools) AddExtra(field *StoredField) {
	if e := tools.entity; e.node() != nil && field != nil && tools.Extra(field.Name) == nil {
		k := e.keep()
		k.extras = append(k.extras, Extra{Name: field.Name, added: field})
	}
}

// Added is what [EntityTools.AddExtra] was given, or nil for a field that was read from a document.
func (x *Extra) Added() *StoredField { return x.added }
