package debug

import (
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/value"
)

// Keys lead from a field to an entry of the dict in it, or of dicts within that. None is the whole field.
type Keys []value.Value

func (k Keys) String() string {
	var text strings.Builder
	for _, key := range k {
		text.WriteString("[" + key.Brief(shownBytes) + "]")
	}
	return text.String()
}

// Find gives the part of a field's value that the keys lead to, if it has one.
func (k Keys) Find(v value.Value) (_ value.Value, found bool) {
	for _, key := range k {
		i := slices.IndexFunc(v.Pairs(), func(p value.Pair) bool { return sameKey(p.Key, key) })
		if i < 0 {
			return value.Value{}, false
		}
		v = v.Pairs()[i].Value
	}
	return v, true
}

// mayChangeBy is false if the edit is under other keys.
func (k Keys) mayChangeBy(edit value.Edit) bool {
	shared := min(len(k), len(edit.Path))
	return slices.EqualFunc(k[:shared], edit.Path[:shared], sameKey)
}

// sameKey takes 1.0 for 1, as a dict does. It knows an entity by its number, which outlives a replay.
func sameKey(a, b value.Value) bool {
	if x, isWhole := a.Whole(); isWhole {
		y, isWhole := b.Whole()
		return isWhole && x == y
	}
	switch {
	case a.Kind() != b.Kind():
		return false
	case a.Kind() == value.KindEntity:
		return a.Referent().Instance() == b.Referent().Instance()
	case a.Kind() == value.KindList:
		return slices.EqualFunc(a.Items(), b.Items(), sameKey)
	}
	return a.Equal(b)
}
