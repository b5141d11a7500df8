//go:build linux

package cmd_test

import (
	"net"
	"sync/atomic"
	"testing"
	"time"
)

// serve hands each connection to a loopback port to handle, and returns the address.
func serve(t *testing.T, handle func(net.Conn)) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				handle(conn)
			}()
		}
	}()
	return listener.Addr().String()
}

// A proxy is a bad link to a test's server.
type proxy struct {
	// latency delays each piece that it passes on, either way.
	latency time.Duration
	// bytesPerSecond limits each connection, unless it is 0.
	bytesPerSecond int
	// opened counts its connections. The first lost of them pass nothing on any more.
	opened, lost atomic.Int64
	// refusing makes it close new connections at once.
	refusing atomic.Bool
}

// to starts it, and returns its address.
func (p *proxy) to(t *testing.T, server string) string {
	return serve(t, func(client net.Conn) {
		number := p.opened.Add(1)
		if p.refusing.Load() {
			return
		}
		upstream, err := net.Dial("tcp", server)
		if err != nil {
			return
		}
		go p.pass(number, client, upstream)
		p.pass(number, upstream, client)
	})
}

func (p *proxy) pass(number int64, from, to net.Conn) {
	defer to.Close()
	piece := make([]byte, 16<<10)
	for n, err := from.Read(piece); err == nil; n, err = from.Read(piece) {
		time.Sleep(p.latency)
		if p.bytesPerSecond > 0 {
			time.Sleep(time.Duration(n) * time.Second / time.Duration(p.bytesPerSecond))
		}
		if number > p.lost.Load() {
			_, _ = to.Write(piece[:n]) // the other direction notices a closed connection
		}
	}
}

// loseConnections silences those that are open, as a router does that has forgotten them.
func (p *proxy) loseConnections() { p.lost.Store(p.opened.Load()) }
