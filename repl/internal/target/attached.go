package target

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
)

// attachedLimits are short, since the program stands still while Starlark runs.
var attachedLimits = script.Limits{Memory: 256, Time: 1000}

// An Attached is the world of a running program. It can be used between
// [Attached.Watch] and [Attached.Close], on the world's goroutine. At other
// times nothing observes the world, and only the modules loaded through it remain.
type Attached struct {
	*live
	// Caller is the owner of the console whose command is running, or 0 between commands.
	Caller int
	// Waits is set by a command that is over only when a breakpoint is hit.
	Waits bool

	listener Listener
	logger   *slog.Logger
	// holders are the owners of the consoles that have stopped the program's loop.
	// It runs again when one resumes it, or when all of them have left.
	holders map[int]bool
}

// NewAttached prepares a program's world for scripts.
func NewAttached(around Surroundings, w *engine.World) *Attached {
	options := w.Options()
	settings := Settings{profile: options.Profile, policy: &options.Policy, process: options.Process, limits: options.Limits, script: attachedLimits}
	a := &Attached{live: newLive(around, settings), listener: around.Listener, logger: cmp.Or(options.Logger, slog.Default()), holders: map[int]bool{}}
	a.takeWorld(w)
	a.announce = a.holdFor
	a.scriptHost.Host = unwatchedHost{a}
	a.scripts.SwitchedOff = func(message string) {
		a.logger.Warn(message)
		a.Listener.Print(message)
	}
	return a
}

// Logger is the program's.
func (a *Attached) Logger() *slog.Logger { return a.logger }

// Watch starts observing the world.
func (a *Attached) Watch() {
	a.Listener = a.listener
	a.watch()
}

// NameScenes makes the program's scenes known by their names.
func (a *Attached) NameScenes() {
	for _, scene := range a.world.Tools().Type(engine.SceneType).Entities() {
		name, _ := scene.Tools().Get("Name") // which every scene has
		if named, _ := a.scripts.Named(name.Text()); named.Disposed() && a.scripts.CheckName(name.Text()) == nil {
			a.scripts.Name(scene, name.Text())
		}
	}
}

// Close implements [Target]. The memory of the observers is the program's again.
func (a *Attached) Close() {
	a.stopWatching()
	a.scriptHost.Host = unwatchedHost{a}
	a.recorder, a.checker, a.debugger, a.origins = nil, nil, nil, nil
}

// An unwatchedHost serves the scripts that stay when everybody has left.
type unwatchedHost struct{ attached *Attached }

func (unwatchedHost) Poll(bool) error     { return nil }
func (h unwatchedHost) Print(text string) { h.attached.logger.Info(text) }

func (unwatchedHost) Read(path string) (string, error) {
	return "", fmt.Errorf("cannot read %s: nobody is attached", path)
}

func (h unwatchedHost) Entity(number int64) (engine.Entity, error) {
	e := h.attached.world.Tools().Entity(number)
	if e.IsZero() {
		return e, &trace.ForgottenError{Number: number}
	}
	return e, nil
}

// Refusal implements [Target].
func (a *Attached) Refusal(need Need, command string) error {
	var why string
	switch need {
	case Seek:
		why = "it replays the run, and what a live program did cannot be replayed"
	case SearchBack:
		why = "it is for a trace, after etctl open"
	case Export:
		why = "what a live program did cannot be replayed"
	case ChooseLane:
		return errHasOneLane(command)
	case Restart:
		why = "the world is the program's"
	default:
		return nil
	}
	return errors.New(command + " is unavailable when attached: " + why)
}

// Configure implements [Configurer].
func (a *Attached) Configure(line syntax.Line, key, text string) (report.Result, error) {
	s, err := checkedSetting(key, text)
	if err != nil {
		return nil, err
	}
	if s.decidesIDs {
		return nil, fmt.Errorf("the %s of an attached program is its own to choose", key)
	}
	return a.live.Configure(line, key, text)
}

// Held reports whether the program's loop is stopped.
func (a *Attached) Held() bool { return len(a.holders) > 0 }

// Paused implements [Target]. It is also true between ticks, while the loop is stopped.
func (a *Attached) Paused() bool { return a.Held() || a.live.Paused() }

// holdFor stops the loop for whoever a pause belongs to: the console whose
// command has paused, and those whose breakpoints were hit.
func (a *Attached) holdFor(stop *debug.Stop) {
	if a.Caller != 0 {
		a.holders[a.Caller] = true
	}
	for _, hit := range stop.Hits {
		a.holders[hit.Owner] = true
	}
}

// Release ends the hold of one who is leaving. It reports whether that has left a pause that belongs to nobody.
func (a *Attached) Release(owner int) (abandoned bool) {
	delete(a.holders, owner)
	return !a.Held() && a.live.Paused()
}

// RunOwn runs the program's own work, with no command behind it: what is paused,
// and then so many ticks. Its failures go to the listener.
func (a *Attached) RunOwn(ticks int64) report.Result {
	a.recorder.SetCommand(trace.Command{})
	a.scripts.BeginCommand()
	result, _ := a.advance(a.world.Now()+ticks, debug.Plan{Breakpoints: true})
	return a.withPause(result)
}

// Step implements [Mover].
func (a *Attached) Step(line syntax.Line, calls int64) (report.Result, error) {
	a.holders[a.Caller] = true
	return a.live.Step(line, calls)
}

// Next implements [Mover].
func (a *Attached) Next(line syntax.Line) (report.Result, error) {
	a.holders[a.Caller] = true
	return a.live.Next(line)
}

// Continue implements [Mover]. It lets the program run, and waits for the next breakpoint if there is one.
func (a *Attached) Continue(line syntax.Line) (report.Result, error) {
	result, err := a.ResumeLoop(line)
	a.Waits = err == nil && !a.live.Paused() && len(a.Breakpoints.All()) > 0
	return result, err
}

// PauseLoop implements [Looper].
func (a *Attached) PauseLoop() report.Result {
	a.holders[a.Caller] = true
	if a.live.Paused() {
		return a.withPause(nil)
	}
	return report.Confirm("paused after tick %d", a.world.Now())
}

// ResumeLoop implements [Looper].
func (a *Attached) ResumeLoop(line syntax.Line) (result report.Result, err error) {
	clear(a.holders)
	if a.live.Paused() {
		result, err = a.Finish(line)
	}
	if err == nil && !a.live.Paused() {
		result = append(result, report.Confirm("running")...)
	}
	return result, err
}
