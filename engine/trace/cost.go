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
	samples         int64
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
func (c *cost) addTime(elapsed time.Duration) {
	switch {
	case elapsed == 0:
	case c.calls <= TimedExactly:
		c.exact += elapsed
	default:
		c.sampled += elapsed
		c.samples++
	}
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
	for _, c := range h.costs {
		if c == nil || c.calls == 0 {
			continue
		}
		mean := float64(c.exact) / TimedExactly
		if c.samples > 0 {
			mean = float64(c.sampled) / float64(c.samples)
		}
		estimated := time.Duration(mean * float64(max(c.calls-TimedExactly, 0)))
		costs = append(costs, Cost{c.system, c.calls, c.failures, c.exact + estimated})
	}
	return costs
}
