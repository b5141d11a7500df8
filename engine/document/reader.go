package document

import (
	"bufio"
	"errors"
	"io"

	"github.com/etctl/etctl/engine/pipeline"
)

// A Format is a way to write documents in a file.
type Format uint8

const (
	// BSON is documents back to back, as mongodump writes them.
	BSON Format = iota
	// JSON is written as canonical Extended JSON, one document a line. It is also
	// read in relaxed mode, as an array, and in the shell syntax of ET and mongosh.
	JSON
)

// A cutter finds where each document of a file ends, which is the only work that must be done in order.
type cutter interface {
	// next returns the next document, good until the next call, or io.EOF.
	next() (pipeline.Piece, error)
}

// A Converter appends what it makes of a document to out. It is called on several goroutines at once.
type Converter func(out, doc []byte) ([]byte, error)

// A Reader reads a file of documents once. It parses and checks them on all cores, and hands them over
// in order. Its memory is that of the largest document, and of those that it has read ahead.
type Reader struct {
	// OneAtATime hands over each document before the next is looked for. It is for a pipe,
	// whose writer may pause for any time: what has come must not wait for what has not.
	OneAtATime bool

	cutter cutter
	format Format
	depth  int
	// count is how many documents have been found readable, and size what they take as BSON.
	count int
	size  int64
}

// NewReader reads trees of at most that depth. JSON must be UTF-8 with no BOM.
func NewReader(in io.Reader, format Format, depth int) *Reader {
	r := &Reader{format: format, depth: depth}
	if format == JSON {
		r.cutter = &jsonStream{in: in, line: 1}
	} else {
		r.cutter = &bsonStream{in: bufio.NewReaderSize(in, 1<<16)}
	}
	return r
}

// Count is how many documents have been found readable, up to the first fault.
func (r *Reader) Count() int { return r.count }

// Each passes every document to visit as checked BSON, which is good until visit returns. It ends at
// the first fault, or error of visit, and adds the document's number. Only the calling goroutine reads
// the file and calls visit, and no other is left when Each returns.
func (r *Reader) Each(visit func(doc []byte) error) error {
	return r.EachConverted(nil, func(doc, _ []byte) error { return visit(doc) })
}

// EachConverted is [Reader.Each], but also passes what convert has made of each document, if convert is not nil.
func (r *Reader) EachConverted(convert Converter, visit func(doc, converted []byte) error) error {
	j := job{r.format, r.depth, convert}
	p := pipeline.Pipeline[results]{
		Work:    func(b *results, pieces []pipeline.Piece) { b.do(j, pieces) },
		Deliver: func(b *results) error { return r.deliver(b, visit) },
	}
	defer p.Close()
	take := p.Add
	if r.OneAtATime {
		take = p.AddAndDeliver
	}
	for {
		next, readErr := r.cutter.next()
		if readErr != nil {
			return r.finish(&p, readErr)
		}
		if err := take(next); err != nil {
			return err
		}
	}
}

// finish delivers the documents before the place where the reading has ended, as their faults come first.
func (r *Reader) finish(p *pipeline.Pipeline[results], readErr error) error {
	if err := p.Flush(); err != nil || errors.Is(readErr, io.EOF) {
		return err
	}
	return r.faultOfNext(readErr)
}

func (r *Reader) deliver(b *results, visit func(doc, converted []byte) error) error {
	for _, d := range b.documents {
		r.count++
		r.size += int64(len(d.bson))
		err := d.convertErr
		if err == nil {
			err = visit(d.bson, d.converted)
		}
		if err != nil {
			return numbered(r.count, err)
		}
	}
	if b.fault != nil {
		return r.faultOfNext(b.fault)
	}
	return nil
}

// faultOfNext says where in the file a fault of the next document lies.
func (r *Reader) faultOfNext(err error) error {
	if corrupt, isCorrupt := errors.AsType[*corruptError](err); isCorrupt {
		corrupt.offset += r.size
	}
	return numbered(r.count+1, err)
}
