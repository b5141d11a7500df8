// Package doctool holds the subcommands that need no session: inspect, diff and convert.
package doctool

import (
	"context"
	"errors"
	"io"

	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/view"
)

// Tools are the subcommands, with how they read and where and how they write.
type Tools struct {
	// Stdin is what the name - reads.
	Stdin io.Reader
	// From, if set, is the format of the input, in place of what its name says.
	From    string
	Console *view.Console
	Output  view.Options
}

// inputs lists the files that a name stands for. Its error is a [*files.InputError].
func inputs(path, from string) ([]store.Input, error) {
	found, err := store.Inputs(path, from)
	if err != nil {
		return nil, &files.InputError{Err: err}
	}
	return found, nil
}

// stream passes a file's documents to visit with progress, in bounded memory.
// A fault of the file is a [*files.InputError].
func (t Tools) stream(ctx context.Context, verb string, file store.File, visit func(doc []byte) error) error {
	return t.streamConverted(ctx, verb, file, nil, func(doc, _ []byte) error { return visit(doc) })
}

// streamConverted also passes what convert has made of each document.
func (t Tools) streamConverted(ctx context.Context, verb string, file store.File, convert document.Converter, visit func(doc, converted []byte) error) error {
	read := func(content io.Reader) error {
		err := file.EachConverted(content, document.DefaultDepth, convert, func(doc, converted []byte) error {
			if err := ctx.Err(); err != nil { // Ctrl-C does not wait for what has been read ahead
				return err
			}
			return visit(doc, converted)
		})
		var output *outputError
		switch {
		case err == nil:
			return nil
		case errors.As(err, &output):
			return output.err
		}
		return &files.InputError{Err: err}
	}
	if file.Path == store.Standard {
		return files.StreamPipe(ctx, t.Stdin, read)
	}
	return files.Stream(ctx, t.Console.Progress, verb, file.Path, read)
}

// An outputError keeps a failure to write from being blamed on a document.
type outputError struct{ err error }

func (e *outputError) Error() string { return e.err.Error() }
