package remote

import (
	"errors"
	"syscall"
)

// makePrivate sets the mode before the socket has a name, so that there is no
// moment in which others could open it, whatever the umask.
func makePrivate(_, _ string, conn syscall.RawConn) error {
	var chmodErr error
	err := conn.Control(func(fd uintptr) { chmodErr = syscall.Fchmod(int(fd), 0o600) })
	return errors.Join(err, chmodErr)
}
