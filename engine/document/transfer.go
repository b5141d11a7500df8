package document

import (
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine"
)

// Transferred is the result of a transfer.
type Transferred struct {
	// Copy is the entity under the target.
	Copy     engine.Entity
	Entities int
	Bytes    int
	// Left lists the entities that did not travel, and are now disposed.
	Left []engine.Entity
}

// Transfer sends e to another parent as ET sends a unit to another scene:
// through bytes. It saves e and, separately, its components marked
// [engine.Transfer], restores them under target, and disposes the original.
// It refuses what [engine.Entity.Move] refuses, and then changes nothing; but
// where the original is disposed first, target may be its present parent. If
// systems that run meanwhile leave neither alive, the error is a [*LostError].
func Transfer(e, target engine.Entity) (result Transferred, err error) {
	if err := canTransfer(e, target); err != nil {
		return result, err
	}
	w := e.World()
	if w.Tools().Halted() != nil {
		return result, w.Tools().Halted()
	}
	s := saver{order: []engine.Entity{}}
	docs, err := s.saveForTransfer(e)
	if err != nil {
		return result, err
	}
	b := builder{world: w, originals: s.order}
	defer b.discard()
	for _, doc := range docs {
		if _, _, err := b.tree(doc); err != nil {
			return result, err
		}
		result.Bytes += len(doc)
	}
	if err := b.trees[0].CanReplace(e, target, s.count-b.trees[0].Len()); err != nil {
		return result, err
	}

	s.report(e, engine.LostInTransfer)
	for c := range e.Components() {
		if c.Type().Tools().Has(engine.Serialize) && c.Type().Tools().Has(engine.Transfer) {
			w.Tools().Notify(engine.Notice{Kind: engine.DoubleMarked, Entity: c})
		}
	}
	result.Entities = s.count
	result.Left = s.left
	err = w.Tools().Do(func() (err error) {
		if w.Options().Profile.AttachesFirst() {
			result.Copy, err = attachThenDispose(e, target, b.trees)
		} else {
			result.Copy, err = disposeThenAttach(e, target, b.trees)
		}
		return err
	})
	if e.Disposed() && result.Copy.Disposed() {
		err = &LostError{e, result.Copy, err}
	}
	return result, err
}

// canTransfer lets e stay under its parent only if it is gone before the copy arrives, as
// the two have the same Id.
func canTransfer(e, target engine.Entity) error {
	if !target.IsZero() && target == e.Parent() && !e.World().Options().Profile.AttachesFirst() {
		return e.Tools().CanLeave()
	}
	return e.Tools().CanMove(target)
}

// A LostError is the result of a transfer that has left neither the original nor a copy.
type LostError struct {
	// Copy is zero if it never arrived.
	Original, Copy engine.Entity
	// Err is what else went wrong, if anything.
	Err error
}

func (e *LostError) Error() string {
	switch {
	case e.Copy.IsZero():
		return fmt.Sprintf("%v was lost in the transfer: it is disposed, and its copy could not be attached: %v", e.Original, e.Err)
	case e.Err != nil:
		return fmt.Sprintf("%v was lost in the transfer: it and its copy @%d are disposed: %v", e.Original, e.Copy.Instance(), e.Err)
	}
	return fmt.Sprintf("%v was lost in the transfer: a system disposed its copy @%d", e.Original, e.Copy.Instance())
}

func (e *LostError) Unwrap() error { return e.Err }

// saveForTransfer returns the document of e, followed by one for each component that is
// marked [engine.Transfer] and is not saved as part of e.
func (s *saver) saveForTransfer(e engine.Entity) ([][]byte, error) {
	doc, err := s.entity(nil, e)
	docs := [][]byte{doc}
	alone := func(c engine.Entity) bool {
		return c.Parent() == e && c.IsComponent() && c.Type().Tools().Has(engine.Transfer) && !c.Tools().SavedWithParent()
	}
	for c := range e.Components() {
		if err == nil && alone(c) {
			doc, err = s.entity(nil, c)
			docs = append(docs, doc)
		}
	}
	s.left = slices.DeleteFunc(s.left, alone)
	return docs, err
}

// attachThenDispose transfers in the order of ET 6. If attaching the copy fails, it
// disposes the copy and leaves the original where it is.
func attachThenDispose(original, target engine.Entity, trees []engine.Draft) (engine.Entity, error) {
	arrived, err := trees[0].Attach(target, false)
	for _, d := range trees[1:] {
		if err == nil && !arrived.Disposed() {
			_, err = d.Attach(arrived, true)
		}
	}
	if err != nil {
		_ = arrived.Dispose() // the error of attaching is the one to report
		if !original.Disposed() {
			err = fmt.Errorf("%v stays where it was: %w", original, err)
		}
		return engine.Entity{}, err
	}
	return arrived, original.Dispose()
}

// disposeThenAttach transfers in the order of ET 7 and 8. The original is gone before
// anything can fail, so it keeps all that it can: the copy goes to the old parent if the
// target no longer takes it, and a transferred component replaces one that a deserialize
// system has added.
func disposeThenAttach(original, target engine.Entity, trees []engine.Draft) (arrived engine.Entity, fault error) {
	home := original.Parent()
	_ = original.Dispose() // a halt is returned by the enclosing Do
	if err := trees[0].CanAttach(target, false, 0); err != nil {
		target = home
		fault = fmt.Errorf("%v was put back under %v: %w", original, home, err)
	}
	arrived, err := trees[0].Attach(target, false)
	if arrived.IsZero() {
		return arrived, err
	}
	for _, d := range trees[1:] {
		if duplicate := arrived.Component(d.Type()); !duplicate.IsZero() {
			fault = fmt.Errorf("a system added %v during the transfer, where ET throws; the travelling one replaced it", duplicate)
			_ = arrived.RemoveComponent(d.Type())
		}
		if !arrived.Disposed() {
			if attached, err := d.Attach(arrived, true); attached.IsZero() {
				fault = err
			}
		}
	}
	return arrived, fault
}
