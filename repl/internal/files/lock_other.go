//go:build !windows

package files

import (
	"errors"
	"os"
	"syscall"
)

// tryLock claims a file until it is closed, and reports false if somebody else has. A disk without locks refuses nobody.
func tryLock(file *os.File) bool {
	err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	return !errors.Is(err, syscall.EWOULDBLOCK)
}
