package importer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/etctl/etctl/engine/probe"
	"github.com/etctl/etctl/engine/script"
)

const none = "None"

// A field is one entry of an entity's fields, or of a dict that stands for a class.
type field struct {
	name, value string
	// remarks begin with the C# type.
	remarks []string
}

// A declarer spells members as the defaults that declare them.
type declarer struct {
	release int
	globals namespace
	// constants come in an order in which each uses only earlier ones.
	constants []constant
	// names holds the name of each class's constant, and "" while that is being made.
	names map[string]string
}

// stored declares a stored member of an entity.
func (d *declarer) stored(m probe.Member) field {
	f := field{name: m.Key, remarks: remarksOn(m)}
	value, isKnown := d.value(m.Form, m.Initial)
	if missing := d.bareValue(m.Form, m.Default); m.HasDefault && m.Default != m.Initial && (missing != none || m.Default.Origin == probe.Zero) {
		value = fmt.Sprintf("if_missing(%s, %s)", value, missing)
	}
	switch {
	case !isKnown: // ET would refuse null, and keeps its own value if the key is missing
		value = omitted(value, none)
	case m.IgnoreIfNull && canBeNull(m.Form):
		value = omitted(value, none)
	case m.IgnoreIfDefault:
		value = omitted(value, d.bareValue(m.Form, m.Default))
	}
	if script.CheckFieldName(m.Key) != nil {
		value = "any_name(" + value + ")"
	}
	f.value = value
	return f
}

func omitted(value, when string) string { return fmt.Sprintf("omitted(%s, when = %s)", value, when) }

// transient declares a field that is not stored. Nothing checks its parts, so they get no types.
func transient(m probe.Member, taken namespace) field {
	allowed := func(name string) bool { return script.CheckFieldName(name) == nil && !slices.Contains(treeKeys, name) }
	name := taken.claim(identifier(m.Name), allowed)
	value := none
	s, _, isScalar := scalarOf(m.Form)
	switch isSet := m.Initial.Origin != probe.Zero; {
	case isScalar && (m.Form.IsValue || isSet):
		value = s.literal(m.Initial.Text)
	case m.Form.Category == probe.Nullable && m.Initial.Origin == probe.Constant && len(m.Form.Parts) == 1:
		if s, _, isScalar := scalarOf(m.Form.Parts[0]); isScalar {
			value = s.literal(m.Initial.Text)
		}
	case m.Form.Category == probe.List && isSet:
		value = "[]"
	case m.Form.Category == probe.Dictionary && isSet:
		value = "{}"
	}
	m.Key = name
	return field{name, "transient(" + value + ")", remarksOn(m)}
}

func remarksOn(m probe.Member) []string {
	remarks := []string{spell(m.Form.Type)}
	if m.Key != m.Name {
		remarks[0] += " " + m.Name
	}
	if m.Initial.Origin == probe.Computed {
		remarks = append(remarks, "C# computes its first value")
	}
	return remarks
}

func canBeNull(f *probe.Form) bool { return !f.IsValue || f.Category == probe.Nullable }

// value spells a default with the type of the form. If the first value is not known, it is None.
func (d *declarer) value(f *probe.Form, initial probe.Initial) (text string, isKnown bool) {
	example := d.example(f)
	plain := d.plain(f, initial)
	isKnown = plain != none || canBeNull(f)
	switch {
	case example == none:
		return none, isKnown
	case f.Category == probe.Nullable && plain != none:
		return fmt.Sprintf("nullable(%s, default = %s)", d.example(f.Parts[0]), d.bareValue(f, initial)), true
	case f.Category == probe.Nullable:
		return example, true
	case plain == none:
		return "nullable(" + example + ")", isKnown
	}
	return plain, true
}

// plain spells a first value. It is None for null, and for a value that is not known.
func (d *declarer) plain(f *probe.Form, initial probe.Initial) string {
	isAbstractClass := f.Category == probe.PlainClass && f.Abstract
	if d.example(f) == none || isAbstractClass || canBeNull(f) && initial.Origin == probe.Zero {
		return none
	}
	if f.Category == probe.Nullable {
		return d.plain(f.Parts[0], initial)
	}
	s, hasLiterals, isScalar := scalarOf(f)
	switch {
	case !isScalar:
		return d.example(f)
	case !hasLiterals:
		return none
	}
	return d.scalar(f, s, initial.Text)
}

// bareValue is plain for a place that wants only the value, and no type.
func (d *declarer) bareValue(f *probe.Form, initial probe.Initial) string {
	plain := d.plain(f, initial)
	if plain != none && f.Category == probe.Nullable {
		return d.bareValue(f.Parts[0], initial)
	}
	if s, _, isScalar := scalarOf(f); isScalar && plain != none {
		return storedLiteral(f, s, initial.Text)
	}
	return plain
}

func storedLiteral(f *probe.Form, s scalar, constant string) string {
	if name, found := enumName(f, constant); found && s.representation == asString.representation {
		return strconv.Quote(name)
	}
	return s.literal(constant)
}

// scalar spells a constant of a stored member, with what ET reads into that.
func (d *declarer) scalar(f *probe.Form, s scalar, constant string) string {
	literal := storedLiteral(f, s, constant)
	if f.Category == probe.Enum {
		return fmt.Sprintf("enum_of(%s, %s)", literal, d.constantFor(f))
	}
	return withReading(f, s, literal)
}

// example spells a value that has the type of the form: a zero, an empty collection or
// a new object. It is None, which allows anything, if the stored type is not known.
func (d *declarer) example(f *probe.Form) string {
	if isRegisteredStruct(f) {
		return d.constantFor(f)
	}
	if f.Failure != "" || f.Serializer != "" && !f.BuiltIn {
		return none
	}
	if s, _, isScalar := scalarOf(f); isScalar {
		return d.scalar(f, s, "")
	}
	switch {
	case f.Category == probe.Nullable && len(f.Parts) == 1 && d.example(f.Parts[0]) != none:
		return "nullable(" + d.example(f.Parts[0]) + ")"
	case f.Category == probe.List && len(f.Parts) == 1:
		return "list_of(" + d.example(f.Parts[0]) + ")"
	case f.Category == probe.Dictionary && len(f.Parts) == 2:
		return dictionary(f.Representation, d.example(f.Parts[0]), d.example(f.Parts[1]))
	case f.Category == probe.Tuple:
		return d.tuple(f)
	case f.Category == probe.PlainClass:
		return d.constantFor(f)
	}
	return none
}

func dictionary(representation, key, value string) string {
	switch representation {
	case "ArrayOfArrays":
		return fmt.Sprintf("pairs(dict_of(%s, %s))", key, value)
	case "ArrayOfDocuments":
		return fmt.Sprintf(`read_as(list_of({"k": %[1]s, "v": %[2]s}), dict_of(%[1]s, %[2]s))`, key, value)
	}
	return fmt.Sprintf("dict_of(%s, %s)", key, value)
}

// tuple is a list, whose positions have types of their own only if it is short and flat.
func (d *declarer) tuple(f *probe.Form) string {
	const longest = 4
	var items []string
	for _, part := range f.Parts {
		if part.Category != probe.Primitive && part.Category != probe.Enum || d.example(part) == none || len(f.Parts) > longest {
			return none
		}
		items = append(items, d.example(part))
	}
	return "[" + strings.Join(items, ", ") + "]"
}
