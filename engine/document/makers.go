package document

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/x/bsonx/bsoncore"
)

// A maker makes a value that JSON has no literal for, from the arguments of a constructor or
// the members of a wrapper. It appends the value's bytes to b, which only lends its memory.
type maker = func(b []byte, args []element) (bsoncore.Value, error)

// A makerOfOne is a [maker] of one argument.
type makerOfOne = func(b []byte, arg element) (bsoncore.Value, error)

// integerIn reads an integer in a range, from a number or from its digits.
func integerIn(arg element, least, most int64) (int64, error) {
	var whole int64
	isWhole := false
	switch arg.Type {
	case bsoncore.TypeString:
		parsed, err := strconv.ParseInt(string(arg.text()), 10, 64)
		whole, isWhole = parsed, err == nil
	case bsoncore.TypeInt32, bsoncore.TypeInt64:
		whole, isWhole = arg.bson().AsInt64OK()
	default:
	}
	if !isWhole || whole < least || whole > most {
		return 0, fmt.Errorf("not an integer from %d to %d", least, most)
	}
	return whole, nil
}

func textIn(arg element) (string, error) {
	if arg.Type != bsoncore.TypeString {
		return "", fmt.Errorf("a string is needed in place of the %v", arg.Type)
	}
	return string(arg.text()), nil
}

// membersOf returns those members of an object, in that order, if it has no others.
func membersOf(object element, keys ...string) ([]element, error) {
	members := make([]element, len(keys))
	count := 0
	if object.Type == bsoncore.TypeEmbeddedDocument {
		for member := range elementsOf(object.data()) {
			count++
			if i := slices.Index(keys, string(member.key())); i >= 0 {
				members[i] = member
			}
		}
	}
	if count != len(keys) || slices.ContainsFunc(members, func(member element) bool { return member.bytes == nil }) {
		return nil, fmt.Errorf("an object with just %s is needed", strings.Join(keys, " and "))
	}
	return members, nil
}

func makeInt32(b []byte, arg element) (bsoncore.Value, error) {
	whole, err := integerIn(arg, math.MinInt32, math.MaxInt32)
	return bsoncore.Value{Type: bsoncore.TypeInt32, Data: bsoncore.AppendInt32(b, int32(whole))}, err
}

func makeInt64(b []byte, arg element) (bsoncore.Value, error) {
	whole, err := integerIn(arg, math.MinInt64, math.MaxInt64)
	return bsoncore.Value{Type: bsoncore.TypeInt64, Data: bsoncore.AppendInt64(b, whole)}, err
}

func doubleOf(b []byte, number float64) bsoncore.Value {
	if math.IsNaN(number) {
		number = dotNetNaN
	}
	return bsoncore.Value{Type: bsoncore.TypeDouble, Data: bsoncore.AppendDouble(b, number)}
}

// numeralIn gives a string, or a number as text. For any other value it is empty.
func numeralIn(arg element) string {
	switch arg.Type {
	case bsoncore.TypeString:
		return string(arg.text())
	case bsoncore.TypeInt32, bsoncore.TypeInt64:
		return strconv.FormatInt(arg.bson().AsInt64(), 10)
	case bsoncore.TypeDouble:
		return strconv.FormatFloat(arg.bson().Double(), 'g', -1, 64)
	default:
		return ""
	}
}

func makeDouble(b []byte, arg element) (bsoncore.Value, error) {
	number, err := strconv.ParseFloat(numeralIn(arg), 64)
	if err != nil {
		return bsoncore.Value{}, errors.New("not a number that a double can hold")
	}
	return doubleOf(b, number), nil
}

func makeDecimal(b []byte, arg element) (bsoncore.Value, error) {
	number, err := bson.ParseDecimal128(numeralIn(arg))
	if err != nil {
		return bsoncore.Value{}, errors.New("not a number that a Decimal128 can hold")
	}
	high, low := number.GetBytes()
	return bsoncore.Value{Type: bsoncore.TypeDecimal128, Data: bsoncore.AppendDecimal128(b, high, low)}, nil
}

func makeObjectID(b []byte, arg element) (bsoncore.Value, error) {
	text, _ := arg.bson().StringValueOK()
	id, err := bson.ObjectIDFromHex(text)
	if err != nil {
		return bsoncore.Value{}, errors.New("not 24 hexadecimal digits")
	}
	return bsoncore.Value{Type: bsoncore.TypeObjectID, Data: bsoncore.AppendObjectID(b, id)}, nil
}

// dateLayouts are the forms of ISO 8601 that ET's driver or mongosh read, the usual
// ones first. A time without a zone is in UTC.
var dateLayouts = func() (layouts []string) {
	for _, date := range []string{"2006-01-02", "20060102"} {
		for _, clock := range []string{"T15:04:05", "T15:04", "T15", " 15:04:05", " 15:04", "T150405", "T1504", ""} {
			for _, zone := range []string{"Z07:00", "Z0700", "Z07", ""} {
				layouts = append(layouts, date+clock+zone)
			}
		}
	}
	return append(layouts, "2006-01", "2006")
}()

func dateOf(b []byte, milliseconds int64) bsoncore.Value {
	return bsoncore.Value{Type: bsoncore.TypeDateTime, Data: bsoncore.AppendDateTime(b, milliseconds)}
}

// makeDate takes a date as text, or the milliseconds since 1970.
func makeDate(b []byte, arg element) (bsoncore.Value, error) {
	if text, isText := arg.bson().StringValueOK(); isText {
		for _, layout := range dateLayouts {
			if date, err := time.Parse(layout, text); err == nil {
				return dateOf(b, date.UnixMilli()), nil
			}
		}
	}
	milliseconds, err := integerIn(arg, math.MinInt64, math.MaxInt64)
	if err != nil {
		return bsoncore.Value{}, errors.New("not a date like 2022-04-24T08:30:00Z")
	}
	return dateOf(b, milliseconds), nil
}

// makeTimestamp takes the time and the increment, an object with both, or both packed in a long.
func makeTimestamp(b []byte, args []element) (made bsoncore.Value, err error) {
	if len(args) == 1 && args[0].Type == bsoncore.TypeInt64 {
		return bsoncore.Value{Type: bsoncore.TypeTimestamp, Data: append(b, args[0].data()...)}, nil
	}
	if len(args) == 1 {
		if args, err = membersOf(args[0], "t", "i"); err != nil {
			return made, err
		}
	}
	seconds, err := integerIn(args[0], 0, math.MaxUint32)
	if err != nil {
		return made, err
	}
	increment, err := integerIn(args[1], 0, math.MaxUint32)
	return bsoncore.Value{Type: bsoncore.TypeTimestamp, Data: bsoncore.AppendTimestamp(b, uint32(seconds), uint32(increment))}, err
}

func binaryOf(b []byte, subtype byte, data []byte) bsoncore.Value {
	return bsoncore.Value{Type: bsoncore.TypeBinary, Data: bsoncore.AppendBinary(b, subtype, data)}
}

func decodedBinary(b []byte, subtype byte, arg element, decode func(string) ([]byte, error)) (bsoncore.Value, error) {
	text, err := textIn(arg)
	if err != nil {
		return bsoncore.Value{}, err
	}
	data, err := decode(text)
	return binaryOf(b, subtype, data), err
}

// makeRegex takes a pattern, and maybe options.
func makeRegex(b []byte, args []element) (made bsoncore.Value, err error) {
	var texts [2]string
	for i, arg := range args {
		if texts[i], err = textIn(arg); err != nil {
			return made, err
		}
	}
	return regexOf(b, texts[0], texts[1])
}

func regexOf(b []byte, pattern, options string) (bsoncore.Value, error) {
	if strings.ContainsRune(pattern+options, 0) {
		return bsoncore.Value{}, errors.New("a regular expression cannot hold a zero byte")
	}
	sorted := []rune(options) // as BSON demands
	slices.Sort(sorted)
	return bsoncore.Value{Type: bsoncore.TypeRegex, Data: bsoncore.AppendRegex(b, pattern, string(sorted))}, nil
}

// makeCode takes JavaScript, and maybe its scope.
func makeCode(b []byte, args []element) (bsoncore.Value, error) {
	code, err := textIn(args[0])
	switch {
	case len(args) == 1:
		return bsoncore.Value{Type: bsoncore.TypeJavaScript, Data: bsoncore.AppendJavaScript(b, code)}, err
	case args[1].Type != bsoncore.TypeEmbeddedDocument:
		return bsoncore.Value{}, errors.New("the scope must be an object")
	}
	return bsoncore.Value{Type: bsoncore.TypeCodeWithScope, Data: bsoncore.AppendCodeWithScope(b, code, args[1].data())}, err
}

func makeSymbol(b []byte, arg element) (bsoncore.Value, error) {
	text, err := textIn(arg)
	return bsoncore.Value{Type: bsoncore.TypeSymbol, Data: bsoncore.AppendSymbol(b, text)}, err
}
