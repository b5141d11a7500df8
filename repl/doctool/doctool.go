// Package doctool holds the subcommands that need no session: inspect, diff and convert.
package doctool

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/internal/docview"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/view"
)

// Tools are the subcommands, with where and how they write.
type Tools struct {
	Console *view.Console
	Output  view.Options
}

// stream passes a file's documents to visit with progress, in the memory of one.
// A fault of the file is a [*files.InputError].
func (t Tools) stream(ctx context.Context, verb, path string, visit func(doc []byte) error) error {
	return files.Stream(ctx, t.Console.Progress, verb, path, func(in io.Reader) error {
		err := store.EachDocument(path, in, document.DefaultDepth, visit)
		var output *outputError
		switch {
		case err == nil:
			return nil
		case errors.As(err, &output):
			return output.err
		}
		return &files.InputError{Err: err}
	})
}

// An outputError keeps a failure to write from being blamed on a document.
type outputError struct{ err error }

func (e *outputError) Error() string { return e.err.Error() }

// Convert writes all documents of one file to another, in the formats of their names.
// Without force, it replaces only an earlier conversion of no more documents.
func (t Tools) Convert(ctx context.Context, from, to string, force bool) error {
	format, err := store.FormatOf(to)
	if err != nil {
		return &files.InputError{Err: err}
	}
	if store.SameFile(from, to) {
		return &files.InputError{Err: fmt.Errorf("%s and %s are the same file", from, to)}
	}
	replacement, err := store.Replace(to)
	if err != nil {
		return err
	}
	defer replacement.Discard()
	out, count, first := bufio.NewWriterSize(replacement, 1<<16), 0, document.Stored{}
	err = t.stream(ctx, "converting", from, func(doc []byte) error {
		content, err := document.Encode(doc, format)
		if err != nil {
			return err
		}
		count++
		if count == 1 {
			first = rootOf(doc)
		}
		if _, err := out.Write(content); err != nil {
			return &outputError{err}
		}
		return nil
	})
	if err == nil {
		err = out.Flush()
	}
	if err == nil && !force {
		err = guardConversion(ctx, to, first, count)
	}
	if err == nil {
		err = replacement.Commit(ctx)
	}
	if err != nil {
		return err
	}
	return t.Console.Printer.Print(ctx, t.Output, report.Confirm("converted %s to %s", report.Counted(count, "document"), to)...)
}

// rootOf is empty for a document that is no entity.
func rootOf(doc []byte) document.Stored {
	root, _ := document.Summary(doc, "")
	return root
}

// guardConversion is for count documents, of which the first has that root.
func guardConversion(ctx context.Context, path string, first document.Stored, count int) error {
	err := store.Guard(path, func(content io.Reader) string {
		old, err := store.Survey(ctx, path, content, document.DefaultDepth, count+1)
		switch {
		case err != nil:
			return fmt.Sprintf("what it holds cannot be read as documents (%v)", err)
		case !old.AsWritten:
			return "it holds something other than an earlier conversion"
		case old.Count > count:
			return fmt.Sprintf("it holds more than the %s that would replace it", report.Counted(count, "document"))
		case rootOf(old.First).Type != first.Type:
			return fmt.Sprintf("it holds documents of %s, and these are of %s", rootOf(old.First).Type, first.Type)
		case rootOf(old.First).ID != first.ID:
			return fmt.Sprintf("it starts with the Id %d, and these documents with %d", rootOf(old.First).ID, first.ID)
		}
		return ""
	})
	return cmp.Or(ctx.Err(), err)
}

// Diff shows what differs between the trees of two files.
func (t Tools) Diff(ctx context.Context, a, b string, exact bool) (differ bool, err error) {
	var forests [2]document.Forest
	for i, path := range []string{a, b} {
		if err := t.stream(ctx, "reading", path, forests[i].Add); err != nil {
			return false, err
		}
	}
	changes, err := document.Diff(&forests[0], &forests[1], exact)
	if err != nil {
		return false, &files.InputError{Err: err}
	}
	return len(changes) > 0, t.Console.Printer.Print(ctx, t.Output, docview.Differences(changes, t.Output.Format))
}
