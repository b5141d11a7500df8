//go:build !windows

package view

import "syscall"

var closedPipeErrors = []error{syscall.EPIPE}
