// Package target holds what a session looks at: a [Model], an [Attached] program,
// or a [Recording]. A command says which [Need] it has, and gets only that part.
package target

import (
	"cmp"
	"math"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/progress"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
)

// A Need is what a command asks of its target. Each has an interface, which a
// target implements unless it has a [Target.Refusal] for that need.
type Need uint8

// The needs.
const (
	Nothing    Need = iota
	Look            // [Looker]
	Evaluate        // [Evaluator]
	Move            // [Mover]
	Seek            // [Seeker]
	SearchBack      // [BackSearcher]
	Inspect         // [Inspector]
	Change          // [Changer]
	Export          // [Exporter]
	Restart         // [Restarter]
	HoldLoop        // [Looper]
	ChooseLane      // [LaneChooser]
	needCount       //
)

// OnlyLooks reports whether a command with this need leaves everything as it was, so that its output can be cut short.
func (n Need) OnlyLooks() bool { return n == Look || n == Inspect }

// A Target meets the needs that every target does, and says which others it cannot.
type Target interface {
	Looker
	Evaluator
	Mover
	Configurer
	// Refusal is why the named command, which has that need, cannot be used. It is nil if it can.
	Refusal(need Need, command string) error
	// Paused reports whether anything waits to be resumed.
	Paused() bool
	// Halt ends the work under way with that error.
	Halt(error)
	// Close abandons any paused work.
	Close()
}

// A Looker shows the present moment.
type Looker interface {
	Subject() report.Subject
	Paths() syntax.Paths
	// Pause is the present one, or nil.
	Pause() *report.Pause
	// BreakScopes lists where the names in a breakpoint are looked up, the present moment first.
	BreakScopes() []syntax.Paths
	// CanBreakAt returns the reason why a breakpoint on an entity could never be hit, if there is one.
	CanBreakAt(trace.Node) error
	// Condition compiles an expression that can change nothing.
	Condition(script.Code) (debug.Test, error)
	// Peek evaluates one, as no part of the run.
	Peek(script.Code) (value.Value, error)
	// Functions lists what a breakpoint can name beside the tree's types, entities and events.
	Functions() Functions
	// CheckTime returns the error of the time limit, if work that began then has passed it.
	CheckTime(began time.Time) error
	// Names lists what typed code can refer to.
	Names() []string
}

// An Evaluator evaluates the expressions of a line. In a live world they may
// have effects, so there it does so as part of the run.
type Evaluator interface {
	Evaluate(syntax.Line, func(Expressions) (report.Result, error)) (report.Result, error)
}

// Expressions is a [script.Runtime] or a [script.Viewer].
type Expressions interface {
	Value(script.Code) (_ value.Value, text string, _ error)
	Test(script.Code) (holds bool, found string, _ error)
}

// A Mover goes forward. Each method takes the line that asks for it.
type Mover interface {
	// Tick goes to the end of so many ticks, of which one under way is the first.
	Tick(line syntax.Line, ticks int64) (report.Result, error)
	// Step stops before the call that comes so many calls from now.
	Step(line syntax.Line, calls int64) (report.Result, error)
	// Next stops before the next call that is not nested in the present one.
	Next(syntax.Line) (report.Result, error)
	// Finish goes to the end of the paused tick or command.
	Finish(syntax.Line) (report.Result, error)
	// Continue goes on until a breakpoint, or until there is no more to do.
	Continue(syntax.Line) (report.Result, error)
}

// A Seeker goes to other moments of its run.
type Seeker interface {
	Back(steps int64) (report.Result, error)
	// Goto goes to the end of a tick, as the user has named it. Tick 0 is all that came before the first.
	Goto(tick string) (report.Result, error)
}

// A BackSearcher has all of its run at hand, so it can search it backwards.
type BackSearcher interface {
	// Rewind is Continue, and Previous is Next, in the other direction.
	Rewind() (report.Result, error)
	Previous() (report.Result, error)
}

// An Inspector shows the parts of a live world that no event tells of.
type Inspector interface {
	Modules() []report.Module
	Pools() []report.Pool
	// Queues gives the first so many of each.
	Queues(most int) (report.Some[report.Callback], []report.Queue)
}

// A Changer lets commands change a live world.
type Changer interface {
	Change(ChangeRequest) (report.Result, error)
}

// A Configurer has settings.
type Configurer interface {
	// Settings lists them with their present values.
	Settings() []SettingValue
	// Configure changes one of the [SettingKeys].
	Configure(line syntax.Line, key, text string) (report.Result, error)
}

// An Exporter puts its run in one file, for elsewhere.
type Exporter interface {
	Export(path string) (Exported, error)
}

// A Restarter begins a new run.
type Restarter interface {
	// Restart starts with an empty world, and no breakpoints.
	Restart() error
	// Rerun runs the commands so far with the modules as their files are now. If a module does not load, the
	// present run stays. If another command fails that had not, there is a new run, a result and an error.
	Rerun() (report.Result, error)
}

// A Looper has a loop of its own.
type Looper interface {
	PauseLoop() report.Result
	ResumeLoop(syntax.Line) (report.Result, error)
}

// A LaneChooser has several orders of calls, and counts ticks and steps in one of them.
type LaneChooser interface {
	// Lanes lists none for the trace of a model.
	Lanes() (all []*report.Lane, chosen trace.Lane)
	// ChooseLane takes "fiber 6", "thread 1", a bare number, or the kind of a lane's scene.
	ChooseLane(name string) error
}

// Surroundings is what a target needs from its session.
type Surroundings struct {
	Listener    Listener
	Monitor     *progress.Monitor
	Breakpoints *debug.Breakpoints
	// ReadModule returns the bytes of a module's file.
	ReadModule func(path string) ([]byte, error)
}

// A Listener hears what a target does as it goes forward.
type Listener interface {
	// Event must not keep the pointer.
	Event(*trace.Event)
	Hazard(*hazard.Hazard)
	Print(text string)
	// StillRunning is called now and then during long work.
	StillRunning()
	// Prepared takes a write that a command has made ready, and makes it once the command is over.
	Prepared(PreparedWrite)
}

// silence is the listener of a replay, whose doings have been heard before.
type silence struct{}

func (silence) Event(*trace.Event)     {}
func (silence) Hazard(*hazard.Hazard)  {}
func (silence) Print(string)           {}
func (silence) StillRunning()          {}
func (silence) Prepared(PreparedWrite) {}

// DecodeID unpacks an Id as a profile does. It gives no time if the Id cannot have been
// generated, by a real game or by a world whose clock shows that time.
func DecodeID(profile engine.Profile, id int64, clock time.Time) report.IDParts {
	const clockError = 24 * time.Hour
	parts := profile.DecodeID(id)
	isTooEarly := parts.Time.Before(profile.EarliestID()) && parts.Time.Before(clock.Add(-clockError))
	isTooLate := parts.Time.After(time.Now().Add(clockError)) && parts.Time.After(clock.Add(clockError))
	if isTooEarly || isTooLate || 0 <= id && id < 1<<32 {
		parts.Time = time.Time{}
	}
	return report.IDParts{ID: id, Time: parts.Time, Process: int64(parts.Process), Counter: int64(parts.Counter)}
}

// newChecker compiles the conditions of breakpoints with the viewer.
func newChecker(points *debug.Breakpoints, tree trace.Tree, viewer Looker) *debug.Checker {
	return debug.NewChecker(points, tree, func(condition string) (debug.Test, error) {
		return viewer.Condition(script.Code{Text: condition, At: engine.Source{File: "condition", Line: 1}})
	})
}

func describeHits(stop *debug.Stop) (hits []report.Hit) {
	for _, hit := range stop.Hits {
		hits = append(hits, report.Hit{Number: hit.ID, Why: cmp.Or(hit.Detail, hit.Label)})
	}
	return hits
}

func parseTick(text string) (int64, error) { return syntax.Number("TICK", text, 0, math.MaxInt64) }
