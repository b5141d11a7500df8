package clock

import (
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Package windows has neither of these functions. They cannot fail since Windows XP.
var (
	kernel          = windows.NewLazySystemDLL("kernel32.dll")
	queryCounter    = kernel.NewProc("QueryPerformanceCounter")
	countsPerSecond = query(kernel.NewProc("QueryPerformanceFrequency"))
)

// query uses SyscallN because the function's own Call would allocate.
func query(function *windows.LazyProc) (result int64) {
	_, _, _ = syscall.SyscallN(function.Addr(), uintptr(unsafe.Pointer(&result)))
	return result
}

func read() time.Duration { return durationOf(query(queryCounter), countsPerSecond) }

// durationOf converts the whole seconds apart, as the plain product overflows within minutes.
func durationOf(count, perSecond int64) time.Duration {
	seconds, rest := count/perSecond, count%perSecond
	return time.Duration(seconds)*time.Second + time.Duration(rest)*time.Second/time.Duration(perSecond)
}
