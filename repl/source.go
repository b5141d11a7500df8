package repl

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/internal/command"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/view"
)

// RunFile runs a command file, or loads a module if the name ends in .star.
// If the file itself cannot be read, the error is an [*InputError]. Final says
// that nothing follows the file.
func (s *Session) RunFile(ctx context.Context, path string, final bool) error {
	if command.IsModule(path) {
		return s.loadFile(ctx, path)
	}
	return s.Source(ctx, path, final)
}

// Source is [Session.RunFile] for a command file.
func (s *Session) Source(ctx context.Context, path string, final bool) error {
	return s.eachLine(path, final, func(line Line) error { return s.Execute(ctx, line) })
}

// loadFile is the load command for a module that is named on the command line.
func (s *Session) loadFile(ctx context.Context, path string) error {
	err := s.Execute(ctx, Line{Text: "load " + syntax.Quote(path), At: source.Place{File: "command line"}})
	var placed *Error
	if !errors.As(err, &placed) {
		return err
	}
	var inScript *script.Error
	if errors.As(err, &inScript) {
		return &Error{At: inScript.At, Err: command.WithoutPlace(inScript, inScript.At)}
	}
	return placed.Err
}

// eachLine passes the lines of a command file to run, until that fails.
func (s *Session) eachLine(path string, final bool, run func(Line) error) error {
	if err := script.RefuseCSharp(path); err != nil {
		return &InputError{Err: err}
	}
	text, end, err := s.files.BeginCommandFile(path)
	if err != nil {
		return err
	}
	defer end()
	unread := len(strings.TrimRightFunc(text, unicode.IsSpace))
	at := source.Place{File: path}
	for lineText := range strings.Lines(text) {
		at.Line++
		unread -= len(lineText)
		if err := run(Line{Text: strings.TrimSpace(lineText), At: at, Folder: filepath.Dir(path), Final: final && unread <= 0}); err != nil {
			return err
		}
	}
	return nil
}

// An Executor runs lines: a [Session], or a connection to one.
type Executor interface {
	Execute(ctx context.Context, line Line) error
}

// RunStream runs the lines of piped input as they arrive, until one fails.
func RunStream(ctx context.Context, x Executor, in io.Reader) error {
	scanner := bufio.NewScanner(store.TextReader(in))
	scanner.Buffer(nil, syntax.MaxLine)
	// Reading has a goroutine of its own, so that Ctrl-C ends a wait for input.
	lines, done := make(chan string, 64), make(chan struct{})
	defer close(done)
	go func() {
		defer close(lines)
		for scanner.Scan() {
			for text := range strings.SplitSeq(scanner.Text(), "\r") { // the scanner knows only LF and CRLF
				select {
				case lines <- text:
				case <-done:
					return
				}
			}
		}
	}()
	for at := (source.Place{File: "<stdin>", Line: 1}); ; at.Line++ {
		select {
		case <-ctx.Done():
			return ErrInterrupted
		case text, more := <-lines:
			if !more {
				return endOfStream(scanner.Err(), at)
			}
			if err := store.CheckText([]byte(text)); err != nil {
				return &InputError{Err: fmt.Errorf("%v: %w", at, err)}
			}
			if err := x.Execute(ctx, Line{Text: strings.TrimSpace(text), At: at}); err != nil {
				return err
			}
		}
	}
}

// endOfStream words the error with which reading has ended at that line, if it has one.
func endOfStream(err error, at source.Place) error {
	if errors.Is(err, bufio.ErrTooLong) {
		err = syntax.ErrLongLine
	}
	if err == nil {
		return nil
	}
	return &InputError{Err: fmt.Errorf("%v: %w", at, err)}
}

// Narrate runs a command file as a tour: in a table, it shows each comment, and
// each command before its result.
func (s *Session) Narrate(ctx context.Context, path string) error {
	return s.eachLine(path, true, func(line Line) error {
		shown := view.Styled(view.Faint, s.Prompt()).Add(view.Strong, line.Text)
		if line.Text == "" || strings.HasPrefix(line.Text, "#") {
			shown = view.Styled(view.Accent, line.Text)
		}
		if s.console.Format == view.Table {
			err := s.console.Printer.Print(ctx, view.Options{Quiet: s.console.Quiet}, view.Text{Lines: []view.Line{shown}, Confirms: true})
			if err != nil {
				return err
			}
		}
		return s.Execute(ctx, line)
	})
}
