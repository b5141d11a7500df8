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

func (r *Recording) end() place { return place{applied: len(r.events)} }

// endOfTick is the place after the chosen lane's tick, and before any commands that
// follow it. Tick 0 has no calls of its own, and stands for all that precedes tick 1.
func (r *Recording) endOfTick(tick int64) place {
	for i := range r.events {
		switch e := &r.events[i]; {
		case e.Lane != r.lane.Lane:
		case e.Tick > tick || e.Tick == tick && tick > 0 && !e.InTick:
			return place{applied: i}
		case e.Kind == trace.Repeat && e.LastTick() > tick:
			return place{applied: i, inner: (tick - e.Tick + 1) * int64(e.Fold.Calls)}
		}
	}
	return r.end()
}

// poll shows the progress now and then, and returns the error that the motion should end with.
func (r *Recording) poll() error {
	const stepsPerPoll = 4096
	r.steps++
	if r.steps%stepsPerPoll == 0 {
		r.around.Listener.StillRunning()
		if r.around.Monitor.Interrupts(false) {
			return progress.ErrInterrupted
		}
	}
	return r.halt
}

func (r *Recording) beginMotion(to place) {
	r.halt = nil
	r.around.Monitor.Start(&progress.Task{Name: "seeking", Total: int64(to.applied), Done: func() int64 { return int64(r.at.applied) }})
}

// restart returns to the start with a new cursor. Undo puts the old one back.
func (r *Recording) restart() (undo func()) {
	old := r.at
	r.at = r.newCursor()
	r.at.hazards.KeepClaims(old.hazards)
	return func() { r.at = old }
}

// seek goes straight to a place, in silence and past every breakpoint. It pauses there if that is before a call.
func (r *Recording) seek(to place) error {
	undo := func() {}
	if to == r.end() && r.final.place == to { // a cursor at the end never moves again
		r.final.hazards.KeepClaims(r.at.hazards)
		r.at = r.final
	}
	if to.precedes(r.at.place) {
		undo = r.restart()
	}
	r.beginMotion(to)
	c := r.at
	c.stop = nil
	c.history.Reserve(to.applied + to.applied/8) // with room for the steps that follow
	for c.applied < to.applied {
		c.applyNext()
		if err := r.poll(); err != nil {
			c.stop = &debug.Stop{}
			undo()
			r.settle()
			return err
		}
	}
	if c.inner < to.inner {
		c.applyFolded(to.inner)
	}
	if to.before {
		c.arriveBeforeCall()
		c.stop = &debug.Stop{Before: true}
	}
	return nil
}

// play goes forward, for the listener to hear, until a place or until the stepper or a breakpoint pauses it.
func (r *Recording) play(to place, stepper debug.Stepper) error {
	c, s := r.at, &stride{to, stepper, r.lane.Lane}
	r.beginMotion(to)
	c.listener, c.stop = r.listenerOfPlay(), nil
	defer func() { c.listener = silence{} }()
	defer r.settle()
	for c.precedes(to) {
		c.stop = c.advance(s)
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

// listenerOfPlay hears a model's calls. A real game makes too many to list, so it hears only their failures and hazards.
func (r *Recording) listenerOfPlay() Listener {
	if r.lane.Lane == (trace.Lane{}) {
		return r.around.Listener
	}
	return withoutCalls{r.around.Listener}
}

type withoutCalls struct{ Listener }

func (l withoutCalls) Event(e *trace.Event) {
	if e.Kind != trace.Call {
		l.Listener.Event(e)
	}
}

// playToEnd is play for a motion that nothing but the end of the trace bounds.
func (r *Recording) playToEnd(stepper debug.Stepper) (report.Result, error) {
	if err := r.play(r.end(), stepper); err != nil {
		return nil, err
	}
	return r.arrive(), nil
}

// arrive ends a motion, and says where it has come to.
func (r *Recording) arrive() report.Result {
	atEnd := r.at.place == r.end() && r.now() == r.lane.Ticks
	if atEnd && r.at.stop == nil && r.endsPaused {
		r.at.stop = &debug.Stop{}
	}
	if r.Paused() {
		r.followStop()
	}
	r.settle()
	moment := trace.Moment(r.lane.Lane, r.now())
	switch {
	case r.Paused():
		return report.Stop(r.Pause())
	case atEnd:
		return report.Confirm("at the end of the trace, in %s; back, rewind and goto return into it", moment)
	case r.at.place == place{} && r.now() == 0:
		return report.Confirm("at the start of the trace")
	case r.now() == 0:
		return report.Confirm("before the first tick")
	}
	return report.Confirm("after %s", moment)
}

// arriveAfter is told the tick that has ended, since one in which nothing happened has no event.
func (r *Recording) arriveAfter(tick int64) report.Result {
	if !r.Paused() {
		r.at.lane(r.lane.Lane).tick = tick
	}
	return r.arrive()
}

// Tick implements [Mover].
func (r *Recording) Tick(_ syntax.Line, ticks int64) (report.Result, error) {
	last := r.now() + ticks
	if r.at.inTick() {
		last--
	}
	if last > r.lane.Ticks {
		return r.playToEnd(debug.Stepper{})
	}
	if err := r.play(r.endOfTick(last), debug.Stepper{}); err != nil {
		return nil, err
	}
	return r.arriveAfter(last), nil
}

// Step implements [Mover].
func (r *Recording) Step(_ syntax.Line, calls int64) (report.Result, error) {
	return r.playToEnd(debug.Stepper{Steps: calls})
}

// Next implements [Mover].
func (r *Recording) Next(syntax.Line) (report.Result, error) { return r.playToEnd(r.stepOver()) }

// stepOver counts to the next call that is nested no deeper than the present one.
func (r *Recording) stepOver() debug.Stepper {
	return debug.Stepper{Steps: 1, MaxDepth: max(len(r.OpenCalls()), 1)}
}

// Continue implements [Mover].
func (r *Recording) Continue(syntax.Line) (report.Result, error) { return r.playToEnd(debug.Stepper{}) }

// Finish implements [Mover].
func (r *Recording) Finish(line syntax.Line) (report.Result, error) {
	c := r.at
	switch {
	case !r.Paused():
		return nothingToFinish(), nil
	case c.inTick() || r.lane.Lane != trace.Lane{}:
		return r.Tick(line, 1)
	}
	to := place{applied: c.applied}
	for to.applied < len(r.events) && !beginsOtherWork(&r.events[to.applied], r.now()) {
		to.applied++
	}
	if err := r.play(to, debug.Stepper{}); err != nil {
		return nil, err
	}
	if r.Paused() {
		return r.arrive(), nil
	}
	return report.Confirm("after `%s`", cmp.Or(c.command, "the program")), nil
}

// beginsOtherWork reports whether an event is past the end of a command that follows that tick.
func beginsOtherWork(e *trace.Event, tick int64) bool {
	return e.Tick != tick || e.Kind == trace.CommandBegan && !e.WhilePaused
}

// Goto implements [Seeker]. It also takes start and end.
func (r *Recording) Goto(text string) (report.Result, error) {
	switch strings.ToLower(text) {
	case "start":
		return r.goBetweenTicks(place{}, 0)
	case "end":
		return r.goBetweenTicks(r.end(), r.lane.Ticks)
	}
	tick, err := parseTick(text)
	if err != nil {
		return nil, fmt.Errorf("%w; in a trace it can also be start or end", err)
	}
	if tick > r.lane.Ticks {
		return nil, fmt.Errorf("the trace ends in %s; goto end goes there", trace.Moment(r.lane.Lane, r.lane.Ticks))
	}
	return r.goBetweenTicks(r.endOfTick(tick), tick)
}

func (r *Recording) goBetweenTicks(to place, tick int64) (report.Result, error) {
	if err := r.seek(to); err != nil {
		return nil, err
	}
	return r.arriveAfter(tick), nil
}

// Back implements [Seeker].
func (r *Recording) Back(steps int64) (report.Result, error) {
	return r.goBack(r.earlierCall(debug.Stepper{Steps: steps}), nil)
}

// Previous implements [BackSearcher].
func (r *Recording) Previous() (report.Result, error) {
	return r.goBack(r.earlierCall(r.stepOver()), nil)
}

// earlierCall counts back through the calls of the chosen lane. It is the start if there are too few.
func (r *Recording) earlierCall(stepper debug.Stepper) place {
	from := r.at.place
	for i, e := range slices.Backward(r.events[:min(from.applied+1, len(r.events))]) {
		switch {
		case e.Lane != r.lane.Lane:
		case e.IsFold():
			calls := e.FoldedCalls()
			if i == from.applied {
				calls = from.inner
			}
			if stepper.Steps <= calls {
				return place{applied: i, inner: calls - stepper.Steps, before: true}
			}
			stepper.Steps -= calls
		case e.Kind == trace.Call && i < from.applied && stepper.Arrives(int(e.Depth)):
			return place{applied: i, before: true}
		}
	}
	return place{}
}

// goBack goes to an earlier place, and pauses there with that stop if it is not nil.
func (r *Recording) goBack(to place, stop *debug.Stop) (report.Result, error) {
	if err := r.seek(to); err != nil {
		return nil, err
	}
	if stop != nil {
		stop.Count()
		r.at.stop = stop
	}
	return r.arriveAfter(0), nil
}

// Rewind implements [BackSearcher]. Breakpoints can only be tested going forward, so
// it looks through all that came before for the last of their stops.
func (r *Recording) Rewind() (report.Result, error) {
	from := r.at.place
	undo := r.restart()
	r.beginMotion(from)
	var to place
	var last *debug.Stop
	for c, s := r.at, (&stride{to: from}); c.precedes(from); {
		if stop := c.advance(s); stop != nil && c.precedes(from) {
			to, last = c.place, stop
		}
		if err := r.poll(); err != nil {
			undo()
			return nil, err
		}
	}
	undo()
	return r.goBack(to, last)
}
