package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

const (
	// DefaultDatabase is used when a URI names none.
	DefaultDatabase = "ET"

	connectTimeout = 2 * time.Second
	requestTimeout = 4 * time.Second
	serverMaxSize  = 16 << 20
)

// ErrConflict is returned by [Database.Save] in place of overwriting someone else's data.
var ErrConflict = errors.New("it was not overwritten")

// A Database holds one document per root, replaced by _id. It remembers what it
// has read and written, since the data may be a live game's.
type Database struct {
	db   *mongo.Database
	name string
	seen map[address]bson.Raw
}

type address struct {
	collection string
	id         int64
}

// Connect opens the database of a URI, and makes sure that the server answers.
// Its errors, and those of the methods, hold no password.
func Connect(ctx context.Context, uri string) (*Database, error) {
	settings := options.Client().SetServerSelectionTimeout(connectTimeout).SetConnectTimeout(connectTimeout).ApplyURI(uri)
	if settings.Validate() != nil {
		// The driver's message may quote any part of the URI.
		return nil, errors.New("the URI is not valid: it should read mongodb://USER:PASSWORD@HOST:PORT/DATABASE, " +
			"with any of :/?#[]@% in the password percent-encoded; a mongodb+srv host must also be found in DNS")
	}
	client, err := mongo.Connect(settings)
	if err != nil {
		return nil, errors.New(Redact(err.Error()))
	}
	name := cmp.Or(databaseOf(uri), DefaultDatabase)
	d := &Database{client.Database(name), strings.Join(settings.Hosts, ",") + "/" + name, map[address]bson.Raw{}}
	if err := d.request(ctx, func(ctx context.Context) error { return client.Ping(ctx, nil) }); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// databaseOf takes a valid URI, which package url cannot parse if it has several hosts.
func databaseOf(uri string) string {
	_, rest, _ := strings.Cut(uri, "://")
	rest, _, _ = strings.Cut(rest, "?")
	_, name, _ := strings.Cut(rest, "/")
	name, _ = url.PathUnescape(name)
	return name
}

// String names the server and the database.
func (d *Database) String() string { return d.name }

// Close ends the connection.
func (d *Database) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	_ = d.db.Client().Disconnect(ctx) // nothing is left to lose
}

// request bounds one exchange with the server, and words its failure.
func (d *Database) request(ctx context.Context, exchange func(context.Context) error) error {
	bounded, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	switch err := exchange(bounded); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, ErrConflict), errors.Is(err, mongo.ErrNoDocuments):
		return err
	case strings.Contains(err.Error(), "auth error"):
		return fmt.Errorf("MongoDB at %s refused the user name or password", d.name)
	case mongo.IsTimeout(err), mongo.IsNetworkError(err):
		return fmt.Errorf("MongoDB at %s does not answer; is the server running?", d.name)
	default:
		return fmt.Errorf("MongoDB at %s: %s", d.name, Redact(err.Error()))
	}
}

// Load returns the document with that Id.
func (d *Database) Load(ctx context.Context, collection string, id int64) (doc []byte, err error) {
	err = d.request(ctx, func(ctx context.Context) (err error) {
		doc, err = d.db.Collection(collection).FindOne(ctx, bson.D{{Key: "_id", Value: id}}).Raw()
		return err
	})
	if errors.Is(err, mongo.ErrNoDocuments) {
		return nil, fmt.Errorf("%s has no document with Id %d in collection %s", d.name, id, collection)
	}
	return bytes.Clone(doc), err
}

// Accept records that the caller works from doc, as [Database.Load] returned it,
// so that [Database.Save] may replace that version.
func (d *Database) Accept(collection string, id int64, doc []byte) {
	d.seen[address{collection, id}] = doc
}

// Save stores doc. Unless force is set, it replaces only the very version that
// was last accepted or saved, which the server checks in the same operation.
func (d *Database) Save(ctx context.Context, collection string, id int64, doc []byte, force bool) error {
	if len(doc) > serverMaxSize {
		return fmt.Errorf("the document has %d bytes, and MongoDB takes 16 MB at most; save it to a file", len(doc))
	}
	at, c := address{collection, id}, d.db.Collection(collection)
	stored, err := idFirst(doc)
	if err != nil {
		return err
	}
	filter, known := bson.D{{Key: "_id", Value: id}}, d.seen[at]
	if !force && len(known)+len(doc) > serverMaxSize {
		return fmt.Errorf("the old and new documents together pass MongoDB's 16 MB, so it cannot check one and write the other at once; %w", ErrConflict)
	}
	err = d.request(ctx, func(ctx context.Context) error {
		switch {
		case force:
			_, err := c.ReplaceOne(ctx, filter, stored, options.Replace().SetUpsert(true))
			return err
		case known == nil:
			_, err := c.InsertOne(ctx, stored)
			if mongo.IsDuplicateKeyError(err) {
				return fmt.Errorf("%s already holds a document with Id %d, which this run has not read; %w", collection, id, ErrConflict)
			}
			return err
		}
		unchanged := bson.E{Key: "$expr", Value: bson.D{{Key: "$eq", Value: bson.A{"$$ROOT", bson.D{{Key: "$literal", Value: known}}}}}}
		exactly := options.Replace().SetCollation(&options.Collation{Locale: "simple"})
		result, err := c.ReplaceOne(ctx, append(filter, unchanged), stored, exactly)
		if err == nil && result.MatchedCount == 0 {
			return fmt.Errorf("document %d in %s has changed since this run read or wrote it; %w", id, collection, ErrConflict)
		}
		return err
	})
	if err == nil {
		d.seen[at] = stored
	}
	return err
}

// idFirst orders the keys as the server will.
func idFirst(doc bson.Raw) (bson.Raw, error) {
	elements, err := doc.Elements()
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(elements, func(e bson.RawElement) bool { return e.Key() == "_id" })
	if at < 0 {
		return nil, errors.New("the document has no _id")
	}
	ordered := append(append(make(bson.Raw, 0, len(doc)), doc[:4]...), elements[at]...)
	for _, e := range slices.Delete(elements, at, at+1) {
		ordered = append(ordered, e...)
	}
	return append(ordered, 0), nil
}

// A Collection is the name of one, and about how many documents it has.
type Collection struct {
	Name      string
	Documents int64
}

// Collections lists the collections by name.
func (d *Database) Collections(ctx context.Context) (all []Collection, err error) {
	err = d.request(ctx, func(ctx context.Context) error {
		names, err := d.db.ListCollectionNames(ctx, bson.D{{Key: "type", Value: "collection"}})
		for _, name := range slices.Sorted(slices.Values(names)) {
			count, err := d.db.Collection(name).EstimatedDocumentCount(ctx)
			if err != nil {
				return err
			}
			all = append(all, Collection{name, count})
		}
		return err
	})
	return all, err
}

// Each passes the first documents of a collection to visit, by Id; all if most is 0.
// Seeing one here does not allow overwriting it.
func (d *Database) Each(ctx context.Context, collection string, most int, visit func(doc []byte)) error {
	var cursor *mongo.Cursor
	err := d.request(ctx, func(ctx context.Context) (err error) {
		order := options.Find().SetSort(bson.D{{Key: "_id", Value: 1}}).SetLimit(int64(most))
		cursor, err = d.db.Collection(collection).Find(ctx, bson.D{}, order)
		return err
	})
	for more := true; more && err == nil; {
		err = d.request(ctx, func(ctx context.Context) error {
			if more = cursor.Next(ctx); more {
				visit(cursor.Current)
			}
			return cursor.Err()
		})
	}
	return err
}
