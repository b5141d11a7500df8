package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/etctl/etctl/engine"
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
	return WithoutNamespace(fullName)
}

// WithoutNamespace is the last part of the name of a class, or of its collection.
func WithoutNamespace(fullName string) string {
	return fullName[strings.LastIndexAny(fullName, ".+")+1:]
}

// A Database holds one document per root, replaced by _id.
type Database struct {
	server *Server
	db     *mongo.Database
}

// Name is the name that it has on its server.
func (d *Database) Name() string { return d.db.Name() }

// String names the server and the database.
func (d *Database) String() string { return d.server.String() + "/" + d.Name() }

var errNotFound = errors.New("no document")

// Load returns the document with that Id.
func (d *Database) Load(ctx context.Context, collection string, id int64) (doc []byte, err error) {
	err = d.server.request(ctx, func(ctx context.Context) (err error) {
		doc, err = d.db.Collection(collection).FindOne(ctx, withID(id)).Raw()
		return err
	})
	if errors.Is(err, mongo.ErrNoDocuments) {
		return nil, fmt.Errorf("%v has %w with Id %d in collection %s", d, errNotFound, id, collection)
	}
	return bytes.Clone(doc), err
}

func withID(id int64) bson.D { return bson.D{{Key: "_id", Value: id}} }

// Collections lists, in order, the collections that the user may see, without MongoDB's own.
func (d *Database) Collections(ctx context.Context) (names []string, err error) {
	err = d.server.request(ctx, func(ctx context.Context) (err error) {
		permitted := options.ListCollections().SetAuthorizedCollections(true)
		names, err = d.db.ListCollectionNames(ctx, bson.D{{Key: "type", Value: "collection"}}, permitted)
		return err
	})
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "system.") }), err
}

// Count says about how many documents a collection has.
func (d *Database) Count(ctx context.Context, collection string) (count int64, err error) {
	err = d.server.request(ctx, func(ctx context.Context) (err error) {
		count, err = d.db.Collection(collection).EstimatedDocumentCount(ctx)
		return err
	})
	return count, err
}

// Each passes the first documents that match a filter to visit, in the order of their Ids.
// If most is 0, it passes all of them.
func (d *Database) Each(ctx context.Context, collection string, filter Filter, most int, visit func(doc []byte)) error {
	return d.server.request(ctx, func(ctx context.Context) error {
		order := options.Find().SetSort(bson.D{{Key: "_id", Value: 1}}).SetLimit(int64(most))
		cursor, err := d.db.Collection(collection).Find(ctx, filter.document(), order)
		if err != nil {
			return filter.blame(err)
		}
		defer func() { _ = cursor.Close(ctx) }() // the server drops an idle cursor by itself
		for cursor.Next(ctx) {
			visit(cursor.Current)
		}
		return cursor.Err()
	})
}
