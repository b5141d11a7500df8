package store

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"
)

const (
	// DefaultDatabase is the one to use if a URI names none, and the server has it or has no other.
	DefaultDatabase = "ET"
	// stockDatabase is the one that ET's own configuration names for its first zone.
	stockDatabase = "ET1"
)

// A Server is a connection to MongoDB, for one request at a time. No error of it, or of
// its databases, holds a password.
type Server struct {
	client   *mongo.Client
	settings *options.ClientOptions
	address  uri
	link     *link
}

// Connect makes sure that the server of a URI answers, and accepts its user.
func Connect(ctx context.Context, text string) (*Server, error) {
	address, err := parseURI(text)
	if err != nil {
		return nil, err
	}
	s := &Server{address: address, settings: clientSettings(text), link: &link{}}
	s.client, err = mongo.Connect(options.Client().SetServerSelectionTimeout(patience), s.settings, s.link.settings())
	if err != nil { // which may quote any part of the URI
		return nil, address.fault()
	}
	if err := s.request(ctx, func(ctx context.Context) error { return s.client.Ping(ctx, nil) }); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func clientSettings(text string) *options.ClientOptions {
	settings := options.Client().ApplyURI(text)
	if !settings.WriteConcern.Acknowledged() { // with w=0, nothing would say whether a save was made
		settings.SetWriteConcern(writeconcern.W1())
	}
	// Regular heartbeats would pass for the progress of a request, and one that is late on
	// a busy link would abort it. The driver still checks a server whenever it needs one.
	settings.SetServerMonitoringMode(options.ServerMonitoringModePoll)
	if settings.HeartbeatInterval == nil && !limitsStaleness(settings) {
		settings.SetHeartbeatInterval(24 * time.Hour)
	}
	return settings
}

// limitsStaleness reports whether the URI has maxStalenessSeconds, which needs heartbeats.
func limitsStaleness(settings *options.ClientOptions) bool {
	if settings.ReadPreference == nil {
		return false
	}
	_, limited := settings.ReadPreference.MaxStaleness()
	return limited
}

// String lists the hosts of its URI.
func (s *Server) String() string { return strings.Join(s.settings.Hosts, ",") }

// Close ends the connection.
func (s *Server) Close() { disconnect(s.client) }

func disconnect(client *mongo.Client) {
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	_ = client.Disconnect(ctx) // nothing is left to lose
}

// Traffic counts the bytes sent and received so far. Any goroutine may call it.
func (s *Server) Traffic() int64 { return s.link.traffic.Load() }

// NamedDatabase is the database in the URI's path, or "" if it has none.
func (s *Server) NamedDatabase() string { return s.address.database() }

// Databases lists, in order, the databases that the user may see, without MongoDB's own.
func (s *Server) Databases(ctx context.Context) (names []string, err error) {
	err = s.request(ctx, func(ctx context.Context) (err error) {
		names, err = s.client.ListDatabaseNames(ctx, bson.D{}, options.ListDatabases().SetAuthorizedDatabases(true))
		return err
	})
	slices.Sort(names)
	return slices.DeleteFunc(names, isServerDatabase), err
}

// isServerDatabase reports whether a database is one of MongoDB's own.
func isServerDatabase(name string) bool {
	return name == "admin" || name == "config" || name == "local"
}

// Database opens one, which need not exist yet.
func (s *Server) Database(name string) (*Database, error) {
	const forbidden, longest = "/\\. \"$\x00", 63
	if name == "" || len(name) > longest || strings.ContainsAny(name, forbidden) {
		return nil, fmt.Errorf(`the name of a database has 1 to %d bytes, and no space or /\."$`, longest)
	}
	return &Database{s, s.client.Database(name)}, nil
}

// dial makes a second client, for questions to one host. It does not log in unless
// the settings say so, and its traffic is not counted.
func dial(host string, settings *options.ClientOptions) (*mongo.Client, error) {
	return mongo.Connect(settings.SetHosts([]string{host}).SetDirect(true).SetServerMonitoringMode(options.ServerMonitoringModePoll))
}
