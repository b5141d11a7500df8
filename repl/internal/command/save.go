package command

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

// A snapshot is a tree that has been saved in memory, and is on its way to a
// file or a database. Making it is part of the run, and a replay repeats that.
// Writing it is not: the session does so afterwards, and only once.
type snapshot struct {
	document.Saved
	storage
	root     document.Stored
	label    string
	force    bool
	origin   *target.Origin // of the tree that it is in
	isOwn    bool           // the origin is the saved entity's own
	reviewer document.Reviewer
	modules  []string // whose files it must not replace
}

func takeSnapshot(w *target.Workspace, outside storage, r *Request, e engine.Entity) (*snapshot, error) {
	saved, err := document.Save(e)
	if err != nil {
		return nil, err
	}
	origin := w.NearestOrigin(e)
	s := &snapshot{
		Saved: saved, storage: outside, root: document.Stored{Type: e.Type().Name(), ID: e.ID()}, label: w.Label(e),
		force: r.Has("force"), origin: origin, isOwn: origin == w.OwnOrigin(e),
		reviewer: document.Reviewer{World: w.World, Foreign: origin.Document != nil}, modules: w.ModulePaths(),
	}
	s.reviewer.Left.Include(origin.Lost)
	for _, left := range saved.Left {
		s.reviewer.Left.Add(left)
	}
	return s, nil
}

// review refuses a write to that place if it would harm stored data. Replaced is
// the version of the tree that the write replaces, if there is one.
func (s *snapshot) review(place string, replaced []byte) (warnings []view.Line, _ error) {
	stored := replaced
	if stored == nil {
		stored = s.origin.Document
	}
	review, err := s.reviewer.Review(stored, s.BSON)
	switch {
	case s.force:
	case err != nil:
		return nil, &store.Refusal{Target: place, Reason: fmt.Sprintf("the stored version cannot be compared with it (%v)", err)}
	case replaced != nil && review.Lost.Count > 0:
		return nil, &store.Refusal{Target: place, Reason: "it would lose " + listFindings(review.Lost, ", ") + ", which nobody removed"}
	case review.Unreadable.Count > 0:
		return nil, &store.Refusal{Target: place, Reason: "ET could not read it back: " + listFindings(review.Unreadable, "; ")}
	}
	if review.Retyped.Count > 0 {
		warnings = append(warnings, view.WarningLine(listFindings(review.Retyped, "; ")))
	}
	return warnings, nil
}

func listFindings(f document.Findings, separator string) string {
	list := view.OneLine(strings.Join(f.First, separator))
	if more := f.Count - len(f.First); more > 0 {
		list += fmt.Sprintf("%sand %d more", separator, more)
	}
	return list
}

// confirm words the result of a save, and adds what was left out of it.
func (s *snapshot) confirm(format string, args ...any) report.Result {
	return append(report.Confirm(format, args...), leftOut(s.Left)...)
}

func save(w *target.Workspace, outside storage, r *Request) (report.Result, error) {
	e, err := w.Entity(r.Arg(0))
	if err != nil {
		return nil, err
	}
	path := r.path(1)
	if r.Arg(1) == store.Standard {
		return nil, errors.New("save needs the name of a file; standard output has the results of commands")
	}
	file, err := store.Destination(path, r.Flag("to"))
	if err != nil {
		return nil, err
	}
	w.ExportAs(func(pathOf func(string) string) string {
		return fmt.Sprintf("save %s %s%s --dry-run", r.Words[0], pathOf(path), r.FlagText("to"))
	})
	s, err := takeSnapshot(w, outside, r, e)
	if err != nil {
		return nil, err
	}
	if r.Has("dry-run") {
		return s.confirm("would save %s to %s: %s", s.label, path, report.Counted(s.Entities, "entity")), nil
	}
	w.Prepare(target.PreparedWrite{Target: path, Write: func(ctx context.Context) (report.Result, error) { return s.writeFile(ctx, file) }})
	return nil, nil
}

func (s *snapshot) writeFile(ctx context.Context, file store.File) (report.Result, error) {
	path := file.Path
	content, err := file.Encode(s.BSON)
	if err != nil {
		return nil, fmt.Errorf("cannot save %s as JSON: %w", s.label, err)
	}
	warnings, err := s.guardFile(ctx, file)
	if err != nil {
		return nil, err
	}
	if err := s.files.Write(ctx, path, content, s.modules); err != nil {
		return nil, err
	}
	s.files.Use(path).Saved = new(sha256.Sum256(s.BSON))
	if s.isOwnFile(path) {
		s.origin.Document = s.BSON
	}
	s.warn(warnings...)
	return s.confirm("saved %s to %s: %s, %d bytes", s.label, path, report.Counted(s.Entities, "entity"), len(content)), nil
}

func (s *snapshot) isOwnFile(path string) bool { return s.isOwn && store.SameFile(s.origin.File, path) }

func (s *snapshot) guardFile(ctx context.Context, file store.File) (warnings []view.Line, _ error) {
	path := file.Path
	var replaced []byte
	err := s.files.Guard(path, func(content io.Reader) string {
		old, err := file.Survey(ctx, content, s.reviewer.World.Options().Limits.Depth, 2)
		if err != nil {
			return fmt.Sprintf("what it holds cannot be read as documents (%v)", err)
		}
		root, _ := document.Summary(old.First, s.root.Type) // without one, it is no version of this tree
		if root.HasID && root.ID == s.root.ID && root.Type == s.root.Type {
			replaced = old.First
		}
		return s.objection(path, old, root)
	})
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && !s.force:
		return nil, err
	}
	if replaced == nil && s.isOwnFile(path) && s.files.HoldsData(path) { // its root has no Id
		replaced = s.origin.Document
	}
	// A file that nothing was read from is a model's own, unless that model is of a game's classes.
	s.reviewer.OnlyClasses = replaced == nil && s.origin.Document == nil
	return s.review(path, replaced)
}

// objection says why the old content of a file, which has that root, is not an
// earlier output of save, nor what the entity was read from.
func (s *snapshot) objection(path string, old store.Contents, root document.Stored) string {
	use := s.files.Use(path)
	isOwnOutput := use.Saved != nil && *use.Saved == sha256.Sum256(old.First)
	isSameTree := root.ID == s.root.ID && root.Type == s.root.Type
	switch {
	case old.Count == 0:
		return "it holds something other than documents"
	case old.Count > 1:
		return "it holds several documents, and would be replaced by one"
	case s.isOwnFile(path) && bytes.Equal(old.First, s.origin.Document):
		return ""
	case s.isOwnFile(path) && (isSameTree || use.IsInput || !isOwnOutput):
		return "it has changed since " + s.label + " was read from it"
	case use.IsInput:
		return "it is an input of this run, and " + s.label + " was not read from it"
	case isOwnOutput:
		return ""
	case use.Saved != nil:
		return "it has changed since this run wrote it"
	case !old.AsWritten || !document.IsAsSaved(old.First):
		return "it holds something other than an earlier save"
	case root.Type != s.root.Type:
		return fmt.Sprintf("it holds %s %d, which is of another type", view.OneLine(root.Type), root.ID)
	}
	return ""
}
