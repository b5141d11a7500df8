package trace

import "fmt"

// An Unfolder knows, for each lane, the outermost calls of its previous tick, and
// so what a [Same] or a [Repeat] stands for. It keeps a T for each call. Folded
// calls are only ever copied in bulk, so the smaller a T is, the faster it goes.
// The zero Unfolder is ready for the first event.
type Unfolder[T any] struct {
	lanes map[Lane]*laneCalls[T]
}

type laneCalls[T any] struct {
	tick              int64
	previous, current []T
}

// IsFoldable reports whether e is one of the calls that a later tick's fold can stand for.
func (e *Event) IsFoldable() bool {
	return e.Kind == Call && e.Depth == 0 && e.Lane != Lane{} && e.System.IsOfType()
}

// IsFold reports whether e stands for calls.
func (e *Event) IsFold() bool { return e.Kind == Same || e.Kind == Repeat }

// FoldedCalls counts the calls that a fold stands for.
func (e *Event) FoldedCalls() int64 { return int64(e.Fold.Calls) * e.FoldedTicks() }

// FoldedTicks counts the ticks that a fold's calls lie in.
func (e *Event) FoldedTicks() int64 { return max(e.Fold.Ticks, 1) }

// LastTick is the Tick of any event but a [Repeat], which goes on from there.
func (e *Event) LastTick() int64 {
	if e.Kind == Repeat {
		return e.Tick + e.FoldedTicks() - 1
	}
	return e.Tick
}

// enter moves the lane of e on to its tick.
func (u *Unfolder[T]) enter(e *Event) *laneCalls[T] {
	l := u.lanes[e.Lane]
	if l == nil {
		if u.lanes == nil {
			u.lanes = map[Lane]*laneCalls[T]{}
		}
		l = &laneCalls[T]{}
		u.lanes[e.Lane] = l
	}
	if e.Tick == l.tick {
		return l
	}
	l.previous, l.current = l.current, l.previous[:0]
	if e.Tick != l.tick+1 { // the ticks between made no calls
		l.previous = l.previous[:0]
	}
	l.tick = e.Tick
	return l
}

// AddCall takes in a call for which [Event.IsFoldable] holds. No fold stands for one before the first tick.
func (u *Unfolder[T]) AddCall(e *Event, kept T) {
	if e.Tick == 0 { // a thread that never ticks would fill the memory
		return
	}
	l := u.enter(e)
	l.current = append(l.current, kept)
}

// Peek returns the calls that the next event, a fold, stands for in each of its
// ticks. The slice is good until the unfolder is given another event.
func (u *Unfolder[T]) Peek(fold *Event) []T {
	previous := u.enter(fold).previous
	if fold.Kind == Repeat {
		return previous
	}
	return previous[fold.Fold.From:][:fold.Fold.Calls]
}

// AddFold takes in a fold, and returns what Peek would have.
func (u *Unfolder[T]) AddFold(fold *Event) []T {
	calls := u.Peek(fold)
	l := u.lanes[fold.Lane]
	l.current = append(l.current, calls...)
	l.tick += fold.FoldedTicks() - 1
	return calls
}

// check returns the error of a fold that the previous tick does not bear out.
func (u *Unfolder[T]) check(fold *Event) error {
	const mostTicks = 1 << 36 // which keeps any count of calls within 64 bits
	l, f := u.enter(fold), fold.Fold
	switch {
	case fold.Kind == Repeat && (f.Ticks < 1 || f.Ticks > mostTicks):
		return fmt.Errorf("it cannot repeat %d ticks", f.Ticks)
	case fold.Kind == Repeat && len(l.current) > 0:
		return fmt.Errorf("tick %d already has calls, so it cannot be a repeat", fold.Tick)
	case fold.Kind == Same && (f.From < 0 || f.Calls < 1 || f.Calls > len(l.previous)-f.From):
		return fmt.Errorf("it stands for %d calls from index %d of the previous tick, which made %d", f.Calls, f.From, len(l.previous))
	case len(l.current)+f.Calls > mostFoldedCalls:
		return fmt.Errorf("a tick can have %d outermost calls at most", mostFoldedCalls)
	}
	return nil
}

// mostFoldedCalls keeps a few lines that each double a tick from filling the memory.
const mostFoldedCalls = 1 << 26
