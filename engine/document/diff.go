package document

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/etctl/etctl/engine/value"
)

// A Forest holds the entities of some documents, for [Diff].
type Forest struct {
	roots []*entry
	names map[string]string
	// depth is how deep its trees may be, if that is more than DefaultDepth.
	depth int
}

// An entry is one entity of a [Forest]. Its counterpart is the same entity in the other
// forest, once the two are matched.
type entry struct {
	identity
	doc                 []byte
	parent, counterpart *entry
	below               []*entry
}

// An identity is what makes two stored entities the same one.
type identity struct {
	typeName  string
	id        int64
	component bool
}

func (e *entry) String() string {
	switch {
	case e == nil:
		return "the top"
	case e.component:
		return fmt.Sprintf("%s of %v", e.typeName, e.parent)
	}
	return fmt.Sprintf("%s %d", e.typeName, e.id)
}

// Add takes a copy of a document, as a [Reader] returned it.
func (f *Forest) Add(doc []byte) error {
	root, err := readRoot(bytes.Clone(doc))
	if err != nil {
		return err
	}
	if root.typeName == nil {
		root.typeName = []byte(Untyped)
	}
	e, err := f.entry(&root, nil)
	f.roots = append(f.roots, e)
	return err
}

func (f *Forest) entry(n *node, parent *entry) (*entry, error) {
	e := &entry{identity: identity{intern(&f.names, n.typeName), n.id, n.component}, doc: n.doc, parent: parent}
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
	Kind string // "added", "removed", "moved" or "changed"
	Type string
	ID   int64
	// Field is the path of a changed value, as in Position.x or Gems[1].
	Field string
	// Old and New are a field's values, or the parents of an entity. Where there
	// is none, they are nil.
	Old, New *value.Value
}

// Diff lists what differs from a to b. Entities are matched by Id and type: in
// the same place if they can be, since Ids need only differ among siblings, and
// then anywhere. The order of keys and siblings does not count, nor, unless
// exact is set, whether an integer is stored in 32 or 64 bits.
func Diff(a, b *Forest, exact bool) ([]Change, error) {
	if a == nil || b == nil {
		return nil, errors.New("a forest is nil")
	}
	matchForests(a, b)
	d := differ{exact: exact}
	eachEntry(a.roots, d.compare)
	eachEntry(b.roots, func(e *entry) {
		if e.counterpart == nil {
			d.add("added", e, "", nil, placeOf(e))
		}
	})
	return d.changes, d.err
}

// matchForests gives each entity its counterpart on the other side, if it has one.
func matchForests(a, b *Forest) {
	adoptTypes(a.roots, b.roots)
	adoptTypes(b.roots, a.roots)
	match(a.roots, b.roots)
	unmatched := map[identity][]*entry{}
	eachEntry(b.roots, func(e *entry) {
		if e.counterpart == nil && !e.component {
			unmatched[e.identity] = append(unmatched[e.identity], e)
		}
	})
	eachEntry(a.roots, func(e *entry) { pairWithFirst(e, unmatched) })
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

type differ struct {
	exact   bool
	changes []Change
	err     error
}

func (d *differ) add(kind string, e *entry, field string, old, now *value.Value) {
	d.changes = append(d.changes, Change{kind, e.typeName, e.id, field, old, now})
}

func placeOf(e *entry) *value.Value {
	place := value.String(e.parent.String())
	return &place
}

func (d *differ) compare(e *entry) {
	if e.counterpart == nil {
		d.add("removed", e, "", placeOf(e), nil)
		return
	}
	if from, to := e.parent, e.counterpart.parent; (from == nil) != (to == nil) || from != nil && from.counterpart != to {
		d.add("moved", e, "", placeOf(e), placeOf(e.counterpart))
	}
	if !bytes.Equal(e.doc, e.counterpart.doc) {
		d.dicts(e, "", d.fieldsOf(e), d.fieldsOf(e.counterpart))
	}
}

func (d *differ) fieldsOf(e *entry) (pairs []value.Pair) {
	fields, err := fieldsOf(e.doc)
	if err != nil {
		d.err = fmt.Errorf("%v: %w", e, err)
	}
	for _, f := range fields {
		pairs = append(pairs, value.Pair{Key: value.String(f.Name), Value: f.Value})
	}
	return pairs
}

func (d *differ) dicts(e *entry, path string, old, now []value.Pair) {
	added := make(map[string]*value.Value, len(now))
	for i := range now {
		added[now[i].Key.Text()] = &now[i].Value
	}
	for i, p := range old {
		d.values(e, path+"."+p.Key.Text(), &old[i].Value, added[p.Key.Text()])
		delete(added, p.Key.Text())
	}
	for _, p := range now {
		if v := added[p.Key.Text()]; v != nil {
			d.values(e, path+"."+p.Key.Text(), nil, v)
		}
	}
}

func (d *differ) values(e *entry, path string, old, now *value.Value) {
	switch both := old != nil && now != nil; {
	case both && (old.Identical(*now) || !d.exact && old.Equal(*now)):
	case both && old.Kind() == value.KindDict && now.Kind() == value.KindDict:
		d.dicts(e, path, old.Pairs(), now.Pairs())
	case both && len(old.Items()) > 0 && len(old.Items()) == len(now.Items()):
		for i := range old.Items() {
			d.values(e, fmt.Sprintf("%s[%d]", path, i), &old.Items()[i], &now.Items()[i])
		}
	default:
		d.add("changed", e, strings.TrimPrefix(path, "."), old, now)
	}
}
