package store

import (
	"context"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"go.mongodb.org/mongo-driver/v2/event"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// A link watches what the driver does on the network, which tells a slow request from
// one that is stuck, and shows why no server would do. The driver calls it from its own goroutines.
type link struct {
	traffic atomic.Int64
	// sent counts the commands so far.
	sent atomic.Int64
	// running is the command that awaits its answer, or nil.
	running atomic.Pointer[sentCommand]

	mutex  sync.Mutex
	checks map[string]hostCheck
}

// A sentCommand is a command on its way to a host, or at work there.
type sentCommand struct {
	host string
	// connection is the host's number for the connection, if it has given one.
	connection *int64
	size       int
}

// A hostCheck is the outcome of the driver's last greeting of a host: a failure, or else a reply.
type hostCheck struct {
	failure error
	reply   event.ServerDescription
}

// settings make a client report to the link.
func (l *link) settings() *options.ClientOptions {
	commands := &event.CommandMonitor{
		Started: func(_ context.Context, e *event.CommandStartedEvent) {
			l.sent.Add(1)
			l.running.Store(&sentCommand{hostOf(e.ConnectionID), e.ServerConnectionID, len(e.Command)})
		},
		Succeeded: func(context.Context, *event.CommandSucceededEvent) { l.running.Store(nil) },
		Failed:    func(context.Context, *event.CommandFailedEvent) { l.running.Store(nil) },
	}
	hosts := &event.ServerMonitor{
		ServerHeartbeatSucceeded: func(e *event.ServerHeartbeatSucceededEvent) { l.note(e.ConnectionID, hostCheck{reply: e.Reply}) },
		ServerHeartbeatFailed:    func(e *event.ServerHeartbeatFailedEvent) { l.note(e.ConnectionID, hostCheck{failure: e.Failure}) },
	}
	return options.Client().SetDialer(l).SetMonitor(commands).SetServerMonitor(hosts)
}

// hostOf takes the driver's name for a connection, such as localhost:27017[-3].
func hostOf(connection string) string {
	host, _, _ := strings.Cut(connection, "[-")
	return host
}

func (l *link) note(connection string, check hostCheck) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.checks == nil {
		l.checks = map[string]hostCheck{}
	}
	l.checks[hostOf(connection)] = check
}

// lastChecks gives the last check of each host that has had one.
func (l *link) lastChecks() map[string]hostCheck {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return maps.Clone(l.checks)
}

// forgetFailures lets each host that has failed be judged afresh.
func (l *link) forgetFailures() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	maps.DeleteFunc(l.checks, func(_ string, check hostCheck) bool { return check.failure != nil })
}

// allFailed reports whether at least so many hosts have been checked, and none has replied.
func (l *link) allFailed(hosts int) bool {
	checks := slices.Collect(maps.Values(l.lastChecks()))
	return len(checks) >= hosts && !slices.ContainsFunc(checks, func(check hostCheck) bool { return check.failure == nil })
}

// DialContext implements [options.ContextDialer].
func (l *link) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return countingConn{conn, &l.traffic}, nil
}

// A countingConn adds up the bytes that it moves, either way.
type countingConn struct {
	net.Conn
	traffic *atomic.Int64
}

func (c countingConn) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	c.traffic.Add(int64(n))
	return n, err
}

// Write goes piece by piece, so that a long upload is seen to move.
func (c countingConn) Write(b []byte) (written int, _ error) {
	for piece := range slices.Chunk(b, 16<<10) {
		n, err := c.Conn.Write(piece)
		c.traffic.Add(int64(n))
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}
