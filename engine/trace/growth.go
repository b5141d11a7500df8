package trace

import "slices"

// mostSamples bounds the moments at which the counts are kept. When it is reached, every other one is dropped.
const mostSamples = 64

// A census keeps how the number of each type's entities has changed, at even steps through the run.
// Time is the tick, or in a real game the furthest tick of any lane.
type census struct {
	indexes map[string]int
	// changes holds, by index, how many more of a type have come than gone.
	changes []int64
	// samples holds the changes as they were at the end of tick 0, stride, 2*stride, and so on.
	samples [][]int64
	stride  int64
	now     int64
	// hasEnded is set once no more births and disposals will be told, so that later ticks say nothing of the counts.
	hasEnded bool
}

func newCensus() census { return census{indexes: map[string]int{}, stride: 1} }

// advance moves on to a tick, unless it has come further.
func (c *census) advance(tick int64) {
	if c.hasEnded {
		return
	}
	c.now = max(c.now, tick)
	for int64(len(c.samples))*c.stride < c.now {
		if len(c.samples) == mostSamples {
			c.thin()
		}
		c.samples = append(c.samples, slices.Clone(c.changes))
	}
}

func (c *census) thin() {
	kept := make([][]int64, 0, mostSamples)
	for i := 0; i < len(c.samples); i += 2 {
		kept = append(kept, c.samples[i])
	}
	c.samples = kept
	c.stride *= 2
}

func (c *census) count(e *Event, change int64) {
	c.advance(e.Tick)
	index, known := c.indexes[e.Entity.Type]
	if !known {
		index = len(c.changes)
		c.indexes[e.Entity.Type] = index
		c.changes = append(c.changes, 0)
	}
	c.changes[index] += change
}

// LiveCounts gives the number of a type's live entities at even steps through the run, from before the first tick to now.
// In a full file they end where it became full.
func (h *History) LiveCounts(typeName string) (counts []int64) {
	c := h.census
	c.samples = slices.Clip(c.samples) // asking must not change it
	c.advance(h.tree.Now())
	index, known := c.indexes[typeName]
	live := h.tree.Counts(typeName).Live()
	older := live // than the history
	if known {
		older -= c.changes[index]
	}
	for _, sample := range c.samples {
		count := older
		if known && index < len(sample) {
			count += sample[index]
		}
		counts = append(counts, count)
	}
	return append(counts, live)
}

// KeepsGrowing takes [History.LiveCounts]. It cuts them into eight parts, and reports whether the lowest of each
// never falls, rises at least three times, and whether the count has risen in the last quarter. So neither start-up nor churn counts.
func KeepsGrowing(counts []int64) bool {
	const mostParts, fewestRises = 8, 3
	parts := min(len(counts), mostParts)
	rises := 0
	var previous int64
	for part := range parts {
		lowest := slices.Min(counts[part*len(counts)/parts : (part+1)*len(counts)/parts])
		switch {
		case part == 0:
		case lowest < previous:
			return false
		case lowest > previous:
			rises++
		}
		previous = lowest
	}
	return rises >= fewestRises && counts[len(counts)-1] > counts[(len(counts)-1)*3/4]
}

// Waits lists the awaits at which a model's coroutines are paused, or a real game's had waited longest when it last said so, oldest first.
func (h *History) Waits() []Wait {
	if len(h.waiters) > 0 {
		return h.pausesByLine()
	}
	return h.waits
}

// FullSince gives the furthest tick that any lane had reached when a real game's file became full, if it has.
func (h *History) FullSince() (tick int64, isFull bool) { return h.census.now, h.census.hasEnded }

// LacksLaterWaits reports whether the file has become full, and has had no list of waits since.
func (h *History) LacksLaterWaits() bool { return h.lacksLaterWaits }
