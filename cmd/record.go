package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/etctl/etctl/repl/record"
)

// A gameStatus ends etctl with the status of the game that it has run, and with no word of its own.
type gameStatus int

func (s gameStatus) Error() string { return fmt.Sprint("the game ended with status ", int(s)) }

func newRecord() *cobra.Command {
	options := record.Options{MaxBytes: record.DefaultMaxBytes}
	var strict bool
	c := &cobra.Command{
		Use:   "record [-o TRACE] -- COMMAND [ARG]...",
		Short: "Run a real, unmodified ET server, and record what it does",
		Long: "Run an ET 6, 7 or 8 server under a probe, which needs a .NET SDK, 6 or later. The game behaves as it did, and its exit\n" +
			"status is passed on. Hazards appear on standard error as they happen. Debug the recording with etctl open.\n\n" +
			"A recording may hold players' data even without --values: it has the Ids of entities, and the texts of Log.Error and of\n" +
			"exceptions, whatever the game has put in them. Share it as you would the game's log.",
		Example: "  etctl record -o game.jsonl -- dotnet App.dll --Process=1 --Console=1\n  etctl open game.jsonl",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("record needs the command that starts the game, as in: etctl record -- dotnet App.dll")
			}
			if options.StallAfter <= 0 {
				return errors.New("--stall must be longer than 0")
			}
			return nil
		},
		RunE: func(command *cobra.Command, args []string) error {
			options.Command = args
			if err := runRecording(command, options, strict); err != nil {
				return failure{err}
			}
			return nil
		},
	}
	c.Flags().SetInterspersed(false) // the game's flags are its own, also without --
	c.Flags().StringVarP(&options.Path, "output", "o", "game.jsonl", "write the recording to `TRACE`; .gz compresses")
	c.Flags().BoolVar(&options.Force, "force", false, "replace a file that is not an earlier trace")
	c.Flags().BoolVar(&strict, "strict", false, "exit with 1 if there is a hazard, or if not all of the run could be checked")
	c.Flags().BoolVar(&options.Values, "values", false, "also record the fields of entities, which may hold players' data")
	c.Flags().StringVar(&options.Silences, "ignore", "", "do not report the hazards listed in `FILE` (default "+record.DefaultSilences+", if it is there)")
	c.Flags().DurationVar(&options.StallAfter, "stall", record.DefaultStallAfter, "report a tick that has not ended after `TIME`")
	addFlag(c, "max-size", "SIZE", "from this size on, such as 200MB, keep only hazards and the last waiting coroutines (default 1GB)", nil, func(text string) (err error) {
		options.MaxBytes, err = parseSize(text)
		return err
	})
	return c
}

// parseSize reads a whole number with KB, MB or GB.
func parseSize(text string) (int64, error) {
	for shift, unit := range map[int]string{10: "KB", 20: "MB", 30: "GB"} {
		digits, found := strings.CutSuffix(strings.ToUpper(text), unit)
		if n, err := strconv.ParseInt(strings.TrimSpace(digits), 10, 32); found && err == nil && n > 0 {
			return n << shift, nil
		}
	}
	return 0, errors.New("it must be a whole number with KB, MB or GB, such as 200MB")
}

func runRecording(command *cobra.Command, options record.Options, strict bool) error {
	// The signals that would end etctl are for the game. The recording ends when the game does.
	received := takeOverSignals()
	defer signal.Stop(received)
	starting, stop := cancelOnSignal(command.Context(), received)
	recording, err := record.Start(starting, newPrinter(), options)
	stop()
	if err != nil {
		return err
	}
	go func() {
		for s := range received {
			if s != os.Interrupt || !terminalInterrupts() {
				recording.Signal(s)
			}
		}
	}()
	result := recording.Wait()
	switch {
	case result.Status != 0:
		return gameStatus(result.Status)
	case strict && result.Unhealthy != nil:
		return fmt.Errorf("--strict: %w", result.Unhealthy)
	}
	return nil
}

// cancelOnSignal cancels a context if a signal comes before stop is called. It leaves the signal in the channel.
func cancelOnSignal(parent context.Context, received chan os.Signal) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancel(parent)
	var watching sync.WaitGroup
	watching.Go(func() {
		select {
		case s := <-received:
			cancel()
			select {
			case received <- s:
			default: // another has come meanwhile
			}
		case <-ctx.Done():
		}
	})
	return ctx, func() {
		cancel()
		watching.Wait()
	}
}

// terminalInterrupts reports whether Ctrl-C comes from a terminal, which gives it to the game too.
func terminalInterrupts() bool {
	return isTerminal(os.Stdin) || isTerminal(os.Stdout) || isTerminal(os.Stderr)
}
