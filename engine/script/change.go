package script

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/value"
)

// A change is one operation on a list, dict or set. It makes the new parts suit the
// types of the fields that hold the container, and reports the edits to observers.
type change struct {
	*Runtime
	container starlark.Value
	owners    []owner
	// heldRepeatedly is set if a field may hold the container in several places. No edits
	// are then reported, since one path would not describe the change.
	heldRepeatedly bool
	// shape is the container's declared type if that has a float32 in it, to which new
	// numbers must be rounded.
	shape *value.Shape
	// longs says which integers of the new value were written as long(...). See
	// [longMark].
	longs *value.Shape
	edits []value.Edit // with paths from the container
}

// beginChange finds the fields that hold a container which is about to change. It fails
// if the running code may not write them.
func (r *Runtime) beginChange(container starlark.Value) (change, error) {
	c := change{Runtime: r, container: container, longs: r.exec.takeLongs("")}
	if r.containers.entries[container] != nil {
		c.owners, c.heldRepeatedly = r.containers.ownersOf(container)
	}
	if len(c.owners) > 0 && r.exec.readOnly {
		return c, r.mayChange("changing " + c.owners[0].field)
	}
	if r.exec.undoesChanges {
		r.exec.saveContents(container)
	}
	for _, o := range c.owners {
		c.shape = c.shape.Or(o.roundedShape())
	}
	r.charge(len(c.owners))
	return c, nil
}

func (o owner) roundedShape() *value.Shape {
	shape := o.entity.class.roundedShape(o.entity.class.index(o.field))
	for step := o.path; step != nil && shape != nil; step = step.next {
		shape = step.into(shape)
	}
	return shape
}

func (s *pathStep) into(shape *value.Shape) *value.Shape {
	if s.length > 0 {
		return shape.At(int(s.key.Int()), s.length)
	}
	member, _ := shape.Member(s.key)
	return member
}

// indexed reports whether the container is in the [ownerIndex], so that its new parts
// must be entered too.
func (c *change) indexed() bool { return c.containers.entries[c.container] != nil }

// observed reports whether anyone will read the edits.
func (c *change) observed() bool {
	return len(c.owners) > 0 && !c.heldRepeatedly && c.world.Tools().Observed()
}

// addEdit notes an edit at a key or index of the container, or of the whole container if
// key is nil.
func (c *change) addEdit(op value.EditOp, key, v starlark.Value) {
	if !c.observed() {
		return
	}
	edit := value.Edit{Op: op, Value: c.copyOf(v)}
	if key != nil {
		edit.Path = []value.Value{snapshot(key, fullBudget)}
	}
	c.edits = append(c.edits, edit)
}

// noteItem is called for the new item at an index of a list.
func (c *change) noteItem(list *starlark.List, i int) {
	item := list.Index(i)
	if c.shape != nil {
		item = c.rounded(item, c.shape.At(i, list.Len()))
		_ = list.SetIndex(i, item) // it has just been changed, so it can be
	}
	if mayHoldMutable(item) && c.indexed() {
		c.containers.enter(item, place{parent: list, index: i})
	}
}

// noteInserted is called for the new items from one index of a list to another.
func (c *change) noteInserted(list *starlark.List, from, to int) {
	if !c.indexed() || from == to {
		return
	}
	for i := from; i < to; i++ {
		c.noteItem(list, i)
	}
	if c.observed() {
		c.addEdit(value.EditInsert, starlark.MakeInt(from), list.Slice(from, to, 1))
	}
}

// noteEntry is called for a key of a dict that has a new value.
func (c *change) noteEntry(dict *starlark.Dict, key starlark.Value) {
	if !c.indexed() {
		return
	}
	v, _, _ := dict.Get(key)
	if c.shape != nil {
		member, _ := c.shape.For(discriminatorOf(dict)).Member(snapshot(key, fullBudget))
		v = c.rounded(v, member)
		_ = dict.SetKey(key, v) // it has just been changed, so it can be
	}
	if mayHoldMutable(v) {
		c.containers.enter(v, place{parent: dict, key: key})
	}
	c.addEdit(value.EditPut, key, v)
}

// noteShifted is called for a list whose items have moved.
func (c *change) noteShifted() {
	if entry := c.containers.entries[c.container]; entry != nil {
		entry.shifted = true
	}
}

// end tells the owners and their observers, unless nothing has changed.
func (c *change) end() {
	for _, o := range c.owners {
		if c.longs != nil {
			o.entity.ref.Tools().MarkLongs(o.field, o.path.longs(c.longs))
		}
		if c.heldRepeatedly || len(c.edits) > 0 {
			c.world.Tools().NotifyWrite(&engine.Write{Entity: o.entity.ref, Field: o.field, InPlace: true, Edits: o.path.before(c.edits)})
		}
	}
}

// longs describes a field that has the longs atEnd at the end of this path.
func (s *pathStep) longs(atEnd *value.Shape) *value.Shape {
	if s == nil {
		return atEnd
	}
	return longsUnder(*s, s.next.longs(atEnd))
}

// before returns the edits with this path put in front of each one's own.
func (s *pathStep) before(edits []value.Edit) []value.Edit {
	if s == nil {
		return edits
	}
	var path []value.Value
	for ; s != nil; s = s.next {
		path = append(path, s.key)
	}
	edits = slices.Clone(edits)
	for i := range edits {
		edits[i].Path = slices.Concat(path, edits[i].Path)
	}
	return edits
}

// explainFrozen says why a container cannot be changed.
func explainFrozen(err error) error {
	if err != nil && strings.Contains(err.Error(), "frozen") {
		return fmt.Errorf("%w (a module's global, or a copy of a field of a Go type; assign a whole new value to the field)", err)
	}
	return err
}

// saveContents lets [exec.undo] put a container back as it is now.
func (x *exec) saveContents(container starlark.Value) {
	if x.savedContents[container] != nil {
		return
	}
	if x.savedContents == nil {
		x.savedContents = map[starlark.Value]starlark.Value{}
	}
	x.savedContents[container] = shallowCopy(container)
}

// undo takes back what a condition or a command's value has changed in containers that
// no field holds, such as those of variables. Such code may change containers freely,
// but must leave nothing changed behind.
func (x *exec) undo() {
	for container, contents := range x.savedContents {
		_ = refill(container, contents) // it fails only for a frozen one, which has not changed
	}
	clear(x.savedContents)
}

func shallowCopy(container starlark.Value) starlark.Value {
	items := slices.Collect(starlark.Elements(container.(starlark.Iterable)))
	switch container := container.(type) {
	case *starlark.Dict:
		return container.Union(new(starlark.Dict))
	case *starlark.Set:
		return setOf(items)
	}
	return starlark.NewList(items)
}

// refill gives a container the contents of another of its type.
func refill(container, contents starlark.Value) error {
	if err := container.(interface{ Clear() error }).Clear(); err != nil {
		return err
	}
	// These cannot fail once Clear has not.
	for item := range starlark.Elements(contents.(starlark.Iterable)) {
		switch container := container.(type) {
		case *starlark.List:
			_ = container.Append(item)
		case *starlark.Set:
			_ = container.Insert(item)
		case *starlark.Dict:
			v, _, _ := contents.(*starlark.Dict).Get(item)
			_ = container.SetKey(item, v)
		}
	}
	return nil
}
