package document

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"math"
	"strconv"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"
)

// A jsonWriter appends a validated document as canonical Extended JSON, byte for byte as the
// driver would. It writes the types that games store itself, which is several times as fast.
type jsonWriter struct {
	// hasDollarKey is set if a key starts with $, which Extended JSON may take for one of its own.
	hasDollarKey bool
	// hasDecimal is set if there is a Decimal128, since the driver can write some that it cannot read back.
	hasDecimal bool
	// err is the driver's first.
	err error
}

func (w *jsonWriter) object(b, doc []byte) []byte {
	b = append(b, '{')
	for e := range elementsOf(doc) {
		b = appendQuoted(b, e.key())
		b = append(b, ':')
		b = w.value(b, e)
		b = append(b, ',')
	}
	return closeWith(b, '}')
}

func (w *jsonWriter) array(b, list []byte) []byte {
	b = append(b, '[')
	for e := range elementsOf(list) {
		b = w.value(b, e)
		b = append(b, ',')
	}
	return closeWith(b, ']')
}

// closeWith puts a bracket in place of the comma after the last item, if there is one.
func closeWith(b []byte, bracket byte) []byte {
	if last := len(b) - 1; b[last] == ',' {
		b = b[:last]
	}
	return append(b, bracket)
}

func (w *jsonWriter) value(b []byte, e element) []byte {
	if key := e.key(); len(key) > 0 && key[0] == '$' {
		w.hasDollarKey = true
	}
	data := e.data()
	switch e.Type {
	case bsoncore.TypeEmbeddedDocument:
		return w.object(b, data)
	case bsoncore.TypeArray:
		return w.array(b, data)
	case bsoncore.TypeString:
		return appendQuoted(b, e.text())
	case bsoncore.TypeBoolean:
		return strconv.AppendBool(b, data[0] == 1)
	case bsoncore.TypeNull:
		return append(b, "null"...)
	case bsoncore.TypeInt32:
		b = append(b, `{"$numberInt":"`...)
		b = strconv.AppendInt(b, int64(int32(binary.LittleEndian.Uint32(data))), 10)
		return append(b, `"}`...)
	case bsoncore.TypeInt64:
		return appendLong(b, data)
	case bsoncore.TypeDouble:
		b = append(b, `{"$numberDouble":"`...)
		b = appendDouble(b, e.bson().Double())
		return append(b, `"}`...)
	case bsoncore.TypeDateTime:
		b = append(b, `{"$date":`...)
		b = appendLong(b, data)
		return append(b, '}')
	case bsoncore.TypeObjectID:
		b = append(b, `{"$oid":"`...)
		b = hex.AppendEncode(b, data)
		return append(b, `"}`...)
	case bsoncore.TypeBinary:
		if subtype := data[4:5]; subtype[0] != bson.TypeBinaryBinaryOld {
			return appendBinary(b, data[5:], subtype)
		}
	case bsoncore.TypeCodeWithScope:
		code, scope := e.bson().CodeWithScope()
		b = append(b, `{"$code":`...)
		b = appendQuoted(b, []byte(code))
		b = append(b, `,"$scope":`...)
		b = w.object(b, scope)
		return append(b, '}')
	case bsoncore.TypeDecimal128:
		w.hasDecimal = true
	default:
	}
	return w.byTheDriver(b, e)
}

// byTheDriver has it write a document with only that value, and takes the value's part.
func (w *jsonWriter) byTheDriver(b []byte, e element) []byte {
	doc := bsoncore.BuildDocument(nil, bsoncore.AppendValueElement(nil, "", e.bson()))
	text, err := bson.MarshalExtJSON(bson.Raw(doc), true, false)
	w.err = cmp.Or(w.err, err)
	text = bytes.TrimPrefix(text, []byte(`{"":`))
	return append(b, bytes.TrimSuffix(text, []byte("}"))...)
}

func appendLong(b, data []byte) []byte {
	b = append(b, `{"$numberLong":"`...)
	b = strconv.AppendInt(b, int64(binary.LittleEndian.Uint64(data)), 10)
	return append(b, `"}`...)
}

func appendDouble(b []byte, number float64) []byte {
	switch {
	case math.IsNaN(number):
		return append(b, "NaN"...)
	case math.IsInf(number, 1):
		return append(b, "Infinity"...)
	case math.IsInf(number, -1):
		return append(b, "-Infinity"...)
	}
	start := len(b)
	b = strconv.AppendFloat(b, number, 'G', -1, 64)
	if !bytes.ContainsAny(b[start:], ".E") {
		b = append(b, ".0"...)
	}
	return b
}

func appendBinary(b, data, subtype []byte) []byte {
	b = append(b, `{"$binary":{"base64":"`...)
	b = base64.StdEncoding.AppendEncode(b, data)
	b = append(b, `","subType":"`...)
	b = hex.AppendEncode(b, subtype)
	return append(b, `"}}`...)
}

// appendQuoted takes valid UTF-8. It escapes what JSON must, and the two separators that end a line in JavaScript.
func appendQuoted(b, text []byte) []byte {
	const lineSeparator, paragraphSeparator = "\u2028", "\u2029"
	b = append(b, '"')
	plain := 0 // where the bytes begin that are yet to be appended
	for at, c := range text {
		switch {
		case c < ' ' || c == '"' || c == '\\':
			b = append(b, text[plain:at]...)
			b = appendEscape(b, rune(c))
			plain = at + 1
		case c == lineSeparator[0]:
			if letter := string(text[at : at+len(lineSeparator)]); letter == lineSeparator || letter == paragraphSeparator {
				b = append(b, text[plain:at]...)
				b = appendEscape(b, []rune(letter)[0])
				plain = at + len(letter)
			}
		}
	}
	b = append(b, text[plain:]...)
	return append(b, '"')
}

func appendEscape(b []byte, r rune) []byte {
	const meanings, letters = "\"\\\b\f\n\r\t", `"\bfnrt`
	if i := strings.IndexRune(meanings, r); i >= 0 {
		return append(b, '\\', letters[i])
	}
	b = append(b, `\u`...)
	return hex.AppendEncode(b, []byte{byte(r >> 8), byte(r)})
}
