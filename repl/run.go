package repl

import (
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
	origins map[engine.Entity]*origin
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
	failed  bool
	// runsCode marks code that may have changed variables, unseen, before it failed.
	runsCode bool
	cutoffs  []script.Cutoff
	origins  []*origin // of the trees that it restored or first saved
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
	r.world.Tools().Entity(0) // builds the directory while that is cheap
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
		return s.pulse.interrupts(r.world.Tools().Ticking())
	}
	r.debugger.Paused = func(paused bool) {
		r.script.SetPaused(paused)
		r.recorder.SetAside(paused)
	}
	r.unwatch = r.world.Tools().Observe(engine.Observer{Notice: func(n *engine.Notice) {
		r.followTransfer(n)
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
