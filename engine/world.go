package engine

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"time"
)

// Options configure a world. The zero value is ready to use.
type Options struct {
	Profile Profile
	// Policy is [Safe] by default. Set it to Profile.Policy() for ET's own order.
	Policy Policy
	Limits Limits
	// Frame is how many milliseconds each tick adds to the time that timers go by. It defaults to 100.
	Frame int
	// Clock and Process go into Ids. They default to the real time and to
	// 1 + PID mod 8191, so that two programs are unlikely to collide.
	Clock   func() time.Time
	Process int
	// Logger receives failing systems. It defaults to [slog.Default].
	Logger *slog.Logger
}

// longestFrame is a day.
const longestFrame = 24 * 60 * 60 * 1000

// A World is a tree of entities with the systems that run on them.
//
// A world, and every entity and type of it, belongs to one goroutine at a
// time. Only [World.Post] and [Tools.Control] may be called from others.
type World struct {
	pass pass
	// calls is a stack, of which the first depth are running.
	calls []Call
	depth int
	// fastCalls is the part of calls in which [World.push] may begin one. It is empty
	// while the world is observed or halted.
	fastCalls []Call
	// selfDepth is the index of the innermost call that is an entity's system, or -1 if none is.
	selfDepth int
	// operations counts the operations under way, such as a tick, a creation or a
	// disposal. Once no operation and no call is under way, disposed entities are released
	// and a halt is lifted.
	operations int
	// halt is the reason why no system may be called, or nil. See [Tools.Halt].
	halt error
	// needsCleanup is set if there may be disposed entities to release or a halt to lift.
	// It lets the end of an operation check for both with one test.
	needsCleanup bool

	options Options
	profile profileRules
	policy  policyRules

	pages      []*page
	nodes      [][]node // of each page, one pointer nearer
	root       Entity
	live       int
	instances  int64 // registered so far
	ids        idSource
	indexes    map[handle]map[int64]handle // children by Id
	directory  directory
	drafts     drafts
	kept       map[handle]*kept
	disposals  []handle // disposals under way, outermost first
	unreleased []Entity // disposed, but with fields still usable
	loops      []*siblingLoop

	scenes      *Class[scene]
	types       map[string]*Type
	typeList    []*Type
	placeholder func(name string) (*Type, error)
	events      map[string]*Event
	eventList   []*Event
	modules     []*Module
	systemCount int
	// misuse is the error of a function that has no error result, such as [Class.On]. The
	// next Install returns it.
	misuse error
	// publishing holds the events whose handlers run, outermost first, if the world is observed.
	publishing []Publication

	tick    int64
	ticking bool
	// awaitingStart is set for the rest of a [Safe] tick whose start pass a halt has ended
	// early. The other passes then skip the entities that have not had their start.
	awaitingStart bool
	queues        [queueCount]queue
	posts         posts
	scheduler     Scheduler
	// time is the clock of [Tools.Time]. It is behind in a tick that has yet to move it.
	time          int64
	clockIsBehind bool
	loop          loop
	hooks         hooks
}

// New makes a world that holds only its root scene.
func New(options Options) (*World, error) {
	w := &World{
		calls:     make([]Call, 8),
		selfDepth: -1,
		pages:     []*page{nil}, // so that handle 0 means none
		nodes:     [][]node{nil},
		indexes:   map[handle]map[int64]handle{},
		kept:      map[handle]*kept{},
		types:     map[string]*Type{},
		events:    map[string]*Event{},
	}
	for phase := range w.queues {
		w.queues[phase].visitors = []func(*World, handle){visitPageZero}
	}
	w.loop.control = make(chan func())
	w.posts.named = map[callbackName]*System{}
	w.posts.byFunction = map[uintptr]*System{}
	if err := w.Tools().Configure(options); err != nil {
		return nil, err
	}
	var err error
	if w.scenes, err = Define[scene](w, SceneType, Unsaved); err != nil {
		return nil, err
	}
	w.scenes.isScene = true
	w.root = w.addRoot()
	return w, nil
}

// Options returns the world's options, with defaults filled in.
func (w *World) Options() Options { return w.options }

// Configure replaces the options between ticks. Entities keep their Ids and
// their places in the queues.
func (tools Tools) Configure(o Options) (err error) {
	w := tools.world
	if w.busy() {
		return ErrBusy
	}
	if int(o.Profile) >= len(profiles) || int(o.Policy) >= len(policies) {
		return fmt.Errorf("there is no profile %d with policy %d", o.Profile, o.Policy)
	}
	if o.Limits, err = o.Limits.withDefaults(); err != nil {
		return err
	}
	if o.Frame < 0 || o.Frame > longestFrame {
		return fmt.Errorf("a frame is 1 to %d milliseconds, not %d", longestFrame, o.Frame)
	}
	o.Frame = cmp.Or(o.Frame, 100)
	if o.Clock == nil {
		o.Clock = time.Now
	}
	if o.Process == 0 {
		o.Process = 1 + os.Getpid()%8191
	}
	profile := *o.Profile.rules()
	if most := 1<<profile.ids.processBits - 1; o.Process < 0 || o.Process > most {
		return fmt.Errorf("process number %d does not fit an %s Id: use 1 to %d", o.Process, o.Profile, most)
	}
	changed := profile != w.profile || o.Process != w.options.Process
	w.options = o
	w.profile = profile
	w.policy = policies[o.Policy]
	if changed {
		w.ids = idSource{layout: profile.ids, process: int64(o.Process)}
		for e := range w.usable() {
			w.ids.reserve(e.ID())
			e.node().flags |= unsorted
		}
	}
	if w.queues[Update].hasSteps && !w.queuesSteps() {
		w.compact(Update)
	}
	w.posts.most.Store(int64(o.Limits.Callbacks))
	w.updateFastCalls()
	w.ids.clock = o.Clock
	w.ids.expire()
	w.notify(Notice{Kind: Configured})
	return nil
}

// Root is the scene at the top of the tree. Its instance number is 0.
func (w *World) Root() Entity { return w.root }

// Now is the number of the tick under way, or else of the last one.
func (w *World) Now() int64 { return w.tick }

// Ticking reports whether a tick is under way.
func (tools Tools) Ticking() bool { return tools.world.ticking }

// Len counts the live entities, the root included.
func (w *World) Len() int { return w.live }

func (w *World) busy() bool { return w.ticking || w.pass.active || w.depth > 0 }

// Do runs f as one operation: the fields of entities that it disposes stay
// usable, and a halt stays in force, until f returns.
func (tools Tools) Do(f func() error) (err error) {
	w := tools.world
	if f == nil {
		return errNilFunction
	}
	if w.outermost() {
		w.ids.expire()
	}
	w.operations++
	defer func() {
		halt := w.endOperation()
		if err == nil {
			err = halt
		}
	}()
	return f()
}

// outermost reports whether no operation and no call is under way.
func (w *World) outermost() bool { return w.operations|w.depth == 0 }

// endOperation ends an operation, which begins by incrementing World.operations. It
// returns the halt that the operation ran into, if any.
func (w *World) endOperation() error {
	w.operations--
	return w.cleanUpIfNeeded()
}

func (w *World) cleanUpIfNeeded() error {
	if w.needsCleanup {
		return w.cleanUp()
	}
	return nil
}

// cleanUp returns the halt in force, if any. At the outermost level it also lifts that
// halt, and releases the disposed entities.
func (w *World) cleanUp() error {
	if !w.outermost() {
		return w.halt
	}
	w.releaseDisposed()
	w.needsCleanup = false
	if w.halt == nil {
		return nil
	}
	return w.liftHalt()
}

// Halt stops systems from being called until control is back at the outermost
// operation, which returns err. Disposals and attachments under way finish
// without systems. A [LimitError] fails the running call and cuts only the
// current pass; any other error also skips the rest of the tick.
// Outside an operation there is nothing to halt.
func (tools Tools) Halt(err error) {
	w := tools.world
	if w.outermost() || err == nil {
		return
	}
	if isLimit(err) {
		w.Fail(err)
	}
	if w.halt == nil || !isLimit(err) {
		w.halt = err
		w.fastCalls = nil
		w.needsCleanup = true
		w.pass.recheck()
	}
}

// Halted returns the reason for the halt in force, or nil. A system that sees
// one should return.
func (tools Tools) Halted() error { return tools.world.halt }

// liftHalt lifts the halt and returns it.
func (w *World) liftHalt() error {
	err := w.halt
	w.halt = nil
	w.updateFastCalls()
	return err
}

func isLimit(err error) bool {
	_, ok := err.(*LimitError) //nolint:errorlint // a wrapped limit is a caller's own reason to stop
	return ok
}
