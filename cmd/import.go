package cmd

import (
	"errors"
	"fmt"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/etctl/etctl/repl/importer"
	"github.com/etctl/etctl/repl/view"
)

func newImport() *cobra.Command {
	var flags outputFlags
	var options importer.Options
	var strict bool
	c := &cobra.Command{
		Use:   "import FOLDER MODEL.star",
		Short: "Write a model of a real ET server, from its compiled code",
		Long: "Read the Model and Hotfix of an ET 6, 7 or 8 server, and write a module with their entity types, fields, systems and\n" +
			"handlers. Report the members that ET would fail to store, and what a model cannot express. It needs a .NET SDK, 6 or\n" +
			"later. The game is not started, but the constructors of its systems and handlers do run.",
		Example: "  etctl import ET/Bin game.star\n  etctl run game.star -e 'systems --limit 0'\n  etctl inspect Unit.bson --module game.star",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("import needs the folder of a built server, and the module to write, as in: etctl import ET/Bin game.star")
			}
			if !strings.EqualFold(filepath.Ext(args[1]), ".star") {
				return fmt.Errorf("%s: the name of the module to write must end in .star, and comes after the folder", args[1])
			}
			return nil
		},
		ValidArgsFunction: files("star"),
		RunE: func(command *cobra.Command, args []string) error {
			options.Folder, options.Module = withOwnSeparators(args[0]), withOwnSeparators(args[1])
			options.Output = view.Options{Format: flags.format, Quiet: flags.quiet}
			if err := runImport(command, options, strict); err != nil {
				return failure{err}
			}
			return nil
		},
	}
	flags.add(c)
	c.Flags().BoolVar(&options.Force, "force", false, "replace a module that has been edited, or that no import wrote")
	c.Flags().BoolVar(&options.All, "all", false, "report problems in every type, and not only in those that the game is seen to store")
	c.Flags().StringArrayVar(&options.Roots, "root", nil, "also report the problems of this `TYPE`, which the game stores; repeatable")
	c.Flags().BoolVar(&strict, "strict", false, "exit with 1 if a problem is reported")
	return c
}

func runImport(command *cobra.Command, options importer.Options, strict bool) error {
	// Ending at once would leave the copy of the game behind, and a constructor that hangs.
	received := takeOverSignals()
	defer signal.Stop(received)
	ctx, stop := cancelOnSignal(command.Context(), received)
	problems, err := importer.Import(ctx, newPrinter(), options)
	stop()
	select {
	case s := <-received:
		const signalBase = 128 // as shells report a signal
		return gameStatus(signalBase + int(s.(syscall.Signal)))
	default:
	}
	if err == nil && strict && problems > 0 {
		return errors.New("--strict: the game has problems")
	}
	return err
}
