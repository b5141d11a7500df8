// Package scripts holds the demos: commented command files, each of which
// checks its point with expect, so that they are tests of the product too.
package scripts

import (
	"embed"
	"io/fs"
	"strings"
)

// Files holds the demos and their modules and recordings.
//
//go:embed *.et *.star *.jsonl.gz
var Files embed.FS

// Tour is the demo for a first visit.
const Tour = "tour"

// A Demo is a command file. Its title is its first comment.
type Demo struct{ Name, Title string }

// RecordingOf names the recording that a demo is about. One that has none runs on a model.
func RecordingOf(demo string) (path string, exists bool) {
	path = demo + ".jsonl.gz"
	_, err := fs.Stat(Files, path)
	return path, err == nil
}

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
