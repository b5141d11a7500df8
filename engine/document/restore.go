package document

import (
	"errors"
	"fmt"

	"github.com/etctl/etctl/engine"
)

// ErrUntyped is returned for a root without _t when no type was given for it.
var ErrUntyped = errors.New("the root has no _t, so its type must be given")

var errNoWorld = errors.New("the world is nil")

// Restore attaches the tree in a BSON document as a child of parent. No awake
// runs; deserialize does, and then start. Unknown types and fields are kept.
// After any fault in the document, the world is as it was.
func Restore(parent engine.Entity, doc []byte) (engine.Entity, error) {
	roots, err := RestoreAll(parent, [][]byte{doc}, "")
	if len(roots) == 0 {
		return engine.Entity{}, err
	}
	return roots[0], err
}

// RestoreAll is [Restore] for several documents, which are all built before any
// is attached. A root without _t has the type rootType.
func RestoreAll(parent engine.Entity, docs [][]byte, rootType string) (roots []engine.Entity, err error) {
	if err := parent.Check(); err != nil {
		return nil, err
	}
	w := parent.World()
	b := builder{world: w, rootType: rootType}
	defer b.discard()
	pending, ids := 0, map[int64]int{}
	for i, doc := range docs {
		root, d, err := b.tree(doc)
		if first := ids[root.id]; err == nil && root.hasID && first > 0 {
			err = fmt.Errorf("document %d has the same Id, %d", first, root.id)
		}
		if err == nil && len(docs) > 1 { // one alone is checked as it is attached
			err = d.CanAttach(parent, false, pending)
			pending += d.Len()
			if root.hasID {
				ids[root.id] = i + 1
			}
		}
		if err != nil {
			return nil, numbered(i+1, err)
		}
	}
	err = w.Tools().Do(func() error {
		for i, d := range b.trees {
			root, err := d.Attach(parent, false)
			if root.IsZero() {
				return numbered(i+1, err)
			}
			roots = append(roots, root)
		}
		return nil
	})
	return roots, err
}

// A builder turns documents into drafts.
type builder struct {
	world    *engine.World
	rootType string
	trees    []engine.Draft
	// originals, in a transfer, holds the entities that the next drafts are copies of.
	originals []engine.Entity
	// last is the type of the previous entity, which the next one usually has too.
	// BenchmarkRestore needs it: looking up every name takes 4% more instructions.
	last *engine.Type
	// names holds the names of undeclared fields, so that each is allocated once.
	names map[string]string
	// loaded says which declared fields the document of the present entity has had.
	loaded []bool
}

// discard drops the trees that were not attached.
func (b *builder) discard() {
	for _, d := range b.trees {
		d.Discard()
	}
}

func (b *builder) tree(doc []byte) (node, engine.Draft, error) {
	if err := validate(doc, b.world.Options().Limits.Depth); err != nil {
		return node{}, engine.Draft{}, err
	}
	root, err := readRoot(doc)
	if err != nil {
		return root, engine.Draft{}, err
	}
	if root.typeName == nil {
		if b.rootType == "" {
			return root, engine.Draft{}, ErrUntyped
		}
		root.typeName = []byte(b.rootType)
	}
	d, err := b.entity(root, b.world.Options().Limits.Depth)
	if err == nil {
		b.trees = append(b.trees, d)
	}
	return root, d, err
}

func (b *builder) entity(n node, depth int) (d engine.Draft, err error) {
	if b.last == nil || b.last.Name() != string(n.typeName) {
		if b.last, err = b.world.Tools().DraftType(string(n.typeName)); err != nil {
			return d, err
		}
	}
	d = b.last.Tools().Draft()
	if n.hasID {
		d.SetID(n.id)
	}
	if len(b.originals) > 0 {
		d.Replaces(b.originals[0])
		b.originals = b.originals[1:]
	}
	err = b.fields(d, n.doc)
	if err == nil && (n.children != nil || n.components != nil) {
		err = b.below(d, &n, depth)
	}
	if err != nil {
		d.Discard()
	}
	return d, err
}

func (b *builder) below(d engine.Draft, n *node, depth int) error {
	return n.below(depth, func(below node) error {
		inner, err := b.entity(below, depth)
		switch {
		case err != nil:
			return err
		case below.component:
			return d.AddComponent(inner)
		}
		return d.AddChild(inner)
	})
}

func (b *builder) fields(d engine.Draft, doc []byte) error {
	t := d.Type()
	declared, next := t.Tools().Fields(), 0
	b.loaded = append(b.loaded[:0], make([]bool, len(declared))...)
	for e := range elementsOf(doc) {
		if isTreeKey(e.key()) {
			continue
		}
		v, err := e.value(0)
		if err != nil {
			return within(string(e.key()), err)
		}
		// Fields usually come in declared order, so the next one is tried before the map of
		// fields. BenchmarkRestore needs that: it saves 4% of the instructions.
		i := next
		if i >= len(declared) || declared[i].Name != string(e.key()) {
			i = t.Tools().FieldIndex(string(e.key()))
		}
		if i < 0 || declared[i].Transient {
			d.LoadExtra(intern(&b.names, e.key()), v)
			continue
		}
		if err := d.Load(i, v); err != nil {
			return err
		}
		b.loaded[i] = true
		next = i + 1
	}
	for i, loaded := range b.loaded {
		switch f := &declared[i]; {
		case loaded || f.Transient:
		case f.IfMissing == nil:
			d.Lacks(f.Name)
		default:
			if err := d.Load(i, *f.IfMissing); err != nil {
				return err
			}
		}
	}
	return nil
}

// intern returns text as a string, which it allocates only the first time.
func intern(known *map[string]string, text []byte) string {
	s, ok := (*known)[string(text)]
	if !ok {
		s = string(text)
		if *known == nil {
			*known = map[string]string{}
		}
		(*known)[s] = s
	}
	return s
}
