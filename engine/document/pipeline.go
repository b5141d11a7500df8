package document

import (
	"slices"
	"sync"
)

const (
	// batchSize is how much of a file makes a batch: enough to be worth a goroutine, and little enough to stay in a cache.
	batchSize = 128 << 10
	// batchLength is the most documents in one, as the tiniest take less room than it does to list them.
	batchLength = 4096
	// mostAhead is how much of a file may be read and not yet delivered. A larger document is done by itself.
	mostAhead = 8 << 20
)

// A pipeline gathers pieces into batches, has each batch done on a goroutine of its own, and delivers
// them in order. One goroutine calls its methods, whose errors are those of deliver.
type pipeline struct {
	job     job
	deliver func(*batch) error
	// most is how many batches may be under way.
	most int

	// filling is nil, or a batch that has not started.
	filling *batch
	// started holds the batches under way, oldest first, and ahead counts their text.
	started []*batch
	ahead   int
	// spare holds delivered batches, for their memory, and alone is the one for documents that are done by themselves.
	spare []*batch
	alone batch
}

// add does not keep the piece's text.
func (p *pipeline) add(next piece) error {
	if len(next.text) > mostAhead {
		return p.doAlone(next)
	}
	if p.filling == nil {
		p.filling = p.emptyBatch()
	}
	b := p.filling
	b.add(next)
	if len(b.text) < batchSize && len(b.pieces) < batchLength {
		return nil
	}
	p.start()
	for len(p.started) > p.most || p.ahead > mostAhead {
		if err := p.deliverOldest(); err != nil {
			return err
		}
	}
	return nil
}

// doAlone does a piece where it lies, once all before it are delivered.
func (p *pipeline) doAlone(next piece) error {
	if err := p.flush(); err != nil {
		return err
	}
	p.alone.reset()
	p.alone.pieces = append(p.alone.pieces, next)
	p.alone.do(p.job)
	return p.deliver(&p.alone)
}

// flush delivers all that has been added.
func (p *pipeline) flush() error {
	if p.filling != nil {
		p.start()
	}
	for len(p.started) > 0 {
		if err := p.deliverOldest(); err != nil {
			return err
		}
	}
	return nil
}

// wait returns once no goroutine is at work.
func (p *pipeline) wait() {
	for _, b := range p.started {
		b.working.Wait()
	}
}

func (p *pipeline) start() {
	b := p.filling
	p.filling = nil
	p.started = append(p.started, b)
	p.ahead += len(b.text)
	b.working.Go(func() { b.do(p.job) })
}

func (p *pipeline) deliverOldest() error {
	b := p.started[0]
	p.started = slices.Delete(p.started, 0, 1)
	p.ahead -= len(b.text)
	b.working.Wait()
	// Otherwise, large documents among small ones would in time have grown every batch.
	if len(b.text) <= 4*batchSize {
		p.spare = append(p.spare, b)
	}
	return p.deliver(b)
}

func (p *pipeline) emptyBatch() *batch {
	if len(p.spare) == 0 {
		return &batch{}
	}
	b := p.spare[len(p.spare)-1]
	p.spare = p.spare[:len(p.spare)-1]
	b.reset()
	return b
}

// A job says what is done to each piece.
type job struct {
	format  Format
	depth   int
	convert Converter // or nil
}

// A batch is some pieces in a row, and what has been made of them.
type batch struct {
	pieces []piece
	// documents has one for each piece up to the first with a fault, which is not among them.
	documents []readDocument
	fault     error
	working   sync.WaitGroup

	// These hold the bytes of the pieces and the documents.
	text, parsed, converted []byte
	parser                  jsonParser
}

type readDocument struct {
	bson, converted []byte
	convertErr      error
}

func (b *batch) reset() {
	b.pieces, b.documents = b.pieces[:0], b.documents[:0]
	b.text, b.parsed, b.converted = b.text[:0], b.parsed[:0], b.converted[:0]
}

func (b *batch) add(next piece) {
	start := len(b.text)
	b.text = append(b.text, next.text...)
	b.pieces = append(b.pieces, piece{b.text[start:], next.line})
}

func (b *batch) do(j job) {
	for _, next := range b.pieces {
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

func (b *batch) read(next piece, j job) (doc []byte, err error) {
	doc = next.text
	if j.format == JSON {
		start := len(b.parsed)
		if b.parsed, err = b.parser.parse(b.parsed, next, j.depth); err != nil {
			return nil, err
		}
		doc = b.parsed[start:]
	}
	return doc, validate(doc, j.depth)
}

func (b *batch) convert(doc []byte, j job) ([]byte, error) {
	start := len(b.converted)
	out, err := j.convert(b.converted, doc)
	if err != nil {
		return nil, err
	}
	b.converted = out
	return out[start:], nil
}
