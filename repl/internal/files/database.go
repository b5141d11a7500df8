package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/etctl/etctl/engine/store"
)

// URIVariable names the environment variable that holds the URI of a database.
const URIVariable = "ETCTL_MONGO_URI"

// A Database is a session's connection to MongoDB, which is made on first need.
type Database struct {
	// Documents is where trees are saved and restored.
	Documents Documents
	connected *store.Database
}

// Documents keeps one document for each Id of each collection.
type Documents interface {
	// Name tells the database from others.
	Name(ctx context.Context) (string, error)
	Load(ctx context.Context, at Address) ([]byte, error)
	// Save replaces only that version, unless force is set, and then makes it the new one.
	Save(ctx context.Context, at Address, doc []byte, version *store.Version, force bool) error
}

// An Address is the place of a document.
type Address struct {
	Collection string
	ID         int64
}

// NewDatabase is not connected yet.
func NewDatabase() *Database {
	d := &Database{}
	d.Documents = server{d}
	return d
}

// Rehearse saves only to memory from now on. What has been saved there is read first, and then the server.
func (d *Database) Rehearse() { d.Documents = &rehearsal{server{d}, map[Address][]byte{}} }

// Connect replaces the connection. Without a URI it takes that of [URIVariable].
func (d *Database) Connect(ctx context.Context, uri string) (*store.Database, error) {
	uri = cmp.Or(uri, os.Getenv(URIVariable))
	if uri == "" {
		return nil, errors.New("no database is connected; use db connect URI, or set " + URIVariable)
	}
	connected, err := store.Connect(ctx, uri)
	if err != nil {
		return nil, err
	}
	d.Close()
	d.connected = connected
	return connected, nil
}

// Connected returns the connection, which it makes if there is none.
func (d *Database) Connected(ctx context.Context) (*store.Database, error) {
	if d.connected != nil {
		return d.connected, nil
	}
	return d.Connect(ctx, "")
}

// Close ends the connection, if there is one.
func (d *Database) Close() {
	if d.connected != nil {
		d.connected.Close()
		d.connected = nil
	}
}

// server keeps documents in MongoDB.
type server struct{ database *Database }

func (s server) Name(ctx context.Context) (string, error) {
	connected, err := s.database.Connected(ctx)
	if err != nil {
		return "", err
	}
	return connected.String(), nil
}

func (s server) Load(ctx context.Context, at Address) ([]byte, error) {
	connected, err := s.database.Connected(ctx)
	if err != nil {
		return nil, err
	}
	return connected.Load(ctx, at.Collection, at.ID)
}

func (s server) Save(ctx context.Context, at Address, doc []byte, version *store.Version, force bool) error {
	connected, err := s.database.Connected(ctx)
	if err != nil {
		return err
	}
	if force {
		return connected.Overwrite(ctx, at.Collection, at.ID, doc, version)
	}
	return connected.Save(ctx, at.Collection, at.ID, doc, version)
}

// A rehearsal keeps what is saved in memory.
type rehearsal struct {
	server server
	saved  map[Address][]byte
}

func (*rehearsal) Name(context.Context) (string, error) { return "memory", nil }

func (r *rehearsal) Load(ctx context.Context, at Address) ([]byte, error) {
	if doc, found := r.saved[at]; found {
		return doc, nil
	}
	return r.server.Load(ctx, at)
}

func (r *rehearsal) Save(_ context.Context, at Address, doc []byte, version *store.Version, _ bool) error {
	r.saved[at] = doc
	*version = *store.VersionOf(doc)
	return nil
}

func (a Address) String() string { return fmt.Sprintf("document %d in %s", a.ID, a.Collection) }
