package cmd_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

func openRecording(name string, lines ...string) outcome {
	return etctl("testdata/recordings", each([]string{"open", name + ".jsonl.gz"}, lines...)...)
}

func TestRecordingsOfRealServersOpenWhole(t *testing.T) {
	for name, want := range map[string]struct{ calls, alive, systems int }{
		"et6-demo": {42_408, 225, 93},
		"et8-demo": {719_509, 226, 87},
		"et8-hang": {185_974, 90, 96},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rows := func(line string) string { return openRecording(name, line+" --format json").want(t, 0).stdout }
			calls := 0
			for line := range strings.Lines(rows("stats")) {
				var row struct{ Calls int }
				must(0, json.Unmarshal([]byte(line), &row))
				calls += row.Calls
			}
			alive, systems := strings.Count(rows("entities"), "\n")-1, strings.Count(rows("systems"), "\n") // root is not the game's
			if calls != want.calls || alive != want.alive || systems != want.systems {
				t.Errorf("it has %d calls, %d live entities and %d systems, and should have %v", calls, alive, systems, want)
			}
		})
	}
}

func TestAHangOpensInItsFiber(t *testing.T) {
	t.Parallel()
	opened := openRecording("et8-hang", "hazards", "back", "show ET.Scene[1]/Driver").want(t, 0,
		"hazard stall (tick 86 of fiber -1)", "It is in DriverUpdate (update of Driver @90)", "paused in tick 86 of fiber -1 before update of Driver @90", "ET.Driver")
	if strings.Contains(opened.stdout, "--queue") {
		t.Errorf("the advice is for a model:\n%v", opened)
	}
}

func TestABreakpointTakesAGamesSystemAsItsSourceNamesIt(t *testing.T) {
	t.Parallel()
	const class = "TimerComponentSystem+ET_TimerComponent_UpdateSystem"
	for _, name := range []string{class, "ET_TimerComponent_UpdateSystem", "TimerComponentSystem.Update", "ET.TimerComponentSystem.Update"} {
		openRecording("et8-hang", "goto start", "break "+name+" if self.instance > 0", "continue").want(t, 0, "calls of "+class+" if", "before update of TimerComponent")
	}
	openRecording("et8-hang", "break TimerComponentSystem.Updat").want(t, 1, `did you mean "TimerComponentSystem.Update"`)
}

func TestAnExportHasATrackForEachFiber(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "run.json")
	openRecording("et8-demo", "export "+path).want(t, 0, "exported to")
	var exported struct {
		TraceEvents []struct {
			Ph, Name string
			Tid      int
			Args     struct{ Name string }
		}
	}
	must(0, json.Unmarshal([]byte(read(path)), &exported))
	tracks, open := map[string]bool{}, map[int]int{}
	for _, e := range exported.TraceEvents {
		switch {
		case e.Name == "thread_name":
			tracks[e.Args.Name] = true
		case e.Ph == "B":
			open[e.Tid]++
		case e.Ph == "E":
			open[e.Tid]--
		}
	}
	if len(tracks) != 17 || !tracks["fiber 6"] || !tracks["thread 1"] {
		t.Errorf("the tracks are %v", tracks)
	}
	for track, spans := range open {
		if spans != 0 {
			t.Errorf("track %d leaves %d spans open", track, spans)
		}
	}
}

func TestAFiberCanBeChosenByItsScene(t *testing.T) {
	t.Parallel()
	openRecording("et8-robot", "fibers realm", "trace --tick 9021 --kind error").want(t, 0, "now count in fiber 1", "these are the ticks of fiber 1")
	openRecording("et8-robot", "fibers Gate").want(t, 1, "choose fiber 2 or fiber 3")
}
