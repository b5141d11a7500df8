package remote

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"syscall"
)

// listen opens a socket that only its owner can use.
func listen(path string) (net.Listener, error) {
	if path == "" || path[0] == '@' || path[0] == 0 {
		return nil, fmt.Errorf("%q is not the path of a file, so it could not be kept private", path)
	}
	if err := removeLeftover(path); err != nil {
		return nil, err
	}
	config := net.ListenConfig{Control: makePrivate}
	listener, err := config.Listen(context.Background(), "unix", path)
	if errors.Is(err, syscall.EINVAL) {
		return nil, fmt.Errorf("%w; the path of a socket can have about 100 bytes", err)
	}
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// removeLeftover removes the socket of a program that has died, and nothing else.
func removeLeftover(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return nil //nolint:nilerr // listening will say what is wrong with the path
	}
	if info.Mode()&fs.ModeSocket == 0 {
		return fmt.Errorf("%s exists and is not a socket", path)
	}
	conn, err := net.DialTimeout("unix", path, silence)
	if errors.Is(err, errRefused) {
		return os.Remove(path)
	}
	if err == nil {
		_ = conn.Close()
	}
	return fmt.Errorf("%s is in use by a running program", path)
}
