//go:build !windows

package cmd

import "os"

// enableEscapes reports whether a terminal shows colour.
func enableEscapes(*os.File) bool { return true }
