package cmd

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/etctl/etctl/repl/view"
)

// fitHelp makes the help of every command fit the terminal, if there is one.
func fitHelp(root *cobra.Command) {
	asWritten := root.HelpFunc()
	root.SetHelpFunc(func(c *cobra.Command, args []string) {
		printer := newPrinter()
		if printer.WidthOut == nil {
			asWritten(c, args)
			return
		}
		printer.Out = c.OutOrStdout()
		_ = printer.Print(c.Context(), view.Options{}, helpText(c)) // checkedOutput keeps the error
	})
}

func helpText(c *cobra.Command) (text view.Text) {
	for paragraph := range strings.SplitSeq(cmp.Or(c.Long, c.Short), "\n\n") {
		text.Lines = append(text.Lines, paragraphLines(paragraph)...)
		text.Lines = append(text.Lines, nil)
	}
	text.Lines = append(text.Lines, linesOf(c.UsageString())...)
	return text
}

// paragraphLines joins the lines of prose, and keeps those of an indented example.
func paragraphLines(paragraph string) []view.Line {
	if strings.HasPrefix(paragraph, "\t") || strings.HasPrefix(paragraph, " ") {
		return linesOf(paragraph)
	}
	return []view.Line{view.Paragraph("", strings.ReplaceAll(strings.TrimSpace(paragraph), "\n", " "))}
}

func linesOf(text string) (lines []view.Line) {
	for line := range strings.Lines(text) {
		lines = append(lines, view.Styled(view.Plain, strings.TrimSuffix(line, "\n")))
	}
	return lines
}
