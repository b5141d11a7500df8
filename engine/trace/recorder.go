package trace

import "github.com/etctl/etctl/engine"

// DefaultCapacity is how many records, writes and disposed entities are kept.
const DefaultCapacity = 100_000

// A Recorder observes one world.
type Recorder struct {
	// Locate, if set, gives the line that the innermost scripted call has reached.
	Locate func() engine.Source

	world *engine.World
	stop  func()
	archive
	writes    writeLog
	told      Record
	listeners []func(*Record)
	frames    []frame // parallel to World.Calls
	command   *Command
	ledger
	costs []cost // by system number
}

type frame struct {
	cause   *Cause // made on first need
	started int64  // if this call is being timed
}

// Watch starts recording w, between ticks.
func Watch(w *engine.World) *Recorder {
	r := &Recorder{world: w, ledger: newLedger(), writes: newWriteLog()}
	r.SetCapacity(DefaultCapacity)
	r.stop = w.Tools().Observe(engine.Observer{Enter: r.enter, Leave: r.leave, Wrote: r.wrote, Notice: r.notice})
	return r
}

// Stop ends the recording. What is kept can still be read.
func (r *Recorder) Stop() { r.stop() }

// Capacity is how many records, writes and disposed entities are kept.
func (r *Recorder) Capacity() int { return r.records.capacity }

// SetCapacity changes the capacity, which must be positive.
func (r *Recorder) SetCapacity(capacity int) {
	r.records.resize(capacity)
	r.details.resize(capacity)
	r.writes.resize(capacity)
	r.deaths.resize(capacity)
}

// Listen passes each new record to f, which must not keep the pointer.
func (r *Recorder) Listen(f func(*Record)) { r.listeners = append(r.listeners, f) }

// SetCommand names the command that causes what follows. It may be nil.
func (r *Recorder) SetCommand(c *Command) { r.command, r.commandCause = c, nil }

// Len is the number of the last record. The first is 1.
func (r *Recorder) Len() int64 { return r.records.count }

// Forgotten counts the oldest records, which are no longer kept.
func (r *Recorder) Forgotten() int64 { return r.records.forgotten() }

// ForgottenWrites counts the oldest writes, which are no longer kept.
func (r *Recorder) ForgottenWrites() int64 { return r.writes.forgotten() }

// AddHazard records a hazard that concerns who.
func (r *Recorder) AddHazard(who Who, name, message string) {
	r.add(Hazard, who, &Detail{Name: name, Message: message})
}

// running is the innermost call, or the zero Call.
func (r *Recorder) running() engine.Call {
	if calls := r.world.Tools().Calls(); len(calls) > 0 {
		return calls[len(calls)-1]
	}
	return engine.Call{}
}

// self is who a call runs on. A handler's scene does not count.
func self(c *engine.Call) Who {
	if c.System == nil || c.System.Type == nil {
		return Who{}
	}
	return Who{c.System.Type, c.Entity.Instance()}
}

func (r *Recorder) add(kind Kind, who Who, detail *Detail) {
	depth := len(r.frames)
	if kind == Error {
		depth--
	}
	record := Record{kind, int32(depth), r.world.Now(), who, r.running().System, detail}
	r.keep(&record)
	r.told = record
	r.tell()
}

func (r *Recorder) tell() {
	for _, listen := range r.listeners {
		listen(&r.told)
	}
}

func (r *Recorder) enter(c *engine.Call) {
	s, instance, depth := c.System, self(c).Instance, len(r.frames)
	r.frames = append(r.frames, frame{started: r.costOf(s).begin()})
	*r.records.next() = keptRecord{tick: r.world.Now(), instance: instance, system: int32(s.Number()), depth: uint16(depth)}
	if len(r.listeners) > 0 {
		r.told = Record{Call, int32(depth), r.world.Now(), Who{s.Type, instance}, s, nil}
		r.tell()
	}
}

func (r *Recorder) leave(c *engine.Call) {
	top := len(r.frames) - 1
	if started := r.frames[top].started; started != 0 {
		r.costOf(c.System).end(started)
	}
	r.frames = r.frames[:top]
}

func (r *Recorder) notice(n *engine.Notice) {
	switch n.Kind {
	case engine.Created:
		r.born(n.Entity, Create, 0)
	case engine.Restored:
		r.born(n.Entity, Restore, n.Other.Instance())
	case engine.Redefined:
		clear(r.writes.latest) // its containers may have been replaced
	case engine.Moved:
		r.add(Move, WhoIs(n.Entity), nil)
	case engine.Disposed:
		r.died(n.Entity)
	case engine.Published:
		r.Cause() // notes the line, for what the handlers cause
		r.add(Publish, Who{}, r.eventDetail(n.Event))
	case engine.Posted:
		r.posters[n.Ticket] = r.Cause().shortened()
	case engine.CallbackDue:
		r.poster = r.posters[n.Ticket]
		delete(r.posters, n.Ticket)
	case engine.Failed:
		r.costOf(n.System).failures++
		r.add(Error, self(&engine.Call{System: n.System, Entity: n.Entity}), &Detail{Message: n.Err.Error(), Err: n.Err})
	default:
	}
}
