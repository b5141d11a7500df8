package target

import (
	"fmt"
	"math"

	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/progress"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
)

// A motion says how a live world is to go forward.
type motion struct {
	line   syntax.Line
	stride debug.Stride
	// lastTick is the one at whose end it stops, unless stepper or a breakpoint pauses it.
	lastTick int64
	stepper  debug.Stepper
	// resumable is set if continue is to go on to lastTick after a pause.
	resumable bool
}

// Tick implements [Mover].
func (l *live) Tick(line syntax.Line, ticks int64) (report.Result, error) {
	return l.move(motion{line: line, lastTick: l.debugger.Mark().Ended() + ticks, resumable: true})
}

// Step implements [Mover].
func (l *live) Step(line syntax.Line, calls int64) (report.Result, error) {
	return l.move(motion{line: line, stride: debug.StepsIn, lastTick: l.lastTickOfStep(), stepper: debug.Stepper{Steps: calls}})
}

// Next implements [Mover].
func (l *live) Next(line syntax.Line) (report.Result, error) {
	stepper := debug.Stepper{Steps: 1, MaxDepth: max(len(l.world.Tools().Calls()), 1)}
	return l.move(motion{line: line, stride: debug.StepsOut, lastTick: l.lastTickOfStep(), stepper: stepper})
}

// lastTickOfStep lets a step run into later ticks, but not out of a paused command.
func (l *live) lastTickOfStep() int64 {
	if l.suspended != nil {
		return l.world.Now()
	}
	return math.MaxInt64
}

// Finish implements [Mover].
func (l *live) Finish(line syntax.Line) (report.Result, error) {
	if !l.Paused() {
		return nothingToFinish(), nil
	}
	return l.move(motion{line: line, lastTick: l.world.Now()})
}

func nothingToFinish() report.Result { return report.Confirm("no tick is under way") }

// Continue implements [Mover].
func (l *live) Continue(line syntax.Line) (report.Result, error) {
	if !l.Paused() && l.goal <= l.world.Now() {
		return report.Confirm("nothing is paused; step starts a tick and pauses in it, and tick runs whole ones"), nil
	}
	return l.move(motion{line: line, lastTick: max(l.goal, l.world.Now()), resumable: true})
}

func (l *live) move(m motion) (report.Result, error) {
	command, from := &journaled{line: m.line}, l.debugger.Mark()
	if m.stepper.Steps == 0 {
		l.Monitor.Start(&progress.Task{Name: "ticking", Total: m.lastTick - from.Ended(), Done: func() int64 { return l.world.Now() - from.Ended() }})
	}
	result, err := l.runNew(entry{Command: command, Stride: m.stride}, false, func() (report.Result, error) {
		return l.advance(m.lastTick, debug.Plan{Stepper: m.stepper, Breakpoints: true})
	})
	to := l.debugger.Mark()
	if m.resumable && to.Paused {
		l.goal = m.lastTick
	} else if m.resumable {
		l.goal = min(m.lastTick, to.Tick)
	}
	command.goal = l.goal
	if err == nil {
		result = append(result, describeArrival(m, from, to)...)
	}
	return l.withPause(result), err
}

// describeArrival says where a motion has ended, unless its calls or its pause tell.
func describeArrival(m motion, from, to debug.Mark) report.Result {
	switch {
	case to.Paused || to.Tick == from.Ended():
	case to.Call == from.Started():
		return report.Confirm("tick %d ended; no system ran", to.Tick)
	case to.Tick < m.lastTick && m.stepper.Steps == 0:
		return report.Confirm("stopped after tick %d, in which a limit was passed", to.Tick)
	case from.Paused:
		return report.Confirm("tick %d ended", to.Tick)
	}
	return nil
}

// advance resumes paused work and runs ticks, until the last has ended, the
// plan pauses it, or a limit cuts a pass.
func (l *live) advance(lastTick int64, plan debug.Plan) (result report.Result, err error) {
	l.debugger.SetPlan(plan)
	l.lastTick, l.stepping = lastTick, plan.Steps > 0
	if l.Paused() {
		resumed := l.suspended
		halt := l.debugger.Resume()
		result, err = l.conclude(halt)
		if err != nil && resumed != nil {
			if l.current != nil { // a program's own loop is no command
				l.current.resumedFailed = true
			}
			err = fmt.Errorf("%s: %w", syntax.Brief(resumed.command.line.Text), err)
		}
		if halt != nil || l.Paused() || resumed == nil {
			return result, err
		}
	}
	more, err := l.conclude(l.debugger.Run(l.runTicks))
	return append(result, more...), err
}

// runTicks is one piece of work for the debugger, however many ticks it runs,
// since a coroutine for each would cost more than a small tick does.
func (l *live) runTicks() error {
	const ticksPerPoll = 1024
	for l.world.Now() < l.lastTick {
		if err := interruption(l.Monitor); err != nil {
			return fmt.Errorf("%w after tick %d", err, l.world.Now())
		}
		before := l.debugger.Position()
		if halt := l.world.Tick(); halt != nil {
			return fmt.Errorf("%w in tick %d, whose remaining calls were skipped", halt, l.world.Now())
		}
		if _, waiting := l.world.Tools().Callbacks(0); l.stepping && l.debugger.Position() == before && waiting == 0 && !l.scripts.Waits().HasWork() {
			break // no call will ever come
		}
		if l.world.Now()%ticksPerPoll == 0 {
			l.debugger.Poll()
		}
	}
	return nil
}
