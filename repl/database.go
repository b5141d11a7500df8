package repl

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/view"
)

const uriVariable = "ETCTL_MONGO_URI"

func databaseCommands() []*command {
	collection := flag{"collection", "NAME", "the collection, in place of the profile's for the type"}
	return []*command{{
		name: "db connect", params: "[URI]", raw: true, flagged: true, run: connect,
		summary: "Connect to MongoDB",
		details: "The URI's path names the database, which is " + store.DefaultDatabase + " by default. Without a URI, " + uriVariable +
			" is used, and then the other db commands connect by themselves. The password is never shown or kept.",
		examples: []string{"db connect mongodb://localhost:27017/ET1"},
	}, {
		name: "db save", params: "E", access: writes, run: saveToDatabase,
		flags:   []flag{collection, {"force", "", "overwrite whatever is stored under that Id"}},
		summary: "Save a tree as one document, replaced by its Id",
		details: "This may be a live game, so without --force it replaces only the very version that this run read or " +
			"wrote. The server checks that in the same operation.",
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
	if err := c.session.connect(word(withoutComment(c.rest)).text()); err != nil {
		return nil, err
	}
	return confirm("connected to %v", c.session.database), nil
}

func (c *call) collection(typeName string) string {
	return cmp.Or(c.flags["collection"], c.world.Options().Profile.Collection(typeName))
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
	s, collection := c.session, c.collection(e.Type().Name())
	c.record.exported = func(*exporter) string {
		return "# " + c.record.command.Text + " (left out, so that this file writes to no database)"
	}
	var database *store.Database
	if !c.silent && s.files.unwritten == nil {
		if database, err = s.connected(); err != nil {
			return nil, err
		}
	}
	saved, err := document.Save(e)
	if err != nil || c.silent {
		return nil, err
	}
	if database == nil {
		s.files.unwritten[unwrittenName(collection, e.ID())] = saved.BSON
		return nil, nil
	}
	if err = database.Save(s.pulse.ctx, collection, e.ID(), saved.BSON, c.has("force")); errors.Is(err, store.ErrConflict) {
		err = fmt.Errorf("%w. Use db restore to see it, or --force to replace it", err)
	}
	if err != nil {
		return nil, err
	}
	return append(confirm("saved %s to collection %s with Id %d: %s, %d bytes", c.label(e), collection, e.ID(),
		counted(saved.Entities, "entity"), len(saved.BSON)), leftOut(saved.Left)...), nil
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
	doc, err := c.input("", func() ([]byte, error) {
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
		return fmt.Sprintf("restore %s %s --type %s%s", x.keep(c.arg(0)+".bson", doc), parentPath, quoteWord(c.arg(0)), c.flagText("as"))
	}
	blocks, err := c.attach("collection "+collection, parent, [][]byte{doc}, c.arg(0))
	if blocks != nil && !c.silent && s.database != nil {
		s.database.Accept(collection, id, doc)
	}
	return blocks, err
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
			root.Fields = []engine.NamedValue{{Name: "error", Value: text(err.Error())}}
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
