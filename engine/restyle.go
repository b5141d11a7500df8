package engine

import "slices"

// restyle returns v with the stored types of model wherever the two correspond.
// Scripts have one kind of integer and Go maps have no order, so without this
// merely loading and saving a document would change it.
func restyle(v, model Value) Value {
	switch {
	case v.IsInt() && model.kind == KindInt64:
		return Long(v.Int())
	case v.kind == KindList && model.kind == KindList:
		return restyleList(v.Items(), model.Items())
	case v.kind == KindDict && model.kind == KindDict:
		return restyleDict(v, model, false)
	case v.kind != KindRaw && v.tag != exactValue && sameLoosely(v, model):
		return model
	}
	return v
}

// sameLoosely reports whether v is what a Go field makes of model.
func sameLoosely(v, model Value) bool {
	if model.kind == KindNull {
		return v.bits == 0 && len(v.Text())+len(v.Items())+len(v.Pairs()) == 0
	}
	a, whole := v.Whole()
	b, alsoWhole := model.Whole()
	return whole && alsoWhole && a == b
}

func restyleList(items, models []Value) Value {
	if len(models) == 0 {
		return List(items)
	}
	var moved map[int64]Value // built only when an integer is not where it was
	styled := make([]Value, len(items))
	for i, item := range items {
		model := models[min(i, len(models)-1)]
		if item.IsInt() && !item.Equal(model) {
			if moved == nil {
				moved = map[int64]Value{}
				for _, m := range models {
					if m.IsInt() {
						moved[m.Int()] = m
					}
				}
			}
			if m, ok := moved[item.Int()]; ok {
				model = m
			}
		}
		styled[i] = restyle(item, model)
	}
	return List(styled)
}

// restyleDict matches entries by key. In a uniform dict, such as ET's pairs, a
// new entry takes after the first.
func restyleDict(v, model Value, uniform bool) Value {
	models := model.Pairs()
	places := make(map[string]int, len(models))
	for i, m := range models {
		places[m.Key.String()] = i
	}
	matched := make([]*Pair, len(models))
	styled := make([]Pair, len(v.Pairs()))
	var added []Pair
	for i, p := range v.Pairs() {
		at, found := places[p.Key.String()]
		if found || uniform && len(models) > 0 {
			p = Pair{restyle(p.Key, models[at].Key), restyle(p.Value, models[at].Value)}
		}
		if styled[i] = p; found {
			matched[at] = &styled[i]
		} else {
			added = append(added, p)
		}
	}
	if v.tag == exactValue {
		return Dict(styled)
	}
	// A Go value has no order of its own, and a struct no room for unknown keys.
	var merged []Pair
	for i, p := range matched {
		if p != nil {
			merged = append(merged, *p)
		} else if v.tag == structDict {
			merged = append(merged, models[i])
		}
	}
	return Dict(slices.Concat(merged, added))
}
