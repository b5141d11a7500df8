package document

import (
	"cmp"
	"fmt"

	"github.com/etctl/etctl/engine/value"
)

// A Tree is a stored entity with all below it, read only as far as it is asked about.
// It refers to the bytes of its document.
type Tree struct {
	node node
	// Parent is nil for a root.
	Parent *Tree
}

// OpenTree takes a document as a [Reader] returned it. Its root has the type
// rootType if it names none.
func OpenTree(doc []byte, rootType string) (*Tree, error) {
	root, err := readAnyRoot(doc, rootType)
	return &Tree{node: root}, err
}

// Type is the entity's _t.
func (t *Tree) Type() string { return string(t.node.typeName) }

// ID is the entity's Id. A component without one has its owner's.
func (t *Tree) ID() int64 {
	if t.node.component {
		return cmp.Or(t.node.id, t.Parent.ID())
	}
	return t.node.id
}

func (t *Tree) String() string { return fmt.Sprint(t.Type(), " ", t.ID()) }

// FieldNames lists the fields in stored order.
func (t *Tree) FieldNames() (names []string) {
	for e := range t.node.fieldElements() {
		names = append(names, string(e.key()))
	}
	return names
}

// Field reads one field.
func (t *Tree) Field(name string) (v value.Value, found bool, err error) {
	for e := range t.node.fieldElements() {
		if string(e.key()) == name {
			v, err = e.value(0)
			return v, true, err
		}
	}
	return v, false, nil
}

// Children lists the entity's children.
func (t *Tree) Children() ([]*Tree, error) { return t.list(t.node.children, childrenKey) }

// Components lists the entity's components.
func (t *Tree) Components() ([]*Tree, error) { return t.list(t.node.components, componentsKey) }

func (t *Tree) list(array []byte, key string) (below []*Tree, err error) {
	err = t.node.visitList(array, key, DefaultDepth, func(n node) error {
		below = append(below, &Tree{n, t})
		return nil
	})
	return below, err
}
