package engine

import (
	"errors"
	"fmt"

	"github.com/etctl/etctl/engine/value"
)

// A Draft is an entity being built from stored data, outside the tree. A tree
// of drafts ends in [Draft.Attach] or [Draft.Discard], after which its drafts
// must not be used. Package document is the usual way to make them.
type Draft struct{ e Entity }

// drafts holds what the world needs to build and attach trees of drafts.
//
// A deserialize system may get a reference to a sibling that is in the tree but has no
// instance number yet. So that the reference stays good, such an entity keeps its draft
// tag for life, and its instance number is kept here.
type drafts struct {
	// serial counts the drafts made so far, so that each has a tag of its own.
	serial tag
	// instances holds the instance numbers of the entities that have kept a draft tag.
	instances map[tag]int64
	// gone lists the tags in instances whose entities are released, oldest first. Their
	// numbers are kept a while longer, for error messages.
	gone []tag
	// stack holds the drafts that wait to be attached, for each level of [World.attach].
	stack []Entity
}

// forget notes that the entity with that tag has been released.
func (d *drafts) forget(t tag) {
	const remembered = 4096
	if _, numbered := d.instances[t]; !numbered {
		return
	}
	d.gone = append(d.gone, t)
	if len(d.gone) > remembered {
		delete(d.instances, d.gone[0])
		d.gone = d.gone[1:]
	}
}

// DraftType returns the type of that name, or else a [Placeholder] for it,
// which has no declared fields and is marked [Serialize].
func (tools Tools) DraftType(name string) (*Type, error) {
	w := tools.world
	if t := w.types[name]; t != nil {
		return t, nil
	}
	if name == "" {
		return nil, errors.New("a type needs a name")
	}
	if w.placeholder != nil {
		return w.placeholder(name)
	}
	c, err := Define[struct{}](w, name, Serialize, Placeholder)
	if err != nil {
		return nil, err
	}
	return c.Type, nil
}

// SetPlaceholders lets a scripting layer define the placeholders, so that it
// can later declare their fields.
func (tools Tools) SetPlaceholders(define func(name string) (*Type, error)) {
	tools.world.placeholder = define
}

// Draft starts an entity with default fields and no Id.
func (tools TypeTools) Draft() Draft {
	t := tools.typ
	w := t.world
	e := t.take()
	w.drafts.serial++
	e.tag |= w.drafts.serial<<instanceShift | draftTag | restoredTag
	*e.occupy() = node{state: drafted, flags: idPending}
	if !t.isGoStruct {
		t.data.setDefaults(e)
	}
	return Draft{e}
}

var (
	errNoDraft = errors.New("the draft is empty, or has been attached or discarded")
	errInTree  = errors.New("the draft is already part of a tree")
)

// node returns nil unless the draft can still be built on.
func (d Draft) node() *node {
	if n := d.e.node(); n != nil && n.state == drafted {
		return n
	}
	return nil
}

// Load gives a declared field its stored value.
func (d Draft) Load(field int, v value.Value) error {
	if d.node() == nil {
		return errNoDraft
	}
	if t := d.Type(); field < 0 || field >= len(t.fields) {
		return t.noSuchField(field)
	}
	return d.e.load(field, v)
}

// LoadExtra keeps a stored field that the type does not declare.
func (d Draft) LoadExtra(name string, v value.Value) {
	if d.node() != nil {
		k := d.e.keep()
		k.extras = append(k.extras, Extra{Name: name, read: v})
	}
}

// Lacks notes that the document does not have a declared field. If a later
// declaration drops that field, its default is then not taken for stored data.
func (d Draft) Lacks(name string) {
	if d.node() != nil {
		d.e.keep().setField(keptField{name: name, absent: true})
	}
}

// Type is the draft's type.
func (d Draft) Type() *Type { return d.e.Type() }

// SetID gives the draft its stored Id, before it is added to another. Without
// one, a child gets a fresh Id and a component its owner's.
func (d Draft) SetID(id int64) {
	if n := d.node(); n != nil {
		n.id = id
		n.flags &^= idPending
		d.e.page.world.ids.reserve(id)
	}
}

// Replaces tells observers which entity the draft is a transferred copy of.
func (d Draft) Replaces(original Entity) {
	if d.node() == nil || original.IsZero() {
		return
	}
	p := d.e.page
	if p.origins == nil {
		p.origins = make([]Entity, len(p.nodes))
	}
	p.origins[uint8(d.e.tag)] = original
}

// claimOrigin returns and forgets the entity that the draft e replaces, if any.
func (e Entity) claimOrigin() (original Entity) {
	if origins := e.page.origins; origins != nil {
		original = origins[uint8(e.tag)]
		origins[uint8(e.tag)] = Entity{}
	}
	return original
}

// canAdd checks that below is the top of another tree of drafts.
func (d Draft) canAdd(below Draft) error {
	switch n := below.node(); {
	case d.node() == nil || n == nil:
		return errNoDraft
	case below.e.page.world != d.e.page.world:
		return errOtherWorld
	case n.parent != 0:
		return errInTree
	}
	for h := d.e.handle(); h != 0; h = d.e.page.world.node(h).parent {
		if h == below.e.handle() {
			return errors.New("a draft cannot hang under itself")
		}
	}
	return nil
}

// AddChild hangs another draft under d. If that fails, the child is discarded.
func (d Draft) AddChild(child Draft) error {
	if err := d.canAdd(child); err != nil {
		return err
	}
	w, p, n := d.e.page.world, d.e.node(), child.e.node()
	// Stored Ids usually ascend, and then none can repeat.
	if p.children != 0 && n.flags&idPending == 0 && (p.flags&unsorted != 0 || n.id <= w.node(w.node(p.children).prev).id) {
		if duplicate := w.childByID(d.e.handle(), p, n.id); duplicate != 0 && w.node(duplicate).flags&idPending == 0 {
			id := n.id
			child.Discard()
			return fmt.Errorf("two children have the Id %d", id)
		}
	}
	w.link(d.e, p, child.e, n)
	return nil
}

// AddComponent is [Draft.AddChild] for a component.
func (d Draft) AddComponent(component Draft) error {
	if err := d.canAdd(component); err != nil {
		return err
	}
	w, t := d.e.page.world, component.Type()
	if err := w.admitSpec(d.e, t, &Spec{Component: true}); err != nil {
		component.Discard()
		if t == w.scenes.Type {
			return err
		}
		return fmt.Errorf("two components have the type %s", t.name)
	}
	n := component.e.node()
	n.flags |= isComponent
	w.link(d.e, d.e.node(), component.e, n)
	return nil
}

// Discard drops a tree of drafts that was never attached.
func (d Draft) Discard() {
	if n := d.node(); n != nil {
		w := d.e.page.world
		w.operations++
		w.dispose(d.e, n)
		w.releaseLater(d.e)
		_ = w.endOperation() // no system ran, so a halt is the caller's to see
	}
}

// CanAttach returns the error with which [Draft.Attach] would refuse, if that many extra
// entities were created before it.
func (d Draft) CanAttach(parent Entity, asComponent bool, extra int) error {
	return d.canAttach(parent, asComponent, extra, Entity{})
}

// CanReplace is [Draft.CanAttach] as a child of parent, if original is disposed first. So
// the draft may have its Id.
func (d Draft) CanReplace(original, parent Entity, extra int) error {
	return d.canAttach(parent, false, extra, original)
}

func (d Draft) canAttach(parent Entity, asComponent bool, extra int, leaving Entity) error {
	n := d.node()
	if n == nil {
		return errNoDraft
	}
	if n.parent != 0 {
		return errInTree
	}
	w, h := d.e.page.world, d.e.handle()
	spec := Spec{Component: asComponent, ID: n.id, HasID: !asComponent && n.flags&idPending == 0}
	if !leaving.IsZero() && parent.Child(n.id) == leaving {
		spec.HasID = false
	}
	size, height := w.measure(h)
	return w.admit(parent, d.Type(), &spec, height, size+extra)
}

// Len counts the drafts in d's tree.
func (d Draft) Len() int {
	if d.node() == nil {
		return 0
	}
	size, _ := d.e.page.world.measure(d.e.handle())
	return size
}

// Attach hangs the tree under parent. Each entity is registered, then its
// children and its components are attached, then its deserialize systems run.
// A refusal discards the tree and returns the zero Entity.
func (d Draft) Attach(parent Entity, asComponent bool) (Entity, error) {
	if err := d.CanAttach(parent, asComponent, 0); err != nil {
		d.Discard()
		return Entity{}, err
	}
	w, h, n := d.e.page.world, d.e.handle(), d.e.node()
	if asComponent {
		n.flags |= isComponent
	}
	d.e.keep().detached = true // it was not stored as part of this parent
	n.parent = parent.handle()
	w.walk(h, w.placeDraft)
	w.link(parent, parent.node(), d.e, n)
	w.operations++
	e := w.attach(d.e)
	return e, w.endOperation()
}

// placeDraft gives a draft what depends on its place in the tree: its depth, its scene, and
// an Id if it has none.
func (w *World) placeDraft(h handle, n *node) {
	w.placeNode(h, n)
	if n.flags&idPending == 0 {
		return
	}
	n.flags &^= idPending
	p := w.node(n.parent)
	if n.flags&isComponent != 0 {
		n.id = p.id
	} else {
		n.id = w.ids.next()
		if n.flags&linked != 0 {
			p.flags |= unsorted
			w.dropIndex(n.parent, p)
		}
	}
}

// attach registers the draft e and all below it, and runs their deserialize systems. It
// returns the lasting reference to e, whose tag may have changed.
func (w *World) attach(e Entity) Entity {
	h, n, d := e.handle(), e.node(), &w.drafts
	if n.flags&exposed == 0 {
		e.tag = tag(w.instances)<<instanceShift | restoredTag | tag(uint8(h))
		e.page.tags[uint8(h)] = e.tag
	} else {
		if d.instances == nil {
			d.instances = map[tag]int64{}
		}
		d.instances[e.tag] = w.instances
	}
	w.register(e, n)
	original := e.claimOrigin()
	if w.hooks.any {
		w.notify(Notice{Kind: Restored, Entity: e, Other: original})
	}

	// Deserialize systems may change the lists, so go by a copy.
	base := len(d.stack)
	for _, first := range [...]handle{w.firstChild(n), n.components} {
		for below := range w.siblings(first) {
			d.stack = append(d.stack, w.ref(below))
		}
	}
	for i, end := base, len(d.stack); i < end; i++ {
		if below := d.stack[i].node(); below != nil && below.state == drafted {
			w.attach(d.stack[i])
		}
	}
	d.stack = d.stack[:base]

	if !e.Disposed() {
		w.runSystems(e, Deserialize)
		if w.hooks.any {
			w.notify(Notice{Kind: Deserialized, Entity: e})
		}
	}
	return e
}
