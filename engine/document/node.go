package document

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"github.com/etctl/etctl/engine/value"
)

// A node is one entity of a validated document, with its keys in any order.
type node struct {
	doc                  []byte
	typeName             []byte // nil if there is none
	id                   int64
	hasID                bool
	component            bool
	depth                int // 1 for the root
	children, components []byte
	// foreignID is the _id of a root that is no entity, as it prints. Such a node has only fields.
	foreignID string
}

// isTreeKey reports whether the key belongs to the tree and not to a field.
func isTreeKey(key []byte) bool {
	switch string(key) {
	case typeKey, idKey, childrenKey, componentsKey:
		return true
	}
	return false
}

// readRoot unwraps a root that is stored as {_t, _v}.
func readRoot(doc []byte) (node, error) {
	outer := node{depth: 1}
	if prefixedSize(doc, 5, 0) != len(doc) {
		return outer, errors.New("it is not a BSON document")
	}
	err := outer.read(doc)
	var wrapped []byte
	for e := range elementsOf(doc) {
		if string(e.key()) == wrappedKey && e.Type == bsoncore.TypeEmbeddedDocument {
			wrapped = e.data()
		} else if key := string(e.key()); key != typeKey && key != idKey {
			return outer, err
		}
	}
	if wrapped == nil || outer.typeName == nil {
		return outer, err
	}
	inner := node{depth: 1, typeName: outer.typeName, id: outer.id, hasID: outer.hasID}
	return inner, inner.read(wrapped)
}

// readAnyRoot is readRoot for looking at documents. It also takes one that something other
// than ET has stored, with an _id that is no number. A root without _t gets rootType.
func readAnyRoot(doc []byte, rootType string) (node, error) {
	root, err := readRoot(doc)
	if err != nil {
		id, lookupErr := bsoncore.Document(doc).LookupErr(idKey)
		if lookupErr != nil || id.IsNumber() {
			return root, err
		}
		held, _ := element{bytes: id.Data, Type: id.Type}.value(0) // one that nests too deep shows as None
		root = node{doc: doc, typeName: root.typeName, depth: 1, foreignID: held.String()}
	}
	if root.typeName == nil {
		root.typeName = []byte(cmp.Or(rootType, Untyped))
	}
	return root, nil
}

// WithRootType gives the root of a document, as a [Reader] returned it, that _t if it has none.
// It returns a document that is no entity unchanged.
func WithRootType(doc []byte, typeName string) []byte {
	if root, err := readRoot(doc); err != nil || root.typeName != nil {
		return doc
	}
	start, typed := bsoncore.AppendDocumentStart(nil)
	typed = bsoncore.AppendStringElement(typed, typeKey, typeName)
	typed = append(typed, doc[4:]...)
	return bsoncore.UpdateLength(typed, start, int32(len(typed)))
}

// fieldElements yields all that the node holds beside the tree.
func (n *node) fieldElements() iter.Seq[element] {
	return func(yield func(element) bool) {
		for e := range elementsOf(n.doc) {
			if (n.foreignID != "" || !isTreeKey(e.key())) && !yield(e) {
				return
			}
		}
	}
}

func (n *node) read(doc []byte) (err error) {
	n.doc = doc
	for e := range elementsOf(doc) {
		switch string(e.key()) {
		case typeKey:
			err = n.readType(e)
		case idKey:
			err = n.readID(e)
		case childrenKey:
			err = readList(&n.children, e)
		case componentsKey:
			err = readList(&n.components, e)
		}
		if err != nil {
			break
		}
	}
	return err
}

func (n *node) readType(e element) error {
	if e.Type == bsoncore.TypeArray { // a class hierarchy, of which the last counts
		for name := range elementsOf(e.data()) {
			e = name
		}
	}
	if e.Type != bsoncore.TypeString || len(e.text()) == 0 {
		return errors.New("_t is not the name of a type")
	}
	n.typeName = e.text()
	return nil
}

func (n *node) readID(e element) error {
	if e.Type == bsoncore.TypeInt64 {
		n.id, n.hasID = e.bson().Int64(), true
		return nil
	}
	v, err := e.value(0)
	id, whole := v.Whole()
	switch exact := v.IsInt() || max(id, -id) <= 1<<53; {
	case err != nil || !whole:
		return fmt.Errorf("_id is %s, not an integer", v.Brief(60))
	case !exact:
		return fmt.Errorf("_id is the double %v, which has lost digits; was it exported through JavaScript?", v)
	}
	n.id, n.hasID = id, true
	return nil
}

func readList(list *[]byte, e element) error {
	switch {
	case *list != nil:
		return fmt.Errorf("%s appears twice", e.key())
	case e.Type == bsoncore.TypeArray:
		*list = e.data()
	case e.Type != bsoncore.TypeNull:
		return fmt.Errorf("%s is a %v, not an array of entities", e.key(), e.Type)
	}
	return nil
}

// below visits the children and then the components, and puts its path on any
// error. Entities may nest to that depth.
func (n *node) below(depth int, visit func(node) error) error {
	if err := n.visitList(n.children, childrenKey, depth, visit); err != nil {
		return err
	}
	return n.visitList(n.components, componentsKey, depth, visit)
}

func (n *node) visitList(list []byte, key string, depth int, visit func(node) error) error {
	if list == nil {
		return nil
	}
	index := -1
	for e := range elementsOf(list) {
		index++
		below := node{component: key == componentsKey, depth: n.depth + 1}
		err := below.readItem(e, depth)
		if err == nil {
			err = visit(below)
		}
		if err != nil {
			return within(fmt.Sprintf("%s[%d]", key, index), err)
		}
	}
	return nil
}

func (n *node) readItem(e element, depth int) error {
	if n.depth > depth {
		return fmt.Errorf("entities nest more than %d deep (the depth limit)", depth)
	}
	if e.Type != bsoncore.TypeEmbeddedDocument {
		return fmt.Errorf("a %v is not an entity", e.Type)
	}
	if err := n.read(e.data()); err != nil {
		return err
	}
	if n.typeName == nil {
		return errors.New("the entity has no _t to name its type")
	}
	return nil
}

// A pathError says where in a document a fault lies.
type pathError struct {
	steps []string // innermost first
	err   error
}

func within(step string, err error) error {
	var path *pathError
	if !errors.As(err, &path) {
		path = &pathError{err: err}
	}
	path.steps = append(path.steps, step)
	return path
}

func (e *pathError) Error() string {
	const shown = 3
	steps := slices.Clone(e.steps)
	slices.Reverse(steps)
	if n := len(steps); n > 2*shown+1 {
		steps = slices.Concat(steps[:shown], []string{fmt.Sprintf("(%d more)", n-2*shown)}, steps[n-shown:])
	}
	return fmt.Sprintf("at %s: %v", strings.Join(steps, "."), e.err)
}

func (e *pathError) Unwrap() error { return e.err }

// numbered says which document of several is at fault, counting from 1.
func numbered(number int, err error) error { return fmt.Errorf("document %d: %w", number, err) }

// fields decodes all that the node holds beside the tree.
func (n *node) fields() (fields []value.Named, err error) {
	for e := range n.fieldElements() {
		v, err := e.value(0)
		if err != nil {
			return nil, within(string(e.key()), err)
		}
		fields = append(fields, value.Named{Name: string(e.key()), Value: v})
	}
	return fields, nil
}
