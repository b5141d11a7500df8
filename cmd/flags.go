package cmd

import (
	"errors"
	"io"
	"os"
	"runtime"
	"strconv"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/etctl/etctl/repl"
	"github.com/etctl/etctl/repl/doctool"
	"github.com/etctl/etctl/repl/view"
)

// A parsed is a flag that is checked as it is given.
type parsed struct {
	kind, text string
	set        func(string) error
}

func (p *parsed) String() string { return p.text }
func (p *parsed) Type() string   { return p.kind }

func (p *parsed) Set(text string) error {
	p.text = text
	return p.set(text)
}

func addFlag(c *cobra.Command, name, kind, usage string, choices []string, set func(string) error) {
	c.Flags().Var(&parsed{kind: kind, set: set}, name, usage)
	_ = c.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // the flag is new
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func interactive() bool { return isTerminal(os.Stdin) && isTerminal(os.Stdout) }

func colourful(f *os.File) bool {
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && isTerminal(f) && enableEscapes(f)
}

// widthOf asks the terminal each time, and so follows a resize. It is nil for a file or a pipe.
func widthOf(f *os.File) view.TerminalWidth {
	if !isTerminal(f) {
		return nil
	}
	return func() int {
		width, _, err := term.GetSize(int(f.Fd()))
		switch {
		case err != nil:
			return 0
		case runtime.GOOS == "windows":
			return width - 1 // its older console follows a full line with an empty one
		}
		return width
	}
}

func newPrinter() *view.Printer {
	return &view.Printer{
		Out: os.Stdout, ColourOut: colourful(os.Stdout), WidthOut: widthOf(os.Stdout),
		Err: os.Stderr, ColourErr: colourful(os.Stderr), WidthErr: widthOf(os.Stderr),
	}
}

// outputFlags say how results are written.
type outputFlags struct {
	format view.Format
	quiet  bool
	limit  *int
}

func (f *outputFlags) add(c *cobra.Command) {
	addFlag(c, "format", "FORMAT", "table (the default), json, csv or markdown", view.FormatNames(), func(text string) (err error) {
		f.format, err = view.ParseFormat(text)
		return err
	})
	c.Flags().BoolVarP(&f.quiet, "quiet", "q", false, "show no calls and no confirmations")
}

func (f *outputFlags) addLimit(c *cobra.Command) {
	addFlag(c, "limit", "N", "show at most N rows; 0 shows all (default: 50 in a table, otherwise all)", nil, func(text string) error {
		n, err := strconv.Atoi(text)
		f.limit = &n
		if err != nil || n < 0 {
			return errors.New("it must be a whole number, 0 or more")
		}
		return nil
	})
}

func (f *outputFlags) console() *view.Console {
	console := &view.Console{Printer: newPrinter(), Format: f.format, Limit: view.DefaultLimit, Quiet: f.quiet}
	if isTerminal(os.Stderr) {
		console.Progress = console.Printer.StatusLine()
	}
	return console
}

func (f *outputFlags) tools() doctool.Tools {
	t := doctool.Tools{Console: f.console(), Output: view.Options{Format: f.format, Quiet: f.quiet}}
	if f.limit != nil {
		t.Output.Limit = *f.limit
	} else if f.format == view.Table {
		t.Output.Limit = view.DefaultLimit
	}
	return t
}

// worldFlags are taken by every command that runs a world.
type worldFlags struct {
	outputFlags
	settings      repl.Settings
	traceFile     string
	strict, force bool
	// stdin is set if standard input is free for documents.
	stdin io.Reader
}

var settingUsage = map[string][2]string{
	"profile": {"PROFILE", "the ET release to follow: et6 (the default), et7 or et8"},
	"queue":   {"POLICY", "the queue policy: drain, counted, ring or safe (default: the profile's)"},
	"clock":   {"TIME", "the time in new Ids, such as 2027-01-02T13:14:52Z"},
	"process": {"N", "the process number in new Ids"},
}

// add leaves alone the flags that the command has defined in its own way.
func (f *worldFlags) add(c *cobra.Command) {
	f.outputFlags.add(c)
	for key, usage := range settingUsage {
		if c.Flags().Lookup(key) == nil {
			addFlag(c, key, usage[0], usage[1], repl.Choices(key), func(text string) error { return f.settings.Set(key, text) })
		}
	}
	c.Flags().StringVar(&f.traceFile, "trace-file", "", "write every event to `FILE`: for Perfetto if it ends in .json, else as JSON Lines for etctl open; .gz compresses")
	c.Flags().BoolVar(&f.strict, "strict", false, "fail if a system fails, or a hazard occurs, that no expect claims, and then save nothing")
	c.Flags().BoolVar(&f.force, "force", false, "let --trace-file replace a file that is not an earlier trace")
}

// files completes the names of files with those extensions.
func files(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}
