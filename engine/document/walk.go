package document

import (
	"encoding/binary"
	"fmt"
	"iter"
	"unicode/utf8"

	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"
)

// An element is a key and its value, still in the document's bytes. It is kept
// small enough to live in registers.
type element struct {
	bytes []byte
	start uint32 // of the value
	Type  bsoncore.Type
}

func (e element) key() []byte  { return e.bytes[1 : e.start-1] }
func (e element) data() []byte { return e.bytes[e.start:] }

func (e element) bson() bsoncore.Value { return bsoncore.Value{Type: e.Type, Data: e.data()} }

// broken is the type given to bytes that are not a valid element. Such an element has no
// key, and its data is the rest of the document.
const broken bsoncore.Type = 0

// elementsOf yields the elements of a document or an array. Unless doc is
// validated, the last may be broken.
func elementsOf(doc []byte) iter.Seq[element] {
	return func(yield func(element) bool) {
		for rest := doc[4 : len(doc)-1]; len(rest) > 0; {
			t, start, size := bsoncore.Type(rest[0]), 2, 4
			for start <= len(rest) && rest[start-1] != 0 { // keys are too short for bytes.IndexByte to pay
				start++
			}
			if t != bsoncore.TypeInt32 && start <= len(rest) {
				size = valueSize(t, rest[start:])
			}
			if size < 0 || start+size > len(rest) {
				t, start, size = broken, 0, len(rest)
			}
			if !yield(element{rest[:start+size], uint32(start), t}) {
				return
			}
			rest = rest[start+size:]
		}
	}
}

// valueSize returns the length of the value at the start of b, or -1 for an unknown type
// or an impossible length. It does not handle int32, the commonest type, which
// elementsOf handles itself.
func valueSize(t bsoncore.Type, b []byte) int {
	switch t {
	case bsoncore.TypeInt64, bsoncore.TypeDouble, bsoncore.TypeDateTime, bsoncore.TypeTimestamp:
		return 8
	case bsoncore.TypeString, bsoncore.TypeJavaScript, bsoncore.TypeSymbol:
		return prefixedSize(b, 1, 4)
	case bsoncore.TypeEmbeddedDocument, bsoncore.TypeArray:
		return prefixedSize(b, 5, 0)
	case bsoncore.TypeBoolean:
		return 1
	case bsoncore.TypeNull, bsoncore.TypeUndefined, bsoncore.TypeMinKey, bsoncore.TypeMaxKey:
		return 0
	case bsoncore.TypeBinary:
		return prefixedSize(b, 0, 5)
	case bsoncore.TypeObjectID:
		return 12
	case bsoncore.TypeDecimal128:
		return 16
	case bsoncore.TypeDBPointer:
		return prefixedSize(b, 1, 16)
	case bsoncore.TypeCodeWithScope:
		return prefixedSize(b, 14, 0)
	case bsoncore.TypeRegex:
		if _, _, rest, ok := bsoncore.ReadRegex(b); ok {
			return len(b) - len(rest)
		}
	}
	return -1
}

// prefixedSize reads the 32-bit length at the start of b, and adds extra to it. It
// returns -1 if the length is below least or longer than b.
func prefixedSize(b []byte, least, extra int) int {
	if len(b) < 4 {
		return -1
	}
	if size := int(int32(binary.LittleEndian.Uint32(b))); least <= size && size <= len(b) {
		return size + extra
	}
	return -1
}

// A corruptError is a fault in the bytes of a document.
type corruptError struct {
	offset int64
	reason string
}

func (e *corruptError) Error() string { return fmt.Sprintf("at byte %d: %s", e.offset, e.reason) }

// A validator checks every level of a document, which the driver does not. All other
// code of this package relies on that check.
type validator struct {
	whole   []byte
	deepest int
}

// validate checks doc, which may hold a tree of that depth.
func validate(doc []byte, depth int) error {
	v := validator{whole: doc, deepest: maxNesting(depth)}
	if prefixedSize(doc, 5, 0) != len(doc) {
		return v.fault(doc, "the document's length does not match its bytes")
	}
	return v.document(doc, 1)
}

func (v *validator) fault(at []byte, format string, args ...any) error {
	return &corruptError{int64(cap(v.whole) - cap(at)), fmt.Sprintf(format, args...)}
}

func (v *validator) document(doc []byte, level int) error {
	if level > v.deepest {
		return v.fault(doc, "nested more than %d levels deep (the depth limit)", v.deepest)
	}
	if doc[len(doc)-1] != 0 {
		return v.fault(doc[len(doc)-1:], "a document does not end where its length says")
	}
	for e := range elementsOf(doc) {
		if e.Type == broken {
			return v.fault(e.data(), "an element of type 0x%02x is cut short, or is not BSON", e.data()[0])
		}
		if !validText(e.key()) {
			return v.fault(e.key(), "a key is not UTF-8")
		}
		if e.Type == bsoncore.TypeInt32 || e.Type == bsoncore.TypeInt64 {
			continue
		}
		if err := v.value(e, level); err != nil {
			return err
		}
	}
	return nil
}

// validText is utf8.Valid, but faster on the short ASCII keys that documents are full
// of.
func validText(b []byte) bool {
	for _, c := range b {
		if c >= utf8.RuneSelf {
			return utf8.Valid(b)
		}
	}
	return true
}

func (v *validator) value(e element, level int) error {
	valid := true
	switch e.Type {
	case bsoncore.TypeEmbeddedDocument, bsoncore.TypeArray:
		return v.document(e.data(), level+1)
	case bsoncore.TypeString, bsoncore.TypeJavaScript, bsoncore.TypeSymbol:
		valid = validString(e.data())
	case bsoncore.TypeDBPointer:
		valid = validString(e.data()[:len(e.data())-12])
	case bsoncore.TypeRegex:
		valid = utf8.Valid(e.data())
	case bsoncore.TypeBoolean:
		valid = e.data()[0] <= 1
	case bsoncore.TypeBinary: // the old subtype 2 repeats the length inside
		valid = e.data()[4] != 2 || prefixedSize(e.data()[5:], 0, 4) == len(e.data())-5
	case bsoncore.TypeCodeWithScope:
		code := prefixedSize(e.data()[4:], 1, 8)
		valid = 0 < code && code < len(e.data()) && validString(e.data()[4:code])
		if valid {
			if scope := e.data()[code:]; prefixedSize(scope, 5, 0) == len(scope) {
				return v.document(scope, level+1)
			}
			valid = false
		}
	default:
	}
	if !valid {
		return v.fault(e.data(), "%q is not a valid %v (text must be UTF-8)", e.key(), e.Type)
	}
	return nil
}

func validString(b []byte) bool { return b[len(b)-1] == 0 && validText(b[4:]) }

// text returns the bytes of a string value.
func (e element) text() []byte { return e.data()[4 : len(e.data())-1] }
