package repl

import (
	"context"
	"errors"
	"io"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

// Settings configure the worlds of a model. The zero value is ET 6's order with the default limits.
type Settings = target.Settings

// Choices lists the values of a setting, if it has a fixed few.
func Choices(key string) []string { return target.Choices(key) }

// Options say how a session on a model runs. The zero value is ready to use.
type Options struct {
	Settings Settings
	// Strict holds back a write while there is a failure or hazard that no expect has claimed.
	Strict bool
	// TraceFile, if set, gets every event. It must not be one of the Inputs and,
	// without Force, may replace only an earlier trace.
	TraceFile string
	Inputs    []string
	Force     bool
	// Stdin, if set, is what restore reads under the name -.
	Stdin io.Reader
}

// NewSession starts a model with an empty world.
func NewSession(console *view.Console, options Options) (*Session, error) {
	s := newSession(console)
	_, err := s.startModel(options, s.surroundings())
	return s, err
}

// startModel gives the session its target.
func (s *Session) startModel(options Options, around target.Surroundings) (*target.Model, error) {
	s.writes.strict = options.Strict
	s.files.Stdin = options.Stdin
	if options.Strict || options.TraceFile != "" { // ending early is no success if the ticks were to be checked or traced
		s.earlyEnd = errors.New("the output was closed, so the run was ended early")
	}
	var file trace.Writer
	if options.TraceFile != "" {
		var err error
		if s.trace, err = s.files.CreateTrace(options.TraceFile, options.Force, options.Inputs); err != nil {
			return nil, err
		}
		file = s.trace
	}
	model, err := target.NewModel(around, options.Settings, file)
	s.target = model
	return model, err
}

// silentConsole shows nothing but progress, on a terminal that may be nil.
func silentConsole(terminal io.Writer) *view.Console {
	return &view.Console{Printer: &view.Printer{Out: io.Discard, Err: io.Discard}, Quiet: true, Progress: terminal}
}

// LoadTypes loads modules into a world in which no entity is ever created.
func LoadTypes(ctx context.Context, modules []string) (*engine.World, error) {
	s := newSession(silentConsole(nil))
	model, err := s.startModel(Options{}, s.surroundings())
	if err != nil {
		return nil, err
	}
	for _, path := range modules {
		if err := s.loadFile(ctx, path); err != nil {
			return nil, err
		}
	}
	return model.World(), nil
}
