package command

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/view"
)

// A Request is a line that has been parsed. It never changes, as a replay uses it again.
type Request struct {
	*syntax.Args
	Command *Command
	Line    syntax.Line
	Output  report.Options
}

// Parse returns nil for a line without a command. The console gives the defaults of the output.
func Parse(line syntax.Line, console *view.Console) (*Request, error) {
	c, rest, err := Find(line.Text)
	if c == nil {
		return nil, err
	}
	if c.rest == syntax.AsWords && slices.ContainsFunc(strings.Fields(rest), store.OpensCredentials) {
		return nil, store.ErrMisplacedURI
	}
	args, err := c.Signature().Parse(rest)
	if err != nil {
		return nil, err
	}
	r := &Request{Args: args, Command: c, Line: line}
	if err := r.readOutput(console); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Request) readOutput(console *view.Console) (err error) {
	o, ownFormat := &r.Output, r.Command.ownFormat
	o.Format, o.Quiet = console.Format, console.Quiet
	if r.Has("format") && strings.EqualFold(r.Flag("format"), ownFormat) {
		r.SetFlag(ownFormat, "")
	} else if r.Has("format") {
		o.Format, err = view.ParseFormat(r.Flag("format"))
	}
	switch {
	case err != nil:
		return err
	case r.Has(ownFormat):
		o.Format = view.Table
	case o.Drawn():
		o.Limit = console.Limit
	}
	if r.Has("limit") {
		limit, err := syntax.Number("--limit", r.Flag("limit"), 0, math.MaxInt32)
		o.Limit, o.LimitGiven = int(limit), true
		return err
	}
	return nil
}

// path resolves an argument that names a file.
func (r *Request) path(i int) string { return script.Resolve(r.Line.Folder, r.Arg(i)) }

// code places Starlark that is part of the line.
func (r *Request) code(text string) script.Code { return script.Code{Text: text, At: r.Line.At} }

// WithoutPlace keeps an error in typed code from repeating the place of its line.
func WithoutPlace(err error, at source.Place) error {
	if inScript, ok := err.(*script.Error); ok && inScript.At == at { //nolint:errorlint // only an unwrapped one starts with its place
		return Reworded(err, inScript.Message)
	}
	return err
}

// Reworded is the same error with another text.
func Reworded(cause error, text string) error { return &reworded{text, cause} }

type reworded struct {
	text  string
	cause error
}

func (e *reworded) Error() string { return e.text }
func (e *reworded) Unwrap() error { return e.cause }

// An Error is the failure of a line.
type Error struct {
	At  source.Place
	Err error
}

func (e *Error) Error() string { return fmt.Sprintf("%v: %v", e.At, e.Err) }
func (e *Error) Unwrap() error { return e.Err }
