package probe_test

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etctl/etctl/engine/probe"
	"github.com/etctl/etctl/engine/probe/standin"
	"github.com/etctl/etctl/engine/trace"
)

const shortStall = 300 * time.Millisecond

func TestAHangIsReportedWhileItLasts(t *testing.T) {
	t.Parallel()
	for _, shape := range shapes {
		t.Run("et"+shape, func(t *testing.T) {
			t.Parallel()
			p := scenario(standin.Build(t, shape, false), "hang")
			p.StallAfter = shortStall
			var stall trace.Event
			p.watch = func(game *probe.Game, e *trace.Event) {
				// On a busy machine, start-up can stall too.
				if e.Kind == trace.Stall && len(e.Hang.Open) == 1 && e.Hang.Open[0].System.Name == "ET.FaultUpdateSystem" {
					stall = *e
					stall.Detail = new(*e.Detail)
					_ = game.Signal(os.Kill)
				}
			}
			r := p.record(t)
			if stall.Kind != trace.Stall {
				t.Fatalf("no stall names the system; the others are %v", r.all(trace.Stall))
			}
			if stall.Pass != trace.Update || stall.Hang.Busy || stall.Elapsed < shortStall || stall.Depth != 1 ||
				stall.Hang.Open[0].Entity.Type != "ET.Fault" || stall.Lane.Fiber != (shape == standin.ET8) {
				t.Errorf("the stall is %+v, %+v, %+v", stall, stall.Detail, stall.Hang)
			}
			var last trace.Event
			r.unfold(t, func(e *trace.Event) {
				if e.Kind == trace.Call && e.Lane == stall.Lane {
					last = *e
				}
			})
			if last.System != stall.System || last.Tick != stall.Tick {
				t.Errorf("the last call is of %s in tick %d", last.System.Name, last.Tick)
			}
			if ending := r.only(t, trace.Exit).Message; runtime.GOOS != "windows" && (ending != "by SIGKILL" || r.status != 137) {
				t.Errorf("it ended %s, which gave %d", ending, r.status)
			}
		})
	}
}

func TestARunawayIsCut(t *testing.T) {
	t.Parallel()
	p := scenario(standin.Build(t, standin.ET6, false), "runaway")
	p.StallAfter = shortStall
	cut, stalled := int64(-1), int64(-2)
	p.watch = func(game *probe.Game, e *trace.Event) {
		switch e.Kind {
		case trace.Cut:
			cut = e.Tick
		case trace.Stall:
			stalled = e.Tick
		}
		if cut == stalled {
			_ = game.Signal(os.Kill)
		}
	}
	r := p.record(t)
	events, wasCut := 0, false
	for _, e := range r.events {
		if e.Tick != cut {
			continue
		}
		if wasCut && e.Kind != trace.Stall {
			t.Fatalf("a %v comes after the cut", e.Kind)
		}
		events++
		wasCut = wasCut || e.Kind == trace.Cut
	}
	if !wasCut || events < 100_000 || events > 1_000_010 {
		t.Errorf("the tick has %d events, and was cut: %v", events, wasCut)
	}
}

func TestAStackOverflow(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		shape, scenario string
		repeats         []string
		laneIsKnown     bool
	}{
		{standin.ET6, "overflow", []string{"ET.PingHandler", "ET.PongHandler"}, true},
		{standin.ET8, "overflow", []string{"ET.PingHandler", "ET.PongHandler"}, true},
		{standin.ET7, "overflow-inside", []string{"ET.FaultUpdateSystem.Descend"}, false},
	} {
		t.Run("et"+c.shape+" "+c.scenario, func(t *testing.T) {
			t.Parallel()
			r := scenario(standin.Build(t, c.shape, false), c.scenario).record(t)
			overflow := r.only(t, trace.Overflow)
			methods := strings.Join(overflow.Failure.Backtrace, "\n")
			for _, method := range c.repeats {
				if !strings.Contains(methods, method) || strings.Contains(methods, "Main") || len(overflow.Failure.Backtrace) > 40 {
					t.Errorf("want %s, and only the cycle, in\n%s", method, methods)
				}
			}
			if known := overflow.Lane != (trace.Lane{}); known != c.laneIsKnown || known && overflow.Depth < 100 {
				t.Errorf("it is on %v, at depth %d", overflow.Lane, overflow.Depth)
			}
			if !strings.Contains(r.stderr.String(), "Stack overflow") || r.status == 0 {
				t.Errorf("the status is %d, and standard error begins %.200q", r.status, &r.stderr)
			}
		})
	}
}

// converse gives a plan pipes, and runs talk on their other ends.
func converse(t *testing.T, p *plan, talk func(typed io.Writer, expect func(line string))) {
	gameIn, typed, err := os.Pipe()
	check(t, err)
	printed, gameOut := io.Pipe()
	p.Stdin, p.Stdout = gameIn, gameOut
	done := make(chan struct{})
	go func() {
		defer close(done)
		lines := bufio.NewScanner(printed)
		talk(typed, func(want string) {
			if !lines.Scan() || lines.Text() != want {
				t.Errorf("the game printed %q, want %q", lines.Text(), want)
			}
		})
		_, _ = io.Copy(io.Discard, printed)
	}()
	t.Cleanup(func() {
		gameIn.Close()
		typed.Close()
		_ = gameOut.Close()
		<-done
	})
}

func TestTheConsoleWorksAndNothingIsLeft(t *testing.T) {
	t.Parallel()
	entry := privateCopy(t, standin.Build(t, standin.ET7, false))
	pattern := filepath.Join(filepath.Dir(entry), "*")
	before, _ := filepath.Glob(pattern)
	p := scenario(entry, "console")
	p.Command = []string{filepath.Base(standin.Apphost(entry)), "console"}
	started := make(chan *probe.Game, 1)
	p.watch = func(game *probe.Game, _ *trace.Event) {
		select {
		case started <- game:
		default:
		}
	}
	converse(t, &p, func(typed io.Writer, expect func(string)) {
		expect("ready")
		// So a kill of etctl cannot leave anything either.
		if now, _ := filepath.Glob(pattern); !slices.Equal(now, before) {
			t.Errorf("while the game runs, its folder holds %q", now)
		}
		_, _ = io.WriteString(typed, "hello\n")
		expect("echo hello")
		if runtime.GOOS != "windows" {
			_ = (<-started).Signal(os.Interrupt)
			expect("interrupted")
		}
		_, _ = io.WriteString(typed, "quit 7\n")
	})
	r := p.record(t)
	r.expectMissing(t)
	if ending := r.only(t, trace.Exit).Message; ending != "with status 7" || r.status != 7 {
		t.Errorf("it ended %s, which gave %d", ending, r.status)
	}
}

func TestAnInterruptLosesNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot be sent an interrupt here")
	}
	t.Parallel()
	p := scenario(standin.Build(t, standin.ET7, false), "idle")
	p.watch = func(game *probe.Game, e *trace.Event) {
		if e.Kind == trace.Call && e.System.Name == "ET.MoveUpdateSystem" {
			_ = game.Signal(os.Interrupt)
		}
	}
	r := p.record(t)
	if ending := r.only(t, trace.Exit).Message; ending != "by SIGINT" || len(r.all(trace.Time)) == 0 {
		t.Errorf("it ended %s, with %d times", ending, len(r.all(trace.Time)))
	}
}

func TestTheGameGoesOnIfNobodyReads(t *testing.T) {
	t.Parallel()
	p := scenario(standin.Build(t, standin.ET7, false), "churn")
	finished := make(chan struct{})
	p.Stdout = writerFunc(func([]byte) {
		select {
		case <-finished:
		default:
			close(finished)
		}
	})
	p.watch = func(*probe.Game, *trace.Event) { <-finished }
	r := p.record(t)
	r.expectMissing(t, "let the game go on")
	if r.status != 0 || len(r.all(trace.Create)) < 1000 {
		t.Errorf("the status is %d, after %d creations", r.status, len(r.all(trace.Create)))
	}
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}

func TestWhatIsMissingIsSaid(t *testing.T) {
	t.Parallel()
	// rename changes a name in some of the assemblies, as a fork might have.
	rename := func(files, old, renamed string) func(*testing.T, string) {
		return func(t *testing.T, folder string) {
			assemblies, _ := filepath.Glob(filepath.Join(folder, files))
			for _, path := range assemblies {
				content, err := os.ReadFile(path)
				check(t, err)
				check(t, os.WriteFile(path, bytes.ReplaceAll(content, []byte(old+"\x00"), []byte(renamed+"\x00")), 0o600))
			}
		}
	}
	remove := func(name string) func(*testing.T, string) {
		return func(t *testing.T, folder string) { check(t, os.Remove(filepath.Join(folder, name))) }
	}
	for _, c := range []struct {
		name    string
		change  func(t *testing.T, folder string)
		missing []string
	}{
		{"a renamed method", rename("*.dll", "set_IsRegister", "set_IsEnlisted"), []string{"did not find Entity.IsRegister's setter, so all entities"}},
		{"a renamed table", rename("*.dll", "allEvents", "anyEvents"), []string{"table allEvents was not found"}},
		{"a renamed field", rename("*.dll", "<InstanceId>k__BackingField", "<InstanceNo>k__BackingField"), []string{"probe has failed"}},
		{"a loader in an odd format", rename("Loader.dll", "#~", "#-"), []string{"Loader could not be rewritten", "Hotfix was loaded in a way"}},
		{"a core in an odd format", rename("Core.dll", "#~", "#-"), []string{"holds ET's core"}},
		{"no symbols", remove("Model.pdb"), []string{"Model has no portable PDB"}},
		{"no deps file", remove("App.deps.json"), nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			entry := privateCopy(t, standin.Build(t, standin.ET7, false))
			c.change(t, filepath.Dir(entry))
			r := scenario(entry, "tour").record(t)
			r.expectMissing(t, c.missing...)
			if r.status != 0 || r.stdout.String() != plainOutput(t, entry, "tour") {
				t.Errorf("the game ended with %d, after this output:\n%s%s", r.status, &r.stdout, &r.stderr)
			}
		})
	}
	t.Run("no game", func(t *testing.T) {
		t.Parallel()
		scenario(standin.Build(t, standin.Plain, false)).record(t).expectMissing(t, "not an ET game")
	})
}

func TestAReadOnlyFolder(t *testing.T) {
	t.Parallel()
	entry := privateCopy(t, standin.Build(t, standin.Plain, false))
	folder := filepath.Dir(entry)
	check(t, os.Chmod(folder, 0o500))
	t.Cleanup(func() { _ = os.Chmod(folder, 0o700) })
	if os.WriteFile(filepath.Join(folder, "trial"), nil, 0o600) == nil {
		t.Skip("this user can write in a read-only folder")
	}
	if _, err := probe.Start(t.Context(), scenario(entry).Options); err == nil || !strings.Contains(err.Error(), "only from a writable folder") {
		t.Errorf("the error is %v", err)
	}
}
