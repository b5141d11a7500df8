package importer

import (
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/probe"
)

// form makes one that the driver stores by itself.
func form(category probe.Category, name, representation string, parts ...*probe.Form) *probe.Form {
	isValue := category == probe.Enum || category == probe.Nullable || category == probe.Struct || category == probe.Primitive && name != "System.String"
	return &probe.Form{
		Type: name, Category: category, IsValue: isValue, Constructible: true,
		Serializer: "Serializer", BuiltIn: true, Representation: representation, Parts: parts,
	}
}

func with(f *probe.Form, change func(*probe.Form)) *probe.Form {
	change(f)
	return f
}

func member(name string, f *probe.Form) probe.Member {
	return probe.Member{Name: name, Key: name, Form: f, Stored: true, Exposed: true}
}

func literal(text string) probe.Initial { return probe.Initial{Origin: probe.Constant, Text: text} }

var (
	anInt    = form(probe.Primitive, "System.Int32", "Int32")
	aLong    = form(probe.Primitive, "System.Int64", "Int64")
	aFloat   = form(probe.Primitive, "System.Single", "Double")
	aString  = form(probe.Primitive, "System.String", "String")
	anEntity = form(probe.EntityClass, "ET.Unit", "")
	made     = probe.Initial{Origin: probe.New}
)

func dictionaryOf(representation string, key, value *probe.Form) *probe.Form {
	return form(probe.Dictionary, "System.Dictionary", representation, key, value)
}

func unregistered(name string) *probe.Form {
	return with(form(probe.Struct, name, ""), func(f *probe.Form) { f.Serializer = "MongoDB.Bson.Serialization.BsonClassMapSerializer`1" })
}

// point is a registered struct with a public and a private field.
func point() *probe.Form {
	hidden := member("h", anInt)
	hidden.Exposed = false
	return &probe.Form{
		Type: "ET.Point", Category: probe.Struct, IsValue: true, Serializer: "ET.MongoHelper+StructBsonSerialize`1",
		Members: []probe.Member{member("x", aFloat), hidden},
	}
}

func TestAMemberIsDeclaredWithItsStoredType(t *testing.T) {
	node := form(probe.PlainClass, "ET.Node", "")
	node.Members = []probe.Member{member("Next", node), member("N", aLong)}
	named := form(probe.Enum, "ET.Kind", "String", anInt)
	named.Names = []probe.EnumMember{{Name: "Common"}, {Name: "Rare", Value: 4}}
	for _, c := range []struct {
		member probe.Member
		want   string
	}{
		{probe.Member{Form: aLong, Initial: literal("-5")}, "long(-5)"},
		{probe.Member{Form: aFloat, Initial: literal("-Infinity")}, `float32(float("-Inf"))`},
		{probe.Member{Form: form(probe.Primitive, "System.Double", "Double"), Initial: literal("2")}, "2.0"},
		{probe.Member{Form: aString}, `nullable("")`},
		{probe.Member{Form: aString, Initial: literal("a\n\u0000é")}, `"a\n\x00é"`},
		{probe.Member{Form: aString, IgnoreIfNull: true}, `omitted(nullable(""), when = None)`},
		{probe.Member{Form: anInt, IgnoreIfDefault: true, Initial: literal("5"), Default: literal("0")}, "omitted(int32(5), when = 0)"},
		{probe.Member{Form: anInt, IgnoreIfDefault: true, HasDefault: true, Default: literal("7")}, "omitted(if_missing(int32(0), 7), when = 7)"},
		{probe.Member{Form: form(probe.Enum, "ET.Kind", "EndOfDocument", aLong), Initial: literal("1")}, "enum_of(long(1), _Kind)"},
		{probe.Member{Form: named, Initial: literal("4")}, `enum_of("Rare", _Kind)`},
		{probe.Member{Form: form(probe.Primitive, "System.Int64", "String"), Initial: literal("5")}, `read_as("5", long(0))`},
		{probe.Member{Form: form(probe.Primitive, "System.Byte", "Int64")}, `read_as(long(0), int32(0, min = 0, max = 255))`},
		{probe.Member{Form: form(probe.Struct, "System.Decimal", "String")}, `read_as("0", 0.0)`},
		{probe.Member{Form: form(probe.Nullable, "System.Nullable", "", aLong), Initial: literal("5")}, "nullable(long(0), default = long(5))"},
		{probe.Member{Form: form(probe.Struct, "System.Guid", "Binary")}, "omitted(None, when = None)"},
		{probe.Member{Form: form(probe.List, "System.Byte[]", "Binary", anInt)}, `nullable(b"")`},
		{probe.Member{Form: form(probe.Tuple, "System.Tuple", "", anInt, aString)}, `nullable([int32(0), ""])`},
		{probe.Member{Form: dictionaryOf("Document", aString, aFloat), Initial: made}, `dict_of("", float32(0))`},
		{probe.Member{Form: dictionaryOf("ArrayOfArrays", anInt, aLong)}, "nullable(pairs(dict_of(int32(0), long(0))))"},
		{probe.Member{Form: dictionaryOf("ArrayOfDocuments", anInt, aLong), Initial: made}, `read_as(list_of({"k": int32(0), "v": long(0)}), dict_of(int32(0), long(0)))`},
		{probe.Member{Form: form(probe.List, "System.List", "", node), Initial: made}, "list_of(_Node)"},
		{probe.Member{Form: point()}, "_Point"},
		{probe.Member{Form: with(form(probe.List, "ET.Own", "", anInt), func(f *probe.Form) { f.BuiltIn = false })}, "None"},
	} {
		c.member.Name, c.member.Key, c.member.Stored = "F", "F", true
		wantText(t, newModel(survey(8, class("ET.Unit", c.member))), `"F": `+c.want+",  #")
	}
}

func TestFieldsGetNamesThatAModelAllows(t *testing.T) {
	renamed := member("position", anInt)
	renamed.Key = "p"
	m := newModel(survey(8, class("ET.Unit", renamed, member("type", anInt), member("_t", anInt),
		probe.Member{Name: "p", Form: anInt}, probe.Member{Name: "parent", Form: anEntity}, probe.Member{Name: "C", Form: aLong})))
	wantText(t, m, `"p": int32(0),  # int position`, `"type": any_name(int32(0))`, "#   ET.Unit._t",
		`"p_": transient(0),  # int p`, `"parent_": transient(None)`, `"C_": transient(long(0))`)
}

func TestWhatWouldFailInETIsFound(t *testing.T) {
	holder := form(probe.PlainClass, "ET.Holder", "")
	holder.Members = []probe.Member{member("Self", holder), member("Owner", anEntity), {Name: "Fixed", Form: anInt, ReadOnly: true}}
	for _, c := range []struct {
		release int
		form    *probe.Form
		want    string
	}{
		{8, dictionaryOf("Document", aString, anInt), ""},
		{8, dictionaryOf("ArrayOfArrays", anInt, anInt), ""},
		{8, dictionaryOf("Document", form(probe.Enum, "ET.Kind", "String", anInt), anInt), ""},
		{8, dictionaryOf("Document", aLong, anInt), "dictionary-keys F"},
		{8, dictionaryOf("Document", form(probe.Enum, "ET.Kind", "EndOfDocument", anInt), anInt), "dictionary-keys F"},
		{8, dictionaryOf("ArrayOfArrays", anInt, dictionaryOf("Document", anInt, anInt)), "dictionary-keys F"},
		{8, with(dictionaryOf("Document", anInt, anEntity), func(f *probe.Form) { f.BuiltIn = false }), ""},
		{8, with(dictionaryOf("ArrayOfArrays", anInt, anInt), func(f *probe.Form) { f.Type, f.Constructible = "ET.MultiMap", false }), "no-constructor F"},
		{8, form(probe.List, "System.List", "", anEntity), "stored-entity F"},
		{8, unregistered("ET.EntityRef<ET.Unit>"), "stored-entity-ref F"},
		{8, unregistered("ET.Cell"), "unregistered-struct F"},
		{8, with(form(probe.PlainClass, "ET.Odd", ""), func(f *probe.Form) { f.Failure = "no" }), "unmappable F"},
		{8, holder, "stored-entity F.Owner, not-read-back F.Fixed"},
		{6, point(), ""}, {7, point(), "not-read-back F.h"}, {8, point(), ""},
	} {
		m := newModel(survey(c.release, marked(class("ET.Bag", member("F", c.form))), class("ET.Cache", member("F", c.form))))
		load(t, m)
		if got := strings.ReplaceAll(strings.Join(problemsOf(m, false), ", "), "ET.Bag.", ""); got != c.want {
			t.Errorf("%s in ET %d has the problems %q, and not %q", c.form.Type, c.release, got, c.want)
		}
		if all, sure := len(m.reported(true)), len(m.reported(false)); all != 2*sure {
			t.Errorf("%s has %d problems in a stored class, and %d in that and another", c.form.Type, sure, all)
		}
	}
}

func TestTheAdviceOnKeysFitsTheDictionarysPlace(t *testing.T) {
	unfit := dictionaryOf("Document", anInt, anInt)
	for f, want := range map[*probe.Form]string{
		form(probe.List, "System.List", "", unfit):  "mark the member [BsonDictionaryOptions",
		dictionaryOf("ArrayOfArrays", anInt, unfit): "no option reaches a dictionary inside another",
	} {
		if found := memberProblems("ET.Bag", member("F", f), 8); len(found) != 1 || !strings.Contains(found[0].message, want) {
			t.Errorf("%s has the problems %v", f.Type, found)
		}
	}
}

func TestSubclassesThatShareANameAreReportedAndNotDeclared(t *testing.T) {
	base := form(probe.PlainClass, "ET.Goal", "")
	for _, name := range []string{"ET.A.Kill", "ET.B.Kill"} {
		twin := form(probe.PlainClass, name, "")
		twin.Discriminator, twin.KnownByName = "Kill", true
		base.Subclasses = append(base.Subclasses, twin)
	}
	m := newModel(survey(8, marked(class("ET.Bag", member("F", base)))))
	wantText(t, m, "_Goal = class_of({})", "fails in ET if stored: same-name")
}

func TestAClassThatCannotBeMappedIsAProblemEvenWithoutAMark(t *testing.T) {
	numbered, odd := class("ET.Numbered"), class("ET.Odd")
	numbered.Failure, numbered.Candidates = "taken", []probe.Candidate{{Name: "Hp", Key: "Hp"}, {Name: "Id", Key: "Id"}}
	odd.Failure = "taken"
	m := newModel(survey(7, numbered, odd))
	if got := strings.Join(problemsOf(m, false), ", "); got != "reserved-key ET.Numbered.Id, unmappable ET.Odd" {
		t.Errorf("the problems are %s", got)
	}
}
