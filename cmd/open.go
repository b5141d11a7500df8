package cmd

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/etctl/etctl/repl"
)

func newOpen() *cobra.Command {
	var flags outputFlags
	var lines []string
	var run int
	c := &cobra.Command{
		Use:   "open TRACE [-e COMMAND]...",
		Short: "Open the prompt on a trace file, and move through what happened",
		Long: "Open the prompt at the end of a JSON Lines trace, which record or --trace-file writes. Every view answers as of\n" +
			"the present position, and goto, step, back, continue and rewind move it. Nothing runs. Piped input is taken as commands.",
		Example:           "  etctl run bug.et --trace-file bug.jsonl\n  etctl open bug.jsonl\n  etctl open bug.jsonl -e 'goto 3' -e tree",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: files("jsonl", "gz"),
		RunE: action(func(ctx context.Context, args []string) error {
			console := flags.console()
			s, err := repl.Open(ctx, console, args[0], run)
			if err != nil {
				return err
			}
			switch {
			case len(lines) > 0:
				err = runLines(ctx, s, lines)
			case !interactive():
				err = repl.RunStream(ctx, s, os.Stdin)
			default:
				err = runPrompt(ctx, s, console, "This is the end of the trace. Try tree, hazards or timeline; goto, back and rewind return into it, and quit leaves.")
			}
			return cmp.Or(err, s.Close())
		}),
	}
	flags.add(c)
	addLines(c, &lines, "run `COMMAND` and exit, with no prompt; may be repeated")
	addFlag(c, "run", "N", "open the Nth run of a trace that has several, after reset or compare (default: the last)", nil, func(text string) (err error) {
		run, err = strconv.Atoi(text)
		if err != nil || run < 1 {
			return errors.New("it must be a whole number, 1 or more")
		}
		return nil
	})
	return c
}
