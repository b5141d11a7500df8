package cmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/repl"
	"github.com/etctl/etctl/repl/doctool"
)

func newInspect() *cobra.Command {
	var flags outputFlags
	var in doctool.Inspection
	var strict bool
	c := &cobra.Command{
		Use:   "inspect FILE [--module M.star]",
		Short: "Show and check stored documents, with no model needed",
		Long: "Draw the trees in a .bson or .json file, count their types, and report duplicate Ids and components, and entities\n" +
			"stored twice. With a model, also report what ET would reject or silently ignore. No system runs.",
		Example:           "  etctl inspect dump/ET1/Unit.bson\n  etctl inspect Unit.json --module model.star --type Unit",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: files("bson", "json"),
		RunE: action(func(ctx context.Context, args []string) error {
			in.Path = args[0]
			problems, err := flags.tools().Inspect(ctx, in)
			if err == nil && strict && problems > 0 {
				return errors.New("--strict: the documents have problems")
			}
			return err
		}),
	}
	flags.add(c)
	flags.addLimit(c)
	c.Flags().StringArrayVar(&in.Modules, "module", nil, "check against the types in `FILE`; may be repeated")
	c.Flags().StringVar(&in.RootType, "type", "", "the `TYPE` of roots that have no _t")
	c.Flags().BoolVar(&strict, "strict", false, "exit with 1 if there is a problem")
	addFlag(c, "profile", "PROFILE", "the ET release whose Ids these are: et6 (the default), et7 or et8", repl.Choices("profile"), func(text string) (err error) {
		in.Profile, err = engine.ParseProfile(text)
		return err
	})
	return c
}

func newDiff() *cobra.Command {
	var flags outputFlags
	var exact bool
	c := &cobra.Command{
		Use:               "diff A B",
		Short:             "Show what differs between two stored trees",
		Long:              "Show the entities added, removed and moved, and the fields changed, matched by Id and type. Exit with 1 if they differ.",
		Example:           "  etctl diff before.bson after.json",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: files("bson", "json"),
		RunE: action(func(ctx context.Context, args []string) error {
			return differences(flags.tools().Diff(ctx, args[0], args[1], exact))
		}),
	}
	flags.add(c)
	flags.addLimit(c)
	c.Flags().BoolVar(&exact, "exact", false, "also tell an int32 from an equal int64, which relaxed JSON cannot")
	return c
}

func newConvert() *cobra.Command {
	var flags outputFlags
	var force bool
	c := &cobra.Command{
		Use:               "convert IN OUT",
		Short:             "Convert all documents between BSON and JSON",
		Long:              "Convert all documents, by the extensions of the names. JSON is written as canonical Extended JSON, one document a line.",
		Example:           "  etctl convert Unit.bson Unit.json",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: files("bson", "json"),
		RunE: action(func(ctx context.Context, args []string) error {
			return flags.tools().Convert(ctx, args[0], args[1], force)
		}),
	}
	flags.add(c)
	c.Flags().BoolVar(&force, "force", false, "replace OUT whatever it holds")
	return c
}
