package engine

import "slices"

// kept is what an entity was read with beyond what its data can hold, so that
// saving it again loses nothing.
type kept struct {
	extras []Extra
	// originals holds declared fields as they were read, where the data would
	// be written back differently.
	originals []NamedValue
}

// An Extra is a stored field that the entity's type does not declare.
type Extra struct {
	Name string
	// Live, if set, is a script's own form of the value, which it may change in place.
	Live   interface{ Snapshot() Value }
	stored Value
}

// Value is the field's present value.
func (x *Extra) Value() Value {
	if x.Live != nil {
		return restyle(x.Live.Snapshot(), x.stored)
	}
	return x.stored
}

func (e Entity) kept() *kept {
	if n := e.node(); n != nil && n.flags&keeps != 0 {
		return e.page.world.kept[e.handle()]
	}
	return nil
}

func (e Entity) keep() *kept {
	k := e.kept()
	if k == nil {
		k = &kept{}
		e.page.world.kept[e.handle()] = k
		e.node().flags |= keeps
	}
	return k
}

// Extras lists the undeclared fields in stored order. Do not change the slice.
func (e Entity) Extras() []Extra {
	if k := e.kept(); k != nil {
		return k.extras
	}
	return nil
}

// Extra finds an undeclared field. It returns nil if there is none.
func (e Entity) Extra(name string) *Extra {
	extras := e.Extras()
	if i := slices.IndexFunc(extras, func(x Extra) bool { return x.Name == name }); i >= 0 {
		return &extras[i]
	}
	return nil
}

// Load gives a declared field of the draft its stored value.
func (d Draft) Load(field int, v Value) error { return d.e.load(field, v) }

// LoadExtra keeps a stored field that the type does not declare.
func (d Draft) LoadExtra(name string, v Value) {
	k := d.e.keep()
	k.extras = append(k.extras, Extra{Name: name, stored: v})
}

func (e Entity) load(field int, v Value) error {
	t := e.page.typ
	f := &t.fields[field]
	if f.Form == FormPairs {
		v = v.AsDict()
	}
	if err := t.data.set(e, field, v); err != nil {
		return t.fieldError(f.Name, err)
	}
	if number := v.IsInt() || v.kind == KindFloat; number && (f.Form == FormLong || f.Form == FormFloat32) {
		return nil // the declaration wins over what was read
	}
	if v.ref == nil && v.kind == f.Default.kind {
		return nil // a number of the usual kind comes back as it is
	}
	if f.hasModel() || !t.data.get(e, field).Identical(v) {
		k := e.keep()
		k.originals = append(k.originals, NamedValue{f.Name, v})
	}
	return nil
}

// adoptExtras moves stored fields into the fields that now declare them.
func (e Entity) adoptExtras() {
	if k, t := e.kept(), e.page.typ; k != nil {
		k.extras = slices.DeleteFunc(k.extras, func(x Extra) bool {
			i := t.FieldIndex(x.Name)
			return i >= 0 && !t.fields[i].Transient && e.load(i, x.Value()) == nil
		})
	}
}

// Stored returns a declared field as a document should hold it: in its
// declared form, and otherwise with the types that it was read with.
// It is null for an entity that is gone.
func (e Entity) Stored(field int) Value {
	n := e.node()
	if n == nil {
		return Value{}
	}
	t := e.page.typ
	f, v := &t.fields[field], t.data.get(e, field)
	switch {
	case f.Form == FormLong && v.IsInt():
		return Long(v.Int())
	case v.ref == nil && n.flags&keeps == 0, f.Form == FormFloat32 && v.kind == KindFloat && v.bits != 0:
		return v
	}
	if original, ok := e.original(f.Name); ok {
		v = f.restyle(v, original)
	} else if f.hasModel() {
		v = f.restyle(v, f.Default)
	}
	if f.Form == FormPairs {
		return v.asPairs()
	}
	return v
}

func (e Entity) original(name string) (Value, bool) {
	if k := e.kept(); k != nil {
		for _, o := range k.originals {
			if o.Name == name {
				return o.Value, true
			}
		}
	}
	return Value{}, false
}

// hasModel reports whether the default has parts that may say how new ones are
// stored, as in a script's [long(0)].
func (f *Field) hasModel() bool {
	return f.Default.ref != nil && f.Default.tag == exactValue && len(f.Default.Items())+len(f.Default.Pairs()) > 0
}

func (f *Field) restyle(v, model Value) Value {
	if f.Form == FormPairs && v.kind == KindDict && model.kind == KindDict {
		return restyleDict(v, model, true)
	}
	return restyle(v, model)
}
