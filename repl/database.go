package repl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

const uriVariable = "ETCTL_MONGO_URI"

func databaseCommands() []*command {
	collection := flag{"collection", "NAME", "the collection, in place of the profile's for the type"}
	return []*command{{
		name: "db connect", params: "[URI]", raw: true, flagged: true, secret: true, run: connect,
		summary: "Connect to MongoDB",
		details: "The URI's path names the database, which is " + store.DefaultDatabase + " by default. Without a URI, " + uriVariable +
			" is used, and then the other db commands connect by themselves. The password is never shown or kept.",
		examples: []string{"db connect mongodb://localhost:27017/ET1"},
	}, {
		name: "db save", params: "E", access: writes, run: saveToDatabase,
		flags:   []flag{collection, {"force", "", "overwrite whatever is stored under that Id, and whatever is lost or changes its type"}},
		summary: "Save a tree as one document, replaced by its Id",
		details: "It goes back to the collection that it was restored from. This may be a live game, so without --force it replaces only the " +
			"very version that E was read from or saved as, and writes nothing that loses stored data or that ET could not read.",
		examples: []string{"db save hero"},
	}, {
		name: "db restore", params: "TYPE ID [PARENT]", access: changes, run: restoreFromDatabase,
		flags:   []flag{collection, asFlag},
		summary: "Attach a stored tree", examples: []string{"db restore Unit 3797762846520049665 --as hero"},
	}, {
		name: "db list", params: "[TYPE]", run: listDatabase, flags: []flag{collection},
		summary: "List the collections, or the documents of a type", examples: []string{"db list", "db list Unit"},
	}}
}

func (s *Session) connect(uri string) error {
	if uri = cmp.Or(uri, os.Getenv(uriVariable)); uri == "" {
		return errors.New("no database is connected; use db connect URI, or set " + uriVariable)
	}
	database, err := store.Connect(s.pulse.ctx, uri)
	if err != nil {
		return err
	}
	if s.database != nil {
		s.database.Close()
	}
	s.database = database
	return nil
}

func (s *Session) connected() (*store.Database, error) {
	if s.database == nil {
		if err := s.connect(""); err != nil {
			return nil, err
		}
	}
	return s.database, nil
}

// connect is raw, so that no error can quote a piece of a password that has a space in it.
func connect(c *call) (result, error) {
	if err := c.session.connect(uriArgument(c.rest)); err != nil {
		return nil, err
	}
	return confirm("connected to %v", c.session.database), nil
}

func (c *call) collection(typeName string) string {
	return cmp.Or(c.flags["collection"], store.CollectionName(c.world.Options().Profile, typeName))
}

// unwrittenName is where a dry run keeps what it would have stored.
func unwrittenName(collection string, id int64) string {
	return fmt.Sprintf("db:%s/%d", collection, id)
}

func saveToDatabase(c *call) (result, error) {
	e, err := c.entity(c.arg(0))
	if err != nil {
		return nil, err
	}
	if c.origins[e] == nil {
		c.giveOrigins([]engine.Entity{e}, func(int) *origin { return &origin{} })
	}
	own, typeName, id := c.origins[e], e.Type().Name(), e.ID()
	collection := cmp.Or(c.flags["collection"], own.collection, c.collection(typeName))
	c.record.exported = func(x *exporter) string {
		return fmt.Sprintf("save %s %s --dry-run # in place of db save", c.args[0], x.path(exportName(typeName, id)))
	}
	s, err := c.snapshot(e)
	if err != nil || c.silent {
		return nil, err
	}
	target := fmt.Sprintf("document %d in %s", id, collection)
	c.session.pending = &pendingWrite{target, func(ctx context.Context) (result, error) { return s.writeDocument(ctx, target, collection, own) }}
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

func (s *snapshot) writeDocument(ctx context.Context, target, collection string, own *origin) (result, error) {
	if unwritten := s.session.files.unwritten; unwritten != nil {
		unwritten[unwrittenName(collection, s.root.ID)] = s.BSON
		return nil, nil
	}
	database, err := s.session.connected()
	if err != nil {
		return nil, err
	}
	version := own.version(database, collection)
	warnings, err := s.review(target, version.Document())
	if err != nil {
		return nil, err
	}
	if s.force {
		err = database.Overwrite(ctx, collection, s.root.ID, s.BSON, version)
	} else {
		err = database.Save(ctx, collection, s.root.ID, s.BSON, version)
	}
	if errors.Is(err, store.ErrConflict) {
		err = fmt.Errorf("%w. To keep what is stored, dispose %s, db restore it and repeat your changes; --force overwrites it", err, s.label)
	}
	if err != nil {
		return nil, err
	}
	if collection == own.collection && own.file == "" {
		own.document = s.BSON
	}
	s.session.console.Printer.Warn(warnings...)
	return append(confirm("saved %s to collection %s with Id %d: %s, %d bytes", s.label, collection, s.root.ID,
		counted(s.Entities, "entity"), len(s.BSON)), leftOut(s.Left)...), nil
}

func restoreFromDatabase(c *call) (result, error) {
	id, err := parseID(c.arg(1))
	if err != nil {
		return nil, err
	}
	parentPath := cmp.Or(c.arg(2), "root")
	parent, err := c.entity(parentPath)
	if err != nil {
		return nil, err
	}
	s, collection := c.session, c.collection(c.arg(0))
	name := exportName(c.arg(0), id)
	doc, err := c.input(name, func() ([]byte, error) {
		if doc, saved := s.files.unwritten[unwrittenName(collection, id)]; saved {
			return doc, nil
		}
		database, err := s.connected()
		if err != nil {
			return nil, err
		}
		return database.Load(s.pulse.ctx, collection, id)
	})
	if err != nil {
		return nil, err
	}
	c.record.exported = func(x *exporter) string {
		return fmt.Sprintf("restore %s %s --type %s --collection %s%s",
			x.path(name), parentPath, quoteWord(c.arg(0)), quoteWord(collection), c.flagText("as"))
	}
	return c.attach("collection "+collection, parent, [][]byte{doc}, c.arg(0), func(int) *origin {
		o := &origin{document: doc, collection: collection}
		if s.database != nil {
			*o.version(s.database, collection) = *store.VersionOf(doc)
		}
		return o
	})
}

func listDatabase(c *call) (result, error) {
	database, err := c.session.connected()
	if err != nil {
		return nil, err
	}
	ctx := c.session.pulse.ctx
	if len(c.args) == 0 && !c.has("collection") {
		all, err := database.Collections(ctx)
		if err != nil {
			return nil, err
		}
		return result{view.Map([]string{"collection", "documents"}, all, func(c store.Collection) view.Row {
			return view.Row{text(c.Name), number(c.Documents)}
		}).Or(fmt.Sprintf("%v has no collections", database))}, nil
	}
	var rows []view.Row
	collection, most := c.collection(c.arg(0)), 0
	if c.output.Limit > 0 {
		most = c.output.Limit + 1
	}
	err = database.Each(ctx, collection, most, func(doc []byte) {
		root, err := document.Summary(doc, c.arg(0))
		if err != nil {
			root.Fields = []value.Named{{Name: "error", Value: text(err.Error())}}
		}
		rows = append(rows, view.Row{idCell(root.ID), text(root.Type), number(len(doc)), view.Fields(root.Fields)})
	})
	if err != nil {
		return nil, err
	}
	table := view.Of([]string{"id", "type", "bytes", "*fields"}, rows...).Or("collection " + collection + " has no documents")
	table.Count = 0 // only the first were fetched
	return result{table}, nil
}
