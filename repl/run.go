package repl

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/debug"
)

// A run is one world with all that watches it, and the journal that can rebuild it.
type run struct {
	session  *Session
	world    *engine.World
	script   *script.Runtime
	recorder *trace.Recorder
	hazards  *hazard.Finder
	debugger *debug.Debugger
	unwatch  func()

	initial, settings Settings
	// now is the clock of Ids. It stands still during a command, so that one
	// reading a command is enough to replay it.
	now     time.Time
	journal debug.Journal[*record]
	current *record
	// silent is set while the run replays, or is being abandoned.
	silent bool

	// suspended is the paused command, unless that is a tick.
	suspended *suspended
	// goal is the tick to which continue runs.
	goal        int64
	course      course
	lastFailure error // of a system
	// lastCalls spans the records of the last command that ran systems.
	lastCalls struct{ after, last int64 }
}

// A record is what it takes to run a command again.
type record struct {
	line    Line
	command *trace.Command
	motion  bool
	goal    int64
	now     time.Time
	inputs  []input
	read    int // inputs, during a replay
	created bool
	failure string
	// exported, if set, words the command for a file in another folder.
	exported func(*exporter) string
}

type suspended struct {
	record *record
	blocks result
}

func newRun(s *Session, settings Settings) (*run, error) {
	r := &run{session: s, initial: settings, settings: settings}
	options := settings.options()
	options.Clock, options.Logger = func() time.Time { return r.now }, slog.New(slog.DiscardHandler)
	var err error
	if r.world, err = engine.New(options); err != nil {
		return nil, err
	}
	r.script = script.New(r.world, r)
	r.watch()
	return r, nil
}

// watch starts the observers.
func (r *run) watch() {
	s := r.session
	r.world.Entity(0) // builds the directory while that is cheap
	r.recorder = trace.Watch(r.world)
	r.recorder.Locate = r.script.Locate
	r.recorder.Listen(func(record *trace.Record) {
		if !r.silent && (record.Kind != trace.Call || s.activity.showsCalls) {
			s.activity.add(record)
		}
	})
	s.comparison.follow(r)
	r.hazards = hazard.Watch(r.world, r.recorder)
	r.debugger = debug.Attach(r.world, r.recorder, &s.breakpoints, func(text string) (func(engine.Entity) (bool, error), error) {
		return r.script.Condition(script.Code{Text: text, At: engine.Source{File: "condition", Line: 1}})
	})
	r.hazards.Raised = func(h *hazard.Hazard, who trace.Who) {
		if !r.silent {
			s.activity.addHazard(h)
		}
		r.debugger.Hazard(h.Kind.Name, who)
	}
	r.debugger.Pulse = func() bool {
		s.activity.trickle()
		return s.pulse.interrupts(r.world.Ticking())
	}
	r.debugger.Paused = func(paused bool) {
		r.script.SetPaused(paused)
		r.recorder.SetAside(paused)
	}
	r.unwatch = r.world.Observe(engine.Observer{Notice: func(n *engine.Notice) {
		if n.Kind == engine.Failed {
			r.lastFailure = n.Err
		} else if n.Kind == engine.Restored && !n.Other.IsZero() {
			r.script.Follow(n.Other, n.Entity)
		}
	}})
	r.applyOwnLimits()
}

// close abandons any paused work, and stops the observers.
func (r *run) close() {
	r.silent = true
	r.debugger.Detach()
	r.hazards.Stop()
	r.recorder.Stop()
	r.unwatch()
}

func (r *run) paused() bool { return r.debugger.Stop() != nil }

// Print implements [script.Host].
func (r *run) Print(text string) {
	switch {
	case r.session.host.detached():
		r.session.host.logger.Info(text)
	case !r.silent:
		r.session.activity.print(text)
	}
}

// Poll implements [script.Host].
func (r *run) Poll(readOnly bool) error {
	switch {
	case r.session.host.detached():
		return nil
	case !readOnly:
		return r.debugger.Point(true)
	case r.session.pulse.ctx.Err() != nil:
		return ErrInterrupted
	}
	return nil
}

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
	c.record = &record{line: c.line, now: c.settings.clock(), command: &trace.Command{Text: briefLine(c.line.Text), Source: c.line.At}}
	return c.enter(debug.Entry[*record]{Command: c.record, Stride: stride}, debug.Plan{Breakpoints: true}, work)
}

// enter runs work, and adds the entry to the journal unless it came to nothing.
func (r *run) enter(entry debug.Entry[*record], plan debug.Plan, work func(debug.Plan) (result, error)) (result, error) {
	rec, records, registered := entry.Command, r.recorder.Len(), r.world.Registered()
	r.current, r.now, rec.read = rec, rec.now, 0
	r.recorder.SetCommand(rec.command)
	entry.From = r.debugger.Mark()
	interrupted := r.debugger.Interrupted()

	blocks, err := work(plan)

	entry.To, rec.created, r.current = r.debugger.Mark(), r.world.Registered() != registered, nil
	if entry.InterruptAt = (debug.Position{}); r.debugger.Interrupted() != interrupted {
		entry.InterruptAt = r.debugger.Interrupted()
	}
	if entry.From.Started() != entry.To.Started() {
		r.lastCalls.after, r.lastCalls.last = records, r.recorder.Len()
	}
	if err != nil && !r.silent {
		rec.failure = withoutPlace(err, rec.line.At).Error()
	}
	effective := entry.To != entry.From || r.recorder.Len() != records || rec.exported == nil && isEval(rec.line)
	if (err == nil || effective) && r.session.host == nil {
		r.journal = append(r.journal, entry)
	}
	return blocks, err
}

// isEval reports whether a line can change its own variables before it fails.
func isEval(line Line) bool {
	c, _, _ := commands().find(line.Text)
	return c != nil && c.name == "eval"
}

// perform runs a command that is not a motion as one operation of the world.
func (c *call) perform(plan debug.Plan) (result, error) {
	if c.paused() {
		return c.command.run(c)
	}
	pending := &suspended{record: c.record}
	c.suspended, c.goal = pending, min(c.goal, c.world.Now())
	c.debugger.SetPlan(plan)
	return c.conclude(c.debugger.Run(func() error {
		return c.world.Do(func() (err error) {
			pending.blocks, err = c.command.run(c)
			return err
		})
	}))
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
	// A limit that a system passed is that system's failure, and not the command's.
	if errors.As(err, new(*engine.LimitError)) && (ofTick || errors.Is(err, r.lastFailure)) {
		return blocks, nil
	}
	return blocks, err
}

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
	s.adopt(r, "rewind")
	return nil
}
