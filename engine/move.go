package engine

import "fmt"

// Move makes the entity a child of another parent. It keeps its instance number
// and its places in the queues, and no system runs.
func (e Entity) Move(parent Entity) error {
	if err := e.Tools().CanMove(parent); err != nil {
		return err
	}
	w, h, n := e.page.world, e.handle(), e.node()
	from := e.Parent()
	w.unlink(h, n)
	w.link(parent, parent.node(), e, n)
	w.walk(h, w.placeNode)
	if e.restored() {
		e.keep().detached = true
	}
	w.notify(Notice{Kind: Moved, Entity: e, Other: from})
	return nil
}

// placeNode gives a node what follows from its place in the tree.
func (w *World) placeNode(h handle, n *node) {
	n.depth = w.node(n.parent).depth + 1
	w.ref(h).placeUnder(w.ref(n.parent))
}

// CanLeave returns the error with which [Entity.Move] would refuse any parent.
func (tools EntityTools) CanLeave() error {
	e := tools.entity
	if err := e.Check(); err != nil {
		return err
	}
	switch n := e.node(); {
	case n.state == drafted:
		return fmt.Errorf("cannot move a %s that is still being restored", e.page.typ.name)
	case n.state != alive:
		return &StaleError{e}
	case e.IsScene():
		return fmt.Errorf("cannot move %v: it is a scene", e)
	case e.IsComponent():
		return fmt.Errorf("cannot move %v: it is a component, and stays with its owner", e)
	}
	return nil
}

// CanMove returns the error that [Entity.Move] would, and changes nothing.
func (tools EntityTools) CanMove(parent Entity) error {
	if err := tools.CanLeave(); err != nil {
		return err
	}
	e := tools.entity
	w, n := e.page.world, e.node()
	if parent == e.Parent() {
		return fmt.Errorf("%v is already a child of %v", e, parent)
	}
	for above := parent; !above.IsZero(); above = above.Parent() {
		if above == e {
			return fmt.Errorf("cannot move %v under itself or its own descendant", e)
		}
	}
	_, height := w.measure(e.handle())
	return w.admit(parent, e.page.typ, &Spec{ID: n.id, HasID: true}, height, 0)
}
