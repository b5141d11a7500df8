// Package debug pauses a world between or inside its calls, and takes a run
// back by replaying it.
package debug

import (
	"errors"
	"fmt"
	"iter"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/trace"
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

// pass moves on to the next point.
func (p *Position) pass() { p.After, p.Edits = p.After+1, 0 }

// A Plan says where work should pause. Zero fields never do.
type Plan struct {
	// Steps pauses before the call that comes so many calls from now.
	Steps int64
	// MaxDepth leaves out of that count the calls with more than MaxDepth-1 around them.
	MaxDepth int
	// At pauses at a position, and InterruptAt halts there.
	At, InterruptAt Position
	// Breakpoints lets the breakpoints and watches pause it too.
	Breakpoints bool
}

// A Stop is a pause.
type Stop struct {
	// Before is set if the last of the world's calls has not started yet.
	Before bool
	Hits   []Hit
}

// ErrInterrupted ends work that the user has stopped.
var ErrInterrupted = errors.New("interrupted")

var errAborted = errors.New("the paused work was abandoned")

// A Debugger runs the work of one world so that it can pause. Work that has no
// reason to pause runs directly; other work runs as a coroutine.
type Debugger struct {
	// Pulse is called now and then while work runs, and interrupts it by returning true.
	Pulse func() bool
	// Paused is told when work pauses, and when it goes on.
	Paused func(bool)

	world    *engine.World
	recorder *trace.Recorder
	*checker
	detach func()

	at          Position
	interrupted Position
	untilPulse  int
	plan        Plan
	stop        *Stop
	yield       func(*Stop) bool // set while a coroutine runs or is paused
	next        func() (*Stop, bool)
	end         func()
	result      error
}

// Attach starts watching w. It comes after the recorder, so that a write or a
// hazard is on record when it stops there.
func Attach(w *engine.World, r *trace.Recorder, points *Breakpoints, compile Compiler) *Debugger {
	d := &Debugger{world: w, recorder: r, checker: newChecker(w, r, points, compile)}
	d.detach = w.Tools().Observe(engine.Observer{Before: d.before, Leave: d.leave, Wrote: d.wrote, Notice: d.follow})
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
	d.refreshWatches()
}

// Run does work until it ends, with its error, or pauses. Nothing may be paused.
func (d *Debugger) Run(work func() error) error {
	if d.plan.Steps == 0 && d.plan.At == (Position{}) && !d.watching() {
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

func (d *Debugger) watching() bool { return d.plan.Breakpoints && len(d.points.list) > 0 }

// Point marks a place in long work at which it may be interrupted. It returns
// the halt that the work should end with.
func (d *Debugger) Point(pulse bool) error {
	if d.stop != nil { // a command typed while paused, which no replay needs to place
		if pulse && d.Pulse() {
			return ErrInterrupted
		}
		return nil
	}
	d.at.pass()
	if pulse {
		d.untilPulse = 0
	}
	d.checkInterrupt()
	return d.world.Tools().Halted()
}

func (d *Debugger) checkInterrupt() {
	const pulseStride = 256
	if d.untilPulse--; d.untilPulse <= 0 || d.at == d.plan.InterruptAt {
		d.untilPulse = pulseStride
		if d.world.Tools().Halted() == nil && (d.at == d.plan.InterruptAt || d.Pulse()) {
			d.interrupted = d.at
			d.world.Tools().Halt(ErrInterrupted)
		}
	}
}

func (d *Debugger) before(c *engine.Call) {
	d.at = Position{Call: d.at.Call + 1}
	d.checkInterrupt()
	if d.yield == nil || d.world.Tools().Halted() != nil {
		return
	}
	stepped := false
	if d.plan.Steps > 0 && (d.plan.MaxDepth == 0 || len(d.world.Tools().Calls()) <= d.plan.MaxDepth) {
		d.plan.Steps--
		stepped = d.plan.Steps == 0
	}
	d.consider(true, stepped, func() []Hit { return append(d.changes(len(d.world.Tools().Calls())-2, true), d.breakpointsAt(c)...) })
}

func (d *Debugger) leave(*engine.Call) {
	d.at.pass()
	if d.yield != nil {
		d.consider(false, false, func() []Hit { return d.changes(len(d.world.Tools().Calls())-1, false) })
	}
}

func (d *Debugger) wrote(w *engine.Write) {
	if d.stop != nil {
		return
	}
	if w.InPlace {
		d.at.Edits++
	} else {
		d.at.pass()
	}
	if d.yield != nil {
		d.consider(false, false, func() []Hit { return d.changes(len(d.world.Tools().Calls())-1, true) })
	}
}

// Hazard is to be called at each occurrence of one.
func (d *Debugger) Hazard(name string, who trace.Who) {
	if d.stop != nil {
		return
	}
	d.at.pass()
	if d.yield != nil {
		d.consider(false, false, func() []Hit { return d.hazardBreakpoints(name, who) })
	}
}

// consider pauses if the plan or a breakpoint says so.
func (d *Debugger) consider(before, stepped bool, check func() []Hit) {
	var hits []Hit
	if d.watching() {
		hits = append(check(), d.positionBreakpoints(d.at)...)
	}
	if !stepped && len(hits) == 0 && d.at != d.plan.At {
		return
	}
	d.Paused(true)
	resumed := d.yield(&Stop{before, hits})
	d.Paused(false)
	if !resumed {
		d.yield = nil
		d.world.Tools().Halt(errAborted)
	}
}
