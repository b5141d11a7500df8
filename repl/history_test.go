package repl

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/etctl/etctl/engine"
)

// randomChanges act on the aliases l, d and s, which the others of them point at parts of a.F.
var randomChanges = []string{
	"l.append(N)", "l.append([N])", "l.append(({}, N))", "l.extend([N, [N]])", "l += [N]", "l.insert(N - 3, [N])", "l.pop()", "l.pop(N - 3)",
	"l.remove(N)", "l[N] = [N]", "l[0], d[N] = N, l[0]", "l.append(l[-1])", "getattr(l, 'append')(N)", "N or l.clear()",
	"d[N] = N", "d[N] = {}", "d[N] += [N]", "d.pop(N)", "d.popitem()", "d.setdefault(N, [])", "d.update({N: [], 9: N})", "d |= {N: N}", "N or d.clear()",
	"s.add(N)", "s.discard(N)", "s.pop()", "s.update([N, N + 9])", "s.remove(N)",
	"l = a.F['l']", "l = [x for x in l if type(x) == 'list'][-1]", "d = a.F['d']", "d = [x for x in d.values() if type(x) == 'dict'][0]",
	"d = [x[0] for x in l if type(x) == 'tuple'][0]", "a.F['l'] = l", "a.F = dict(a.F)", "a.F['l'] = list(a.F['l'])", "a.G = a.F['d']",
}

func TestHistoryEndsWithTheFieldsValue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := newTester(t, "type A F={} G=None", "new A --as a", "config format json", "config records "+rapid.SampledFrom([]string{"3", "1000"}).Draw(t, "records"),
			fmt.Sprintf("eval l, d, s = [], {}, set(); a.F = {'l': l, 'd': d, 's': s, 'more': list(range(%d))}", rapid.SampledFrom([]int{0, 40}).Draw(t, "size")))
		var values []string
		for range rapid.IntRange(1, 40).Draw(t, "changes") {
			change := strings.ReplaceAll(rapid.SampledFrom(randomChanges).Draw(t, "change"), "N", fmt.Sprint(rapid.IntRange(0, 4).Draw(t, "n")))
			_ = x.try("eval " + change) // such as pop from an empty list
			before := values
			values = valuesOf(x.do("history a.F"))
			if want := valuesOf(x.do("print a.F")); len(values) > 0 && values[len(values)-1] != want[0] {
				t.Fatalf("after %s the history ends with %s, and the field holds %s", change, values[len(values)-1], want[0])
			}
			if x.target.Subject().History.ForgottenWrites() == 0 && fmt.Sprint(values[:len(before)]) != fmt.Sprint(before) {
				t.Fatalf("%s has changed the past from %v to %v", change, before, values)
			}
		}
	})
}

func valuesOf(rows string) (values []string) {
	for line := range strings.Lines(rows) {
		var row struct{ Value json.RawMessage }
		if json.Unmarshal([]byte(line), &row) == nil {
			values = append(values, string(row.Value))
		}
	}
	return values
}

func TestAliasOutlivesTheRebuildingOfTheIndex(t *testing.T) {
	x := newTester(t, "type A D={} L=[]", "new A --as a", "eval a.D['in'] = []; alias = a.D['in']", "eval def fill(): a.L = [[]]",
		"eval [fill() for _ in range(20000)]", "eval alias.append(7)")
	if got := x.do("history a.D --format json --limit 1"); !strings.Contains(got, `{"in":[7]}`) {
		t.Errorf("the history ends with %s", got)
	}
}

func TestReplayStopsWhereTheTimeLimitDid(t *testing.T) {
	x := newTester(t, "config steps 1000000000000", "config time 20", "type A n=0", "eval def bump(e): e.n += 1",
		"on A update: [0 for _ in range(1 << 60) if bump(self)]", "new A --as a", "tick", "tick", "on A update")
	want := x.do("print a.n")
	if got := x.do("tick", "goto 2", "print a.n"); !strings.HasSuffix(got, "\n"+want) {
		t.Errorf("after a replay %s, and before it %s", got, want)
	}
}

func TestConditionSeesAnEventFromGo(t *testing.T) {
	type hit struct{ Damage int }
	x := newTester(t)
	w := x.model().World()
	topic, err := engine.DefineEvent[hit](w, "Hit")
	if err != nil {
		t.Fatal(err)
	}
	m := engine.NewModule("go")
	topic.Subscribe(m, func(*engine.World, engine.Entity, hit) {})
	x.do("type A", "new A")
	w.Tools().Type("A").Tools().OnEntity(m, engine.Change, func(self engine.Entity) {
		for damage := range 5 {
			_ = topic.Publish(self, hit{damage})
		}
	})
	if err := w.Load(m); err != nil {
		t.Fatal(err)
	}
	x.do("subscribe Outer: @1.change()", "break Hit if event.Damage == 3", "publish Outer Damage=3", "expect event.Damage == 3 and event.scene == root")
	if got := x.do("continue", "breakpoints --format csv"); !strings.HasSuffix(got, ",1\n") {
		t.Errorf("it was not hit just once:\n%s", got)
	}
}
