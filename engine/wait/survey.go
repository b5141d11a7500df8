package wait

import (
	"cmp"
	"maps"
	"slices"
)

// A survey finds the waits that can never end. It starts from all that is sure to be able to
// run, finds the futures and holds which that can reach, and goes on from their waiters.

// A Finder looks through the values that code can reach.
type Finder interface {
	// Work grows with all that code does, and with anything else that can drop a value.
	Work() int64
	// NewSearch starts a search that tells found of each future and hold.
	NewSearch(found *Survey) Search
}

// A Search looks at each value once. Its methods return how many values that was.
type Search interface {
	// World looks through what any code can reach.
	World() int
	Code(Code) int
	// Body looks through the variables of a paused coroutine.
	Body(Body) int
}

// surveyState is what is kept from survey to survey.
type surveyState struct {
	// suspects counts the coroutines that wait for a future or a lock, and kept lists the holds that have outlasted their coroutines.
	suspects int
	kept     []*Hold
	// isUrgent is set if a lock has been kept, or a cycle has closed, since the last one.
	isUrgent bool
	// urgentCost counts the values that were looked at ahead of time because of that.
	urgentCost int64
	// The rest describes the last one.
	number, cost, work, tick int64
}

// A Survey is one under way.
type Survey struct {
	number int64
	search Search
	cost   int
	// isBlind is set if something could not be looked into.
	isBlind bool
	// able holds the coroutines that can be resumed, and unseen those of them that are still to be looked through.
	able   map[*Coroutine]bool
	unseen []*Coroutine
	// missing counts, for a waiter, the futures that it needs and that have not been found yet.
	missing map[*Coroutine]int
}

// EndTick implements [engine.Scheduler].
func (s *Scheduler) EndTick() { s.Survey() }

// Survey reports what is newly hopeless. No code may be running.
func (s *Scheduler) Survey() {
	state := &s.survey
	if s.Observe == nil || state.suspects+len(state.kept) == 0 || !s.isSurveyDue() {
		return
	}
	state.kept = slices.DeleteFunc(state.kept, func(h *Hold) bool { return !h.isCurrent() })
	state.number++
	v := &Survey{number: state.number, able: map[*Coroutine]bool{}, missing: map[*Coroutine]int{}}
	v.search = s.finder.NewSearch(v)
	v.start(s)
	if !v.isBlind {
		s.report(v)
	}
	state.cost = int64(v.cost + len(s.unfinished))
	if state.isUrgent {
		state.urgentCost += state.cost
	}
	state.isUrgent = state.isUrgent && v.isBlind
	state.work, state.tick = s.work(), s.world.Now()
}

func (s *Scheduler) work() int64 { return s.finder.Work() + s.callsMade }

// isSurveyDue spares a world in which nothing has happened, and keeps surveys to a small part of a large world's time.
func (s *Scheduler) isSurveyDue() bool {
	const smallWorld, urgentAllowance, workPerValue, workPerTick = 2_000, 20_000_000, 20, 10_000
	last := &s.survey
	work := s.work() - last.work
	switch {
	case work == 0:
		return false
	case last.cost <= smallWorld || last.isUrgent && last.urgentCost < urgentAllowance:
		return true
	}
	return work+workPerTick*(s.world.Now()-last.tick) >= last.cost*workPerValue
}

func (s *Scheduler) report(v *Survey) {
	stuck := s.stuckIn(v)
	s.reportKeptLocks(v)
	s.reportDeadlocks(v, stuck)

	// A timeout ends no deadlock in time to be of use, but it does let a coroutine go on.
	for _, c := range stuck {
		if c.queued != nil {
			v.enable(c)
		}
	}
	v.spread()
	if !v.isBlind {
		s.reportLost(v, stuck)
	}
}

// GiveUp says that a value could not be looked into, so that this survey can prove nothing.
func (v *Survey) GiveUp() { v.isBlind = true }

func (v *Survey) start(s *Scheduler) {
	v.cost += v.search.World()
	for _, t := range s.timers {
		if t.fire == nil {
			v.cost += v.search.Code(t.task.Code)
		}
	}
	for _, p := range s.posted {
		v.cost += v.search.Code(p.task.Code)
	}
	for _, c := range s.overdue {
		if c.coroutine == nil {
			v.cost += v.search.Code(c.task.Code)
		}
	}
	for c := range s.unfinished {
		if c.futures == nil && (c.queued == nil || c.queued.lock.hold == nil) {
			v.enable(c)
		}
	}
	v.spread()
}

// Future takes one that code which can run has a reference to.
func (v *Survey) Future(f *Future) {
	if f.owner == nil {
		v.canBeDone(f)
	}
}

// Hold takes one that code which can run has a reference to.
func (v *Survey) Hold(h *Hold) {
	if h.foundIn == v.number || !h.isCurrent() {
		return
	}
	h.foundIn = v.number
	for place := h.lock.queue.Front(); place != nil; place = place.Next() {
		v.enable(place.Value.(*lockWaiter).coroutine)
	}
}

func (v *Survey) canBeDone(f *Future) {
	if f.foundIn == v.number || f.waiter == nil {
		return
	}
	f.foundIn = v.number
	missing, known := v.missing[f.waiter]
	if !known {
		missing = f.waiter.needed
	}
	v.missing[f.waiter] = missing - 1
	if missing == 1 {
		v.enable(f.waiter)
	}
}

func (v *Survey) enable(c *Coroutine) {
	if !v.able[c] {
		v.able[c] = true
		v.unseen = append(v.unseen, c)
	}
}

func (v *Survey) spread() {
	for len(v.unseen) > 0 {
		c := takeFirst(&v.unseen)
		v.cost += v.search.Body(c.body)
		v.canBeDone(&c.Result)
		for hold := range c.heldLocks() {
			v.Hold(hold)
		}
	}
}

// stuckIn lists the coroutines that a survey has found no way to resume, oldest first.
func (s *Scheduler) stuckIn(v *Survey) []*Coroutine {
	stuck := slices.DeleteFunc(slices.Collect(maps.Keys(s.unfinished)), func(c *Coroutine) bool { return v.able[c] })
	slices.SortFunc(stuck, func(a, b *Coroutine) int { return cmp.Compare(a.number, b.number) })
	return stuck
}

func (s *Scheduler) reportKeptLocks(v *Survey) {
	var releasable []*Hold
	for _, hold := range s.survey.kept {
		if hold.foundIn == v.number {
			releasable = append(releasable, hold)
		} else {
			s.notify(Notice{Kind: LockKept, Ticket: hold.ticket, Coroutine: hold.holder, Key: hold.lock.Key})
		}
	}
	s.survey.kept = releasable
}

// blocker is an unfinished coroutine that c waits for and that is not among the able, or nil.
func (c *Coroutine) blocker(able map[*Coroutine]bool) *Coroutine {
	blocks := func(other *Coroutine) bool { return other != nil && !other.Result.done && !able[other] }
	if c.queued != nil && c.queued.lock.hold != nil && blocks(c.queued.lock.hold.holder) {
		return c.queued.lock.hold.holder
	}
	for _, f := range c.futures {
		if blocks(f.owner) {
			return f.owner
		}
	}
	return nil
}

// closesCycle is a quick guess at a deadlock, which only a survey can prove.
func (c *Coroutine) closesCycle() bool {
	const longest = 16
	next := c.blocker(nil)
	for length := 1; next != nil && next != c && length < longest; length++ {
		next = next.blocker(nil)
	}
	return next == c
}

func (s *Scheduler) reportDeadlocks(v *Survey, stuck []*Coroutine) {
	visited := map[*Coroutine]bool{}
	for _, c := range stuck {
		var path []*Coroutine
		for ; c != nil && !visited[c]; c = c.blocker(v.able) {
			visited[c] = true
			path = append(path, c)
		}
		first := slices.Index(path, c)
		if first < 0 || !slices.ContainsFunc(path[first:], (*Coroutine).isUnreported) {
			continue
		}
		for _, member := range path[first:] {
			member.reportedTicket = member.ticket
		}
		s.notify(Notice{Kind: Deadlocked, Cycle: path[first:]})
	}
}

func (c *Coroutine) isUnreported() bool { return c.reportedTicket != c.ticket }

// reportLost leaves out those that only wait behind another coroutine.
func (s *Scheduler) reportLost(v *Survey, stuck []*Coroutine) {
	isLost := func(f *Future) bool { return f.owner == nil && !f.done && f.foundIn != v.number }
	for _, c := range stuck {
		if !v.able[c] && c.isUnreported() && slices.ContainsFunc(c.futures, isLost) {
			c.reportedTicket = c.ticket
			s.notify(Notice{Kind: FutureDropped, Ticket: c.ticket, Coroutine: c})
		}
	}
}
