package engine

const (
	pageBits     = 8
	pageSize     = 1 << pageBits
	wordsPerPage = pageSize / 64
	maxEntities  = 1 << 30
)

// A handle is a node's address: its page's number, then its offset there.
type handle uint32

// A page holds the tree links of entities of one type. Their data lies in a
// parallel page of that type's [Class]. Pages never move.
type page struct {
	world  *World
	typ    *Type
	number uint32 // in World.pages
	local  uint32 // in Type.pages
	// nodes has up to pageSize of them. A type's first pages are smaller, as most types have few entities.
	nodes []node
	// unused has a bit for each node that no entity or pooled object has.
	unused [wordsPerPage]uint64
	// places gives each entity's place in each queue: 1 + its index there, or 0 if it is not queued.
	// It is nil until one has joined that queue.
	places [queueCount][]int32
	// wholeIn is the last edition of each queue that was seen to list all of the page, in order.
	wholeIn [queueCount]int
	// firstUsers gives the instance number of the first entity that had each pooled object. An object
	// that a full pool drops leaves its node to another, so the node alone does not tell that two had the same.
	firstUsers []int64
	// origins gives the entity that each draft replaces in a transfer. It is nil until one does.
	origins []Entity

	// What systems ask for all the time lies apart from the nodes, so that it takes little of the processor's cache.

	// tags tells which entity has each node.
	tags [pageSize]tag
	// parents holds what [Entity.Parent] gives. Unlike node.parent, it is 0 once the entity's destroy systems have run.
	parents [pageSize]handle
	// scenes holds the nearest scene at or above each entity. It stays when the entity is disposed.
	scenes [pageSize]handle
}

func (p *page) first() handle { return handle(p.number << pageBits) }

func (w *World) pageOf(h handle) *page { return w.pages[h>>pageBits] }

// addPage gives the type room for more entities.
func (t *Type) addPage() *page {
	w, size := t.world, pageSize
	if smallSizes := [...]int{4, 16, 64}; len(t.pages) < len(smallSizes) {
		size = smallSizes[len(t.pages)]
	}
	p := &page{nodes: t.spare.take(size, t.capacity), world: w, typ: t, number: uint32(len(w.pages)), local: uint32(len(t.pages))}
	for offset := range size {
		p.markUnused(uint8(offset))
	}
	w.pages = append(w.pages, p)
	w.nodes = append(w.nodes, p.nodes)
	t.pages = append(t.pages, p)
	t.data.grow(p)
	t.capacity += size
	return p
}

// A slab holds memory for pages that is allocated but not yet used. Pages that lie side by side
// let the processor fetch ahead during a pass.
type slab[T any] []T

// take returns room for so many. It refills the slab in proportion to the number in use,
// so that little memory is ever spare.
func (s *slab[T]) take(size, used int) []T {
	if len(*s) < size {
		*s = make([]T, size*min(1+used/pageSize/4, 64))
	}
	taken := (*s)[:size:size]
	*s = (*s)[size:]
	return taken
}

// A byHandle holds a value for some entities. It has memory only for their pages,
// and a pointer for each page between those.
type byHandle[T any] struct {
	firstPage uint32
	pages     []*[pageSize]T
}

// get is zero for an entity whose value has not been set.
func (b *byHandle[T]) get(page uint32, offset uint8) (value T) {
	if i := uint(page - b.firstPage); i < uint(len(b.pages)) && b.pages[i] != nil {
		return b.pages[i][offset]
	}
	return value
}

func (b *byHandle[T]) set(h handle, value T) {
	page := uint32(h >> pageBits)
	if i := uint(page - b.firstPage); i >= uint(len(b.pages)) || b.pages[i] == nil {
		b.addPage(page)
	}
	b.pages[page-b.firstPage][uint8(h)] = value
}

func (b *byHandle[T]) addPage(page uint32) {
	if b.pages == nil {
		b.firstPage = page
	}
	if page < b.firstPage {
		// Going twice as far back as is needed keeps a descending order from being quadratic.
		added := min(max(b.firstPage-page, uint32(len(b.pages))), b.firstPage)
		b.pages = append(make([]*[pageSize]T, added), b.pages...)
		b.firstPage -= added
	}
	for int(page-b.firstPage) >= len(b.pages) {
		b.pages = append(b.pages, nil)
	}
	b.pages[page-b.firstPage] = new([pageSize]T)
}
