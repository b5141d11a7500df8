// Package cmd is etctl's command line: flags and wiring.
package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl"
	"github.com/etctl/etctl/repl/view"
)

// The exit statuses.
const (
	exitDone        = 0
	exitFailed      = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// errDiffer ends diff and compare with status 1, after they have said why.
var errDiffer = errors.New("they differ")

// A failure is an error of a command that was used correctly. Any other error
// is cobra's, or a flag's.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// Main runs the program and returns its exit status.
func Main(args []string) int {
	if slices.ContainsFunc(args, store.OpensCredentials) { // which any other error might quote
		newPrinter().Warn(repl.ErrorLines(store.ErrMisplacedURI)...)
		return exitUsage
	}
	defer cleanUpOnSignals()()
	root := newRoot()
	root.SetArgs(args)
	output := &checkedOutput{}
	root.SetOut(output)
	command, err := root.ExecuteC()
	if view.IsClosedPipe(output.err) && errors.Is(err, output.err) {
		err = nil
	} else if err == nil && output.err != nil && !view.IsClosedPipe(output.err) {
		err = failure{&view.WriteError{Err: output.err}}
	}
	if err != nil && command == root && strings.HasPrefix(err.Error(), "unknown command") {
		err = view.MultilineError{Err: err} // cobra quotes the word, and lists its suggestions below
	}
	var passedOn gameStatus
	if errors.As(err, &passedOn) {
		return int(passedOn)
	}
	status := statusOf(err)
	if status != exitDone && !errors.Is(err, errDiffer) {
		lines := repl.ErrorLines(err)
		if !errors.As(err, new(failure)) {
			lines = append(lines, view.Styled(view.Faint, fmt.Sprintf("See %s --help.", command.CommandPath())))
		}
		newPrinter().Warn(lines...)
	}
	return status
}

// checkedOutput is standard output for cobra, which drops some write errors.
type checkedOutput struct{ err error }

func (o *checkedOutput) Write(b []byte) (n int, err error) {
	if n, err = os.Stdout.Write(b); err != nil {
		o.err = err
	}
	return n, err
}

func statusOf(err error) int {
	switch {
	case err == nil, errors.Is(err, repl.ErrQuit):
		return exitDone
	case errors.Is(err, repl.ErrInterrupted), errors.Is(err, context.Canceled):
		return exitInterrupted
	case !errors.As(err, new(failure)):
		return exitUsage
	case errors.As(err, new(*repl.InputError)) && !errors.As(err, new(*repl.Error)):
		return exitUsage
	}
	return exitFailed
}

// action makes the body of a command. Its context ends at Ctrl-C.
func action(body func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		// Ignoring SIGPIPE turns it into a write error, so that the work goes on.
		signal.Ignore(syscall.SIGPIPE)
		ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt)
		defer stop()
		for i, path := range args {
			args[i] = withOwnSeparators(path)
		}
		if err := body(ctx, args); err != nil {
			return failure{err}
		}
		return nil
	}
}

// withOwnSeparators accepts a path that was written for Windows.
func withOwnSeparators(path string) string {
	if strings.Contains(path, `\`) {
		return script.Resolve("", path)
	}
	return path
}

func newRoot() *cobra.Command {
	cobra.EnableCommandSorting = false
	cobra.EnableCaseInsensitive = true
	cobra.MousetrapHelpText = "" // a double click on Windows opens the prompt
	root := newRepl()
	root.Use, root.Args, root.ValidArgsFunction = "etctl", nil, nil
	root.Short = "See the order in which an ET-style entity engine makes its calls"
	root.Long = "etctl drives an entity engine modelled on ET, the C# game framework. Build entity trees, step ticks,\n" +
		"publish events, save and restore trees, and see why it happened.\n\n" +
		"To see all that in a real ET server, use etctl record and etctl open. To start a model from one, use etctl import.\n\n" +
		"With no command it opens the prompt. Start with: etctl demo"
	root.Example, root.Version = "", version()
	fitHelp(root)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.AddCommand(newRepl(), newRun(), newRecord(), newOpen(), newImport(), newDemo(), newCompare(), newInspect(), newDiff(), newConvert(), newAttach(), &cobra.Command{
		Use: "version", Short: "Show the version", Args: cobra.NoArgs,
		Run: func(command *cobra.Command, _ []string) { command.Println("etctl version", root.Version) },
	})
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
