package document

import (
	"bytes"
	"errors"
	"fmt"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// deepestWorld is the deepest tree that any world allows.
const deepestWorld = 10_000

// Encode returns a BSON document as a file of that format holds it. It refuses
// to write JSON that would not read back as the same document.
func Encode(doc []byte, format Format) ([]byte, error) {
	if format == BSON {
		return doc, nil
	}
	shape, err := validate(doc, deepestWorld)
	if err != nil {
		return nil, err
	}
	text, err := bson.MarshalExtJSON(bson.Raw(doc), true, false)
	if err != nil {
		return nil, err
	}
	if shape.dollarKeys || shape.decimals {
		switch back, err := new(jsonParser).parse(nil, jsonText{text, 1}, deepestWorld); {
		case shape.dollarKeys && (err != nil || !bytes.Equal(back, doc)):
			return nil, errors.New("it has a key that starts with $, which JSON would read back as something else; use .bson")
		case err != nil:
			return nil, fmt.Errorf("its JSON could not be read back (%w); use .bson", err)
		}
	}
	return append(text, '\n'), nil
}
