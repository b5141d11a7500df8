// Package repl is etctl's command language: the command table, the interpreter
// that runs it against a world, and the prompt.
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/fullwidth"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/debug"
	"github.com/etctl/etctl/repl/view"
)

// A Console is where a session's results go, and how.
type Console struct {
	Printer *view.Printer
	Format  view.Format
	// Limit caps tables; 0 is no cap.
	Limit int
	Quiet bool
	// Progress, if set, is a terminal on which long work shows its progress.
	Progress io.Writer
	// Owner tells apart the people who share an attached session.
	Owner int
}

// A Session runs commands. It outlives its worlds, which reset and going back replace.
type Session struct {
	// Strict holds back a write while there is a failure or hazard that no expect has claimed.
	Strict bool

	console *Console
	pending *pendingWrite
	// mayEndEarly is set while ticks run that no later command depends on.
	mayEndEarly bool
	run         *run
	breakpoints debug.Breakpoints
	files       files
	trace       *traceFile
	database    *store.Database
	unclaimed   unclaimed
	activity    activity
	pulse       pulse
	// comparison is set while compare runs a script, and host when attached to a program.
	comparison *comparison
	host       *host
}

// ErrQuit is returned for the quit command.
var ErrQuit = errors.New("quit")

// ErrInterrupted is wrapped by the error of a command whose context ended.
var ErrInterrupted = debug.ErrInterrupted

// NewSession starts with an empty world.
func NewSession(console *Console, settings Settings) (*Session, error) {
	s := newSession(console)
	r, err := newRun(s, settings)
	if err != nil {
		return nil, err
	}
	s.adopt(r, "")
	return s, nil
}

func newSession(console *Console) *Session {
	s := &Session{console: console, pulse: pulse{ctx: context.Background()}}
	s.activity.session = s
	s.activity.calls.world = func() *engine.World { return s.run.world }
	return s
}

// adopt makes r the session's run. The trace file notes why.
func (s *Session) adopt(r *run, why string) {
	old := s.run
	s.run = r
	s.trace.follow(r, why)
	if old != nil {
		old.close()
	}
}

// Close abandons any paused work, and completes the trace file.
func (s *Session) Close() error {
	err := s.trace.close(s.console.Printer)
	s.run.close()
	if s.database != nil {
		s.database.Close()
	}
	return err
}

// An Error is the failure of a line.
type Error struct {
	At  engine.Source
	Err error
}

func (e *Error) Error() string { return fmt.Sprintf("%v: %v", e.At, e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// ErrorLines words an error for standard error. The place of a line that was
// just typed is left out.
func ErrorLines(err error) []view.Line {
	var placed *Error
	if errors.As(err, &placed) && placed.At.File == promptFile {
		err = placed.Err
	}
	lines := []view.Line{view.Styled(view.Failure, "error: ").Add(view.Plain, err.Error())}
	if placed != nil && placed.At.File != promptFile {
		lines[0] = view.Styled(view.Failure, placed.At.String()+": ").Add(view.Plain, placed.Err.Error())
	}
	return append(lines, backtrace(err)...)
}

func backtrace(err error) (lines []view.Line) {
	var inScript *script.Error
	if errors.As(err, &inScript) {
		for _, frame := range inScript.Backtrace {
			lines = append(lines, view.Styled(view.Faint, "    "+frame))
		}
	}
	return lines
}

// withoutPlace keeps an error in typed code from repeating its line's place.
func withoutPlace(err error, at engine.Source) error {
	if inScript, ok := err.(*script.Error); ok && inScript.At == at { //nolint:errorlint // only an unwrapped one starts with its place
		return &reworded{inScript.Message, err}
	}
	return err
}

type reworded struct {
	text  string
	cause error
}

func (e *reworded) Error() string { return e.text }
func (e *reworded) Unwrap() error { return e.cause }

// Execute runs one line and prints its result. It returns an [*Error] or [ErrQuit].
func (s *Session) Execute(ctx context.Context, line Line) (err error) {
	defer s.pulse.begin(ctx, s.console.Progress)()
	defer func() {
		if value := recover(); value != nil {
			err = &Error{line.At, fmt.Errorf("etctl has a fault (%v); please report it, and reset before you go on", value)}
		}
	}()
	var placed *Error
	switch err = s.execute(line); {
	case err == nil || errors.Is(err, ErrQuit) || errors.As(err, &placed):
		return err
	case ctx.Err() != nil && errors.Is(err, ctx.Err()) && !errors.Is(err, store.ErrUnconfirmed):
		err = ErrInterrupted
	}
	err = withoutPlace(err, line.At)
	if text := err.Error(); !strings.Contains(text, "full-width") && fullwidth.Hint(text) != "" && fullwidth.Hint(line.Text) != "" {
		err = &reworded{text + fullwidth.Hint(text), err}
	}
	return &Error{line.At, err}
}

// execute is Execute within a command that has already begun.
func (s *Session) execute(line Line) error {
	if len(line.Text) > maxLine {
		return errLongLine
	}
	if err := store.CheckText([]byte(line.Text)); err != nil {
		return err
	}
	c, err := s.run.parse(line)
	if c == nil || err != nil || s.comparison.skips(c) {
		return err
	}
	if err := s.pulse.ctx.Err(); err != nil {
		return err
	}
	if !c.command.claims {
		if err := s.dropPending(); err != nil {
			return err
		}
	}
	s.mayEndEarly = line.Final && c.command.access == moves
	s.activity.begin(c.output)
	blocks, err := c.dispatch()
	s.pulse.endProgress()
	blocks = append(s.activity.end(), blocks...)
	printErr := s.show(c, blocks)
	s.activity.report()
	for _, err := range [...]error{err, s.activity.err, printErr, s.trace.flush()} {
		if err != nil {
			s.activity.err, s.pending = nil, nil
			return err
		}
	}
	return s.finishPending(c)
}

func (s *Session) show(c *call, blocks result) error {
	if len(blocks) == 0 {
		return nil
	}
	if c.drawn() {
		defer s.run.script.Abridge(512)()
	}
	ctx := s.pulse.ctx
	if c.command.access != looks { // what has happened is shown, interrupted or not
		ctx = context.Background()
	}
	return s.console.Printer.Print(ctx, c.output, blocks...)
}

// Prompt shows the tick, and whether the world is paused.
func (s *Session) Prompt() string {
	state := ""
	if s.run.paused() || s.host.held() {
		state = " paused"
	}
	return fmt.Sprintf("et[%d%s]> ", s.run.world.Now(), state)
}
