package document

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/etctl/etctl/engine/pipeline"
)

// deepestWorld is the deepest tree that any world allows.
const deepestWorld = 10_000

// Encode returns a BSON document as a file of that format holds it. It refuses
// to write JSON that would not read back as the same document.
func Encode(doc []byte, format Format) ([]byte, error) {
	if format == BSON {
		return doc, nil
	}
	if err := validate(doc, deepestWorld); err != nil {
		return nil, err
	}
	return AppendEncoded(nil, doc, format)
}

// AppendEncoded is [Encode] for a document as a [Reader] returned it, which needs no second check.
func AppendEncoded(out, doc []byte, format Format) ([]byte, error) {
	if format == BSON {
		return append(out, doc...), nil
	}
	var w jsonWriter
	start := len(out)
	out = w.object(out, doc)
	if w.err != nil {
		return nil, w.err
	}
	if w.hasDollarKey || w.hasDecimal {
		switch back, err := new(jsonParser).parse(nil, pipeline.Piece{Text: out[start:], Line: 1}, deepestWorld); {
		case w.hasDollarKey && (err != nil || !bytes.Equal(back, doc)):
			return nil, errors.New("it has a key that starts with $, which JSON would read back as something else; use .bson")
		case err != nil:
			return nil, fmt.Errorf("its JSON could not be read back (%w); use .bson", err)
		}
	}
	return append(out, '\n'), nil
}
