package document

import "github.com/etctl/etctl/engine/pipeline"

// A job says what is done to each piece.
type job struct {
	format  Format
	depth   int
	convert Converter // or nil
}

// results are what has been made of some pieces in a row.
type results struct {
	// documents has one for each piece up to the first with a fault, which is not among them.
	documents []readDocument
	fault     error

	// These hold the bytes of the documents.
	parsed, converted []byte
	parser            jsonParser
}

type readDocument struct {
	bson, converted []byte
	convertErr      error
}

// do replaces what they hold.
func (b *results) do(j job, pieces []pipeline.Piece) {
	b.documents, b.parsed, b.converted = b.documents[:0], b.parsed[:0], b.converted[:0]
	for _, next := range pieces {
		var d readDocument
		if d.bson, b.fault = b.read(next, j); b.fault != nil {
			return
		}
		if j.convert != nil {
			d.converted, d.convertErr = b.convert(d.bson, j)
		}
		b.documents = append(b.documents, d)
	}
}

func (b *results) read(next pipeline.Piece, j job) (doc []byte, err error) {
	doc = next.Text
	if j.format == JSON {
		start := len(b.parsed)
		if b.parsed, err = b.parser.parse(b.parsed, next, j.depth); err != nil {
			return nil, err
		}
		doc = b.parsed[start:]
	}
	return doc, validate(doc, j.depth)
}

func (b *results) convert(doc []byte, j job) ([]byte, error) {
	start := len(b.converted)
	out, err := j.convert(b.converted, doc)
	if err != nil {
		return nil, err
	}
	b.converted = out
	return out[start:], nil
}
