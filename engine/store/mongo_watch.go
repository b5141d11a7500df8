package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

const (
	// patience is how long a request may go without any sign of progress.
	patience = 5 * time.Second
	// askAfter is how long it is quiet before the server is asked whether it is at work.
	askAfter = time.Second
	// downAfter is how long hosts that refuse every connection are tried.
	downAfter = 2 * time.Second

	// What has been written may wait unseen in the buffers of the system or of a tunnel,
	// so an upload gets the time that it needs at one of these rates, in bytes a second.
	// The lower one is for a server that answers meanwhile; a full tunnel lets no question through.
	slowestUpload, slowestBlindUpload = 4 << 10, 64 << 10
	mostBuffered                      = 4 << 20
)

// request runs an exchange with the server for as long as it makes progress, and turns
// its failure into a message for users.
func (s *Server) request(ctx context.Context, exchange func(context.Context) error) error {
	s.link.forgetFailures()
	watched, stop := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { stop((&watch{server: s}).run(watched)) })
	err := exchange(watched)
	stop(nil)
	watching.Wait()

	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, context.Canceled):
		err = context.Cause(watched)
	}
	return s.explain(ctx, err)
}

// errNoHost is the verdict on a request for which no host could be reached.
var errNoHost = errors.New("no host can be reached")

// A stall is the verdict on a request that has stopped moving.
type stall struct {
	quiet time.Duration
	// serverAnswers says that another connection to the server works.
	serverAnswers bool
}

func (s stall) Error() string {
	return fmt.Sprintf("nothing has moved for %v", s.quiet.Truncate(time.Second))
}

// A watch follows one request. Progress is bytes on the link or, since a long
// query moves none, the server's word that it is at work on it.
type watch struct {
	server *Server
	// asker is the connection for that question. It is made on first need.
	asker *mongo.Client
}

// run returns its verdict, or nil once the context has ended.
func (w *watch) run(ctx context.Context) error {
	defer w.close()
	s, began := w.server, time.Now()
	traffic, progressed := s.Traffic(), began
	for pause(ctx, 100*time.Millisecond) {
		command, state := s.link.running.Load(), unanswered
		if command == nil && s.settings.ServerSelectionTimeout == nil && time.Since(began) > downAfter && s.link.allFailed(len(s.settings.Hosts)) {
			return errNoHost
		}
		if s.settings.Timeout != nil { // the driver enforces timeoutMS, which is then the only limit
			continue
		}
		if command != nil && traffic == s.Traffic() && time.Since(progressed) > askAfter {
			state = w.ask(ctx, command)
		}
		if now := s.Traffic(); now != traffic || state == atWork {
			traffic, progressed = now, time.Now()
		}
		if quiet := time.Since(progressed); quiet > w.allowance(command, state) {
			return stall{quiet, state == idle}
		}
		if state == idle {
			pause(ctx, askAfter)
		}
	}
	return nil
}

// pause reports whether the context has outlasted it.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}

// allowance is how long nothing need move. Command is nil while a connection is being made.
func (w *watch) allowance(command *sentCommand, state serverState) time.Duration {
	if command == nil {
		return max(patience, limitOf(w.server.settings.ServerSelectionTimeout), limitOf(w.server.settings.ConnectTimeout))
	}
	rate := slowestBlindUpload
	if state == idle {
		rate = slowestUpload
	}
	return patience + time.Duration(min(command.size, mostBuffered)/rate)*time.Second
}

// limitOf is 0 for a limit that the URI does not set.
func limitOf(setting *time.Duration) time.Duration {
	if setting == nil {
		return 0
	}
	return *setting
}

// A serverState is what a server says of a command.
type serverState uint8

const (
	unanswered serverState = iota
	idle
	atWork
)

// ask finds out on a second connection whether the host is running the command. Users
// need no privilege to see their own operations.
func (w *watch) ask(ctx context.Context, command *sentCommand) serverState {
	if w.asker == nil {
		own := w.server.settings
		asker, err := dial(command.host, &options.ClientOptions{Auth: own.Auth, TLSConfig: own.TLSConfig})
		if err != nil {
			return unanswered
		}
		w.asker = asker
	}
	ctx, cancel := context.WithTimeout(ctx, patience-askAfter)
	defer cancel()
	operations, err := w.asker.Database("admin").Aggregate(ctx, mongo.Pipeline{
		{{Key: "$currentOp", Value: bson.D{{Key: "localOps", Value: true}}}},
		{{Key: "$match", Value: bson.D{{Key: "connectionId", Value: command.connection}}}},
		{{Key: "$count", Value: "operations"}},
	})
	switch {
	case isAnswer(err): // it will not say, but it is alive
		return atWork
	case err != nil:
		return unanswered
	case operations.RemainingBatchLength() == 0:
		return idle
	}
	return atWork
}

func (w *watch) close() {
	if w.asker != nil {
		disconnect(w.asker)
	}
}
