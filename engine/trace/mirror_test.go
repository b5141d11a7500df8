package trace_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/trace"
)

// smallTree is a hero with a bag, and another unit.
const smallTree = `
	{"kind":"type","type":"Unit","fields":[{"name":"Hp","default":10},{"name":"Log","default":[]}]}
	{"kind":"system","type":"Unit","phase":"update","system":"think","number":1}
	{"kind":"create","entity":1,"type":"Unit","parent":0,"id":"20"}
	{"kind":"name","entity":1,"name":"hero"}
	{"kind":"create","entity":2,"type":"Bag","parent":1,"component":true}
	{"kind":"create","entity":3,"type":"Unit","parent":0,"id":"10"}
`

// mirrorAfter is the small tree after more lines.
func mirrorAfter(t *testing.T, lines ...string) *trace.Mirror {
	t.Helper()
	return play(t, trace.Everything, smallTree+strings.Join(lines, "\n")).mirror
}

// draw marks a component with a plus, and an entity whose disposal has begun with a star.
func draw(n trace.Node) string {
	text := fmt.Sprint(n.Who().Number)
	if n.Role() == trace.RoleComponent {
		text = "+" + text
	}
	if n.Disposed() {
		text += "*"
	}
	var below []string
	for each := range trace.Below(n) {
		below = append(below, draw(each))
	}
	if below != nil {
		text += fmt.Sprint(below)
	}
	return text
}

const (
	disposeThird = `{"kind":"dispose","entity":3}`
	destroyThird = `{"kind":"destroyed","entity":3}`
	release      = `{"kind":"release"}`
)

func TestTheShapeOfAMirror(t *testing.T) {
	teardown := []string{`{"kind":"dispose","entity":1}`, `{"kind":"dispose","entity":2,"with":1}`, `{"kind":"destroyed","entity":2,"other":1}`}
	for _, c := range []struct {
		name, shape string
		lines       []string
	}{
		{"as created", "0[1[+2] 3]", nil},
		{"children by Id", "0[3 1[+2]]", []string{`{"kind":"tables","children_by_id":true}`}},
		{"a move", "0[3[1[+2]]]", []string{`{"kind":"move","entity":1,"parent":3}`}},
		{"a move under itself is ignored", "0[1[+2] 3]", []string{`{"kind":"move","entity":1,"parent":2}`}},
		{"an unknown parent is the root", "0[1[+2] 3 4]", []string{`{"kind":"create","entity":4,"type":"A","parent":77}`}},
		{"a second creation is ignored", "0[1[+2] 3]", []string{`{"kind":"create","entity":3,"type":"Unit","parent":1}`}},
		{"a disposal has begun", "0[1[+2] 3*]", []string{disposeThird}},
		{"it leaves its parent early", "0[1[+2]]", []string{disposeThird, `{"kind":"unlink","entity":3}`}},
		{"a disposal is over", "0[1[+2]]", []string{disposeThird, destroyThird}},
		{"a parent that is being disposed keeps it", "0[1*[+2*] 3]", teardown},
		{"until it empties the list", "0[1* 3]", append(teardown[:3:3], `{"kind":"unlink","entity":2}`)},
		{"an older trace has no such parent", "0[1* 3]", append(teardown[:2:2], `{"kind":"destroyed","entity":2}`)},
		{"the root is never disposed", "0[1[+2] 3]", []string{`{"kind":"dispose","entity":0}`}},
	} {
		want(t, c.name, draw(mirrorAfter(t, c.lines...).Root()), c.shape)
	}
}

func TestFindingEntitiesInAMirror(t *testing.T) {
	m := mirrorAfter(t)
	hero := m.Named("hero")
	want(t, "the units", whoAre(m.Nodes("Unit")), "[Unit @1 Unit @3]")
	want(t, "the names", m.Names(), "[hero root]")
	want(t, "the child with Id 10", trace.WhoIs(m.Root().Child(10)), "Unit @3")
	want(t, "the hero's bag", trace.WhoIs(hero.Component("Bag")), "Bag @2")
	want(t, "the bag's parent", trace.WhoIs(m.Find(2).Parent()), "Unit @1")
	want(t, "the bag's scene", trace.WhoIs(m.Find(2).Scene()), "Scene @0")
	if m.Find(4) != nil || m.Named("villain") != nil || m.Root().Parent() != nil || hero.Child(10) != nil || hero.Component("Unit") != nil {
		t.Error("something that is not there is not nil")
	}
	_, err := trace.LookupNumber(m, 4)
	want(t, "an entity that is yet to come", err, "unknown entity @4; the last one is @3")

	m = mirrorAfter(t, `{"kind":"name","entity":3,"name":"hero"}`)
	want(t, "the name of the first hero", m.Find(1).Name(), "")
	want(t, "the name of the second hero", m.Find(3).Name(), "hero")
}

func TestFieldsCanBeReadUntilTheirRelease(t *testing.T) {
	m := mirrorAfter(t, disposeThird, destroyThird)
	want(t, "the fields", m.Find(3).Values(trace.AllValues), "[{Hp 10} {Log []}]")
	want(t, "the scene", m.Find(3).Scene() == nil, "true")
	want(t, "the live entities", whoAre(m.Nodes(trace.AnyType)), "[Scene @0 Unit @1 Bag @2]")
	want(t, "their number", m.Len(), "3")
	want(t, "the units created and disposed", m.Counts("Unit"), "{2 1}")

	for _, last := range []string{release, `{"kind":"create","entity":4,"type":"Unit","reuses":3}`} {
		gone := mirrorAfter(t, disposeThird, destroyThird, last).Find(3)
		if gone.Usable() || gone.ID() != 0 || len(gone.Values(trace.AllValues)) > 0 {
			t.Errorf("it is still usable after %s", last)
		}
	}
}

func TestAMirrorFollowsWrites(t *testing.T) {
	const appendToLog = `{"kind":"write","entity":1,"field":"Log","edits":[{"op":"insert","path":[0],"value":[7]}]}`
	for fields, lines := range map[string][]string{
		"[{Hp 6} {Log []}]":             {`{"kind":"write","entity":1,"field":"Hp","value":6}`},
		"[{Hp 10} {Log [7, 7]}]":        {appendToLog, appendToLog},
		"[{Hp 10} {Log [1]}]":           {appendToLog, `{"kind":"write","entity":1,"field":"Log","value":[1]}`},
		"[{Hp 10} {Log []} {Stored 1}]": {`{"kind":"write","entity":1,"field":"Stored","value":1}`},
		"[{Mp 1} {Log [2]}]":            {appendToLog, `{"kind":"fields","entity":1,"values":[["Mp",1],["Log",[2]]]}`},
	} {
		m := mirrorAfter(t, lines...)
		want(t, "the hero", m.Find(1).Values(trace.AllValues), fields)
		want(t, "the other unit", m.Find(3).Values(trace.AllValues), "[{Hp 10} {Log []}]")
	}
}

func TestAnEntityJoinsTheQueuesThatItsTypeHasAtItsCreation(t *testing.T) {
	m := mirrorAfter(t,
		`{"kind":"system","type":"Unit","phase":"start","system":"begin","number":2}`,
		`{"kind":"create","entity":4,"type":"Unit"}`,
		`{"kind":"dequeue","entity":3,"name":"update"}`)
	for number, queues := range map[int64]string{1: "[update]", 2: "[]", 3: "[]", 4: "[start update]"} {
		var got []trace.Phase
		for _, phase := range trace.QueuedPhases() {
			if m.Find(number).Queued(phase) {
				got = append(got, phase)
			}
		}
		want(t, fmt.Sprint("the queues of @", number), got, queues)
	}
}

func TestNewTablesReplaceSystemsAndTopicsButNotTypes(t *testing.T) {
	m := mirrorAfter(t,
		`{"kind":"handler","event":"Old","system":"on_old","number":2}`,
		`{"kind":"tables","profile":"et7"}`,
		`{"kind":"type","type":"NeverRestored","marks":["placeholder"]}`,
		`{"kind":"system","type":"Unit","phase":"update","system":"plan","number":3}`,
		`{"kind":"topic","event":"Unheard"}`,
		`{"kind":"handler","event":"Hit","system":"on_hit","number":4}`)
	want(t, "the profile", m.Rules().Profile, "et7")
	want(t, "the types", trace.TypeNames(m), "[Scene Unit Bag]")
	want(t, "the handled topics", trace.HandledTopics(m), "[Hit]")
	want(t, "the number of topics", len(m.Topics()), "2")
	if systems := m.Systems("Unit", trace.Update); len(systems) != 1 || systems[0].Name != "plan" {
		t.Errorf("the systems are %v", systems)
	}
}
