package cmd

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl"
	"github.com/etctl/etctl/repl/view"
	"github.com/etctl/etctl/scripts"
)

func demoNames() (names []string) {
	for _, demo := range scripts.Demos() {
		names = append(names, demo.Name)
	}
	return names
}

func newDemo() *cobra.Command {
	var flags worldFlags
	c := &cobra.Command{
		Use:     "demo [NAME]",
		Short:   "Run a commented example; with no name, the tour and then the list",
		Example: "  etctl demo\n  etctl demo pool",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return demoNames(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: action(func(ctx context.Context, args []string) error {
			name := scripts.Tour
			if len(args) > 0 {
				name = strings.TrimSuffix(strings.ToLower(args[0]), ".et")
			}
			if _, err := scripts.Files.ReadFile(name + ".et"); err != nil {
				return &repl.InputError{Err: &spelling.UnknownError{What: "demo", Name: name, Known: demoNames()}}
			}
			if recording, exists := scripts.RecordingOf(name); exists {
				return narrateRecording(ctx, flags.console(), name, recording)
			}
			return flags.withSession(nil, func(s *repl.Session, console *view.Console) error {
				s.Rehearse(scripts.Files)
				if err := s.Narrate(ctx, name+".et"); err != nil || len(args) > 0 {
					return err
				}
				list := view.Map([]string{"demo", "shows"}, scripts.Demos(), func(d scripts.Demo) view.Row {
					return view.Row{value.String(d.Name), value.String(d.Title)}
				})
				list.Apart = true
				return console.Printer.Print(ctx, view.Options{Format: console.Format}, list,
					view.Note("Run one with: etctl demo NAME. Try your own case with: etctl repl"))
			})
		}),
	}
	flags.add(c)
	return c
}

func narrateRecording(ctx context.Context, console *view.Console, demo, recording string) error {
	s, err := repl.OpenEmbedded(ctx, console, scripts.Files, recording)
	if err != nil {
		return err
	}
	return cmp.Or(s.Narrate(ctx, demo+".et"), s.Close())
}
