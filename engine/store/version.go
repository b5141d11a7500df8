package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

const serverMaxSize = 16 << 20

var (
	// ErrConflict is returned by [Database.Save] in place of overwriting someone else's data.
	ErrConflict = errors.New("the stored document may be another writer's")
	// ErrUnconfirmed is returned for a write that was sent, and to which no clear answer came.
	ErrUnconfirmed = errors.New("the write was sent, and may or may not have been made; saving again finds out, and is safe")
)

// A Version is the stored document that one copy in memory is based on. Each copy
// needs its own, since the data may be a live game's. The zero Version is of a
// copy that was never stored.
type Version struct {
	document []byte
	// unconfirmed holds what was sent since, and may have been stored.
	unconfirmed [][]byte
}

// VersionOf takes a document as [Database.Load] returned it.
func VersionOf(doc []byte) *Version { return &Version{document: doc} }

// Document is the stored document, or nil if there is none.
func (v *Version) Document() []byte { return v.document }

// exactly compares strings by their bytes, whatever the collection does.
var exactly = &options.Collation{Locale: "simple"}

// filter matches the stored document only while it is this version.
func (v *Version) filter(id int64) bson.D {
	unchanged := bson.D{{Key: "$eq", Value: bson.A{"$$ROOT", bson.D{{Key: "$literal", Value: bson.Raw(v.document)}}}}}
	return append(withID(id), bson.E{Key: "$expr", Value: unchanged})
}

// mayHaveWritten reports whether a document is one that this copy has sent without getting an answer.
func (v *Version) mayHaveWritten(doc []byte) bool {
	return slices.ContainsFunc(v.unconfirmed, func(sent []byte) bool { return bytes.Equal(sent, doc) })
}

// conflict is the error for a stored document that is not this version.
func (v *Version) conflict(collection string, id int64) error {
	if v.document == nil {
		return conflictError(fmt.Sprintf("%s already holds a document with Id %d, which this entity has not read", collection, id))
	}
	return conflictError(fmt.Sprintf("document %d in %s has changed since this entity was read or saved, or is gone", id, collection))
}

func (v *Version) checkRoomFor(doc []byte) error {
	if len(v.document)+len(doc) > serverMaxSize {
		return conflictError("the old and new documents together pass MongoDB's 16 MB, so it cannot check one and write the other at once")
	}
	return nil
}

// A conflictError is the reason for an [ErrConflict].
type conflictError string

func (e conflictError) Error() string { return string(e) }
func (e conflictError) Unwrap() error { return ErrConflict }

// Save stores doc, provided that the stored document is still the version over. The
// server checks that in the same operation as the write. Over then describes the new
// document.
func (d *Database) Save(ctx context.Context, collection string, id int64, doc []byte, over *Version) error {
	stored, err := prepare(doc, over)
	if err != nil {
		return err
	}
	err = d.replaceVersion(ctx, collection, id, stored, over)
	if !errors.Is(err, ErrConflict) || len(over.unconfirmed) == 0 {
		return err
	}
	// The other writer may be an earlier save of this copy, whose answer came too late.
	found, loadErr := d.Load(ctx, collection, id)
	if loadErr != nil && !errors.Is(loadErr, errNotFound) {
		return loadErr
	}
	if !over.mayHaveWritten(found) {
		return err
	}
	over.document = found
	return d.replaceVersion(ctx, collection, id, stored, over)
}

// Overwrite is [Database.Save] without the check: it replaces whatever is stored under
// the Id.
func (d *Database) Overwrite(ctx context.Context, collection string, id int64, doc []byte, over *Version) error {
	stored, err := prepare(doc, over)
	if err != nil {
		return err
	}
	return d.write(ctx, stored, over, func(ctx context.Context) error {
		_, err := d.db.Collection(collection).ReplaceOne(ctx, withID(id), stored, options.Replace().SetUpsert(true))
		return err
	})
}

func (d *Database) replaceVersion(ctx context.Context, collection string, id int64, stored bson.Raw, over *Version) error {
	if err := over.checkRoomFor(stored); err != nil {
		return err
	}
	c := d.db.Collection(collection)
	return d.write(ctx, stored, over, func(ctx context.Context) error {
		if over.document == nil {
			_, err := c.InsertOne(ctx, stored)
			if isDuplicateID(err) {
				return over.conflict(collection, id)
			}
			return err
		}
		result, err := c.ReplaceOne(ctx, over.filter(id), stored, options.Replace().SetCollation(exactly))
		if err == nil && result.MatchedCount == 0 {
			return over.conflict(collection, id)
		}
		return err
	})
}

// A Preview is what a save would meet.
type Preview struct {
	// Stored is the document that is there now, or nil if there is none.
	Stored []byte
	// Refusal is the error that [Database.Save] would return, or nil.
	Refusal error
}

// Preview takes the arguments of [Database.Save], and writes nothing.
func (d *Database) Preview(ctx context.Context, collection string, id int64, doc []byte, over *Version) (Preview, error) {
	stored, err := d.Load(ctx, collection, id)
	if err != nil && !errors.Is(err, errNotFound) {
		return Preview{}, err
	}
	unchanged, err := d.isStillVersion(ctx, collection, id, stored, over)
	if err != nil {
		return Preview{}, err
	}
	if _, err := prepare(doc, over); err != nil {
		return Preview{stored, err}, nil //nolint:nilerr // it is the save that would fail
	}
	if !unchanged {
		return Preview{stored, over.conflict(collection, id)}, nil
	}
	return Preview{stored, over.checkRoomFor(doc)}, nil
}

// isStillVersion reports whether a save would take the stored document, which may be nil, for the version.
func (d *Database) isStillVersion(ctx context.Context, collection string, id int64, stored []byte, v *Version) (bool, error) {
	switch {
	case bytes.Equal(stored, v.document) || v.mayHaveWritten(stored):
		return true, nil
	case stored == nil || v.document == nil:
		return false, nil
	}
	var matches int64 // other bytes may hold equal numbers, which only the server can judge
	err := d.server.request(ctx, func(ctx context.Context) (err error) {
		matches, err = d.db.Collection(collection).CountDocuments(ctx, v.filter(id), options.Count().SetCollation(exactly))
		return err
	})
	return matches > 0, err
}

// isDuplicateID tells a clash of Ids from one in another unique index.
func isDuplicateID(err error) bool {
	var refusal mongo.WriteException
	if !mongo.IsDuplicateKeyError(err) || !errors.As(err, &refusal) || len(refusal.WriteErrors) == 0 {
		return false
	}
	_, otherIndex := refusal.WriteErrors[0].Raw.LookupErr("keyPattern", "_id")
	return otherIndex == nil
}

// write sends a document, and notes in the version what has come of it.
func (d *Database) write(ctx context.Context, stored []byte, over *Version, send func(context.Context) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	mayBeStored := false
	sentBefore := d.server.link.sent.Load()
	err := d.server.request(ctx, func(ctx context.Context) error {
		err := send(ctx)
		mayBeStored = d.server.link.sent.Load() > sentBefore && !surelyRefused(err)
		return err
	})
	switch {
	case err == nil:
		*over = Version{document: stored}
	case mayBeStored:
		over.unconfirmed = append(over.unconfirmed, stored)
		err = &unconfirmedError{err}
	}
	return err
}

// An unconfirmedError is [ErrUnconfirmed] with its cause.
type unconfirmedError struct{ cause error }

func (e *unconfirmedError) Unwrap() []error { return []error{e.cause, ErrUnconfirmed} }

func (e *unconfirmedError) Error() string {
	if errors.Is(e.cause, context.Canceled) {
		return fmt.Sprintf("interrupted (%v)", ErrUnconfirmed)
	}
	return fmt.Sprintf("%v (%v)", e.cause, ErrUnconfirmed)
}

// surelyRefused reports whether the server has said that it made no write.
func surelyRefused(err error) bool {
	var refusal mongo.WriteException
	if errors.As(err, &refusal) {
		return refusal.WriteConcernError == nil
	}
	return isAnswer(err) || errors.Is(err, ErrConflict)
}

// prepare checks a document, and puts its _id first as the server will.
func prepare(doc bson.Raw, over *Version) (bson.Raw, error) {
	if over == nil {
		return nil, errors.New("the version is nil; for a new document, give a zero Version")
	}
	if len(doc) > serverMaxSize {
		return nil, fmt.Errorf("the document has %d bytes, and MongoDB takes 16 MB at most; save it to a file", len(doc))
	}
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
