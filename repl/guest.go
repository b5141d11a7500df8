package repl

import (
	"context"
	"slices"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/repl/internal/activity"
	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

// A Guest is a session on the world of a running program, shared by all who are
// attached. Every method must run on the world's goroutine. With nobody
// attached it observes nothing, and only the modules loaded through it remain.
type Guest struct {
	session  *Session
	program  *target.Attached
	consoles []*view.Console
	// everyone is where that goes which happens in the program's own ticks.
	everyone *view.Console
}

// NewGuest prepares a session on w. What happens between commands goes to broadcast.
func NewGuest(w *engine.World, broadcast *view.Printer) *Guest {
	g := &Guest{everyone: &view.Console{Printer: broadcast, Quiet: true}}
	g.session = newSession(g.everyone)
	g.program = target.NewAttached(g.session.surroundings(), w)
	g.session.target = g.program
	return g
}

// Join attaches a console, whose Owner must be unique and not 0. The program's
// scenes become known by their names.
func (g *Guest) Join(console *view.Console) {
	if len(g.consoles) == 0 {
		g.session.activity.ForgetShown()
		g.program.Watch()
	}
	g.consoles = append(g.consoles, console)
	g.program.NameScenes()
}

// Leave detaches a console. Its breakpoints go with it, and so does its pause.
func (g *Guest) Leave(console *view.Console) {
	if !slices.Contains(g.consoles, console) {
		return
	}
	g.session.breakpoints.Delete(func(b *debug.Breakpoint) bool { return b.Owner == console.Owner })
	if abandoned := g.program.Release(console.Owner); abandoned {
		g.runOwn(0)
	}
	g.consoles = slices.DeleteFunc(g.consoles, func(c *view.Console) bool { return c == console })
	if len(g.consoles) == 0 {
		g.program.Close()
		g.session.database.Close()
	}
}

// Execute runs a line for a console. If waits is true, the command is over only
// when [Guest.Held] next is.
func (g *Guest) Execute(ctx context.Context, console *view.Console, line Line) (waits bool, err error) {
	g.serve(console)
	defer g.serve(g.everyone)
	err = g.session.Execute(ctx, line)
	return g.program.Waits, err
}

func (g *Guest) serve(console *view.Console) {
	g.session.console = console
	g.program.Caller, g.program.Waits = console.Owner, false
}

// Complete is [Session.Complete].
func (g *Guest) Complete(line Line) (stem string, candidates []string) {
	defer g.contain()
	return g.session.Complete(line)
}

// Prompt is [Session.Prompt].
func (g *Guest) Prompt() string { return g.session.Prompt() }

// Held reports whether the program's loop is stopped.
func (g *Guest) Held() bool { return g.program.Held() }

// Tick runs one of the program's own ticks, unless its loop is stopped.
func (g *Guest) Tick() {
	if !g.Held() {
		g.runOwn(1)
	}
}

// contain keeps a fault of etctl's from ending the program.
func (g *Guest) contain() {
	if fault := recover(); fault != nil {
		g.program.Logger().Error("etctl attach has a fault", "panic", fault)
	}
}

// runOwn resumes what is paused, and then runs so many ticks, for everyone to hear.
// A console that cannot be written to is about to leave, so errors of writing do not matter.
func (g *Guest) runOwn(ticks int64) {
	defer g.contain()
	output := activity.Output{Printer: g.everyone.Printer, Options: view.Options{Quiet: true}}
	g.session.activity.Begin(output)
	result := g.program.RunOwn(ticks)
	prints, _ := g.session.activity.End()
	_ = output.Printer.Print(context.Background(), output.Options, append(prints, result...)...)
	g.session.activity.ReportNew()
}
