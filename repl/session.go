// Package repl runs etctl's command language. A [Session] parses a line, finds its
// command, runs it against its target, and prints the result.
package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/etctl/etctl/engine/fullwidth"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/internal/activity"
	"github.com/etctl/etctl/repl/internal/command"
	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/progress"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

// A Line is a command, and where it was given.
type Line = syntax.Line

// A Session runs commands against one target: a model, an attached program or a trace.
type Session struct {
	console     *view.Console
	target      target.Target
	monitor     *progress.Monitor
	activity    *activity.Activity
	breakpoints debug.Breakpoints
	files       *files.Files
	database    *files.Database
	writes      heldWrite
	// trace is the file that gets the target's events, or nil.
	trace *files.TraceFile
	// earlyEnd is what the last ticks of a run end with when nobody reads their output.
	earlyEnd error
	// skips says which commands are passed over.
	skips func(*command.Command) bool
}

// newSession leaves it to the caller to give it a target.
func newSession(console *view.Console) *Session {
	s := &Session{
		console: console, monitor: progress.NewMonitor(), files: files.New(),
		earlyEnd: ErrQuit, skips: func(*command.Command) bool { return false },
	}
	s.database = files.NewDatabase(s.monitor)
	s.activity = activity.New(s.monitor, func(err error) { s.target.Halt(err) })
	return s
}

// listener hears the target for a session.
type listener struct {
	*activity.Activity
	*heldWrite
}

func (s *Session) surroundings() target.Surroundings {
	return target.Surroundings{
		Listener: listener{s.activity, &s.writes}, Monitor: s.monitor, Breakpoints: &s.breakpoints,
		ReadModule: func(path string) ([]byte, error) { return s.files.Read(path, files.MaxText) },
	}
}

// Rehearse makes the session write only to memory, and read from embedded, if that is not nil, before the disk.
func (s *Session) Rehearse(embedded fs.FS) {
	s.files.Rehearse(embedded)
	s.database.Rehearse()
}

// Close abandons any paused work, and completes the trace file.
func (s *Session) Close() error {
	s.target.Close()
	s.database.Close()
	if s.trace == nil {
		return nil
	}
	if s.trace.Untouched() {
		s.console.Printer.Warn(view.Styled(view.Faint, "nothing was recorded, so "+s.trace.Path()+" is as it was"))
	}
	return s.trace.Close()
}

// Execute runs one line and prints its result. It returns an [*Error] or [ErrQuit].
func (s *Session) Execute(ctx context.Context, line Line) (err error) {
	defer s.monitor.Begin(ctx, s.console.Progress)()
	defer func() {
		if fault := recover(); fault != nil {
			err = &Error{At: line.At, Err: fmt.Errorf("etctl has a fault (%v); please report it, and reset before you go on", fault)}
		}
	}()
	err = s.execute(ctx, line)
	switch {
	case err == nil || errors.Is(err, ErrQuit) || errors.As(err, new(*Error)):
		return err
	case ctx.Err() != nil && errors.Is(err, ctx.Err()) && !errors.Is(err, store.ErrUnconfirmed):
		err = ErrInterrupted
	}
	return &Error{At: line.At, Err: withFullWidthHint(command.WithoutPlace(err, line.At), line)}
}

// withFullWidthHint points out a character of the line that an error quotes, unless the error has done so.
func withFullWidthHint(err error, line Line) error {
	text := err.Error()
	if strings.Contains(text, "full-width") || fullwidth.Hint(text) == "" || fullwidth.Hint(line.Text) == "" {
		return err
	}
	return command.Reworded(err, text+fullwidth.Hint(text))
}

func (s *Session) execute(ctx context.Context, line Line) error {
	if len(line.Text) > syntax.MaxLine {
		return syntax.ErrLongLine
	}
	if err := store.CheckText([]byte(line.Text)); err != nil {
		return err
	}
	request, err := command.Parse(line, s.console)
	if request == nil || s.skips(request.Command) {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if !request.Command.Checks {
		if err := s.writes.drop(&s.activity.Unclaimed); err != nil {
			return err
		}
	}
	if err := s.run(ctx, request); err != nil {
		s.writes.discard()
		return err
	}
	result, err := s.writes.finish(ctx, &s.activity.Unclaimed)
	if err != nil {
		return err
	}
	return s.print(context.Background(), request, result)
}

// run carries out a request, and shows what it has done.
func (s *Session) run(ctx context.Context, request *command.Request) error {
	need := request.Command.Action.Need
	output := activity.Output{Printer: s.console.Printer, Options: request.Output.Options}
	if request.Line.Final && need == target.Move {
		output.IfUnread = s.earlyEnd
	}
	s.activity.Begin(output)
	result, runErr := request.Run(&command.Env{
		Context: ctx, Target: s.target, Console: s.console, Breakpoints: &s.breakpoints,
		Files: s.files, Database: s.database, Activity: s.activity, Lines: s,
	})
	s.monitor.EndTask()
	calls, logErr := s.activity.End()
	if !need.OnlyLooks() { // what has happened is shown, interrupted or not
		ctx = context.Background()
	}
	printErr := s.print(ctx, request, append(calls, result...))
	s.activity.Report()
	return cmp.Or(runErr, logErr, printErr, s.flushTrace())
}

func (s *Session) print(ctx context.Context, request *command.Request, blocks []view.Block) error {
	if len(blocks) == 0 {
		return nil
	}
	return s.console.Printer.Print(ctx, request.Output.Options, blocks...)
}

func (s *Session) flushTrace() error {
	if s.trace == nil {
		return nil
	}
	return s.trace.Flush()
}

// Prompt shows the tick, and whether the target is paused.
func (s *Session) Prompt() string {
	state := ""
	if s.target.Paused() {
		state = " paused"
	}
	return fmt.Sprintf("et[%d%s]> ", s.target.Subject().Tree.Now(), state)
}

// Complete returns the end of the line that is being completed, and the words
// that could stand in its place. A word that is complete ends in a space.
func (s *Session) Complete(line Line) (stem string, candidates []string) {
	return command.Complete(s.target, line)
}

// ForHistory is a typed line as it may be kept: without any password.
func ForHistory(text string) string { return command.ForHistory(text) }

// Repeats reports whether Enter at the prompt repeats a line.
func Repeats(text string) bool {
	c, _, _ := command.Find(text)
	return c != nil && c.Repeats
}
