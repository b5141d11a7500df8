package script

import (
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

// checkInterval is how often the watchdog checks the running code. Time is counted in
// these intervals and not read from a clock, so none passes while the whole process is
// suspended.
const checkInterval = 10 * time.Millisecond

// A watchdog ends Starlark code that takes too much memory or time, which
// counting steps cannot see. It runs on a timer, and only while code does.
type watchdog struct {
	running atomic.Pointer[exec]
	// mostBytes and mostIntervals are the limits. With a time limit, both apply to each
	// outermost call. Without one, memory counts from the start of the command.
	mostBytes, mostIntervals atomic.Int64
	// command counts the commands that have begun.
	command atomic.Int64
	// intervals counts the times that the timer has fired, and entities the live entities.
	intervals, entities atomic.Int64
	timerSet            atomic.Bool

	// checking guards the fields below it.
	checking sync.Mutex
	// period names the time over which memory is counted: the command and, with a time
	// limit, the interval in which the call began.
	period [2]int64
	// baseline and entitiesBefore are the size of the heap and the number of entities as
	// that period began.
	baseline       int64
	entitiesBefore int64
}

// setEntities gives the number of live entities, whose memory does not count against the
// code.
func (d *watchdog) setEntities(entities int) {
	if d.entities.Load() != int64(entities) {
		d.entities.Store(int64(entities))
	}
}

// watch makes x the code that is watched, and returns the one that was watched before.
func (d *watchdog) watch(x *exec) (previous *exec) {
	if now := d.intervals.Load(); x.began.Load() != now {
		x.began.Store(now)
	}
	previous = d.running.Swap(x)
	if !d.timerSet.Load() {
		d.startTimer()
	}
	return previous
}

func (d *watchdog) startTimer() {
	if d.timerSet.CompareAndSwap(false, true) {
		time.AfterFunc(checkInterval, d.onTimer)
	}
}

// onTimer counts an interval, checks the limits, and sets the timer again if code is
// still running.
func (d *watchdog) onTimer() {
	d.intervals.Add(1)
	d.check()
	d.timerSet.Store(false)
	if d.running.Load() != nil {
		d.startTimer()
	}
}

// check cancels the running code if it has passed a limit.
func (d *watchdog) check() {
	d.checking.Lock()
	defer d.checking.Unlock()
	x := d.running.Load()
	if x == nil {
		return
	}
	if limit := d.passed(x); limit != "" {
		x.thread.Cancel(string(limit))
		x.cancelled.Store(true)
	}
}

// passed names the limit that the running code has passed, if any.
func (d *watchdog) passed(x *exec) Limit {
	period := [2]int64{d.command.Load() + 1}
	if most := d.mostIntervals.Load(); most > 0 {
		period[1] = x.began.Load()
		if d.intervals.Load()-period[1] > most {
			return LimitTime
		}
	}
	// What was live at the last collection is compared with all that there was at
	// the start, so that garbage never counts against the code.
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	live, all := int64(heap[0].Value.Uint64()), int64(heap[1].Value.Uint64())
	if period != d.period {
		d.period = period
		d.baseline = all
		d.entitiesBefore = d.entities.Load()
	}
	const bytesPerEntity = 1 << 10
	if live-d.baseline > d.mostBytes.Load()+bytesPerEntity*max(d.entities.Load()-d.entitiesBefore, 0) {
		return LimitMemory
	}
	return ""
}
