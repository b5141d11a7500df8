package prompt

import (
	"io"
	"sync/atomic"

	"github.com/chzyer/readline"
)

// A keyboard hands readline one byte at a time, so that the last one is known.
// Readline reports the end of input for Delete and Ctrl-Space too.
type keyboard struct {
	in        io.Reader
	beforeKey func()
	ended     atomic.Bool // by Ctrl-D, or for real
}

func (k *keyboard) Read(b []byte) (n int, err error) {
	k.beforeKey()
	for len(b) > 0 {
		n, err = k.in.Read(b[:1])
		if n == 0 || b[0] != 0 {
			break
		}
	}
	k.ended.Store(err != nil || n == 1 && b[0] == readline.CharDelete)
	return n, err
}
