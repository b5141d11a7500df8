// Package debug holds the breakpoints, pauses a live world between or inside its
// calls, and works out what to replay to take a run back.
package debug

import (
	"errors"
	"fmt"
	"iter"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/recorder"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/progress"
)

// A Position is a moment of a run, the same in every replay of it.
type Position struct {
	// Call counts the calls that have been about to start.
	Call int64
	// After is 0 just before that call, and then counts assignments, returns and other points.
	After int64
	// Edits counts the changes in place since the last of those.
	Edits int64
}

func (p Position) String() string {
	switch {
	case p.Edits > 0:
		return fmt.Sprintf("%d.%d.%d", p.Call, p.After, p.Edits)
	case p.After == 0:
		return fmt.Sprint(p.Call)
	}
	return fmt.Sprintf("%d.%d", p.Call, p.After)
}

// Shifted is as far from to as p is from from, which it must not precede.
func (p Position) Shifted(from, to Position) Position {
	switch {
	case p.Call > from.Call:
		return Position{to.Call + p.Call - from.Call, p.After, p.Edits}
	case p.After > from.After:
		return Position{to.Call, to.After + p.After - from.After, p.Edits}
	}
	return Position{to.Call, to.After, to.Edits + p.Edits - from.Edits}
}

// advance moves on to the next point.
func (p *Position) advance() {
	p.After++
	p.Edits = 0
}

// A Plan says where work should pause. Zero fields never do.
type Plan struct {
	Stepper
	// At pauses at a position, and InterruptAt halts there.
	At, InterruptAt Position
	// Breakpoints lets the breakpoints and watches pause it too.
	Breakpoints bool
}

var errAborted = errors.New("the paused work was abandoned")

// A Debugger runs the work of one world so that it can pause. Work that has no
// reason to pause runs directly; other work runs as a coroutine.
type Debugger struct {
	// Poll is called now and then while work runs, and interrupts it by returning true.
	Poll func() bool
	// Paused is told when work pauses, and when it goes on.
	Paused func(bool)

	world    *engine.World
	recorder *recorder.Recorder
	checker  *Checker
	detach   func()

	// tick is that of the last call, and tickFrom the position before the first call in it.
	tick     int64
	tickFrom Position

	at          Position
	interrupted Position
	untilPoll   int
	plan        Plan
	stop        *Stop
	yield       func(*Stop) bool // set while a coroutine runs or is paused
	next        func() (*Stop, bool)
	end         func()
	result      error
}

// Attach starts watching w. It comes after the recorder, so that a write or a
// hazard is on record when it stops there.
func Attach(w *engine.World, r *recorder.Recorder, checker *Checker) *Debugger {
	d := &Debugger{world: w, recorder: r, checker: checker}
	d.detach = w.Tools().Observe(engine.Observer{Before: d.before, Leave: d.leave, Wrote: d.wrote})
	return d
}

// Detach abandons any paused work, and stops watching.
func (d *Debugger) Detach() {
	if d.stop != nil {
		d.end()
		d.stop = nil
	}
	d.detach()
}

// Position is how far the run has come.
func (d *Debugger) Position() Position { return d.at }

// Interrupted is where work was last halted by an interrupt.
func (d *Debugger) Interrupted() Position { return d.interrupted }

// Stop is the present pause, or nil.
func (d *Debugger) Stop() *Stop { return d.stop }

// SetPlan applies to all the work that follows.
func (d *Debugger) SetPlan(plan Plan) {
	d.plan = plan
	d.checker.RefreshWatches()
}

// Run does work until it ends, with its error, or pauses. Nothing may be paused.
func (d *Debugger) Run(work func() error) error {
	if d.plan.Steps == 0 && d.plan.At == (Position{}) && !d.checking() {
		return work()
	}
	d.next, d.end = iter.Pull(func(yield func(*Stop) bool) {
		d.yield = yield
		defer func() { d.yield = nil }()
		d.result = work()
	})
	return d.Resume()
}

// Resume goes on with the paused work, as [Debugger.Run] does.
func (d *Debugger) Resume() error {
	d.stop, d.result = nil, nil
	d.stop, _ = d.next()
	return d.result
}

func (d *Debugger) checking() bool { return d.plan.Breakpoints && !d.checker.Idle() }

// Point marks a place in long work at which it may be interrupted. It returns
// the halt that the work should end with.
func (d *Debugger) Point() error {
	d.at.advance()
	d.checkInterrupt()
	return d.world.Tools().Halted()
}

// SlowPoint is [Debugger.Point] for a place that takes long to come to, where it always polls.
func (d *Debugger) SlowPoint() error {
	if d.stop == nil {
		d.untilPoll = 0
		return d.Point()
	}
	// This is a command that was typed while paused, which no replay needs to place.
	if d.Poll() {
		return progress.ErrInterrupted
	}
	return nil
}

func (d *Debugger) checkInterrupt() {
	const pointsPerPoll = 256
	d.untilPoll--
	planned := d.at == d.plan.InterruptAt
	if d.untilPoll > 0 && !planned {
		return
	}
	d.untilPoll = pointsPerPoll
	if d.world.Tools().Halted() == nil && (planned || d.Poll()) {
		d.interrupted = d.at
		d.world.Tools().Halt(progress.ErrInterrupted)
	}
}

// depth is that of the innermost call, or -1 outside any.
func (d *Debugger) depth() int { return len(d.world.Tools().Calls()) - 1 }

func (d *Debugger) before(*engine.Call) {
	if now := d.world.Now(); now != d.tick {
		d.tick, d.tickFrom = now, d.at
	}
	d.at = Position{Call: d.at.Call + 1}
	d.checkInterrupt()
	if d.yield == nil || d.world.Tools().Halted() != nil {
		return
	}
	d.consider(true, d.plan.Arrives(d.depth()), func() []Hit {
		call := d.recorder.CallAt(d.depth())
		self := func() trace.Node { return d.recorder.Tree.Node(d.world.Self()) }
		return append(d.changesBy(d.depth()-1), d.checker.AtCall(&call, self)...)
	})
}

// changesBy finds the changes that the started call at that depth has made. A command's own do not count.
func (d *Debugger) changesBy(depth int) []Hit {
	if depth < 0 {
		d.checker.RefreshWatches()
		return nil
	}
	return d.checker.Changes(d.recorder.Cause)
}

func (d *Debugger) leave(*engine.Call) {
	d.at.advance()
	if d.yield == nil {
		return
	}
	// The call has left the line that wrote, so only its function can be named.
	ended := func() *trace.Cause {
		call := d.recorder.CallAt(d.depth())
		return &trace.Cause{System: call.System, Entity: call.Entity, At: call.System.Source}
	}
	d.consider(false, false, func() []Hit { return d.checker.Changes(ended) })
}

func (d *Debugger) wrote(w *engine.Write) {
	if !d.checker.Idle() {
		d.checker.noteWrite(w, d.stop == nil && d.plan.Breakpoints && d.depth() >= 0)
	}
	if d.stop != nil {
		return
	}
	if w.InPlace {
		d.at.Edits++
	} else {
		d.at.advance()
	}
	if d.yield != nil {
		d.consider(false, false, func() []Hit { return d.changesBy(d.depth()) })
	}
}

// Hazard is to be called at each occurrence of one.
func (d *Debugger) Hazard(name string, who trace.Who) {
	if d.stop != nil {
		return
	}
	d.at.advance()
	if d.yield != nil {
		d.consider(false, false, func() []Hit { return d.checker.AtHazard(name, who) })
	}
}

// consider pauses if a step has arrived, or if the plan or a breakpoint says so.
func (d *Debugger) consider(before, arrived bool, check func() []Hit) {
	var hits []Hit
	if d.checking() {
		hits = append(check(), d.checker.AtPosition(d.at)...)
	}
	if !arrived && len(hits) == 0 && d.at != d.plan.At {
		return
	}
	stop := &Stop{before, hits}
	stop.Count()
	d.Paused(true)
	resumed := d.yield(stop)
	d.Paused(false)
	if !resumed {
		d.yield = nil
		d.world.Tools().Halt(errAborted)
	}
}
