package remote

import (
	"bytes"
	"encoding/json"
	"errors"
	"net"
	"slices"
	"sync"
)

const (
	// maxBacklog bounds what the host holds for a client that reads slowly.
	maxBacklog = 256 << 20
	pieceSize  = 32 << 10
)

var errTooSlow = errors.New("the output was cut: the program holds 256 MB at most for a client that reads slowly")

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
	if o.backlog+len(r.Data) > maxBacklog {
		o.fail(errTooSlow)
		r = reply{Op: opBye, Text: errTooSlow.Error()}
	}
	if !o.closed {
		o.backlog += len(r.Data)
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
	batch, o.queue = o.queue, nil
	return batch, o.closed
}

func (o *outbox) sent(r reply) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.backlog -= len(r.Data)
}

// deliver waits for a client for as long as it is heard from: see [peer.read].
func (o *outbox) deliver() {
	defer o.conn.Close()
	encoder := json.NewEncoder(o.conn)
	for range o.wake {
		batch, closed := o.take()
		for i, r := range batch {
			if err := encoder.Encode(r); err != nil {
				o.fail(err)
				return
			}
			o.sent(r)
			batch[i] = reply{}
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
