package target

import (
	"errors"
	"fmt"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
)

// A journaled is a command with all that it takes to run it again.
type journaled struct {
	line syntax.Line
	// work is nil for a motion, which goes on to where its entry ends.
	work Work
	now  time.Time
	// goal is the tick that continue would run to, after a motion.
	goal    int64
	inputs  []input
	read    int // counts the inputs that its present run has taken
	cutoffs []script.Cutoff
	origins []*Origin // of the trees that it restored or first saved
	// These give what a database has answered in its first run.
	collection func() (files.Collection, error)
	preview    func() (report.Result, error)
	// hasWorked is set once it has run without an error, in this run or in one that this is a rerun of.
	hasWorked bool

	// The rest is for export.
	// created marks one that has made an entity or taken an Id, and so depends on the clock.
	created, failed, setsClock bool
	// resumedFailed marks a motion in which the paused command has gone on, and failed.
	resumedFailed bool
	// reword, if set, words the command for a file in another folder.
	reword func(pathOf func(string) string) string
}

func (j *journaled) isMotion() bool { return j.work == nil }

// noteEnd is for a run of the command that is no replay.
func (j *journaled) noteEnd(err error, cutoffs []script.Cutoff) {
	j.failed, j.cutoffs = err != nil, cutoffs
	j.hasWorked = j.hasWorked || err == nil
}

type entry = debug.Entry[*journaled]

// An input is what a command got from outside.
type input struct {
	path string // for a database's reply, a name to export it under
	// isModule marks code, which a rerun reads again.
	isModule bool
	data     []byte
	err      error
}

// input fetches something the first time that the command runs, and gives the same in every replay.
func (j *journaled) input(in input, fetch func() ([]byte, error)) ([]byte, error) {
	if j.read == len(j.inputs) {
		in.data, in.err = fetch()
		j.inputs = append(j.inputs, in)
	}
	taken := j.inputs[j.read]
	j.read++
	return taken.data, taken.err
}

// A suspended is a command that is paused, with the result that it gives once it is over.
type suspended struct {
	command *journaled
	result  report.Result
}

// A ChangeRequest asks for a change of the world.
type ChangeRequest struct {
	Line syntax.Line
	Work Work
	// RunsCode marks typed code, which may have changed variables, unseen, even if it fails.
	RunsCode bool
}

// Work makes a change. It runs again, in another world, in every replay, so it
// must reach the world and the outside only through the [Workspace] that it is given.
type Work func(*Workspace) (report.Result, error)

// Change implements [Changer].
func (l *live) Change(request ChangeRequest) (report.Result, error) {
	command := &journaled{line: request.Line, work: request.Work}
	wasPaused := l.Paused()
	result, err := l.runNew(entry{Command: command}, request.RunsCode, func() (report.Result, error) {
		return l.perform(command, debug.Plan{Breakpoints: true})
	})
	if wasPaused {
		return result, err
	}
	return l.withPause(result), err
}

// Evaluate implements [Evaluator].
func (l *live) Evaluate(line syntax.Line, evaluate func(Expressions) (report.Result, error)) (report.Result, error) {
	work := func(w *Workspace) (report.Result, error) { return evaluate(w.Scripts) }
	return l.Change(ChangeRequest{Line: line, Work: work, RunsCode: true})
}

// runNew runs a command for the first time, and keeps it unless it has come to nothing.
func (l *live) runNew(e entry, runsCode bool, do func() (report.Result, error)) (report.Result, error) {
	command, records := e.Command, l.recorder.History.Len()
	command.now = l.settings.clock()
	l.scripts.BeginCommand()
	result, err := l.runEntry(&e, do)
	command.noteEnd(err, l.scripts.Cutoffs())
	if err == nil || runsCode || command.created || e.To != e.From || l.recorder.History.Len() != records {
		l.keep(e)
	}
	return result, err
}

// runEntry runs a command, and notes in its entry from where to where it has taken the run.
func (l *live) runEntry(e *entry, do func() (report.Result, error)) (report.Result, error) {
	command := e.Command
	command.read, command.created = 0, false
	l.current, l.now = command, command.now
	l.recorder.SetCommand(trace.Command{Text: syntax.Brief(command.line.Text), Source: command.line.At})
	e.From = l.debugger.Mark()
	registered, interrupted := l.world.Tools().Registered(), l.debugger.Interrupted()

	result, err := do()

	l.current = nil
	command.created = command.created || l.world.Tools().Registered() != registered
	e.To, e.InterruptAt = l.debugger.Mark(), debug.Position{}
	if l.debugger.Interrupted() != interrupted {
		e.InterruptAt = l.debugger.Interrupted()
	}
	return result, err
}

// perform runs a command that is not a motion as one operation of the world.
func (l *live) perform(command *journaled, plan debug.Plan) (report.Result, error) {
	workspace := l.newWorkspace(command)
	if l.Paused() {
		return command.work(workspace)
	}
	running := &suspended{command: command}
	l.suspended = running
	l.debugger.SetPlan(plan)
	err := l.debugger.Run(func() error {
		return l.world.Tools().Do(func() (err error) {
			running.result, err = command.work(workspace)
			return err
		})
	})
	if l.Paused() { // this is now the command that continue resumes
		l.goal = 0
	}
	return l.conclude(err)
}

// conclude gives the result of work that has ended, and nothing for work that has paused.
func (l *live) conclude(err error) (result report.Result, _ error) {
	if l.Paused() {
		return nil, nil
	}
	ofTick := l.suspended == nil
	if !ofTick {
		result = l.suspended.result
		l.suspended = nil
	}
	// A limit that a system passed is that system's failure and not the command's, unless it has cost an entity.
	isLimit := errors.As(err, new(*engine.LimitError)) && !errors.As(err, new(*document.LostError))
	if isLimit && (ofTick || errors.Is(err, l.lastFailure)) {
		return result, nil
	}
	return result, err
}

// withPause adds the pause that a command has come to, if it has.
func (l *live) withPause(result report.Result) report.Result {
	if !l.Paused() {
		return result
	}
	l.announce(l.debugger.Stop())
	return append(result, report.Stop(l.Pause())...)
}

// replay runs an entry of another world's journal.
func (l *live) replay(e entry) error {
	command, recorded := e.Command, e.To
	plan := debug.Plan{InterruptAt: e.InterruptAt}
	if recorded.Paused {
		plan.At = recorded.Position
	}
	l.scripts.BeginReplay(command.cutoffs)
	_, err := l.runEntry(&e, func() (report.Result, error) {
		if !command.isMotion() {
			return l.perform(command, plan)
		}
		l.goal = command.goal
		return l.advance(recorded.Tick, plan)
	})
	l.keep(e)
	if interrupted := l.Monitor.Context().Err(); interrupted != nil {
		return interrupted
	}
	if recorded.Paused != l.Paused() {
		return errors.Join(fmt.Errorf("the replay of %v did not go as the run had", command.line.At), err)
	}
	return nil
}
