package cmd

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/repl"
	"github.com/etctl/etctl/repl/prompt"
	"github.com/etctl/etctl/repl/view"
)

func (f *worldFlags) options(inputs []string) repl.Options {
	return repl.Options{Settings: f.settings, Strict: f.strict, TraceFile: f.traceFile, Inputs: inputs, Force: f.force, Stdin: f.stdin}
}

// withSession runs work in a new session, and ends that properly whatever happens.
func (f *worldFlags) withSession(inputs []string, work func(*repl.Session, *view.Console) error) error {
	console := f.console()
	s, err := repl.NewSession(console, f.options(inputs))
	if err != nil {
		return &repl.InputError{Err: err}
	}
	return f.endSession(s, work(s, console))
}

// endSession closes a session whose work has ended with that error, or none.
func (f *worldFlags) endSession(s *repl.Session, err error) error {
	closeErr := s.Close()
	switch {
	case statusOf(err) != exitDone:
		return err
	case closeErr == nil && f.strict:
		return s.Unclaimed()
	}
	return closeErr
}

// runPrompt greets the user, and reads commands until they leave.
func runPrompt(ctx context.Context, s *repl.Session, console *view.Console, greeting string) error {
	p, err := prompt.New(s, console.Printer)
	if err != nil {
		return err
	}
	console.Printer.Warn(view.Styled(view.Faint, greeting))
	return p.Run(context.WithoutCancel(ctx))
}

// runFiles is told whether nothing follows the files.
func runFiles(ctx context.Context, s *repl.Session, paths []string, final bool) (err error) {
	for i, path := range paths {
		if path == "-" {
			err = repl.RunStream(ctx, s, os.Stdin)
		} else {
			err = s.RunFile(ctx, path, final && i == len(paths)-1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func runLines(ctx context.Context, x repl.Executor, lines []string) error {
	at := engine.Source{File: "-e"}
	lines = strings.Split(strings.Join(lines, "\n"), "\n")
	for _, text := range lines {
		at.Line++
		if err := x.Execute(ctx, repl.Line{Text: strings.TrimSpace(text), At: at, Final: at.Line == len(lines)}); err != nil {
			return err
		}
	}
	return nil
}

func addLines(c *cobra.Command, lines *[]string, usage string) {
	c.Flags().StringArrayVarP(lines, "execute", "e", nil, usage)
}

func newRun() *cobra.Command {
	var flags worldFlags
	var lines []string
	c := &cobra.Command{
		Use:               "run FILE... [-e COMMAND]...",
		Short:             "Run command files (.et) and load modules (.star), then each -e",
		Long:              "Run command files (.et) and load modules (.star), in order, then each -e. A FILE of - is standard input.",
		Example:           "  etctl run model.star bug.et -e tree\n  etctl run bug.et --queue safe --trace-file trace.json",
		ValidArgsFunction: files("et", "star"),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args)+len(lines) == 0 {
				return errors.New("run needs a FILE, or -e COMMAND")
			}
			return nil
		},
		RunE: action(func(ctx context.Context, args []string) error {
			if !slices.Contains(args, "-") {
				flags.stdin = os.Stdin
			}
			return flags.withSession(args, func(s *repl.Session, _ *view.Console) error {
				if err := runFiles(ctx, s, args, len(lines) == 0); err != nil {
					return err
				}
				return runLines(ctx, s, lines)
			})
		}),
	}
	flags.add(c)
	addLines(c, &lines, "run `COMMAND` after the files; may be repeated")
	return c
}

func newRepl() *cobra.Command {
	var flags worldFlags
	c := &cobra.Command{
		Use:               "repl [FILE...]",
		Short:             "Open the prompt, after running the files",
		Long:              "Open the prompt, after running the files. Piped input runs as a script.",
		Example:           "  etctl repl\n  etctl repl model.star --profile et8",
		ValidArgsFunction: files("et", "star"),
		RunE: action(func(ctx context.Context, args []string) error {
			return flags.withSession(args, func(s *repl.Session, console *view.Console) error {
				if !interactive() {
					return runFiles(ctx, s, append(args, "-"), true)
				}
				// The world that a failing file leaves is worth looking at.
				if err := runFiles(ctx, s, args, false); errors.Is(err, repl.ErrQuit) || statusOf(failure{err}) == exitUsage {
					return err
				} else if err != nil {
					console.Printer.Warn(repl.ErrorLines(err)...)
				}
				return runPrompt(ctx, s, console, "Type help to begin. Tab completes, Ctrl-C stops a command, and quit leaves.")
			})
		}),
	}
	flags.add(c)
	return c
}
