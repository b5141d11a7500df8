package command

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/internal/files"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/internal/target"
)

func databaseCommands() []*Command {
	collection := syntax.Flag{Name: "collection", Value: "NAME", About: "the collection, in place of the one that is named for the type"}
	return []*Command{{
		Name: "db connect", Params: "[URI]", rest: syntax.AsTextAndFlags, secret: true, Action: queries(connect),
		Summary: "Connect to MongoDB " + store.OldestServer + " or later",
		Details: "The URI's path names the database. Without one, it is " + store.DefaultDatabase + " if the server has that or no other; otherwise " +
			"the databases are listed, for db use. Without a URI, " + files.URIVariable +
			" is used, and then the other db commands connect by themselves. The password is never shown or kept.",
		Examples: []string{"db connect mongodb://localhost:27017/ET1"},
	}, {
		Name: "db use", Params: "[DATABASE]", Action: queries(useDatabase),
		Summary: "Choose a database of the server, or list them",
		Details: "The user stays logged in as the URI said.", Examples: []string{"db use", "db use ET1"},
	}, {
		Name: "db save", Params: "E", Action: stores(ofFields, saveToDatabase),
		Flags:   []syntax.Flag{collection, {Name: "force", About: "overwrite whatever is stored under that Id, and whatever is lost or changes its type"}},
		Summary: "Save a tree as one document, replaced by its Id",
		Details: "It goes back to the collection that it was restored from. This may be a live game, so without --force it replaces only the " +
			"very version that E was read from or saved as, and writes nothing that loses stored data or that ET could not read.",
		Examples: []string{"db save hero"},
	}, {
		Name: "db diff", Params: "E", Flags: []syntax.Flag{collection}, Action: stores(ofFields, diffWithDatabase),
		Summary:  "Show what db save would change, and write nothing",
		Details:  "It compares E with the document that is stored now, and says if db save would be refused, as when the game has written since.",
		Examples: []string{"db diff hero"},
	}, {
		Name: "db restore", Params: "TYPE ID [PARENT]", Action: stores(ofTree, restoreFromDatabase),
		Flags:   []syntax.Flag{collection, asFlag},
		Summary: "Attach a stored tree", Examples: []string{"db restore Unit 3797762846520049665 --as hero"},
	}, {
		Name: "db list", Params: "[TYPE]", Action: queries(listStored),
		Flags:    []syntax.Flag{collection, {Name: "filter", Value: "FILTER", About: "only the documents that match a MongoDB filter, written as in mongosh"}},
		Summary:  "List the collections, or the documents of a type",
		Details:  "A type's collection is found whatever its namespace, such as ET.Server.Account for Account.",
		Examples: []string{"db list", "db list Unit", `db list Unit --filter {Name: /^Ann/, "C.Level": {$gte: 10}}`},
	}}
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

func restoreFromDatabase(w *target.Workspace, outside storage, r *Request) (report.Result, error) {
	t, parentPath := storedTypeOf(w.Tree(), r.Arg(0), r.Flag("collection")), cmp.Or(r.Arg(2), "root")
	id, err := syntax.ID(r.Arg(1))
	if err != nil {
		return nil, err
	}
	parent, err := w.Entity(parentPath)
	if err != nil {
		return nil, err
	}
	in, err := w.FindOnce(func() (files.Collection, error) { return t.find(w.Context(), outside.documents) })
	if err != nil {
		return nil, err
	}
	at, name := files.Address{Collection: in.Name, ID: id}, exportName(t.name, id)
	doc, err := w.Input(name, func() ([]byte, error) { return outside.documents.Load(w.Context(), at) })
	if err != nil {
		return nil, fmt.Errorf("%w%s", err, in.Hint)
	}
	w.ExportAs(func(pathOf func(string) string) string {
		return fmt.Sprintf("restore %s %s --type %s --collection %s%s",
			pathOf(name), parentPath, syntax.Quote(t.name), syntax.Quote(at.Collection), r.FlagText("as"))
	})
	newOrigin := func(int) *target.Origin {
		origin := &target.Origin{Document: doc, Collection: at.Collection}
		if database, err := outside.documents.Name(w.Context()); err == nil { // without a version, a save is refused
			*origin.Version(database, at.Collection) = *store.VersionOf(doc)
		}
		return origin
	}
	return attach(w, r, arrival{from: "collection " + at.Collection, parent: parent, docs: [][]byte{doc}, rootType: t.name, origin: newOrigin})
}
