package remote

import (
	"context"
	"errors"
	"net"
	"slices"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/repl"
	"github.com/etctl/etctl/repl/view"
)

// A Server lets etctl attach to a world. Commands run on the goroutine of
// [engine.World.Run], and no client can block that goroutine by what it does or
// fails to do on its connection.
type Server struct {
	world    *engine.World
	listener net.Listener
	ctx      context.Context
	cancel   context.CancelCauseFunc

	// These belong to the world's goroutine.
	guest *repl.Guest
	peers []*peer
}

var errClosed = errors.New("the program has closed its socket")

// Listen serves a Unix socket at path until [Server.Close]. It replaces the
// socket of a program that has died, and never a live one. With nobody
// attached, the world is not observed and runs at full speed.
func Listen(w *engine.World, path string) (*Server, error) {
	if w == nil {
		return nil, errors.New("the world is nil")
	}
	listener, err := listen(path)
	if err != nil {
		return nil, err
	}
	s := &Server{world: w, listener: listener}
	s.ctx, s.cancel = context.WithCancelCause(context.Background())
	go s.accept()
	return s, nil
}

// Close removes the socket and lets every client go.
func (s *Server) Close() error {
	s.cancel(errClosed)
	return s.listener.Close()
}

func (s *Server) accept() {
	for owner := 1; s.ctx.Err() == nil; owner++ {
		conn, err := s.listener.Accept()
		if err != nil {
			time.Sleep(10 * time.Millisecond) // out of descriptors, or closed
			continue
		}
		go newPeer(s, conn, owner).serve()
	}
}

func (s *Server) join(p *peer) {
	if s.guest == nil {
		out, err := broadcast{s, opOut}, broadcast{s, opErr}
		s.guest = repl.NewGuest(s.world, &view.Printer{Out: out, Err: err, WidthOut: out.width, WidthErr: err.width})
	}
	s.peers = append(s.peers, p)
	s.guest.Join(p.console)
	s.world.Tools().SetDriver(driver{s})
}

func (s *Server) leave(p *peer) {
	if !slices.Contains(s.peers, p) {
		return
	}
	s.peers = slices.DeleteFunc(s.peers, func(other *peer) bool { return other == p })
	s.guest.Leave(p.console)
	if len(s.peers) == 0 {
		s.world.Tools().SetDriver(nil)
	}
	s.announce()
	p.markLeft()
}

// announce tells the clients that the loop has stopped or restarted.
func (s *Server) announce() {
	for _, p := range s.peers {
		if s.guest.Held() != p.sawHeld {
			p.sendPrompt()
		}
		if p.waiting != nil && s.guest.Held() {
			close(p.waiting)
			p.waiting = nil
		}
	}
}

type broadcast struct {
	server *Server
	op     op
}

func (b broadcast) Write(data []byte) (int, error) {
	for _, p := range b.server.peers {
		_, _ = stream{p.outbox, b.op}.Write(data) // a client that cannot keep up is dropped
	}
	return len(data), nil
}

// width is that of the narrowest client, and so is 0 if any of them is not a terminal.
func (b broadcast) width() (narrowest int) {
	for i, p := range b.server.peers {
		width := int(p.widthOut.Load())
		if b.op == opErr {
			width = int(p.widthErr.Load())
		}
		if i == 0 || width < narrowest {
			narrowest = width
		}
	}
	return narrowest
}

// A driver runs the loop's ticks while someone is attached.
type driver struct{ *Server }

func (d driver) Tick() {
	d.guest.Tick()
	d.announce()
}

func (d driver) Stop() {
	for _, p := range slices.Clone(d.peers) {
		p.cancel(errors.New("the program has stopped its loop"))
		d.leave(p)
	}
}
