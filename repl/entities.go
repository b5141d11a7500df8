package repl

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/repl/view"
)

var entityColumns = []string{"@entity", "type", "role", "@parent", "@scene", "id", "*fields"}

func roleOf(e engine.Entity) string {
	switch {
	case e.IsScene():
		return "scene"
	case e.IsComponent():
		return "component"
	}
	return "child"
}

func entityRow(e engine.Entity) view.Row {
	return view.Row{
		instanceCell(e), text(e.Type().Name()), text(roleOf(e)), instanceCell(e.Parent()), instanceCell(e.Scene()),
		idCell(e.ID()), view.Fields(e.Tools().Values()),
	}
}

func listLive(c *call) (result, error) {
	rows := view.Rows{Columns: entityColumns, Count: c.world.Len(), Empty: "no entities"}
	all := c.world.Tools().Entities()
	if len(c.args) > 0 {
		t, err := c.world.Tools().LookupType(c.arg(0))
		if err != nil {
			return nil, err
		}
		rows.Count = int(t.Tools().Counts().Live)
		all = func(yield func(engine.Entity) bool) {
			c.world.Tools().Entities()(func(e engine.Entity) bool { return e.Type() != t || yield(e) })
		}
	}
	if c.has("where") {
		matches, err := c.where(all)
		if err != nil {
			return nil, err
		}
		all, rows.Count, rows.Empty = slices.Values(matches), 0, "no entity matches"
	}
	rows.All = mapped(all, entityRow)
	return result{rows}, nil
}

// where finds one more match than is shown. An entity that lacks a field of the
// condition does not match, unless all lack it: then it is misspelt.
func (c *call) where(entities iter.Seq[engine.Entity]) (matches []engine.Entity, err error) {
	test, err := c.script.Condition(c.code(c.flags["where"]))
	if err != nil {
		return nil, err
	}
	var missing error
	tested, cancelled := false, c.session.pulse.ctx.Err
	began := time.Now()
	for e := range entities {
		if err := c.script.CheckTime(began); err != nil {
			return nil, fmt.Errorf("--where, which counts as one call, took %w", err)
		}
		switch holds, err := test(e); {
		case errors.Is(err, script.ErrMissingField):
			missing = err
		case err != nil:
			return nil, fmt.Errorf("on %v: %w", e, withoutPlace(err, c.line.At))
		case holds:
			matches = append(matches, e)
			fallthrough
		default:
			tested = true
		}
		if len(matches) > c.room() || cancelled() != nil {
			break
		}
	}
	if !tested && missing != nil {
		return nil, missing
	}
	return matches, cancelled()
}
