package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/internal/progress"
)

// URIVariable names the environment variable that holds the URI of a database.
const URIVariable = "ETCTL_MONGO_URI"

// A Database is a session's connection to MongoDB, which is made on first need, and the database in use there.
type Database struct {
	// Documents is where trees are saved and restored.
	Documents Documents
	monitor   *progress.Monitor
	server    *store.Server
	choice    Choice
}

// A Choice says which of a server's databases is in use.
type Choice struct {
	// Server names the hosts.
	Server string
	// InUse is nil until the user has chosen among several.
	InUse *store.Database
	// IsDefault is set if nobody has named the one in use.
	IsDefault bool
	// Known lists the databases that the server has shown.
	Known []string
}

// KnownNames lists the first of the known databases, of which a game may have one for each of many zones.
func (c Choice) KnownNames() string {
	const most = 20
	if len(c.Known) > most {
		return fmt.Sprintf("%s and %d more, which db use lists", strings.Join(c.Known[:most], ", "), len(c.Known)-most)
	}
	return strings.Join(c.Known, ", ")
}

// Caution points out a default that was taken although the server has other databases. It is "" if none was.
func (c Choice) Caution() string {
	if !c.IsDefault || len(c.Known) < 2 {
		return ""
	}
	return fmt.Sprintf("the URI names no database, so %s is in use, of %s; db use NAME chooses one", c.InUse.Name(), c.KnownNames())
}

// NewDatabase is not connected yet. The monitor shows the progress of its requests.
func NewDatabase(monitor *progress.Monitor) *Database {
	d := &Database{monitor: monitor}
	d.Documents = server{d}
	return d
}

// Rehearse saves only to memory from now on. What has been saved there is read first, and then the server.
func (d *Database) Rehearse() { d.Documents = &rehearsal{server{d}, map[Address][]byte{}} }

// Connect replaces the connection. Without a URI it takes that of [URIVariable].
func (d *Database) Connect(ctx context.Context, uri string) (Choice, error) {
	uri = cmp.Or(uri, os.Getenv(URIVariable))
	if uri == "" {
		return Choice{}, errors.New("no database is connected; use db connect URI, or set " + URIVariable)
	}
	defer d.monitor.During(&progress.Task{Name: "connecting to MongoDB", Total: progress.Unknown, Done: func() int64 { return 0 }, InBytes: true})()
	connected, err := store.Connect(ctx, uri)
	if err != nil {
		return Choice{}, err
	}
	choice, err := firstChoice(ctx, connected)
	if err != nil {
		connected.Close()
		return Choice{}, err
	}
	d.Close()
	d.server, d.choice = connected, choice
	return choice, nil
}

// firstChoice takes the URI's database. Without one it takes the default if the server has
// that or shows none, and never another, which may be a live game's that nobody meant to touch.
func firstChoice(ctx context.Context, server *store.Server) (Choice, error) {
	known, err := knownDatabases(ctx, server)
	if err != nil {
		return Choice{}, err
	}
	choice, name := Choice{Server: server.String(), Known: known}, server.NamedDatabase()
	if name == "" && (len(known) == 0 || slices.Contains(known, store.DefaultDatabase)) {
		name, choice.IsDefault = store.DefaultDatabase, true
	}
	if name != "" {
		choice.InUse, err = server.Database(name)
	}
	return choice, err
}

// knownDatabases is empty for a user who may not list them.
func knownDatabases(ctx context.Context, server *store.Server) ([]string, error) {
	known, err := server.Databases(ctx)
	if errors.Is(err, store.ErrNotPermitted) {
		return nil, nil
	}
	return known, err
}

// Choice connects if there is no connection.
func (d *Database) Choice(ctx context.Context) (Choice, error) {
	if d.server != nil {
		return d.choice, nil
	}
	return d.Connect(ctx, "")
}

// Use lists the databases afresh and, unless the name is "", puts that one in use.
func (d *Database) Use(ctx context.Context, name string) (Choice, error) {
	choice, err := d.Choice(ctx)
	if err != nil {
		return choice, err
	}
	defer d.showTraffic()()
	choice.Known, err = knownDatabases(ctx, d.server)
	if err == nil && name != "" {
		choice.IsDefault = false
		choice.InUse, err = d.server.Database(name)
	}
	if err == nil {
		d.choice = choice
	}
	return choice, err
}

// With hands the database in use to work, and shows its progress.
func (d *Database) With(ctx context.Context, work func(*store.Database) error) error {
	choice, err := d.Choice(ctx)
	if err != nil {
		return err
	}
	if choice.InUse == nil {
		return fmt.Errorf("the URI names no database, and %s has %s; choose one, as in db use %s",
			choice.Server, choice.KnownNames(), choice.Known[0])
	}
	defer d.showTraffic()()
	return work(choice.InUse)
}

func (d *Database) showTraffic() (end func()) {
	server, before := d.server, d.server.Traffic()
	moved := func() int64 { return server.Traffic() - before }
	return d.monitor.During(&progress.Task{Name: "waiting for MongoDB", Total: progress.Unknown, Done: moved, InBytes: true})
}

// Close ends the connection, if there is one.
func (d *Database) Close() {
	if d.server != nil {
		d.server.Close()
		d.server = nil
	}
}

// A Collection is where the documents of a type are, or would go.
type Collection struct {
	Name string
	// Hint ends a message with a collection of a similar name, if the type has none.
	Hint string
}
