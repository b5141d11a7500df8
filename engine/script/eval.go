package script

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/value"
)

const stringPattern = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`

var stringOrRef = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(stringPattern + `|@[0-9]+`)
})

// rewriteRefs turns @7, outside strings, into a call.
func rewriteRefs(code string) string {
	if !strings.Contains(code, "@") {
		return code
	}
	return stringOrRef().ReplaceAllStringFunc(code, func(match string) string {
		if match[0] != '@' {
			return match
		}
		return atName + "(" + match[1:] + ")"
	})
}

func (r *Runtime) parseExpr(at engine.Source, text string) (syntax.Expr, error) {
	portion := syntax.FilePortion{Content: []byte(rewriteRefs(text)), FirstLine: int32(max(at.Line, 1)), FirstCol: 1}
	expr, err := dialect.ParseExpr(at.File, portion, 0)
	return expr, r.prepare(expr, err, at, text)
}

// Eval runs statements. What they assign stays for later code.
func (r *Runtime) Eval(code Code) error {
	file, err := r.parse(code.At, rewriteRefs(code.Text))
	if err != nil {
		return r.explain(err, 0)
	}
	r.names.evaluating++
	defer func() {
		r.names.evaluating--
		r.reapplyTransfers()
		maps.Copy(r.names.values, r.builtins)
		if module, resolved := file.Module.(*resolve.Module); resolved {
			for _, global := range module.Globals {
				r.reportAssigned(global.First.Name)
			}
		}
	}()
	defer r.showPausedCall()()
	err = r.execute(func(thread *starlark.Thread) error { return starlark.ExecREPLChunk(file, thread, r.names.values) })
	r.surveyAfterEval()
	return err
}

// showPausedCall lets typed code see self and event of the paused call, until
// the returned function is called.
func (r *Runtime) showPausedCall() (hide func()) {
	if r.paused == nil {
		return func() {}
	}
	r.names.values["self"] = r.wrap(r.world.Self())
	r.names.values["event"] = r.currentEvent()
	return func() {
		delete(r.names.values, "self")
		delete(r.names.values, "event")
	}
}

// currentEvent is the innermost event whose handlers are running, or None.
func (r *Runtime) currentEvent() starlark.Value {
	published, running := r.world.Tools().Publishing()
	if !running {
		return starlark.None
	}
	if ev, isOurs := published.Payload.(**event); isOurs {
		return *ev
	}
	return r.eventOf(published.Event.Name(), published.Scene, published.Value())
}

// EventValues copies what the innermost event carries, while its handlers run. Unless they
// are wanted whole, it copies only as much of a container as a line could show.
func (r *Runtime) EventValues(whole bool) (values []value.Named) {
	budget := briefBudget
	if whole {
		budget = fullBudget
	}
	if published, running := r.currentEvent().(*event); running {
		values = slices.Grow(values, len(published.values))
		for _, carried := range published.values {
			values = append(values, value.Named{Name: carried.Name, Value: snapshot(carried.Value.value, budget)})
		}
	}
	return values
}

// evaluate evaluates an expression with the names that typed code can see.
func (r *Runtime) evaluate(expr syntax.Expr) (v starlark.Value, err error) {
	defer r.showPausedCall()()
	err = r.execute(func(thread *starlark.Thread) (err error) {
		v, err = starlark.EvalExprOptions(dialect, thread, expr, r.names.values)
		return err
	})
	return v, err
}

// Value evaluates an expression, and also gives it as Starlark's print would.
func (r *Runtime) Value(code Code) (_ value.Value, text string, _ error) {
	expr, err := r.parseExpr(code.At, code.Text)
	if err != nil {
		return value.Value{}, "", r.explain(err, 0)
	}
	v, err := r.evaluate(expr)
	if err != nil {
		return value.Value{}, "", err
	}
	copied := snapshot(v, fullBudget)
	switch {
	case copied.Kind() == value.KindString:
		return copied, copied.Text(), nil
	case copied.Kind() == value.KindOpaque:
		return value.String(v.String()), v.String(), nil
	case findOpaque(copied) != "": // Starlark might never get to its end
		return copied, copied.String(), nil
	}
	return copied, v.String(), nil
}

// Test evaluates an expression for its truth. If it is false, found says what
// its value was, or the values on both sides of its comparison.
func (r *Runtime) Test(code Code) (holds bool, found string, err error) {
	expr, err := r.parseExpr(code.At, code.Text)
	if err != nil {
		return false, "", r.explain(err, 0)
	}
	comparison, _ := expr.(*syntax.BinaryExpr)
	if comparison == nil || comparison.Op < syntax.LT || comparison.Op > syntax.NEQ {
		v, err := r.evaluate(expr)
		return err == nil && bool(v.Truth()), "it is " + brief(v), err
	}
	v, err := r.evaluate(&syntax.TupleExpr{List: []syntax.Expr{comparison.X, comparison.Y}})
	if err != nil {
		return false, "", err
	}
	left, right := v.(starlark.Tuple)[0], v.(starlark.Tuple)[1]
	holds, err = starlark.Compare(comparison.Op, left, right)
	if holds {
		return true, "", nil
	}
	return false, fmt.Sprintf("the left side is %s and the right side is %s", brief(left), brief(right)), err
}

func brief(v starlark.Value) string { return snapshot(v, briefBudget).Brief(200) }
