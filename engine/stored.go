package engine

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/etctl/etctl/engine/value"
)

// A kept holds what an entity's document had and its data cannot hold, so that saving
// the entity again loses nothing.
type kept struct {
	extras []Extra
	// fields has an entry for each declared field whose present value is not enough to
	// save it correctly.
	fields []keptField
	// detached is set once a restored entity is no longer under the parent that
	// it was stored in.
	detached bool
}

// A keptField is what is known of a declared field beside its present value.
type keptField struct {
	name string
	// read is the value in the document, if wasRead is set.
	read    value.Value
	wasRead bool
	// absent is set if the document did not have the field.
	absent bool
	longs  *value.Shape // see [EntityTools.MarkLongs]
}

// An Extra is a stored field that the entity's type does not declare.
type Extra struct {
	Name string
	// Live, if set, gives the present value. A script puts its own form of the
	// value here, which it may change in place.
	Live  interface{ Snapshot() value.Value }
	read  value.Value
	longs *value.Shape
	// added is set for a field that was not read, and takes after those of other entities.
	added *StoredField
}

// assigned is an [Extra.Live] that does not change.
type assigned struct{ value value.Value }

func (a assigned) Snapshot() value.Value { return a.value }

// Value is the field's present value: what was read, with the writes since then
// applied just as observers were told of them.
func (x *Extra) Value() value.Value {
	if x.Live == nil {
		return x.read
	}
	return x.Live.Snapshot()
}

// Stored is the field as a document should hold it, which is with the types that it was read with.
func (x *Extra) Stored() value.Value {
	if x.Live == nil {
		return x.read
	}
	now, written := x.Live.Snapshot(), x.read
	if x.added != nil {
		written = x.added.Shape.Convert(now)
	} else if !now.Equal(x.read) {
		// Only a Go struct can fail, and an extra is never loaded into one.
		written, _ = value.WriteBack(now, x.read, x.read, value.StoredShape(x.read))
	}
	return x.longs.Widen(written)
}

// kept returns nil if nothing is kept for the entity.
func (e Entity) kept() *kept {
	if n := e.node(); n != nil && n.flags&hasKept != 0 {
		return e.page.world.kept[e.handle()]
	}
	return nil
}

// keep is kept, but makes an empty one if there is none.
func (e Entity) keep() *kept {
	k := e.kept()
	if k == nil {
		k = &kept{}
		e.page.world.kept[e.handle()] = k
		e.node().flags |= hasKept
	}
	return k
}

// field returns the zero keptField if nothing is kept under that name.
func (k *kept) field(name string) keptField {
	if k != nil {
		for _, f := range k.fields {
			if f.name == name {
				return f
			}
		}
	}
	return keptField{name: name}
}

func (k *kept) setField(f keptField) {
	k.dropField(f.name)
	k.fields = append(k.fields, f)
}

func (k *kept) dropField(name string) {
	k.fields = slices.DeleteFunc(k.fields, func(f keptField) bool { return f.name == name })
}

// restored reports whether the entity was built from a document.
func (e Entity) restored() bool { return e.tag&restoredTag != 0 }

// SavedWithParent reports whether a save of the entity's parent takes it along:
// if its type is marked [Serialize] or, in ET 6 and 7, if it was restored as
// part of that parent.
func (tools EntityTools) SavedWithParent() bool {
	e := tools.entity
	switch {
	case e.page == nil:
		return false
	case e.page.typ.Tools().Has(Serialize):
		return true
	case !e.restored() || !e.page.world.profile.keepsRestored:
		return false
	}
	k := e.kept()
	return k == nil || !k.detached
}

// Extras lists the undeclared fields in stored order. Do not change the slice.
func (tools EntityTools) Extras() []Extra {
	if k := tools.entity.kept(); k != nil {
		return k.extras
	}
	return nil
}

// Extra finds an undeclared field. It returns nil if there is none.
func (tools EntityTools) Extra(name string) *Extra {
	extras := tools.Extras()
	if i := slices.IndexFunc(extras, func(x Extra) bool { return x.Name == name }); i >= 0 {
		return &extras[i]
	}
	return nil
}

// Shape is the type of a field: as it is declared and, where that leaves it
// open, as it was stored. It is nil if neither says anything.
func (tools EntityTools) Shape(name string) *value.Shape {
	e := tools.entity
	if e.node() == nil {
		return nil
	}
	t := e.page.typ
	if i := t.Tools().FieldIndex(name); i >= 0 {
		declared := t.shapes[i]
		return declared.Or(value.StoredShape(declared.Unpack(e.kept().field(name).read)))
	}
	switch x := tools.Extra(name); {
	case x == nil:
		return t.Tools().ShapeForNew(name)
	case x.added != nil:
		return x.added.Shape
	default:
		return value.StoredShape(x.read)
	}
}

// MarkLongs says which integers of a field are to be stored as int64 from now
// on, for a script that has no such type of its own.
func (tools EntityTools) MarkLongs(name string, longs *value.Shape) {
	e := tools.entity
	if e.node() == nil {
		return
	}
	if e.page.typ.Tools().FieldIndex(name) >= 0 {
		f := e.kept().field(name)
		f.longs = f.longs.Absorb(longs)
		e.keep().setField(f)
	} else if x := tools.Extra(name); x != nil {
		x.longs = x.longs.Absorb(longs)
	}
}

// load gives a declared field its stored value.
func (e Entity) load(field int, read value.Value) error {
	t := e.page.typ
	f := &t.fields[field]
	if err := t.data.set(e, field, t.unpack(field, read)); err != nil {
		return t.fieldError(f.Name, err)
	}
	switch {
	case read.Kind() == f.Default.Kind() && !read.IsContainer() && f.Form != FormFloat32:
	// The data holds such a value exactly, so nothing need be kept.
	case t.isGoStruct && t.data.get(e, field).Identical(read):
	default:
		e.keep().setField(keptField{name: f.Name, read: read, wasRead: true})
	}
	return nil
}

// unpack gives a stored value the layout in which the field's data takes it.
func (t *Type) unpack(field int, read value.Value) value.Value {
	if read.IsContainer() && !t.isGoStruct {
		return t.shapes[field].Unpack(read)
	}
	return read
}

// Stored returns a declared field as a document should hold it. What has not
// changed is as it was read, and the rest has the field's types.
func (tools EntityTools) Stored(field int) (value.Value, error) {
	e := tools.entity
	n := e.node()
	if n == nil {
		return value.Value{}, e.missing()
	}
	t := e.page.typ
	if field < 0 || field >= len(t.fields) {
		return value.Value{}, t.noSuchField(field)
	}
	now := t.data.get(e, field)
	switch {
	case n.flags&hasKept != 0:
	case t.isGoStruct && t.fields[field].Form != FormPairs,
		now.Kind() == t.fields[field].Default.Kind() && !now.IsContainer() && !now.IsLargestFloat32():
		return now, nil
	}
	k := e.kept().field(t.fields[field].Name)
	written, err := e.writeBack(field, now, k)
	return k.longs.Or(t.shapes[field]).Widen(written), err
}

func (t *Type) noSuchField(field int) error {
	return fmt.Errorf("%s has no field number %d: it has %d, counted from 0", t.name, field, len(t.fields))
}

// writeBack returns what to store for a declared field whose live value is now. See
// [value.WriteBack].
func (e Entity) writeBack(field int, now value.Value, k keptField) (value.Value, error) {
	t := e.page.typ
	if !k.wasRead {
		return t.shapes[field].Convert(now), nil
	}
	if now.Equal(k.read) {
		return k.read, nil
	}
	loaded, err := t.data.try(field, t.unpack(field, k.read))
	if err != nil {
		return value.Value{}, t.fieldError(k.name, err)
	}
	return value.WriteBack(now, loaded, k.read, e.Tools().Shape(k.name))
}

// setAsideFields turns the given fields into extras before the type is redefined. They
// are those that the new declaration lacks or holds in another way, and would otherwise
// lose or change.
func (e Entity) setAsideFields(fields []int) {
	t := e.page.typ
	var aside []Extra
	for _, i := range fields {
		f := &t.fields[i]
		k, now := e.kept().field(f.Name), t.data.get(e, i)
		written, err := e.writeBack(i, now, k)
		if err != nil {
			written = now
		}
		if k.absent && now.Equal(f.Default) {
			continue // nothing was read, and nothing has been set
		}
		aside = append(aside, Extra{Name: f.Name, read: k.longs.Widen(written)})
		e.keep().dropField(f.Name)
	}
	if len(aside) > 0 {
		e.keep().extras = slices.Concat(aside, e.Tools().Extras())
	}
}

// fillFields loads the given fields, which a new declaration has added, from the extras
// of their names. One without such an extra gets its default and is marked absent.
func (e Entity) fillFields(fields []int) {
	t := e.page.typ
	for _, i := range fields {
		name := t.fields[i].Name
		x := e.Tools().Extra(name)
		if x == nil {
			// It may still hold an earlier default, or what it held while it was transient.
			initial := cmp.Or(t.fields[i].IfMissing, &t.fields[i].Default)
			_ = t.data.set(e, i, *initial) // a default fits
			e.keep().setField(keptField{name: name, absent: true})
			continue
		}
		k := e.keep()
		k.dropField(name)
		if e.load(i, x.Stored()) == nil {
			k.extras = slices.DeleteFunc(k.extras, func(x Extra) bool { return x.Name == name })
		}
	}
}

// storedChanges compares two declarations of a type. It lists the stored fields
// of the old one that the next does not hold in the same way, and the reverse.
func storedChanges(old, next []Field) (leaving, arriving []int) {
	missingFrom := func(fields, others []Field) (missing []int) {
		byName := make(map[string]*Field, len(others))
		for i := range others {
			byName[others[i].Name] = &others[i]
		}
		for i, f := range fields {
			other := byName[f.Name]
			stays := other != nil && !other.Transient && other.Form == f.Form && other.Default.Identical(f.Default) &&
				other.Default.HoldsPairs() == f.Default.HoldsPairs() && reflect.DeepEqual(other.Shape, f.Shape)
			if !f.Transient && !stays {
				missing = append(missing, i)
			}
		}
		return missing
	}
	return missingFrom(old, next), missingFrom(next, old)
}
