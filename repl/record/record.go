// Package record runs a real game under the probe: it writes the game's events
// to a trace file, and reports its hazards as they happen.
package record

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/probe"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/view"
)

// The defaults of the [Options].
const (
	DefaultMaxBytes   = 1 << 30
	DefaultStallAfter = probe.DefaultStallAfter
)

// Options say what to record, and where.
type Options struct {
	// Command starts the game.
	Command []string
	// Path is that of the trace file. Without Force, it may replace only an earlier trace.
	Path  string
	Force bool
	// MaxBytes is the size from which the file gets only hazards.
	MaxBytes int64
	// StallAfter is how long a tick may take before that is a hazard.
	StallAfter time.Duration
	// Values asks for the fields of entities.
	Values bool
	// Silences names the file of the hazards that are not to be reported. If it is empty, [DefaultSilences] is tried.
	Silences string
}

// A Recording is a game that is being recorded.
type Recording struct {
	game     *probe.Game
	printer  *view.Printer
	output   *output
	watcher  *watcher
	silences []hazard.Silence
	// silencesPath is the file that they are from.
	silencesPath string
	// fault is set once etctl has failed to take in an event. The game goes on without it.
	fault error
	// hasBeenCut keeps a game whose every tick is too long from being told so each time.
	hasBeenCut bool
}

// Start starts the game on our standard streams. All that etctl says goes to the printer's standard error.
func Start(ctx context.Context, printer *view.Printer, o Options) (*Recording, error) {
	r, err := newRecording(printer, o)
	if err != nil {
		return nil, &files.InputError{Err: err}
	}
	r.game, err = probe.Start(ctx, probe.Options{
		Command: o.Command, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, StallAfter: o.StallAfter, Values: o.Values, Say: r.say,
	})
	if err != nil {
		r.output.file.Abandon()
		return nil, &files.InputError{Err: view.MultilineError{Err: err}} // it may quote the compiler
	}
	return r, nil
}

// newRecording makes one that has no game yet.
func newRecording(printer *view.Printer, o Options) (*Recording, error) {
	silences, err := readSilences(o.Silences)
	if err != nil {
		return nil, err
	}
	silencesPath := cmp.Or(o.Silences, DefaultSilences)
	file, err := files.CreateRecording(o.Path, o.Force, append(slices.Clone(o.Command), silencesPath))
	if err != nil {
		return nil, err
	}
	r := &Recording{printer: printer, silences: silences, silencesPath: silencesPath}
	r.output = &output{file: file, maxBytes: o.MaxBytes, warn: r.warn}
	r.watcher = newWatcher(printer, r.output.addHazard)
	return r, nil
}

func (r *Recording) say(text string) {
	r.printer.Warn(view.Styled(view.Faint, "etctl: "+text))
}

func (r *Recording) warn(text string) {
	r.printer.Warn(view.Styled(view.Warning, "etctl: ").Add(view.Plain, text))
}

// Signal passes a signal on to the game. One that has already ended does not need it.
func (r *Recording) Signal(signal os.Signal) { _ = r.game.Signal(signal) }

// A Result is how a recording has ended.
type Result struct {
	// Status is the game's exit status.
	Status int
	// Unhealthy says what a check of the run must fail for. It is nil if there is nothing.
	Unhealthy error
}

// Wait follows the game until it has ended, and then sums up.
func (r *Recording) Wait() Result {
	for _, silence := range r.silences {
		r.take(silence.Event())
	}
	r.game.Follow(r.take, r.output.flush)
	r.finish()
	return Result{r.game.Status(), r.unhealthy()}
}

func (r *Recording) finish() {
	r.output.close(r.watcher.hazards.Silenced())
	for _, line := range r.summary() {
		r.say(line)
	}
}

func (r *Recording) take(e *trace.Event) {
	if r.fault != nil {
		return
	}
	defer func() {
		if fault := recover(); fault != nil {
			r.giveUp(fmt.Errorf("%v", fault))
		}
	}()
	if e.Kind == trace.Missing {
		r.warn(e.Message)
	}
	if e.Kind == trace.Cut && !r.hasBeenCut {
		r.hasBeenCut = true
		r.warn(report.CutTick(e))
	}
	if err := r.watcher.game.Complete(e); err != nil {
		r.giveUp(err)
		return
	}
	r.output.add(e)
	r.watcher.add(e)
}

func (r *Recording) giveUp(fault error) {
	r.fault = fault
	message := fmt.Sprintf("etctl has a fault (%v), so the rest of the run is not recorded; please report it", fault)
	r.warn(message)
	r.output.add(&trace.Event{Kind: trace.Missing, Detail: &trace.Detail{Message: message}})
}
