package repl

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// randomEdits change bag.D, or only seem to. None can fail, and none changes it more than once.
var randomEdits = []string{
	`bag.D["n"] = 0`, `bag.D["n"] = 1`, `bag.D["other"] = now()`, `bag.D.pop("n", 0)`, `bag.D.setdefault("n", 2)`, `bag.D.update(n = 1)`,
	`bag.D["list"].append(1)`, `bag.D["list"][0] = 1`, `bag.D["list"][0] = 2`, `bag.D["list"].insert(0, 2)`, `bag.D["list"] = [1]`, `bag.D["list"] += []`,
	`bag.D["set"].add(1)`, `bag.D["set"].discard(1)`, `bag.D = dict(bag.D)`, `bag.D = {"list": [1], "set": set()}`, `other.D = bag.D`, `other.D["n"] = 3`,
}

func TestAWatchStopsForExactlyTheChangesThatCallsMake(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := newTester(t, `type Bag D={}`, "type Unit", "new Bag --as bag", "new Bag --as other", "new Unit", `eval bag.D = {"list": [1], "set": set()}`)
		keys := rapid.SampledFrom([]string{"", `["n"]`, `["list"]`, `["set"]`}).Draw(t, "keys")
		x.do("watch bag.D" + keys)
		see := "print bag.D" + strings.NewReplacer("[", ".get(", "]", ")").Replace(keys)
		for range 12 {
			edit := rapid.SampledFrom(randomEdits).Draw(t, "edit")
			if rapid.Bool().Draw(t, "by a command") {
				x.do("eval " + edit)
				continue
			}
			before := x.do(see)
			x.do("on Unit update: "+edit, "tick")
			stopped := x.target.Paused()
			x.do("finish")
			if after := x.do(see); stopped != (after != before) {
				t.Fatalf("from %s to %s, stopped is %v", before, after, stopped)
			}
		}
	})
}

// BenchmarkWatch has as many units as its containers have items, and no watch or condition of it ever stops.
// The time for each unit should not grow with their number.
func BenchmarkWatch(b *testing.B) {
	for _, c := range []struct{ name, update, point string }{
		{"List", "self.n += 1", "watch bag.L"},
		{"ListRewritten", "bag.L[self.n] = self.n", "watch bag.L"},
		{"OtherEntries", "bag.D[1] += 1", "watch bag.D[0]"},
		{"EntryRewritten", "bag.D[0] = 0", "watch bag.D[0]"},
		{"Condition", "self.n += 1", "break Unit if bag.L[0] + bag.D[0] > 0"},
	} {
		for _, units := range []int{1000, 10_000} {
			setup := []string{
				"type Bag L=[] D={}", "type Unit n=0", "new Bag --as bag", "on Unit update: " + c.update, fmt.Sprint("new Unit --count ", units),
				fmt.Sprintf("eval bag.L = list(range(%d)); bag.D = {i: i for i in bag.L}", units),
			}
			perUnit := func(b *testing.B, x *tester, lines ...string) {
				x.do(c.point)
				for b.Loop() {
					x.do(lines...)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*units), "ns/unit")
			}
			b.Run(fmt.Sprint(c.name, "/live/", units), func(b *testing.B) { perUnit(b, newTester(b, setup...), "tick") })
			b.Run(fmt.Sprint(c.name, "/trace/", units), func(b *testing.B) {
				path := filepath.Join(b.TempDir(), "run.jsonl")
				newTracingTester(b, path, slices.Concat(setup, []string{"tick"})...)
				perUnit(b, openTester(b, path), "goto 0", "tick")
			})
		}
	}
}
