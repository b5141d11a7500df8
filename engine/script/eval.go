package script

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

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
	if err == nil {
		err = r.instrument(expr, at)
	}
	return expr, err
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
		r.refollow()
		maps.Copy(r.names.values, r.builtins)
	}()
	defer r.showPausedCall()()
	return r.run(func(thread *starlark.Thread) error { return starlark.ExecREPLChunk(file, thread, r.names.values) })
}

// showPausedCall lets typed code see self and event of the paused call, until
// the returned function is called.
func (r *Runtime) showPausedCall() (hide func()) {
	if r.resumed == nil {
		return func() {}
	}
	r.names.values["self"], r.names.values["event"] = r.wrap(r.world.Self()), r.currentEvent()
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

func (r *Runtime) evaluate(expr syntax.Expr) (v starlark.Value, err error) {
	defer r.showPausedCall()()
	err = r.run(func(thread *starlark.Thread) (err error) {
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
	if holds, err = starlark.Compare(comparison.Op, left, right); holds {
		return true, "", nil
	}
	return false, fmt.Sprintf("the left side is %s and the right side is %s", brief(left), brief(right)), err
}

func brief(v starlark.Value) string { return snapshot(v, briefBudget).Brief(200) }

// ErrMissingField is wrapped by the error of a [Condition] that reads a field
// which the entity does not have.
var ErrMissingField = errors.New("missing field")

func (missingField) Is(target error) bool { return target == ErrMissingField }

// A Condition tests an entity, and cannot change the world.
type Condition func(self engine.Entity) (bool, error)

// Condition compiles an expression that sees self, and self's fields by their
// bare names. During a publish it also sees event.
func (r *Runtime) Condition(code Code) (Condition, error) {
	expr, err := r.parseExpr(code.At, code.Text)
	if err != nil {
		return nil, r.explain(err, 0)
	}
	renameBareType(expr)
	var used []string
	env := starlark.StringDict{}
	program, err := starlark.FileProgram(&syntax.File{Path: code.At.File, Options: dialect, Stmts: []syntax.Stmt{conditionFunction(expr)}},
		func(name string) bool {
			known := name == "event" || name == bareType || r.names.values.Has(name) || !starlark.Universe.Has(name) && r.mayBeField(name)
			if known && !slices.Contains(used, name) {
				used = append(used, name)
			}
			return known
		})
	if err != nil {
		return nil, r.explain(err, 0)
	}
	x := r.newLookingExec("in a condition")
	globals, err := program.Init(x.thread, env)
	if err != nil {
		return nil, r.explain(err, 0)
	}
	return func(e engine.Entity) (bool, error) {
		defer r.use(x)()
		self := r.wrap(e)
		for _, name := range used {
			if env[name], err = r.lookUp(name, self); err != nil {
				return false, err
			}
		}
		holds := false
		x.argument[0] = self
		err := r.run(func(thread *starlark.Thread) error {
			v, err := starlark.Call(thread, globals["condition"], x.argument[:], nil)
			holds = err == nil && bool(v.Truth())
			return err
		})
		return holds, err
	}, nil
}

const bareType = "self.type"

// renameBareType makes type, where it is not called, the entity's and not
// Starlark's function, which would silently equal no string.
func renameBareType(expr syntax.Expr) {
	skipped := map[syntax.Node]bool{}
	syntax.Walk(expr, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CallExpr:
			skipped[n.Fn] = true
		case *syntax.DotExpr:
			skipped[n.Name] = true
		case *syntax.Ident:
			if n.Name == "type" && !skipped[n] {
				n.Name = bareType
			}
		}
		return true
	})
}

func conditionFunction(expr syntax.Expr) syntax.Stmt {
	at := syntax.Start(expr)
	return &syntax.DefStmt{
		Def:    at,
		Name:   &syntax.Ident{NamePos: at, Name: "condition"},
		Params: []syntax.Expr{&syntax.Ident{NamePos: at, Name: "self"}},
		Body:   []syntax.Stmt{&syntax.ReturnStmt{Return: at, Result: expr}},
	}
}

func (r *Runtime) mayBeField(name string) bool {
	return slices.Contains(entityAttrs, name) || slices.ContainsFunc(r.world.Tools().Types(), func(t *engine.Type) bool {
		return t.Tools().FieldIndex(name) >= 0 || t.Tools().Has(engine.Placeholder)
	})
}

func (r *Runtime) lookUp(name string, self starlark.Value) (starlark.Value, error) {
	if name == "event" {
		return r.currentEvent(), nil
	}
	if v := r.names.values[name]; v != nil {
		return v, nil
	}
	if e, ok := self.(*entity); ok {
		return e.Attr(strings.TrimPrefix(name, "self."))
	}
	return nil, missingField{r.unknownName(name)}
}
