package hazard

import (
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/trace"
)

// A Finder runs every detector on one run.
type Finder struct {
	// Raised, if set, is called at each occurrence, with the entity concerned.
	// More events may come before it returns.
	Raised func(*Hazard, trace.Who)

	// Claimed, if set, is told how many occurrences of a kind have been claimed, whenever that is set.
	Claimed func(kind *Kind, count int64)

	tree    trace.Tree
	history *trace.History
	found   []*Hazard
	byPlace map[place]*Hazard
	// claimed counts, by kind, the occurrences that the user has said were expected.
	claimed map[*Kind]int64
	// inGame is set once an event has come from a lane of a real game.
	inGame   bool
	silences []Silence
	silenced map[place]bool
	// silencedInAll is what a full file says, which lacks the facts of the later ones.
	silencedInAll int

	// These are the states of the detectors of dirty-pool, not-queued and lost-on-save.
	reuses   []reuse
	queues   queues
	journeys journeys
}

// NewFinder returns a finder that adds what it finds to the history, as records.
func NewFinder(tree trace.Tree, history *trace.History) *Finder {
	return &Finder{
		tree: tree, history: history, byPlace: map[place]*Hazard{}, claimed: map[*Kind]int64{}, silenced: map[place]bool{}, journeys: newJourneys(),
	}
}

// See takes in the event that the history has just taken in.
func (f *Finder) See(e *trace.Event) {
	if e.Kind != trace.Call || e.State != trace.Usual { // nearly all events are usual calls
		f.detect(e)
	}
}

func (f *Finder) detect(e *trace.Event) {
	f.inGame = f.inGame || e.Lane != trace.Lane{}
	if f.inGame {
		f.detectInGame(e)
	}
	switch e.Kind {
	case trace.Call:
		f.findRanAfterDispose(e)
		f.findUpdateBeforeStart(e)
	case trace.Error:
		if !f.findRecursion(e) {
			f.findRunaway(e)
		}
	case trace.Stall:
		if !f.findEndlessPass(e) {
			f.findStall(e)
		}
	case trace.Overflow:
		f.findOverflow(e)
	case trace.Claimed:
		if kind, err := Lookup(e.Name); err == nil {
			f.claimed[kind] = max(f.claimed[kind], e.Count)
		}
	case trace.GainedSystem:
		f.findNotQueued(e)
	case trace.UsedStale, trace.TrustedStale:
		f.findStaleReference(e)
	case trace.Create:
		f.noteReuse(e)
	case trace.Write:
		if len(f.reuses) > 0 {
			f.noteRenewal(e)
		}
	case trace.Reawakened:
		f.findDirtyPool(*e)
	case trace.Refused:
		f.findTeardownMutation(e)
	case trace.Guarded:
		f.findDestroyGuard(e)
	case trace.FutureDropped:
		if waiter := f.history.Waiter(e.Ticket); waiter != nil {
			f.findNeverResumes(e, waiter.Cause)
		}
	case trace.LockKept:
		f.findLockNotReleased(e)
	case trace.Deadlocked:
		f.findDeadlock(e)
	case trace.LeftBehind:
		f.findLostOnSave(e)
	case trace.Deserialized:
		f.findEmptyAfterRestore(*e)
	case trace.DoubleMarked:
		f.findDoubleTransfer(e)
	case trace.Silence:
		f.noteSilence(e)
	case trace.Silenced:
		f.silencedInAll = int(e.Count)
	case trace.TablesReplaced, trace.SystemInstalled:
		f.followTables(e)
	default:
	}
}

// detectInGame is for the facts that only a real game has, and for those that a model's engine refuses.
func (f *Finder) detectInGame(e *trace.Event) {
	switch e.Kind {
	case trace.Create, trace.Restore, trace.Move:
		f.findAddedInTeardown(e)
	case trace.ReadLeftover:
		f.findLeftoverRead(e)
	case trace.NeverResumes:
		f.findNeverResumes(e, e.Waits[0].Await)
	case trace.Saved:
		f.noteSave(e)
	default:
	}
	f.followJourneys(e)
}

// raise reports an occurrence that e has shown, and that concerns who. Explain is
// called only for the first at its place. A breakpoint may pause in here, and its
// source then reuses e for other events, so a caller that needs e afterwards must copy it first.
func (f *Finder) raise(e *trace.Event, at place, who trace.Who, explain func(*Hazard)) {
	at.typeName = who.Type
	h, message := f.byPlace[at], repeatPrefix+who.String()
	if h == nil && f.isSilenced(at) {
		return
	}
	if h == nil {
		h = &Hazard{Kind: at.kind, Lane: e.Lane, Tick: e.Tick, Entity: who, inGame: f.inGame}
		if f.inGame {
			h.Method = at.methodName()
		}
		explain(h)
		f.add(at, h)
		message = h.Message
	}
	open, detail := e.OpenCalls(), &trace.Detail{Name: at.kind.Name, Message: message, Ordinal: h.ordinal, Count: h.Count + 1}
	if h.Count == 0 {
		detail.Cycle, detail.By, detail.Unsure = h.Cycle, h.Method, h.Unsure
		if h.Lane != e.Lane || h.Tick != e.LastTick() {
			detail.Arose = &trace.Cause{Lane: h.Lane, Tick: h.Tick}
		}
	}
	f.count(h, &trace.Event{
		Kind: trace.Hazard, InTick: e.InTick, WhilePaused: e.WhilePaused, Depth: int32(open), Lane: e.Lane, Tick: e.LastTick(),
		Entity: who, System: f.history.Running(open), Detail: detail,
	})
}

func (f *Finder) add(at place, h *Hazard) {
	f.byPlace[at] = h
	f.found = append(f.found, h)
	h.ordinal = len(f.found)
	h.inGame = h.inGame || h.Lane != trace.Lane{}
}

func (f *Finder) count(h *Hazard, record *trace.Event) {
	h.Count = max(h.Count+1, record.Count)
	f.history.Add(record)
	if f.Raised != nil {
		f.Raised(h, record.Entity)
	}
}

// Adopt takes in a hazard record that the history has not. It is for a trace that
// holds the conclusions, but not the facts that they were drawn from.
func (f *Finder) Adopt(record *trace.Event) {
	kind, err := Lookup(record.Name)
	if err != nil {
		f.history.Add(record)
		return
	}
	if record.Ordinal > 0 && record.Ordinal <= len(f.found) && f.found[record.Ordinal-1].Kind == kind {
		f.count(f.found[record.Ordinal-1], record)
		return
	}
	// It is new, or from a trace without a header, which does not number its hazards.
	inSystem := place{kind: kind, typeName: record.Entity.Type, system: record.System}
	ofType := place{kind: kind, typeName: record.Entity.Type}
	h := f.byPlace[inSystem]
	if h == nil {
		h = f.byPlace[ofType]
	}
	if h == nil || !strings.HasPrefix(record.Message, repeatPrefix) {
		h = &Hazard{Kind: kind, Lane: record.Lane, Tick: record.Tick, Entity: record.Entity, Message: record.Message, Cycle: record.Cycle}
		h.inGame, h.Method, h.Unsure = record.Ordinal > 0, record.By, record.Unsure
		if record.Arose != nil {
			h.Lane, h.Tick = record.Arose.Lane, record.Arose.Tick
		}
		f.add(inSystem, h)
		f.byPlace[ofType] = h
	}
	f.count(h, record)
}

// Found lists the hazards in order of first occurrence. Do not change the slice.
func (f *Finder) Found() []*Hazard { return f.found }

// FoundKinds lists their kinds, each once. It leaves out those that are only unsure.
func (f *Finder) FoundKinds() (kinds []*Kind) {
	for _, h := range f.found {
		if !h.Unsure && !slices.Contains(kinds, h.Kind) {
			kinds = append(kinds, h.Kind)
		}
	}
	return kinds
}

func (f *Finder) occurrences(kind *Kind) (count int64) {
	for _, h := range f.found {
		if h.Kind == kind {
			count += h.Count
		}
	}
	return count
}

// Claim marks all occurrences of a kind so far as expected.
func (f *Finder) Claim(kind *Kind) { f.claim(kind, f.occurrences(kind)) }

func (f *Finder) claim(kind *Kind, count int64) {
	f.claimed[kind] = max(f.claimed[kind], count)
	if f.Claimed != nil {
		f.Claimed(kind, f.claimed[kind])
	}
}

// KeepClaims takes over the claims of a finder that has seen the same run.
func (f *Finder) KeepClaims(earlier *Finder) {
	for _, kind := range Kinds() {
		if count := earlier.claimed[kind]; count > 0 {
			f.claim(kind, count)
		}
	}
}

// UnclaimedKinds lists the kinds that have occurred since they were last claimed.
func (f *Finder) UnclaimedKinds() []*Kind {
	return slices.DeleteFunc(f.FoundKinds(), func(kind *Kind) bool { return f.occurrences(kind) <= f.claimed[kind] })
}
