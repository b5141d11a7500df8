package target

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/progress"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
)

// A Model is a world of etctl's own. It keeps a journal of its commands, and goes
// back by replaying a shortened one in a new world.
type Model struct {
	*modelRun
	around Surroundings
	// file, if set, gets every event.
	file trace.Writer
	// fixed holds the keys of the settings that commands are not to change.
	fixed []string
	// label tells the runs of one variant of a comparison from those of the others.
	label string
}

// A modelRun is one world of a model, with the journal that can rebuild it.
type modelRun struct {
	*live
	initial Settings
	journal debug.Journal[*journaled]
	// file is the model's, from when this becomes its run until another does.
	file trace.Writer
}

// NewModel starts with an empty world. If file is not nil, every event is written to it.
func NewModel(around Surroundings, settings Settings, file trace.Writer) (*Model, error) {
	m := &Model{around: around, file: file}
	first, err := m.newRun(settings)
	if err != nil {
		return nil, err
	}
	m.adopt(first)
	return m, nil
}

// newRun makes one that nobody hears yet.
func (m *Model) newRun(settings Settings) (*modelRun, error) {
	r := &modelRun{live: newLive(m.around, settings), initial: settings}
	r.Listener = silence{}
	r.keep = r.journal.Add
	options := settings.options()
	options.Clock = func() time.Time { return r.now }
	options.Logger = slog.New(slog.DiscardHandler)
	w, err := engine.New(options)
	if err != nil {
		return nil, err
	}
	r.takeWorld(w)
	r.watch()
	if m.file != nil {
		r.recorder.Complete()
		r.recorder.History.Listen(r.writeEvent)
	}
	return r, nil
}

func (r *modelRun) writeEvent(e *trace.Event) {
	if r.file != nil {
		r.file.Add(e)
	}
}

func (r *modelRun) close() {
	r.file = nil
	r.stopWatching()
	r.scripts.Close()
}

func (m *Model) adopt(r *modelRun) {
	r.Listener, r.file = m.around.Listener, m.file
	m.modelRun = r
}

// replace makes r the model's run, and tells the trace file why.
func (m *Model) replace(r *modelRun, reason trace.Reason) {
	m.Close()
	if m.file != nil {
		m.file.Break(trace.Break{Reason: reason, Label: m.label, Tick: r.world.Now(), Facts: r.recorder.Facts(), Open: r.recorder.Beginnings()})
		r.recorder.DescribeAgain()
	}
	m.adopt(r)
}

// Close implements [Target].
func (m *Model) Close() {
	m.recorder.Finish()
	m.close()
}

// World is the present one.
func (m *Model) World() *engine.World { return m.world }

// Refusal implements [Target].
func (m *Model) Refusal(need Need, command string) error {
	switch need {
	case HoldLoop:
		return fmt.Errorf("%s is for a program's own loop, after etctl attach; here nothing runs until you tick", command)
	case ChooseLane:
		return errHasOneLane(command)
	case SearchBack:
		return fmt.Errorf("%s is for a trace, after etctl open; here back and goto take the run back", command)
	default:
		return nil
	}
}

// Restart implements [Restarter]. The settings stay.
func (m *Model) Restart() error { return m.restart(m.settings, trace.Reset) }

// RestartToCompare starts again with other settings, of which commands cannot change those of the fixed keys.
func (m *Model) RestartToCompare(label string, settings Settings, fixed ...string) error {
	m.label, m.fixed = label, fixed
	return m.restart(settings, trace.Compare)
}

// InitialSettings are those that the run began with.
func (m *Model) InitialSettings() Settings { return m.initial }

func (m *Model) restart(settings Settings, reason trace.Reason) error {
	r, err := m.newRun(settings)
	if err != nil {
		return err
	}
	*m.Breakpoints = debug.Breakpoints{}
	m.replace(r, reason)
	return nil
}

// Configure implements [Configurer].
func (m *Model) Configure(line syntax.Line, key, text string) (report.Result, error) {
	if slices.Contains(m.fixed, key) {
		return nil, nil
	}
	return m.live.Configure(line, key, text)
}

// Back implements [Seeker].
func (m *Model) Back(steps int64) (report.Result, error) {
	return m.arriveBack(m.journal.Back(steps, m.replayJournal))
}

// Goto implements [Seeker].
func (m *Model) Goto(text string) (report.Result, error) {
	tick, err := parseTick(text)
	if err != nil {
		return nil, err
	}
	err = m.journal.Goto(tick, m.replayJournal)
	if err == nil {
		m.goal = 0
	}
	return m.arriveBack(err)
}

// arriveBack says where going back has come to, unless it has ended with that error.
func (m *Model) arriveBack(err error) (report.Result, error) {
	switch {
	case err != nil && errors.Is(err, m.Monitor.Context().Err()):
		return nil, fmt.Errorf("%w; the run is as it was", progress.ErrInterrupted)
	case err != nil:
		return nil, err
	}
	return append(m.describeReturn(), m.noteEditedModules()...), nil
}

func (m *Model) describeReturn() report.Result {
	switch {
	case m.Paused():
		return m.withPause(nil)
	case m.world.Now() == 0:
		return report.Confirm("back before the first tick")
	}
	return report.Confirm("back after tick %d", m.world.Now())
}

// replayJournal replaces the run with a replay of the journal.
func (m *Model) replayJournal(journal debug.Journal[*journaled]) error {
	r, err := m.newRun(m.initial)
	if err != nil {
		return err
	}
	if len(journal) > 0 {
		m.Monitor.StartDisposable(&progress.Task{Name: "replaying", Total: journal[len(journal)-1].To.Tick, Done: r.world.Now})
	}
	for _, e := range journal {
		if err := r.replay(e); err != nil {
			r.close()
			return err
		}
	}
	r.scripts.BeginCommand()
	old := m.recorder.Hazards
	m.replace(r, trace.Rewind)
	r.recorder.Hazards.KeepClaims(old)
	return nil
}
