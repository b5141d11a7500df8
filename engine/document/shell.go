package document

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etctl/etctl/engine/value"
)

// rewriteWord turns a bare word of MongoDB's shell syntax into Extended JSON.
func (s *jsonScanner) rewriteWord(word string) error {
	s.skipSpace()
	if word == "new" && s.peek() != ':' {
		word = string(s.appendWord(nil))
		s.skipSpace()
	}
	text := word
	switch {
	case s.peek() == ':':
		text = `"` + word + `"`
	case s.peek() == '(':
		args, err := s.arguments()
		if err != nil {
			return err
		}
		if text, err = construct(word, args); err != nil {
			return s.errorf("%s(%s): %v", word, strings.Join(args, ", "), err)
		}
	case word == "NaN" || word == "Infinity" || word == "-Infinity":
		text = wrap("$numberDouble", word)
	case word == "undefined":
		text = `{"$undefined":true}`
	case word == "MinKey" || word == "MaxKey":
		text, _ = construct(word, nil)
	case word != "true" && word != "false" && word != "null":
		return s.errorf("unexpected word %q", word)
	}
	s.out = append(s.out, text...)
	return nil
}

// arguments reads a list of strings and numbers in parentheses.
func (s *jsonScanner) arguments() (args []string, err error) {
	_, _ = s.in.Discard(1) // the parenthesis that was peeked
	for len(args) <= 2 {
		s.skipSpace()
		c, err := s.read()
		switch start := len(s.out); {
		case err != nil || c == ')':
			return args, err
		case c == ',':
		case c == '"' || c == '\'':
			var arg string
			if err := s.copyString(c); err != nil {
				return nil, err
			}
			if err := json.Unmarshal(s.out[start:], &arg); err != nil {
				return nil, s.errorf("%v", err)
			}
			args = append(args, arg)
			s.out = s.out[:start]
		case isWordByte(c):
			args = append(args, string(s.appendWord([]byte{c})))
		default:
			_ = s.in.UnreadByte() // it was just read
			return nil, s.unexpected("among a constructor's arguments")
		}
	}
	return nil, s.errorf("a constructor has too many arguments")
}

func quote(s string) string { return string(value.AppendJSONString(nil, s)) }

func wrap(key, text string) string { return `{"` + key + `":` + quote(text) + "}" }

func construct(name string, args []string) (string, error) {
	switch fmt.Sprint(name, "/", len(args)) {
	case "NumberLong/1", "Long/1":
		_, err := strconv.ParseInt(args[0], 10, 64)
		return wrap("$numberLong", args[0]), numberError(err)
	case "NumberInt/1", "Int32/1":
		_, err := strconv.ParseInt(args[0], 10, 32)
		return wrap("$numberInt", args[0]), numberError(err)
	case "Double/1":
		return wrap("$numberDouble", args[0]), nil
	case "NumberDecimal/1", "Decimal128/1":
		return wrap("$numberDecimal", args[0]), nil
	case "ObjectId/1":
		return wrap("$oid", args[0]), nil
	case "ISODate/1", "Date/1":
		return constructDate(args[0])
	case "Timestamp/2":
		return fmt.Sprintf(`{"$timestamp":{"t":%s,"i":%s}}`, args[0], args[1]), checkUint32(args)
	case "MinKey/0":
		return `{"$minKey":1}`, nil
	case "MaxKey/0":
		return `{"$maxKey":1}`, nil
	case "BinData/2":
		data, err := base64.StdEncoding.DecodeString(args[1])
		return constructBinary(args[0], data, err)
	case "HexData/2":
		data, err := hex.DecodeString(args[1])
		return constructBinary(args[0], data, err)
	case "UUID/1", "CSUUID/1", "JUUID/1", "PYUUID/1":
		return constructUUID(name, args[0])
	}
	return "", errors.New("no such constructor of MongoDB's shell is known")
}

func numberError(err error) error {
	if err != nil {
		return errors.New("not an integer of that size")
	}
	return nil
}

func checkUint32(args []string) error {
	for _, arg := range args {
		if _, err := strconv.ParseUint(arg, 10, 32); err != nil {
			return numberError(err)
		}
	}
	return nil
}

func constructDate(text string) (string, error) {
	milliseconds, err := strconv.ParseInt(text, 10, 64)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly} {
		if t, parseErr := time.Parse(layout, text); parseErr == nil {
			milliseconds = t.UnixMilli()
			err = nil
		}
	}
	if err != nil {
		return "", errors.New("not a date like 2022-04-24T08:30:00Z")
	}
	return fmt.Sprintf(`{"$date":{"$numberLong":"%d"}}`, milliseconds), nil
}

func constructBinary(subtype string, data []byte, dataErr error) (string, error) {
	n, err := strconv.ParseUint(subtype, 10, 8)
	text := fmt.Sprintf(`{"$binary":{"base64":"%s","subType":"%02x"}}`, base64.StdEncoding.EncodeToString(data), n)
	return text, errors.Join(numberError(err), dataErr)
}

// constructUUID follows the byte orders of the old C# and Java drivers.
func constructUUID(name, text string) (string, error) {
	data, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
	if err != nil || len(data) != 16 {
		return "", errors.New("not a UUID")
	}
	switch name {
	case "UUID":
		return constructBinary("4", data, nil)
	case "CSUUID":
		slices.Reverse(data[:4])
		slices.Reverse(data[4:6])
		slices.Reverse(data[6:8])
	case "JUUID":
		slices.Reverse(data[:8])
		slices.Reverse(data[8:])
	}
	return constructBinary("3", data, nil)
}

// copyRegex rewrites /pattern/options, whose first slash has been read.
func (s *jsonScanner) copyRegex() error {
	var pattern []byte
	for escaped := false; len(pattern) < 1<<20 && s.peek() != '\n' && (len(pattern) > 0 || s.peek() != '/'); {
		switch c, err := s.read(); {
		case err != nil:
			return err
		case c == '/' && escaped:
			pattern[len(pattern)-1] = c
			escaped = false
		case c == '/':
			s.out = fmt.Appendf(s.out, `{"$regularExpression":{"pattern":%s,"options":"%s"}}`, quote(string(pattern)), s.appendWord(nil))
			return nil
		default:
			pattern = append(pattern, c)
			escaped = c == '\\' && !escaped
		}
	}
	return s.errorf("unexpected '/': JSON has no comments")
}
