package document

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"

	"github.com/etctl/etctl/engine/value"
)

const transientFix = "make the field transient and rebuild it in deserialize"

var errTooNested = fmt.Errorf("it nests more than %d levels deep", MaxValueNesting)

// value decodes a validated element that lies level containers deep in a field.
func (e element) value(level int) (value.Value, error) {
	switch e.Type {
	case bsoncore.TypeInt32:
		return value.Int(int64(int32(binary.LittleEndian.Uint32(e.data())))), nil
	case bsoncore.TypeInt64:
		return value.Long(e.bson().Int64()), nil
	case bsoncore.TypeDouble:
		return value.Float(e.bson().Double()), nil
	case bsoncore.TypeString:
		return value.String(string(e.text())), nil
	case bsoncore.TypeBoolean:
		return value.Bool(e.bson().Boolean()), nil
	case bsoncore.TypeNull:
		return value.Value{}, nil
	case bsoncore.TypeDateTime:
		return value.Time(time.UnixMilli(e.bson().DateTime())), nil
	case bsoncore.TypeArray, bsoncore.TypeEmbeddedDocument:
		return e.container(level + 1)
	case bsoncore.TypeBinary:
		if subtype, data := e.bson().Binary(); subtype == 0 {
			return value.Bytes(data), nil
		}
	default:
	}
	return value.Raw(byte(e.Type), e.data(), e.bson().String()), nil
}

func (e element) container(level int) (value.Value, error) {
	if level > MaxValueNesting {
		return value.Value{}, errTooNested
	}
	var items []value.Value
	var pairs []value.Pair
	for inner := range elementsOf(e.data()) {
		v, err := inner.value(level)
		if err != nil {
			return v, err
		}
		if e.Type == bsoncore.TypeArray {
			items = append(items, v)
		} else {
			pairs = append(pairs, value.Pair{Key: value.String(string(inner.key())), Value: v})
		}
	}
	if e.Type == bsoncore.TypeArray {
		return value.List(items), nil
	}
	return value.Dict(pairs), nil
}

// beginElement writes a key after a type byte that appendValue fills in.
func beginElement(b []byte, key string) []byte { return append(append(append(b, 0), key...), 0) }

func beginItem(b []byte, t bsoncore.Type, index int) []byte {
	return append(strconv.AppendInt(append(b, byte(t)), int64(index), 10), 0)
}

// appendValue completes the element whose type byte is b[at].
func appendValue(b []byte, at int, v value.Value, level int) ([]byte, error) {
	var t bsoncore.Type
	switch v.Kind() {
	case value.KindInt32:
		t, b = bsoncore.TypeInt32, bsoncore.AppendInt32(b, int32(v.Int()))
	case value.KindInt64:
		t, b = bsoncore.TypeInt64, bsoncore.AppendInt64(b, v.Int())
	case value.KindFloat:
		t, b = bsoncore.TypeDouble, bsoncore.AppendDouble(b, v.Float())
	case value.KindString:
		if !utf8.ValidString(v.Text()) {
			return nil, fmt.Errorf("the string %s is not UTF-8; was it sliced inside a character?", v.Brief(40))
		}
		t, b = bsoncore.TypeString, bsoncore.AppendString(b, v.Text())
	case value.KindBool:
		t, b = bsoncore.TypeBoolean, bsoncore.AppendBoolean(b, v.Bool())
	case value.KindNull:
		t = bsoncore.TypeNull
	case value.KindTime:
		t, b = bsoncore.TypeDateTime, bsoncore.AppendDateTime(b, v.Time().UnixMilli())
	case value.KindBytes:
		t, b = bsoncore.TypeBinary, bsoncore.AppendBinary(b, 0, []byte(v.Text()))
	case value.KindRaw:
		rawType, data := v.Raw()
		t, b = bsoncore.Type(rawType), append(b, data...)
	case value.KindList, value.KindDict:
		return appendContainer(b, at, v, level+1)
	case value.KindEntity:
		return nil, fmt.Errorf("it holds the entity %v, which ET would store twice; keep its Id, or %s", v.Referent(), transientFix)
	case value.KindOpaque:
		return nil, fmt.Errorf("it holds %s, which cannot be stored; %s", v.Text(), transientFix)
	}
	b[at] = byte(t)
	return b, nil
}

func appendContainer(b []byte, at int, v value.Value, level int) (_ []byte, err error) {
	if level > MaxValueNesting {
		return nil, errTooNested
	}
	b[at] = byte(bsoncore.TypeArray)
	if v.Kind() == value.KindDict {
		b[at] = byte(bsoncore.TypeEmbeddedDocument)
	}
	start, b := bsoncore.AppendDocumentStart(b)
	for i, item := range v.Items() {
		if b, err = appendValue(beginItem(b, 0, i), len(b), item, level); err != nil {
			return nil, err
		}
	}
	for _, p := range v.Pairs() {
		if p.Key.Kind() != value.KindString {
			return nil, fmt.Errorf("the key %s is not a string; declare the field as pairs, or %s", p.Key.Brief(40), transientFix)
		}
		if err := checkKey(p.Key.Text()); err != nil {
			return nil, err
		}
		if b, err = appendValue(beginElement(b, p.Key.Text()), len(b), p.Value, level); err != nil {
			return nil, err
		}
	}
	return endDocument(b, start)
}

func checkKey(key string) error {
	if strings.IndexByte(key, 0) >= 0 || !utf8.ValidString(key) {
		return fmt.Errorf("the key %q holds a zero byte or is not UTF-8", key)
	}
	return nil
}

var errTooLarge = errors.New("the document is larger than 512 MB")

func endDocument(b []byte, start int32) ([]byte, error) {
	if len(b) >= MaxSize {
		return nil, errTooLarge
	}
	return bsoncore.UpdateLength(append(b, 0), start, int32(len(b))+1-start), nil
}
