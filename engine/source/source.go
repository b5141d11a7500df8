// Package source names places in source files, such as where a system is defined.
package source

import (
	"strconv"
	"strings"
)

// A Place is a line of a file. Line counts from 1, and is 0 if it is not known.
type Place struct {
	File string
	Line int
}

// String gives "file:line", or only the file if the line is not known.
func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// Parse is the reverse of [Place.String]. Text without a line is all taken for the file.
func Parse(text string) Place {
	colon := strings.LastIndexByte(text, ':')
	line, err := strconv.Atoi(text[colon+1:])
	if colon < 0 || err != nil {
		return Place{File: text}
	}
	return Place{File: text[:colon], Line: line}
}
