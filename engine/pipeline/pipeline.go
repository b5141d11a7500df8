// Package pipeline works on the pieces of a file, such as its documents or its lines, on all
// cores. It delivers the results in order, and holds only a bounded part of the file at a time.
package pipeline

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
)

const (
	// batchSize is how much of a file makes a batch: enough to be worth a goroutine, and little enough to stay in a cache.
	batchSize = 128 << 10
	// batchLength is the most pieces in one, as the tiniest take less room than their results.
	batchLength = 2048
	// mostAhead is how much of a file may be added and not yet delivered. A larger piece is done by itself.
	mostAhead = 8 << 20
)

// A Piece is a part of a file that can be worked on without the others.
type Piece struct {
	Text []byte
	// Line is the number of its first, if the file has lines.
	Line int
}

// A Pipeline gathers pieces into batches, and has a goroutine turn each batch into its Results.
// One goroutine calls its methods, and must end with [Pipeline.Close]. Their errors are those of Deliver.
type Pipeline[Results any] struct {
	// Work runs for several batches at once. The results are zero, or else those of an
	// earlier batch, whose memory it can reuse. They may point into the pieces.
	Work func(*Results, []Piece)
	// Deliver runs on the caller's goroutine, for one batch after another. It must not keep the results.
	Deliver func(*Results) error

	// filling is nil, or a batch that has not started.
	filling *batch[Results]
	// started holds the batches under way, oldest first, and ahead counts their text.
	started []*batch[Results]
	ahead   int
	// spare holds delivered batches, for their memory.
	spare []*batch[Results]
	// alone is for the pieces that are done by themselves.
	alone batch[Results]
}

// A batch is some pieces in a row, and what has been made of them.
type batch[Results any] struct {
	pieces []Piece
	// text holds the bytes of the pieces.
	text    []byte
	results Results
	working sync.WaitGroup
	// panicked describes the panic of the work, with its stack, for the caller's goroutine to panic with in turn.
	panicked error
}

// Add takes a copy of the next piece. It delivers earlier ones if too many are under way.
func (p *Pipeline[Results]) Add(next Piece) error {
	if len(next.Text) > mostAhead {
		return p.AddAndDeliver(next)
	}
	if p.filling == nil {
		p.filling = p.emptyBatch()
	}
	b := p.filling
	start := len(b.text)
	b.text = append(b.text, next.Text...)
	b.pieces = append(b.pieces, Piece{b.text[start:], next.Line})
	if len(b.text) < batchSize && len(b.pieces) < batchLength {
		return nil
	}
	p.start()
	for len(p.started) > 2*runtime.GOMAXPROCS(0) || p.ahead > mostAhead {
		if err := p.deliverOldest(); err != nil {
			return err
		}
	}
	return nil
}

// AddAndDeliver delivers all earlier pieces, and then this one, which it works on where it lies.
func (p *Pipeline[Results]) AddAndDeliver(next Piece) error {
	if err := p.Flush(); err != nil {
		return err
	}
	p.alone.pieces = append(p.alone.pieces[:0], next)
	p.Work(&p.alone.results, p.alone.pieces)
	return p.Deliver(&p.alone.results)
}

// Flush delivers all that has been added.
func (p *Pipeline[Results]) Flush() error {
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

// Close delivers nothing more, and returns once no goroutine is at work.
func (p *Pipeline[Results]) Close() {
	for _, b := range p.started {
		b.working.Wait()
	}
}

func (p *Pipeline[Results]) start() {
	b := p.filling
	p.filling = nil
	p.started = append(p.started, b)
	p.ahead += len(b.text)
	b.working.Go(func() {
		defer func() {
			if value := recover(); value != nil {
				b.panicked = fmt.Errorf("%v\n%s", value, debug.Stack())
			}
		}()
		p.Work(&b.results, b.pieces)
	})
}

func (p *Pipeline[Results]) deliverOldest() error {
	b := p.started[0]
	p.started = slices.Delete(p.started, 0, 1)
	p.ahead -= len(b.text)
	b.working.Wait()
	if b.panicked != nil {
		panic(b.panicked)
	}
	// If all were kept, large pieces among small ones would in time have grown every batch.
	if len(b.text) <= 4*batchSize {
		p.spare = append(p.spare, b)
	}
	return p.Deliver(&b.results)
}

func (p *Pipeline[Results]) emptyBatch() *batch[Results] {
	if len(p.spare) == 0 {
		return &batch[Results]{}
	}
	b := p.spare[len(p.spare)-1]
	p.spare = p.spare[:len(p.spare)-1]
	b.pieces, b.text = b.pieces[:0], b.text[:0]
	return b
}
