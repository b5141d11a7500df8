package document

import (
	"bytes"
	"errors"
	"fmt"
	"iter"

	"github.com/etctl/etctl/engine/value"
)

// A Forest holds the entities of some documents, for [Diff].
type Forest struct {
	// RootType is the type of the next roots that have no _t, and Database is
	// the one that the next documents are from, if that is known.
	RootType, Database string

	roots []*entry
	names map[string]string
	// depth is how deep its trees may be, if that is more than DefaultDepth.
	depth int
}

// An entry is one entity of a [Forest]. Its counterpart is the same entity in the other
// forest, once the two are matched.
type entry struct {
	identity
	doc   []byte
	hasID bool
	// number is a root's place among the documents, from 1, and database is where it is from.
	number              int32
	database            string
	parent, counterpart *entry
	below               []*entry
}

// An identity is what makes two stored entities the same one.
type identity struct {
	typeName  string
	id        int64
	component bool
	foreignID string
}

func (e *entry) String() string {
	switch {
	case e == nil:
		return "the top"
	case e.component:
		return fmt.Sprintf("%s of %v", e.typeName, e.parent)
	case e.foreignID != "":
		return e.typeName + " " + e.foreignID
	}
	return fmt.Sprintf("%s %d", e.typeName, e.id)
}

func (e *entry) fields() ([]value.Named, error) {
	return (&node{doc: e.doc, foreignID: e.foreignID}).fields()
}

func (e *entry) fieldElements() iter.Seq[element] {
	return (&node{doc: e.doc, foreignID: e.foreignID}).fieldElements()
}

// Add takes a copy of a document, as a [Reader] returned it.
func (f *Forest) Add(doc []byte) error {
	root, err := readAnyRoot(bytes.Clone(doc), f.RootType)
	if err != nil {
		return err
	}
	e, err := f.entry(&root, nil)
	f.roots = append(f.roots, e)
	e.number = int32(len(f.roots))
	e.database = f.Database
	return err
}

func (f *Forest) entry(n *node, parent *entry) (*entry, error) {
	e := &entry{identity: identity{intern(&f.names, n.typeName), n.id, n.component, n.foreignID}, doc: n.doc, hasID: n.hasID, parent: parent}
	if n.component && !n.hasID {
		e.id = parent.id
	}
	return e, n.below(max(f.depth, DefaultDepth), func(below node) error {
		inner, err := f.entry(&below, e)
		e.below = append(e.below, inner)
		return err
	})
}

func eachEntry(entries []*entry, visit func(*entry)) {
	for _, e := range entries {
		visit(e)
		eachEntry(e.below, visit)
	}
}

// A Change is one difference between two forests.
type Change struct {
	Kind string // "added", "removed", "moved", "changed" or "reordered"
	// Root names the tree that the change lies in. For a move, it is the new one.
	Root string
	Type string
	ID   int64
	// Field is the path of a changed value, as in Position.x, Gems[1] or, for the entry
	// of a dictionary, Numeric[1001].
	Field string
	// Old and New are a field's values, or the parents of an entity. Where there
	// is none, they are nil.
	Old, New *value.Value
	// Fields are those of an entity that was added or removed.
	Fields []value.Named
}

// Diff lists what differs from a to b. Entities are matched by Id and type: in
// the same place if they can be, since Ids need only differ among siblings, and
// then anywhere. The order of keys and siblings does not count, nor, unless
// exact is set, whether an integer is stored in 32 or 64 bits. One NaN is as
// good as another.
func Diff(a, b *Forest, exact bool) ([]Change, error) {
	if a == nil || b == nil {
		return nil, errors.New("a forest is nil")
	}
	matchForests(a, b)
	d := differ{exact: exact}
	eachEntry(a.roots, d.compare)
	eachEntry(b.roots, func(e *entry) {
		if e.counterpart == nil {
			d.addWhole("added", e, nil, placeOf(e))
		}
	})
	return d.changes, d.err
}

// matchForests gives each entity its counterpart on the other side, if it has one.
func matchForests(a, b *Forest) {
	adoptTypes(a.roots, b.roots)
	adoptTypes(b.roots, a.roots)
	before, after := byDatabase(a.roots), byDatabase(b.roots)
	for database := range before {
		match(before[database], after[database])
	}
	match(a.roots, b.roots)
	matchLoneRoots(a.roots, b.roots)
	unmatched := map[identity][]*entry{}
	eachEntry(b.roots, func(e *entry) {
		if e.counterpart == nil && !e.component {
			unmatched[e.identity] = append(unmatched[e.identity], e)
		}
	})
	eachEntry(a.roots, func(e *entry) { pairWithFirst(e, unmatched) })
}

func byDatabase(roots []*entry) map[string][]*entry {
	groups := map[string][]*entry{}
	for _, root := range roots {
		groups[root.database] = append(groups[root.database], root)
	}
	return groups
}

// matchLoneRoots takes two single documents of a type for the same, if one has no Id.
// A restore gives an Id to such a root, as that of a config.
func matchLoneRoots(as, bs []*entry) {
	if len(as) != 1 || len(bs) != 1 {
		return
	}
	a, b := as[0], bs[0]
	isSameType := a.typeName == b.typeName || a.typeName == Untyped || b.typeName == Untyped
	if a.counterpart == nil && b.counterpart == nil && isSameType && a.hasID != b.hasID {
		pair(a, b)
	}
}

// adoptTypes gives an untyped root the type of the other side's root with its Id.
func adoptTypes(roots, others []*entry) {
	var types map[int64]string
	for _, root := range roots {
		if root.typeName != Untyped {
			continue
		}
		if types == nil {
			types = map[int64]string{}
			for _, other := range others {
				types[other.id] = other.typeName
			}
		}
		if name, ok := types[root.id]; ok {
			root.typeName = name
		}
	}
}

// match pairs siblings, and then what is below each pair.
func match(as, bs []*entry) {
	for len(as) > 0 && len(bs) > 0 && as[0].identity == bs[0].identity && as[0].counterpart == nil && bs[0].counterpart == nil {
		pair(as[0], bs[0])
		as, bs = as[1:], bs[1:]
	}
	if len(as) == 0 || len(bs) == 0 {
		return
	}
	candidates := map[identity][]*entry{}
	for _, e := range bs {
		candidates[e.identity] = append(candidates[e.identity], e)
	}
	for _, e := range as {
		pairWithFirst(e, candidates)
	}
}

func pairWithFirst(e *entry, candidates map[identity][]*entry) {
	for list := candidates[e.identity]; e.counterpart == nil && len(list) > 0; list = list[1:] {
		candidates[e.identity] = list[1:]
		if list[0].counterpart == nil {
			pair(e, list[0])
		}
	}
}

func pair(a, b *entry) {
	a.counterpart, b.counterpart = b, a
	match(a.below, b.below)
}
