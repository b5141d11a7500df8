package document_test

import (
	"slices"
	"testing"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/value"
)

// edited restores a field L into a Go type, changes it, and saves it.
func edited[T any](stored string, edit func(*T)) (document.Saved, error) {
	w := newWorld(engine.ET6)
	class := must(engine.Define[struct{ L T }](w, "U"))
	e := must(document.Restore(w.Root(), withField(stored)))
	edit(&class.Get(e).L)
	return document.Save(e)
}

func withField(v string) []byte {
	return fromJSON(`{_t: "U", _id: NumberLong(1), L: ` + v + "}")
}

func TestUnknownKeysStayWithTheirItems(t *testing.T) {
	type item struct{ A int }
	const sword, potion, twin = `{_t: "Sword", A: 1, Enchant: 99}`, `{_t: "Potion", A: 2}`, `{_t: "Axe", A: 1}`
	for name, c := range map[string]struct {
		stored string
		edit   func([]item) []item
		want   string // or empty for a refusal
	}{
		"drop the first":        {sword + "," + potion, func(l []item) []item { return l[1:] }, potion},
		"reverse":               {sword + "," + potion, func(l []item) []item { slices.Reverse(l); return l }, potion + "," + sword},
		"put one in front":      {sword, func(l []item) []item { return append([]item{{5}}, l...) }, "{A: 5}," + sword},
		"change a plain one":    {sword + ",{A: NumberLong(3)}", func(l []item) []item { l[1].A++; return l }, sword + ",{A: NumberLong(4)}"},
		"drop both lookalikes":  {sword + "," + twin + "," + potion, func(l []item) []item { return l[2:] }, potion},
		"drop one of two twins": {sword + "," + sword, func(l []item) []item { return l[1:] }, sword},
		"drop a lookalike":      {sword + "," + twin, func(l []item) []item { return l[1:] }, ""},
		"add a lookalike":       {sword, func(l []item) []item { return append(l, item{1}) }, ""},
		"replace or change one": {sword + "," + potion, func(l []item) []item { return append(l[:1], item{3}) }, ""},
	} {
		t.Run(name, func(t *testing.T) {
			saved, err := edited("["+c.stored+"]", func(l *[]item) { *l = c.edit(*l) })
			if c.want == "" {
				wantError(t, err, "cannot be told which keys belong to which item")
			} else {
				sameDocument(t, must(saved, err).BSON, withField("["+c.want+"]"))
			}
		})
	}
}

func TestItemsWithAnIdentityCanChange(t *testing.T) {
	type withID struct {
		ID int64 `et:"_id"`
		A  int
	}
	saved := must(edited(`[{_id: 1, A: 1, X: 1}, {_id: 2, A: 2, Y: 2}]`, func(l *[]withID) { *l = []withID{{2, 7}, {3, 1}} }))
	sameDocument(t, saved.BSON, withField(`[{_id: 2, A: 7, Y: 2}, {_id: NumberLong(3), A: 1}]`))

	type withRest struct {
		A    int
		Rest value.Value `et:",rest"`
	}
	saved = must(edited(`[{_t: "Sword", A: 1, Enchant: 99}, {_t: "Potion", A: 1}]`, func(l *[]withRest) {
		*l = append((*l)[1:], withRest{A: 5})
		(*l)[0].A++
	}))
	sameDocument(t, saved.BSON, withField(`[{_t: "Potion", A: 2}, {A: 5}]`))

	type withMap struct {
		M map[int]struct{ A int } `et:",pairs"`
		F float32
	}
	saved = must(edited(`{X: 1, M: [[9, {A: 1, Y: 1}], [2, {A: 2, Z: 2}]], F: 0.1}`, func(v *withMap) { v.M[2] = struct{ A int }{5} }))
	sameDocument(t, saved.BSON, withField(`{X: 1, M: [[9, {A: 1, Y: 1}], [2, {A: 5, Z: 2}]], F: 0.1}`))
}

func TestUnknownKeysFollowAValueToAnotherKey(t *testing.T) {
	type items = map[string]struct{ A int }
	const sword, potion = `{_t: "Sword", A: 1, Enchant: 99}`, `{_t: "Potion", A: 2}`
	const stored = "{a: " + sword + ", b: " + potion + "}"
	for want, edit := range map[string]func(items){
		"{a: " + potion + ", b: " + sword + "}": func(m items) { m["a"], m["b"] = m["b"], m["a"] },
		"{a: " + potion + "}":                   func(m items) { m["a"] = m["b"]; delete(m, "b") },
		"{b: " + potion + ", c: " + sword + "}": func(m items) { m["c"] = m["a"]; delete(m, "a") },
	} {
		sameDocument(t, must(edited(stored, func(m *items) { edit(*m) })).BSON, withField(want))
	}
	_, err := edited(stored, func(m *items) { *m = items{"b": {7}} })
	wantError(t, err, "cannot be told")

	type withID struct {
		ID int `et:"_id"`
	}
	sameDocument(t, must(edited(`{_t: "Sword", _id: 1}`, func(p **withID) { *p = &withID{2} })).BSON, withField(`{_id: 2}`))
}
