package importer

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/probe"
	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl"
)

func class(name string, members ...probe.Member) *probe.Class {
	return &probe.Class{Type: trace.Type{Name: name, Base: entityClass}, Discriminator: bare(name), Members: members}
}

func marked(c *probe.Class) *probe.Class {
	c.Marks = append(c.Marks, serializeMark)
	return c
}

func survey(release int, classes ...*probe.Class) *probe.Survey {
	return &probe.Survey{Release: release, HasDriver: true, Classes: classes}
}

// load writes the model's module, and fails unless that loads.
func load(t *testing.T, m *model) *engine.World {
	t.Helper()
	path := filepath.Join(t.TempDir(), "game.star")
	if err := os.WriteFile(path, []byte(seal(m.text())), 0o600); err != nil {
		t.Fatal(err)
	}
	world, err := repl.LoadTypes(t.Context(), []string{path})
	if err != nil {
		t.Fatalf("%v in:\n%s", err, m.text())
	}
	return world
}

func wantText(t *testing.T, m *model, texts ...string) {
	t.Helper()
	load(t, m)
	for _, text := range texts {
		if !strings.Contains(m.text(), text) {
			t.Errorf("%q is not in:\n%s", text, m.text())
		}
	}
}

func problemsOf(m *model, all bool) (found []string) {
	for _, p := range m.reported(all) {
		found = append(found, p.name+" "+p.place())
	}
	return found
}

func TestTypesAreNamedAsDocumentsNameThem(t *testing.T) {
	renamed, odd := class("ET.Companion"), class("ET.Odd")
	renamed.Discriminator, odd.Discriminator = "Pet", "a b"
	m := newModel(survey(8,
		class(entityClass), class(sceneClass), class("ET.UI.Scene"), renamed, odd, class("ET.Outer+背包"),
		class("ET.Client.Player"), class("ET.Server.Player"),
		class("ET.Client.Quest"), marked(class("ET.Server.Quest")),
		marked(class("ET.Client.Mail")), marked(class("ET.Server.Mail")),
	))
	var names []string
	for _, declared := range load(t, m).Tools().Types() {
		names = append(names, declared.Name())
	}
	want := "Scene ET.UI.Scene Pet ET.Odd 背包 ET.Client.Player ET.Server.Player ET.Client.Quest Quest ET.Client.Mail ET.Server.Mail"
	if got := strings.Join(names, " "); got != want {
		t.Errorf("the types are %s", got)
	}
	if got := problemsOf(m, false); !slices.Equal(got, []string{"same-name ET.Server.Quest", "same-name ET.Client.Mail", "same-name ET.Server.Mail"}) {
		t.Errorf("the problems are %q", got)
	}
	if all := problemsOf(m, true); !slices.Contains(all, "same-name ET.Client.Player") {
		t.Errorf("all the problems are %q", all)
	}
}

func TestSystemsKeepTheirOrderAndTheirNames(t *testing.T) {
	abstract := class("ET.Base")
	abstract.Abstract = true
	s := survey(7, class(sceneClass), class("ET.Unit"), abstract)
	for _, row := range [][3]string{
		{"ET.Z", "update", "ET.Unit"}, {"ET.Client.Sys", "update", "ET.Unit"}, {"ET.Server.Sys", "update", "ET.Unit"},
		{"ET.for", "update", "ET.Unit"}, {"ET.len", "update", "ET.Unit"}, {"ET.list_of", "update", "ET.Unit"}, {"ET.root", "update", "ET.Unit"},
		{"ET.Opening", "awake", sceneClass}, {"ET.Thinker", "think", "ET.Unit"}, {"ET.Never", "awake", "ET.Base"},
	} {
		place := source.Place{File: `C:\game\Hotfix\` + row[1] + "\n.cs", Line: 3}
		s.Installed = append(s.Installed, &trace.System{Name: row[0], Phase: trace.Phase(row[1]), Subject: row[2], Source: place})
		s.Callees = append(s.Callees, &probe.Callee{Name: row[0], Source: place})
	}
	m := newModel(s)
	var names []string
	for _, system := range load(t, m).Tools().Type("Unit").Tools().Systems(engine.Update) {
		names = append(names, system.Name)
	}
	if got := strings.Join(names, " "); got != "Z ET_Client_Sys ET_Server_Sys for_ len_ list_of_ root_" {
		t.Errorf("the systems are %s", got)
	}
	wantText(t, m, `system("Scene", "awake", Opening)`, "def Thinker(self)", "#   ET.Thinker  think of Unit  think", "#   ET.Never  awake of Base", "    # update")
}

func TestHandlersRunInTheirKindsOfScene(t *testing.T) {
	kinds := []probe.EnumMember{{Name: "None"}, {Name: "Gate", Value: 2}, {Name: "Map", Value: 4}, {Name: "Both", Value: 6}, {Name: "All", Value: 1<<63 - 1}}
	const all, both, onMap = `subscribe("Hit", OnHit)`, `subscribe("Hit", OnHit, scene = "Gate|Map")`, `subscribe("Hit", OnHit, scene = "Map")`
	for _, c := range []struct {
		release    int
		kind, want string
	}{
		{6, "", all}, {7, "None", all}, {7, "Map", onMap}, {8, "All", all},
		{8, "Gate, Map", both}, {8, "Both", both}, {8, "20", "\n\n" + onMap},
		{8, "None", "1 handler: for no kind of scene"},
	} {
		s := survey(c.release)
		s.SceneKinds = kinds
		s.Installed = []*trace.System{{Name: "ET.OnHit", Phase: trace.Handler, Subject: "ET.EventType.Hit", SceneKind: c.kind}}
		wantText(t, newModel(s), c.want)
	}
}

func TestAHandlerForAClassOfSceneIsNotSubscribedForAll(t *testing.T) {
	s := survey(8)
	s.SceneKinds = []probe.EnumMember{{Name: "All", Value: 1<<63 - 1}}
	s.Installed = []*trace.System{{Name: "ET.OnHit", Phase: trace.Handler, Subject: "ET.Hit", SceneKind: "All"}}
	s.Callees = []*probe.Callee{{Name: "ET.OnHit", Base: "ET.AEvent<ET.Room,ET.Hit>"}}
	m := newModel(s)
	wantText(t, m, "def OnHit(event)", "ET runs it only for a Room", "# 1 subscription")
	if strings.Contains(m.text(), "subscribe(") {
		t.Errorf("it is subscribed in:\n%s", m.text())
	}
}

func TestTheRootsOfTheDatabaseAndTheirSubclassesAreStored(t *testing.T) {
	faulty := member("F", unregistered("ET.Cell"))
	gift := class("ET.Gift", faulty)
	gift.Base = "ET.Mail"
	s := survey(8, class(entityClass), class("ET.Mail", faulty), gift, class("ET.Cache", faulty))
	s.Roots = []string{entityClass, "ET.Mail"}
	if got := strings.Join(problemsOf(newModel(s), false), ", "); got != "unregistered-struct ET.Mail.F, unregistered-struct ET.Gift.F" {
		t.Errorf("the problems are %s", got)
	}
}

func TestWhatTheWholeModuleLacksIsAWarning(t *testing.T) {
	s := survey(6, class("ET.Unit"))
	s.HasDriver, s.RegisterFailure = false, "ET.MongoRegister.Init throws Exception: no\nway"
	s.Installed = []*trace.System{{Name: "ET.A", Phase: trace.Update, Subject: "ET.Unit", Module: "Hotfix"}}
	wantText(t, newModel(s), "# Warning: Hotfix.pdb is missing", "# Warning: the game does not use MongoDB.Bson", "# Warning: ET.MongoRegister.Init throws")
}

func TestOnlyAnUneditedImportIsReplaced(t *testing.T) {
	sealed := seal("entity(\"Unit\")\n")
	for content, refusal := range map[string]string{
		"": "", sealed: "", strings.ReplaceAll(sealed, "\n", "\r\n"): "",
		sealed + "# mine\n": "has been edited", "# mine\n" + sealed: "has been edited", "entity(\"Unit\")\n": "is not an earlier import",
	} {
		o := Options{Module: filepath.Join(t.TempDir(), "game.star")}
		if err := os.WriteFile(o.Module, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := guard(o); (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Errorf("for %q it says %v", content, err)
		}
	}
}

func TestTypesAreSpelledAsInADeclaration(t *testing.T) {
	const core = ", System.Private.CoreLib, Version=8.0.0.0, Culture=neutral, PublicKeyToken=7cec85d7bea7798e"
	for name, want := range map[string]string{
		"System.Collections.Generic.Dictionary<System.Int32,ET.Outer+Inner>": "Dictionary<int, Inner>",
		"System.Nullable<System.Int64>":                                      "long?",
		"System.Single[,]":                                                   "float[,]",
		"ET.Map`2[[System.Int32" + core + "],[System.String" + core + "]][]": "Map<int, string>[]",
	} {
		if got := spell(name); got != want {
			t.Errorf("%s is spelled %s", name, got)
		}
	}
}
