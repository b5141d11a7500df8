package target

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/progress"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/view"
)

// rerunListener hears the prints, failures and hazards of a rerun, which may all be new. It lists no calls and makes no write.
type rerunListener struct{ withoutCalls }

func (rerunListener) Prepared(PreparedWrite) {}

// A rerunOutcome is how a rerun differs from the run before it.
type rerunOutcome struct {
	// broken holds the commands that have worked before, and now fail.
	broken []brokenCommand
	// missedPauses counts those that the new code has not come to.
	missedPauses int
}

type brokenCommand struct {
	line syntax.Line
	err  error
}

// Rerun implements [Restarter].
func (m *Model) Rerun() (report.Result, error) {
	if len(m.journal) == 0 {
		return report.Confirm("no command has changed the world yet, so there is nothing to rerun"), nil
	}
	r, err := m.newRun(m.initial)
	if err != nil {
		return nil, err
	}
	r.Listener = rerunListener{withoutCalls{m.around.Listener}}
	anchors := anchorBreakpoints(m.Breakpoints, m.recorder.Tree)
	outcome, err := r.rerunJournal(m.journal)
	if err != nil {
		r.close()
		anchors.restore()
		return nil, fmt.Errorf("%w; the run is as it was", err)
	}
	result := describeRerun(m.modelRun, r, outcome)
	goal := m.goal
	if err := m.adoptRerun(r); err != nil {
		return nil, err
	}
	m.goal = goal
	anchors.follow(m.Paths())
	return m.withPause(result), outcome.failure()
}

// rerunJournal runs the commands of another world. It fails if that has to be given up.
func (r *modelRun) rerunJournal(journal debug.Journal[*journaled]) (outcome rerunOutcome, _ error) {
	r.Monitor.StartDisposable(&progress.Task{Name: "rerunning", Total: journal[len(journal)-1].To.Tick, Done: r.world.Now})
	for _, old := range journal {
		command := old.Command.withoutModules()
		err := r.rerun(command, old)
		isBroken := err != nil && command.hasWorked
		switch {
		case interruption(r.Monitor) != nil:
			return outcome, progress.ErrInterrupted
		case isBroken && slices.ContainsFunc(command.inputs, func(in input) bool { return in.isModule }):
			return outcome, err
		case isBroken:
			outcome.broken = append(outcome.broken, brokenCommand{command.line, err})
		}
		if old.To.Paused && old.To != old.From && !r.Paused() {
			outcome.missedPauses++
		}
	}
	r.scripts.BeginCommand()
	return outcome, nil
}

// withoutModules copies a command, so that it reads its modules again and leaves the original fit for a replay.
func (j *journaled) withoutModules() *journaled {
	copied := *j
	copied.inputs = slices.DeleteFunc(slices.Clone(j.inputs), func(in input) bool { return in.isModule })
	copied.origins = slices.Clone(j.origins)
	return &copied
}

// rerun runs the copy of an entry's command. It keeps one that fails, for the next rerun to try again.
func (l *live) rerun(command *journaled, old entry) error {
	e := entry{Command: command, Stride: old.Stride}
	l.scripts.BeginCommand()
	_, err := l.runEntry(&e, func() (report.Result, error) {
		if command.isMotion() {
			return l.moveAsBefore(old)
		}
		return l.perform(command, l.planAsBefore(old))
	})
	command.noteEnd(err, l.scripts.Cutoffs())
	l.keep(e)
	return err
}

// planAsBefore stops a command that is no motion as far from its start as it had stopped.
func (l *live) planAsBefore(old entry) (plan debug.Plan) {
	here := l.debugger.Position()
	if old.To.Paused && !old.From.Paused {
		plan.At = old.To.Shifted(old.From.Position, here)
	}
	if old.InterruptAt != (debug.Position{}) {
		plan.InterruptAt = old.InterruptAt.Shifted(old.From.Position, here)
	}
	return plan
}

// moveAsBefore goes to the tick that a motion had come to. Since other code makes
// other calls, it counts a pause from the start of that tick, and not of the run.
func (l *live) moveAsBefore(old entry) (report.Result, error) {
	if !old.To.Paused {
		return l.advance(old.To.Tick, debug.Plan{})
	}
	from := old.From.Position
	if old.To.Tick > old.From.Tick {
		from = old.To.TickFrom
		if result, err := l.advance(old.To.Tick-1, debug.Plan{}); err != nil || l.world.Now() < old.To.Tick-1 {
			return result, err
		}
	}
	return l.advance(old.To.Tick, debug.Plan{At: old.To.Shifted(from, l.debugger.Position())})
}

// adoptRerun makes r the model's run. A trace file must not get a run that may yet
// be given up, so it gets a replay of r, and that takes r's place.
func (m *Model) adoptRerun(r *modelRun) error {
	if m.file == nil {
		m.replace(r, trace.Reset)
		return nil
	}
	r.close()
	traced, err := m.newRun(m.initial)
	if err != nil {
		return err
	}
	m.replace(traced, trace.Reset)
	traced.Listener = silence{}
	defer m.adopt(traced)
	defer traced.scripts.BeginCommand()
	for _, e := range r.journal {
		if err := traced.replay(e); err != nil {
			return fmt.Errorf("the new run ends in tick %d, as far as the trace file has it: %w", traced.world.Now(), err)
		}
	}
	return nil
}

func describeRerun(old, now *modelRun, outcome rerunOutcome) report.Result {
	code := "no module has changed"
	if edited := editedBetween(old.journal, now.journal); len(edited) > 0 {
		code = "with the edited " + strings.Join(edited, ", ")
	}
	result := report.Confirm("reran %s up to tick %d, %s", report.Counted(len(now.journal), "command"), now.world.Now(), code)
	remaining := now.recorder.Hazards.FoundKinds()
	gone := slices.DeleteFunc(old.recorder.Hazards.FoundKinds(), func(kind *hazard.Kind) bool { return slices.Contains(remaining, kind) })
	for _, kind := range gone {
		result = append(result, report.Confirm("hazard %s no longer occurs", kind.Name)...)
	}
	if outcome.missedPauses > 0 {
		result = append(result, view.Note(fmt.Sprintf("it did not come to %s; what was typed there ran after that tick or command", report.Counted(outcome.missedPauses, "pause"))))
	}
	return result
}

// failure explains the first of the broken commands, and places the others, which may only follow from it.
func (o rerunOutcome) failure() error {
	const mostPlaced = 5
	if len(o.broken) == 0 {
		return nil
	}
	first := o.broken[0]
	reason := first.err.Error()
	var inScript *script.Error
	if errors.As(first.err, &inScript) && inScript.At == first.line.At {
		reason = inScript.Message
	}
	text := fmt.Sprintf("`%s` (%v) now fails: %s", syntax.Brief(first.line.Text), first.line.At, reason)
	var places []string
	for _, later := range o.broken[1:min(len(o.broken), mostPlaced+1)] {
		places = append(places, later.line.At.String())
	}
	if more := len(o.broken) - 1 - len(places); more > 0 {
		places = append(places, fmt.Sprintf("and %d more", more))
	}
	if len(places) > 0 {
		text += "; also failing: " + strings.Join(places, ", ")
	}
	return errors.New(text)
}

// moduleInputs lists the files of modules, as each command has read them.
func moduleInputs(journal debug.Journal[*journaled]) (read []input) {
	for _, e := range journal {
		for _, in := range e.Command.inputs {
			if in.isModule && in.err == nil {
				read = append(read, in)
			}
		}
	}
	return read
}

// editedBetween names the files of which the old journal has a version that the new one does not.
func editedBetween(old, now debug.Journal[*journaled]) (paths []string) {
	fresh := moduleInputs(now)
	for _, was := range moduleInputs(old) {
		differs := func(in input) bool { return in.path == was.path && !bytes.Equal(in.data, was.data) }
		if !slices.Contains(paths, was.path) && slices.ContainsFunc(fresh, differs) {
			paths = append(paths, was.path)
		}
	}
	return paths
}

// noteEditedModules points to rerun if the run's last version of a module is no longer the file's.
func (m *Model) noteEditedModules() report.Result {
	var edited []string
	seen := map[string]bool{}
	for _, in := range slices.Backward(moduleInputs(m.journal)) {
		if !seen[in.path] && m.isEdited(in) {
			edited = append(edited, in.path)
		}
		seen[in.path] = true
	}
	if len(edited) == 0 {
		return nil
	}
	slices.Reverse(edited)
	return report.Result{view.Note("this is the old code of " + strings.Join(edited, ", ") + "; rerun runs the commands with the edited code")}
}

func (m *Model) isEdited(module input) bool {
	if info, err := os.Stat(module.path); err != nil || !info.Mode().IsRegular() { // reading a pipe again could wait for ever
		return false
	}
	data, err := m.ReadModule(module.path)
	return err == nil && !bytes.Equal(data, module.data)
}
