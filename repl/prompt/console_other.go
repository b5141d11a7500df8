//go:build !windows

package prompt

import (
	"io"
	"os"
)

// typedKeys reads the keyboard.
func typedKeys() io.Reader { return os.Stdin }
