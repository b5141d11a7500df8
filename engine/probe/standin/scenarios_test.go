package standin

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

// forEachShape runs a test on the Debug build of each game.
func forEachShape(t *testing.T, test func(t *testing.T, shape, entryDLL string)) {
	for _, shape := range []string{ET6, ET7, ET8} {
		t.Run(shape, func(t *testing.T) {
			t.Parallel()
			test(t, shape, Build(t, shape, false))
		})
	}
}

// A game is a running stand-in. It is killed when its test ends.
type game struct {
	t      *testing.T
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *bufio.Reader
	stderr bytes.Buffer
}

func start(t *testing.T, entryDLL string, args ...string) *game {
	t.Helper()
	return startCommand(t, filepath.Dir(entryDLL), Dotnet(t), append([]string{"exec", entryDLL}, args...)...)
}

func startCommand(t *testing.T, dir, name string, args ...string) *game {
	t.Helper()
	ctx, kill := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(kill)
	g := &game{t: t, cmd: exec.CommandContext(ctx, name, args...)}
	g.cmd.Dir = dir
	// A killed runtime would leave its diagnostic sockets in the temporary folder.
	g.cmd.Env = append(Env(), "DOTNET_EnableDiagnostics=0")
	g.cmd.Stderr = &g.stderr
	stdin, err := g.cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	stdout, err := g.cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	g.stdin, g.stdout = stdin, bufio.NewReader(stdout)
	if err := g.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = g.cmd.Wait() }) // The context has ended by now, which kills the game.
	return g
}

func (g *game) send(line string) {
	g.t.Helper()
	if _, err := io.WriteString(g.stdin, line+"\n"); err != nil {
		g.t.Fatal(err)
	}
}

func (g *game) expect(want string) {
	g.t.Helper()
	line, err := g.stdout.ReadString('\n')
	if strings.TrimRight(line, "\r\n") != want {
		g.t.Fatalf("the game printed %q (%v), want %q", line, err, want)
	}
}

// finish returns the rest of the output, and the exit status.
func (g *game) finish() (output string, status int) {
	g.t.Helper()
	rest, err := io.ReadAll(g.stdout)
	if err != nil {
		g.t.Fatal(err)
	}
	_ = g.cmd.Wait() // The status says how it ended.
	return strings.ReplaceAll(string(rest), "\r\n", "\n"), g.cmd.ProcessState.ExitCode()
}

// succeed returns the rest of the output of a game that must end well.
func (g *game) succeed() string {
	g.t.Helper()
	output, status := g.finish()
	if status != 0 || g.stderr.Len() > 0 {
		g.t.Fatalf("the game ended with %d:\n%s%s", status, output, &g.stderr)
	}
	return output
}

// expectNoEnd checks that the game neither prints nor ends, for much longer than 20 ticks take.
func (g *game) expectNoEnd() {
	g.t.Helper()
	timer := time.AfterFunc(500*time.Millisecond, func() { _ = g.cmd.Process.Kill() })
	output, status := g.finish()
	if timer.Stop() || output != "" {
		g.t.Fatalf("the game printed %q and ended with %d\n%s", output, status, &g.stderr)
	}
}

// The tour's lines, in order, by how they begin.
var tourLandmarks = []string{
	"create ET.Scene#",
	"call ET.UnitAwakeSystem ET.Unit#",
	"move ET.Item#",
	"move ET.Client.Marker#",
	"call ET.MoveUpdateSystem",
	"call ET.BuffsLateUpdateSystem",
	"note reused",
	"call ET.UnitThinkSystem",
	"call ET.AttackRequestHandler ET.Session#",
	"call ET.AttackOrderHandler ET.Unit#",
	"call ET.HurtHandler",
	"call ET.RegenerateTimer ET.Unit#",
	"call ET.RestHandler",
	"tick",
	"note rested",
	"note frame finished",
	"error System.InvalidOperationException: the trap is sprung at Tour.cs:",
	"error the bag is full",
	"error unit ",
	"call ET.Client.MarkerAwakeSystem",
	"call ET.Server.MarkerAwakeSystem",
	"restore ET.Unit#900",
	"restore ET.Item#901",
	"call ET.UnitDeserializeSystem ET.Unit#900",
	"note reload",
	"call ET.HurtHandler",
	"call ET.RegenerateTimer ET.Unit#900",
	"call ET.RegenerateTimer ET.Unit#900",
	"dispose ET.Unit#900",
	"call ET.UnitDestroySystem ET.Unit#900",
}

var shapeLandmarks = map[string][]string{
	ET6: {"call ET.AppStartHandler", "create ET.TimerAction#", "call ET.AnnouncementHandler", "call ET.GuideLoadSystem"},
	ET7: {"call ET.EntryHandler", "call ET.PriceInvoker", "call ET.GuideLoadSystem"},
	ET8: {
		"fiber -1", "call ET.MapFiberInit", "fiber 1", "fiber 2", "call ET.PriceInvoker",
		"call ET.ReplicaSystem+ET_Replica_LSUpdateSystem", "call ET.ReplicaLSRollbackSystem", "error the fiber's own log",
	},
}

func checkLandmarks(t *testing.T, output string, landmarks []string) {
	t.Helper()
	lines := strings.Split(output, "\n")
	for _, landmark := range landmarks {
		i := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, landmark) })
		if i < 0 {
			t.Fatalf("%q is missing or out of order in:\n%s", landmark, output)
		}
		lines = lines[i+1:]
	}
}

func TestTour(t *testing.T) {
	forEachShape(t, func(t *testing.T, shape, entryDLL string) {
		output := start(t, entryDLL, "tour").succeed()
		checkLandmarks(t, output, tourLandmarks)
		checkLandmarks(t, output, shapeLandmarks[shape])
		wantErrors := 3
		if shape == ET8 {
			wantErrors = 4
		}
		if got := strings.Count(output, "\nerror "); got != wantErrors {
			t.Errorf("the tour logged %d errors, want %d:\n%s", got, wantErrors, output)
		}
		if got := startCommand(t, filepath.Dir(entryDLL), Apphost(entryDLL), "tour").succeed(); got != output {
			t.Errorf("the apphost's tour differs:\n%s", got)
		}
		if got := start(t, Build(t, shape, true), "tour").succeed(); got != output {
			t.Errorf("the optimized tour differs:\n%s", got)
		}
	})
}

func TestEntryDoesNotReferenceHotfix(t *testing.T) {
	forEachShape(t, func(t *testing.T, _, entryDLL string) {
		deps, err := os.ReadFile(strings.TrimSuffix(entryDLL, ".dll") + ".deps.json")
		if err != nil || bytes.Contains(deps, []byte("Hotfix")) {
			t.Errorf("deps.json (%v):\n%s", err, deps)
		}
	})
}

func TestConsole(t *testing.T) {
	forEachShape(t, func(t *testing.T, _, entryDLL string) {
		g := start(t, entryDLL, "console")
		g.expect("ready")
		g.send("hello there")
		g.expect("echo hello there")
		// Windows cannot send Ctrl-C to one process, and a background job's children ignore it.
		if runtime.GOOS != "windows" && !signal.Ignored(os.Interrupt) {
			if err := g.cmd.Process.Signal(os.Interrupt); err != nil {
				t.Fatal(err)
			}
			g.expect("interrupted")
		}
		g.send("quit 7")
		if output, status := g.finish(); output != "" || status != 7 {
			t.Errorf("after quit 7 the game printed %q and ended with %d", output, status)
		}
	})
}

func TestIdleAndHangNeverEnd(t *testing.T) {
	forEachShape(t, func(t *testing.T, _, entryDLL string) {
		for scenario, line := range map[string]string{"idle": "ready", "hang": "begin hang"} {
			g := start(t, entryDLL, scenario)
			g.expect(line)
			g.expectNoEnd()
		}
	})
}

func TestRunawayIsEndlessOnlyIn6(t *testing.T) {
	forEachShape(t, func(t *testing.T, shape, entryDLL string) {
		g := start(t, entryDLL, "runaway")
		g.expect("begin runaway")
		if shape == ET6 {
			g.expectNoEnd()
			return
		}
		g.expect("survived")
		g.succeed()
	})
}

func TestOverflows(t *testing.T) {
	forEachShape(t, func(t *testing.T, _, entryDLL string) {
		for scenario, frame := range map[string]string{"overflow": "PongHandler", "overflow-inside": "Descend"} {
			g := start(t, entryDLL, scenario)
			g.expect("begin " + scenario)
			_, status := g.finish()
			report := g.stderr.String()
			if status == 0 || !strings.Contains(report, "Stack overflow") || !strings.Contains(report, frame) {
				t.Errorf("%s ended with %d:\n%.2000s", scenario, status, report)
			}
		}
	})
}

func TestMeters(t *testing.T) {
	forEachShape(t, func(t *testing.T, shape, _ string) {
		for scenario, unit := range map[string]string{"frame": "unit", "churn": "create", "bursts": "create"} {
			output := start(t, Build(t, shape, true), scenario, "3").succeed()
			if !regexp.MustCompile(`^[1-9]\d*\.\d ns/` + unit + "\n$").MatchString(output) {
				t.Errorf("%s printed %q", scenario, output)
			}
		}
	})
}

func TestBadArguments(t *testing.T) {
	entryDLL := Build(t, ET7, false)
	for _, args := range [][]string{{}, {"stroll"}, {"frame", "0"}, {"frame", "many"}} {
		g := start(t, entryDLL, args...)
		if _, status := g.finish(); status != 2 || !strings.HasPrefix(g.stderr.String(), "usage:") {
			t.Errorf("%q ended with %d: %s", args, status, &g.stderr)
		}
	}
}

func TestPlain(t *testing.T) {
	if output := start(t, Build(t, Plain, false)).succeed(); output != "no game here\n" {
		t.Errorf("the plain program printed %q", output)
	}
}
