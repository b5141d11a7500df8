package engine

import "math/bits"

// A round hands out a type's unused nodes in the order of memory, page by page. Newcomers
// join the tail of a queue, so a pass then goes through memory in order too, which the processor
// can foresee. Taking the node that was freed last would shuffle the queues over time.
type round struct {
	// page is the one that it has come to, and word the index in that page's unused.
	page *page
	word uint8
}

// take finds a zeroed object for a new entity, whose tag has only the offset so far.
func (t *Type) take() Entity {
	r := &t.round
	for r.page == nil || r.page.unused[r.word%wordsPerPage] == 0 {
		t.advanceRound()
	}
	word := &r.page.unused[r.word%wordsPerPage]
	offset := r.word*64 + uint8(bits.TrailingZeros64(*word))
	*word &= *word - 1 // which clears that bit
	t.occupied++
	return Entity{r.page, tag(offset)}
}

// advanceRound goes on to the next word. After the last page a new round starts, if over
// a quarter of the nodes are unused so that its entities lie close together. Otherwise it adds a page.
func (t *Type) advanceRound() {
	switch r := &t.round; {
	case r.page != nil && r.word+1 < wordsPerPage:
		r.word++
	case r.page != nil && int(r.page.local)+1 < len(t.pages):
		*r = round{page: t.pages[r.page.local+1]}
	case t.capacity-t.occupied > t.capacity/4:
		*r = round{page: t.pages[0]}
	default:
		*r = round{page: t.addPage()}
	}
}

func (p *page) markUnused(offset uint8) { p.unused[offset/64] |= 1 << (offset % 64) }

// isUnused reports whether all its nodes are.
func (p *page) isUnused() bool {
	count := 0
	for _, word := range p.unused {
		count += bits.OnesCount64(word)
	}
	return count == len(p.nodes)
}
