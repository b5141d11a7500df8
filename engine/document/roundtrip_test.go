package document_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
)

// defineGoModel declares the recorded units as a Go program would.
func defineGoModel(w *engine.World) {
	type position struct {
		X float32 `et:"x"`
		Y float32 `et:"y"`
		Z float32 `et:"z"`
	}
	must(engine.Define[struct {
		ConfigID int32 `et:"ConfigId"`
		Name     string
		Position position
	}](w, "Unit"))
	must(engine.Define[struct {
		NumericDic map[int32]int64 `et:",pairs"`
	}](w, "NumericComponent", engine.Serialize))
	must(engine.Define[struct {
		Capacity int
		ByID     map[int64]engine.Entity `et:",transient"`
	}](w, "BagComponent", engine.Serialize))
	must(engine.Define[struct {
		ConfigID       int32 `et:"ConfigId"`
		Count, Quality uint8
	}](w, "Item", engine.Serialize))
	must(engine.Define[struct {
		Level int16
		Gems  [2]int
	}](w, "EquipComponent", engine.Serialize))
	must(engine.Define[struct {
		Gold, Small  int64
		Speed        float32
		Ratio, Whole float64
		Banned       bool
		Note         string
		Nothing      string
		Created      time.Time
		Token        []byte
		Flags        map[string]int
		Rewards      []*struct{ Amount int64 } // Id2 is not declared, and must survive
		Friends      []int64
	}](w, "Profile", engine.Serialize))
}

func TestRecordedDocumentsComeBackByteForByte(t *testing.T) {
	for _, c := range []struct {
		profile    engine.Profile
		from, want string
	}{
		{engine.ET6, "et6-unit.bson", "et6-unit.bson"},
		{engine.ET6, "et6-unit.shell.json", "et6-unit.bson"},
		{engine.ET6, "et6-unit.canonical.json", "et6-unit.bson"},
		{engine.ET8, "et8-unit.bson", "et8-unit.bson"},
	} {
		t.Run(c.from, func(t *testing.T) {
			modelled := newWorld(c.profile)
			defineGoModel(modelled)
			for _, w := range []*engine.World{newWorld(c.profile), modelled} {
				saved := resave(w, recorded(c.from)[0])
				sameDocument(t, saved, recording(c.want))
				sameDocument(t, fromJSON(asJSON(saved)), recording(c.want))
			}
		})
	}
}

func TestMongoToolsFilesAgree(t *testing.T) {
	forest := func(name string) *document.Forest {
		var f document.Forest
		for _, doc := range recorded(name) {
			must(0, f.Add(doc))
		}
		return &f
	}
	for a, b := range map[string]string{
		"et6-units.mongoexport.json": "et6-units.mongodump.bson", "et6-units.mongoexport-array.json": "et6-units.mongodump.bson",
		"et8-unit.relaxed.json": "et8-unit.bson", "et6-unit.untyped-root.bson": "et6-unit.bson",
	} {
		if changes := must(document.Diff(forest(a), forest(b), false)); len(changes) > 0 {
			t.Errorf("%s and %s differ: %+v", a, b, changes)
		}
	}
	w := newWorld(engine.ET6)
	roots := must(document.RestoreAll(w.Root(), slices.Concat(recorded("et6-units.mongodump.bson"), recorded("et6-unit.untyped-root.bson")), "Unit"))
	if got := fmt.Sprint(roots, w.Len()); got != "[Unit @1 Unit @9 Unit @17 Unit @25] 35" {
		t.Errorf("restored %s", got)
	}
	sameDocument(t, must(document.Save(roots[3])).BSON, recording("et6-unit.bson"))
}

const everyType = `{"_t":"T","_id":{"$numberLong":"7"},"oid":{"$oid":"0102030405060708090a0b0c"},"dec":{"$numberDecimal":"1.50"},` +
	`"uuid":{"$binary":{"base64":"MyIRAFVEd2aImaq7zN3u/w==","subType":"03"}},"re":{"$regularExpression":{"pattern":"a/b\\d","options":"i"}},` +
	`"ts":{"$timestamp":{"t":1,"i":2}},"min":{"$minKey":1},"max":{"$maxKey":1},"undef":{"$undefined":true},` +
	`"inf":{"$numberDouble":"-Infinity"},"neg":{"$numberDouble":"-0.0"},"old":{"$date":{"$numberLong":"-62135596800000"}},` +
	`"twice":{"k":{"$numberInt":"1"},"k":{"$numberInt":"2"}}`

func TestEveryBSONTypeSurvives(t *testing.T) {
	text := everyType + `,"js":{"$code":"f()"},"scope":{"$code":"g()","$scope":{"x":null}},"sym":{"$symbol":"s"},` +
		`"ptr":{"$dbPointer":{"$ref":"c","$id":{"$oid":"0102030405060708090a0b0c"}}},"far":{"$date":{"$numberLong":"9223372036854775807"}}}`
	if got := asJSON(resave(newWorld(engine.ET6), fromJSON(text))); got != text {
		t.Errorf("got %s", got)
	}
	sameDocument(t, fromJSON(`{_t: 'T', "_id": NumberLong(7), oid: ObjectId("0102030405060708090a0b0c"), dec: NumberDecimal("1.50"),
		uuid: CSUUID("00112233-4455-6677-8899-aabbccddeeff"), re: /a\/b\d/i, ts: Timestamp(1, 2), min: MinKey, max: MaxKey(), undef: undefined,
		inf: -Infinity, neg: -0.0, old: ISODate("0001-01-01T00:00:00Z"), twice: {k: NumberInt(1), k: 2}}`), fromJSON(everyType+"}"))
}

func TestReadingIsLenientAboutShape(t *testing.T) {
	const want = `{"_t":"Unit","_id":NumberLong(5),"C":[{"_t":"Bag","_id":NumberLong(5)}],"Hp":3}`
	for _, text := range []string{
		`{"Hp":3,"C":[{"_t":"Bag"}],"_id":5,"_t":"Unit"}`,
		`{"_t":["Entity","Unit"],"_id":5,"Children":[],"C":[{"_t":["Entity","Bag"]}],"Hp":3}`,
		`{"_t":"Unit","_v":{"_id":5,"Children":null,"C":[{"_t":"Bag"}],"Hp":3}}`,
	} {
		sameDocument(t, resave(newWorld(engine.ET6), fromJSON(text)), fromJSON(want))
	}
	w := newWorld(engine.ET6)
	children := slices.Collect(must(document.Restore(w.Root(), fromJSON(`{"_t":"A","Children":[{"_t":"A"},{"_t":"A"}]}`))).Children())
	if a, b := children[0].ID(), children[1].ID(); a == b || a == 0 {
		t.Errorf("children without _id got the Ids %d and %d", a, b)
	}
}

func TestAttachOrderAndEarlyReferences(t *testing.T) {
	w, m := newWorld(engine.ET6), engine.NewModule("m")
	class := must(engine.Define[struct{}](w, "A", engine.Serialize))
	var order []string
	var early engine.Entity
	class.On(m, engine.Awake, func(*engine.World, *struct{}) { order = append(order, "awake") })
	class.On(m, engine.Deserialize, func(w *engine.World, _ *struct{}) {
		order = append(order, fmt.Sprint(w.Self().ID(), "@", w.Self().Instance()))
		if early.IsZero() {
			early = w.Self().Parent().Component(class.Type) // linked, but not yet registered
		}
	})
	must(0, w.Load(m))
	root := must(document.Restore(w.Root(), fromJSON(`{"_t":"A","_id":1,"C":[{"_t":"A"}],"Children":[{"_t":"A","_id":3},{"_t":"A","_id":2}]}`)))
	if got := strings.Join(order, " "); got != "3@2 2@3 1@4 1@1" {
		t.Errorf("the order was %s", got)
	}
	if early != root.Component(class.Type) || early.Instance() != 4 {
		t.Errorf("the early reference is %v", early)
	}
}

func TestWhatCannotBeSavedNamesItsField(t *testing.T) {
	type ring struct{ Next *ring }
	type holder struct {
		Target engine.Entity
		ByID   map[int]int
		Ring   *ring
		Text   string
	}
	loop := &ring{}
	loop.Next = loop
	w := newWorld(engine.ET6)
	class := must(engine.Define[holder](w, "H"))
	for want, value := range map[string]holder{
		"field Target of H @":  {Target: w.Root()},
		"declare the field as": {ByID: map[int]int{1: 2}},
		"contains itself":      {Ring: loop},
		"is not UTF-8":         {Text: "\xe4\xbd"},
	} {
		_, err := document.Save(must(class.AddChild(w.Root(), func(h *holder) { *h = value })))
		wantError(t, err, want)
	}
}

func TestTransferUnderEachProfile(t *testing.T) {
	type data struct{ N int }
	for profile, want := range map[engine.Profile]string{
		engine.ET6: "deserialize Both,deserialize Unit,deserialize Travels,destroy Travels,destroy Both,destroy Stays,destroy Unit",
		engine.ET7: "destroy Travels,destroy Both,destroy Stays,destroy Unit,deserialize Both,deserialize Unit,deserialize Travels",
	} {
		w, m := newWorld(profile), engine.NewModule("m")
		var calls []string
		define := func(name string, marks ...engine.Mark) *engine.Class[data] {
			class := must(engine.Define[data](w, name, marks...))
			for _, phase := range []engine.Phase{engine.Deserialize, engine.Destroy} {
				class.On(m, phase, func(*engine.World, *data) { calls = append(calls, fmt.Sprint(phase, " ", name)) })
			}
			return class
		}
		unit := must(define("Unit").AddChild(w.Root(), nil))
		travels := define("Travels", engine.Transfer)
		for _, class := range []*engine.Class[data]{travels, define("Both", engine.Transfer, engine.Serialize), define("Stays")} {
			must(class.AddComponent(unit, func(d *data) { d.N = 7 }))
		}
		must(0, w.Load(m))
		if profile == engine.ET6 {
			_, err := document.Transfer(unit, w.Root())
			wantError(t, err, "already a child")
		}

		id, scene := unit.ID(), must(w.Root().AddScene("map", "Map"))
		moved := must(document.Transfer(unit, scene))
		if got := strings.Join(calls, ","); got != want {
			t.Errorf("%v: the calls were %s", profile, got)
		}
		if scene.Child(id) != moved.Copy || travels.Of(moved.Copy).N != 7 || !unit.Disposed() || fmt.Sprint(moved.Left) != "[Stays @4]" {
			t.Errorf("%v: got %+v", profile, moved)
		}
	}
}

func TestTransferToThePresentParent(t *testing.T) {
	type data struct{ N int }
	for _, profile := range []engine.Profile{engine.ET7, engine.ET8} {
		w := newWorld(profile)
		units := must(engine.Define[data](w, "Unit"))
		unit := must(units.AddChild(w.Root(), func(d *data) { d.N = 7 }))
		id := unit.ID()
		moved := must(document.Transfer(unit, w.Root()))
		if w.Root().Child(id) != moved.Copy || units.Get(moved.Copy).N != 7 || !unit.Disposed() || w.Len() != 2 {
			t.Errorf("%v: got %+v", profile, moved)
		}

		scene := must(w.Root().AddScene("map", "Map"))
		must(units.Add(scene, engine.Spec{ID: id, HasID: true}, nil))
		_, err := document.Transfer(moved.Copy, scene)
		wantError(t, err, "already has a child with Id")
	}
}
