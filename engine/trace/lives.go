package trace

import (
	"cmp"
	"iter"
)

// A Life says how an entity came and, if it has, how it went.
type Life struct {
	Entity Who
	// Origin is Create or Restore. Original is set for a transferred copy.
	Origin   Kind
	Original Who
	// Birth is nil for an entity that is older than the history.
	Birth, Death *Cause
}

// lives keeps the lives of all live entities, and of the last disposed ones.
// Entities are numbered in order, so they are kept in pages of neighbours.
type lives struct {
	pages    map[int64]*livesPage
	disposed Ring[int64]
	creators map[creator]int64
}

const livesPerPage = 64

type livesPage struct {
	lives [livesPerPage]keptLife
	used  int
}

// A keptLife is a [Life] without what its entity's [Who] tells. It is unused while it has no cause.
type keptLife struct {
	birth, death *Cause
	// original is the number of the entity that it is a copy of, or 0.
	original int64
	origin   Kind
}

func (k *keptLife) unused() bool { return k.birth == nil && k.death == nil }

type creator struct {
	ofType string
	by     string
}

func newLives() lives {
	return lives{pages: map[int64]*livesPage{}, creators: map[creator]int64{}}
}

// place returns the life of an entity for the caller to give a cause.
func (l *lives) place(number int64) *keptLife {
	page := l.pages[number/livesPerPage]
	if page == nil {
		page = &livesPage{}
		l.pages[number/livesPerPage] = page
	}
	life := &page.lives[number%livesPerPage]
	if life.unused() {
		page.used++
	}
	return life
}

func (l *lives) forget(number int64) {
	page := l.pages[number/livesPerPage]
	if page == nil || page.lives[number%livesPerPage].unused() {
		return
	}
	page.lives[number%livesPerPage] = keptLife{}
	page.used--
	if page.used == 0 {
		delete(l.pages, number/livesPerPage)
	}
}

func (l *lives) begin(e *Event, cause *Cause) {
	*l.place(e.Entity.Number) = keptLife{birth: cause, original: e.Birth.Original.Number, origin: e.Kind}
	l.creators[creator{e.Entity.Type, cause.Doer()}]++
}

func (l *lives) end(who Who, cause *Cause) {
	l.place(who.Number).death = cause
	full := l.disposed.full()
	newest := l.disposed.Next()
	if full {
		l.forget(*newest)
	}
	*newest = who.Number
}

func (l *lives) resize(capacity int) {
	for position, number := range l.disposed.after(0) {
		if position > l.disposed.count-int64(capacity) {
			break
		}
		l.forget(*number)
	}
	l.disposed.Resize(capacity)
}

// Life tells what is known of an entity. One that was disposed too long ago has no causes.
func (h *History) Life(who Who) Life {
	page := h.lives.pages[who.Number/livesPerPage]
	if page == nil {
		return Life{Entity: who}
	}
	kept := page.lives[who.Number%livesPerPage]
	life := Life{Entity: who, Origin: kept.origin, Birth: kept.birth, Death: kept.death}
	if kept.original != 0 {
		life.Original = Who{who.Type, kept.original}
	}
	return life
}

// Ancestry yields the life of an entity, then that of the entity whose system
// in a pass brought it about, and so on. It ends at a command, or with a Life
// that has no Birth if the rest is not known.
func (h *History) Ancestry(who Who) iter.Seq[Life] {
	return func(yield func(Life) bool) {
		for !who.IsNobody() {
			life := h.Life(who)
			if !yield(life) || life.Birth == nil {
				return
			}
			creator := life.Birth.Root().Entity
			if creator.Number >= who.Number { // a creator is older, unless a file is damaged
				return
			}
			who = creator
		}
	}
}

// CommonestCreators names, for each type, the system or method that has created most of
// its entities, or else "commands".
func (h *History) CommonestCreators() map[string]string {
	names, counts := map[string]string{}, map[string]int64{}
	for c, count := range h.lives.creators {
		name := cmp.Or(c.by, "commands")
		if count > counts[c.ofType] || count == counts[c.ofType] && name < names[c.ofType] {
			names[c.ofType], counts[c.ofType] = name, count
		}
	}
	return names
}
