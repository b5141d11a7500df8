// Package scripts holds the demos: commented command files, each of which
// checks its point with expect, so that they are tests of the product too.
package scripts

import (
	"embed"
	"io/fs"
	"strings"
)

// Files holds the demos and their modules.
//
//go:embed *.et *.star
var Files embed.FS

// Tour is the demo for a first visit.
const Tour = "tour"

// A Demo is a command file. Its title is its first comment.
type Demo struct{ Name, Title string }

// Demos lists the demos by name.
func Demos() (all []Demo) {
	paths, _ := fs.Glob(Files, "*.et") // the pattern is valid
	for _, path := range paths {
		text, _ := Files.ReadFile(path) // it is embedded
		first, _, _ := strings.Cut(string(text), "\n")
		all = append(all, Demo{strings.TrimSuffix(path, ".et"), strings.Trim(first, "# .\r")})
	}
	return all
}
