package target

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/recorder"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/progress"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
)

// A live is a world with all that watches it. It is what a model and an attached program have in common.
type live struct {
	Surroundings
	world   *engine.World
	scripts *script.Runtime
	// scriptHost is what scripts reach the outside through. Its Host can be replaced.
	scriptHost *scriptHost

	// These are nil while nothing watches the world.
	recorder *recorder.Recorder
	checker  *debug.Checker
	debugger *debug.Debugger
	unwatch  func()

	settings Settings
	// now is the clock of a model's Ids. It stands still during a command, so that
	// one reading a command is enough to replay it.
	now time.Time
	// keep takes each command that has done something.
	keep func(entry)
	// announce is told of each pause before it is shown.
	announce func(*debug.Stop)

	// current is the command that is running, and suspended the one that is paused, unless a tick is.
	current   *journaled
	suspended *suspended
	// goal is the tick to which continue runs.
	goal int64
	// lastTick and stepping say how far the ticks under way are to run. They can change during a pause.
	lastTick    int64
	stepping    bool
	lastFailure error // of a system
	origins     map[engine.Entity]*Origin
}

type scriptHost struct{ script.Host }

func newLive(around Surroundings, settings Settings) *live {
	return &live{Surroundings: around, settings: settings, keep: func(entry) {}, announce: func(*debug.Stop) {}}
}

// takeWorld prepares a world for scripts.
func (l *live) takeWorld(w *engine.World) {
	l.world, l.scriptHost = w, &scriptHost{}
	l.scripts = script.New(w, l.scriptHost)
}

// watch starts the observers.
func (l *live) watch() {
	l.world.Tools().Entity(0) // builds the directory while that is cheap
	l.scriptHost.Host = watchedHost{l}
	l.origins = map[engine.Entity]*Origin{}
	l.recorder = recorder.Watch(l.world, l.scripts)
	l.recorder.History.Listen(func(e *trace.Event) { l.Listener.Event(e) })
	l.recorder.Hazards.Raised = func(h *hazard.Hazard, who trace.Who) {
		l.Listener.Hazard(h)
		l.debugger.Hazard(h.Kind.Name, who)
	}
	l.checker = newChecker(l.Breakpoints, l.recorder.Tree, l)
	l.debugger = debug.Attach(l.world, l.recorder, l.checker)
	l.debugger.Poll = func() bool {
		l.Listener.StillRunning()
		return l.Monitor.Interrupts(l.world.Tools().Ticking())
	}
	l.debugger.Paused = func(paused bool) {
		l.scripts.SetPaused(paused)
		l.recorder.SetPaused(paused)
	}
	l.unwatch = l.world.Tools().Observe(engine.Observer{Notice: l.notice})
	l.applyOwnLimits()
}

func (l *live) notice(n *engine.Notice) {
	switch {
	case n.Kind == engine.Failed:
		l.lastFailure = n.Err
	case n.Kind == engine.Redefined:
		l.checker.NoteUnreportedWrites()
	case n.Kind == engine.LostInTransfer:
		l.nearestOrigin(n.Other).Lost.Add(n.Entity)
	case n.Kind == engine.Restored && !n.Other.IsZero():
		l.followTransfer(n.Other, n.Entity)
	}
}

// followTransfer passes to the copy of an entity all that was the original's.
func (l *live) followTransfer(original, copied engine.Entity) {
	l.checker.FollowTransfer(recorder.WhoIs(original), recorder.WhoIs(copied))
	l.scripts.Follow(original, copied)
	if origin := l.origins[original]; origin != nil {
		l.origins[copied] = origin
	}
}

// stopWatching abandons any paused work, in silence, and stops the observers.
func (l *live) stopWatching() {
	l.Listener = silence{}
	l.debugger.Detach()
	l.recorder.Stop()
	l.unwatch()
}

// A watchedHost serves the scripts of a world that is being watched.
type watchedHost struct{ live *live }

func (h watchedHost) Read(path string) (string, error) {
	data, err := h.live.current.input(input{path: path, isModule: true}, func() ([]byte, error) { return h.live.ReadModule(path) })
	if err != nil {
		return "", err
	}
	return files.DecodeText(path, data)
}

func (h watchedHost) Print(text string) {
	h.live.recorder.Print(text)
	h.live.Listener.Print(text)
}

func (h watchedHost) Poll(readOnly bool) error {
	if readOnly {
		return interruption(h.live.Monitor)
	}
	return h.live.debugger.SlowPoint()
}

func (h watchedHost) Entity(number int64) (engine.Entity, error) {
	n, err := h.live.Paths().Numbered(number)
	return recorder.EntityOf(n), err
}

// interruption is nil unless the running command is to stop.
func interruption(monitor *progress.Monitor) error {
	if monitor.Context().Err() != nil {
		return progress.ErrInterrupted
	}
	return nil
}

// Subject implements [Looker].
func (l *live) Subject() report.Subject {
	decode := func(id int64) report.IDParts { return DecodeID(l.world.Options().Profile, id, l.settings.clock()) }
	return report.Subject{Tree: l.recorder.Tree, History: l.recorder.History, Hazards: l.recorder.Hazards, DecodeID: decode}
}

// Paths implements [Looker].
func (l *live) Paths() syntax.Paths {
	return syntax.Paths{Tree: l.recorder.Tree, History: l.recorder.History}
}

// BreakScopes implements [Looker].
func (l *live) BreakScopes() []syntax.Paths { return []syntax.Paths{l.Paths()} }

// CanBreakAt implements [Looker].
func (l *live) CanBreakAt(n trace.Node) error {
	if n.Usable() {
		return nil
	}
	return l.Paths().Gone(n)
}

// Condition implements [Looker].
func (l *live) Condition(code script.Code) (debug.Test, error) {
	test, err := l.scripts.Condition(code)
	if err != nil {
		return nil, err
	}
	return func(self trace.Node) (bool, error) { return test(recorder.EntityOf(self)) }, nil
}

// Peek implements [Looker].
func (l *live) Peek(code script.Code) (value.Value, error) { return l.scripts.Peek(code) }

// CheckTime implements [Looker].
func (l *live) CheckTime(began time.Time) error { return l.scripts.CheckTime(began) }

// Names implements [Looker].
func (l *live) Names() []string { return l.scripts.Names(false) }

// Halt implements [Target].
func (l *live) Halt(err error) { l.world.Tools().Halt(err) }

// Paused implements [Target].
func (l *live) Paused() bool { return l.debugger.Stop() != nil }

// Pause implements [Looker].
func (l *live) Pause() *report.Pause {
	stop := l.debugger.Stop()
	if stop == nil {
		return nil
	}
	p := &report.Pause{Tick: l.world.Now(), Calls: l.recorder.OpenCalls(), Before: stop.Before, Hits: describeHits(stop)}
	if l.suspended != nil {
		p.Command = syntax.Brief(l.suspended.command.line.Text)
	}
	if len(p.Calls) > 0 {
		p.Excerpt = excerptOfCall(&p.Calls[len(p.Calls)-1], l.scripts.Line)
	}
	if pass, active := l.world.Tools().Pass(); active {
		const shown = 6
		queue := l.queue(pass.Phase, shown)
		p.Pass, p.Waiting = queue.Phase, &queue.Waiting
	}
	return p
}

// excerptOfCall begins where a coroutine goes on, with what lineAt has of that, and for any other call where its function does.
func excerptOfCall(call *trace.Event, lineAt func(source.Place) (string, bool)) report.Excerpt {
	if call.Detail == nil || call.Pending == nil || call.Pending.From == "" {
		return excerptOf(call.System)
	}
	from := source.Parse(call.Pending.From)
	return report.Excerpt{From: from, Code: recorder.Excerpt(&trace.System{Source: from}, lineAt)}
}

// excerptOf reads that of a system in Go or C# from its file, if the file is on this machine.
func excerptOf(s *trace.System) report.Excerpt {
	const largest = 16 << 20
	path := cmp.Or(s.Path, s.Source.File)
	excerpt := report.Excerpt{From: source.Place{File: path, Line: s.Source.Line}, Code: s.Code}
	if s.Code != "" || !slices.Contains([]string{".go", ".cs"}, filepath.Ext(path)) {
		return excerpt
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return excerpt
	}
	data, _ := os.ReadFile(path) // without it there is no line to show
	lines := strings.Split(strings.ToValidUTF8(string(data), "\uFFFD"), "\n")
	lineAt := func(at source.Place) (string, bool) {
		if at.Line < 1 || at.Line > len(lines) {
			return "", false
		}
		return lines[at.Line-1], true
	}
	// A C# method's first line is its brace, and its name stands above that.
	if first, _ := lineAt(excerpt.From); strings.TrimSpace(first) == "{" {
		excerpt.From.Line--
	}
	excerpt.Code = recorder.Excerpt(&trace.System{Source: excerpt.From}, lineAt)
	return excerpt
}
