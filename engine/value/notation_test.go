package value_test

import (
	"strconv"
	"strings"
	"text/scanner"

	"github.com/etctl/etctl/engine/value"
)

// parse reads the notation in which the tests write values. It is JSON without the
// need to quote words, and with these additions:
//
//	5L           an int64
//	0.5F         a float32, as a default declares one
//	pairs{...}   a dict that is declared to be stored as pairs
//	map{...}     a Go map
//	struct{...}  a Go struct
//	slice[...]   a Go slice
func parse(text string) value.Value {
	var p parser
	p.Init(strings.NewReader(text))
	p.Scan()
	return p.value()
}

type parser struct{ scanner.Scanner }

// take returns the present token, and moves to the next.
func (p *parser) take() string {
	token := p.TokenText()
	p.Scan()
	return token
}

// accept moves past the present token if it is that one.
func (p *parser) accept(token string) bool {
	if p.TokenText() != token {
		return false
	}
	p.Scan()
	return true
}

func (p *parser) value() value.Value {
	token := p.take()
	switch token {
	case "":
		panic("the value is not complete")
	case "null":
		return value.Value{}
	case "true", "false":
		return value.Bool(token == "true")
	case "pairs":
		return value.PairsDict(p.value().Pairs())
	case "struct":
		return value.GoStruct(p.value().Pairs())
	case "map", "slice":
		return value.FromGo(p.value())
	case "[":
		var items []value.Value
		for !p.accept("]") {
			items = append(items, p.value())
			p.accept(",")
		}
		return value.List(items)
	case "{":
		var pairs []value.Pair
		for !p.accept("}") {
			key := p.value()
			p.accept(":")
			pairs = append(pairs, value.Pair{Key: key, Value: p.value()})
			p.accept(",")
		}
		return value.Dict(pairs)
	}
	if i, err := strconv.ParseInt(token, 10, 64); err == nil {
		if p.accept("L") {
			return value.Long(i)
		}
		return value.Int(i)
	}
	if f, err := strconv.ParseFloat(token, 64); err == nil {
		if p.accept("F") {
			return value.Float32(float32(f))
		}
		return value.Float(f)
	}
	return value.String(strings.Trim(token, `"`))
}

// show is String with an L after each int64, so that a failure shows a wrong width.
func show(v value.Value) string {
	var parts []string
	for _, item := range v.Items() {
		parts = append(parts, show(item))
	}
	for _, p := range v.Pairs() {
		parts = append(parts, show(p.Key)+": "+show(p.Value))
	}
	switch v.Kind() {
	case value.KindInt64:
		return v.String() + "L"
	case value.KindList:
		return "[" + strings.Join(parts, ", ") + "]"
	case value.KindDict:
		return "{" + strings.Join(parts, ", ") + "}"
	default:
		return v.String()
	}
}
