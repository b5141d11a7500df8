package repl

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"pgregory.net/rapid"

	"github.com/etctl/etctl/engine/recorder"
	"github.com/etctl/etctl/repl/internal/syntax"
)

var (
	storedNames  = []string{"A", "B", "D", "E", "F"}
	storedValues = []any{
		int32(0), int32(7), int64(0), int64(7), int64(1) << 40, 0.0, 2.0, 0.1, float64(float32(0.1)), math.MaxFloat64, math.NaN(), "", "text", true, nil,
		bson.DateTime(5), bson.Binary{Data: []byte{1}}, bson.ObjectID{1}, bson.A{}, bson.D{}, bson.A{int32(1), int64(2), int32(1)},
		bson.A{bson.A{int32(1), int64(2)}, bson.A{int32(0), int64(3)}}, bson.A{bson.A{"k", 1.5}, bson.A{"k", 2.5}},
		bson.A{bson.D{{Key: "x", Value: int64(1)}}, bson.D{{Key: "x", Value: int32(1)}}, nil},
		bson.D{{Key: "x", Value: 0.1}, {Key: "n", Value: int64(1)}, {Key: "in", Value: bson.A{bson.A{int32(1), int32(2)}}}},
	}
	randomDefaults = []string{
		"0", "9", "0.0", `""`, "False", "None", "[]", "{}", "set()", "(0,)", "long(0)", "float32(0)", "pairs({})", "transient(0)", "transient([])",
		`{"x":float32(0),"in":pairs({})}`, "[long(0)]",
	}
)

// A storedEntity is what a document should say of one entity.
type storedEntity struct {
	typeName, path string
	fields         map[string]any
}

func drawEntity(t *rapid.T, typeName, path string) *storedEntity {
	e := &storedEntity{typeName, path, map[string]any{}}
	for _, name := range storedNames {
		if rapid.IntRange(0, 3).Draw(t, "stored") > 0 {
			e.fields[name] = rapid.SampledFrom(storedValues).Draw(t, "value")
		}
	}
	return e
}

func (e *storedEntity) document(id int64, below ...bson.E) bson.D {
	doc := append(bson.D{{Key: "_t", Value: e.typeName}, {Key: "_id", Value: id}}, below...)
	for _, name := range slices.Sorted(maps.Keys(e.fields)) {
		doc = append(doc, bson.E{Key: name, Value: e.fields[name]})
	}
	return doc
}

// drawDeclaration returns a line that declares a type with random fields and marks, directly or through a module.
func drawDeclaration(t *rapid.T, folder, typeName string) string {
	typed, inModule := "", ""
	for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom(append(storedNames, "Typo")), 0, 4, rapid.ID).Draw(t, "fields") {
		value := rapid.SampledFrom(randomDefaults).Draw(t, "default")
		typed += fmt.Sprintf(" %s=%s", name, value)
		inModule += fmt.Sprintf("%q: %s, ", name, value)
	}
	if rapid.Bool().Draw(t, "typed") {
		return "type " + typeName + typed + rapid.SampledFrom([]string{"", " --serialize", " --unsaved"}).Draw(t, "mark")
	}
	path := filepath.Join(folder, typeName+".star")
	if err := os.WriteFile(path, fmt.Appendf(nil, "entity(%q, fields = {%s})", typeName, inModule), 0o600); err != nil {
		t.Fatal(err)
	}
	return "load " + syntax.Quote(path)
}

// edit changes one field by code, and the expected document likewise.
func (e *storedEntity) edit(t *rapid.T, x *tester) {
	name := rapid.SampledFrom(storedNames).Draw(t, "edited")
	node, err := x.target.Paths().Entity(e.path)
	if err != nil {
		t.Fatal(err)
	}
	entity := recorder.EntityOf(node)
	i := entity.Type().Tools().FieldIndex(name)
	if _, stored := e.fields[name]; !stored || i >= 0 && entity.Type().Tools().Fields()[i].Transient {
		return
	}
	field := fmt.Sprintf("@%d.%s", entity.Instance(), name)
	if list, isList := e.fields[name].(bson.A); isList && x.try("eval "+field+".append('new')") == nil {
		e.fields[name] = append(slices.Clone(list), "new")
	} else if x.try("eval "+field+" = 'edited'") == nil { // which a long, for one, refuses
		e.fields[name] = "edited"
	}
}

func (e *storedEntity) check(t *rapid.T, saved bson.Raw) {
	for _, name := range append(storedNames, "Typo") {
		got, missing := saved.LookupErr(name)
		want, stored := e.fields[name]
		if !stored {
			if missing == nil {
				t.Fatalf("%s has gained %s = %v", e.path, name, got)
			}
			continue
		}
		doc, _ := bson.Marshal(bson.D{{Key: "v", Value: want}})
		if wanted := bson.Raw(doc).Lookup("v"); !got.Equal(wanted) {
			t.Fatalf("%s of %s is %v, and should be %v", name, e.path, got, wanted)
		}
	}
}

func TestSavingChangesOnlyWhatWasEdited(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "unit.bson")
	rapid.Check(t, func(t *rapid.T) {
		entities := []*storedEntity{drawEntity(t, "Unit", "u"), drawEntity(t, "Bag", "u/Bag"), drawEntity(t, "Item", "u/Bag/Item")}
		bag := entities[1].document(1, bson.E{Key: "Children", Value: bson.A{entities[2].document(2)}})
		doc, _ := bson.Marshal(entities[0].document(1, bson.E{Key: "C", Value: bson.A{bag}}))
		if err := os.WriteFile(path, doc, 0o600); err != nil {
			t.Fatal(err)
		}
		x := newTester(t, "config profile "+rapid.SampledFrom([]string{"et6", "et7"}).Draw(t, "profile"))
		if rapid.Bool().Draw(t, "model first") {
			x.do(drawDeclaration(t, folder, "Unit"))
		}
		x.do("restore " + syntax.Quote(path) + " --as u")
		for range rapid.IntRange(0, 12).Draw(t, "actions") {
			switch e := rapid.SampledFrom(entities).Draw(t, "entity"); rapid.IntRange(0, 4).Draw(t, "action") {
			case 0:
				e.edit(t, x)
			case 1:
				_ = x.try("reload") // there may be no module yet
				x.do("tree", "print [getattr(u, name) for name in dir(u)]")
			default:
				x.do(drawDeclaration(t, folder, e.typeName))
			}
		}
		// A declaration adds its fields, as in ET, for as long as it stands.
		x.do("type Unit", "type Bag", "type Item", "save u "+syntax.Quote(path)+" --force")
		saved, err := os.ReadFile(path)
		if err != nil || strings.Contains(x.errors.String(), "hazard") {
			t.Fatal(err, x.errors.String())
		}
		entities[0].check(t, saved)
		entities[1].check(t, bson.Raw(saved).Lookup("C", "0").Document())
		entities[2].check(t, bson.Raw(saved).Lookup("C", "0", "Children", "0").Document())
	})
}

func TestDeclaringChangesNoStoredValue(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "unit.bson")
	rapid.Check(t, func(t *rapid.T) {
		unit := drawEntity(t, "Unit", "u")
		doc, _ := bson.Marshal(unit.document(1))
		if err := os.WriteFile(path, doc, 0o600); err != nil {
			t.Fatal(err)
		}
		x := newTester(t, "restore "+syntax.Quote(path)+" --as u", drawDeclaration(t, folder, "Unit"), "save u "+syntax.Quote(path)+" --force")
		saved, _ := os.ReadFile(path)
		for name := range unit.fields {
			// Only a declared long or float32 may change the type of an integer.
			plain := strings.NewReplacer("numberLong", "numberInt", `$numberDouble`, `$numberInt`, `.0"`, `"`, "1.099511627776E+12", "1099511627776")
			got, want := bson.Raw(saved).Lookup(name).String(), bson.Raw(doc).Lookup(name).String()
			declares := x.do("types --format table")
			if got != want && (plain.Replace(got) != plain.Replace(want) || !strings.Contains(declares, name+"=")) {
				t.Fatalf("%s is %s, and was %s", name, got, want)
			}
		}
	})
}
