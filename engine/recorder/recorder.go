// Package recorder turns what a live world does into events, and offers its
// entities as a [trace.Tree]. It reports facts; what they mean is decided elsewhere.
package recorder

import (
	"errors"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/clock"
	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
)

// A Recorder observes one world, and passes its events to a history and a finder of hazards.
type Recorder struct {
	Tree    *Tree
	History *trace.History
	Hazards *hazard.Finder

	world   engine.Tools
	scripts *script.Runtime
	stop    func()
	// complete is set if the events must be enough to rebuild the tree from.
	complete bool
	facts    int64

	tick           int64
	inTick, paused bool
	depth          int32 // counts the open calls
	// due is the detail of the callback, the timer or the coroutine that runs next.
	due     trace.Detail
	timings []timing
	flood   flood
	guard   guard
	descriptions
	described describedTables
	// lastUsers holds, for each pooled object, the entity that last had it.
	lastUsers map[int]trace.Who
	// placeTexts holds the lines at which coroutines have paused, as text.
	placeTexts map[source.Place]string

	// These are reused from event to event, so that none is allocated.
	other  trace.Event
	detail trace.Detail
	birth  trace.Birth
	wait   trace.Pending
	// Calls and writes are nearly all the events. Each has one of its own, which need not be cleared.
	call, write trace.Event
}

// A timing is an open call whose time is being taken.
type timing struct {
	depth int32
	began clock.Instant
}

// Watch starts recording a world, between ticks. Scripts is its runtime.
func Watch(w *engine.World, scripts *script.Runtime) *Recorder {
	r := &Recorder{
		Tree: newTree(w, scripts), world: w.Tools(), scripts: scripts, tick: w.Now(),
		lastUsers: map[int]trace.Who{}, placeTexts: map[source.Place]string{},
	}
	r.call = trace.Event{Kind: trace.Call}
	r.write = trace.Event{Kind: trace.Write, Detail: &trace.Detail{Change: &trace.Change{}}}
	r.History = trace.NewHistory(r.Tree, trace.DefaultCapacity)
	r.Hazards = hazard.NewFinder(r.Tree, r.History)
	r.stop = r.world.Observe(engine.Observer{Enter: r.enter, Leave: r.leave, Wrote: r.wrote, Notice: r.notice})
	scripts.Waits().Observe = r.noticeOfWait
	scripts.Waits().Retell()
	return r
}

// Stop ends the recording. What is kept can still be read.
func (r *Recorder) Stop() {
	r.scripts.Waits().Observe = nil
	r.stop()
}

// SetCapacity says how many records, writes and disposed entities are kept. It must be positive.
func (r *Recorder) SetCapacity(capacity int) {
	if capacity != r.History.Capacity() {
		r.History.SetCapacity(capacity)
		r.Tree.disposed.Resize(capacity)
	}
}

// Complete makes the events hold all that a [trace.Mirror] needs, as those for a
// file must. Otherwise they leave out what the world itself can be asked for.
// It must be called before anything happens in the world.
func (r *Recorder) Complete() {
	r.complete = true
	r.scripts.NameGiven, r.scripts.Assigned = r.nameGiven, r.assigned
	r.Hazards.Claimed = r.claimed
	r.DescribeAgain()
}

// Facts counts the events so far that a replay repeats. It is exact only after [Recorder.Complete].
func (r *Recorder) Facts() int64 { return r.facts }

// SetPaused says whether the open calls are paused. While they are, commands
// cause what happens, and the wait is not counted as the calls' time.
func (r *Recorder) SetPaused(paused bool) {
	r.paused = paused
	r.timings = r.timings[:0]
}

// Cause is the innermost call that has started, at the line that it has reached.
func (r *Recorder) Cause() *trace.Cause { return r.History.Cause(int(r.depth), r.line()) }

// line is where the innermost call has come to, if that can be known.
func (r *Recorder) line() source.Place {
	if r.depth == 0 || r.paused || !r.world.Calls()[r.depth-1].System.ReportsWrites {
		return source.Place{}
	}
	return r.scripts.Locate()
}

// OpenCalls lists the running calls, outermost first. In a pause, the last may not have started.
func (r *Recorder) OpenCalls() []trace.Event {
	calls := make([]trace.Event, len(r.world.Calls()))
	for depth := range calls {
		calls[depth] = r.CallAt(depth)
	}
	for depth, started := range r.History.OpenCalls(int(r.depth)) {
		calls[depth].Detail = started.Detail
	}
	if len(calls) > int(r.depth) && !calls[r.depth].System.IsOfType() {
		calls[r.depth].Detail = new(*r.callDetail(&r.world.Calls()[r.depth]))
	}
	return calls
}

// CallAt is one of the [Recorder.OpenCalls].
func (r *Recorder) CallAt(depth int) trace.Event {
	open := r.world.Calls()[depth]
	call := trace.Event{Kind: trace.Call, InTick: r.inTick, Depth: int32(depth), Tick: r.tick, System: r.Tree.System(open.System)}
	if open.System.Type != nil {
		call.Entity = WhoIs(open.Entity)
	}
	return call
}

// Beginnings lists those of the tick, the pass and the calls that are under way.
func (r *Recorder) Beginnings() (open []trace.Event) {
	if r.inTick {
		open = append(open, trace.Event{Kind: trace.TickBegan, Tick: r.tick})
	}
	if pass, active := r.world.Pass(); active {
		open = append(open, trace.Event{Kind: trace.PassBegan, Tick: r.tick, Detail: &trace.Detail{Name: pass.Phase.String()}})
	}
	return append(open, r.OpenCalls()[:r.depth]...)
}

// enter is on the path of every call.
func (r *Recorder) enter(c *engine.Call) {
	if r.pending {
		r.Describe()
	}
	system := r.Tree.systemOf(c.System)
	e := &r.call
	r.setMoment(e)
	e.System = system.described
	if c.System.Type != nil {
		e.Entity = trace.Who{Type: e.System.Subject, Number: c.Entity.Instance()}
		e.State = r.stateOf(c.Entity)
		e.Detail = nil
	} else {
		e.Entity = trace.Who{}
		e.State = trace.Usual
		e.Detail = r.callDetail(c)
	}
	if system.isDueForTiming() {
		r.timings = append(r.timings, timing{r.depth, clock.Now()})
	}
	r.depth++
	r.facts++
	if e.State == trace.AlreadyDisposed {
		r.guard = guard{workAtStart: r.work()}
	}
	r.History.Add(e)
	r.Hazards.See(e)
}

func (r *Recorder) stateOf(e engine.Entity) trace.State {
	switch {
	case e.Disposed():
		return trace.AlreadyDisposed
	case r.world.QueueLen(engine.Start) > 0 && e.Tools().Queued(engine.Start):
		return trace.AwaitingStart
	}
	return trace.Usual
}

// callDetail is for the innermost call, which has no entity of its own.
func (r *Recorder) callDetail(c *engine.Call) *trace.Detail {
	if c.System.Phase != engine.Handler {
		return &r.due
	}
	r.detail = trace.Detail{Other: WhoIs(c.Entity), Values: r.scripts.EventValues(r.complete)}
	return &r.detail
}

func (r *Recorder) leave(c *engine.Call) {
	if r.guard.depth == r.depth {
		r.reportGuard(c)
	}
	r.depth--
	if len(r.timings) > 0 || r.complete {
		r.reportReturn(c)
	}
}

func (r *Recorder) reportReturn(c *engine.Call) {
	var elapsed time.Duration
	if last := len(r.timings) - 1; last >= 0 && r.timings[last].depth == r.depth {
		elapsed = max(clock.Since(r.timings[last].began), 1)
		r.timings = r.timings[:last]
	}
	if elapsed > 0 || r.complete {
		e := r.blank(trace.Return)
		e.System, e.Elapsed = r.Tree.System(c.System), elapsed
		r.send(e)
	}
}

// setMoment says when an event happens.
func (r *Recorder) setMoment(e *trace.Event) {
	e.InTick = r.inTick
	e.Depth = r.depth
	e.Tick = r.tick
}

// setSurroundings is setMoment for any event but a call.
func (r *Recorder) setSurroundings(e *trace.Event) {
	r.setMoment(e)
	e.WhilePaused = r.paused
	e.System = r.History.Running(int(r.depth))
}

// blank starts an event of the present moment, in the place of the last one.
func (r *Recorder) blank(kind trace.Kind) *trace.Event {
	r.detail = trace.Detail{}
	e := &r.other
	*e = trace.Event{}
	e.Kind = kind
	e.Detail = &r.detail
	r.setSurroundings(e)
	return e
}

// begin is blank for something that happens to an entity, after the descriptions that it may need.
func (r *Recorder) begin(kind trace.Kind, entity engine.Entity) *trace.Event {
	if r.pending {
		r.Describe()
	}
	e := r.blank(kind)
	e.Entity = WhoIs(entity)
	return e
}

func (r *Recorder) send(e *trace.Event) {
	if e.Kind.IsFact() {
		r.facts++
	}
	r.History.Add(e)
	r.Hazards.See(e)
}

func (r *Recorder) wrote(w *engine.Write) {
	if !r.Tree.isRegistered(w.Entity) { // it has no number yet, and its Restore event will hold the value
		return
	}
	isLeftOut := r.complete && r.isFlooding(w)
	if r.pending && r.flood.repeats == nil { // in a flood, the entities are described once it is over
		r.Describe()
	}
	e, change := &r.write, r.write.Change
	r.setSurroundings(e)
	e.Entity = WhoIs(w.Entity)
	e.Name = w.Field
	change.Value = w.Value
	change.InPlace = w.InPlace
	change.Edits = w.Edits
	change.Shared = w.Shared
	change.LeftOut = isLeftOut
	if w.InPlace && len(w.Edits) == 0 {
		change.Value, _ = w.Entity.Tools().Get(w.Field) // it has just been changed, so it is there
	}
	if r.complete {
		e.At = r.line()
	}
	if !isLeftOut {
		r.facts++
	}
	r.flood.factsAfter = r.facts
	r.History.Add(e)
	r.Hazards.See(e)
}

// Print records what a call has printed.
func (r *Recorder) Print(text string) {
	if !r.paused {
		r.guard = guard{}
	}
	if r.complete && r.depth > 0 && !r.paused {
		e := r.blank(trace.Print)
		e.Message = text
		r.send(e)
	}
}

func (r *Recorder) failed(n *engine.Notice) {
	failure := &trace.Failure{}
	var inScript *script.Error
	if errors.As(n.Err, &inScript) {
		failure.Placed, failure.Backtrace = true, inScript.Backtrace
	}
	var limit *engine.LimitError
	if errors.As(n.Err, &limit) {
		pass, _ := r.world.Pass()
		failure.Limit, failure.LimitText, failure.Generation = string(limit.Limit), limit.Error(), pass.Generation
	}
	e := r.begin(trace.Error, n.Entity)
	e.Depth--
	e.Detail = &trace.Detail{Message: n.Err.Error(), Failure: failure} // which the history keeps
	if limit != nil {                                                  // any other failure is reported after its code has been left
		e.At = r.line()
	}
	if n.System.Type == nil {
		e.Entity = trace.Who{}
	}
	if n.System.Phase == engine.Handler {
		e.Other = WhoIs(n.Entity)
	}
	r.send(e)
}
