package repl

import (
	"errors"
	"fmt"

	"github.com/etctl/etctl/repl/debug"
)

// replay runs an entry of another run's journal.
func (r *run) replay(entry debug.Entry[*record]) error {
	rec := entry.Command
	plan := debug.Plan{InterruptAt: entry.InterruptAt}
	if entry.To.Paused {
		plan.At = entry.To.Position
	}
	work := func(plan debug.Plan) (result, error) { return r.advance(entry.To.Tick, plan) }
	if !rec.motion {
		c, err := r.parse(rec.line)
		if err != nil {
			return err
		}
		c.record, work = rec, c.perform
	}
	_, err := r.enter(entry, plan, work)
	if rec.motion {
		r.goal = rec.goal
	}
	if ctxErr := r.session.pulse.ctx.Err(); ctxErr != nil {
		return ctxErr
	}
	if entry.To.Paused != r.paused() {
		return errors.Join(fmt.Errorf("the replay of %v did not go as the run had", rec.line.At), err)
	}
	return nil
}

// rewind replaces the session's run with a replay of the journal.
func (s *Session) rewind(journal debug.Journal[*record]) error {
	r, err := newRun(s, s.run.initial)
	if err != nil {
		return err
	}
	r.silent = true
	if len(journal) > 0 {
		s.pulse.task = &task{name: "replaying", total: journal[len(journal)-1].To.Tick, done: r.world.Now}
	}
	s.pulse.hasty = true
	for _, entry := range journal {
		if err := r.replay(entry); err != nil {
			r.close()
			return err
		}
	}
	r.silent = false
	r.script.BeginCommand()
	s.adopt(r, "rewind")
	return nil
}
