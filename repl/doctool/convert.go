package doctool

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/view"
)

// A Conversion says what to convert.
type Conversion struct {
	In, Out string
	// To, if set, is the format of Out, in place of what its name says.
	To string
	// Force replaces Out whatever it holds, and not only an earlier conversion of no more documents.
	Force bool
}

// Convert writes all documents of a file or a dump to one file.
func (t Tools) Convert(ctx context.Context, c Conversion) error {
	out, err := store.Destination(c.Out, c.To)
	if err != nil {
		return &files.InputError{Err: err}
	}
	found, err := inputs(c.In, t.From)
	if err != nil {
		return err
	}
	if out.Path == store.Standard {
		_, err := t.copyDocuments(ctx, found, out, t.Console.Printer.Out)
		if view.IsClosedPipe(err) {
			return nil
		}
		return err
	}
	for _, in := range found {
		if store.SameFile(in.Path, out.Path) {
			return &files.InputError{Err: fmt.Errorf("%s and %s are the same file", in.Path, out.Path)}
		}
	}
	written, err := t.convertToFile(ctx, found, out, c.Force)
	if err != nil {
		return err
	}
	return t.Console.Printer.Print(ctx, t.Output, report.Confirm("converted %s to %s", report.Counted(written.count, "document"), out.Path)...)
}

// converted says what a conversion has written.
type converted struct {
	count      int
	first      document.Stored
	firstBytes []byte
}

func (t Tools) convertToFile(ctx context.Context, found []store.Input, out store.File, force bool) (converted, error) {
	replacement, err := store.Replace(out.Path)
	if err != nil {
		return converted{}, err
	}
	defer replacement.Discard()
	written, err := t.copyDocuments(ctx, found, out, replacement)
	if err == nil && !force {
		err = guardConversion(ctx, out, written)
	}
	if err == nil {
		err = replacement.Commit(ctx)
	}
	return written, err
}

// copyDocuments writes to w what the file out is to hold.
func (t Tools) copyDocuments(ctx context.Context, found []store.Input, out store.File, w io.Writer) (written converted, _ error) {
	buffer := bufio.NewWriterSize(w, 1<<16)
	packer := out.Pack(buffer)
	for _, in := range found {
		encode := func(b, doc []byte) ([]byte, error) { return document.AppendEncoded(b, in.Typed(doc), out.Format) }
		write := func(doc, encoded []byte) error {
			written.count++
			if written.count == 1 {
				written.firstBytes = bytes.Clone(in.Typed(doc))
				written.first = rootOf(written.firstBytes)
			}
			if _, err := packer.Write(encoded); err != nil {
				return &outputError{err}
			}
			return nil
		}
		if err := t.streamConverted(ctx, "converting", in.File, encode, write); err != nil {
			return written, err
		}
	}
	if err := packer.Close(); err != nil {
		return written, err
	}
	return written, buffer.Flush()
}

// rootOf is empty for a document that is no entity.
func rootOf(doc []byte) document.Stored {
	root, _ := document.Summary(doc, "")
	return root
}

func guardConversion(ctx context.Context, out store.File, written converted) error {
	err := store.Guard(out.Path, func(content io.Reader) string {
		old, err := out.Survey(ctx, content, document.DefaultDepth, written.count+1)
		switch {
		case err != nil:
			return fmt.Sprintf("what it holds cannot be read as documents (%v)", err)
		case !old.AsWritten:
			return "it holds something other than an earlier conversion"
		case old.Count > written.count:
			return fmt.Sprintf("it holds more than the %s that would replace it", report.Counted(written.count, "document"))
		case rootOf(old.First).Type != written.first.Type:
			return fmt.Sprintf("it holds documents of %s, and these are of %s", rootOf(old.First).Type, written.first.Type)
		case !written.first.HasID && !bytes.Equal(old.First, written.firstBytes):
			return "it starts with another document, and these have no Id to tell whether that is an earlier version"
		case rootOf(old.First).ID != written.first.ID:
			return fmt.Sprintf("it starts with the Id %d, and these documents with %d", rootOf(old.First).ID, written.first.ID)
		}
		return ""
	})
	return cmp.Or(ctx.Err(), err)
}
