package value

import (
	"errors"
	"fmt"
	"slices"
)

// WriteBack returns what to store for a field that was read from a document.
//
// A field's data holds less than a document does: scripts have one kind of
// integer, a Go map has no order, and a Go struct has no room for unknown keys.
// So it compares what the data holds now with what it held once it was loaded,
// and takes all that has not changed from what was read. New and changed parts
// get the types of the shape. It fails only for a value [FromGo], if it cannot
// tell which item the unknown keys belong to.
func WriteBack(now, loaded, read Value, shape *Shape) (Value, error) {
	return versions{now, loaded, read}.writeBack(shape)
}

// versions holds the three forms of one part of a field.
type versions struct {
	now    Value // what the data holds
	loaded Value // what it held when it had just been read
	read   Value // what the document had
}

var errUnknownIdentity = errors.New("its items were stored with keys that the Go type lacks, and since some have changed or gone " +
	"it cannot be told which keys belong to which item; declare those keys, or give the struct a member of type " +
	"engine.Value with the tag `et:\",rest\"` to carry them")

// writeBack returns what to store. New and changed parts get the types of the shape.
func (v versions) writeBack(shape *Shape) (Value, error) {
	switch {
	case v.now.Equal(v.loaded):
		return v.read, nil
	case isAnother(v.now, v.loaded):
	case v.read.IsInt() || v.read.kind == KindFloat: // its own stored type is a better guide than the shape
		return StoredShape(v.read).Convert(v.now), nil
	case v.now.kind == KindList && v.now.tag&pairsTag != 0: // a Go map inside a struct
		dict, err := versions{FromGo(v.now.AsDict()), v.loaded.AsDict(), v.read}.writeBack(shape)
		return dict.asPairs(), err
	case v.now.kind == KindDict && v.loaded.kind == KindDict && v.read.AsDict().kind == KindDict:
		return v.writeBackDict(shape)
	case v.now.kind == KindList && v.read.kind == KindList && len(v.loaded.Items()) == len(v.read.Items()):
		return v.writeBackList(shape)
	}
	return shape.Convert(v.now), nil
}

// isAnother reports whether two values have different Ids, or are of different classes.
func isAnother(a, b Value) bool {
	first, _ := idOf(a)
	second, _ := idOf(b)
	return !first.Equal(second) || a.Discriminator() != b.Discriminator() && a.Discriminator() != ""
}

func byKey(dict Value) map[string]Pair {
	entries := make(map[string]Pair, len(dict.Pairs()))
	for _, p := range dict.Pairs() {
		entries[p.Key.String()] = p
	}
	return entries
}

func (v versions) writeBackDict(shape *Shape) (Value, error) {
	wasPairs := v.read.kind == KindList
	v.read = v.read.AsDict()
	if wasPairs && shape != nil && shape.Kind != KindDict {
		shape = StoredShape(v.read)
	}
	shape = shape.For(v.now.Discriminator())
	loaded, read := byKey(v.loaded), byKey(v.read)
	movedFrom, err := v.findMoves(loaded, read)
	if err != nil {
		return Value{}, err
	}
	var written []Pair
	for _, p := range v.now.Pairs() {
		key := p.Key.String()
		member, _ := shape.Member(p.Key)
		before, wasLoaded := loaded[key]
		stored, wasRead := read[key]
		if from, moved := movedFrom[key]; moved {
			before, wasLoaded = loaded[from], true
			stored, wasRead = Pair{p.Key, read[from].Value}, true
		}
		switch {
		case wasRead && wasLoaded:
			value, err := versions{p.Value, before.Value, stored.Value}.writeBack(member)
			if err != nil {
				return Value{}, fmt.Errorf("%s: %w", key, err)
			}
			written = append(written, Pair{stored.Key, value})
		case wasLoaded && p.Value.Equal(before.Value): // a member of a struct that the document lacks
		case shape != nil:
			written = append(written, Pair{shape.Key.Convert(p.Key), member.Convert(p.Value)})
		default:
			written = append(written, p)
		}
	}
	if v.now.tag&goTag != 0 {
		written = v.inReadOrder(written, loaded)
	}
	if wasPairs {
		return Dict(written).asPairs(), nil
	}
	return shape.layOut(Dict(written)), nil
}

// findMoves finds the values of a Go map or struct that now stand under another key, so
// that their unknown keys can follow them. It returns the old keys by the new ones, and
// fails if it cannot tell.
func (v versions) findMoves(loaded, read map[string]Pair) (map[string]string, error) {
	if v.now.tag&goTag == 0 {
		return nil, nil
	}
	now := byKey(v.now)
	hasUnknown := func(key string) bool { return hasUnknownKeys(loaded[key].Value, read[key].Value) }
	// left holds, by identity, the keys whose values are no longer there.
	left, anyUnknown := map[string][]string{}, false
	for key, before := range loaded {
		if identity := identityOf(before.Value); before.Value.kind == KindDict && identity != identityOf(now[key].Value) {
			left[identity] = append(left[identity], key)
			anyUnknown = anyUnknown || hasUnknown(key)
		}
	}
	if !anyUnknown {
		return nil, nil
	}
	movedFrom, unexplained := map[string]string{}, false
	for key, p := range now {
		identity := identityOf(p.Value)
		switch from := left[identity]; {
		case identity == identityOf(loaded[key].Value):
		case len(from) == 1:
			movedFrom[key] = from[0]
		case len(from) > 1:
			return nil, errUnknownIdentity
		default:
			_, identified := idOf(p.Value)
			unexplained = unexplained || p.Value.IsContainer() && !identified
		}
	}
	taken := map[string]bool{}
	for _, from := range movedFrom {
		taken[from] = true
	}
	for key := range loaded {
		// A value that seems to have gone may be the unexplained one, moved and changed.
		if gone := now[key].Value.kind == KindNull; gone && unexplained && !taken[key] && hasUnknown(key) {
			return nil, errUnknownIdentity
		}
	}
	return movedFrom, nil
}

// inReadOrder orders the entries of a Go map or struct, which has no order of its own.
// Those that were read come first, in stored order, together with the stored keys that a
// struct has no member for. New ones follow.
func (v versions) inReadOrder(written []Pair, loaded map[string]Pair) (ordered []Pair) {
	left := byKey(Dict(written))
	for _, stored := range v.read.Pairs() {
		key := stored.Key.String()
		_, wasLoaded := loaded[key]
		if p, stays := left[key]; stays {
			ordered = append(ordered, p)
			delete(left, key)
		} else if !wasLoaded && v.now.tag&structTag != 0 {
			ordered = append(ordered, stored)
		}
	}
	for _, p := range written {
		if _, isNew := left[p.Key.String()]; isNew {
			ordered = append(ordered, p)
		}
	}
	return ordered
}

func (v versions) writeBackList(shape *Shape) (Value, error) {
	now, loaded, read := v.now.Items(), v.loaded.Items(), v.read.Items()
	origins, err := v.matchItems()
	if err != nil {
		return Value{}, err
	}
	items := make([]Value, len(now))
	for i, from := range origins {
		itemShape := shape.At(i, len(now))
		if from < 0 {
			items[i] = itemShape.Convert(now[i])
			continue
		}
		items[i], err = versions{now[i], loaded[from], read[from]}.writeBack(itemShape)
		if err != nil {
			return Value{}, fmt.Errorf("item %d: %w", i, err)
		}
	}
	return List(items), nil
}

// matchItems finds for each item the index at which it was read, or -1 if it is
// new. A wrong match would move unknown keys to another item, so where there are
// any it does not guess.
func (v versions) matchItems() ([]int, error) {
	now, loaded := v.now.Items(), v.loaded.Items()
	origins := slices.Repeat([]int{-1}, len(now))
	if len(now) == len(loaded) && !slices.ContainsFunc(loaded, Value.IsContainer) {
		for i := range origins {
			origins[i] = i
		}
		return origins, nil
	}

	groups := map[string]*lookalikes{}
	for i, item := range loaded {
		identity := identityOf(item)
		if groups[identity] == nil {
			groups[identity] = &lookalikes{}
		}
		groups[identity].indexes = append(groups[identity].indexes, i)
	}
	hasNew := false
	for i, item := range now {
		group := groups[identityOf(item)]
		if group != nil && group.present < len(group.indexes) {
			origins[i] = group.indexes[group.present]
		} else {
			hasNew = true
		}
		if group != nil {
			group.present++
		}
	}
	for _, group := range groups {
		if v.isAmbiguous(group, hasNew) {
			return nil, errUnknownIdentity
		}
	}
	v.matchChanged(origins)
	return origins, nil
}

// matchChanged gives each item that has no origin yet the next unmatched stored item of
// its class. Such a match may be wrong, but decides only the widths of its integers and
// the order of its keys.
func (v versions) matchChanged(origins []int) {
	now, loaded, read := v.now.Items(), v.loaded.Items(), v.read.Items()
	taken := make([]bool, len(loaded))
	for _, from := range origins {
		if from >= 0 {
			taken[from] = true
		}
	}
	spare := map[string][]int{}
	for i, item := range loaded {
		if !taken[i] && item.IsContainer() && !hasUnknownKeys(item, read[i]) {
			spare[classOf(item)] = append(spare[classOf(item)], i)
		}
	}
	for i, item := range now {
		if origins[i] >= 0 {
			continue
		}
		if left := spare[classOf(item)]; len(left) > 0 {
			origins[i] = left[0]
			spare[classOf(item)] = left[1:]
		}
	}
}

// classOf returns an item's _t, or else its kind. It is the same for values that may be
// of one C# class.
func classOf(item Value) string {
	if name := item.Discriminator(); name != "" {
		return "_t " + name
	}
	return item.kind.String()
}

// lookalikes are the loaded items that have the same [identityOf], and so cannot be told
// apart.
type lookalikes struct {
	indexes []int
	present int // how many items have that identity now
}

// isAmbiguous reports whether the unknown keys of a group could go to the wrong item, or be lost.
func (v versions) isAmbiguous(group *lookalikes, hasNew bool) bool {
	loaded, read := v.loaded.Items(), v.read.Items()
	first := group.indexes[0]
	unknownKeys, differ := false, false
	for _, i := range group.indexes {
		unknownKeys = unknownKeys || hasUnknownKeys(loaded[i], read[i])
		differ = differ || !read[i].Identical(read[first])
	}
	_, identified := idOf(loaded[first])
	switch {
	case !unknownKeys || group.present == len(group.indexes):
		return false
	case group.present > len(group.indexes): // any of them may be the new one
		return true
	case hasNew && !identified: // the missing one may be the new one, changed
		return true
	}
	return group.present > 0 && differ // any of them may be the one that has gone
}

// identityOf is what tells an item from the others: its _id, or else all of it.
func identityOf(item Value) string {
	if id, identified := idOf(item); identified {
		return "_id " + id.String()
	}
	return item.String()
}

func idOf(item Value) (id Value, found bool) {
	for _, p := range item.Pairs() {
		if p.Key.Text() == "_id" {
			return p.Value, true
		}
	}
	return Value{}, false
}

// hasUnknownKeys reports whether loading has left out part of what was read.
func hasUnknownKeys(loaded, read Value) bool {
	if loaded.tag&goTag == 0 || !read.IsContainer() {
		return false
	}
	if loaded.tag&pairsTag != 0 || loaded.kind == KindDict {
		held := byKey(loaded.AsDict())
		return slices.ContainsFunc(read.AsDict().Pairs(), func(stored Pair) bool {
			p, isHeld := held[stored.Key.String()]
			return !isHeld || hasUnknownKeys(p.Value, stored.Value)
		})
	}
	for i, item := range loaded.Items() {
		if i < len(read.Items()) && hasUnknownKeys(item, read.Items()[i]) {
			return true
		}
	}
	return false
}
