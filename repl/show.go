package repl

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/repl/view"
)

func describeID(profile engine.Profile, id int64) string {
	if id < 1<<32 {
		return fmt.Sprint(id) // chosen, not generated
	}
	parts := profile.DecodeID(id)
	return fmt.Sprintf("%d (%s, process %d, counter %d)", id, parts.Time.Format(time.RFC3339), parts.Process, parts.Counter)
}

func show(c *call) (result, error) {
	e, err := c.entity(c.arg(0))
	if err != nil {
		return nil, err
	}
	if !c.drawn() {
		return result{view.Of(entityColumns, entityRow(e))}, nil
	}
	lines := []view.Line{view.Styled(view.Strong, view.OneLine(c.label(e)))}
	add := func(label, value string) {
		if value != "" {
			lines = append(lines, view.Styled(view.Faint, "  "+view.Pad(label, 14)).Add(view.Plain, view.OneLine(value)))
		}
	}
	add("path", c.pathOf(e))
	add("id", describeID(c.world.Options().Profile, e.ID()))
	if !e.Parent().IsZero() {
		add(roleOf(e)+" of", c.label(e.Parent()))
		add("scene", c.label(e.Scene()))
	}
	if e.Tools().Pooled() {
		add("pooled", "yes")
	}
	add("queued for", strings.Join(names(slices.DeleteFunc(engine.Phases(), func(p engine.Phase) bool { return !e.Tools().Queued(p) })), ", "))
	add("components", listSome(e.Components()))
	add("children", listSome(e.Children()))
	return result{view.Text{Lines: lines}, c.fieldLines(e)}, nil
}

func listSome(entities iter.Seq[engine.Entity]) string {
	var first []engine.Entity
	total := 0
	for e := range entities {
		if total++; total <= 10 {
			first = append(first, e)
		}
	}
	return listEntities(first, total)
}

func (c *call) fieldLines(e engine.Entity) view.Block {
	longest := math.MaxInt
	if c.output.Limit > 0 {
		longest = 500
		defer c.script.Abridge(512)()
	}
	values, declared, width := e.Tools().Values(), e.Type().Tools().Fields(), 0
	for _, v := range values {
		width = max(width, view.Width(view.OneLine(v.Name)))
	}
	var lines []view.Line
	for i, v := range values {
		line := view.Styled(view.Accent, "  "+view.Pad(view.OneLine(v.Name), width)).Add(view.Plain, " = "+v.Value.Brief(longest))
		if i < len(declared) && formOf(declared[i]) != "" {
			line = line.Add(view.Faint, "  "+formOf(declared[i]))
		} else if i >= len(declared) && !e.Type().Tools().Has(engine.Placeholder) {
			line = line.Add(view.Faint, "  stored, not declared")
		}
		lines = append(lines, line)
	}
	return view.Rows{Drawing: slices.Values(lines), Count: len(lines)}
}

func formOf(f engine.Field) string {
	if f.Transient {
		return "transient"
	}
	return [...]string{engine.FormLong: "long", engine.FormFloat32: "float32", engine.FormPairs: "pairs"}[f.Form]
}

func decodeID(c *call) (result, error) {
	id, err := parseID(c.arg(0))
	if err != nil && c.looksLikeEntity(c.arg(0)) {
		var e engine.Entity
		e, err = c.entity(c.arg(0))
		id = e.ID()
	}
	if err != nil {
		return nil, err
	}
	profile := c.world.Options().Profile
	return result{view.Of([]string{"id", "profile", "time", "process", "counter"},
		append(view.Row{idCell(id), text(profile.String())}, idParts(profile, id)...))}, nil
}

// idParts is an Id's time, process and counter.
func idParts(profile engine.Profile, id int64) view.Row {
	parts := profile.DecodeID(id)
	return view.Row{text(parts.Time.Format(time.RFC3339)), number(parts.Process), number(parts.Counter)}
}
