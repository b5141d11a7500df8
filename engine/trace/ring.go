package trace

import "iter"

// A ring keeps the last few of a sequence. It grows to its capacity on demand,
// so that a short run does not pay for a long one.
type ring[T any] struct {
	items    []T
	capacity int
	oldest   int   // index in items, once it is full
	count    int64 // ever added
}

// next returns the place of a new item, which may hold the oldest one.
func (r *ring[T]) next() *T {
	r.count++
	if len(r.items) < r.capacity {
		r.items = append(r.items, *new(T))
		return &r.items[len(r.items)-1]
	}
	item := &r.items[r.oldest]
	if r.oldest++; r.oldest == len(r.items) {
		r.oldest = 0
	}
	return item
}

// forgotten counts the items that are no longer kept.
func (r *ring[T]) forgotten() int64 { return r.count - int64(len(r.items)) }

// at takes a number from forgotten()+1 to count.
func (r *ring[T]) at(number int64) *T {
	return &r.items[(r.oldest+int(number-r.forgotten()-1))%len(r.items)]
}

// after yields the kept items whose numbers, counted from 1, are above number.
func (r *ring[T]) after(number int64) iter.Seq2[int64, *T] {
	return func(yield func(int64, *T) bool) {
		for n := max(number, r.forgotten()) + 1; n <= r.count; n++ {
			if !yield(n, r.at(n)) {
				return
			}
		}
	}
}

func (r *ring[T]) resize(capacity int) {
	var kept []T
	for _, item := range r.after(r.count - int64(capacity)) {
		kept = append(kept, *item)
	}
	r.items, r.capacity, r.oldest = kept, capacity, 0
}
