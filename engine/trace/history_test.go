package trace_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/trace"
)

// spawning is a run in which a command creates a spawner. Its update publishes an
// event, whose handler creates a minion and posts a callback, which disposes the minion.
const spawning = `
	{"kind":"system","type":"Spawner","phase":"update","system":"spawn","number":1,"source":"m.star:1"}
	{"kind":"handler","event":"Wave","system":"on_wave","number":2,"source":"m.star:10"}
	{"kind":"callback","system":"expire","number":3,"source":"m.star:20"}
	{"kind":"command","message":"new Spawner","source":"a.et:1"}
	{"kind":"create","entity":1,"type":"Spawner"}
	{"kind":"write","entity":1,"field":"N","value":1}
	{"kind":"command","message":"tick 2","source":"a.et:2"}
	{"kind":"call","tick":1,"number":1,"entity":1}
	{"kind":"write","tick":1,"depth":1,"entity":1,"field":"N","value":2.5}
	{"kind":"publish","tick":1,"depth":1,"event":"Wave","scene":0,"source":"m.star:3"}
	{"kind":"call","tick":1,"depth":1,"number":2,"scene":0}
	{"kind":"create","tick":1,"depth":2,"entity":2,"type":"Minion","source":"m.star:11"}
	{"kind":"post","tick":1,"depth":2,"ticket":5,"source":"m.star:12"}
	{"kind":"return","tick":1,"depth":1,"ns":30}
	{"kind":"write","tick":1,"depth":1,"entity":1,"field":"N","value":"text"}
	{"kind":"return","tick":1,"ns":100}
	{"kind":"call","tick":2,"number":3,"ticket":5}
	{"kind":"dispose","tick":2,"depth":1,"entity":2,"source":"m.star:21"}
	{"kind":"error","tick":2,"message":"boom"}
`

var (
	spawner = trace.Who{Type: "Spawner", Number: 1}
	minion  = trace.Who{Type: "Minion", Number: 2}
)

func recordsAfter(h *trace.History, after int64) string {
	var records []string
	for number, e := range h.Select(trace.AllTicks(), max(after-h.Forgotten(), 0)) {
		records = append(records, strings.TrimSpace(fmt.Sprint(number, " ", e.Kind, " ", e.Subject())))
	}
	return strings.Join(records, ", ")
}

func TestAHistoryNumbersItsRecordsAndKeepsTheLast(t *testing.T) {
	h := play(t, trace.Everything, spawning).history
	want(t, "all records", recordsAfter(h, 0), "1 create Spawner, 2 call Spawner, 3 publish Wave, 4 call Wave, 5 create Minion, 6 call, 7 dispose Minion, 8 error")
	want(t, "those after 6", recordsAfter(h, 6), "7 dispose Minion, 8 error")

	h = play(t, 3, spawning).history
	want(t, "the last three", recordsAfter(h, 0), "6 call, 7 dispose Minion, 8 error")
	h.SetCapacity(2)
	h.SetCapacity(10)
	want(t, "after shrinking and growing", recordsAfter(h, 0), "7 dispose Minion, 8 error")
	want(t, "the number of the last", h.Len(), "8")
	want(t, "the forgotten", h.Forgotten(), "6")
}

func TestLastCallsPassesOverACommandThatMadeNone(t *testing.T) {
	h := play(t, trace.Everything, spawning+`
		{"kind":"command","tick":2,"message":"new A"}
		{"kind":"create","tick":2,"entity":3,"type":"A"}`).history
	want(t, "the span", h.LastCalls(), "{1 8}")
}

// chain lists a cause and those around it.
func chain(cause *trace.Cause) string {
	var causes []string
	for ; cause != nil; cause = cause.Outer {
		causes = append(causes, fmt.Sprintf("%v in tick %d", cause, cause.Tick))
	}
	return strings.Join(causes, " < ")
}

func TestLivesHaveTheirCauses(t *testing.T) {
	const spawn = "spawn (update of Spawner @1, m.star:3) in tick 1"
	h := play(t, trace.Everything, spawning+`
		{"kind":"call","tick":3,"number":1,"entity":1}
		{"kind":"command","tick":3,"depth":1,"paused":true,"message":"eval copy()","source":"a.et:3"}
		{"kind":"restore","tick":3,"depth":1,"paused":true,"entity":3,"type":"Minion","original":2}`).history
	want(t, "the spawner's birth", chain(h.Life(spawner).Birth), "`new Spawner` (a.et:1) in tick 0")
	want(t, "the spawner's death", chain(h.Life(spawner).Death), "")
	want(t, "the minion's birth", chain(h.Life(minion).Birth), "on_wave (handler of Wave, m.star:11) in tick 1 < "+spawn)
	want(t, "the minion's death", chain(h.Life(minion).Death),
		"expire (posted callback, m.star:21) in tick 2 < on_wave (handler of Wave, m.star:12) in tick 1 < "+spawn)

	copied := h.Life(trace.Who{Type: "Minion", Number: 3})
	want(t, "a birth during a pause", chain(copied.Birth), "`eval copy()` (a.et:3) in tick 3")
	want(t, "its origin", copied.Origin, "restore")
	want(t, "its original", copied.Original, "Minion @2")
}

func TestWhoCreatedWhom(t *testing.T) {
	h := play(t, trace.Everything, spawning).history
	var ancestry []trace.Who
	for life := range h.Ancestry(minion) {
		ancestry = append(ancestry, life.Entity)
	}
	want(t, "the minion's ancestry", ancestry, "[Minion @2 Spawner @1]")
	want(t, "the creators", h.CommonestCreators(), "map[Minion:on_wave Spawner:commands]")
}

// repeated fills in the numbers from 1 to count, for each # of the lines.
func repeated(count int, lines string) string {
	var text strings.Builder
	for n := 1; n <= count; n++ {
		text.WriteString(strings.ReplaceAll(lines, "#", fmt.Sprint(n)) + "\n")
	}
	return text.String()
}

func TestOnlyTheLivesOfDisposedEntitiesAreForgotten(t *testing.T) {
	h := play(t, 2, repeated(100, `{"kind":"create","entity":#,"type":"A"}`)+repeated(99, `{"kind":"dispose","entity":#}`)).history
	known := func() (numbers []int64) {
		for number := range int64(101) {
			if h.Life(trace.Who{Type: "A", Number: number}).Birth != nil {
				numbers = append(numbers, number)
			}
		}
		return numbers
	}
	want(t, "with room for two", known(), "[98 99 100]")
	h.SetCapacity(1)
	want(t, "with room for one", known(), "[99 100]")
}

func TestACallbackThatPostsItselfKeepsAShortChain(t *testing.T) {
	const calls = 200
	h := play(t, trace.Everything, `
		{"kind":"callback","system":"again","number":1}
		{"kind":"command","message":"eval again()","source":"a.et:1"}
		{"kind":"post","ticket":1}
	`+repeated(calls, `
		{"kind":"call","tick":#,"number":1,"ticket":1}
		{"kind":"post","tick":#,"depth":1,"ticket":1}`)+`
		{"kind":"create","tick":200,"depth":1,"entity":2,"type":"Minion"}`).history
	birth := h.Life(minion).Birth
	kept, skipped := 0, 0
	for cause := birth; cause.System != nil; cause = cause.Outer {
		kept++
		skipped += cause.Skipped
	}
	if kept > 40 || kept+skipped != calls {
		t.Errorf("of %d calls, %d are kept and %d skipped", calls, kept, skipped)
	}
	want(t, "the root", birth.Root(), "`eval again()` (a.et:1)")
}

func writesTo(h *trace.History, field string) (writes []string) {
	for w := range h.Writes(1, field) {
		var writer string
		if w.System != nil {
			writer = fmt.Sprintf("%s on @%d", w.System.Name, w.Writer)
		} else {
			writer = w.Command.Text
		}
		writes = append(writes, fmt.Sprintf("%d: %v by %s", w.Tick, w.Value(trace.AllValues), writer))
	}
	return writes
}

func TestWritesHaveTheirWriters(t *testing.T) {
	h := play(t, trace.Everything, spawning).history
	want(t, "all writes", writesTo(h, "N"), `[0: 1 by new Spawner 1: 2.5 by spawn on @1 1: "text" by spawn on @1]`)
	want(t, "another field", writesTo(h, "M"), "[]")

	h = play(t, 2, spawning).history
	want(t, "the last two", writesTo(h, "N"), `[1: 2.5 by spawn on @1 1: "text" by spawn on @1]`)
	want(t, "the forgotten", h.ForgottenWrites(), "1")
	want(t, "the tick of the oldest", h.OldestWrite(), "1")
}

// A large container is kept as edits, with a copy now and then.
func TestEachEditShowsTheContainerAsItWasThen(t *testing.T) {
	const edits = 100
	lines := `{"kind":"create","entity":1,"type":"A","values":[["Log",[]]]}` + "\n" +
		repeated(edits, `{"kind":"write","tick":#,"entity":1,"field":"Log","in_place":true,"edits":[{"op":"insert","path":[0],"value":[#]}]}`)
	for _, capacity := range []int{edits, 10} {
		writes := slices.Collect(play(t, capacity, lines).history.Writes(1, "Log"))
		want(t, "the number of writes", len(writes), fmt.Sprint(capacity))
		for _, w := range writes {
			var items []string
			for n := w.Tick; n > 0; n-- {
				items = append(items, fmt.Sprint(n))
			}
			want(t, fmt.Sprint("tick ", w.Tick), w.Value(trace.AllValues), "["+strings.Join(items, ", ")+"]")
		}
	}
}

func TestLargeValuesLeaveRoomForFewerWrites(t *testing.T) {
	large := "[" + strings.Repeat("0,", 500) + "0]"
	h := play(t, 10, repeated(3, `{"kind":"write","tick":#,"entity":1,"field":"Log","value":`+large+`}`)).history
	want(t, "the forgotten", h.ForgottenWrites(), "2")
	want(t, "the tick of the oldest", h.OldestWrite(), "3")
}

func costsOf(h *trace.History) (costs []string) {
	for _, c := range h.Costs() {
		costs = append(costs, fmt.Sprintf("%s: %d called, %d failed, %v;", c.System.Name, c.Calls, c.Failures, c.Time))
	}
	return costs
}

func TestCosts(t *testing.T) {
	want(t, "timed calls", costsOf(play(t, 1, spawning).history),
		"[spawn: 1 called, 0 failed, 100ns; on_wave: 1 called, 0 failed, 30ns; expire: 1 called, 1 failed, 0s;]")

	const call = `{"kind":"call","number":1}` + "\n"
	sampled := `{"kind":"callback","system":"f","number":1}` + "\n" +
		repeated(trace.TimedExactly, call+`{"kind":"return","ns":1}`) + repeated(10, call) + `{"kind":"return","ns":50}`
	want(t, "64 timed calls, and a sample of 10 more", costsOf(play(t, 1, sampled).history), "[f: 74 called, 0 failed, 564ns;]")
}
