package repl

import (
	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/store"
)

// An origin is where a tree was read from, and what it has been stored as. It
// belongs to one entity, and passes to its copy in a transfer. A replay takes
// over the origins of the run, since going back undoes nothing that was stored.
type origin struct {
	// document is the tree as its file or collection last had it. All three are
	// empty for an entity that was created.
	document   []byte
	file       string
	collection string
	versions   map[storedIn]*store.Version
	// lost holds what transfers have left behind.
	lost document.EntitySet
}

type storedIn struct{ database, collection string }

// version is the document that the entity may replace in a collection.
func (o *origin) version(database *store.Database, collection string) *store.Version {
	at := storedIn{database.String(), collection}
	if o.versions == nil {
		o.versions = map[storedIn]*store.Version{}
	}
	if o.versions[at] == nil {
		o.versions[at] = &store.Version{}
	}
	return o.versions[at]
}

// giveOrigins gives each entity an origin from the command's record, where the
// first run of the command has put them.
func (c *call) giveOrigins(entities []engine.Entity, newOrigin func(i int) *origin) {
	if c.origins == nil {
		c.origins = map[engine.Entity]*origin{}
	}
	for i, e := range entities {
		if i == len(c.record.origins) {
			c.record.origins = append(c.record.origins, newOrigin(i))
		}
		c.origins[e] = c.record.origins[i]
	}
}

// nearestOrigin is that of the restored tree which e is in, or an empty one.
func (r *run) nearestOrigin(e engine.Entity) *origin {
	for ; !e.IsZero() && len(r.origins) > 0; e = e.Parent() {
		if o := r.origins[e]; o != nil && o.document != nil {
			return o
		}
	}
	return &origin{}
}

// followTransfer keeps the origins right through a transfer.
func (r *run) followTransfer(n *engine.Notice) {
	switch {
	case len(r.origins) == 0:
	case n.Kind == engine.LostInTransfer:
		r.nearestOrigin(n.Other).lost.Add(n.Entity)
	case n.Kind == engine.Restored && r.origins[n.Other] != nil:
		r.origins[n.Entity] = r.origins[n.Other]
	}
}
