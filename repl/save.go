package repl

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/view"
)

// A snapshot is a tree that has been saved in memory, and is on its way to a
// file or a database. Making it is part of the run, and a replay repeats that.
// Writing it is not: the session does so afterwards, and only once.
type snapshot struct {
	document.Saved
	session  *Session
	root     document.Stored
	label    string
	force    bool
	origin   *origin // of the tree that it is in
	own      bool    // the origin is the saved entity's own
	reviewer document.Reviewer
}

// A pendingWrite is the writing of a snapshot.
type pendingWrite struct {
	target string
	write  func(context.Context) (result, error)
}

func (c *call) snapshot(e engine.Entity) (*snapshot, error) {
	saved, err := document.Save(e)
	if err != nil {
		return nil, err
	}
	o := c.nearestOrigin(e)
	s := &snapshot{
		Saved: saved, session: c.session, root: document.Stored{Type: e.Type().Name(), ID: e.ID()}, label: c.label(e),
		force: c.has("force"), origin: o, own: o == c.origins[e],
		reviewer: document.Reviewer{World: c.world, Foreign: o.document != nil},
	}
	s.reviewer.Left.Include(o.lost)
	for _, left := range saved.Left {
		s.reviewer.Left.Add(left)
	}
	return s, nil
}

// review refuses a write that would harm stored data. Replaced is the version of
// the tree that the write replaces, if there is one.
func (s *snapshot) review(target string, replaced []byte) (warnings []view.Line, _ error) {
	stored := replaced
	if stored == nil {
		stored = s.origin.document
	}
	review, err := s.reviewer.Review(stored, s.BSON)
	switch {
	case s.force:
	case err != nil:
		return nil, &store.Refusal{Target: target, Reason: fmt.Sprintf("the stored version cannot be compared with it (%v)", err)}
	case replaced != nil && review.Lost.Count > 0:
		return nil, &store.Refusal{Target: target, Reason: "it would lose " + listFindings(review.Lost, ", ") + ", which nobody removed"}
	case review.Unreadable.Count > 0:
		return nil, &store.Refusal{Target: target, Reason: "ET could not read it back: " + listFindings(review.Unreadable, "; ")}
	}
	if review.Retyped.Count > 0 {
		warnings = append(warnings, view.Styled(view.Warning, "warning: ").Add(view.Plain, listFindings(review.Retyped, "; ")))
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

func save(c *call) (result, error) {
	e, err := c.entity(c.arg(0))
	if err != nil {
		return nil, err
	}
	path := c.path(1)
	format, err := store.FormatOf(path)
	if err != nil {
		return nil, err
	}
	c.record.exported = func(x *exporter) string { return "save " + string(c.args[0]) + " " + x.path(path) + " --dry-run" }
	s, err := c.snapshot(e)
	switch {
	case err != nil || c.silent:
		return nil, err
	case c.has("dry-run"):
		return append(confirm("would save %s to %s: %s", s.label, path, counted(s.Entities, "entity")), leftOut(s.Left)...), nil
	}
	c.session.pending = &pendingWrite{path, func(ctx context.Context) (result, error) { return s.writeFile(ctx, path, format) }}
	return nil, nil
}

func (s *snapshot) writeFile(ctx context.Context, path string, format document.Format) (result, error) {
	content, err := document.Encode(s.BSON, format)
	if err != nil {
		return nil, fmt.Errorf("cannot save %s as JSON: %w", s.label, err)
	}
	files := &s.session.files
	var warnings []view.Line
	if files.unwritten == nil {
		if warnings, err = s.guardFile(ctx, path); err != nil {
			return nil, err
		}
	}
	if err := s.session.writeFile(ctx, path, content); err != nil {
		return nil, err
	}
	files.use(path).saved = sha256.Sum256(s.BSON)
	if s.isOwnFile(path) {
		s.origin.document = s.BSON
	}
	s.session.console.Printer.Warn(warnings...)
	return append(confirm("saved %s to %s: %s, %d bytes", s.label, path, counted(s.Entities, "entity"), len(content)), leftOut(s.Left)...), nil
}

func (s *snapshot) isOwnFile(path string) bool { return s.own && store.SameFile(s.origin.file, path) }

func (s *snapshot) guardFile(ctx context.Context, path string) (warnings []view.Line, _ error) {
	var replaced []byte
	err := store.Guard(path, func(content io.Reader) string {
		old, err := store.Survey(ctx, path, content, s.reviewer.World.Options().Limits.Depth, 2)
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
	if replaced == nil && s.isOwnFile(path) && store.HoldsData(path) { // its root has no Id
		replaced = s.origin.document
	}
	if replaced == nil && s.origin.document == nil { // a model's own file, which nothing was read from
		return nil, nil
	}
	return s.review(path, replaced)
}

// objection says why the old content of a file, which has that root, is not an
// earlier output of save, nor what the entity was read from.
func (s *snapshot) objection(path string, old store.Contents, root document.Stored) string {
	use := s.session.files.use(path)
	isOwnOutput := use.saved == sha256.Sum256(old.First)
	isSameTree := root.ID == s.root.ID && root.Type == s.root.Type
	switch {
	case old.Count == 0:
		return "it holds something other than documents"
	case old.Count > 1:
		return "it holds several documents, and would be replaced by one"
	case s.isOwnFile(path) && bytes.Equal(old.First, s.origin.document):
		return ""
	case s.isOwnFile(path) && (isSameTree || use.isInput || !isOwnOutput):
		return "it has changed since " + s.label + " was read from it"
	case use.isInput:
		return "it is an input of this run, and " + s.label + " was not read from it"
	case isOwnOutput:
		return ""
	case use.saved != [sha256.Size]byte{}:
		return "it has changed since this run wrote it"
	case !old.AsWritten || !document.IsAsSaved(old.First):
		return "it holds something other than an earlier save"
	case root.Type != s.root.Type:
		return fmt.Sprintf("it holds %s %d, which is of another type", view.OneLine(root.Type), root.ID)
	}
	return ""
}

// finishPending makes the write that a command has prepared. Under --strict, a
// failure or hazard holds it back until an expect has claimed that.
func (s *Session) finishPending(c *call) error {
	pending := s.pending
	if pending == nil || s.Strict && s.files.unwritten == nil && s.unclaimed.describe() != "" {
		return nil
	}
	s.pending = nil
	blocks, err := pending.write(s.pulse.ctx)
	if err != nil {
		return err
	}
	return s.console.Printer.Print(context.Background(), c.output, blocks...)
}

// dropPending is for a command that cannot claim anything, or the end of the run.
func (s *Session) dropPending() error {
	pending := s.pending
	if pending == nil {
		return nil
	}
	s.pending = nil
	return fmt.Errorf("--strict: %s was not written, as no expect claimed %s", pending.target, s.unclaimed.describe())
}
