package repl

import (
	"context"
	"fmt"

	"github.com/etctl/etctl/repl/internal/activity"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

// A heldWrite is the write that a command has prepared, until the session makes it.
type heldWrite struct {
	// strict holds it back while there is a failure or a hazard that no expect has claimed.
	strict bool
	write  *target.PreparedWrite
}

// Prepared implements [target.Listener].
func (h *heldWrite) Prepared(write target.PreparedWrite) { h.write = &write }

// finish makes the write, if there is one and nothing holds it back.
func (h *heldWrite) finish(ctx context.Context, unclaimed *activity.Unclaimed) ([]view.Block, error) {
	write := h.write
	if write == nil || h.strict && unclaimed.String() != "" {
		return nil, nil
	}
	h.discard()
	return write.Write(ctx)
}

func (h *heldWrite) discard() { h.write = nil }

// drop gives up a write that is still held, and says why. It is for a command
// that cannot claim anything, and for the end of the run.
func (h *heldWrite) drop(unclaimed *activity.Unclaimed) error {
	write := h.write
	if write == nil {
		return nil
	}
	h.discard()
	return fmt.Errorf("--strict: %s was not written, as no expect claimed %v", write.Target, unclaimed)
}

// Unclaimed returns an error if a system has failed, or a hazard has occurred,
// that no expect claimed.
func (s *Session) Unclaimed() error {
	unclaimed := &s.activity.Unclaimed
	if err := s.writes.drop(unclaimed); err != nil {
		return err
	}
	if unclaimed.String() != "" {
		return fmt.Errorf("--strict: no expect claimed %v", unclaimed)
	}
	return nil
}
