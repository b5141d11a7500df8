package document

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"
)

// heldObjects are the objects with an Id that the fields of one document hold, by that
// Id. Each may be a second copy of an entity, or a plain object such as a config.
type heldObjects map[int64][]*heldObject

type heldObject struct {
	node
	// owner is the type whose field it lies in.
	owner string
	field []byte
	// isFound is set once it is known to be an entity of its own document.
	isFound bool
}

func (h *heldObject) holder() string { return fmt.Sprintf("field %s of %s", h.field, h.owner) }

// collect adds the objects in e, at any depth.
func (held heldObjects) collect(e element, owner string, field []byte) {
	if e.Type != bsoncore.TypeEmbeddedDocument && e.Type != bsoncore.TypeArray {
		return
	}
	for inner := range elementsOf(e.data()) {
		var object node
		if string(inner.key()) == idKey && object.read(e.data()) == nil {
			held[object.id] = append(held[object.id], &heldObject{node: object, owner: owner, field: field})
		}
		// What hangs below a copy is copied with it, which need not be said again.
		if !isTreeKey(inner.key()) {
			held.collect(inner, owner, field)
		}
	}
}

// isCopyOf is for an entity with the same Id. ET leaves _t out if the field is declared with
// the entity's own class. Then only the same fields, with the same values, show a copy.
func (h *heldObject) isCopyOf(entity *node) bool {
	if h.typeName != nil {
		return bytes.Equal(h.typeName, entity.typeName)
	}
	fields := slices.Collect(entity.fieldElements())
	if len(fields) == 0 && entity.component { // it has its owner's Id, and nothing of its own
		return false
	}
	return slices.EqualFunc(fields, slices.Collect(h.fieldElements()), func(a, b element) bool { return bytes.Equal(a.bytes, b.bytes) })
}

// checkHeld reports the held objects that are entities of this document. Others that
// name their type may be entities of another, and are kept for the end.
func (in *Inspector) checkHeld(root *node) error {
	if len(in.held) == 0 {
		return nil
	}
	if err := in.findCopies(root, root.id); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(in.held)) {
		for _, h := range in.held[id] {
			if h.isFound || h.typeName == nil {
				continue
			}
			elsewhere := occurrence{id, in.typeNamed(h.typeName).number, in.holders.number(h.holder()), uint32(in.number)}
			if err := in.duplicates.add(elsewhere); err != nil {
				return err
			}
		}
	}
	return nil
}

func (in *Inspector) findCopies(entity *node, id int64) error {
	for _, h := range in.held[id] {
		if !h.isFound && h.isCopyOf(entity) {
			h.isFound = true
			in.reportHeld(string(entity.typeName), id, h.holder())
		}
	}
	return entity.below(DefaultDepth, func(below node) error {
		if below.component {
			return in.findCopies(&below, cmp.Or(below.id, id))
		}
		return in.findCopies(&below, below.id)
	})
}

func (in *Inspector) reportHeld(typeName string, id int64, holder string) {
	in.report(problemPlace{"stored-twice", typeName, holder},
		"%s %d is stored in the tree and again in %s; restoring makes two objects of it", typeName, id, holder)
}

// holderNames numbers the fields that hold entities, from 1.
type holderNames struct {
	names   []string
	numbers map[string]uint32
}

func (h *holderNames) number(name string) uint32 {
	if h.numbers == nil {
		h.numbers = map[string]uint32{}
	}
	if h.numbers[name] == 0 {
		h.names = append(h.names, name)
		h.numbers[name] = uint32(len(h.names))
	}
	return h.numbers[name]
}
