package document

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/etctl/etctl/engine/value"
)

// A differ collects the changes of entities that have been matched.
type differ struct {
	exact   bool
	changes []Change
	err     error
	// root is that of the last change, and rootName what it is called.
	root     *entry
	rootName string
	// old and now are reused for the fields of each entity.
	old, now []element
}

func (d *differ) add(kind string, e *entry, field string, old, now *value.Value) {
	if root := e.root(); root != d.root {
		d.root, d.rootName = root, rootName(root)
	}
	if len(d.changes) == cap(d.changes) { // append would grow a large slice by only a quarter
		d.changes = slices.Grow(d.changes, len(d.changes))
	}
	d.changes = append(d.changes, Change{Kind: kind, Root: d.rootName, Type: e.typeName, ID: e.id, Field: field, Old: old, New: now})
}

// addWhole is for an entity that only one side has.
func (d *differ) addWhole(kind string, e *entry, old, now *value.Value) {
	d.add(kind, e, "", old, now)
	d.changes[len(d.changes)-1].Fields = d.decode(e)
}

func (e *entry) root() *entry {
	for e.parent != nil {
		e = e.parent
	}
	return e
}

// rootName takes a root.
func rootName(e *entry) string {
	name := e.String()
	if !e.hasID && e.foreignID == "" {
		name = fmt.Sprint("document ", e.number)
	}
	if e.database != "" {
		name += " in " + e.database
	}
	return name
}

// placeOf names the parent of an entity, or the database of a root.
func placeOf(e *entry) *value.Value {
	return new(value.String(cmp.Or(e.database, e.parent.String())))
}

func idOf(e *entry) *value.Value {
	if !e.hasID {
		return nil
	}
	return new(value.Long(e.id))
}

func hasMoved(e *entry) bool {
	now := e.counterpart
	if e.parent == nil && now.parent == nil {
		return e.database != now.database && e.database != "" && now.database != ""
	}
	return e.parent == nil || now.parent == nil || e.parent.counterpart != now.parent
}

func (d *differ) compare(e *entry) {
	now := e.counterpart
	if now == nil {
		d.addWhole("removed", e, placeOf(e), nil)
		return
	}
	if hasMoved(e) {
		d.add("moved", now, "", placeOf(e), placeOf(now))
	}
	if e.id != now.id {
		d.add("changed", now, idKey, idOf(e), idOf(now))
	}
	if !bytes.Equal(e.doc, now.doc) {
		d.fields(e, now)
	}
}

// fields decodes only those that differ in their bytes or their place, which are usually few.
func (d *differ) fields(before, now *entry) {
	d.old = slices.AppendSeq(d.old[:0], before.fieldElements())
	d.now = slices.AppendSeq(d.now[:0], now.fieldElements())
	d.parts(now, "", d.partsNotIn(before, d.old, d.now), d.partsNotIn(now, d.now, d.old))
}

// partsNotIn decodes the fields of an entity, unless the others have the very same at that index.
func (d *differ) partsNotIn(e *entry, fields, others []element) (parts []part) {
	for i, field := range fields {
		if i < len(others) && bytes.Equal(field.bytes, others[i].bytes) {
			continue
		}
		v, err := field.value(0)
		if err != nil {
			d.err = fmt.Errorf("%v: %w", e, within(string(field.key()), err))
		}
		parts = append(parts, part{"." + string(field.key()), v})
	}
	return parts
}

// A part is a field, or an entry or item of a container, with the step of a path that leads to it.
type part struct {
	step  string
	value value.Value
}

func (d *differ) decode(e *entry) []value.Named {
	fields, err := e.fields()
	if err != nil {
		d.err = fmt.Errorf("%v: %w", e, err)
	}
	return fields
}

// parts compares those that have the same step.
func (d *differ) parts(e *entry, path string, old, now []part) {
	added := make(map[string]*value.Value, len(now))
	for i := range now {
		added[now[i].step] = &now[i].value
	}
	for i, p := range old {
		d.values(e, path+p.step, &old[i].value, added[p.step])
		delete(added, p.step)
	}
	for _, p := range now {
		if v := added[p.step]; v != nil {
			d.values(e, path+p.step, nil, v)
		}
	}
}

// values compares two, of which one may be nil.
func (d *differ) values(e *entry, path string, old, now *value.Value) {
	switch both := old != nil && now != nil; {
	case both && d.same(*old, *now):
	case both && old.Kind() == value.KindDict && now.Kind() == value.KindDict:
		d.parts(e, path, members(*old), members(*now))
	case both && old.Kind() == value.KindList && now.Kind() == value.KindList:
		d.lists(e, path, *old, *now)
	default:
		d.add("changed", e, strings.TrimPrefix(path, "."), old, now)
	}
}

func (d *differ) same(a, b value.Value) bool {
	return a.Identical(b) || !d.exact && a.Equal(b) || math.IsNaN(a.Float()) && math.IsNaN(b.Float())
}

func members(dict value.Value) (parts []part) {
	for _, p := range dict.Pairs() {
		step := "." + p.Key.Text()
		if !isName(p.Key.Text()) {
			step = fmt.Sprintf("[%v]", p.Key)
		}
		parts = append(parts, part{step, p.Value})
	}
	return parts
}

func isName(key string) bool {
	for i, r := range key {
		if !unicode.IsLetter(r) && r != '_' && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return key != ""
}

func (d *differ) lists(e *entry, path string, old, now value.Value) {
	for _, keyed := range []func(value.Value) ([]part, bool){byKey, byID} {
		oldParts, isOldKeyed := keyed(old)
		newParts, isNewKeyed := keyed(now)
		if isOldKeyed && isNewKeyed && !d.rewritesKeys(old, now) {
			d.parts(e, path, oldParts, newParts)
			d.order(e, path, oldParts, newParts)
			return
		}
	}
	const longestShownWhole = 60
	if len(old.Items()) != len(now.Items()) && fits(old, longestShownWhole) && fits(now, longestShownWhole) {
		d.add("changed", e, strings.TrimPrefix(path, "."), &old, &now)
		return
	}
	d.items(e, path, old.Items(), now.Items())
}

func fits(v value.Value, size int) bool { return len(v.Brief(size)) <= size }

// rewritesKeys reports whether two dictionaries differ in a way that their entries would
// not show: in their layout or, if that counts, in the width of their keys.
func (d *differ) rewritesKeys(old, now value.Value) bool {
	type form struct{ layout, key value.Kind }
	forms := map[string]form{}
	for _, list := range []value.Value{old, now} {
		for i, entry := range list.AsDictionary().Pairs() {
			key, f := entry.Key.String(), form{layout: list.Items()[i].Kind()}
			if d.exact {
				f.key = entry.Key.Kind()
			}
			if earlier, isShared := forms[key]; isShared && earlier != f {
				return true
			}
			forms[key] = f
		}
	}
	return false
}

// byKey takes a list for a dictionary, if it is laid out as one.
func byKey(list value.Value) (parts []part, isKeyed bool) {
	entries, isKeyed := list.Entries()
	for _, p := range entries {
		parts = append(parts, part{fmt.Sprintf("[%v]", p.Key), p.Value})
	}
	return parts, isKeyed
}

// byID is for a list of objects that each have an _id of their own, as a config's rows do.
func byID(list value.Value) (parts []part, isKeyed bool) {
	seen := map[string]bool{}
	for _, item := range list.Items() {
		i := slices.IndexFunc(item.Pairs(), func(p value.Pair) bool { return p.Key.Text() == idKey })
		if i < 0 {
			return nil, false
		}
		step := fmt.Sprintf("[_id=%v]", item.Pairs()[i].Value)
		if seen[step] {
			return nil, false
		}
		seen[step] = true
		parts = append(parts, part{step, item})
	}
	return parts, true
}

// order reports the first place at which the parts that both sides have come in another
// order. A list of pairs need not be a dictionary, so its order may matter.
func (d *differ) order(e *entry, path string, old, now []part) {
	old, now = sharedParts(old, now), sharedParts(now, old)
	for i := range old {
		if old[i].step != now[i].step {
			was, is := value.String(old[i].step+" before "+now[i].step), value.String(now[i].step+" before "+old[i].step)
			d.add("reordered", e, strings.TrimPrefix(path, "."), &was, &is)
			return
		}
	}
}

func sharedParts(parts, others []part) []part {
	isShared := make(map[string]bool, len(others))
	for _, p := range others {
		isShared[p.step] = true
	}
	return slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return !isShared[p.step] })
}

// items compares by position. If the lengths differ, it first sets aside the
// end that is the same, so that one inserted item is one change.
func (d *differ) items(e *entry, path string, old, now []value.Value) {
	for len(old) != len(now) && len(old) > 0 && len(now) > 0 && d.same(old[len(old)-1], now[len(now)-1]) {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	for i := range max(len(old), len(now)) {
		d.values(e, fmt.Sprintf("%s[%d]", path, i), itemAt(old, i), itemAt(now, i))
	}
}

func itemAt(items []value.Value, i int) *value.Value {
	if i >= len(items) {
		return nil
	}
	return &items[i]
}
