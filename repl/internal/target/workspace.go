package target

import (
	"context"
	"slices"
	"sync"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/recorder"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/progress"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
)

// A Workspace is what the [Work] of one command has to work with.
type Workspace struct {
	World   *engine.World
	Scripts *script.Runtime
	Paths   syntax.Paths

	live    *live
	command *journaled
}

func (l *live) newWorkspace(command *journaled) *Workspace {
	return &Workspace{World: l.world, Scripts: l.scripts, Paths: l.Paths(), live: l, command: command}
}

// Entity is [syntax.Paths.Entity] for an entity that is to be changed.
func (w *Workspace) Entity(path string) (engine.Entity, error) {
	n, err := w.Paths.Entity(path)
	return recorder.EntityOf(n), err
}

// Reference is [syntax.Paths.Reference] likewise.
func (w *Workspace) Reference(path string) (engine.Entity, error) {
	n, err := w.Paths.Reference(path)
	return recorder.EntityOf(n), err
}

// Tree shows the world.
func (w *Workspace) Tree() trace.Tree { return w.Paths.Tree }

// Label is an entity with its name, if it has one.
func (w *Workspace) Label(e engine.Entity) string { return report.Label(w.live.recorder.Tree.Node(e)) }

// Modules lists the loaded modules.
func (w *Workspace) Modules() []report.Module { return w.live.Modules() }

// ModulePaths lists their files.
func (w *Workspace) ModulePaths() []string { return w.live.modulePaths() }

// Calls counts the calls of the run so far.
func (w *Workspace) Calls() int64 { return w.live.debugger.Position().Call }

// Context ends when the work is to stop.
func (w *Workspace) Context() context.Context { return w.live.Monitor.Context() }

// ShowProgress shows that of a task, if it takes long.
func (w *Workspace) ShowProgress(task *progress.Task) { w.live.Monitor.Start(task) }

// Point marks a place in long work at which it may be interrupted, and returns the error that it should end with.
func (w *Workspace) Point() error { return w.live.debugger.Point() }

// Input fetches something from outside the first time that the command runs, and
// gives the same in every replay. Path is the name under which export carries it.
func (w *Workspace) Input(path string, fetch func() ([]byte, error)) ([]byte, error) {
	return w.command.input(input{path: path}, fetch)
}

// FindOnce looks for the command's collection the first time that it runs, and gives the same
// in every replay. Unlike an [Workspace.Input], no export carries that, so one must name it.
func (w *Workspace) FindOnce(find func() (files.Collection, error)) (files.Collection, error) {
	if w.command.collection == nil {
		w.command.collection = sync.OnceValues(find)
	}
	return w.command.collection()
}

// PreviewOnce is [Workspace.FindOnce] for a comparison with what a database holds.
func (w *Workspace) PreviewOnce(compare func() (report.Result, error)) (report.Result, error) {
	if w.command.preview == nil {
		w.command.preview = sync.OnceValues(compare)
	}
	return w.command.preview()
}

// NewID takes a fresh Id for something that is no entity.
func (w *Workspace) NewID() int64 {
	w.command.created = true
	return w.World.Tools().NewID()
}

// ExportAs words the command for an export. PathOf writes a path for that file's folder.
func (w *Workspace) ExportAs(reword func(pathOf func(string) string) string) {
	w.command.reword = reword
}

// A PreparedWrite puts something in a file or a database. That is no part of a
// command's run: the session does it afterwards, and a replay does not.
type PreparedWrite struct {
	// Target names what it writes.
	Target string
	Write  func(context.Context) (report.Result, error)
}

// Prepare hands a write to the session.
func (w *Workspace) Prepare(write PreparedWrite) { w.live.Listener.Prepared(write) }

// An Origin is where a tree was read from, and what it has been stored as. It
// belongs to one entity, and passes to its copy in a transfer. A replay takes
// over the origins of the run, since going back undoes nothing that was stored.
type Origin struct {
	// Document is the tree as its File or Collection last had it. All three are
	// empty for an entity that was created.
	Document   []byte
	File       string
	Collection string
	// Lost holds what transfers have left behind.
	Lost     document.EntitySet
	versions map[storedIn]*store.Version
}

type storedIn struct{ database, collection string }

// Version is the document that the entity may replace in a collection.
func (o *Origin) Version(database, collection string) *store.Version {
	at := storedIn{database, collection}
	if o.versions == nil {
		o.versions = map[storedIn]*store.Version{}
	}
	if o.versions[at] == nil {
		o.versions[at] = &store.Version{}
	}
	return o.versions[at]
}

// Collections lists those of a database in which the entity has a stored version.
func (o *Origin) Collections(database string) (names []string) {
	for at, version := range o.versions {
		if at.database == database && version.Document() != nil {
			names = append(names, at.collection)
		}
	}
	return names
}

// Databases lists, in order, those in which the entity has a stored version.
func (o *Origin) Databases() (names []string) {
	for at, version := range o.versions {
		if version.Document() != nil {
			names = append(names, at.database)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// GiveOrigins gives each entity an origin. Only the first run of the command makes new ones.
func (w *Workspace) GiveOrigins(entities []engine.Entity, newOrigin func(i int) *Origin) {
	for i, e := range entities {
		if i == len(w.command.origins) {
			w.command.origins = append(w.command.origins, newOrigin(i))
		}
		w.live.origins[e] = w.command.origins[i]
	}
}

// OwnOrigin is nil for an entity that has none.
func (w *Workspace) OwnOrigin(e engine.Entity) *Origin { return w.live.origins[e] }

// EnsureOrigin is OwnOrigin, but gives an entity that has none an empty one.
func (w *Workspace) EnsureOrigin(e engine.Entity) *Origin {
	if w.OwnOrigin(e) == nil {
		w.GiveOrigins([]engine.Entity{e}, func(int) *Origin { return &Origin{} })
	}
	return w.OwnOrigin(e)
}

// NearestOrigin is that of the restored tree which e is in, or an empty one.
func (w *Workspace) NearestOrigin(e engine.Entity) *Origin { return w.live.nearestOrigin(e) }

func (l *live) nearestOrigin(e engine.Entity) *Origin {
	for ; !e.IsZero() && len(l.origins) > 0; e = e.Parent() {
		if origin := l.origins[e]; origin != nil && origin.Document != nil {
			return origin
		}
	}
	return &Origin{}
}
