package importer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/probe"
	"github.com/etctl/etctl/engine/script"
)

// A constant is a global that stands for a class, a struct or an enum.
type constant struct {
	name string
	form *probe.Form
	// fields and subclasses are empty for an enum.
	fields     []field
	subclasses []subclass
}

// A subclass has the fields that it adds to a constant's.
type subclass struct {
	form   *probe.Form
	fields []field
}

func isRegisteredStruct(f *probe.Form) bool {
	return f.Category == probe.Struct && f.Failure == "" && bare(strings.TrimSuffix(f.Serializer, "`1")) == "StructBsonSerialize"
}

// storedMembers leaves out the fields that ET 8's serializer of structs does.
func storedMembers(f *probe.Form, release int) []probe.Member {
	isSkipped := func(m probe.Member) bool { return f.Category == probe.Struct && release >= 8 && !m.Exposed }
	return slices.DeleteFunc(slices.Clone(f.Members), isSkipped)
}

// addedMembers lists the members of a subclass that its base lacks.
func addedMembers(base, subclass *probe.Form) []probe.Member {
	return slices.DeleteFunc(slices.Clone(subclass.Members), func(m probe.Member) bool {
		return slices.ContainsFunc(base.Members, func(inherited probe.Member) bool { return inherited.Key == m.Key })
	})
}

// namesakes lists the other subclasses of base that have the _t of one.
func namesakes(base, one *probe.Form) (classes []string) {
	for _, other := range base.Subclasses {
		if other != one && other.Discriminator == one.Discriminator {
			classes = append(classes, other.Type)
		}
	}
	return classes
}

// constantFor gives the name of the global for a class, a struct or an enum. Within itself, a class is None.
func (d *declarer) constantFor(f *probe.Form) string {
	if name, seen := d.names[f.Type]; seen {
		return cmp.Or(name, none)
	}
	d.names[f.Type] = ""
	c := constant{form: f, fields: d.fields(storedMembers(f, d.release))}
	for _, below := range f.Subclasses {
		// One without a _t has a serializer of the game's, or cannot be mapped.
		if below.Discriminator != "" && len(namesakes(f, below)) == 0 {
			c.subclasses = append(c.subclasses, subclass{below, d.fields(addedMembers(f, below))})
		}
	}
	c.name = d.globals.claim("_"+identifier(bare(f.Type)), script.IsFreeName)
	d.names[f.Type] = c.name
	d.constants = append(d.constants, c)
	return c.name
}

// fields leaves out the members whose first values are not known, since ET would refuse null for them.
func (d *declarer) fields(members []probe.Member) (fields []field) {
	for _, m := range members {
		if value, isKnown := d.value(m.Form, m.Initial); isKnown {
			fields = append(fields, field{m.Key, value, remarksOn(m)})
		}
	}
	return fields
}
