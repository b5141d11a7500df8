package importer

import (
	"fmt"
	"slices"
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
	// ifStored is set if it does harm only when the class is stored, and nothing shows that it is.
	ifStored bool
}

const addIgnore = "mark it [BsonIgnore] if it need not be saved"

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
	c.form(path, m.Form)
}

func (c *checker) form(path string, f *probe.Form) {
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
		c.add("unregistered-struct", path, "ET throws when it reads the struct %s; register a StructBsonSerialize for it, or make it a class", name)
	case hasUnfitKeys(f):
		c.add("dictionary-keys", path, "ET throws when it saves a %s that is not empty, since its keys are not strings; "+
			"add [BsonDictionaryOptions(DictionaryRepresentation.ArrayOfArrays)], which reaches only a member's outermost dictionary", name)
	case (f.Category == probe.List || f.Category == probe.Dictionary) && !f.Constructible && !strings.HasPrefix(f.Type, "System."):
		c.add("no-constructor", path, "ET throws when it reads a %s, which has no constructor without arguments", name)
	}
	for _, part := range f.Parts {
		c.form(path, part)
	}
	for _, m := range storedMembers(f, c.release) {
		if f.Category == probe.Struct && c.release == 7 && !m.Exposed {
			c.add("not-read-back", path+"."+m.Name, "ET 7 writes it, but reads back only the public fields of a struct")
		}
		c.member(path+"."+m.Name, m)
	}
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
	for _, name := range class.Public {
		switch name {
		case "Id", "id", "_id":
			return problem{name: "reserved-key", class: class.Name, member: name, message: "it is stored as _id, as the entity's own Id is, " + effect}
		case "C", "Children":
			return problem{name: "reserved-key", class: class.Name, member: name, message: "the entity's tree is stored under that key, " + effect}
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
