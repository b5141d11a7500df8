package importer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/etctl/etctl/engine/probe"
)

// treeKeys are the keys that every entity's document has for itself.
var treeKeys = []string{"_t", "_id", "C", "Children"}

// A problem is something that would fail in ET.
type problem struct {
	name string
	// class is a full name. Member is a path from it, and is empty for the class as a whole.
	class, member string
	message       string
	// onlyIfStored is the class, if the problem does harm only when that is stored, and nothing shows that it is.
	onlyIfStored *probe.Class
}

const (
	addIgnore     = "mark it [BsonIgnore] if it need not be saved"
	arrayOfArrays = "[BsonDictionaryOptions(DictionaryRepresentation.ArrayOfArrays)]"
	unfitKeys     = "ET throws when it saves a %s that is not empty, since its keys are not strings; "
)

// memberProblems lists what keeps a stored member from being written, or from being read back.
func memberProblems(class string, m probe.Member, release int) []problem {
	c := checker{class: class, release: release, seen: map[*probe.Form]bool{}}
	c.member(m.Name, m)
	return c.found
}

// A checker walks through one member of an entity.
type checker struct {
	class   string
	release int
	seen    map[*probe.Form]bool
	found   []problem
}

func (c *checker) add(name, path, format string, args ...any) {
	c.found = append(c.found, problem{name: name, class: c.class, member: path, message: fmt.Sprintf(format, args...)})
}

func (c *checker) member(path string, m probe.Member) {
	if m.ReadOnly {
		c.add("not-read-back", path, "it is written, but is read-only and so never read back; give it a setter")
	}
	if m.IgnoreIfDefault && !m.HasDefault && m.Initial.Origin == probe.Constant && !isZero(m.Form, m.Initial.Text) {
		c.add("lost-default", path, "[BsonIgnoreIfDefault] leaves out a zero or null, which is then read back as the initializer's value; "+
			"give that value in a [BsonDefaultValue] too, or drop either")
	}
	c.form(path, m.Form, false)
}

// isZero reports whether a constant is the default of its type.
func isZero(f *probe.Form, constant string) bool {
	number, err := strconv.ParseFloat(constant, 64)
	return !canBeNull(f) && err == nil && number == 0
}

// form checks a member's type, or a part of that. InDictionary is set for a part of a dictionary, at any depth.
func (c *checker) form(path string, f *probe.Form, inDictionary bool) {
	if c.seen[f] || f.Serializer != "" && !f.BuiltIn && !isRegisteredStruct(f) { // a serializer of the game's may cope
		return
	}
	c.seen[f] = true
	name := spell(f.Type)
	switch {
	case f.Failure != "":
		c.add("unmappable", path, "the driver cannot store %s: %s", name, f.Failure)
	case f.Category == probe.EntityClass:
		c.add("stored-entity", path, "ET stores a whole copy of the %s, and reads that back outside the tree, or throws if it leads back here; keep its Id, or %s", name, addIgnore)
	case f.Category == probe.Struct && slices.Contains([]string{"EntityRef", "EntityWeakRef"}, bare(f.Type)):
		c.add("stored-entity-ref", path, "ET writes an %s as {}, and throws when it reads that; keep the Id, or %s", name, addIgnore)
	case f.Category == probe.Struct && strings.Contains(f.Serializer, "BsonClassMapSerializer"):
		c.add("unregistered-struct", path, "ET throws when it reads the struct %s; register a StructBsonSerialize for it, or make it a class "+
			"(an import sees only what %s.Init registers, so this is no fault if the game does that elsewhere)", name, registerClass(c.release))
	case hasUnfitKeys(f) && inDictionary:
		c.add("dictionary-keys", path, unfitKeys+"no option reaches a dictionary inside another, so give it string keys, "+
			"or make it a member of a class of its own, with "+arrayOfArrays, name)
	case hasUnfitKeys(f):
		c.add("dictionary-keys", path, unfitKeys+"mark the member "+arrayOfArrays, name)
	case (f.Category == probe.List || f.Category == probe.Dictionary) && !f.Constructible && !strings.HasPrefix(f.Type, "System."):
		c.add("no-constructor", path, "ET throws when it reads a %s, which has no constructor without arguments", name)
	}
	for _, part := range f.Parts {
		c.form(path, part, inDictionary || f.Category == probe.Dictionary)
	}
	for _, m := range storedMembers(f, c.release) {
		if f.Category == probe.Struct && c.release == 7 && !m.Exposed {
			c.add("not-read-back", path+"."+m.Name, "ET 7 writes it, but reads back only the public fields of a struct")
		}
		c.member(path+"."+m.Name, m)
	}
	for _, subclass := range f.Subclasses {
		c.subclass(fmt.Sprintf("%s(%s)", path, bare(subclass.Type)), f, subclass)
	}
}

// subclass checks what would differ if a member of the class base held one of f.
func (c *checker) subclass(path string, base, f *probe.Form) {
	name := spell(f.Type)
	effect := fmt.Sprintf("reads it back as a %s, without the members that it adds", spell(base.Type))
	if base.Abstract {
		effect = "throws when it reads that"
	}
	switch others := namesakes(base, f); {
	case f.Failure != "":
		c.add("unmappable", path, "the driver cannot store %s: %s", name, f.Failure)
	case !f.BuiltIn: // a serializer of the game's may cope
	case !f.KnownByName:
		c.add("unknown-subclass", path, "ET writes a %s there, but after a restart does not know that _t, and %s; "+
			"derive the class from ET's Object, or name it in a [BsonKnownTypes] on its base", name, effect)
	case len(others) > 0:
		c.add("same-name", path, "%s is stored as %q, and so is %s, so ET throws when it reads either; rename one, or give it a [BsonDiscriminator]",
			f.Type, f.Discriminator, strings.Join(others, " and "))
	}
	for _, m := range addedMembers(base, f) {
		c.member(path+"."+m.Name, m)
	}
}

// registerClass is the class whose Init sets up the driver.
func registerClass(release int) string {
	if release == 7 {
		return "MongoHelper"
	}
	return "MongoRegister"
}

// hasUnfitKeys reports whether f is a dictionary that is stored as a document, with keys that are stored as no strings.
func hasUnfitKeys(f *probe.Form) bool {
	if f.Category != probe.Dictionary || len(f.Parts) != 2 || f.Representation != "Document" && f.Representation != "" {
		return false
	}
	key := f.Parts[0]
	if key.Serializer != "" && !key.BuiltIn && !isRegisteredStruct(key) || key.Category == probe.Other || key.Representation == asString.representation {
		return false
	}
	s, _, isScalar := scalarOf(key)
	return !isScalar || s.representation != asString.representation
}

// mappingProblem explains why the driver has refused a class. ET maps them all as it starts, stored or not.
func mappingProblem(class *probe.Class) problem {
	const effect = "so ET throws as it maps its classes; rename it"
	for _, m := range class.Candidates {
		switch m.Key {
		case "Id", "id", "_id":
			return problem{name: "reserved-key", class: class.Name, member: m.Name, message: "it is stored as _id, as the entity's own Id is, " + effect}
		case "C", "Children":
			return problem{name: "reserved-key", class: class.Name, member: m.Name, message: "the entity's tree is stored under the key " + m.Key + ", " + effect}
		}
	}
	return problem{name: "unmappable", class: class.Name, message: "the driver cannot store it: " + class.Failure}
}

func reservedKeyProblem(class string, m probe.Member) problem {
	return problem{name: "reserved-key", class: class, member: m.Name, message: fmt.Sprintf("every entity's document has the key %s for itself; rename it", m.Key)}
}

func sameNameProblem(class *probe.Class, others []string) problem {
	return problem{name: "same-name", class: class.Name, message: fmt.Sprintf(
		"it is stored as %q, and so is %s, so ET throws when it reads either as an Entity; rename one, or give it a [BsonDiscriminator]",
		storedName(class), strings.Join(others, " and "))}
}

func genericProblem(class *probe.Class) problem {
	return problem{name: "generic-entity", class: class.Name, message: "ET writes a generic entity, and throws when it reads it, since it knows no such _t"}
}

func constructorProblem(callee *probe.Callee) problem {
	return problem{name: "constructor-throws", class: callee.Name, message: fmt.Sprintf(
		"its constructor throws %s; that stops ET's start, unless it only needs something that a running game has", strings.TrimSuffix(callee.Failure, "."))}
}

// place names the class and the member.
func (p problem) place() string {
	if p.member == "" {
		return p.class
	}
	return p.class + "." + p.member
}
