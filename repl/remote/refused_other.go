//go:build !windows

package remote

import "syscall"

// errRefused is the result of dialling a socket on which nothing listens.
const errRefused = syscall.ECONNREFUSED
