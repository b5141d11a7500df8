package trace

import (
	"fmt"
	"iter"

	"github.com/etctl/etctl/engine"
)

// A Cause is a call, or else a command, that did something.
type Cause struct {
	// System ran on Entity. If it is nil, Command itself did it.
	System  *engine.System
	Entity  Who
	Command *Command // that was running; nil in a program's own loop
	Tick    int64
	At      engine.Source
	// Outer is the call around this one, or that posted it, or its command.
	// It is nil for a system that a pass called.
	Outer *Cause
	// Skipped counts the calls between this one and Outer that were not kept.
	Skipped int
	length  int
}

// String reads well after "by".
func (c *Cause) String() string {
	switch {
	case c == nil:
		return "something that is no longer known"
	case c.System == nil && c.Command == nil:
		return "the program"
	case c.System == nil:
		return fmt.Sprintf("`%s` (%v)", c.Command.Text, c.At)
	}
	return fmt.Sprintf("%s (%s, %v)", c.System.Name, Role(c.System, c.Entity), c.At)
}

// Role says in what capacity a system runs, as in "update of Unit @3".
func Role(s *engine.System, self Who) string {
	switch s.Phase {
	case engine.Handler:
		return "handler of " + s.Subject()
	case engine.Callback:
		return "posted callback"
	default:
		return fmt.Sprintf("%v of %v", s.Phase, self)
	}
}

// shortened keeps a callback that posts itself for ever from growing its chain.
func (c *Cause) shortened() *Cause {
	const longest, keptAtRoot = 32, 8
	if c.length < longest {
		return c
	}
	short := *c
	for ; short.Outer.length > keptAtRoot; short.Outer = short.Outer.Outer {
		short.Skipped += 1 + short.Outer.Skipped
	}
	short.length = short.Outer.length + 1
	return &short
}

// A Life says how an entity came and, if it has, how it went.
type Life struct {
	Entity Who
	Ref    engine.Entity // stale, if it is gone
	// Origin is Create or Restore. Original is set for a transferred copy.
	Origin   Kind
	Original Who
	// Birth is nil for an entity that is older than the recording.
	Birth, Death *Cause
}

// A ledger keeps the births of all live entities, and the lives of the last disposed ones.
type ledger struct {
	births       []birth // by Entity.Index
	deaths       ring[Life]
	creators     map[creator]int64
	posters      map[int64]*Cause // by ticket
	poster       *Cause           // of the callback that runs
	commandCause *Cause
	events       map[*engine.Event]*Detail
	aside        bool
}

type birth struct {
	cause *Cause
	// original is the instance number of the entity that it is a copy of, or 0.
	original int64
	origin   Kind
}

type creator struct {
	of *engine.Type
	by *engine.System
}

func newLedger() ledger {
	return ledger{
		creators: map[creator]int64{},
		posters:  map[int64]*Cause{}, events: map[*engine.Event]*Detail{},
	}
}

func (l *ledger) eventDetail(ev *engine.Event) *Detail {
	if l.events[ev] == nil {
		l.events[ev] = &Detail{Name: ev.Name()}
	}
	return l.events[ev]
}

// SetAside says whether the running calls are paused. While they are, commands
// cause what happens, and the wait is not counted as the calls' time.
func (r *Recorder) SetAside(paused bool) {
	r.aside = paused
	for i := range r.frames {
		r.frames[i].started = 0
	}
}

// Cause is what is running now, at the line that it has reached.
func (r *Recorder) Cause() *Cause {
	top := len(r.frames) - 1
	if r.aside {
		top = -1
	}
	cause := r.causeAt(top)
	if top >= 0 && cause.System.ReportsWrites && r.Locate != nil {
		if at := r.Locate(); at != cause.At && at.Line > 0 {
			moved := *cause
			moved.At = at
			cause, r.frames[top].cause = &moved, &moved
		}
	}
	return cause
}

func (r *Recorder) causeAt(depth int) *Cause {
	tick := r.world.Now()
	if depth < 0 {
		if r.commandCause == nil || r.commandCause.Tick != tick {
			r.commandCause = &Cause{Command: r.command, Tick: tick}
			if r.command != nil {
				r.commandCause.At = r.command.Source
			}
		}
		return r.commandCause
	}
	if r.frames[depth].cause == nil {
		call := &r.world.Tools().Calls()[depth]
		cause := &Cause{System: call.System, Entity: self(call), Command: r.command, Tick: tick, At: call.System.Source}
		switch phase := call.System.Phase; {
		case phase == engine.Callback:
			cause.Outer = r.poster
		case !phase.Queued():
			cause.Outer = r.causeAt(depth - 1)
		}
		if cause.Outer != nil {
			cause.length = cause.Outer.length + 1
		}
		r.frames[depth].cause = cause
	}
	return r.frames[depth].cause
}

func (r *Recorder) born(e engine.Entity, origin Kind, original int64) {
	for e.Tools().Index() >= len(r.births) {
		r.births = append(r.births, birth{})
	}
	cause := r.Cause()
	r.births[e.Tools().Index()] = birth{cause, original, origin}
	r.creators[creator{e.Type(), cause.System}]++
	r.add(origin, WhoIs(e), nil)
}

func (r *Recorder) died(e engine.Entity) {
	life := r.lifeOf(e)
	life.Death = r.Cause()
	*r.deaths.next() = life
	if life.Birth != nil {
		r.births[e.Tools().Index()] = birth{}
	}
	r.writes.forget(e)
	r.add(Dispose, life.Entity, nil)
}

func (r *Recorder) lifeOf(e engine.Entity) Life {
	life := Life{Entity: WhoIs(e), Ref: e}
	if e.Tools().Index() < len(r.births) {
		b := r.births[e.Tools().Index()]
		if life.Birth, life.Origin = b.cause, b.origin; b.original != 0 {
			life.Original = Who{e.Type(), b.original}
		}
	}
	return life
}

// Life finds the life of an entity. It fails for one that was disposed too long ago.
func (r *Recorder) Life(instance int64) (Life, bool) {
	if e := r.world.Tools().Entity(instance); !e.IsZero() {
		return r.lifeOf(e), true
	}
	for n := r.deaths.count; n > r.deaths.forgotten(); n-- {
		if life := r.deaths.at(n); life.Entity.Instance == instance {
			return *life, true
		}
	}
	return Life{}, false
}

// Ancestry yields the life of an entity, then that of the entity whose system
// in a pass brought it about, and so on. It ends at a command, or with a Life
// that has no Birth if the rest is not known.
func (r *Recorder) Ancestry(who Who) iter.Seq[Life] {
	const scansBeforeIndexing = 32
	return func(yield func(Life) bool) {
		var index map[int64]*Life
		for step := 0; who.Type != nil; step++ {
			if step == scansBeforeIndexing {
				index = map[int64]*Life{}
				for _, life := range r.deaths.after(0) {
					index[life.Entity.Instance] = life
				}
			}
			var life Life
			if dead := index[who.Instance]; dead != nil {
				life = *dead
			} else {
				life, _ = r.Life(who.Instance)
			}
			life.Entity = who
			if !yield(life) || life.Birth == nil {
				return
			}
			who = life.Birth.Root().Entity
		}
	}
}

// Root is the outermost cause of the chain.
func (c *Cause) Root() *Cause {
	for c.Outer != nil {
		c = c.Outer
	}
	return c
}

// CommonestCreators names, for each type, the system that has created most of
// its entities, or else "commands".
func (r *Recorder) CommonestCreators() map[*engine.Type]string {
	names, counts := map[*engine.Type]string{}, map[*engine.Type]int64{}
	for c, n := range r.creators {
		name := "commands"
		if c.by != nil {
			name = c.by.Name
		}
		if n > counts[c.of] || n == counts[c.of] && name < names[c.of] {
			names[c.of], counts[c.of] = name, n
		}
	}
	return names
}
