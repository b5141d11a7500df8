package repl

import (
	"context"
	"errors"
	"strings"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/command"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

// A Variant is one setting of a comparison, such as queue and ring.
type Variant struct{ Key, Value string }

// release is nil unless the variant is a profile.
func (v Variant) release() *report.Release {
	profile, err := engine.ParseProfile(v.Value)
	if v.Key != "profile" || err != nil {
		return nil
	}
	release := &report.Release{
		Name:                "ET " + strings.TrimPrefix(profile.String(), "et"),
		ComponentsByAddress: profile.ComponentsByAddress(),
	}
	for _, phase := range engine.Phases() {
		if profile.Lacks(phase) {
			release.Lacks = append(release.Lacks, trace.Phase(phase.String()))
		}
	}
	return release
}

// A Comparer is a session that runs one script several times. It shows nothing of
// those runs, skips their checks, and writes no file or database.
type Comparer struct {
	*Session
	shown   *view.Printer
	model   *target.Model
	outcome *report.Outcome // of the run under way
}

// A comparingListener also notes the events in the outcome.
type comparingListener struct {
	target.Listener
	comparer *Comparer
}

func (l comparingListener) Event(e *trace.Event) {
	l.Listener.Event(e)
	l.comparer.outcome.Add(e)
}

// NewComparer prepares a comparison, whose result goes to the console.
func NewComparer(console *view.Console, options Options) (*Comparer, error) {
	c := &Comparer{Session: newSession(silentConsole(console.Progress)), shown: console.Printer, outcome: &report.Outcome{}}
	c.skips = func(skipped *command.Command) bool { return skipped.Checks }
	around := c.surroundings()
	around.Listener = comparingListener{around.Listener, c}
	options.Strict = false // with the checks skipped, nothing could release a write
	var err error
	c.model, err = c.startModel(options, around)
	return c, err
}

// Compare runs a script under each variant, on one clock, and shows the calls
// side by side from the first difference.
func (c *Comparer) Compare(ctx context.Context, output view.Options, path string, variants []Variant) (differ bool, _ error) {
	settings := c.model.InitialSettings()
	settings.StopClock()
	var outcomes []*report.Outcome
	var failure error
	for _, variant := range variants {
		c.outcome = &report.Outcome{Value: variant.Value, Release: variant.release()}
		outcomes = append(outcomes, c.outcome)
		err := c.runVariant(ctx, settings, variant, path)
		if errors.As(err, new(*Error)) && !errors.Is(err, ErrInterrupted) {
			failure = err
			c.outcome.Failure = ErrorLines(err)[0].String()
		} else if err != nil && !errors.Is(err, ErrQuit) {
			return false, err
		}
	}
	result, differ := report.Compare(variants[0].Key, outcomes)
	if !differ && failure != nil { // they all fail alike, so it is the script that is wrong
		return false, failure
	}
	return differ, c.shown.Print(ctx, output, result...)
}

// runVariant passes over the script's own choice of what is compared, and of the clock.
func (c *Comparer) runVariant(ctx context.Context, settings Settings, variant Variant, path string) error {
	err := settings.Set(variant.Key, variant.Value)
	if err == nil {
		err = c.model.RestartToCompare(variant.Key+" "+variant.Value, settings, variant.Key, target.ClockKey)
	}
	if err != nil {
		return &InputError{Err: err}
	}
	c.Rehearse(nil)
	return c.RunFile(ctx, path, false)
}
