package engine

import "slices"

// A Step is a part of a tick in which a [Scheduler] makes calls.
type Step uint8

// The steps. Where they lie in a tick depends on the [Profile].
const (
	PostedStep Step = iota
	TimerStep
	LockStep
)

// A Scheduler holds coroutines, timers and locks, and calls them through [Tools.Invoke].
type Scheduler interface {
	// Begin starts a step.
	Begin(Step)
	// Next does the next thing that the step has to do, and reports whether there was one.
	Next(Step) bool
	// EndTick is called after the last pass and step, unless the world is halted.
	EndTick()
}

// stepRules say where a release has the steps.
type stepRules struct {
	// postedFirst puts the posted step before the clock moves. Otherwise it ends the tick.
	postedFirst bool
	// postedCountsAhead lets what is set in that step count from the time that the tick is about to have.
	postedCountsAhead bool
	// inUpdateQueue makes the timer step and the lock step the first entries of the update
	// queue. Otherwise they follow its pass.
	inUpdateQueue bool
}

var profileSteps = [...]stepRules{
	ET6: {postedFirst: true, postedCountsAhead: true, inUpdateQueue: true},
	ET7: {postedFirst: true},
	ET8: {inUpdateQueue: true},
}

func (w *World) stepRules() stepRules { return profileSteps[w.options.Profile] }

// SetScheduler gives the world its one scheduler. Until it has one, a tick has no steps.
func (tools Tools) SetScheduler(s Scheduler) { tools.world.scheduler = s }

// Time is the world's clock, in milliseconds. It starts at 0, and each tick adds the Frame of the [Options].
func (tools Tools) Time() int64 { return tools.world.time }

// TimerTime is the time from which a timer counts if it is set now.
func (tools Tools) TimerTime() int64 {
	w := tools.world
	if w.clockIsBehind && w.stepRules().postedCountsAhead {
		return w.time + int64(w.options.Frame)
	}
	return w.time
}

// beginFrame moves the clock, after the posted step if that comes first. It returns the limit that has cut that step.
func (w *World) beginFrame() (limitErr error) {
	if w.stepRules().postedFirst {
		w.clockIsBehind = true
		limitErr = w.runStep(PostedStep, nil)
		w.clockIsBehind = false
	}
	w.time += int64(w.options.Frame)
	return limitErr
}

// endFrame takes and returns the first limit of the tick.
func (w *World) endFrame(limitErr error) error {
	if !w.stepRules().postedFirst {
		limitErr = w.runStep(PostedStep, limitErr)
	}
	if w.scheduler != nil && w.halt == nil {
		w.scheduler.EndTick()
	}
	return limitErr
}

// runStep is for a step that is no part of a pass. It takes and returns the first limit of the tick.
func (w *World) runStep(step Step, limitErr error) error {
	w.makeCallsOf(step)
	return w.liftLimitHalt(limitErr)
}

func (w *World) makeCallsOf(step Step) {
	if w.scheduler == nil || w.halt != nil {
		return
	}
	w.scheduler.Begin(step)
	for w.halt == nil && w.scheduler.Next(step) {
		w.releaseDisposed()
	}
}

// queuedSteps are those that can stand in the update queue, in their order there. Each has its own
// value as its handle, which no entity has, since page 0 has none.
var queuedSteps = [...]handle{handle(TimerStep), handle(LockStep)}

// visitPageZero is what a pass calls for the entries that are no entities.
func visitPageZero(w *World, h handle) {
	if h != tombstone {
		w.visitStep(Step(h))
	}
}

func (w *World) visitStep(step Step) {
	w.endVisit()
	hadBlankCall := w.depth > 0
	w.depth = 0
	w.makeCallsOf(step)
	if hadBlankCall {
		w.pushBlank()
	}
}

// queuesSteps reports whether the update queue is to hold the [queuedSteps].
func (w *World) queuesSteps() bool { return w.scheduler != nil && w.stepRules().inUpdateQueue }

// putStepsInQueue is called just before an update pass.
func (w *World) putStepsInQueue() {
	q := &w.queues[Update]
	if q.hasSteps || !w.queuesSteps() {
		return
	}
	q.entries = slices.Insert(q.entries, 0, queuedSteps[:]...)
	w.notePlaces(Update)
	q.hasSteps = true
	if q.pinned {
		q.closed += len(queuedSteps)
	}
}
