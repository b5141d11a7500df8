package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

// Hazards explains those that have been found.
func Hazards(found []*hazard.Hazard, isGame bool, o Options) (blocks Result) {
	if !o.Drawn() || len(found) == 0 {
		columns := []string{"hazard", "count", "tick", "type", "@entity", "message", "cycle", "in_et", "fix"}
		return Result{view.Map(columns, found, hazardRow).Or(NoHazards(isGame))}
	}
	for _, h := range found[:min(len(found), o.Room())] {
		blocks = append(blocks, view.Text{Lines: ExplainHazard(h)})
	}
	if more := len(found) - len(blocks); more > 0 {
		blocks = append(blocks, view.More(more))
	}
	return blocks
}

// NoHazards says that none was found, and for a real game, which were looked for.
func NoHazards(isGame bool) string {
	if !isGame {
		return "no hazards"
	}
	return "no hazards of the kinds that a recording shows (" + strings.Join(hazard.NamesSeenInGames(), ", ") + ")"
}

func hazardRow(h *hazard.Hazard) view.Row {
	return view.Row{
		Text(h.Kind.Name), Number(h.Count), Number(h.Tick), Optional(h.Entity.Type), whoCell(h.Entity),
		Text(h.Message), value.List(Texts(h.Cycle...)), Text(h.Kind.InET), Text(h.Fix()),
	}
}

// ExplainHazard is what is shown when a hazard first occurs.
func ExplainHazard(h *hazard.Hazard) []view.Line {
	lines := []view.Line{view.Styled(view.Warning, "hazard "+h.Kind.Name).Add(view.Plain, fmt.Sprintf(" (%s%s)", h.When(), Times(h.Count)))}
	for sentence := range strings.SplitAfterSeq(h.Message, ". ") {
		lines = append(lines, view.Styled(view.Plain, "  "+strings.TrimSpace(sentence)))
	}
	for _, step := range h.Cycle {
		lines = append(lines, view.Styled(view.Accent, "    ↻ "+step))
	}
	return slices.Concat(lines, advice(h.Kind, h.Fix()))
}

// ExplainKind says what raises a kind of hazard, and what to do about it in a model and in a real game.
func ExplainKind(kind *hazard.Kind) []view.Line {
	when := kind.When
	if !kind.SeenInGames {
		when += " It is not looked for in the recording of a real game."
	}
	return slices.Concat([]view.Line{view.Styled(view.Strong, kind.Name)},
		Labelled("  When:  ", when), advice(kind, kind.Fix), Labelled("  In C#: ", kind.FixInCSharp))
}

// advice says what real ET does about a kind of hazard, and what to change.
func advice(kind *hazard.Kind, fix string) []view.Line {
	return slices.Concat(Labelled("  In ET: ", kind.InET), Labelled("  Fix:   ", fix))
}
