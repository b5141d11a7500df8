package target

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
)

// A Recording is one run of a trace file. It moves through the events in either
// direction, and runs nothing.
type Recording struct {
	around Surroundings
	path   string
	events []trace.Event
	// lacksFacts is set if its hazards cannot be found again from its events.
	lacksFacts bool
	// endsPaused is set if the run was left with calls open.
	endsPaused bool
	lanes      []*report.Lane
	// final is the cursor at the end, in which the names of the whole run can be looked up.
	final  *cursor
	viewer *script.Viewer
	// systems is found on first need.
	systems []*trace.System

	at *cursor
	// lane is the chosen one.
	lane *report.Lane
	// steps counts those of all motions, and halt is the error that the present one is to end with.
	steps int
	halt  error
}

// NewRecording starts at the end of one of the runs, counted from 0, of the file that was read from path.
func NewRecording(around Surroundings, path string, file *trace.File, run int) (_ *Recording, err error) {
	events := file.Runs[run]
	r := &Recording{around: around, path: path, events: events, lacksFacts: file.Producer == trace.ByEarlierEtctl, lanes: surveyLanes(events)}
	r.endsPaused = len(events) > 0 && events[len(events)-1].Kind == trace.LeftPaused
	r.lane = likeliestLane(r.lanes)
	r.final = r.newCursor()
	r.at = r.final
	if r.viewer, err = script.NewViewer(r, recordingHost{around}); err != nil {
		return nil, err
	}
	_, err = r.goBetweenTicks(r.end(), r.lane.Ticks)
	return r, err
}

func (r *Recording) newCursor() *cursor {
	c := newCursor(r.events, r.lacksFacts)
	c.checker = newChecker(r.around.Breakpoints, c.mirror, r)
	return c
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

// FinalTypes implements [script.Moment].
func (r *Recording) FinalTypes() []*trace.Type { return r.final.mirror.Types() }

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
		return fmt.Errorf("%s would change the world, and a trace only shows what has happened; to try a change, use etctl repl on a model", command)
	case Inspect:
		return fmt.Errorf("%s needs a live world: a trace holds what happened, and not the engine's queues, pools and modules", command)
	case HoldLoop:
		return fmt.Errorf("%s is for a program's own loop, after etctl attach; a trace moves only when you move it", command)
	default:
		return nil
	}
}

// Subject implements [Looker].
func (r *Recording) Subject() report.Subject {
	profile, _ := engine.ParseProfile(r.at.mirror.Rules().Profile) // the default, if the trace does not say
	decode := func(id int64) report.IDParts { return DecodeID(profile, id, time.Now()) }
	return report.Subject{Tree: r.at.mirror, History: r.at.history, Hazards: r.at.hazards, Lane: r.lane.Lane, DecodeID: decode}
}

// Paths implements [Looker].
func (r *Recording) Paths() syntax.Paths {
	return syntax.Paths{Tree: r.at.mirror, History: r.at.history}
}

// Pause implements [Looker].
func (r *Recording) Pause() *report.Pause {
	c := r.at
	if c.stop == nil {
		return nil
	}
	p := &report.Pause{Lane: c.present().Lane, Tick: c.lane(c.present().Lane).tick, Calls: c.openCalls(), Before: c.before, Hits: describeHits(c.stop)}
	if !c.inTick() && p.Lane == (trace.Lane{}) {
		p.Command = cmp.Or(c.command, "the program")
	}
	if len(p.Calls) > 0 {
		p.Excerpt = excerptOfCall(&p.Calls[len(p.Calls)-1], func(source.Place) (string, bool) { return "", false })
		if phase := p.Calls[0].System.Phase; phase.Queued() {
			p.Pass = phase
		}
	}
	return p
}

// BreakScopes implements [Looker]. A breakpoint can be for what is yet to come.
func (r *Recording) BreakScopes() []syntax.Paths {
	return []syntax.Paths{r.Paths(), {Tree: r.final.mirror, History: r.final.history}}
}

// CanBreakAt implements [Looker]. An entity that is gone can be come upon by going back.
func (r *Recording) CanBreakAt(trace.Node) error { return nil }

// Condition implements [Looker].
func (r *Recording) Condition(code script.Code) (debug.Test, error) { return r.viewer.Condition(code) }

// Peek implements [Looker].
func (r *Recording) Peek(code script.Code) (value.Value, error) {
	v, _, err := r.viewer.Value(code)
	return v, err
}

// CheckTime implements [Looker].
func (r *Recording) CheckTime(began time.Time) error { return r.viewer.CheckTime(began) }

// Names implements [Looker].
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

// Export implements [Exporter]. It writes the whole run for Perfetto.
func (r *Recording) Export(path string) (Exported, error) {
	if !strings.EqualFold(filepath.Ext(path), ".json") {
		return Exported{}, errors.New("a trace can be exported only for Perfetto, to a name that ends in .json; it does not hold the modules that a command file needs")
	}
	var content bytes.Buffer
	err := trace.ExportChrome(&content, r.events)
	return Exported{Content: content.Bytes(), Heading: trace.ChromeStart, IsEmpty: len(r.events) == 0, Sources: []string{r.path}}, err
}

// Paused implements [Target].
func (r *Recording) Paused() bool { return r.at.stop != nil }

// Halt implements [Target].
func (r *Recording) Halt(err error) { r.halt = err }

// Close implements [Target]. A recording has no work to abandon.
func (r *Recording) Close() {}
