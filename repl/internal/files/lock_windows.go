package files

import (
	"errors"
	"math"
	"os"

	"golang.org/x/sys/windows"
)

// tryLock claims a file until it is closed, and reports false if somebody else has. A disk without locks refuses nobody.
func tryLock(file *os.File) bool {
	// Locked bytes cannot be read, so this locks one that lies far past the end.
	where := windows.Overlapped{OffsetHigh: math.MaxInt32}
	err := windows.LockFileEx(windows.Handle(file.Fd()), windows.LOCKFILE_EXCLUSIVE_LOCK|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &where)
	return !errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}
