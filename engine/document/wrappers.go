package document

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"
)

// unwrap reads an object that is Extended JSON's form of another type. Any other object is
// no wrapper, even if its keys start with $, as those of a query do.
func unwrap(b, object []byte) (made bsoncore.Value, isWrapper bool, err error) {
	const firstKeyAt = 5 // after the length and a type
	if len(object) <= firstKeyAt || object[firstKeyAt] != '$' {
		return made, false, nil
	}
	var first element
	count := 0
	for member := range elementsOf(object) {
		count++
		if count == 1 {
			first = member
		}
	}
	if count == 2 {
		made, isWrapper, err = unwrapTwo(b, element{bytes: object, Type: bsoncore.TypeEmbeddedDocument})
	}
	if makeValue := wrapperMaker(first.key()); !isWrapper && makeValue != nil {
		isWrapper = true
		made, err = makeValue(b, first)
		if count > 1 {
			err = errors.New("it must be the only key of its object")
		}
	}
	if err != nil {
		return made, true, fmt.Errorf("%s: %w", first.key(), err)
	}
	return made, isWrapper, nil
}

// wrapperMaker returns nil unless a wrapper has just that key.
func wrapperMaker(key []byte) makerOfOne {
	switch string(key) {
	case "$numberInt":
		return makeInt32
	case "$numberLong":
		return makeInt64
	case "$numberDouble":
		return makeDouble
	case "$numberDecimal":
		return makeDecimal
	case "$oid":
		return makeObjectID
	case "$date":
		return makeDate
	case "$symbol":
		return makeSymbol
	case "$uuid":
		return uuidMaker(bson.TypeBinaryUUID)
	case "$binary":
		return ofMembers(makeWrappedBinary, "base64", "subType")
	case "$regularExpression":
		return ofMembers(makeRegex, "pattern", "options")
	case "$timestamp":
		return ofItself(makeTimestamp)
	case "$dbPointer":
		return ofMembers(makePointer, "$ref", "$id")
	case "$code":
		return ofItself(makeCode)
	case "$minKey", "$minkey":
		return ofItself(only(bsoncore.TypeMinKey))
	case "$maxKey", "$maxkey":
		return ofItself(only(bsoncore.TypeMaxKey))
	case "$undefined":
		return ofItself(only(bsoncore.TypeUndefined))
	}
	return nil
}

// unwrapTwo reads the wrappers of two keys, which may come in either order.
func unwrapTwo(b []byte, object element) (made bsoncore.Value, isWrapper bool, err error) {
	if members, err := membersOf(object, "$binary", "$type"); err == nil {
		made, err = makeWrappedBinary(b, members)
		return made, true, err
	}
	if members, err := membersOf(object, "$code", "$scope"); err == nil {
		made, err = makeCode(b, members)
		return made, true, err
	}
	// With a pattern that is no string, this is a query's operator.
	members, err := membersOf(object, "$regex", "$options")
	if err == nil && members[0].Type == bsoncore.TypeString && members[1].Type == bsoncore.TypeString {
		made, err = makeRegex(b, members)
		return made, true, err
	}
	return made, false, nil
}

func ofItself(makeValue maker) makerOfOne {
	return func(b []byte, arg element) (bsoncore.Value, error) { return makeValue(b, []element{arg}) }
}

func ofMembers(makeValue maker, keys ...string) makerOfOne {
	return func(b []byte, object element) (bsoncore.Value, error) {
		members, err := membersOf(object, keys...)
		if err != nil {
			return bsoncore.Value{}, err
		}
		return makeValue(b, members)
	}
}

// makeWrappedBinary takes base64, and a subtype that is hexadecimal if it is a string.
func makeWrappedBinary(b []byte, args []element) (bsoncore.Value, error) {
	base := 10
	if args[1].Type == bsoncore.TypeString {
		base = 16
	}
	subtype, err := strconv.ParseUint(numeralIn(args[1]), base, 8)
	if err != nil {
		return bsoncore.Value{}, errors.New("the subtype must be from 00 to ff")
	}
	return decodedBinary(b, byte(subtype), args[0], base64.StdEncoding.DecodeString)
}

func makePointer(b []byte, args []element) (bsoncore.Value, error) {
	collection, err := textIn(args[0])
	id, isID := args[1].bson().ObjectIDOK()
	if !isID {
		err = errors.New("$id must be an ObjectId")
	}
	return bsoncore.Value{Type: bsoncore.TypeDBPointer, Data: bsoncore.AppendDBPointer(b, collection, id)}, err
}
