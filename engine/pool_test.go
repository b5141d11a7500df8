package engine_test

import (
	"fmt"
	"testing"

	"github.com/etctl/etctl/engine"
)

// addPooled returns a new pooled A, and the N that its object had.
func (f *fixture) addPooled(n int) (e engine.Entity, leftover int) {
	e = must(f.a.Add(f.Root(), engine.Spec{Pooled: true}, func(c *counter) {
		leftover = c.N
		c.N = n
	}))
	return e, leftover
}

// fillPool makes that many pooled entities, whose N counts from 1, and then disposes them.
func (f *fixture) fillPool(count int) (gone []engine.Entity) {
	for i := range count {
		e, _ := f.addPooled(i + 1)
		gone = append(gone, e)
	}
	for _, e := range gone {
		check(e.Dispose())
	}
	return gone
}

func TestPoolsOfET7AndET8AreLimited(t *testing.T) {
	for profile, kept := range map[engine.Profile]int{engine.ET6: 1100, engine.ET7: 1001, engine.ET8: 1001} {
		f := newFixture(t, engine.Options{Profile: profile})
		f.fillPool(1100)
		equal(t, f.a.Tools().Counts().InPool, int64(kept))
		for i := 1; i <= 1100; i++ {
			want := i
			if i > kept {
				want = 0
			}
			_, leftover := f.addPooled(-1)
			equal(t, leftover, want)
		}
		for range 20 { // the nodes of dropped objects are used again
			for _, e := range f.a.Entities() {
				check(e.Dispose())
			}
			for range 1100 {
				f.addPooled(-1)
			}
		}
		if room := f.a.Tools().Capacity(); room > 1100*3/2 {
			t.Errorf("1,100 entities take room for %d", room)
		}
	}
}

func TestThePoolOfET8HasAFrontSlot(t *testing.T) {
	for profile, want := range map[engine.Profile]string{engine.ET7: "[2 3 9]", engine.ET8: "[9 2 3]"} {
		f := newFixture(t, engine.Options{Profile: profile})
		f.fillPool(3)
		first, _ := f.addPooled(9)
		check(first.Dispose())
		var order []int
		for range 3 {
			shown := f.a.Tools().NextInPool()[0].Value.String()
			_, leftover := f.addPooled(0)
			equal(t, shown, fmt.Sprint(leftover))
			order = append(order, leftover)
		}
		equal(t, fmt.Sprint(order), want)
	}
}

func TestAnObjectThatThePoolDroppedHasNoSuccessor(t *testing.T) {
	f := newFixture(t, engine.Options{Profile: engine.ET7})
	gone := f.fillPool(1003)
	f.add(f.a)
	for range 1002 {
		f.addPooled(0)
	}
	equal(t, gone[1000].Tools().Successor().IsZero(), false)
	equal(t, gone[1001].Tools().Successor(), engine.Entity{})
	equal(t, gone[1002].Tools().Successor(), engine.Entity{})
}

func TestRedefiningMigratesEachPooledObjectOnce(t *testing.T) {
	f := newFixture(t, engine.Options{Profile: engine.ET8})
	migrated := 0
	check(f.Tools().Do(func() error {
		f.fillPool(1003) // all are still usable, and two are not in the pool
		return f.a.Redefine(noFields{}, func(*counter) { migrated++ })
	}))
	equal(t, migrated, 1003)
}

// noFields is a schema that shows nothing of a counter.
type noFields struct{ engine.Schema[counter] }

func (noFields) Fields() []engine.Field { return nil }
