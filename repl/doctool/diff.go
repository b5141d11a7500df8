package doctool

import (
	"context"
	"errors"

	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/internal/docview"
	"github.com/etctl/etctl/repl/internal/files"
)

// Diff shows what differs between the trees of two files or dumps. If the name of
// just one says its format, [Tools.From] is for the other.
func (t Tools) Diff(ctx context.Context, a, b string, exact bool) (differ bool, _ error) {
	if a == store.Standard && b == store.Standard {
		return false, &files.InputError{Err: errors.New("only one side can be standard input")}
	}
	before, err := t.forest(ctx, a, b)
	if err != nil {
		return false, err
	}
	after, err := t.forest(ctx, b, a)
	if err != nil {
		return false, err
	}
	changes, err := document.Diff(before, after, exact)
	if err != nil {
		return false, &files.InputError{Err: err}
	}
	return len(changes) > 0, t.Console.Printer.Print(ctx, t.Output, docview.Differences(changes, t.Output.Format))
}

// forest reads one side.
func (t Tools) forest(ctx context.Context, path, other string) (*document.Forest, error) {
	from := t.From
	if store.SaysFormat(path) && !store.SaysFormat(other) {
		from = ""
	}
	found, err := inputs(path, from)
	if err != nil {
		return nil, err
	}
	forest := &document.Forest{}
	for _, in := range found {
		forest.RootType, forest.Database = in.RootType, in.Database
		if err := t.stream(ctx, "reading", in.File, forest.Add); err != nil {
			return nil, err
		}
	}
	return forest, nil
}
