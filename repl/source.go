package repl

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/view"
)

// RunFile runs a command file, or loads a module if the name ends in .star.
// If the file itself cannot be read, the error is an [*InputError]. Final says
// that nothing follows the file.
func (s *Session) RunFile(ctx context.Context, path string, final bool) error {
	if !strings.EqualFold(filepath.Ext(path), ".star") {
		return s.source(ctx, path, final, nil)
	}
	return s.loadFile(ctx, path)
}

// loadFile is the load command for a module that is named on the command line.
func (s *Session) loadFile(ctx context.Context, path string) error {
	err := s.Execute(ctx, Line{Text: "load " + quoteWord(path), At: engine.Source{File: "command line"}})
	var placed *Error
	if !errors.As(err, &placed) {
		return err
	}
	var inScript *script.Error
	if errors.As(err, &inScript) {
		return &Error{inScript.At, withoutPlace(inScript, inScript.At)}
	}
	return placed.Err
}

// source runs the lines of a file, each after a call of before if that is set.
func (s *Session) source(ctx context.Context, path string, final bool, before func(Line) error) error {
	const deepest = 100
	f := &s.files
	if first := slices.IndexFunc(f.sourcing, func(open string) bool { return open == path || store.SameFile(open, path) }); first >= 0 {
		return fmt.Errorf("the file sources itself: %s sources %s", strings.Join(f.sourcing[first:], " sources "), path)
	}
	if len(f.sourcing) == deepest {
		return fmt.Errorf("files source each other more than %d deep", deepest)
	}
	if _, err := store.FormatOf(path); err == nil {
		return &InputError{fmt.Errorf("%s holds documents, not commands; use restore, or etctl inspect", path)}
	}
	data, err := s.readFile(path, maxText)
	if err != nil {
		return err
	}
	text, err := store.DecodeText(path, data)
	if err != nil {
		return &InputError{err}
	}
	f.sourcing = append(f.sourcing, path)
	pinnedBefore := len(f.contents)
	defer func() { f.sourcing, f.contents = f.sourcing[:len(f.sourcing)-1], f.contents[:pinnedBefore] }()
	unread := len(strings.TrimRightFunc(text, unicode.IsSpace))
	line := Line{At: engine.Source{File: path}, Folder: filepath.Dir(path)}
	for line.Text = range strings.Lines(text) {
		line.At.Line++
		unread -= len(line.Text)
		line.Final = final && unread <= 0
		line.Text = strings.TrimSpace(line.Text)
		if before != nil {
			err = before(line)
		}
		if err == nil {
			err = s.Execute(ctx, line)
		}
		if err != nil {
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
	scanner.Buffer(nil, maxLine)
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
	for at := (engine.Source{File: "<stdin>", Line: 1}); ; at.Line++ {
		select {
		case <-ctx.Done():
			return ErrInterrupted
		case text, more := <-lines:
			err := store.CheckText([]byte(text))
			if !more {
				if err = scanner.Err(); err == nil {
					return nil
				} else if errors.Is(err, bufio.ErrTooLong) {
					err = errLongLine
				}
			}
			if err != nil {
				return &InputError{fmt.Errorf("%v: %w", at, err)}
			}
			if err := x.Execute(ctx, Line{Text: strings.TrimSpace(text), At: at}); err != nil {
				return err
			}
		}
	}
}

// Narrate runs a command file as a tour: it shows each comment, and each
// command before its result.
func (s *Session) Narrate(ctx context.Context, path string) error {
	return s.source(ctx, path, true, func(line Line) error {
		shown := view.Styled(view.Faint, s.Prompt()).Add(view.Strong, line.Text)
		if line.Text == "" || strings.HasPrefix(line.Text, "#") {
			shown = view.Styled(view.Accent, line.Text)
		}
		if s.console.Format != view.Table {
			return nil
		}
		return s.console.Printer.Print(ctx, view.Options{Quiet: s.console.Quiet}, view.Text{Lines: []view.Line{shown}, Confirms: true})
	})
}
