package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"

	"github.com/etctl/etctl/engine"
)

const (
	// DefaultDatabase is used when a URI names none.
	DefaultDatabase = "ET"

	connectTimeout = 2 * time.Second
	requestTimeout = 4 * time.Second
)

// CollectionName is the collection in which a release of ET stores a type. ET 6
// and 7 use the class's name, and ET 8 puts the namespace before it.
func CollectionName(profile engine.Profile, typeName string) string {
	if profile >= engine.ET8 {
		return "ET." + typeName
	}
	return typeName
}

// CollectionOfClass is [CollectionName] for a C# class whose full name is known, such as
// "ET.Server.Mail" or "ET.Outer+Inner".
func CollectionOfClass(profile engine.Profile, fullName string) string {
	if profile >= engine.ET8 {
		return fullName
	}
	return fullName[strings.LastIndexAny(fullName, ".+")+1:]
}

// A Database holds one document per root, replaced by _id.
type Database struct {
	db   *mongo.Database
	name string
}

// Connect opens the database of a URI, and makes sure that the server answers.
// Its errors, and those of the methods, hold no password.
func Connect(ctx context.Context, text string) (*Database, error) {
	address, err := parseURI(text)
	if err != nil {
		return nil, err
	}
	settings := options.Client().SetServerSelectionTimeout(connectTimeout).SetConnectTimeout(connectTimeout).ApplyURI(text)
	if !settings.WriteConcern.Acknowledged() { // with w=0, nothing would say whether a save was made
		settings.SetWriteConcern(writeconcern.W1())
	}
	client, err := mongo.Connect(settings)
	if err != nil { // which may quote any part of the URI
		return nil, errInvalidURI
	}
	name := cmp.Or(address.database(), DefaultDatabase)
	d := &Database{client.Database(name), strings.Join(settings.Hosts, ",") + "/" + name}
	if err := d.request(ctx, func(ctx context.Context) error { return client.Ping(ctx, nil) }); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

// String names the server and the database.
func (d *Database) String() string { return d.name }

// Close ends the connection.
func (d *Database) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	_ = d.db.Client().Disconnect(ctx) // nothing is left to lose
}

// request gives one exchange with the server a time limit, and turns its failure into a
// message for users.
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
		return fmt.Errorf("MongoDB at %s: %w", d.name, err)
	}
}

var errNotFound = errors.New("no document")

// Load returns the document with that Id.
func (d *Database) Load(ctx context.Context, collection string, id int64) (doc []byte, err error) {
	err = d.request(ctx, func(ctx context.Context) (err error) {
		doc, err = d.db.Collection(collection).FindOne(ctx, bson.D{{Key: "_id", Value: id}}).Raw()
		return err
	})
	if errors.Is(err, mongo.ErrNoDocuments) {
		return nil, fmt.Errorf("%s has %w with Id %d in collection %s", d.name, errNotFound, id, collection)
	}
	return bytes.Clone(doc), err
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

// Each passes the first documents of a collection to visit, in the order of their Ids.
// If most is 0, it passes all of them.
func (d *Database) Each(ctx context.Context, collection string, most int, visit func(doc []byte)) error {
	var cursor *mongo.Cursor
	err := d.request(ctx, func(ctx context.Context) (err error) {
		order := options.Find().SetSort(bson.D{{Key: "_id", Value: 1}}).SetLimit(int64(most))
		cursor, err = d.db.Collection(collection).Find(ctx, bson.D{}, order)
		return err
	})
	for more := true; more && err == nil; {
		err = d.request(ctx, func(ctx context.Context) error {
			more = cursor.Next(ctx)
			if more {
				visit(cursor.Current)
			}
			return cursor.Err()
		})
	}
	return err
}
