package command

import (
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/debug"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

// A functionIndex finds systems, handlers and other functions by the ways in which people write their names.
type functionIndex struct {
	target.Functions
	// meanings holds, for each spelling, the names that the calls have.
	meanings map[string][]string
}

func indexFunctions(viewer target.Looker) functionIndex {
	x := functionIndex{viewer.Functions(), map[string][]string{}}
	for _, name := range x.Defined {
		x.add(name, name)
	}
	isGame := viewer.Subject().IsGame()
	for _, s := range x.Called {
		x.add(s.Name, s.Name)
		if !isGame {
			continue
		}
		for _, written := range csharpSpellings(s) {
			x.add(written, s.Name)
		}
	}
	return x
}

func (x functionIndex) add(written, name string) {
	if written != "" && !slices.Contains(x.meanings[written], name) {
		x.meanings[written] = append(x.meanings[written], name)
	}
}

// csharpSpellings gives the names that a game's system has in its source. A trace names the class,
// which is often a generated one inside the author's, as in MoveSystem+ET_Move_UpdateSystem.
func csharpSpellings(s *trace.System) []string {
	methods := []string{"Run", "Handle"}
	if s.IsOfType() {
		methods = []string{methodOf(s.Phase)}
	}
	classes := strings.Split(s.Name, "+")
	spellings := []string{classes[len(classes)-1]}
	for _, class := range classes {
		for _, method := range methods {
			spellings = append(spellings, class+"."+method)
		}
	}
	return spellings
}

// methodOf turns late_update into LateUpdate, and ls_update into LSUpdate.
func methodOf(phase trace.Phase) string {
	const longestAcronym = 2
	var method strings.Builder
	for word := range strings.SplitSeq(string(phase), "_") {
		capitals := 1
		if len(word) <= longestAcronym {
			capitals = len(word)
		}
		method.WriteString(strings.ToUpper(word[:capitals]) + word[capitals:])
	}
	return method.String()
}

// spellings lists all that find takes, but for namespaces.
func (x functionIndex) spellings() (all []string) {
	for written := range x.meanings {
		all = append(all, written)
	}
	slices.Sort(all)
	return all
}

// find gives the names of the calls that are meant, if any are. A trace leaves out namespaces, so it drops those.
func (x functionIndex) find(written string) []string {
	for written != "" && x.meanings[written] == nil {
		_, written, _ = strings.Cut(written, ".")
	}
	return x.meanings[written]
}

// readFunctionBreakpoint is for a name that has no other meaning. Unknown is the error for one that has none at all.
func readFunctionBreakpoint(l look, b *debug.Breakpoint, unknown *spelling.UnknownError, written string, more []syntax.Word) (notes report.Result, err error) {
	x := indexFunctions(l.viewer)
	names := x.find(written)
	if len(names) == 0 || !l.IsGame() && names[0] != written {
		unknown.Known = append(unknown.Known, x.spellings()...)
		return nil, unknown
	}
	b.Phases, err = parsePhases(more, func(name string) (trace.Phase, error) { return parseCallPhase(l.Tree, name) })
	if err != nil {
		return nil, err
	}
	b.Kind, b.Functions, b.Label = debug.OnFunction, names, "calls of "+strings.Join(names, ", ")
	if len(b.Phases) > 0 {
		b.Label += " as " + strings.Join(report.Names(b.Phases), ", ")
	}
	if slices.ContainsFunc(x.Called, func(s *trace.System) bool { return s.Name == names[0] }) {
		return nil, nil
	}
	return report.Result{view.Note(names[0] + " is no system or handler, so this stops where it runs as a coroutine, a timer or a callback, and not where code calls it")}, nil
}
