// Package paths has the rules for paths that package filepath leaves out. On Windows a path
// need not be either absolute or relative: \saves has no drive, and C:saves has no root.
package paths

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// IsRelative reports whether a path has neither a drive nor a root.
func IsRelative(path string) bool { return filepath.VolumeName(path) == "" && !isRooted(path) }

func isRooted(path string) bool { return path != "" && os.IsPathSeparator(path[0]) }

// From gives the file that a path would name if folder were the working folder.
func From(folder, path string) string {
	drive := filepath.VolumeName(path)
	switch {
	case filepath.IsAbs(path):
		return path
	case isRooted(path):
		return filepath.Clean(filepath.VolumeName(folder) + path)
	case drive == "" || strings.EqualFold(drive, driveOf(folder)):
		return filepath.Join(folder, path[len(drive):])
	}
	return path // another drive has a working folder of its own
}

// driveOf is empty if the folder has none and the working folder is not known.
func driveOf(folder string) string {
	absolute, _ := filepath.Abs(folder)
	return filepath.VolumeName(absolute)
}

// Key is the same for two spellings of a path, which on Windows may differ in their separators
// and their letter case. It does not look at the disk, so the file need not exist.
func Key(path string) string {
	if runtime.GOOS == "windows" {
		path = strings.ToUpper(path)
	}
	return filepath.Clean(path)
}

// Name is the last element of a path. On Windows it has the letter case of the file, if that exists.
func Name(path string) string {
	name := filepath.Base(path)
	if onDisk, err := filepath.EvalSymlinks(path); err == nil && Key(filepath.Base(onDisk)) == Key(name) {
		return filepath.Base(onDisk)
	}
	return name
}

// Respelled gives a name the start that was typed, if the system takes the two for the same.
func Respelled(name, typed string) string {
	if runtime.GOOS == "windows" && len(name) >= len(typed) && strings.EqualFold(name[:len(typed)], typed) {
		return typed + name[len(typed):]
	}
	return name
}

// Advice ends the message for a path that leads nowhere, if the shell is the likely cause.
func Advice(path string) string {
	switch {
	case strings.HasSuffix(path, `"`):
		return `; a backslash before a closing quote keeps that quote in the name, so leave it out`
	case strings.ContainsAny(filepath.Base(path), "*?"):
		return "; wildcards are not expanded, so name one file, or the folder of a dump"
	}
	return ""
}
