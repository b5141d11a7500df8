package remote

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/etctl/etctl/repl"
	"github.com/etctl/etctl/repl/view"
)

const maxRequest = 8 << 20

// A peer is the host's end of one client.
type peer struct {
	server  *Server
	conn    net.Conn
	console *view.Console
	outbox  *outbox
	// widthOut and widthErr are those of the client's terminals, or 0.
	widthOut, widthErr atomic.Int64
	// ctx ends when the client is to go, with the reason as its cause.
	ctx    context.Context
	cancel context.CancelCauseFunc
	// present ends when the world's goroutine has let it go.
	present  context.Context
	markLeft context.CancelFunc

	// These belong to the world's goroutine.
	joined, sawHeld bool
	waiting         chan struct{}
}

// A job is a request with the context that an interrupt ends.
type job struct {
	request
	ctx context.Context
}

func newPeer(s *Server, conn net.Conn, owner int) *peer {
	p := &peer{server: s, conn: conn}
	p.ctx, p.cancel = context.WithCancelCause(s.ctx)
	p.present, p.markLeft = context.WithCancel(context.Background())
	p.outbox = newOutbox(conn, p.cancel)
	printer := &view.Printer{
		Out: stream{p.outbox, opOut}, WidthOut: func() int { return int(p.widthOut.Load()) },
		Err: stream{p.outbox, opErr}, WidthErr: func() int { return int(p.widthErr.Load()) },
	}
	p.console = &view.Console{Printer: printer, Limit: view.DefaultLimit, Owner: owner}
	return p
}

func (p *peer) serve() {
	jobs := make(chan job, 1)
	go func() { p.cancel(p.read(jobs)) }()
	for p.ctx.Err() == nil {
		select {
		case j := <-jobs:
			p.outbox.send(p.handle(j))
		case <-p.ctx.Done():
		}
	}
	p.outbox.send(reply{Op: opBye, Text: context.Cause(p.ctx).Error()})
	if p.joined {
		_ = p.server.world.Tools().Control(p.present, func() { p.server.leave(p) }) // or the loop's end has done it
	}
	p.markLeft()
}

// expectMessage gives the client a few seconds to be heard from. Writes to it may
// wait a little longer, so that it can still be told why it was dropped.
func (p *peer) expectMessage() error {
	now := time.Now()
	return errors.Join(p.conn.SetReadDeadline(now.Add(silence)), p.conn.SetWriteDeadline(now.Add(2*silence)))
}

// read returns why the client must go.
func (p *peer) read(jobs chan<- job) error {
	lines := bufio.NewScanner(p.conn)
	lines.Buffer(nil, maxRequest)
	interrupt := context.CancelFunc(func() {})
	defer func() { interrupt() }()
	for first := true; p.expectMessage() == nil && lines.Scan(); first = false {
		var r request
		if err := json.Unmarshal(lines.Bytes(), &r); err != nil || first != (r.Op == opHello) || int(r.Format) >= len(view.FormatNames()) {
			return errors.New("the program got a message that is not etctl's")
		}
		p.widthOut.Store(int64(r.WidthOut))
		p.widthErr.Store(int64(r.WidthErr))
		switch {
		case first && r.Version != version:
			return fmt.Errorf("the program speaks version %d of attach, and this etctl version %d; use the etctl that it was built with", version, r.Version)
		case r.Op == opPing:
		case r.Op == opInterrupt:
			interrupt()
		case len(jobs) > 0:
			return errors.New("the program got a command before it had answered the last")
		default:
			ctx, cancel := context.WithCancel(p.ctx)
			jobs <- job{r, ctx}
			interrupt()
			interrupt = cancel
		}
	}
	if errors.Is(lines.Err(), os.ErrDeadlineExceeded) {
		return errors.New("the program heard nothing from this client for some seconds, and went on without it")
	}
	return cmp.Or(lines.Err(), net.ErrClosed)
}

func (p *peer) handle(j job) reply {
	s, done := p.server, reply{Op: opDone}
	var wait chan struct{}
	line := repl.Line{Text: j.Text, At: j.At, Folder: j.Folder}
	err := s.world.Tools().Control(j.ctx, func() {
		if j.Op == opHello {
			p.console.Format, p.console.Quiet = j.Format, j.Quiet
			p.console.Printer.ColourOut, p.console.Printer.ColourErr = j.ColourOut, j.ColourErr
			p.joined = true
			s.join(p)
		}
		switch {
		case !p.joined || p.present.Err() != nil:
			return
		case j.Op == opComplete:
			done.Stem, done.Candidates = s.guest.Complete(line)
		case j.Op == opRun:
			waits, err := s.guest.Execute(j.ctx, p.console, line)
			done.describe(err)
			if waits {
				wait = make(chan struct{})
			}
		}
		p.waiting = wait
		if j.Op != opComplete {
			p.sendPrompt()
		}
		s.announce()
	})
	if wait != nil {
		select {
		case <-wait:
		case <-j.ctx.Done():
			err = j.ctx.Err()
		}
	}
	if err != nil {
		done.describe(repl.ErrInterrupted)
	}
	return done
}

// sendPrompt must run on the world's goroutine, so that the prompt which arrives
// last is the newest. An answer is sent later, when the world may have moved on.
func (p *peer) sendPrompt() {
	p.sawHeld = p.server.guest.Held()
	p.outbox.send(reply{Op: opPrompt, Prompt: p.server.guest.Prompt()})
}

func (r *reply) describe(err error) {
	if err == nil {
		return
	}
	r.Quit, r.Interrupted = errors.Is(err, repl.ErrQuit), errors.Is(err, repl.ErrInterrupted)
	var placed *repl.Error
	if errors.As(err, &placed) {
		r.At, err = placed.At, placed.Err
	}
	var lines []string
	for _, line := range repl.ErrorLines(err) {
		lines = append(lines, view.OneLine(line.String()))
	}
	r.Text = strings.TrimPrefix(strings.Join(lines, "\n"), "error: ")
}
