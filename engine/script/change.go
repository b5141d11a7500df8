package script

import (
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/value"
)

// A change is one operation on a list, dict or set. It keeps the types of the
// fields that hold the container, and tells their observers.
type change struct {
	*Runtime
	container starlark.Value
	owners    []owner
	tangled   bool
	// shape is the container's declared type, if any part of that has to be rounded.
	shape *value.Shape
	// longs says where the new value has some. See [longMark].
	longs *value.Shape
	edits []value.Edit // with paths from the container
}

// beginChange refuses what the running code may not do.
func (r *Runtime) beginChange(container starlark.Value) (change, error) {
	c := change{Runtime: r, container: container, longs: r.exec.takeLongs("")}
	if r.owners.entries[container] != nil {
		c.owners, c.tangled = r.owners.ownersOf(container)
	}
	if len(c.owners) > 0 && r.exec.readOnly {
		return c, r.mayChange("changing " + c.owners[0].field)
	}
	if r.exec.undoes {
		r.exec.keepContents(container)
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

// indexed reports whether the container is in the index, so that its parts must be too.
func (c *change) indexed() bool { return c.Runtime.owners.entries[c.container] != nil }

// observed reports whether anyone will read the edits.
func (c *change) observed() bool {
	return len(c.owners) > 0 && !c.tangled && c.world.Tools().Observed()
}

func (c *change) record(op value.EditOp, key, v starlark.Value) {
	if !c.observed() {
		return
	}
	edit := value.Edit{Op: op, Value: c.copyOf(v)}
	if key != nil {
		edit.Path = []value.Value{snapshot(key, fullBudget)}
	}
	c.edits = append(c.edits, edit)
}

// tookItem is called for the new item at an index of a list.
func (c *change) tookItem(list *starlark.List, i int) {
	item := list.Index(i)
	if c.shape != nil {
		item = c.rounded(item, c.shape.At(i, list.Len()))
		_ = list.SetIndex(i, item) // it has just been changed, so it can be
	}
	if mayHoldMutable(item) && c.indexed() {
		c.Runtime.owners.enter(item, place{parent: list, index: i})
	}
}

// inserted is called for the new items from one index of a list to another.
func (c *change) inserted(list *starlark.List, from, to int) {
	if !c.indexed() || from == to {
		return
	}
	for i := from; i < to; i++ {
		c.tookItem(list, i)
	}
	if c.observed() {
		c.record(value.EditInsert, starlark.MakeInt(from), list.Slice(from, to, 1))
	}
}

// tookEntry is called for a key of a dict that has a new value.
func (c *change) tookEntry(dict *starlark.Dict, key starlark.Value) {
	if !c.indexed() {
		return
	}
	v, _, _ := dict.Get(key)
	if c.shape != nil {
		member, _ := c.shape.Member(snapshot(key, fullBudget))
		v = c.rounded(v, member)
		_ = dict.SetKey(key, v) // it has just been changed, so it can be
	}
	if mayHoldMutable(v) {
		c.Runtime.owners.enter(v, place{parent: dict, key: key})
	}
	c.record(value.EditPut, key, v)
}

// shifted is called for a list whose items have moved.
func (c *change) shifted() {
	if entry := c.Runtime.owners.entries[c.container]; entry != nil {
		entry.shifted = true
	}
}

// end tells the owners and their observers, unless nothing has changed.
func (c *change) end() {
	for _, o := range c.owners {
		if c.longs != nil {
			o.entity.ref.Tools().MarkLongs(o.field, o.path.longs(c.longs))
		}
		if c.tangled || len(c.edits) > 0 {
			c.world.Tools().NotifyWrite(&engine.Write{Entity: o.entity.ref, Field: o.field, InPlace: true, Edits: o.path.before(c.edits)})
		}
	}
}

func (s *pathStep) longs(atEnd *value.Shape) *value.Shape {
	if s == nil {
		return atEnd
	}
	return longsUnder(*s, s.next.longs(atEnd))
}

// before puts the path before those of the edits.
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

// keepContents lets [exec.undo] put a container back as it is now.
func (x *exec) keepContents(container starlark.Value) {
	if x.contents[container] != nil {
		return
	}
	if x.contents == nil {
		x.contents = map[starlark.Value]starlark.Value{}
	}
	x.contents[container] = shallowCopy(container)
}

// undo takes back what a condition or a value has done to containers outside
// the world, such as those of variables. It may use its own as it likes.
func (x *exec) undo() {
	for container, contents := range x.contents {
		_ = refill(container, contents) // one that cannot be changed was not
	}
	clear(x.contents)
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
