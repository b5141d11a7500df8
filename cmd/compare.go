package cmd

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etctl/etctl/repl"
)

func newCompare() *cobra.Command {
	var flags worldFlags
	lists := map[string][]repl.Variant{}
	c := &cobra.Command{
		Use:   "compare FILE --queue a,b,... | --profile a,b,...",
		Short: "Run a script under several policies or profiles, side by side",
		Long: "Run a script under each policy or profile, on one clock, skipping its expect lines and writing no file or\n" +
			"database. Show the calls side by side from the first difference, and the hazards of each. Exit with 1 if they differ,\n" +
			"or if a call is of a phase that one of the compared releases lacks.",
		Example:           "  etctl compare bug.et --queue drain,counted,safe\n  etctl compare bug.et --profile et6,et8",
		ValidArgsFunction: files("et"),
		Args: cobra.MatchAll(cobra.ExactArgs(1), func(*cobra.Command, []string) error {
			if (len(lists["queue"]) > 1) == (len(lists["profile"]) > 1) {
				return errors.New("give several values to one of --queue and --profile, as in --queue drain,safe")
			}
			return nil
		}),
		RunE: action(func(ctx context.Context, args []string) error {
			variants := lists["queue"]
			if len(variants) < 2 {
				variants = lists["profile"]
			}
			comparer, err := repl.NewComparer(flags.console(), flags.options(args))
			if err != nil {
				return &repl.InputError{Err: err}
			}
			return flags.endSession(comparer.Session, differences(comparer.Compare(ctx, flags.tools().Output, args[0], variants)))
		}),
	}
	for _, key := range []string{"queue", "profile"} {
		usage := "values to compare, of " + strings.Join(repl.Choices(key), ", ")
		addFlag(c, key, "LIST", usage, repl.Choices(key), func(text string) error {
			// PowerShell turns the commas of an unquoted list into spaces.
			for value := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return r == ',' || r == ' ' }) {
				if err := flags.settings.Set(key, value); err != nil {
					return err
				}
				lists[key] = append(lists[key], repl.Variant{Key: key, Value: value})
			}
			return nil
		})
	}
	flags.add(c)
	flags.addLimit(c)
	return c
}

func differences(differ bool, err error) error {
	if differ && err == nil {
		return errDiffer
	}
	return err
}
