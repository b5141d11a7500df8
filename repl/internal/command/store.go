package command

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/internal/target"
)

func storeCommands() []*Command {
	return []*Command{{
		Name: "save", Params: "E FILE", Action: stores(ofFields, save),
		Flags: []syntax.Flag{
			{Name: "force", About: "write it whatever the file holds, and whatever is lost or changes its type"},
			{Name: "dry-run", About: "make the document and report its hazards, but check and write no file"},
			{Name: "to", Value: "FILE_FORMAT", About: store.AboutFormats},
		},
		Summary: "Save a tree as ET's document, in BSON or JSON as the name says",
		Details: "E is always saved. Below it only types marked serialize are, and under et6 and et7 what was restored there; " +
			"any other hides all below it. JSON is canonical Extended JSON. Without --force it replaces only an earlier save, or the " +
			"version that E was read from, and writes nothing that loses stored data or that ET could not read.",
		Examples: []string{"save hero hero.bson"},
	}, {
		Name: "restore", Params: "FILE [PARENT]", Action: stores(ofTree, restore),
		Flags: []syntax.Flag{
			asFlag,
			{Name: "type", Value: "ROOT_TYPE", About: "the type of a root that has no _t"},
			{Name: "collection", Value: "NAME", About: "the collection that db save puts it in"},
			{Name: "from", Value: "FILE_FORMAT", About: store.AboutFormats},
		},
		Summary: "Attach every tree in a file",
		Details: "No awake runs; deserialize does, and then start. Unknown types and fields are kept. After any fault in " +
			"the file, the world is as it was. FILE may also be a folder of mongodump's or, under etctl run, - for standard input.",
		Examples: []string{"restore hero.bson map1 --as hero", "restore Unit.bson --type Unit"},
	}, {
		Name: "transfer", Params: "E PARENT", Action: changes(ofTree, transfer),
		Summary: "Send an entity elsewhere as ET does: through bytes",
		Details: "E is saved, and so are its components marked transfer. The copy is attached under PARENT with a new " +
			"instance number, and the original is disposed with all that did not travel.",
		Examples: []string{"transfer hero map2"},
	}}
}

func leftOut(left []engine.Entity) report.Result {
	if len(left) == 0 {
		return nil
	}
	return report.Confirm("left out, with all below them: %s", report.ListEntities(left, len(left)))
}

func restore(w *target.Workspace, outside storage, r *Request) (report.Result, error) {
	in := restoreInput{w: w, disk: outside.files, path: r.path(0), from: r.Flag("from")}
	if r.Arg(0) == store.Standard {
		in.path = store.Standard
	}
	file, err := in.pinned()
	if err != nil {
		return nil, err
	}
	parentPath, flags := cmp.Or(r.Arg(1), "root"), r.FlagText("as", "type", "collection")
	if !in.isGathered() {
		flags += r.FlagText("from")
	}
	w.ExportAs(func(pathOf func(string) string) string {
		return "restore " + pathOf(file.Path) + " " + parentPath + flags
	})
	parent, err := w.Entity(parentPath)
	if err != nil {
		return nil, err
	}
	docs, err := in.documents(file)
	switch {
	case err != nil:
		return nil, err
	case len(docs) == 0:
		return nil, fmt.Errorf("%s holds no document", in.name())
	case len(docs) > 1 && r.Has("as"):
		return nil, fmt.Errorf("--as names one entity, and %s holds %d documents", in.name(), len(docs))
	}
	absolute := files.Absolute(file.Path)
	origin := func(i int) *target.Origin {
		return &target.Origin{Document: docs[i], File: absolute, Collection: r.Flag("collection")}
	}
	return attach(w, r, arrival{from: in.name(), parent: parent, docs: docs, rootType: r.Flag("type"), origin: origin})
}

// An arrival is documents that have come from a file or a database.
type arrival struct {
	from     string
	parent   engine.Entity
	docs     [][]byte
	rootType string
	origin   func(i int) *target.Origin
}

// attach restores them.
func attach(w *target.Workspace, r *Request, a arrival) (report.Result, error) {
	if err := checkAs(w, r); err != nil {
		return nil, err
	}
	world := w.World.Tools()
	typesBefore, entitiesBefore := len(world.Types()), world.Registered()
	roots, err := document.RestoreAll(a.parent, a.docs, a.rootType)
	if errors.Is(err, document.ErrUntyped) {
		err = fmt.Errorf("%w, as in --type Unit", err)
	}
	if len(roots) == 0 {
		return nil, fmt.Errorf("%s: %w", a.from, err)
	}
	nameAs(w, r, roots[0])
	w.GiveOrigins(roots, a.origin)
	what := w.Label(roots[0])
	if len(roots) > 1 {
		what = report.ListEntities(roots, len(roots))
	}
	result := report.Confirm("restored %s from %s: %s", what, a.from, report.Counted(world.Registered()-entitiesBefore, "entity"))
	if added := len(world.Types()) - typesBefore; added > 0 {
		result = append(result, report.Confirm("kept %s that no module declares; types lists them", report.Counted(added, "type"))...)
	}
	return result, err
}

func transfer(w *target.Workspace, r *Request) (report.Result, error) {
	e, parent, err := twoEntities(w, r)
	if err != nil {
		return nil, err
	}
	moved, err := document.Transfer(e, parent)
	if moved.Copy.Disposed() {
		return nil, err
	}
	result := report.Confirm("transferred %v to %s as %s: %s, %d bytes",
		e, w.Label(moved.Copy.Parent()), w.Label(moved.Copy), report.Counted(moved.Entities, "entity"), moved.Bytes)
	return append(result, leftOut(moved.Left)...), err
}
