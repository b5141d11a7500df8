package document

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"
)

// This file reads the constants and constructors of MongoDB's shell.

// dotNetNaN is the NaN that ET stores. Go's own has other bits.
var dotNetNaN = math.Float64frombits(0xFFF8_0000_0000_0000)

// constant reads a word that stands for a value by itself.
func constant(b, word []byte) (made bsoncore.Value, found bool) {
	switch string(word) {
	case "true", "false":
		return bsoncore.Value{Type: bsoncore.TypeBoolean, Data: bsoncore.AppendBoolean(b, word[0] == 't')}, true
	case "null":
		return bsoncore.Value{Type: bsoncore.TypeNull, Data: b}, true
	case "undefined":
		return bsoncore.Value{Type: bsoncore.TypeUndefined, Data: b}, true
	case "MinKey":
		return bsoncore.Value{Type: bsoncore.TypeMinKey, Data: b}, true
	case "MaxKey":
		return bsoncore.Value{Type: bsoncore.TypeMaxKey, Data: b}, true
	case "NaN":
		return doubleOf(b, dotNetNaN), true
	case "Infinity":
		return doubleOf(b, math.Inf(1)), true
	case "-Infinity":
		return doubleOf(b, math.Inf(-1)), true
	}
	return made, false
}

// A constructor is a function of MongoDB's shell that makes a value.
type constructor struct {
	// names are those by which mongosh, the old shell and ET's driver know it.
	names []string
	// least and most count its arguments.
	least, most int
	make        maker
}

var constructors = []constructor{
	{[]string{"NumberLong", "Long", "Long.fromString"}, 1, 1, ofOne(makeInt64)},
	{[]string{"NumberInt", "Int32", "Number"}, 1, 1, ofOne(makeInt32)},
	{[]string{"Double"}, 1, 1, ofOne(makeDouble)},
	{[]string{"NumberDecimal", "Decimal128"}, 1, 1, ofOne(makeDecimal)},
	{[]string{"ObjectId"}, 1, 1, ofOne(makeObjectID)},
	{[]string{"ISODate", "Date"}, 1, 7, makeDateOfParts},
	{[]string{"Timestamp"}, 1, 2, makeTimestamp},
	{[]string{"MinKey"}, 0, 0, only(bsoncore.TypeMinKey)},
	{[]string{"MaxKey"}, 0, 0, only(bsoncore.TypeMaxKey)},
	{[]string{"BinData"}, 2, 2, binaryMaker(1, 0, base64.StdEncoding.DecodeString)},
	{[]string{"HexData"}, 2, 2, binaryMaker(1, 0, decodeHex)},
	{[]string{"Binary.createFromBase64"}, 1, 2, binaryMaker(0, 1, base64.StdEncoding.DecodeString)},
	{[]string{"Binary.createFromHexString"}, 1, 2, binaryMaker(0, 1, decodeHex)},
	{[]string{"Binary"}, 1, 2, binaryMaker(0, 1, nil)},
	{[]string{"Buffer.from"}, 2, 2, makeBuffer},
	{[]string{"UUID", "GUID"}, 1, 1, ofOne(uuidMaker(bson.TypeBinaryUUID))},
	{[]string{"MD5"}, 1, 1, ofOne(uuidMaker(bson.TypeBinaryMD5))},
	{[]string{"CSUUID", "CSGUID"}, 1, 1, ofOne(uuidMaker(bson.TypeBinaryUUIDOld, 4, 2, 2))},
	{[]string{"JUUID", "JGUID"}, 1, 1, ofOne(uuidMaker(bson.TypeBinaryUUIDOld, 8, 8))},
	{[]string{"PYUUID", "PYGUID"}, 1, 1, ofOne(uuidMaker(bson.TypeBinaryUUIDOld))},
	{[]string{"RegExp", "BSONRegExp"}, 1, 2, makeRegex},
	{[]string{"Code"}, 1, 2, makeCode},
	{[]string{"BSONSymbol"}, 1, 1, ofOne(makeSymbol)},
	{[]string{"DBRef"}, 2, 3, makeReference},
}

func construct(b []byte, name string, args []element) (bsoncore.Value, error) {
	i := slices.IndexFunc(constructors, func(c constructor) bool { return slices.Contains(c.names, name) })
	switch {
	case i < 0:
		return bsoncore.Value{}, errors.New("no such constructor of MongoDB's shell is known")
	case len(args) < constructors[i].least:
		return bsoncore.Value{}, errors.New("too few arguments")
	case len(args) > constructors[i].most:
		return bsoncore.Value{}, errors.New("too many arguments")
	}
	return constructors[i].make(b, args)
}

func ofOne(makeValue makerOfOne) maker {
	return func(b []byte, args []element) (bsoncore.Value, error) { return makeValue(b, args[0]) }
}

func only(t bsoncore.Type) maker {
	return func(b []byte, _ []element) (bsoncore.Value, error) { return bsoncore.Value{Type: t, Data: b}, nil }
}

// makeDateOfParts also takes JavaScript's year, month from 0, day, hour, minute, second and
// millisecond. They are in UTC, as ET's driver has it.
func makeDateOfParts(b []byte, args []element) (bsoncore.Value, error) {
	if len(args) == 1 {
		return makeDate(b, args[0])
	}
	parts := [7]int{2: 1}
	for i, arg := range args {
		part, err := integerIn(arg, 0, 9999)
		if err != nil {
			return bsoncore.Value{}, err
		}
		parts[i] = int(part)
	}
	date := time.Date(parts[0], time.January+time.Month(parts[1]), parts[2], parts[3], parts[4], parts[5], 0, time.UTC)
	return dateOf(b, date.UnixMilli()+int64(parts[6])), nil
}

// binaryMaker is for a constructor that has its data and its subtype at those
// places among its arguments. The data is a Buffer, or text for decode.
func binaryMaker(dataAt, subtypeAt int, decode func(string) ([]byte, error)) maker {
	return func(b []byte, args []element) (made bsoncore.Value, err error) {
		var subtype int64
		if subtypeAt < len(args) {
			if subtype, err = integerIn(args[subtypeAt], 0, math.MaxUint8); err != nil {
				return made, err
			}
		}
		if decode != nil {
			return decodedBinary(b, byte(subtype), args[dataAt], decode)
		}
		_, data, isBuffer := args[dataAt].bson().BinaryOK()
		if !isBuffer {
			return made, errors.New("the data must come from Buffer.from")
		}
		return binaryOf(b, byte(subtype), data), nil
	}
}

func makeBuffer(b []byte, args []element) (bsoncore.Value, error) {
	switch encoding, _ := args[1].bson().StringValueOK(); encoding {
	case "hex":
		return decodedBinary(b, 0, args[0], decodeHex)
	case "base64":
		return decodedBinary(b, 0, args[0], base64.StdEncoding.DecodeString)
	}
	return bsoncore.Value{}, errors.New("the encoding must be hex or base64")
}

// decodeHex takes the dashes that ET's driver prints in a Guid, and pads as that driver does.
func decodeHex(text string) ([]byte, error) {
	text = strings.ReplaceAll(text, "-", "")
	if len(text)%2 == 1 {
		text = "0" + text
	}
	return hex.DecodeString(text)
}

// uuidMaker is for 16 bytes of that subtype. The old C# and Java drivers reverse
// the first groups of bytes, whose sizes are given.
func uuidMaker(subtype byte, reversed ...int) makerOfOne {
	return func(b []byte, arg element) (bsoncore.Value, error) {
		text, _ := arg.bson().StringValueOK()
		data, err := decodeHex(strings.Trim(text, "{}"))
		if err != nil || len(data) != 16 {
			return bsoncore.Value{}, errors.New("not 32 hexadecimal digits")
		}
		rest := data
		for _, size := range reversed {
			slices.Reverse(rest[:size])
			rest = rest[size:]
		}
		return binaryOf(b, subtype, data), nil
	}
}

// makeReference makes the plain document that a DBRef is.
func makeReference(b []byte, args []element) (bsoncore.Value, error) {
	start, b := bsoncore.AppendDocumentStart(b)
	for i, arg := range args {
		b = bsoncore.AppendValueElement(b, [...]string{"$ref", "$id", "$db"}[i], arg.bson())
	}
	b, err := endDocument(b, start)
	return bsoncore.Value{Type: bsoncore.TypeEmbeddedDocument, Data: b}, err
}
