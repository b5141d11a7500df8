package repl

import (
	"errors"
	"fmt"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/debug"
)

// parse returns nil for a line without a command.
func (r *run) parse(line Line) (*call, error) {
	command, rest, err := commands().find(line.Text)
	if command == nil {
		return nil, err
	}
	c := &call{run: r, command: command, line: line}
	return c, c.parse(rest)
}

// dispatch runs a command in the way that its access asks for.
func (c *call) dispatch() (result, error) {
	if c.command.access == looks || c.command.access == moves {
		return c.command.run(c)
	}
	if c.command.access == changes && c.paused() {
		return nil, fmt.Errorf("%s would change the world, which is paused; finish or continue first", c.command.name)
	}
	return c.journaled(debug.Runs, c.perform)
}

// dispatchAs runs a command again, once its arguments have shown it to need more access.
func (c *call) dispatchAs(more access) (result, error) {
	command := *c.command
	command.access, c.command = more, &command
	return c.dispatch()
}

// journaled runs work as c's entry in the journal.
func (c *call) journaled(stride debug.Stride, work func(debug.Plan) (result, error)) (result, error) {
	c.record = &record{
		line: c.line, now: c.settings.clock(), runsCode: c.command.runsCode,
		command: &trace.Command{Text: briefLine(c.line.Text), Source: c.line.At},
	}
	return c.enter(debug.Entry[*record]{Command: c.record, Stride: stride}, debug.Plan{Breakpoints: true}, work)
}

// enter runs work, and adds the entry to the journal unless it came to nothing.
func (r *run) enter(entry debug.Entry[*record], plan debug.Plan, work func(debug.Plan) (result, error)) (result, error) {
	rec, records, registered := entry.Command, r.recorder.Len(), r.world.Tools().Registered()
	r.current, r.now, rec.read = rec, rec.now, 0
	r.recorder.SetCommand(rec.command)
	if r.silent {
		r.script.BeginReplay(rec.cutoffs)
	} else {
		r.script.BeginCommand()
	}
	entry.From = r.debugger.Mark()
	interrupted := r.debugger.Interrupted()

	blocks, err := work(plan)

	entry.To, rec.created, r.current = r.debugger.Mark(), r.world.Tools().Registered() != registered, nil
	if entry.InterruptAt = (debug.Position{}); r.debugger.Interrupted() != interrupted {
		entry.InterruptAt = r.debugger.Interrupted()
	}
	if entry.From.Started() != entry.To.Started() {
		r.lastCalls.after, r.lastCalls.last = records, r.recorder.Len()
	}
	if !r.silent {
		rec.failed, rec.cutoffs = err != nil, r.script.Cutoffs()
	}
	effective := entry.To != entry.From || r.recorder.Len() != records || rec.runsCode
	if (err == nil || effective) && r.session.host == nil {
		r.journal = append(r.journal, entry)
	}
	return blocks, err
}

// perform runs a command that is not a motion as one operation of the world.
func (c *call) perform(plan debug.Plan) (result, error) {
	if c.paused() {
		return c.command.run(c)
	}
	pending := &suspended{record: c.record}
	c.suspended = pending
	c.debugger.SetPlan(plan)
	err := c.debugger.Run(func() error {
		return c.world.Tools().Do(func() (err error) {
			pending.blocks, err = c.command.run(c)
			return err
		})
	})
	if c.paused() { // this is now the command that continue resumes
		c.goal = 0
	}
	return c.conclude(err)
}

// conclude gives the result of work that has ended or paused.
func (r *run) conclude(err error) (blocks result, _ error) {
	if r.paused() {
		return r.describeStop(), nil
	}
	ofTick := r.suspended == nil
	if !ofTick {
		blocks, r.suspended = r.suspended.blocks, nil
	}
	if errors.As(err, new(*document.LostError)) {
		return blocks, err
	}
	// A limit that a system passed is that system's failure, and not the command's.
	if errors.As(err, new(*engine.LimitError)) && (ofTick || errors.Is(err, r.lastFailure)) {
		return blocks, nil
	}
	return blocks, err
}
