package cmd

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl"
	"github.com/etctl/etctl/repl/doctool"
)

// documentFlags are taken by every command that reads documents.
type documentFlags struct {
	outputFlags
	from string
}

func (f *documentFlags) add(c *cobra.Command) {
	f.outputFlags.add(c)
	addFileFormat(c, "from", "read the input as "+store.AboutFormats, &f.from)
	c.ValidArgsFunction = files(store.Extensions()...)
}

func addFileFormat(c *cobra.Command, name, usage string, format *string) {
	addFlag(c, name, "FORMAT", usage, store.FormatNames(), func(text string) error {
		*format = text
		return nil
	})
}

func (f *documentFlags) tools() doctool.Tools {
	t := f.outputFlags.tools()
	t.Stdin, t.From = os.Stdin, f.from
	return t
}

const aboutNames = "A name says the format: .bson or .bytes is BSON, and .json, .jsonl or .txt is JSON; .gz may follow.\n" +
	"An input may also be a folder that mongodump has written, or - for JSON on standard input."

func newInspect() *cobra.Command {
	var flags documentFlags
	var in doctool.Inspection
	var strict bool
	c := &cobra.Command{
		Use:   "inspect FILE [--module M.star]",
		Short: "Show and check stored documents, with no model needed",
		Long: "Draw the trees in a file, count their types, and report duplicate Ids and components, and entities\n" +
			"stored twice. With a model, also report what ET would reject or silently ignore. No system runs.\n\n" + aboutNames,
		Example: "  etctl inspect Config/Json/s/UnitConfig.txt\n  etctl inspect dump/ET1 --where 'Level > 30'\n" +
			"  etctl inspect Unit.json --module model.star --type Unit",
		Args: cobra.ExactArgs(1),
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
	c.Flags().StringVar(&in.Where, "where", "", "only the documents for whose root `EXPR` is true; it sees fields by name, id, type, children and get_component")
	c.Flags().BoolVar(&strict, "strict", false, "exit with 1 if there is a problem")
	addFlag(c, "profile", "PROFILE", "the ET release whose Ids these are: et6 (the default), et7 or et8", repl.Choices("profile"), func(text string) (err error) {
		in.Profile, err = engine.ParseProfile(text)
		return err
	})
	return c
}

func newDiff() *cobra.Command {
	var flags documentFlags
	var exact bool
	c := &cobra.Command{
		Use:     "diff A B",
		Short:   "Show what differs between two stored trees",
		Long:    "Show the entities added, removed and moved, and the fields changed, matched by Id and type. Exit with 1 if they differ.\n\n" + aboutNames,
		Example: "  etctl diff before.bson after.json",
		Args:    cobra.ExactArgs(2),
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
	var flags documentFlags
	var conversion doctool.Conversion
	c := &cobra.Command{
		Use:     "convert IN OUT",
		Short:   "Convert all documents between BSON and JSON",
		Long:    "Convert all documents. JSON is written as canonical Extended JSON, one document a line. An OUT of - is standard output.\n\n" + aboutNames,
		Example: "  etctl convert Unit.bson Unit.json",
		Args:    cobra.ExactArgs(2),
		RunE: action(func(ctx context.Context, args []string) error {
			conversion.In, conversion.Out = args[0], args[1]
			return flags.tools().Convert(ctx, conversion)
		}),
	}
	flags.add(c)
	addFileFormat(c, "to", "write OUT as "+store.AboutFormats, &conversion.To)
	c.Flags().BoolVar(&conversion.Force, "force", false, "replace OUT whatever it holds")
	return c
}
