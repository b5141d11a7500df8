package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/internal/docview"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

// An upload is a snapshot on its way to the database. db save writes it, and db diff only says what that would do.
type upload struct {
	*snapshot
	storedType storedType
	own        *target.Origin
}

// A destination is the place of an upload, and the version of the document there that it may replace.
type destination struct {
	files.Address
	version *store.Version
}

func newUpload(w *target.Workspace, outside storage, r *Request) (*upload, error) {
	e, err := w.Entity(r.Arg(0))
	if err != nil {
		return nil, err
	}
	own, typeName, id := w.EnsureOrigin(e), e.Type().Name(), e.ID()
	w.ExportAs(func(pathOf func(string) string) string {
		return fmt.Sprintf("save %s %s --dry-run # in place of %s", r.Words[0], pathOf(exportName(typeName, id)), r.Command.Name)
	})
	s, err := takeSnapshot(w, outside, r, e)
	if err != nil {
		return nil, err
	}
	return &upload{s, storedTypeOf(w.Tree(), typeName, cmp.Or(r.Flag("collection"), own.Collection)), own}, nil
}

// destination is in the collection that was named, or that the entity came from or has
// been saved to. Only an entity without one has its type's looked up.
func (u *upload) destination(ctx context.Context) (destination, error) {
	database, err := u.documents.Name(ctx)
	if err != nil {
		return destination{}, err
	}
	t := u.storedType
	if earlier := t.among(u.own.Collections(database)); t.given == "" && len(earlier) == 1 {
		t.given = earlier[0]
	}
	in, err := t.find(ctx, u.documents)
	if err != nil {
		return destination{}, err
	}
	if caution := u.documents.Caution(); caution != "" {
		u.warn(view.WarningLine(caution))
	}
	if homes := u.own.Databases(); len(homes) > 0 && !slices.Contains(homes, database) {
		u.warn(view.WarningLine(fmt.Sprintf("%s is from %s, which stays as it is; a save now makes a copy in %s", u.label, strings.Join(homes, " and "), database)))
	}
	return destination{files.Address{Collection: in.Name, ID: u.root.ID}, u.own.Version(database, in.Name)}, nil
}

func saveToDatabase(w *target.Workspace, outside storage, r *Request) (report.Result, error) {
	u, err := newUpload(w, outside, r)
	if err != nil {
		return nil, err
	}
	w.Prepare(target.PreparedWrite{Target: fmt.Sprintf("the document of %s %d", u.root.Type, u.root.ID), Write: u.write})
	return nil, nil
}

func (u *upload) write(ctx context.Context) (report.Result, error) {
	to, err := u.destination(ctx)
	if err != nil {
		return nil, err
	}
	warnings, err := u.review(to.String(), to.version.Document())
	if err != nil {
		return nil, err
	}
	err = u.documents.Save(ctx, to.Address, u.BSON, to.version, u.force)
	if errors.Is(err, store.ErrConflict) {
		err = fmt.Errorf("%w; it was not overwritten. %s", err, u.conflictAdvice())
	}
	if err != nil {
		return nil, err
	}
	if to.Collection == u.own.Collection && u.own.File == "" {
		u.own.Document = u.BSON
	}
	u.warn(warnings...)
	return u.confirm("saved %s to collection %s with Id %d: %s, %d bytes", u.label, to.Collection, to.ID, report.Counted(u.Entities, "entity"), len(u.BSON)), nil
}

func (u *upload) conflictAdvice() string {
	return fmt.Sprintf("To keep what is stored, dispose %s, db restore it and repeat your changes; --force overwrites it", u.label)
}

func diffWithDatabase(w *target.Workspace, outside storage, r *Request) (report.Result, error) {
	u, err := newUpload(w, outside, r)
	if err != nil {
		return nil, err
	}
	return w.PreviewOnce(func() (report.Result, error) { return u.preview(w.Context(), r.Output.Format) })
}

// preview lists what differs from the document that is stored now, and what would stop a save.
func (u *upload) preview(ctx context.Context, format view.Format) (report.Result, error) {
	to, err := u.destination(ctx)
	if err != nil {
		return nil, err
	}
	found, err := u.documents.Preview(ctx, to.Address, u.BSON, to.version)
	if err != nil {
		return nil, err
	}
	changes, err := differences(found.Stored, u.BSON)
	if err != nil {
		return nil, fmt.Errorf("%v cannot be compared with %s: %w", to, u.label, err)
	}
	result := report.Result{docview.Differences(changes, format)}
	note := func(format string, args ...any) { result = append(result, view.Note(fmt.Sprintf(format, args...))) }
	if found.Stored == nil {
		note("collection %s has no document with Id %d", to.Collection, to.ID)
	}
	if root, err := document.Summary(found.Stored, ""); err == nil && root.Type == document.Untyped {
		note("the stored root has no _t, and db save adds %q, which ET reads as well", u.root.Type)
	}
	warnings, err := u.review(to.String(), to.version.Document())
	if refusal := new(store.Refusal); errors.As(err, &refusal) {
		note("db save would be refused: %s", refusal.Reason)
	}
	if errors.Is(found.Refusal, store.ErrConflict) {
		note("db save would be refused: %v. %s, with all the changes above", found.Refusal, u.conflictAdvice())
	} else if found.Refusal != nil {
		note("db save would fail: %v", found.Refusal)
	}
	u.warn(warnings...)
	return append(result, leftOut(u.Left)...), nil
}

// differences compares two documents exactly. The stored one is nil if there is none.
func differences(stored, saved []byte) ([]document.Change, error) {
	var before, after document.Forest
	if stored != nil {
		if err := before.Add(stored); err != nil {
			return nil, err
		}
	}
	if err := after.Add(saved); err != nil {
		return nil, err
	}
	return document.Diff(&before, &after, true)
}
