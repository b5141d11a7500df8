package target

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
)

// A Recording is one run of a trace file. It moves through the events in either
// direction, and runs nothing.
type Recording struct {
	around Surroundings
	at     *cursor
	viewer *script.Viewer
	// lastTick is the highest that the run came to.
	lastTick int64
	halt     error
}

// NewRecording starts at the end of one of the file's runs, counted from 0.
func NewRecording(around Surroundings, file *trace.File, run int) (*Recording, error) {
	r := &Recording{around: around}
	for i := range file.Runs[run] {
		r.lastTick = max(r.lastTick, file.Runs[run][i].Tick)
	}
	r.use(newCursor(file.Runs[run], file.Origin == ""))
	var err error
	r.viewer, err = script.NewViewer(r, recordingHost{around})
	if err != nil {
		return nil, err
	}
	return r, r.seek(r.end())
}

// use makes a new cursor the present one.
func (r *Recording) use(c *cursor) {
	c.checker = newChecker(r.around.Breakpoints, c.mirror, r)
	r.at = c
}

// A recordingHost serves expressions, which neither load files nor reach a live entity.
type recordingHost struct{ around Surroundings }

var errNotLive = errors.New("a trace has no world")

func (recordingHost) Read(string) (string, error)         { return "", errNotLive }
func (recordingHost) Entity(int64) (engine.Entity, error) { return engine.Entity{}, errNotLive }
func (h recordingHost) Print(text string)                 { h.around.Listener.Print(text) }
func (h recordingHost) Poll(bool) error                   { return interruption(h.around.Monitor) }

// Mirror implements [script.Moment].
func (r *Recording) Mirror() *trace.Mirror { return r.at.mirror }

// OpenCalls implements [script.Moment].
func (r *Recording) OpenCalls() []trace.Event {
	if r.at.stop == nil && !r.at.before {
		return nil
	}
	return r.at.openCalls()
}

// Refusal implements [Target].
func (r *Recording) Refusal(need Need, command string) error {
	switch need {
	case Change, Restart:
		return fmt.Errorf("%s would change the world, and a trace only shows what has happened; to try a change, use etctl repl on the model", command)
	case Inspect:
		return fmt.Errorf("%s needs a live world: a trace holds what happened, and not the engine's queues, pools and modules", command)
	case Export:
		return fmt.Errorf("%s needs the modules and documents that the run read, which a trace does not hold", command)
	case HoldLoop:
		return fmt.Errorf("%s is for a program's own loop, after etctl attach; a trace moves only when you move it", command)
	default:
		return nil
	}
}

// Subject implements [Viewer].
func (r *Recording) Subject() report.Subject {
	profile, _ := engine.ParseProfile(r.at.mirror.Rules().Profile) // the default, if the trace does not say
	decode := func(id int64) report.IDParts { return DecodeID(profile, id) }
	return report.Subject{Tree: r.at.mirror, History: r.at.history, Hazards: r.at.hazards, DecodeID: decode}
}

// Paths implements [Viewer].
func (r *Recording) Paths() syntax.Paths {
	return syntax.Paths{Tree: r.at.mirror, History: r.at.history}
}

// Pause implements [Viewer].
func (r *Recording) Pause() *report.Pause {
	c := r.at
	if c.stop == nil {
		return nil
	}
	p := &report.Pause{Tick: c.mirror.Now(), Calls: c.openCalls(), Before: c.before, Hits: describeHits(c.stop)}
	if !c.inTick() {
		p.Command = cmp.Or(c.command, "the program")
	}
	if len(p.Calls) > 0 {
		p.Code = p.Calls[len(p.Calls)-1].System.Code
		if phase := p.Calls[0].System.Phase; phase.Queued() {
			p.Pass = phase
		}
	}
	return p
}

// CanBreakAt implements [Viewer]. An entity that is gone can be come upon by going back.
func (r *Recording) CanBreakAt(trace.Node) error { return nil }

// Condition implements [Viewer].
func (r *Recording) Condition(code script.Code) (debug.Test, error) { return r.viewer.Condition(code) }

// CheckTime implements [Viewer].
func (r *Recording) CheckTime(began time.Time) error { return r.viewer.CheckTime(began) }

// Names implements [Viewer].
func (r *Recording) Names() []string { return r.viewer.Names() }

// Evaluate implements [Evaluator].
func (r *Recording) Evaluate(_ syntax.Line, evaluate func(Expressions) (report.Result, error)) (report.Result, error) {
	return evaluate(r.viewer)
}

// Settings implements [Configurer].
func (r *Recording) Settings() []SettingValue {
	return []SettingValue{{profileKey, cmp.Or(r.at.mirror.Rules().Profile, "unknown"), profileAbout}}
}

// Configure implements [Configurer].
func (r *Recording) Configure(_ syntax.Line, key, _ string) (report.Result, error) {
	return nil, fmt.Errorf("%s is a setting of a live world, and a trace only shows what has happened", key)
}

// Paused implements [Target].
func (r *Recording) Paused() bool { return r.at.stop != nil }

// Halt implements [Target].
func (r *Recording) Halt(err error) { r.halt = err }

// Close implements [Target]. A recording has no work to abandon.
func (r *Recording) Close() {}
