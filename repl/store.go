package repl

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/document"
	"github.com/etctl/etctl/engine/store"
	"github.com/etctl/etctl/repl/view"
)

// maxRestored is the largest file that restore takes, since it holds all of it.
const maxRestored = 1 << 30

func storeCommands() []*command {
	return []*command{{
		name: "save", params: "E FILE", access: writes, run: save,
		flags: []flag{
			{"force", "", "write it whatever the file holds, and whatever is lost or changes its type"},
			{"dry-run", "", "make the document and report its hazards, but check and write no file"},
		},
		summary: "Save a tree as ET's document, in .bson or .json",
		details: "E is always saved. Below it only types marked serialize are, and under et6 and et7 what was restored there; " +
			"any other hides all below it. JSON is canonical Extended JSON. Without --force it replaces only an earlier save, or the " +
			"version that E was read from, and writes nothing that loses stored data or that ET could not read.",
		examples: []string{"save hero hero.bson"},
	}, {
		name: "restore", params: "FILE [PARENT]", access: changes, run: restore,
		flags:   []flag{asFlag, {"type", "ROOT_TYPE", "the type of a root that has no _t"}, {"collection", "NAME", "the collection that db save puts it in"}},
		summary: "Attach every tree in a file",
		details: "No awake runs; deserialize does, and then start. Unknown types and fields are kept. After any fault in " +
			"the file, the world is as it was.",
		examples: []string{"restore hero.bson map1 --as hero", "restore Unit.bson --type Unit"},
	}, {
		name: "transfer", params: "E PARENT", access: changes, run: transfer,
		summary: "Send an entity elsewhere as ET does: through bytes",
		details: "E is saved, and so are its components marked transfer. The copy is attached under PARENT with a new " +
			"instance number, and the original is disposed with all that did not travel.",
		examples: []string{"transfer hero map2"},
	}}
}

func leftOut(left []engine.Entity) result {
	if len(left) == 0 {
		return nil
	}
	return confirm("left out, with all below them: %s", listEntities(left, len(left)))
}

// flagText writes the flags that were given, of those named.
func (c *call) flagText(names ...string) (text string) {
	for _, name := range names {
		if value, given := c.flags[name]; given {
			if text += " --" + name; value != "" {
				text += " " + quoteWord(value)
			}
		}
	}
	return text
}

func restore(c *call) (result, error) {
	path, parentPath := c.path(0), cmp.Or(c.arg(1), "root")
	c.record.exported = func(x *exporter) string {
		return "restore " + x.path(path) + " " + parentPath + c.flagText("as", "type", "collection")
	}
	parent, err := c.entity(parentPath)
	if err != nil {
		return nil, err
	}
	if _, err := store.FormatOf(path); err != nil {
		return nil, err
	}
	content, err := c.input(path, func() ([]byte, error) { return c.session.readFile(path, maxRestored) })
	if err != nil {
		return nil, err
	}
	var docs [][]byte
	err = store.EachDocument(path, bytes.NewReader(content), c.world.Options().Limits.Depth, func(doc []byte) error {
		docs = append(docs, bytes.Clone(doc))
		return c.session.pulse.ctx.Err()
	})
	switch {
	case err != nil:
		return nil, err
	case len(docs) == 0:
		return nil, fmt.Errorf("%s holds no document", path)
	case len(docs) > 1 && c.has("as"):
		return nil, fmt.Errorf("--as names one entity, and %s holds %d documents", path, len(docs))
	}
	if !c.silent {
		use := c.session.files.use(path)
		use.isInput = use.isInput || use.saved == [sha256.Size]byte{}
	}
	file := absolute(path)
	return c.attach(path, parent, docs, c.flags["type"], func(i int) *origin { return &origin{document: docs[i], file: file, collection: c.flags["collection"]} })
}

// attach restores documents that came from a file or a database.
func (c *call) attach(from string, parent engine.Entity, docs [][]byte, rootType string, originOf func(i int) *origin) (result, error) {
	if err := c.checkAs(); err != nil {
		return nil, err
	}
	types, before := len(c.world.Tools().Types()), c.world.Tools().Registered()
	roots, err := document.RestoreAll(parent, docs, rootType)
	if errors.Is(err, document.ErrUntyped) {
		err = fmt.Errorf("%w, as in --type Unit", err)
	}
	if len(roots) == 0 {
		return nil, fmt.Errorf("%s: %w", from, err)
	}
	c.nameAs(roots[0])
	c.giveOrigins(roots, originOf)
	what := c.label(roots[0])
	if len(roots) > 1 {
		what = listEntities(roots, len(roots))
	}
	blocks := confirm("restored %s from %s: %s", what, from, counted(c.world.Tools().Registered()-before, "entity"))
	if n := len(c.world.Tools().Types()) - types; n > 0 {
		blocks = append(blocks, view.Confirm(fmt.Sprintf("kept %s that no module declares; types lists them", counted(n, "type"))))
	}
	return blocks, err
}

func transfer(c *call) (result, error) {
	e, parent, err := c.twoEntities()
	if err != nil {
		return nil, err
	}
	moved, err := document.Transfer(e, parent)
	if moved.Copy.Disposed() {
		return nil, err
	}
	return append(confirm("transferred %v to %s as %s: %s, %d bytes", e, c.label(moved.Copy.Parent()), c.label(moved.Copy),
		counted(moved.Entities, "entity"), moved.Bytes), leftOut(moved.Left)...), err
}
