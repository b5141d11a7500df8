package trace

import "iter"

// A Ring keeps the last few items of a sequence, which are numbered from 1. It
// grows to its capacity on demand, so that a short run does not pay for a long one.
// It must be given a capacity, with [Ring.Resize], before its first item.
type Ring[T any] struct {
	items    []T
	capacity int
	next     int   // the index that follows the newest item
	count    int64 // ever added
}

// Next returns the place of a new item, which holds the oldest one if the ring is full.
func (r *Ring[T]) Next() *T {
	if r.next == len(r.items) {
		r.growOrWrap()
	}
	r.count++
	r.next++
	return &r.items[r.next-1]
}

func (r *Ring[T]) growOrWrap() {
	if r.full() {
		r.next = 0
		return
	}
	if len(r.items) == cap(r.items) { // append would grow a large slice by only a quarter
		r.reserve(max(2*len(r.items), 16))
	}
	r.items = r.items[:len(r.items)+1]
}

// reserve makes room for so many items in all, as far as the capacity allows.
func (r *Ring[T]) reserve(count int) {
	count = min(count, r.capacity)
	if count > cap(r.items) {
		r.items = append(make([]T, 0, count), r.items...)
	}
}

func (r *Ring[T]) full() bool { return len(r.items) == r.capacity }

// forgotten counts the items that are no longer kept.
func (r *Ring[T]) forgotten() int64 { return r.count - int64(len(r.items)) }

// at takes a number from forgotten()+1 to count.
func (r *Ring[T]) at(number int64) *T {
	i := r.next + int(number-r.forgotten()-1)
	if i >= len(r.items) {
		i -= len(r.items)
	}
	return &r.items[i]
}

// after yields the kept items that follow a number, with their own.
func (r *Ring[T]) after(number int64) iter.Seq2[int64, *T] {
	return func(yield func(int64, *T) bool) {
		for n := max(number, r.forgotten()) + 1; n <= r.count; n++ {
			if !yield(n, r.at(n)) {
				return
			}
		}
	}
}

// Backward yields the kept items, newest first.
func (r *Ring[T]) Backward() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for n := r.count; n > r.forgotten(); n-- {
			if !yield(r.at(n)) {
				return
			}
		}
	}
}

// Resize changes the capacity, and keeps the newest items. Nothing can be added while it is 0.
func (r *Ring[T]) Resize(capacity int) {
	kept := make([]T, 0, min(2*len(r.items), capacity))
	for _, item := range r.after(r.count - int64(capacity)) {
		kept = append(kept, *item)
	}
	r.items, r.capacity, r.next = kept, capacity, len(kept)
}
