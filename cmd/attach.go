package cmd

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/etctl/etctl/repl"
	"github.com/etctl/etctl/repl/prompt"
	"github.com/etctl/etctl/repl/remote"
)

func newAttach() *cobra.Command {
	var flags outputFlags
	var lines []string
	c := &cobra.Command{
		Use:     "attach SOCKET [-e COMMAND]...",
		Short:   "Open the prompt on a running Go program that embeds the engine",
		Example: "  etctl attach game.sock\n  etctl attach game.sock -e stats --format json",
		Args:    cobra.ExactArgs(1),
		RunE: action(func(ctx context.Context, args []string) error {
			console := flags.console()
			client, err := remote.Dial(args[0], console)
			if err != nil {
				return &repl.InputError{Err: err}
			}
			defer client.Close()
			switch {
			case len(lines) > 0:
				return runLines(ctx, client, lines)
			case !interactive():
				return runPiped(ctx, client)
			}
			p, err := prompt.New(client, console.Printer)
			if err != nil {
				return err
			}
			out, errOut := p.Writers()
			client.Redirect(out, errOut, p.Refresh)
			return p.Run(client.Context())
		}),
	}
	flags.add(c)
	addLines(c, &lines, "run `COMMAND` and detach, with no prompt; may be repeated")
	return c
}

// runPiped also ends when the program does, while it waits for input.
func runPiped(ctx context.Context, client *remote.Client) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(client.Context(), cancel)()
	err := repl.RunStream(ctx, client, os.Stdin)
	if err != nil && client.Context().Err() != nil {
		return context.Cause(client.Context())
	}
	return err
}
