package files

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine/store"
)

// Documents keeps one document for each Id of each collection.
type Documents interface {
	// Name tells the database from others.
	Name(ctx context.Context) (string, error)
	// Caution is [Choice.Caution].
	Caution() string
	// Collections is empty for a user who may not list them.
	Collections(ctx context.Context) ([]string, error)
	Load(ctx context.Context, at Address) ([]byte, error)
	// Save replaces only that version, unless force is set, and then makes it the new one.
	Save(ctx context.Context, at Address, doc []byte, version *store.Version, force bool) error
	// Preview says what Save would meet, and writes nothing.
	Preview(ctx context.Context, at Address, doc []byte, version *store.Version) (store.Preview, error)
}

// An Address is the place of a document.
type Address struct {
	Collection string
	ID         int64
}

func (a Address) String() string { return fmt.Sprintf("document %d in %s", a.ID, a.Collection) }

// server keeps documents in MongoDB.
type server struct{ database *Database }

func (s server) Name(ctx context.Context) (name string, err error) {
	err = s.database.With(ctx, func(db *store.Database) error {
		name = db.String()
		return nil
	})
	return name, err
}

func (s server) Caution() string { return s.database.choice.Caution() }

func (s server) Collections(ctx context.Context) (names []string, err error) {
	err = s.database.With(ctx, func(db *store.Database) (err error) {
		names, err = db.Collections(ctx)
		return err
	})
	if errors.Is(err, store.ErrNotPermitted) {
		return nil, nil
	}
	return names, err
}

func (s server) Load(ctx context.Context, at Address) (doc []byte, err error) {
	err = s.database.With(ctx, func(db *store.Database) (err error) {
		doc, err = db.Load(ctx, at.Collection, at.ID)
		return err
	})
	return doc, err
}

func (s server) Save(ctx context.Context, at Address, doc []byte, version *store.Version, force bool) error {
	return s.database.With(ctx, func(db *store.Database) error {
		if force {
			return db.Overwrite(ctx, at.Collection, at.ID, doc, version)
		}
		return db.Save(ctx, at.Collection, at.ID, doc, version)
	})
}

func (s server) Preview(ctx context.Context, at Address, doc []byte, version *store.Version) (preview store.Preview, err error) {
	err = s.database.With(ctx, func(db *store.Database) (err error) {
		preview, err = db.Preview(ctx, at.Collection, at.ID, doc, version)
		return err
	})
	return preview, err
}

// A rehearsal keeps what is saved in memory.
type rehearsal struct {
	server server
	saved  map[Address][]byte
}

func (*rehearsal) Name(context.Context) (string, error) { return "memory", nil }

func (*rehearsal) Caution() string { return "" }

func (r *rehearsal) Collections(ctx context.Context) ([]string, error) {
	names, _ := r.server.Collections(ctx) // a rehearsal needs no server until it loads from one
	for at := range r.saved {
		names = append(names, at.Collection)
	}
	slices.Sort(names)
	return slices.Compact(names), ctx.Err()
}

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

// Preview takes the version for what is stored, since a rehearsal has no other writer.
func (*rehearsal) Preview(_ context.Context, _ Address, _ []byte, version *store.Version) (store.Preview, error) {
	return store.Preview{Stored: version.Document()}, nil
}
