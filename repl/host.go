package repl

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/repl/debug"
	"github.com/etctl/etctl/repl/view"
)

// A host is the state of a session on another program's world. Its methods do
// nothing on nil.
type host struct {
	logger   *slog.Logger
	consoles []*Console
	// holders are the owners of the consoles that have stopped the program's loop.
	// It runs again when one resumes it, or when all of them have left.
	holders map[int]bool
	// waits is set by a command that is over only when a breakpoint is hit.
	waits bool
}

func (h *host) detached() bool { return h != nil && len(h.consoles) == 0 }

func (h *host) hold(by *Console) {
	if h != nil {
		h.holders[by.Owner] = true
	}
}

func (h *host) held() bool { return h != nil && len(h.holders) > 0 }

// stopped holds the loop for whoever the pause belongs to: the console whose
// command has paused, and those whose breakpoints were hit.
func (h *host) stopped(stop *debug.Stop, by *Console) {
	if h == nil {
		return
	}
	if by.Owner != 0 {
		h.hold(by)
	}
	for _, hit := range stop.Hits {
		h.holders[hit.Owner] = true
	}
}

// guestLimits are short, since the program stands still while Starlark runs.
var guestLimits = script.Limits{Memory: 256, Time: 1000}

// A Guest is a session on the world of a running program, shared by all who are
// attached. Every method must run on the world's goroutine. With nobody
// attached it observes nothing, and only the modules loaded through it remain.
type Guest struct {
	session *Session
	// everyone is where that goes which happens in the program's own ticks.
	everyone *Console
}

// NewGuest prepares a session on w. What happens between commands goes to broadcast.
func NewGuest(w *engine.World, broadcast *view.Printer) *Guest {
	everyone := &Console{Printer: broadcast, Quiet: true}
	s := newSession(everyone)
	options := w.Options()
	s.host = &host{logger: cmp.Or(options.Logger, slog.Default()), holders: map[int]bool{}}
	s.run = &run{session: s, world: w, settings: Settings{profile: options.Profile, policy: &options.Policy, process: options.Process, limits: options.Limits, script: guestLimits}}
	s.run.script = script.New(w, s.run)
	s.run.script.SwitchedOff = func(message string) {
		s.host.logger.Warn(message)
		if !s.host.detached() {
			s.run.Print(message)
		}
	}
	return &Guest{s, everyone}
}

// Join attaches a console, whose Owner must be unique and not 0. The program's
// scenes become known by their names.
func (g *Guest) Join(console *Console) {
	s := g.session
	if s.host.consoles = append(s.host.consoles, console); len(s.host.consoles) == 1 {
		s.run.silent, s.activity.told = false, nil
		s.run.watch()
	}
	for _, scene := range s.run.world.Tools().Type(engine.SceneType).Entities() {
		name, _ := scene.Tools().Get("Name")
		if named, _ := s.run.script.Named(name.Text()); named.Disposed() && s.run.script.CheckName(name.Text()) == nil {
			s.run.script.Name(scene, name.Text())
		}
	}
}

// Leave detaches a console. Its breakpoints go with it, and so does its pause.
func (g *Guest) Leave(console *Console) {
	s, h := g.session, g.session.host
	if !slices.Contains(h.consoles, console) {
		return
	}
	last := len(h.consoles) == 1
	s.breakpoints.Delete(func(b *debug.Breakpoint) bool { return b.Owner == console.Owner })
	delete(h.holders, console.Owner)
	if !h.held() && s.run.paused() {
		g.advance(s.run.world.Now())
	}
	if h.consoles = slices.DeleteFunc(h.consoles, func(c *Console) bool { return c == console }); last {
		s.run.close()
		s.run.recorder, s.run.hazards, s.run.origins = nil, nil, nil // their memory is the program's again
		s.run.debugger = nil
		if s.database != nil {
			s.database.Close()
			s.database = nil
		}
	}
}

// Execute runs a line for a console. If waits is true, the command is over only
// when [Guest.Held] next is.
func (g *Guest) Execute(ctx context.Context, console *Console, line Line) (waits bool, err error) {
	s := g.session
	s.console, s.host.waits = console, false
	defer func() { s.console = g.everyone }()
	err = s.Execute(ctx, line)
	return s.host.waits, err
}

// Complete is [Session.Complete].
func (g *Guest) Complete(line Line) (stem string, candidates []string) {
	defer g.contain()
	return g.session.Complete(line)
}

// Prompt is [Session.Prompt].
func (g *Guest) Prompt() string { return g.session.Prompt() }

// Held reports whether the program's loop is stopped.
func (g *Guest) Held() bool { return g.session.host.held() }

// Tick runs one of the program's own ticks, unless its loop is stopped.
func (g *Guest) Tick() {
	if !g.Held() {
		g.advance(g.session.run.world.Now() + 1)
	}
}

// contain keeps a fault of etctl's from ending the program.
func (g *Guest) contain() {
	if value := recover(); value != nil {
		g.session.host.logger.Error("etctl attach has a fault", "panic", value)
	}
}

func (g *Guest) advance(goal int64) {
	defer g.contain()
	s := g.session
	output := view.Options{Quiet: true}
	s.run.recorder.SetCommand(nil)
	s.run.script.BeginCommand()
	s.activity.begin(output)
	blocks, _ := s.run.advance(goal, debug.Plan{Breakpoints: true}) // failures are in the activity
	_ = g.everyone.Printer.Print(context.Background(), output, append(s.activity.end(), blocks...)...)
	s.activity.reportNew()
}

var errNotAttached = errors.New("it is for a program's own loop, after etctl attach; here nothing runs until you tick")

func pauseHost(c *call) (result, error) {
	if c.session.host == nil {
		return nil, errNotAttached
	}
	c.session.host.hold(c.session.console)
	if c.paused() {
		return c.describeStop(), nil
	}
	return confirm("paused after tick %d", c.world.Now()), nil
}

func resumeHost(c *call) (blocks result, err error) {
	if c.session.host == nil {
		return nil, errNotAttached
	}
	clear(c.session.host.holders)
	if c.paused() {
		blocks, err = c.travel(debug.Runs, c.world.Now(), false, debug.Plan{})
	}
	if err == nil && !c.paused() {
		blocks = append(blocks, confirm("running")...)
	}
	return blocks, err
}
