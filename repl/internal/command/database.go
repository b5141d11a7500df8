package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/recorder"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

func databaseCommands() []*Command {
	collection := syntax.Flag{Name: "collection", Value: "NAME", About: "the collection, in place of the profile's for the type"}
	return []*Command{{
		Name: "db connect", Params: "[URI]", rest: syntax.AsTextAndFlags, secret: true, Action: queries(connect),
		Summary: "Connect to MongoDB",
		Details: "The URI's path names the database, which is " + store.DefaultDatabase + " by default. Without a URI, " + files.URIVariable +
			" is used, and then the other db commands connect by themselves. The password is never shown or kept.",
		Examples: []string{"db connect mongodb://localhost:27017/ET1"},
	}, {
		Name: "db save", Params: "E", Action: stores(ofFields, saveToDatabase),
		Flags:   []syntax.Flag{collection, {Name: "force", About: "overwrite whatever is stored under that Id, and whatever is lost or changes its type"}},
		Summary: "Save a tree as one document, replaced by its Id",
		Details: "It goes back to the collection that it was restored from. This may be a live game, so without --force it replaces only the " +
			"very version that E was read from or saved as, and writes nothing that loses stored data or that ET could not read.",
		Examples: []string{"db save hero"},
	}, {
		Name: "db restore", Params: "TYPE ID [PARENT]", Action: stores(ofTree, restoreFromDatabase),
		Flags:   []syntax.Flag{collection, asFlag},
		Summary: "Attach a stored tree", Examples: []string{"db restore Unit 3797762846520049665 --as hero"},
	}, {
		Name: "db list", Params: "[TYPE]", Flags: []syntax.Flag{collection}, Action: queries(listDatabase),
		Summary: "List the collections, or the documents of a type", Examples: []string{"db list", "db list Unit"},
	}}
}

// connect takes its line unsplit, so that no error can quote a piece of a password that has a space in it.
func connect(l look, database *files.Database, r *Request) (report.Result, error) {
	connected, err := database.Connect(l.ctx, uriArgument(r.Rest))
	if err != nil {
		return nil, err
	}
	return report.Confirm("connected to %v", connected), nil
}

// usualCollection is the one in which the tree's profile stores a type.
func usualCollection(tree trace.Tree, typeName string) string {
	profile, _ := engine.ParseProfile(tree.Rules().Profile) // the default, if a trace does not say
	if class := classOfType(tree, typeName); class != "" {
		return store.CollectionOfClass(profile, class)
	}
	return store.CollectionName(profile, typeName)
}

// classOfType is the C# class that a module has named for a type. Only a live tree knows one.
func classOfType(tree trace.Tree, typeName string) string {
	root := recorder.EntityOf(tree.Root())
	if root.IsZero() {
		return ""
	}
	t := root.World().Tools().Type(typeName)
	if t == nil {
		return ""
	}
	return t.Tools().Counterpart().Class
}

func saveToDatabase(w *target.Workspace, outside storage, r *Request) (report.Result, error) {
	e, err := w.Entity(r.Arg(0))
	if err != nil {
		return nil, err
	}
	if w.OwnOrigin(e) == nil {
		w.GiveOrigins([]engine.Entity{e}, func(int) *target.Origin { return &target.Origin{} })
	}
	own, typeName := w.OwnOrigin(e), e.Type().Name()
	at := files.Address{Collection: cmp.Or(r.Flag("collection"), own.Collection, usualCollection(w.Tree(), typeName)), ID: e.ID()}
	w.ExportAs(func(pathOf func(string) string) string {
		return fmt.Sprintf("save %s %s --dry-run # in place of db save", r.Words[0], pathOf(exportName(typeName, at.ID)))
	})
	s, err := takeSnapshot(w, outside, r, e)
	if err != nil {
		return nil, err
	}
	w.Prepare(target.PreparedWrite{Target: at.String(), Write: func(ctx context.Context) (report.Result, error) { return s.writeDocument(ctx, at, own) }})
	return nil, nil
}

// exportName is the file that stands for a stored document in an export.
func exportName(typeName string, id int64) string {
	plain := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, typeName)
	return fmt.Sprintf("db-%s-%d.bson", plain, id)
}

func (s *snapshot) writeDocument(ctx context.Context, at files.Address, own *target.Origin) (report.Result, error) {
	database, err := s.documents.Name(ctx)
	if err != nil {
		return nil, err
	}
	version := own.Version(database, at.Collection)
	warnings, err := s.review(at.String(), version.Document())
	if err != nil {
		return nil, err
	}
	err = s.documents.Save(ctx, at, s.BSON, version, s.force)
	if errors.Is(err, store.ErrConflict) {
		err = fmt.Errorf("%w. To keep what is stored, dispose %s, db restore it and repeat your changes; --force overwrites it", err, s.label)
	}
	if err != nil {
		return nil, err
	}
	if at.Collection == own.Collection && own.File == "" {
		own.Document = s.BSON
	}
	s.warn(warnings...)
	return s.confirm("saved %s to collection %s with Id %d: %s, %d bytes", s.label, at.Collection, at.ID, report.Counted(s.Entities, "entity"), len(s.BSON)), nil
}

func restoreFromDatabase(w *target.Workspace, outside storage, r *Request) (report.Result, error) {
	typeName, parentPath := r.Arg(0), cmp.Or(r.Arg(2), "root")
	id, err := syntax.ID(r.Arg(1))
	if err != nil {
		return nil, err
	}
	parent, err := w.Entity(parentPath)
	if err != nil {
		return nil, err
	}
	at := files.Address{Collection: cmp.Or(r.Flag("collection"), usualCollection(w.Tree(), typeName)), ID: id}
	name := exportName(typeName, id)
	doc, err := w.Input(name, func() ([]byte, error) { return outside.documents.Load(w.Context(), at) })
	if err != nil {
		return nil, err
	}
	w.ExportAs(func(pathOf func(string) string) string {
		return fmt.Sprintf("restore %s %s --type %s --collection %s%s",
			pathOf(name), parentPath, syntax.Quote(typeName), syntax.Quote(at.Collection), r.FlagText("as"))
	})
	newOrigin := func(int) *target.Origin {
		origin := &target.Origin{Document: doc, Collection: at.Collection}
		if database, err := outside.documents.Name(w.Context()); err == nil { // without a version, a save is refused
			*origin.Version(database, at.Collection) = *store.VersionOf(doc)
		}
		return origin
	}
	return attach(w, r, arrival{from: "collection " + at.Collection, parent: parent, docs: [][]byte{doc}, rootType: typeName, origin: newOrigin})
}

func listDatabase(l look, database *files.Database, r *Request) (report.Result, error) {
	connected, err := database.Connected(l.ctx)
	if err != nil {
		return nil, err
	}
	if len(r.Words) > 0 || r.Has("collection") {
		return listDocuments(l, connected, r)
	}
	all, err := connected.Collections(l.ctx)
	if err != nil {
		return nil, err
	}
	return report.Result{view.Map([]string{"collection", "documents"}, all, func(c store.Collection) view.Row {
		return view.Row{report.Text(c.Name), report.Number(c.Documents)}
	}).Or(fmt.Sprintf("%v has no collections", connected))}, nil
}

func listDocuments(l look, database *store.Database, r *Request) (report.Result, error) {
	collection, most := cmp.Or(r.Flag("collection"), usualCollection(l.Tree, r.Arg(0))), 0
	if r.Output.Limit > 0 {
		most = r.Output.Limit + 1
	}
	var rows []view.Row
	err := database.Each(l.ctx, collection, most, func(doc []byte) {
		root, err := document.Summary(doc, r.Arg(0))
		if err != nil {
			root.Fields = []value.Named{{Name: "error", Value: report.Text(err.Error())}}
		}
		rows = append(rows, view.Row{report.IDCell(root.ID), report.Text(root.Type), report.Number(len(doc)), view.Fields(root.Fields)})
	})
	if err != nil {
		return nil, err
	}
	table := view.Of([]string{"id", "type", "bytes", "*fields"}, rows...).Or("collection " + collection + " has no documents")
	table.Count = 0 // only the first were fetched
	return report.Result{table}, nil
}
