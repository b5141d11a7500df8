package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/topology"
)

// The server's codes for its errors.
const (
	codeBadValue              = 2
	codeFailedToParse         = 9
	codeUnauthorized          = 13
	codeJavaScriptFailed      = 139
	codeInvalidOperator       = 168
	codeNotWritablePrimary    = 10107
	codeNotPrimaryOrSecondary = 13436
	codeInvalidRegex          = 51091
)

// ErrNotPermitted is returned for what the roles of a user who has logged in do not allow.
var ErrNotPermitted = errors.New("has no role that allows it")

// isAnswer reports whether an error is the server's own refusal of a command.
func isAnswer(err error) bool {
	var answer mongo.CommandError
	return errors.As(err, &answer) && answer.Code != 0 && !mongo.IsTimeout(err) && !mongo.IsNetworkError(err)
}

// isRefusedLogin goes by the text, as the driver has no type for it. Only the making of a
// connection logs in, so a stored text that another error quotes is not taken for one.
func isRefusedLogin(err error) bool {
	return errors.As(err, new(topology.ConnectionError)) && strings.Contains(err.Error(), "auth error")
}

func hasCode(err error, code int) bool {
	var answer mongo.ServerError
	return errors.As(err, &answer) && answer.HasErrorCode(code)
}

// explain words the failure of a request: its cause, and what to do about it.
func (s *Server) explain(ctx context.Context, err error) error {
	if errors.Is(err, ErrConflict) || errors.Is(err, mongo.ErrNoDocuments) || errors.Is(err, errBadFilter) {
		return err
	}
	if reason := s.unsuitable(); reason != "" {
		return s.errorf("%s", reason)
	}
	var stalled stall
	isStall, foundNoHost := errors.As(err, &stalled), errors.Is(err, errNoHost) || errors.As(err, new(topology.ServerSelectionError))
	if foundNoHost || isStall {
		if reason := s.unreachable(ctx); reason != "" {
			return s.errorf("%s", reason)
		}
	}
	switch {
	case isStall && stalled.serverAnswers:
		return fmt.Errorf("the connection to MongoDB at %v is stuck, although the server answers on a new one: %w; try again", s, stalled)
	case isStall:
		return s.errorf("does not answer: %w, so the server or the network has stopped; timeoutMS in the URI sets another limit", stalled)
	case mongo.IsTimeout(err) && limitOf(s.settings.Timeout) > 0:
		return fmt.Errorf("the request to MongoDB at %v took longer than the URI's timeoutMS=%d", s, s.settings.Timeout.Milliseconds())
	case foundNoHost || mongo.IsTimeout(err):
		return s.errorf("%s", noAnswer)
	case mongo.IsNetworkError(err):
		return s.errorf("does not answer: the connection was lost")
	case s.settings.Auth != nil && isRefusedLogin(err):
		return s.errorf("%s", s.refusedLogin(ctx))
	case hasCode(err, codeUnauthorized) && s.settings.Auth == nil:
		return s.errorf("needs a user and a password, as in %s", uriForm)
	case hasCode(err, codeUnauthorized):
		return s.errorf("refused the request: the user %s %w in this database", s.settings.Auth.Username, ErrNotPermitted)
	case hasCode(err, codeNotWritablePrimary) || hasCode(err, codeNotPrimaryOrSecondary):
		return s.errorf("is not the primary of its replica set; name the primary in the URI, or drop directConnection")
	}
	return fmt.Errorf("MongoDB at %v: %w", s, err)
}

// errorf makes a sentence about the server.
func (s *Server) errorf(format string, args ...any) error {
	return fmt.Errorf("MongoDB at %v %w", s, fmt.Errorf(format, args...))
}

// refusedLogin tells a wrong authSource from a wrong password, as far as the server lets it.
func (s *Server) refusedLogin(ctx context.Context) string {
	user, source := s.settings.Auth.Username, s.settings.Auth.AuthSource
	homes := s.homesOf(ctx, user, []string{source, "admin", s.NamedDatabase(), stockDatabase, DefaultDatabase})
	switch {
	case slices.Contains(homes, source):
		return fmt.Sprintf("refused the password of the user %s of the database %s", user, source)
	case len(homes) > 0:
		return fmt.Sprintf("has the user %s in the database %s, and the URI logs in to %s; put authSource=%[2]s among its options, after the ?", user, homes[0], source)
	}
	return fmt.Sprintf("refused the user name or password; if both are right, the user %s is not of the database %s, and the URI needs ?authSource=ITS_DATABASE", user, source)
}

// homesOf picks the databases that have a user of that name. It sends no password: the
// greeting that starts every login names the user, and its reply says how that user can log in.
func (s *Server) homesOf(ctx context.Context, user string, databases []string) (homes []string) {
	client, err := dial(s.answeringHost(), &options.ClientOptions{TLSConfig: s.settings.TLSConfig})
	if err != nil {
		return nil
	}
	defer disconnect(client)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, database := range slices.DeleteFunc(databases, func(name string) bool { return name == "" }) {
		var reply struct {
			Mechanisms []string `bson:"saslSupportedMechs"`
		}
		greeting := bson.D{{Key: "isMaster", Value: 1}, {Key: "saslSupportedMechs", Value: database + "." + user}}
		if client.Database("admin").RunCommand(ctx, greeting).Decode(&reply) == nil && len(reply.Mechanisms) > 0 {
			homes = append(homes, database)
		}
	}
	return homes
}

// answeringHost is one that holds data and has replied, or else the URI's first.
func (s *Server) answeringHost() string {
	for host, check := range s.link.lastChecks() {
		if check.failure == nil && check.reply.Kind != "RSArbiter" {
			return host
		}
	}
	return s.settings.Hosts[0]
}
