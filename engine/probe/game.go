// Package probe starts an unmodified ET game under an embedded C# probe, and turns
// what the probe reports into events. docs/probe.md says how the two work together.
package probe

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/etctl/etctl/engine/trace"
)

// DefaultStallAfter is used if [Options] give no time.
const DefaultStallAfter = 3 * time.Second

const (
	// The wait between reads doubles while little comes. The shortest is too short for a game to fill the ring.
	// There is none while etctl is behind, as the game may then be waiting for room.
	shortestWait = time.Millisecond
	longestWait  = 8 * time.Millisecond
	// outputGrace is how long to wait for output after the game's end, since a child of it can keep the pipe open.
	outputGrace = time.Second
)

// Options say which game to start, and how.
type Options struct {
	// Command is "dotnet App.dll", "dotnet exec App.dll", "App.dll", "App.exe" or
	// the bare apphost, followed by the game's arguments.
	Command []string
	// Dir is the game's working folder. If it is empty, ours is used.
	Dir string
	// These are as in [exec.Cmd], but the game's standard error is always a pipe.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// StallAfter is how long a tick may take before it is reported.
	StallAfter time.Duration
	// Values asks for the fields of entities: after Awake, at disposal and at the end.
	Values bool
	// Say, if set, is given remarks for the user, such as that the probe is being built.
	Say func(string)
}

// A Game is a running game. Its owner must call [Game.Follow].
type Game struct {
	process   *exec.Cmd
	ring      *ring
	depsCopy  string
	hasValues bool
	stderr    *overflowWatcher
	// ended is closed once the process has ended, and its output has been passed on.
	ended chan struct{}
}

// Start starts the game, after building the probe if this is its first use.
// The context can cancel that build, but does not end the game.
func Start(ctx context.Context, o Options) (*Game, error) {
	program, err := findProgram(o.Command, o.Dir)
	if err != nil {
		return nil, err
	}
	tools, err := findToolchain(ctx, program)
	if err != nil {
		return nil, err
	}
	hook, err := tools.probe(ctx, o.Say)
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	ring, err := newRing()
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file for the probe: %w", err)
	}
	deps, err := program.copyDeps()
	if err != nil {
		ring.remove()
		return nil, err
	}

	g := &Game{ring: ring, depsCopy: deps.path, hasValues: o.Values, ended: make(chan struct{})}
	g.process = exec.Command(tools.host, program.hostArguments(deps.path)...)
	g.process.Dir = o.Dir
	g.process.Env = append(os.Environ(), probeSettings(o, hook, ring, program, deps)...)
	g.process.WaitDelay = outputGrace
	g.connect(o)
	if err := g.process.Start(); err != nil {
		g.cleanUp()
		return nil, fmt.Errorf("cannot start %s: %w", tools.host, err)
	}
	go func() {
		_ = g.process.Wait() // ProcessState says how it ended
		close(g.ended)
	}()
	return g, nil
}

// probeSettings lists the variables that StartupHook.cs reads, and then removes.
func probeSettings(o Options, hook string, ring *ring, program *program, deps depsCopy) []string {
	otherHooks := os.Getenv("DOTNET_STARTUP_HOOKS")
	if otherHooks != "" {
		hook += string(os.PathListSeparator) + otherHooks
	}
	stallAfter := cmp.Or(max(o.StallAfter, 0), DefaultStallAfter)
	return []string{
		"DOTNET_STARTUP_HOOKS=" + hook,
		"ETCTL_PROBE_OTHER_HOOKS=" + otherHooks,
		"ETCTL_PROBE_RING=" + ring.file.Name(),
		"ETCTL_PROBE_ASSEMBLIES=" + strings.Join(deps.leftOut, "/"),
		"ETCTL_PROBE_DEPS=" + program.deps,
		"ETCTL_PROBE_DEPS_COPY=" + deps.path,
		"ETCTL_PROBE_ENTRY=" + program.entry,
		"ETCTL_PROBE_VALUES=" + strconv.FormatBool(o.Values),
		"ETCTL_PROBE_STALL_MS=" + strconv.FormatInt(max(stallAfter.Milliseconds(), 1), 10),
	}
}

func (g *Game) connect(o Options) {
	g.stderr = &overflowWatcher{out: cmp.Or(o.Stderr, io.Discard)}
	g.process.Stdin = o.Stdin
	g.process.Stdout = o.Stdout
	g.process.Stderr = g.stderr
	// Package exec cannot see that the two may be one writer, which it would not write to twice at once.
	if _, isFile := o.Stdout.(*os.File); !isFile && o.Stdout != nil {
		g.process.Stdout = lockedWriter{&g.stderr.writing, o.Stdout}
	}
}

// Follow hands over the game's events until it has ended and all are read. An event
// and its Detail may be reused once handle returns. It calls idle whenever it has caught up.
//
// The game waits for a slow handle, but after a few seconds without progress it goes on unrecorded.
func (g *Game) Follow(handle func(*trace.Event), idle func()) {
	defer g.cleanUp()
	d := newDecoder(handle)
	d.hasValues = g.hasValues
	wait := shortestWait
	for ended := false; !ended; {
		select {
		case <-g.ended:
			ended = true
		case <-time.After(wait):
		}
		wait = nextWait(wait, g.catchUp(d))
		if idle != nil {
			idle()
		}
	}
	d.coverage.finish()
	if methods, overflowed := g.stderr.overflow(); overflowed && g.Status() != 0 {
		d.overflow(methods, g.stderr.everyMethod)
	}
	handle(&trace.Event{Kind: trace.Exit, Detail: &trace.Detail{Message: g.ending(), Count: int64(g.Status())}})
}

// nextWait takes the last wait, and how many bytes were read after it.
func nextWait(last time.Duration, read int64) time.Duration {
	switch {
	case read > ringCapacity/2:
		return 0
	case read > ringCapacity/32:
		return shortestWait
	}
	return min(max(2*last, shortestWait), longestWait)
}

// catchUp returns how many bytes it has read.
func (g *Game) catchUp(d *decoder) (read int64) {
	before := g.ring.read
	gaveUp, err := g.ring.drain(d.decode)
	switch {
	case err != nil:
		d.coverage.unreadable(err)
	case gaveUp:
		d.coverage.gaveUp()
	}
	d.coverage.remind()
	return g.ring.read - before
}

// cleanUp removes what the probe has not, as when the runtime failed to start.
func (g *Game) cleanUp() {
	g.ring.remove()
	_ = os.Remove(g.depsCopy)
}

// Signal sends a signal to the game.
func (g *Game) Signal(s os.Signal) error { return g.process.Process.Signal(s) }

// Status is the game's exit status once Follow has returned, or 128+n if signal n ended it.
func (g *Game) Status() int {
	if signal, signaled := g.endedBy(); signaled {
		return 128 + int(signal)
	}
	return g.process.ProcessState.ExitCode()
}

func (g *Game) endedBy() (syscall.Signal, bool) {
	if g.process.ProcessState == nil {
		return 0, false
	}
	status, known := g.process.ProcessState.Sys().(syscall.WaitStatus)
	return status.Signal(), known && status.Signaled()
}

var signalNames = map[syscall.Signal]string{
	syscall.SIGHUP: "SIGHUP", syscall.SIGINT: "SIGINT", syscall.SIGQUIT: "SIGQUIT", syscall.SIGILL: "SIGILL",
	syscall.SIGABRT: "SIGABRT", syscall.SIGBUS: "SIGBUS", syscall.SIGFPE: "SIGFPE", syscall.SIGKILL: "SIGKILL",
	syscall.SIGSEGV: "SIGSEGV", syscall.SIGPIPE: "SIGPIPE", syscall.SIGTERM: "SIGTERM",
}

func (g *Game) ending() string {
	if signal, signaled := g.endedBy(); signaled {
		return "by " + cmp.Or(signalNames[signal], fmt.Sprint("signal ", int(signal)))
	}
	return fmt.Sprint("with status ", g.Status())
}
