package target

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/progress"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
)

// eventsPerPoll is how many events go by between looks at Ctrl-C.
const eventsPerPoll = 4096

func (r *Recording) end() position { return position{applied: len(r.at.events)} }

// endOfTick is the position before the commands that follow a tick. For 0, it is after them.
func (r *Recording) endOfTick(tick int64) position {
	for i := range r.at.events {
		if e := &r.at.events[i]; e.Tick > tick || e.Tick == tick && tick > 0 && !e.InTick {
			return position{applied: i}
		}
	}
	return r.end()
}

// poll shows the progress now and then, and returns the error that the motion should end with.
func (r *Recording) poll() error {
	if r.at.applied%eventsPerPoll == 0 {
		r.around.Listener.StillRunning()
		if r.around.Monitor.Interrupts(false) {
			return progress.ErrInterrupted
		}
	}
	return r.halt
}

func (r *Recording) showProgress(to position) {
	r.halt = nil
	r.around.Monitor.Start(&progress.Task{Name: "seeking", Total: int64(to.applied), Done: func() int64 { return int64(r.at.applied) }})
}

// restart returns to the start with a new cursor. Undo puts the old one back.
func (r *Recording) restart() (undo func()) {
	old := r.at
	r.use(newCursor(old.events, old.adoptsHazards))
	r.at.hazards.KeepClaims(old.hazards)
	return func() { r.at = old }
}

// seek goes straight to a position, unheard and past every breakpoint. It pauses there if that is before a call.
func (r *Recording) seek(to position) error {
	undo := func() {}
	if to.precedes(r.at.position) {
		undo = r.restart()
	}
	r.showProgress(to)
	c := r.at
	c.stop = nil
	for c.applied < to.applied {
		c.apply()
		if err := r.poll(); err != nil {
			c.stop = &debug.Stop{}
			undo()
			return err
		}
	}
	if to.before {
		c.arriveBeforeCall()
		c.stop = &debug.Stop{Before: true}
	}
	return nil
}

// play goes forward, for the listener to hear, until a position or until the stepper or a breakpoint pauses it.
func (r *Recording) play(to position, stepper debug.Stepper) error {
	c := r.at
	r.showProgress(to)
	c.listener, c.stop = r.around.Listener, nil
	defer func() { c.listener = unheard{} }()
	c.checker.RefreshWatches()
	for c.applied < to.applied {
		c.stop = c.step(&stepper)
		if c.stop != nil {
			c.stop.Count()
			return nil
		}
		if err := r.poll(); err != nil {
			c.stop = &debug.Stop{Before: c.before}
			return err
		}
	}
	return nil
}

// playToEnd is play for a motion that nothing but the end of the trace bounds.
func (r *Recording) playToEnd(stepper debug.Stepper) (report.Result, error) {
	if err := r.play(r.end(), stepper); err != nil {
		return nil, err
	}
	return r.arrival(), nil
}

// arrival says where a motion has come to.
func (r *Recording) arrival() report.Result {
	switch now := r.at.mirror.Now(); {
	case r.Paused():
		return report.Stop(r.Pause())
	case r.at.position == r.end() && now == r.lastTick:
		return report.Confirm("at the end of the trace, in tick %d; back, rewind and goto return into it", now)
	case r.at.applied == 0 && now == 0:
		return report.Confirm("at the start of the trace")
	case now == 0:
		return report.Confirm("before the first tick")
	default:
		return report.Confirm("after tick %d", now)
	}
}

// Tick implements [Mover].
func (r *Recording) Tick(_ syntax.Line, ticks int64) (report.Result, error) {
	last := r.at.mirror.Now() + ticks
	if r.at.inTick() {
		last--
	}
	if last > r.lastTick {
		return r.playToEnd(debug.Stepper{})
	}
	if err := r.play(r.endOfTick(last), debug.Stepper{}); err != nil {
		return nil, err
	}
	if !r.Paused() {
		r.at.mirror.SetNow(last)
	}
	return r.arrival(), nil
}

// Step implements [Mover].
func (r *Recording) Step(_ syntax.Line, calls int64) (report.Result, error) {
	return r.playToEnd(debug.Stepper{Steps: calls})
}

// Next implements [Mover].
func (r *Recording) Next(syntax.Line) (report.Result, error) {
	return r.playToEnd(debug.Stepper{Steps: 1, MaxDepth: max(len(r.OpenCalls()), 1)})
}

// Continue implements [Mover].
func (r *Recording) Continue(syntax.Line) (report.Result, error) { return r.playToEnd(debug.Stepper{}) }

// Finish implements [Mover].
func (r *Recording) Finish(line syntax.Line) (report.Result, error) {
	c := r.at
	switch {
	case !r.Paused():
		return nothingToFinish(), nil
	case c.inTick():
		return r.Tick(line, 1)
	}
	to, now := c.position, c.mirror.Now()
	for to.applied < len(c.events) && !beginsOtherWork(&c.events[to.applied], now) {
		to = position{applied: to.applied + 1}
	}
	if err := r.play(to, debug.Stepper{}); err != nil {
		return nil, err
	}
	if r.Paused() {
		return r.arrival(), nil
	}
	return report.Confirm("after `%s`", cmp.Or(c.command, "the program")), nil
}

// beginsOtherWork reports whether an event is past the end of a command that follows that tick.
func beginsOtherWork(e *trace.Event, tick int64) bool {
	return e.Tick != tick || e.Kind == trace.CommandBegan && !e.WhilePaused
}

// Goto implements [Traveller]. It also takes start and end.
func (r *Recording) Goto(text string) (report.Result, error) {
	switch strings.ToLower(text) {
	case "start":
		return r.goBetweenTicks(position{}, 0)
	case "end":
		return r.goBetweenTicks(r.end(), r.lastTick)
	}
	tick, err := parseTick(text)
	if err != nil {
		return nil, err
	}
	if tick > r.lastTick {
		return nil, fmt.Errorf("the trace ends in tick %d; goto end goes there", r.lastTick)
	}
	return r.goBetweenTicks(r.endOfTick(tick), tick)
}

// goBetweenTicks is told the tick, since one in which nothing happened has no event.
func (r *Recording) goBetweenTicks(to position, tick int64) (report.Result, error) {
	if err := r.seek(to); err != nil {
		return nil, err
	}
	r.at.mirror.SetNow(tick)
	return r.arrival(), nil
}

// Back implements [Traveller].
func (r *Recording) Back(steps int64) (report.Result, error) {
	return r.stepBack(debug.Stepper{Steps: steps})
}

// Previous implements [Reverser].
func (r *Recording) Previous() (report.Result, error) {
	return r.stepBack(debug.Stepper{Steps: 1, MaxDepth: max(len(r.OpenCalls()), 1)})
}

// stepBack stops before an earlier call, or else at the start.
func (r *Recording) stepBack(stepper debug.Stepper) (report.Result, error) {
	var to position
	for i, e := range slices.Backward(r.at.events[:r.at.applied]) {
		if e.Kind == trace.Call && stepper.Arrives(int(e.Depth)) {
			to = position{applied: i, before: true}
			break
		}
	}
	return r.goBack(to, nil)
}

// goBack goes to an earlier position, and pauses there with that stop if it is not nil.
func (r *Recording) goBack(to position, stop *debug.Stop) (report.Result, error) {
	if err := r.seek(to); err != nil {
		return nil, err
	}
	if stop != nil {
		stop.Count()
		r.at.stop = stop
	} else if to == (position{}) {
		r.at.mirror.SetNow(0)
	}
	return r.arrival(), nil
}

// Rewind implements [Reverser]. Breakpoints can only be tested going forward, so
// it looks through all that came before for the last of their stops.
func (r *Recording) Rewind() (report.Result, error) {
	from := r.at.position
	undo := r.restart()
	r.showProgress(from)
	var to position
	var last *debug.Stop
	for c := r.at; c.precedes(from); {
		if stop := c.step(&debug.Stepper{}); stop != nil && c.precedes(from) {
			to, last = c.position, stop
		}
		if err := r.poll(); err != nil {
			undo()
			return nil, err
		}
	}
	undo()
	return r.goBack(to, last)
}
