package trace

import "time"

// Reading the clock costs more than many a system, so a source times only the
// first calls of each, and then a sample. The stride is prime, so as not to fall
// in step with a number of entities.
const (
	TimedExactly = 64
	SampleStride = 61
)

type cost struct {
	system          *System
	calls, failures int64
	exact           time.Duration // in the first calls
	sampled         time.Duration // in the samples
	firsts, samples int64
}

func (h *History) costOf(s *System) *cost {
	if s.Number < len(h.costs) && h.costs[s.Number] != nil {
		return h.costs[s.Number]
	}
	return h.addCost(s)
}

func (h *History) addCost(s *System) *cost {
	for s.Number >= len(h.costs) {
		h.costs = append(h.costs, nil)
	}
	h.costs[s.Number] = &cost{system: s}
	return h.costs[s.Number]
}

// addTime takes 0 for a call that was not timed.
func (c *cost) addTime(elapsed time.Duration, timing Timing) {
	switch {
	case elapsed == 0:
	case timing.First:
		c.exact += elapsed
		c.firsts += timing.Calls
	default:
		c.sampled += elapsed
		c.samples += timing.Calls
	}
}

// estimate is the time of so many calls: that of the first ones, and the mean of the sample for the rest.
func (c *cost) estimate(calls int64) time.Duration {
	mean := float64(c.exact) / float64(max(c.firsts, 1))
	if c.samples > 0 {
		mean = float64(c.sampled) / float64(c.samples)
	}
	return c.exact + time.Duration(mean*float64(max(calls-c.firsts, 0)))
}

// foldedCalls counts those of each system, by its number.
func (h *History) foldedCalls() []int64 {
	counts := make([]int64, len(h.costs))
	if !h.hasFolds {
		return counts
	}
	var calls Unfolder[int32]
	for _, e := range h.records.oldestFirst() {
		if e.IsFoldable() {
			calls.AddCall(e, int32(e.System.Number))
		} else if e.IsFold() {
			ticks := e.FoldedTicks()
			for _, number := range calls.AddFold(e) {
				counts[number] += ticks
			}
		}
	}
	return counts
}

// A Cost is what one system has taken.
type Cost struct {
	System          *System
	Calls, Failures int64
	// Time includes nested calls. Beyond the first calls it is estimated from a sample.
	Time time.Duration
}

// Costs lists the systems that have run, also those of replaced modules.
func (h *History) Costs() (costs []Cost) {
	for number, folded := range h.foldedCalls() {
		if c := h.costs[number]; c != nil && c.calls > 0 {
			calls := c.calls + folded
			costs = append(costs, Cost{c.system, calls, c.failures, c.estimate(calls)})
		}
	}
	return costs
}
