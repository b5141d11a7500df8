// Package probe starts an unmodified ET game under an embedded C# probe, and turns
// what the probe reports into events.
package probe

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/etctl/etctl/engine/trace"
)

// Options say which game to start, and how.
type Options struct {
	// Command is "dotnet App.dll", "dotnet exec App.dll", "App.dll", "App.exe" or
	// the bare apphost, followed by the game's arguments.
	Command []string
	// Dir is the game's working folder. If it is empty, ours is used.
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// StallAfter is how long a tick may take before it is reported.
	StallAfter time.Duration
	// Say, if set, is given remarks for the user, such as that the probe is being built.
	Say func(string)
}

// A Game is a running game. Its owner must call [Game.Follow].
type Game struct{}

// Start starts the game, after building the probe if this is its first use.
func Start(context.Context, Options) (*Game, error) {
	return nil, errors.New("the probe is not written yet")
}

// Follow hands over the game's events until it has ended and all are read. An event
// and its Detail may be reused once handle returns. It calls idle whenever it has caught up.
func (g *Game) Follow(handle func(*trace.Event), idle func()) {}

// Signal sends a signal to the game.
func (g *Game) Signal(os.Signal) error { return nil }

// Status is the game's exit status once Follow has returned, or 128+n if signal n ended it.
func (g *Game) Status() int { return 0 }
