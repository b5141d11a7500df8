package command

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

func treeCommands() []*Command {
	return []*Command{{
		Name: "tree", Params: "[E]", Action: Action{target.Look, tree}, ownFormat: "mermaid",
		Flags:    []syntax.Flag{{Name: "depth", Value: "N", About: "show N levels below E"}, {Name: "mermaid", About: "write a Mermaid flowchart"}},
		Summary:  "Draw the tree, with fields",
		Details:  "Components come first, marked with +. A long list of children is folded unless --limit is given.",
		Examples: []string{"tree", "tree hero --mermaid"},
	}, {
		Name: "show", Params: "E", Action: looks(show),
		Summary: "Show one entity in full", Examples: []string{"show hero/Bag/Item[0]"},
	}, {
		Name: "entities", Params: "[TYPE]", Action: looks(listEntities),
		Flags:    []syntax.Flag{{Name: "where", Value: "EXPR", About: "only those for which the rest of the line is true; it sees self, and fields by name"}},
		Summary:  "List the live entities by instance number",
		Examples: []string{"entities", "entities Item --where self.Count > 10", "entities --format json"},
	}, {
		Name: "id", Params: "N", Action: looks(decodeID),
		Summary: "Decode an Id, as the profile packs it", Examples: []string{"id 3797762846520049665"},
	}}
}

func tree(env *Env, r *Request) (report.Result, error) {
	l := lookAt(env)
	top, err := l.paths.Entity(cmp.Or(r.Arg(0), "root"))
	if err != nil {
		return nil, err
	}
	deepest := int64(math.MaxInt32)
	if r.Has("depth") {
		if deepest, err = syntax.Number("--depth", r.Flag("depth"), 0, math.MaxInt32); err != nil {
			return nil, err
		}
	}
	if r.Has("mermaid") {
		format := cmp.Or(r.Flag("format"), env.Console.Format.String())
		return report.Mermaid(top, int(deepest), strings.EqualFold(format, view.Markdown.String())), nil
	}
	return report.Tree(l.Tree, top, int(deepest), r.Output), nil
}

func show(l look, r *Request) (report.Result, error) {
	n, err := l.paths.Reference(r.Arg(0))
	if err != nil {
		return nil, err
	}
	if n.Usable() {
		return report.Show(l.Subject, n, r.Output), nil
	}
	if fields := trace.LastValues(n); fields != nil {
		return report.ShowDisposed(l.Subject, n.Who(), fields, r.Output), nil
	}
	return nil, l.paths.Gone(n)
}

func listEntities(l look, r *Request) (report.Result, error) {
	typeName := trace.AnyType
	if len(r.Words) > 0 {
		t, err := trace.LookupType(l.Tree, r.Arg(0))
		if err != nil {
			return nil, err
		}
		typeName = t.Name
	}
	if !r.Has("where") {
		return report.Entities(l.Tree, typeName, r.Output), nil
	}
	matches, err := findMatches(l, r, typeName)
	if err != nil {
		return nil, err
	}
	return report.Matches(matches, r.Output), nil
}

// findMatches finds one more than is shown. An entity that lacks a field of the
// condition does not match, unless all lack it: then it is misspelt.
func findMatches(l look, r *Request, typeName string) (matches []trace.Node, _ error) {
	test, err := l.viewer.Condition(r.code(r.Flag("where")))
	if err != nil {
		return nil, err
	}
	var missing error
	tested, began := false, time.Now()
	for n := range l.Tree.Nodes(typeName) {
		if err := l.viewer.CheckTime(began); err != nil {
			return nil, fmt.Errorf("--where, which counts as one call, took %w", err)
		}
		holds, err := test(n)
		switch {
		case errors.Is(err, script.ErrMissingField):
			missing = err
		case err != nil:
			return nil, fmt.Errorf("on %v: %w", n.Who(), WithoutPlace(err, r.Line.At))
		default:
			tested = true
		}
		if holds {
			matches = append(matches, n)
		}
		if len(matches) > r.Output.Room() || l.ctx.Err() != nil {
			break
		}
	}
	if !tested && missing != nil {
		return nil, missing
	}
	return matches, l.ctx.Err()
}

func decodeID(l look, r *Request) (report.Result, error) {
	id, err := syntax.ID(r.Arg(0))
	if err == nil {
		return report.ID(l.Subject, id), nil
	}
	if !l.paths.LooksLikeEntity(r.Arg(0)) {
		return nil, err
	}
	n, err := l.paths.Entity(r.Arg(0))
	if err != nil {
		return nil, err
	}
	return report.ID(l.Subject, n.ID()), nil
}
