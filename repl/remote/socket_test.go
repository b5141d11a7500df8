package remote

import (
	"errors"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etctl/etctl/repl/view"
)

// This uses TCP, which has the same code and which Wine has too.
func TestADeadSocketIsKnownByItsCode(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	if err := listener.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := net.Dial("tcp", listener.Addr().String()); !errors.Is(err, errRefused) {
		t.Errorf("dialling gives %v", err)
	}
}

func TestAMissingSocketIsNotADeadOne(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"refused.sock", filepath.Join("none", "game.sock")} {
		if _, err := Dial(path, &view.Console{}); err == nil || !strings.Contains(err.Error(), "there is no such socket") {
			t.Errorf("%s gives %v", path, err)
		}
	}
}
