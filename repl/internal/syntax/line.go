package syntax

import (
	"errors"
	"strings"

	"github.com/etctl/etctl/engine/source"
)

// A Line is a command, and where it was given.
type Line struct {
	Text string
	At   source.Place
	// Folder is what its paths are relative to.
	Folder string
	// Final is set if nothing follows it, so that nothing depends on its running to its end.
	Final bool
}

// MaxLine is the length of the longest line, in bytes.
const MaxLine = 1 << 20

// ErrLongLine is the error of a line that is longer.
var ErrLongLine = errors.New("the line is longer than 1 MB")

// Brief is a command as a sentence about it may quote it.
func Brief(line string) string {
	const longest = 80
	line = strings.TrimSpace(line)
	if len(line) > longest {
		return strings.ToValidUTF8(line[:longest], "") + "…"
	}
	return line
}
