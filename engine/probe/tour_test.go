package probe_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/etctl/etctl/engine/probe/standin"
	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
)

func TestTheTour(t *testing.T) {
	t.Parallel()
	for _, shape := range shapes {
		for _, optimized := range []bool{false, true} {
			t.Run(fmt.Sprintf("et%s optimized=%v", shape, optimized), func(t *testing.T) {
				t.Parallel()
				entry := standin.Build(t, shape, optimized)
				r := scenario(entry, "tour").record(t)
				if got, want := r.stdout.String(), plainOutput(t, entry, "tour"); got != want || r.stderr.Len() > 0 {
					t.Fatalf("under the probe the game prints\n%s%s\nand without it\n%s", got, &r.stderr, want)
				}
				if optimized {
					r.expectMissing(t, "optimized build")
				} else {
					r.expectMissing(t)
				}
				if last := r.events[len(r.events)-1]; last.Kind != trace.Exit || last.Message != "with status 0" || r.status != 0 {
					t.Errorf("the last event is %v %q, and the status %d", last.Kind, last.Message, r.status)
				}
				checkAgainstJournal(t, r)
				checkTables(t, r, shape)
				checkEntities(t, r)
				checkLines(t, r, optimized)
				checkTimes(t, r)
			})
		}
	}
}

// A journal holds each fiber's lines, with ticks counted from its first line. What is on no fiber is under 0.
type journal struct {
	lines     map[int64][]string
	firstTick map[int64]int64
}

func newJournal() journal { return journal{map[int64][]string{}, map[int64]int64{}} }

func (j journal) add(fiber, tick int64, line string) {
	// ET 8 makes a fiber's scene on another lane, and ET 6 gives a scene its first parent by a move.
	if strings.HasPrefix(line, "create ET.Scene#") || strings.HasPrefix(line, "move ET.Scene#") {
		return
	}
	if j.lines[fiber] == nil {
		j.firstTick[fiber] = tick
	}
	j.lines[fiber] = append(j.lines[fiber], fmt.Sprint(tick-j.firstTick[fiber], " ", line))
}

func printedJournal(output string) journal {
	j := newJournal()
	var fiber, tick int64
	for line := range strings.Lines(output) {
		switch verb, rest, _ := strings.Cut(strings.TrimSpace(line), " "); verb {
		case "tick":
			tick, _ = strconv.ParseInt(rest, 10, 64)
		case "fiber":
			fiber, _ = strconv.ParseInt(rest, 10, 64)
		case "error":
			j.add(fiber, tick, verb)
		case "call", "create", "restore", "move", "dispose":
			j.add(fiber, tick, verb+" "+rest)
		}
	}
	return j
}

// checkAgainstJournal wants the recording to say what the game says that it did, call for call and tick for tick.
func checkAgainstJournal(t *testing.T, r *recording) {
	names := map[trace.Who]string{{}: "-"}
	got := newJournal()
	r.unfold(t, func(e *trace.Event) {
		var fiber int64
		if e.Lane.Fiber {
			fiber = int64(e.Lane.ID)
		}
		if e.Kind == trace.Create || e.Kind == trace.Restore {
			names[e.Entity] = fmt.Sprintf("%s#%d", e.Entity.Type, e.Birth.ID)
		}
		switch e.Kind {
		case trace.Call:
			got.add(fiber, e.Tick, fmt.Sprintf("call %s %s", e.System.Name, names[e.Concerned()]))
		case trace.Error:
			got.add(fiber, e.Tick, "error")
		case trace.Create, trace.Restore, trace.Move, trace.Dispose:
			got.add(fiber, e.Tick, fmt.Sprintf("%v %s", e.Kind, names[e.Entity]))
		}
	})
	want := printedJournal(r.stdout.String())
	if len(got.lines) != len(want.lines) {
		t.Errorf("the fibers are %v, want %v", slices.Sorted(maps.Keys(got.lines)), slices.Sorted(maps.Keys(want.lines)))
	}
	for fiber, printed := range want.lines {
		recorded := got.lines[fiber]
		same := 0
		for same < min(len(recorded), len(printed)) && recorded[same] == printed[same] {
			same++
		}
		if same < max(len(recorded), len(printed)) {
			t.Errorf("after %d lines, fiber %d is recorded as %q, but printed %q",
				same, fiber, recorded[same:min(same+3, len(recorded))], printed[same:min(same+3, len(printed))])
		}
	}
	if len(r.all(trace.Same)) == 0 || len(r.all(trace.Repeat)) == 0 {
		t.Error("nothing is folded")
	}
}

func checkTables(t *testing.T, r *recording, shape string) {
	builds := 0
	var types map[string]*trace.Type
	var installed []*trace.System
	byNumber := map[int]*trace.System{}
	for _, e := range r.events {
		switch e.Kind {
		case trace.TablesReplaced:
			builds++
			types, installed = map[string]*trace.Type{}, nil
			if want := (trace.Rules{Profile: "et" + shape, ChildrenByID: shape == standin.ET8, Checked: true}); *e.Rules != want {
				t.Errorf("the rules are %+v, want %+v", e.Rules, want)
			}
		case trace.TypeDefined:
			types[e.Type.Name] = e.Type
		case trace.SystemInstalled:
			installed = append(installed, e.Installed)
			if byNumber[e.Installed.Number] != nil || e.Installed.Number <= 0 {
				t.Errorf("%s has the number %d", e.Installed.Name, e.Installed.Number)
			}
			byNumber[e.Installed.Number] = e.Installed
		case trace.Call:
			if e.System.IsOfType() != (e.Detail == nil) {
				t.Errorf("the call of %s has the detail %v", e.System.Name, e.Detail)
			}
			if (e.System.IsOfType() || e.System.Phase == trace.Handler) && !slices.Contains(installed, e.System) {
				t.Errorf("%s is called, but is not in the tables", e.System.Name)
			}
		}
	}
	// ET 6 first builds them without Hotfix.
	if want := map[string]int{"6": 3, "7": 2, "8": 2}[shape]; builds != want {
		t.Errorf("the tables were built %d times, want %d", builds, want)
	}
	if item := types["ET.Item"]; item == nil || item.Base != "ET.Entity" || !item.Has("ET.IAwake<System.Int32>") {
		t.Errorf("the type Item is %+v", item)
	}

	var rows []string
	for _, s := range installed {
		rows = append(rows, strings.TrimSpace(fmt.Sprintf("%v %s %s %s%s", s.Phase, s.Subject, s.Name, s.SceneKind, s.Key)))
	}
	wanted := []string{"think ET.Unit ET.UnitThinkSystem", "late_update ET.Buffs ET.BuffsLateUpdateSystem"}
	if shape == standin.ET6 {
		wanted = append(wanted, "event ET.Hurt ET.HurtHandler")
	} else {
		wanted = append(wanted, "event ET.Hurt ET.HurtHandler Map", "timer ET.TimerCallback ET.RegenerateTimer 1", "invoke ET.GetPrice ET.PriceInvoker 0")
	}
	for _, row := range wanted {
		if !slices.Contains(rows, row) {
			t.Errorf("%q is not among the tables' rows:\n%s", row, strings.Join(rows, "\n"))
		}
	}
}

func checkEntities(t *testing.T, r *recording) {
	parents, disposed := map[trace.Who]trace.Who{}, map[trace.Who]bool{}
	reused, takenAlong, scenes := 0, 0, 0
	for _, e := range r.events {
		switch e.Kind {
		case trace.Create, trace.Restore:
			if e.Entity.Number != int64(len(parents)+1) || e.Birth.InstanceID == 0 {
				t.Errorf("entity %d is %v, %+v", len(parents)+1, e.Entity, e.Birth)
			}
			parents[e.Entity] = e.Other
			if e.Birth.SceneKind != "" {
				scenes++
			}
			if e.Birth.Reused {
				reused++
				if !e.Birth.Pooled || !disposed[e.Birth.PreviousLife] {
					t.Errorf("%v is reused: %+v", e.Entity, e.Birth)
				}
			}
		case trace.Move:
			parents[e.Entity] = e.Other
		case trace.Dispose:
			disposed[e.Entity] = true
			if !e.Other.IsNobody() {
				takenAlong++
			}
			if parent := parents[e.Entity]; disposed[parent] && e.Other != parent || !disposed[parent] && !e.Other.IsNobody() {
				t.Errorf("%v, under %v, is disposed with %v", e.Entity, parent, e.Other)
			}
		}
	}
	if reused == 0 || takenAlong == 0 || scenes < 3 {
		t.Errorf("%d entities are reused, %d are disposed with their parent, and %d are scenes", reused, takenAlong, scenes)
	}
}

// checkLines reads the lines that events name, and wants them to do such a thing.
func checkLines(t *testing.T, r *recording, optimized bool) {
	words := map[trace.Kind][]string{
		trace.Create: {"Add", "new", "Create"}, trace.Restore: {"Add"}, trace.Move: {"Add", "new", "Create"},
		trace.Dispose: {"Dispose", "Remove"}, trace.Publish: {"Publish"}, trace.Error: {"throw", "Error"},
	}
	for _, e := range r.events {
		if e.Kind == trace.SystemInstalled && (e.Installed.Source.Line == 0 || strings.HasSuffix(e.Installed.Source.File, ".g.cs")) {
			t.Errorf("%s is said to be at %q", e.Installed.Name, e.Installed.Source)
		}
		if words[e.Kind] == nil || optimized && e.Kind == trace.Error && !e.Failure.Logged {
			continue
		}
		line := lineAt(t, e.At)
		if e.By == "" || !slices.ContainsFunc(words[e.Kind], func(word string) bool { return strings.Contains(line, word) }) {
			t.Errorf("%v %v is put down to %q at %v: %s", e.Kind, e.Entity, e.By, e.At, line)
		}
	}
}

func lineAt(t *testing.T, place source.Place) string {
	if place.Line == 0 {
		return ""
	}
	content, err := os.ReadFile(place.File)
	check(t, err)
	return strings.Split(string(content), "\n")[place.Line-1]
}

// checkTimes relies on the tour's being too short for any system to be sampled.
func checkTimes(t *testing.T, r *recording) {
	untimed := map[*trace.System]int64{}
	r.unfold(t, func(e *trace.Event) {
		if e.Kind == trace.Call {
			untimed[e.System]++
		}
	})
	for _, e := range r.all(trace.Time) {
		untimed[e.System] -= e.Timing.Calls
		if !e.Timing.First {
			t.Errorf("%s was sampled", e.System.Name)
		}
	}
	for system, calls := range untimed {
		if calls != 0 {
			t.Errorf("%d calls of %s were not timed", calls, system.Name)
		}
	}
}

func TestABusyFrameStaysFolded(t *testing.T) {
	t.Parallel()
	const units = 10_000
	for _, shape := range []string{standin.ET6, standin.ET8} {
		t.Run("et"+shape, func(t *testing.T) {
			t.Parallel()
			r := scenario(standin.Build(t, shape, true), "frame", "1").record(t)
			var gone []bool
			lateUpdates := map[int64]int{}
			var moves int64
			r.unfold(t, func(e *trace.Event) {
				switch {
				case e.Kind == trace.Create:
					gone = append(gone, make([]bool, max(0, int(e.Entity.Number)+1-len(gone)))...)
				case e.Kind == trace.Dispose:
					gone[e.Entity.Number] = true
				case e.Kind == trace.Call && e.Depth == 0 && gone[e.Entity.Number]:
					t.Fatalf("in tick %d, %s is called on the disposed %v", e.Tick, e.System.Name, e.Entity)
				case e.Kind == trace.Call && e.System.Phase == trace.LateUpdate:
					lateUpdates[e.Tick]++
				case e.Kind == trace.Call && e.System.Name == "ET.MoveUpdateSystem":
					moves++
				}
			})
			for tick, calls := range lateUpdates {
				if calls != units {
					t.Errorf("tick %d has %d late updates", tick, calls)
				}
			}
			// A tick has 30,000 outermost calls, and about 4,000 other things happen in it.
			if ticks := len(lateUpdates); ticks < 100 || len(r.events) > 6000*ticks {
				t.Errorf("%d ticks took %d events", ticks, len(r.events))
			}

			timed := map[bool]int64{}
			for _, e := range r.all(trace.Time) {
				if e.System.Name == "ET.MoveUpdateSystem" {
					timed[e.Timing.First] += e.Timing.Calls
				}
			}
			if timed[true] != trace.TimedExactly || timed[false] != (moves-trace.TimedExactly)/trace.SampleStride {
				t.Errorf("of %d calls, the first %d were timed, and then %d", moves, timed[true], timed[false])
			}
		})
	}
}
