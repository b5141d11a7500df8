package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/hazard"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/engine/value"
	"github.com/etctl/etctl/repl/view"
)

// SilencesFile is where etctl record looks for the hazards that a user has judged.
const SilencesFile = "etctl.ignore"

// Hazards explains those that have been found.
func Hazards(s Subject, o Options) Result {
	blocks := listHazards(s, o)
	if silenced := s.Hazards.Silenced(); silenced > 0 {
		blocks = append(blocks, view.Note(Counted(silenced, "more finding")+" had been silenced when this was recorded"))
	}
	return blocks
}

func listHazards(s Subject, o Options) (blocks Result) {
	found := s.Hazards.Found()
	if !o.Drawn() || len(found) == 0 {
		columns, row := []string{"hazard", "count", "tick", "type", "@entity", "message", "cycle", "in_et", "fix"}, hazardRow
		if s.IsGame() {
			columns, row = append(columns, "method", "unsure"), gameHazardRow
		}
		return Result{view.Map(columns, found, row).Or(NoHazards(s.IsGame(), s.Tree.Rules()))}
	}
	for _, h := range found[:min(len(found), o.Room())] {
		blocks = append(blocks, view.Text{Lines: ExplainHazard(h)})
	}
	if more := len(found) - len(blocks); more > 0 {
		blocks = append(blocks, view.More(more))
	}
	return blocks
}

// NoHazards says that none was found, and for a real game, which were not looked for.
func NoHazards(isGame bool, rules trace.Rules) string {
	switch {
	case !isGame:
		return "no hazards"
	case !rules.Checked:
		return "no hazards, but this was recorded without the checks of references, pools, saves and coroutines"
	}
	return "no hazards (a real game is not checked for " + strings.Join(hazard.NamesOnlyInModels(), ", ") + ")"
}

func gameHazardRow(h *hazard.Hazard) view.Row {
	return append(hazardRow(h), Optional(h.Method), value.Bool(h.Unsure))
}

func hazardRow(h *hazard.Hazard) view.Row {
	return view.Row{
		Text(h.Kind.Name), Number(h.Count), Number(h.Tick), Optional(h.Entity.Type), whoCell(h.Entity),
		Text(h.Message), value.List(Texts(h.Cycle...)), Text(h.Kind.InET), Text(h.Fix()),
	}
}

// ExplainHazard is what is shown when a hazard first occurs.
func ExplainHazard(h *hazard.Hazard) []view.Line {
	title := "hazard "
	if h.Unsure {
		title = "possible hazard "
	}
	lines := []view.Line{view.Styled(view.Warning, title+h.Kind.Name).Add(view.Plain, fmt.Sprintf(" (%s%s)", h.When(), Times(h.Count)))}
	for sentence := range strings.SplitAfterSeq(h.Message, ". ") {
		lines = append(lines, view.Styled(view.Plain, "  "+strings.TrimSpace(sentence)))
	}
	for _, step := range h.Cycle {
		lines = append(lines, view.Styled(view.Accent, "    ↻ "+step))
	}
	lines = append(lines, advice(h.Kind, h.Fix())...)
	if h.Method != "" {
		lines = append(lines, view.Styled(view.Faint, fmt.Sprintf("  To silence it, add to %s: %s %s", SilencesFile, h.Kind.Name, h.Method)))
	}
	return lines
}

// ExplainKind says what raises a kind of hazard, and what to do about it in a model and in a real game.
func ExplainKind(kind *hazard.Kind) []view.Line {
	when := kind.When
	if !kind.SeenInGames {
		when += " It is not looked for in the recording of a real game."
	}
	return slices.Concat([]view.Line{view.Styled(view.Strong, kind.Name), view.Paragraph("  When:  ", when)},
		advice(kind, kind.Fix), []view.Line{view.Paragraph("  In C#: ", kind.FixInCSharp)})
}

// advice says what real ET does about a kind of hazard, and what to change.
func advice(kind *hazard.Kind, fix string) []view.Line {
	return []view.Line{view.Paragraph("  In ET: ", kind.InET), view.Paragraph("  Fix:   ", fix)}
}
