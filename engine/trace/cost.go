package trace

import (
	"time"

	"github.com/etctl/etctl/engine"
)

// Reading the clock costs more than many a system, so after a system's first
// calls only a sample is timed. The stride is prime, so as not to fall in step
// with a number of entities.
const (
	timedExactly = 64
	sampleStride = 61
)

var epoch = time.Now()

// nanoseconds is a monotonic time that is never 0.
func nanoseconds() int64 { return int64(time.Since(epoch)) + 1 }

type cost struct {
	system          *engine.System
	calls, failures int64
	untilSample     int
	exact           int64 // nanoseconds in the first calls
	sampled         int64 // nanoseconds in the samples
	samples         int64
}

func (r *Recorder) costOf(s *engine.System) *cost {
	if s.Number() >= len(r.costs) || r.costs[s.Number()].system == nil {
		r.addCost(s)
	}
	return &r.costs[s.Number()]
}

func (r *Recorder) addCost(s *engine.System) {
	for s.Number() >= len(r.costs) {
		r.costs = append(r.costs, cost{})
	}
	r.costs[s.Number()].system = s
}

// begin counts a call, and returns its starting time if it is to be timed.
func (c *cost) begin() int64 {
	c.calls++
	if c.untilSample--; c.untilSample > 0 {
		return 0
	}
	return c.beginTimed()
}

func (c *cost) beginTimed() int64 {
	if c.calls >= timedExactly {
		c.untilSample = sampleStride
	}
	return nanoseconds()
}

func (c *cost) end(started int64) {
	if elapsed := nanoseconds() - started; c.calls <= timedExactly {
		c.exact += elapsed
	} else {
		c.sampled += elapsed
		c.samples++
	}
}

// A Cost is what one system has taken.
type Cost struct {
	System          *engine.System
	Calls, Failures int64
	// Time includes nested calls. Beyond the first calls it is estimated from a sample.
	Time time.Duration
}

// Costs lists the systems that have run, also those of replaced modules.
func (r *Recorder) Costs() (costs []Cost) {
	for _, c := range r.costs {
		if c.calls == 0 {
			continue
		}
		mean := float64(c.exact) / timedExactly
		if c.samples > 0 {
			mean = float64(c.sampled) / float64(c.samples)
		}
		total := c.exact + int64(mean*float64(max(c.calls-timedExactly, 0)))
		costs = append(costs, Cost{c.system, c.calls, c.failures, time.Duration(total)})
	}
	return costs
}
