package trace

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/segmentio/encoding/json"

	"github.com/etctl/etctl/engine/value"
)

// A trace file holds a value as plain JSON where that loses nothing: null, a
// boolean, a number, a string or a list. Any other is an object, whose key says
// what it is, as in {"long":"5"}.

// jsonForm returns the value that is written for v.
func jsonForm(v value.Value) value.Value {
	switch v.Kind() {
	case value.KindNull, value.KindBool, value.KindInt32:
		return v
	case value.KindInt64:
		return tag("long", value.String(v.String()))
	case value.KindFloat:
		if math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0) {
			return tag("float", value.String(v.String()))
		}
		return v
	case value.KindString:
		if !utf8.ValidString(v.Text()) {
			return tag("text", inBase64(v.Text()))
		}
		return v
	case value.KindBytes:
		return tag("bytes", inBase64(v.Text()))
	case value.KindTime:
		return tag("date", value.Long(v.Time().UnixMilli()))
	case value.KindList:
		return listForm(v)
	case value.KindDict:
		pairs := make([]value.Value, len(v.Pairs()))
		for i, p := range v.Pairs() {
			pairs[i] = value.List([]value.Value{jsonForm(p.Key), jsonForm(p.Value)})
		}
		if v.IsScriptStruct() {
			return tag("struct", value.List(pairs))
		}
		return tag("dict", value.List(pairs))
	case value.KindRaw:
		bsonType, data := v.Raw()
		return object(member("bson", inBase64(string([]byte{bsonType})+data)), member("shown", value.String(v.String())))
	case value.KindEntity:
		return tag("entity", value.String(v.Referent().String()))
	default:
		return tag("opaque", value.String(v.Text()))
	}
}

func listForm(v value.Value) value.Value {
	items := jsonForms(v.Items())
	switch v.ListKind() {
	case value.TupleList:
		return tag("tuple", items)
	case value.SetList:
		return tag("set", items)
	default:
		return items
	}
}

func jsonForms(values []value.Value) value.Value {
	forms := make([]value.Value, len(values))
	for i, v := range values {
		forms[i] = jsonForm(v)
	}
	return value.List(forms)
}

func member(key string, v value.Value) value.Pair {
	return value.Pair{Key: value.String(key), Value: v}
}
func object(members ...value.Pair) value.Value  { return value.Dict(members) }
func tag(key string, v value.Value) value.Value { return object(member(key, v)) }

func inBase64(data string) value.Value {
	return value.String(base64.StdEncoding.EncodeToString([]byte(data)))
}

// A jsonValue reads what [jsonForm] has written.
type jsonValue struct{ value value.Value }

// A taggedValue has one of its keys, or for a BSON value, the last two.
type taggedValue struct {
	Long, Float, Entity, Opaque *string
	Text, Bytes                 *[]byte
	Date                        *int64
	Tuple, Set                  *[]jsonValue
	Dict, Struct                *[][2]jsonValue
	BSON                        []byte
	Shown                       string
}

func (j *jsonValue) UnmarshalJSON(data []byte) (err error) {
	switch data[0] {
	case 'n':
	case 't', 'f':
		j.value = value.Bool(data[0] == 't')
	case '"':
		var text string
		err = json.Unmarshal(data, &text)
		j.value = value.String(text)
	case '[':
		var items []jsonValue
		err = json.Unmarshal(data, &items)
		j.value = value.List(valuesOf(items))
	case '{':
		var tagged taggedValue
		err = json.Unmarshal(data, &tagged)
		if err == nil {
			j.value, err = tagged.read()
		}
	default:
		j.value, err = readNumber(string(data))
	}
	return err
}

func valuesOf(items []jsonValue) []value.Value {
	values := make([]value.Value, len(items))
	for i, item := range items {
		values[i] = item.value
	}
	return values
}

func pairsOf(items [][2]jsonValue) []value.Pair {
	pairs := make([]value.Pair, len(items))
	for i, p := range items {
		pairs[i] = value.Pair{Key: p[0].value, Value: p[1].value}
	}
	return pairs
}

func readNumber(text string) (value.Value, error) {
	if strings.ContainsAny(text, ".eEIN") {
		f, err := strconv.ParseFloat(text, 64)
		return value.Float(f), err
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return value.Int(n), err
}

func (t *taggedValue) read() (value.Value, error) {
	switch {
	case t.Long != nil:
		n, err := strconv.ParseInt(*t.Long, 10, 64)
		return value.Long(n), err
	case t.Float != nil:
		return readNumber(*t.Float)
	case t.Entity != nil:
		return readReference(*t.Entity)
	case t.Opaque != nil:
		return value.Opaque(*t.Opaque), nil
	case t.Text != nil:
		return value.String(string(*t.Text)), nil
	case t.Bytes != nil:
		return value.Bytes(*t.Bytes), nil
	case t.Date != nil:
		return value.Time(time.UnixMilli(*t.Date)), nil
	case t.Tuple != nil:
		return value.Tuple(valuesOf(*t.Tuple)), nil
	case t.Set != nil:
		return value.Set(valuesOf(*t.Set)), nil
	case t.Dict != nil:
		return value.Dict(pairsOf(*t.Dict)), nil
	case t.Struct != nil:
		return value.ScriptStruct(pairsOf(*t.Struct)), nil
	case len(t.BSON) > 0:
		return value.Raw(t.BSON[0], t.BSON[1:], t.Shown), nil
	}
	return value.Value{}, errors.New("a value is an object that does not say what it holds")
}

// readReference reads "Unit @7".
func readReference(text string) (value.Value, error) {
	const separator = " @"
	at := strings.LastIndex(text, separator)
	if at > 0 {
		if number, err := strconv.ParseUint(text[at+len(separator):], 10, 63); err == nil {
			return value.Ref(Who{text[:at], int64(number)}), nil
		}
	}
	return value.Value{}, fmt.Errorf("%q is not an entity, such as \"Unit @7\"", text)
}
