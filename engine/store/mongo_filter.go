package store

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/etctl/etctl/engine/document"
)

// A Filter picks documents, in MongoDB's query language. The zero Filter picks all.
type Filter struct{ query bson.Raw }

var errNotOneFilter = errors.New(`a filter is one document in braces, such as {Name: "Ann", Level: {$gte: 10}}`)

// ParseFilter reads a filter as it is typed in mongosh, except that an integer keeps all its digits.
func ParseFilter(text string) (Filter, error) {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return Filter{}, errNotOneFilter
	}
	var filter Filter
	reader := document.NewReader(strings.NewReader(text), document.JSON, document.DefaultDepth)
	err := reader.Each(func(query []byte) error {
		filter = Filter{bytes.Clone(query)}
		return nil
	})
	if reader.Count() > 1 || reader.Count() == 1 && err != nil {
		return Filter{}, errNotOneFilter
	}
	if errors.Is(err, document.ErrCut) {
		return Filter{}, errors.New("the filter cannot be read: a bracket or a quote is not closed")
	}
	if fault, isInText := errors.AsType[*document.TextError](err); isInText {
		err = fault.Err // the filter has just one line
	}
	if err != nil {
		return Filter{}, fmt.Errorf("the filter cannot be read: %w", err)
	}
	return filter, nil
}

// Tests reports whether the filter has that key at its top.
func (f Filter) Tests(key string) bool {
	_, err := f.document().LookupErr(key)
	return err == nil
}

func (f Filter) document() bson.Raw {
	if f.query == nil {
		return bson.Raw{5, 0, 0, 0, 0} // the empty document
	}
	return f.query
}

var errBadFilter = errors.New("MongoDB refuses the filter")

var filterFaults = []int{codeBadValue, codeFailedToParse, codeJavaScriptFailed, codeInvalidOperator, codeInvalidRegex}

// blame rewords the server's error if the filter has caused it.
func (f Filter) blame(err error) error {
	var answer mongo.CommandError
	if f.query != nil && errors.As(err, &answer) && slices.Contains(filterFaults, int(answer.Code)) {
		return fmt.Errorf("%w: %s", errBadFilter, answer.Message)
	}
	return err
}
