// Package remote is both ends of etctl attach. A program that embeds the engine
// adds one line:
//
//	server, err := remote.Listen(world, "game.sock")
//
// and etctl attach game.sock then opens the prompt on it, for as long as
// [engine.World.Run] runs. Whoever can open the socket can run code in the
// program and read and write its files, so only its owner can.
package remote

import (
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/repl/view"
)

// version changes with any change to the messages that the other end could not ignore.
const version = 1

const (
	// heartbeat is how often a client says that it lives, and silence how long
	// either end waits for the other.
	heartbeat = 500 * time.Millisecond
	silence   = 3 * time.Second
)

// An op says what a message is. Each message is a line of JSON.
type op string

const (
	// From the client. Each of the first three is answered with opDone.
	opHello     op = "hello"
	opRun       op = "run"
	opComplete  op = "complete"
	opInterrupt op = "interrupt"
	opPing      op = "ping"
	// From the host, at any time.
	opOut    op = "out"
	opErr    op = "err"
	opPrompt op = "prompt"
	opDone   op = "done"
	opBye    op = "bye"
)

type request struct {
	Op op `json:"op"`

	Version   int         `json:"version,omitempty"`
	Format    view.Format `json:"format,omitempty"`
	Quiet     bool        `json:"quiet,omitempty"`
	ColourOut bool        `json:"colourOut,omitempty"`
	ColourErr bool        `json:"colourErr,omitempty"`
	// Every request has the widths of the client's terminals, so a resize is known by the next ping.
	WidthOut int `json:"widthOut,omitempty"`
	WidthErr int `json:"widthErr,omitempty"`

	Text   string        `json:"text,omitempty"`
	At     engine.Source `json:"at,omitzero"`
	Folder string        `json:"folder,omitempty"`
}

type reply struct {
	Op op `json:"op"`
	// Data is output, as bytes because a piece may end inside a character.
	Data []byte `json:"data,omitempty"`
	// Text is an error, or the reason for opBye.
	Text        string        `json:"text,omitempty"`
	At          engine.Source `json:"at,omitzero"`
	Quit        bool          `json:"quit,omitempty"`
	Interrupted bool          `json:"interrupted,omitempty"`

	Prompt     string   `json:"prompt,omitempty"`
	Stem       string   `json:"stem,omitempty"`
	Candidates []string `json:"candidates,omitempty"`
}
