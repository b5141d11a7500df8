package remote

import (
	"bytes"
	"encoding/json"
	"errors"
	"net"
	"slices"
	"sync"
	"time"
)

const (
	// maxBacklog bounds what the host holds for a client that reads slowly.
	maxBacklog = 512 << 20
	pieceSize  = 32 << 10
)

var errTooSlow = errors.New("the client did not keep up with the output")

// An outbox sends replies from a goroutine of its own, so that sending never blocks.
type outbox struct {
	conn net.Conn
	fail func(error)
	wake chan struct{}

	mutex   sync.Mutex
	queue   []reply
	backlog int
	closed  bool
}

func newOutbox(conn net.Conn, fail func(error)) *outbox {
	o := &outbox{conn: conn, fail: fail, wake: make(chan struct{}, 1)}
	go o.deliver()
	return o
}

// send reports whether the client is still being written to. An opBye ends the connection.
func (o *outbox) send(r reply) bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.backlog += len(r.Data); o.backlog > maxBacklog {
		o.fail(errTooSlow)
		o.queue, o.closed = nil, true
	}
	if !o.closed {
		o.queue, o.closed = append(o.queue, r), r.Op == opBye
	}
	select {
	case o.wake <- struct{}{}:
	default:
	}
	return !o.closed
}

func (o *outbox) take() (batch []reply, closed bool) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	batch, o.queue, o.backlog = o.queue, nil, 0
	return batch, o.closed
}

func (o *outbox) deliver() {
	defer o.conn.Close()
	encoder := json.NewEncoder(o.conn)
	for range o.wake {
		batch, closed := o.take()
		for _, r := range batch {
			if o.conn.SetWriteDeadline(time.Now().Add(silence)) != nil || encoder.Encode(r) != nil {
				o.fail(errTooSlow)
				return
			}
		}
		if closed {
			return
		}
	}
}

// A stream is standard output or standard error of a client.
type stream struct {
	outbox *outbox
	op     op
}

func (s stream) Write(data []byte) (int, error) {
	for piece := range slices.Chunk(data, pieceSize) {
		if !s.outbox.send(reply{Op: s.op, Data: bytes.Clone(piece)}) {
			return 0, errTooSlow
		}
	}
	return len(data), nil
}
