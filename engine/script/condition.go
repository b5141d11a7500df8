package script

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/value"
)

// ErrMissingField is wrapped by the error of a [Condition] that reads a field
// which the entity does not have.
var ErrMissingField = errors.New("missing field")

func (missingField) Is(target error) bool { return target == ErrMissingField }

// A Condition tests an entity, and cannot change the world.
type Condition func(self engine.Entity) (bool, error)

// A scope is what a condition can see beside self.
type scope interface {
	// variable returns nil if there is none of that name.
	variable(name string) starlark.Value
	// mayBeField reports whether any entity could have a field of that name.
	mayBeField(name string) bool
	currentEvent() starlark.Value
}

// Condition compiles an expression that sees self, and self's fields by their
// bare names. During a publish it also sees event.
func (r *Runtime) Condition(code Code) (Condition, error) {
	test, err := r.compileCondition(code, r)
	if err != nil {
		return nil, err
	}
	return func(self engine.Entity) (bool, error) { return test(r.wrap(self)) }, nil
}

// Peek evaluates an expression that, like a condition, can change nothing.
func (r *Runtime) Peek(code Code) (value.Value, error) {
	defer r.use(r.newLookingExec("in a key"))()
	v, _, err := r.Value(code)
	return v, err
}

func (r *Runtime) compileCondition(code Code, in scope) (test func(self starlark.Value) (bool, error), _ error) {
	expr, err := r.parseExpr(code.At, code.Text)
	if err != nil {
		return nil, r.explain(err, 0)
	}
	renameBareType(expr)
	var used []string
	isKnown := func(name string) bool {
		isField := !starlark.Universe.Has(name) && (slices.Contains(entityAttrs, name) || in.mayBeField(name))
		known := name == "event" || name == bareType || in.variable(name) != nil || isField
		if known && !slices.Contains(used, name) {
			used = append(used, name)
		}
		return known
	}
	program, err := starlark.FileProgram(&syntax.File{Path: code.At.File, Options: dialect, Stmts: []syntax.Stmt{conditionFunction(expr)}}, isKnown)
	if err != nil {
		return nil, r.explain(err, 0)
	}
	x, env := r.newLookingExec("in a condition"), starlark.StringDict{}
	globals, err := program.Init(x.thread, env)
	if err != nil {
		return nil, r.explain(err, 0)
	}
	return func(self starlark.Value) (holds bool, err error) {
		defer r.use(x)()
		var missing map[string]error
		for _, name := range used {
			env[name], err = r.lookUp(name, self, in)
			switch {
			case errors.Is(err, ErrMissingField):
				if missing == nil {
					missing = map[string]error{}
				}
				missing[name] = err
				delete(env, name)
			case err != nil:
				return false, err
			}
		}
		var lacked error
		x.argument[0] = self
		err = r.execute(func(thread *starlark.Thread) error {
			v, err := starlark.Call(thread, globals["condition"], x.argument[:], nil)
			holds = err == nil && bool(v.Truth())
			if lacked = firstRead(missing, err); lacked != nil {
				err = nil // which spares explaining it, for each entity of another type
			}
			return err
		})
		return holds, cmp.Or(err, lacked)
	}, nil
}

// firstRead tells which of the missing fields has made a condition fail, if one has. Those
// have no value in its environment, so one does no harm where "and" or "or" passes it over.
func firstRead(missing map[string]error, failure error) error {
	if failure == nil {
		return nil
	}
	for name, err := range missing {
		if strings.HasSuffix(failure.Error(), "predeclared variable "+name+" is uninitialized") {
			return err
		}
	}
	return nil
}

const bareType = "self.type"

// renameBareType makes the name type mean the entity's type, except where it is called.
// Otherwise it would be Starlark's function, and type == "Unit" would silently be false.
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
	return slices.ContainsFunc(r.world.Tools().Types(), func(t *engine.Type) bool {
		return t.Tools().FieldIndex(name) >= 0 || t.Tools().Has(engine.Placeholder)
	})
}

func (r *Runtime) variable(name string) starlark.Value { return r.names.values[name] }

func (r *Runtime) lookUp(name string, self starlark.Value, in scope) (starlark.Value, error) {
	if name == "event" {
		return in.currentEvent(), nil
	}
	if v := in.variable(name); v != nil {
		return v, nil
	}
	if e, isEntity := self.(starlark.HasAttrs); isEntity {
		return e.Attr(strings.TrimPrefix(name, "self."))
	}
	return nil, missingField{r.unknownName(name)}
}
