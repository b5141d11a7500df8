//go:build !linux

package remote

import "syscall"

// makePrivate can do nothing here: the mode is set once the socket has a name.
func makePrivate(_, _ string, _ syscall.RawConn) error { return nil }
