package importer

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/etctl/etctl/engine/probe"
)

// A scalar is a way in which a single value is stored. Its literal spells a C# constant
// as a default that declares that way, and the zero value for "".
type scalar struct {
	// representation is the driver's name for the BSON type.
	representation string
	literal        func(constant string) string
}

var (
	asInt    = scalar{"Int32", integer}
	asLong   = scalar{"Int64", func(constant string) string { return "long(" + integer(constant) + ")" }}
	asDouble = scalar{"Double", func(constant string) string { return decimal(constant, 64) }}
	asFloat  = scalar{"Double", func(constant string) string {
		return "float32(" + strings.TrimSuffix(decimal(constant, 32), ".0") + ")"
	}}
	asString = scalar{"String", strconv.Quote}
	asDigits = scalar{"String", func(constant string) string { return strconv.Quote(integer(constant)) }}
	asBool   = scalar{"Boolean", func(constant string) string {
		if integer(constant) == "0" {
			return "False"
		}
		return "True"
	}}
)

// fixed is for a type that has no constants.
func fixed(representation, zero string) scalar {
	return scalar{representation, func(string) string { return zero }}
}

// usual says how the driver stores a type unless an attribute says otherwise.
var usual = map[string]scalar{
	"System.Boolean": asBool, "System.String": asString, "System.Single": asFloat, "System.Double": asDouble,
	"System.Byte": asInt, "System.SByte": asInt, "System.Char": asInt, "System.Int16": asInt, "System.UInt16": asInt,
	"System.Int32": asInt, "System.UInt32": asInt, "System.Int64": asLong, "System.UInt64": asLong,
	"System.Decimal":        fixed("String", `"0"`),
	"System.TimeSpan":       fixed("String", `"00:00:00"`),
	"System.DateTime":       fixed("DateTime", `date("0001-01-01T00:00:00Z")`),
	"System.DateTimeOffset": fixed("Array", "[long(0), 0]"),
	"System.Byte[]":         fixed("Binary", `b""`),
}

// ranges holds the limits of the integers that are stored as int32, where those are narrower.
var ranges = map[string]string{
	"System.Int32": "", "System.UInt32": ", min = 0",
	"System.Byte": ", min = 0, max = 255", "System.SByte": ", min = -128, max = 127",
	"System.Int16": ", min = -32768, max = 32767", "System.UInt16": ", min = 0, max = 65535",
}

// readAs holds an example of what the driver reads, for the types where the usual way to
// store them does not show that. None stands for several kinds of value.
var readAs = map[string]string{"System.Decimal": "0.0", "System.TimeSpan": none, "System.Char": none, "System.DateTimeOffset": none}

// withReading wraps the literal of a stored scalar that is no enum, so that it says what ET reads.
func withReading(f *probe.Form, s scalar, literal string) string {
	ordinary := usual[f.Type]
	limits, isLimited := ranges[f.Type]
	limited := func(literal string) string {
		if isLimited {
			return "int32(" + literal + limits + ")"
		}
		return literal
	}
	switch example, isLoose := readAs[f.Type]; {
	case isLoose:
		return fmt.Sprintf("read_as(%s, %s)", literal, example)
	case s.representation != ordinary.representation:
		return fmt.Sprintf("read_as(%s, %s)", literal, limited(ordinary.literal("")))
	}
	return limited(literal)
}

// enumName gives what an enum that is stored as a string has for a number.
func enumName(f *probe.Form, constant string) (name string, found bool) {
	for _, member := range f.Names {
		if strconv.FormatInt(member.Value, 10) == integer(constant) {
			return member.Name, true
		}
	}
	return "", false
}

// scalarOf finds how a form is stored, if it is as a single value. HasLiterals is false
// where the stored form of a constant is not known, as for a double that is stored as a string.
func scalarOf(f *probe.Form) (s scalar, hasLiterals, isScalar bool) {
	name := f.Type
	if f.Category == probe.Enum && len(f.Parts) == 1 {
		name = f.Parts[0].Type
	}
	s, isScalar = usual[name]
	// An enum's serializer says EndOfDocument, which is 0, for the usual way.
	if !isScalar || f.Representation == "" || f.Representation == "EndOfDocument" || f.Representation == s.representation {
		return s, true, isScalar
	}
	isInteger := s.representation == asInt.representation || s.representation == asLong.representation
	if isInteger && f.Representation == asString.representation {
		return asDigits, true, true
	}
	for _, other := range []scalar{asInt, asLong, asDouble, asString, asBool} {
		if other.representation == f.Representation {
			return other, isInteger, true
		}
	}
	return scalar{}, false, false
}

// integer gives 0 for what no int64 holds, which ET cannot store either.
func integer(constant string) string {
	n, err := strconv.ParseInt(constant, 10, 64)
	if err != nil {
		return "0"
	}
	return strconv.FormatInt(n, 10)
}

// decimal spells a number so that Starlark takes it for a float.
func decimal(constant string, bits int) string {
	f, _ := strconv.ParseFloat(constant, bits) // "" is 0
	text := strconv.FormatFloat(f, 'g', -1, bits)
	switch {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return `float("` + text + `")`
	case strings.ContainsAny(text, ".e"):
		return text
	}
	return text + ".0"
}
