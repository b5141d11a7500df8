package script

import (
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"
)

// beat is how often the watchdog looks. Time is counted in beats, so none passes
// while the whole process is suspended.
const beat = 10 * time.Millisecond

// A watchdog ends Starlark code that takes too much memory or time, which
// counting steps cannot see. It runs on a timer, and only while code does.
type watchdog struct {
	running atomic.Pointer[exec]
	// mostBytes and mostBeats are the limits. With mostBeats set, each outermost
	// call has them to itself; otherwise memory counts from the start of the command.
	mostBytes, mostBeats atomic.Int64
	command              atomic.Int64
	beats, entities      atomic.Int64
	awake                atomic.Bool

	checking       sync.Mutex
	period         [2]int64 // the command, and the beat at which the call began if that counts
	baseline       int64    // the size of the heap as that period began
	entitiesBefore int64
}

// count takes the number of live entities.
func (d *watchdog) count(entities int) {
	if d.entities.Load() != int64(entities) {
		d.entities.Store(int64(entities))
	}
}

// watch makes x the code that is watched, and returns what was before.
func (d *watchdog) watch(x *exec) (previous *exec) {
	if now := d.beats.Load(); x.began.Load() != now {
		x.began.Store(now)
	}
	previous = d.running.Swap(x)
	if !d.awake.Load() {
		d.wake()
	}
	return previous
}

func (d *watchdog) wake() {
	if d.awake.CompareAndSwap(false, true) {
		time.AfterFunc(beat, d.look)
	}
}

func (d *watchdog) look() {
	d.beats.Add(1)
	d.check()
	d.awake.Store(false)
	if d.running.Load() != nil {
		d.wake()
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
	if most := d.mostBeats.Load(); most > 0 {
		period[1] = x.began.Load()
		if d.beats.Load()-period[1] > most {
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
